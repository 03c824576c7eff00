/* Terrane, a voxel world generator. docs/c.md is the manual. cbindgen writes this file from bindings/c/src.
 *
 * - A function that can fail returns a status. `terrane_last_error` then says why, and its outputs are not to be read.
 * - No pointer may be null unless its function says so. A null one gives `TERRANE_STATUS_INVALID`.
 * - A buffer's `length` or `capacity` counts its elements, and not its bytes.
 * - Text is UTF-8 and ends in a zero. Terrane keeps no pointer to a caller's text or buffer.
 * - Any thread may use any handle, and many may at once, except that a viewer or a shared field takes one call at a
 *   time. Do not free a handle while it is in use. Handles may be freed in any order. */

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How a call has ended.
typedef enum TerraneStatus {
  TERRANE_STATUS_OK,
  // An argument is null or out of range, or a buffer has the wrong length.
  TERRANE_STATUS_INVALID,
  // A world file or an expression has a mistake.
  TERRANE_STATUS_WORLD,
  // A device is absent, or every device has failed.
  TERRANE_STATUS_DEVICE,
  // A saved world cannot be read or written.
  TERRANE_STATUS_STORE,
  // A fault in Terrane.
  TERRANE_STATUS_INTERNAL,
} TerraneStatus;

// What has become of a chunk.
typedef enum TerraneChange {
  // It is in view, and in memory.
  TERRANE_CHANGE_ENTERED,
  TERRANE_CHANGE_EDITED,
  TERRANE_CHANGE_LEFT,
  // It cannot be had. Reading one of its blocks tries again, and gives the reason.
  TERRANE_CHANGE_FAILED,
} TerraneChange;

// What fills a block.
typedef enum TerraneKind {
  TERRANE_KIND_AIR,
  TERRANE_KIND_SOLID,
  TERRANE_KIND_LIQUID,
  TERRANE_KIND_LEAVES,
  TERRANE_KIND_PLANT,
} TerraneKind;

// How a buffer orders a grid. Each name lists the axes from the fastest to the slowest.
typedef enum TerraneOrder {
  TERRANE_ORDER_XYZ,
  TERRANE_ORDER_XZY,
  TERRANE_ORDER_YXZ,
  TERRANE_ORDER_YZX,
  TERRANE_ORDER_ZXY,
  TERRANE_ORDER_ZYX,
} TerraneOrder;

// A number for each position, ready to be sampled on a generator's devices.
typedef struct TerraneField TerraneField;

// Makes the land of one world and seed.
typedef struct TerraneGenerator TerraneGenerator;

// Keeps chunks in memory for a running game, with its edits.
typedef struct TerraneProvider TerraneProvider;

// A field that a GPU writes to a buffer or image of Vulkan's, without the host. It takes one call at a time.
typedef struct TerraneSharedField TerraneSharedField;

// A player's place, around which a provider loads chunks in the background.
typedef struct TerraneViewer TerraneViewer;

// A world file that has been read.
typedef struct TerraneWorld TerraneWorld;

// A block's place. y is up, and z runs south.
typedef struct TerranePosition {
  int32_t x;
  int32_t y;
  int32_t z;
} TerranePosition;

// A box of positions, `step` blocks apart.
typedef struct TerraneGrid {
  // Its lowest corner.
  struct TerranePosition origin;
  // How many positions it has along x, y and z.
  uint32_t size[3];
  // 1 for every block.
  uint32_t step;
} TerraneGrid;

// What the blocks of a box have in common. A mesher can skip a box that has either.
typedef struct TerraneContents {
  bool is_air;
  bool is_solid;
} TerraneContents;

// What Vulkan has exported as `OPAQUE_FD`. Terrane duplicates the file descriptors, so close your own.
typedef struct TerraneVulkanFiles {
  // The `deviceUUID` of `VkPhysicalDeviceIDProperties`.
  uint8_t device[16];
  // An allocation that is not a dedicated one, with the buffer or image at its start.
  int memory;
  // Binary semaphores, or -1 for both. Each sampling waits for `free` before it writes, and signals `filled` afterwards.
  int free;
  int filled;
} TerraneVulkanFiles;

