// Runs flight.comp on an image of heights.
#pragma once

#include <array>
#include <cstdint>

#include "vulkan_device.hpp"

#include "flight.comp.h"

class Painter {
  public:
    static constexpr uint32_t WIDTH = 960, HEIGHT = 540;
    // Red, green, blue and alpha.
    const MappedBuffer picture;

    Painter(Vulkan &vulkan, VkImage heights) : picture(vulkan.mapped_buffer(size_t{4} * WIDTH * HEIGHT)) {
        const auto STAGE = VK_SHADER_STAGE_COMPUTE_BIT;
        const auto IMAGE = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, BUFFER = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
        const std::array<VkDescriptorSetLayoutBinding, 2> bindings{{{0, IMAGE, 1, STAGE}, {1, BUFFER, 1, STAGE}}};
        const auto shape =
            vulkan.make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                        {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, {}, 0, 2, bindings.data()});
        layout = vulkan.make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                             {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, {}, 0, 1, &shape});
        const auto shader = vulkan.make(vkCreateShaderModule, vkDestroyShaderModule,
                                        {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, {}, 0, sizeof(SHADER), SHADER});
        pipeline =
            vulkan.make(create_pipeline, vkDestroyPipeline,
                        {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                         .stage{VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, {}, 0, STAGE, shader, "main"},
                         .layout = layout});

        const std::array<VkDescriptorPoolSize, 2> sizes{{{IMAGE, 1}, {BUFFER, 1}}};
        const auto pool = vulkan.make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                                      {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, {}, 0, 1, 2, sizes.data()});
        const VkDescriptorSetAllocateInfo one{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, {}, pool, 1, &shape};
        check(vkAllocateDescriptorSets(vulkan.device, &one, &set));
        const auto view = vulkan.make(vkCreateImageView, vkDestroyImageView,
                                      {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                       .image = heights,
                                       .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                       .format = VK_FORMAT_R32_SFLOAT,
                                       .subresourceRange = WHOLE_IMAGE});
        const VkDescriptorImageInfo image{{}, view, VK_IMAGE_LAYOUT_GENERAL};
        const VkDescriptorBufferInfo buffer{picture.handle, 0, VK_WHOLE_SIZE};
        const std::array<VkWriteDescriptorSet, 2> writes{
            {{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, {}, set, 0, 0, 1, IMAGE, &image},
             {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, {}, set, 1, 0, 1, BUFFER, {}, &buffer}}};
        vkUpdateDescriptorSets(vulkan.device, 2, writes.data(), 0, nullptr);
    }

    void draw(VkCommandBuffer commands) const {
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, nullptr);
        vkCmdDispatch(commands, WIDTH / 8, HEIGHT / 4, 1);
    }

  private:
    static VkResult create_pipeline(VkDevice device, const VkComputePipelineCreateInfo *info,
                                    const VkAllocationCallbacks *allocator, VkPipeline *made) {
        return vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, info, allocator, made);
    }

    VkPipelineLayout layout{};
    VkPipeline pipeline{};
    VkDescriptorSet set{};
};
