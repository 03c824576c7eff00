// Flies over a world, off screen, with Vulkan. Each frame's heights reach an image in every way that the drivers allow,
// and all ways must give the same bytes. It prints how long each takes, and saves the last frame.
//
//     flight OUT.ppm [SIDE] [FRAMES] [DEVICE]

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <fstream>
#include <iostream>

#include "handles.hpp"
#include "painter.hpp"

// The blocks along a side of what is in view, and how far the camera flies in a frame.
constexpr int VIEW = 2048, PACE = 32;

// A way for heights to reach an image.
struct Way {
    std::string name;
    Resource image;
    // Samples a grid into it.
    std::function<void(TerraneGrid)> fill;
    // Runs commands that read it.
    std::function<void(const Commands &)> read;
    std::vector<double> milliseconds;
};

VkBufferImageCopy all_pixels(uint32_t side) {
    return {.imageSubresource{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, .imageExtent{side, side, 1}};
}

void copy(VkCommandBuffer commands, VkBuffer from, const Resource &to, uint32_t side) {
    const auto pixels = all_pixels(side);
    vkCmdCopyBufferToImage(commands, from, to.image, VK_IMAGE_LAYOUT_GENERAL, 1, &pixels);
    Vulkan::pass(commands, to, Vulkan::FAMILY, Vulkan::FAMILY);
}

// This works with every driver.
Way through_the_host(Vulkan &vulkan, const TerraneField *field, uint32_t side) {
    const auto image = vulkan.image_of_floats(side, false);
    const auto staging = vulkan.mapped_buffer(sizeof(float) * side * side);
    const auto fill = [=, &vulkan](TerraneGrid grid) {
        check(terrane_field_sample(field, grid, static_cast<float *>(staging.start), size_t{side} * side));
        vulkan.run({}, {}, [&](auto commands) { copy(commands, staging.handle, image, side); });
    };
    return {"through the host", image, fill, [&vulkan](const Commands &read) { vulkan.run({}, {}, read); }};
}

// Terrane and Vulkan take turns with `shared`, which is a buffer or an image.
Way taking_turns(Vulkan &vulkan, const TerraneField *field, const Resource &shared, uint32_t side) {
    const auto free = vulkan.exported_semaphore(), filled = vulkan.exported_semaphore();
    TerraneVulkanFiles files{{}, vulkan.file_of(shared.memory), vulkan.file_of(free), vulkan.file_of(filled)};
    std::memcpy(files.device, vulkan.identity.deviceUUID, VK_UUID_SIZE);
    TerraneSharedField *handle = nullptr;
    const auto status = shared.image ? terrane_field_share_image(field, files, side, side, &handle)
                                     : terrane_field_share_buffer(field, files, size_t{side} * side, &handle);
    for (const int file : {files.memory, files.free, files.filled}) close(file);
    check(status);
    const std::shared_ptr<TerraneSharedField> sampler(handle, terrane_shared_field_free);

    const auto give = [=](auto commands) { Vulkan::pass(commands, shared, Vulkan::FAMILY, VK_QUEUE_FAMILY_EXTERNAL); };
    vulkan.run({}, free, give);
    const auto image = shared.image ? shared : vulkan.image_of_floats(side, false);
    const auto fill = [=](TerraneGrid grid) { check(terrane_shared_field_sample(sampler.get(), grid)); };
    const auto read = [=, &vulkan](const Commands &read) {
        vulkan.run(filled, free, [&](auto commands) {
            Vulkan::pass(commands, shared, VK_QUEUE_FAMILY_EXTERNAL, Vulkan::FAMILY);
            if (shared.buffer) copy(commands, shared.buffer, image, side);
            read(commands);
            give(commands);
        });
    };
    return {shared.image ? "into a shared image" : "into a shared buffer", image, fill, read};
}

std::vector<Way> all_ways(Vulkan &vulkan, const TerraneField *field, uint32_t side) {
    std::vector<Way> ways{through_the_host(vulkan, field, side)};
    try {
        if (!vulkan.exports) throw std::runtime_error("this Vulkan driver exports no memory and semaphores");
        const auto buffer = vulkan.buffer(sizeof(float) * side * side, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, true);
        ways.push_back(taking_turns(vulkan, field, buffer, side));
        ways.push_back(taking_turns(vulkan, field, vulkan.image_of_floats(side, true), side));
    } catch (const std::runtime_error &reason) {
        std::cout << reason.what() << '\n';
    }
    return ways;
}

void save(const Painter &painter, const std::string &out) {
    std::ofstream file(out, std::ios::binary);
    file << "P6 " << Painter::WIDTH << ' ' << Painter::HEIGHT << " 255\n";
    for (size_t pixel = 0; pixel < size_t{Painter::WIDTH} * Painter::HEIGHT; pixel++)
        file.write(static_cast<const char *>(painter.picture.start) + 4 * pixel, 3);
    if (!file.flush()) throw std::runtime_error("cannot write " + out);
}

void fly(const std::string &out, uint32_t side, int frames, const std::string &device) {
    if (side < 2 || side > VIEW || frames < 1)
        throw std::runtime_error("SIDE is from 2 to 2048, and FRAMES at least 1");
    const auto world = own(terrane_world_free, terrane_world_open, "overworld");
    const auto generator = own(terrane_generator_free, terrane_generator_new, world.get(), 4, device.c_str(), 0);
    const auto field = own(terrane_field_free, terrane_field_new, generator.get(), "height");
    Vulkan vulkan;
    auto ways = all_ways(vulkan, field.get(), side);
    const Painter painter(vulkan, ways.back().image.image);

    const size_t bytes = sizeof(float) * side * side;
    const auto found = vulkan.mapped_buffer(bytes);
    std::vector<float> expected(size_t{side} * side);
    for (int frame = 0; frame < frames; frame++) {
        const TerraneGrid grid{{-VIEW / 2, 0, -VIEW - PACE * frame}, {side, 1, side}, VIEW / side};
        check(terrane_field_sample(field.get(), grid, expected.data(), expected.size()));
        for (auto &way : ways) {
            const auto start = std::chrono::steady_clock::now();
            way.fill(grid);
            const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
            way.milliseconds.push_back(taken.count());
            way.read([&](auto commands) {
                const auto pixels = all_pixels(side);
                vkCmdCopyImageToBuffer(commands, way.image.image, VK_IMAGE_LAYOUT_GENERAL, found.handle, 1, &pixels);
                if (&way == &ways.back()) painter.draw(commands);
            });
            if (std::memcmp(found.start, expected.data(), bytes) != 0)
                throw std::runtime_error("the heights are wrong " + way.name);
        }
    }
    std::cout << "Median ms for " << side << " by " << side << " heights, to "
              << vulkan.properties.properties.deviceName << ":\n";
    for (auto &way : ways) {
        std::sort(way.milliseconds.begin(), way.milliseconds.end());
        std::cout << "  " << way.milliseconds[frames / 2] << ' ' << way.name << '\n';
    }
    save(painter, out);
}

int main(int count, char **arguments) {
    try {
        const auto word = [&](int n, const char *usual) { return std::string(n < count ? arguments[n] : usual); };
        fly(word(1, "flight.ppm"), std::stoi(word(2, "512")), std::stoi(word(3, "30")), word(4, "auto"));
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