// News of the chunk that begins at the block (16 x, 16 z).
typedef struct TerraneEvent {
  enum TerraneChange change;
  int32_t x;
  int32_t z;
} TerraneEvent;

// What a world is like.
typedef struct TerraneWorldInfo {
  // The heights of its lowest and its highest blocks, and of the sea's highest.
  int32_t min_y;
  int32_t max_y;
  int32_t sea_level;
  // Ids count from 0, and block 0 is air. A provider's world gains blocks as new states are used or read.
  uint32_t blocks;
  uint32_t biomes;
} TerraneWorldInfo;

// What a block is like.
typedef struct TerraneBlockInfo {
  enum TerraneKind kind;
  // Red, green and blue.
  uint8_t color[3];
  // The light that it gives and that it takes, up to 15.
  uint8_t emission;
  uint8_t opacity;
} TerraneBlockInfo;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Why this thread's last failed call has failed. The text lasts until another of its calls fails.
const char *terrane_last_error(void);

// `expression` is the name of one of the world's fields, such as "height", or any expression that its file could have.
enum TerraneStatus terrane_field_new(const struct TerraneGenerator *generator,
                                     const char *expression,
                                     struct TerraneField **out);

// The field whose value is the id of each column's biome.
enum TerraneStatus terrane_field_of_biomes(const struct TerraneGenerator *generator, struct TerraneField **out);

// Frees it, with its kernels.
void terrane_field_free(struct TerraneField *field);

// Writes its value at each position of `grid`, with x fastest, then z, then y. `out` may be a mapped buffer of Vulkan's or
// OpenGL's.
enum TerraneStatus terrane_field_sample(const struct TerraneField *field,
                                        struct TerraneGrid grid,
                                        float *out,
                                        size_t length);

// `devices` is as for `--device`, such as "cpu" or "auto". With 0 `threads` it uses all cores.
enum TerraneStatus terrane_generator_new(const struct TerraneWorld *world,
                                         uint64_t seed,
                                         const char *devices,
                                         uint32_t threads,
                                         struct TerraneGenerator **out);

// Providers and fields that were made from it go on working.
void terrane_generator_free(struct TerraneGenerator *generator);

// Gives the block for a new player's feet. It fails if the world has no dry ground.
enum TerraneStatus terrane_generator_spawn(const struct TerraneGenerator *generator, struct TerranePosition *out);

// Writes the id of the block at each position of `grid`, with x fastest, then z, then y. It works on all the generator's
// threads, and keeps nothing. For a box that is asked for again, or is edited, use a provider.
enum TerraneStatus terrane_generator_fill(const struct TerraneGenerator *generator,
                                          struct TerraneGrid grid,
                                          uint16_t *out,
                                          size_t length);

// Edits are saved in `folder`, which is made if it is new. If that is null, they are only in memory.
enum TerraneStatus terrane_provider_open(const struct TerraneGenerator *generator,
                                         const char *folder,
                                         struct TerraneProvider **out);

// Saves its edits and ends its threads. To hear whether saving fails, flush it first. A program that ends without
// either loses the edits of its last second.
void terrane_provider_free(struct TerraneProvider *provider);

// Gives a new handle for its world, which also has the states that edits use.
enum TerraneStatus terrane_provider_world(const struct TerraneProvider *provider, struct TerraneWorld **out);

// Sets how much memory its chunks may take, beyond those that viewers hold. It is 256 MiB at first.
enum TerraneStatus terrane_provider_set_memory_budget(const struct TerraneProvider *provider, size_t bytes);

// Writes the id of the block at each position of `grid`, in a `TerraneOrder`. Above and below the world there is air. Chunks
// that are not in memory are made on this thread. `contents` may be null.
enum TerraneStatus terrane_provider_fill(const struct TerraneProvider *provider,
                                         struct TerraneGrid grid,
                                         uint32_t order,
                                         uint16_t *out,
                                         size_t length,
                                         struct TerraneContents *contents);

// The same with the light: that from the sky in the high four bits of each byte, and that from blocks in the low.
enum TerraneStatus terrane_provider_fill_light(const struct TerraneProvider *provider,
                                               struct TerraneGrid grid,
                                               uint32_t order,
                                               uint8_t *out,
                                               size_t length);

