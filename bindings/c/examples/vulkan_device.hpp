// The little of Vulkan that flight.cpp needs: one device, one queue, and memory that can be exported.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include <vulkan/vulkan.h>

inline void check(VkResult result) {
    if (result != VK_SUCCESS) throw std::runtime_error("a call to Vulkan returned " + std::to_string(result));
}

constexpr VkImageSubresourceRange WHOLE_IMAGE{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

using Commands = std::function<void(VkCommandBuffer)>;

// A buffer or an image, with the memory that it is bound to.
struct Resource {
    VkBuffer buffer;
    VkImage image;
    VkDeviceMemory memory;
};

struct MappedBuffer {
    VkBuffer handle;
    void *start;
};

// All that it makes lasts as long as it does.
class Vulkan {
  public:
    VkDevice device{};
    VkPhysicalDeviceIDProperties identity{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &identity};
    // Whether memory and semaphores can be exported as file descriptors.
    bool exports = true;
    // Desktop drivers give their first family of queues every ability.
    static constexpr uint32_t FAMILY = 0;

    Vulkan() {
        const VkApplicationInfo version{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1};
        const VkInstanceCreateInfo about{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &version};
        check(vkCreateInstance(&about, nullptr, &instance));
        uint32_t one = 1;
        vkEnumeratePhysicalDevices(instance, &one, &card);
        if (one == 0) throw std::runtime_error("Vulkan has no device");
        vkGetPhysicalDeviceProperties2(card, &properties);
        open_device();
        vkGetDeviceQueue(device, FAMILY, 0, &queue);
        pool = make(vkCreateCommandPool, vkDestroyCommandPool,
                    {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = FAMILY});
    }

    Vulkan(const Vulkan &) = delete;

    ~Vulkan() {
        vkDeviceWaitIdle(device);
        for (; !undo.empty(); undo.pop_back()) undo.back()();
        vkDestroyDevice(device, nullptr);
    }

    template <class Info, class Handle>
    Handle make(VkResult (*create)(VkDevice, const Info *, const VkAllocationCallbacks *, Handle *),
                void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks *), const Info &info) {
        Handle handle{};
        check(create(device, &info, nullptr, &handle));
        undo.emplace_back([=, this] { destroy(device, handle, nullptr); });
        return handle;
    }

    Resource buffer(VkDeviceSize size, VkMemoryPropertyFlags flags, bool is_exported) {
        const VkExternalMemoryBufferCreateInfo exported{
            VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, {}, AS_FILE};
        Resource made{make(vkCreateBuffer, vkDestroyBuffer,
                           {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                            .pNext = is_exported ? &exported : nullptr,
                            .size = size,
                            .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                     VK_BUFFER_USAGE_STORAGE_BUFFER_BIT})};
        VkMemoryRequirements needs;
        vkGetBufferMemoryRequirements(device, made.buffer, &needs);
        made.memory = allocate(needs, flags, is_exported);
        check(vkBindBufferMemory(device, made.buffer, made.memory, 0));
        return made;
    }

    MappedBuffer mapped_buffer(VkDeviceSize size) {
        const auto made =
            buffer(size, VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, false);
        MappedBuffer mapped{made.buffer};
        check(vkMapMemory(device, made.memory, 0, size, 0, &mapped.start));
        return mapped;
    }

    // It is square, and is left in the `GENERAL` layout.
    Resource image_of_floats(uint32_t side, bool is_exported) {
        const VkExternalMemoryImageCreateInfo exported{
            VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO, {}, AS_FILE};
        Resource made{.image = make(vkCreateImage, vkDestroyImage,
                                    {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                     .pNext = is_exported ? &exported : nullptr,
                                     .imageType = VK_IMAGE_TYPE_2D,
                                     .format = VK_FORMAT_R32_SFLOAT,
                                     .extent{side, side, 1},
                                     .mipLevels = 1,
                                     .arrayLayers = 1,
                                     .samples = VK_SAMPLE_COUNT_1_BIT,
                                     .tiling = VK_IMAGE_TILING_OPTIMAL,
                                     .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                              VK_IMAGE_USAGE_STORAGE_BIT})};
        VkMemoryRequirements needs;
        vkGetImageMemoryRequirements(device, made.image, &needs);
        made.memory = allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, is_exported);
        check(vkBindImageMemory(device, made.image, made.memory, 0));
        run({}, {}, [&](auto commands) { pass(commands, made, FAMILY, FAMILY, VK_IMAGE_LAYOUT_UNDEFINED); });
        return made;
    }

    // A barrier, which also passes the resource from one family of queues to another if they differ.
    static void pass(VkCommandBuffer commands, const Resource &it, uint32_t from, uint32_t to,
                     VkImageLayout old = VK_IMAGE_LAYOUT_GENERAL) {
        const VkAccessFlags all = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
        const VkBufferMemoryBarrier buffer{
            VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER, {}, all, all, from, to, it.buffer, 0, VK_WHOLE_SIZE};
        const VkImageMemoryBarrier image{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                         {},
                                         all,
                                         all,
                                         old,
                                         VK_IMAGE_LAYOUT_GENERAL,
                                         from,
                                         to,
                                         it.image,
                                         WHOLE_IMAGE};
        vkCmdPipelineBarrier(commands, ALL_STAGES, ALL_STAGES, 0, 0, nullptr, it.buffer ? 1 : 0, &buffer,
                             it.image ? 1 : 0, &image);
    }

    VkSemaphore exported_semaphore() {
        const VkExportSemaphoreCreateInfo exported{.sType = VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO,
                                                   .handleTypes = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT};
        return make(vkCreateSemaphore, vkDestroySemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &exported});
    }

    // The caller closes it.
    [[nodiscard]] int file_of(VkDeviceMemory memory) const {
        return file_of("vkGetMemoryFdKHR",
                       VkMemoryGetFdInfoKHR{VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, nullptr, memory, AS_FILE});
    }

    [[nodiscard]] int file_of(VkSemaphore semaphore) const {
        return file_of("vkGetSemaphoreFdKHR",
                       VkSemaphoreGetFdInfoKHR{VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, nullptr, semaphore,
                                               VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT});
    }

    // Runs what `record` gives, between two semaphores that may be null, and waits for it.
    void run(VkSemaphore wait, VkSemaphore signal, const Commands &record) {
        const VkCommandBufferAllocateInfo one{
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool, .commandBufferCount = 1};
        const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
        VkCommandBuffer commands{};
        check(vkAllocateCommandBuffers(device, &one, &commands));
        check(vkBeginCommandBuffer(commands, &begin));
        record(commands);
        const VkMemoryBarrier to_host{
            VK_STRUCTURE_TYPE_MEMORY_BARRIER, {}, VK_ACCESS_MEMORY_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
        vkCmdPipelineBarrier(commands, ALL_STAGES, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0, nullptr, 0, nullptr);
        check(vkEndCommandBuffer(commands));
        const VkSubmitInfo batch{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                 .waitSemaphoreCount = wait ? 1U : 0U,
                                 .pWaitSemaphores = &wait,
                                 .pWaitDstStageMask = &ALL_STAGES,
                                 .commandBufferCount = 1,
                                 .pCommandBuffers = &commands,
                                 .signalSemaphoreCount = signal ? 1U : 0U,
                                 .pSignalSemaphores = &signal};
        check(vkQueueSubmit(queue, 1, &batch, VK_NULL_HANDLE));
        check(vkQueueWaitIdle(queue));
        vkFreeCommandBuffers(device, pool, 1, &commands);
    }

  private:
    static constexpr auto AS_FILE = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
    static constexpr VkPipelineStageFlags ALL_STAGES = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;

    VkDeviceMemory allocate(VkMemoryRequirements needs, VkMemoryPropertyFlags flags, bool is_exported) {
        VkPhysicalDeviceMemoryProperties kinds;
        vkGetPhysicalDeviceMemoryProperties(card, &kinds);
        const VkExportMemoryAllocateInfo exported{VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, {}, AS_FILE};
        for (uint32_t kind = 0; kind < kinds.memoryTypeCount; kind++)
            if (needs.memoryTypeBits >> kind & 1 && (kinds.memoryTypes[kind].propertyFlags & flags) == flags)
                return make(
                    vkAllocateMemory, vkFreeMemory,
                    {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, is_exported ? &exported : nullptr, needs.size, kind});
        throw std::runtime_error("Vulkan has no such memory");
    }

    void open_device() {
        const std::vector<const char *> extensions{VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME,
                                                   VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME};
        const float priority = 1;
        const VkDeviceQueueCreateInfo queues{
            VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, FAMILY, 1, &priority};
        VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queues,
                                .enabledExtensionCount = 2,
                                .ppEnabledExtensionNames = extensions.data()};
        if (vkCreateDevice(card, &info, nullptr, &device) == VK_SUCCESS) return;
        exports = false;
        info.enabledExtensionCount = 0;
        check(vkCreateDevice(card, &info, nullptr, &device));
    }

    template <class Info> int file_of(const char *function, const Info &info) const {
        const auto get =
            reinterpret_cast<VkResult (*)(VkDevice, const Info *, int *)>(vkGetDeviceProcAddr(device, function));
        int file = -1;
        check(get(device, &info, &file));
        return file;
    }

    // It lasts until the program ends, since Mesa leaks memory when it is unloaded.
    static inline VkInstance instance{};
    VkPhysicalDevice card{};
    VkQueue queue{};
    VkCommandPool pool{};
    std::vector<std::function<void()>> undo;
};