// Gives the id of a block, or of a state such as "oak_stairs[facing=east]". A name that the world lacks is added to it.
enum TerraneStatus terrane_provider_block_id(const struct TerraneProvider *provider, const char *name, uint16_t *out);

// Gives the id of one block.
enum TerraneStatus terrane_provider_block(const struct TerraneProvider *provider,
                                          struct TerranePosition position,
                                          uint16_t *out);

// Changes one block. The edit is saved in the background, within about a second.
enum TerraneStatus terrane_provider_set_block(const struct TerraneProvider *provider,
                                              struct TerranePosition position,
                                              uint16_t id);

// Returns once every edit so far would survive a power cut.
enum TerraneStatus terrane_provider_flush(const struct TerraneProvider *provider);

// Imports a buffer of this many `floats`. It needs Linux, and the same GPU among the generator's devices, with
// `cl_khr_external_memory_opaque_fd`. Otherwise it gives `TERRANE_STATUS_DEVICE`: then sample into a mapped buffer.
enum TerraneStatus terrane_field_share_buffer(const struct TerraneField *field,
                                              struct TerraneVulkanFiles files,
                                              size_t floats,
                                              struct TerraneSharedField **out);

// The same for a 2D image of `R32_SFLOAT`, with optimal tiling, one level and one layer. It is as wide as the grids that
// are sampled into it, and has a row for each y and z.
enum TerraneStatus terrane_field_share_image(const struct TerraneField *field,
                                             struct TerraneVulkanFiles files,
                                             uint32_t width,
                                             uint32_t height,
                                             struct TerraneSharedField **out);

// Call this before Vulkan frees the memory.
void terrane_shared_field_free(struct TerraneSharedField *field);

// Writes what `terrane_field_sample` would, and returns when the GPU has done so. `grid` must fill the memory exactly.
// Vulkan must have released that to `VK_QUEUE_FAMILY_EXTERNAL`, with an image in the `GENERAL` layout, and the batch that
// signals `free` must have been submitted. After an error, `filled` may never be signalled.
enum TerraneStatus terrane_shared_field_sample(struct TerraneSharedField *field,
                                               struct TerraneGrid grid);

// Adds a viewer at the block column (`x`, `z`). It holds the chunks up to `distance` from its own.
enum TerraneStatus terrane_viewer_new(const struct TerraneProvider *provider,
                                      int32_t x,
                                      int32_t z,
                                      uint32_t distance,
                                      struct TerraneViewer **out);

// Lets go of its chunks.
void terrane_viewer_free(struct TerraneViewer *viewer);

// Moves it to a block column. Within one chunk this does nothing, so it can be called on every frame. The
// trailing edges of its view lag by up to two chunks.
enum TerraneStatus terrane_viewer_move(struct TerraneViewer *viewer, int32_t x, int32_t z);

// Writes up to `capacity` events, nearest first, and gives their `count`. It does not wait.
enum TerraneStatus terrane_viewer_poll(struct TerraneViewer *viewer,
                                       struct TerraneEvent *out,
                                       size_t capacity,
                                       size_t *count);

// Reads a preset by its name, such as "realm", or a world file by its path.
enum TerraneStatus terrane_world_open(const char *name, struct TerraneWorld **out);

// Reads the text of a world file. It can extend presets, but cannot name other files.
enum TerraneStatus terrane_world_parse(const char *toml, struct TerraneWorld **out);

// Like every function that frees, it takes null too.
void terrane_world_free(struct TerraneWorld *world);

// Gives its heights, and how many blocks and biomes it has.
enum TerraneStatus terrane_world_info(const struct TerraneWorld *world, struct TerraneWorldInfo *out);

// Describes the block with this id.
enum TerraneStatus terrane_world_block(const struct TerraneWorld *world, uint16_t id, struct TerraneBlockInfo *out);

// Writes a block's name, such as "oak_stairs[facing=east]". It fails if that needs more than `capacity` bytes.
enum TerraneStatus terrane_world_block_name(const struct TerraneWorld *world, uint16_t id, char *out, size_t capacity);

// The same for a biome.
enum TerraneStatus terrane_world_biome_name(const struct TerraneWorld *world, uint8_t id, char *out, size_t capacity);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus
