// Builds columns from their records, block by block: the twin of src/terrain/ground.rs, caves.rs and settle.rs.
// Heights are levels, which count from the floor.

// These are the twins of src/terrain/rulebook.rs. A list's items start at the word `first` of the rulebook.
typedef struct { int first, count; } List;
typedef struct { int value; uint constant_bits; } Whole;
typedef struct { uint block; Whole depth; } Layer;
typedef struct { uint value, flag; Whole from, to; List layers; } Builder;
typedef struct { List bands, covers[2], ices; } Recipe;
typedef struct { int falls, is_gap; } Traits;
// A lake is a layer whose depth is its level.
typedef struct { int min_y, sea, seals, drops_lone_blocks; Whole biome; List lakes, recipes, blocks; } Rulebook;

#define NO_BLOCK 0xffffu
#define ITEM(type, list, n) ((global const type *)((global const int *)shaft.rulebook + (list).first) + (n))

// What a block is before caves are sealed. A lake's place among the world's stands for that lake.
enum Content { ROCK = -4, SKY, SEA, CAVE_AIR };

typedef struct {
    global const Rulebook *rulebook;
    global const uint *record;
    int values, mask_words, masks, height;
} Shaft;

INLINE int whole(Shaft shaft, Whole it) {
    return as_int((it.value < 0 ? it.constant_bits : shaft.record[it.value]) - WHOLE_ZERO);
}

INLINE bool holds(Shaft shaft, global const Builder *it) { return (it->flag & ~shaft.record[it->value]) == 0; }

INLINE bool is_set(Shaft shaft, int mask, int level) {
    int word = shaft.values + mask * shaft.mask_words + level / 32;
    return mask < shaft.masks && (shaft.record[word] >> (level & 31) & 1);
}

// The first level above this one at which rock starts or ends, or else the ceiling.
INLINE int next_edge(Shaft shaft, int level) {
    uint state = is_set(shaft, 0, level) ? ~0u : 0u;
    for (; level < shaft.height; level = (level | 31) + 1) {
        uint ahead = (shaft.record[shaft.values + level / 32] ^ state) >> (level & 31);
        if (ahead != 0) return min(level + 31 - (int)clz(ahead & -ahead), shaft.height);
    }
    return shaft.height;
}

// The layers of the first builder in a list whose condition holds.
INLINE List first_layers(Shaft shaft, List builders) {
    for (int n = 0; n < builders.count; n++)
        if (holds(shaft, ITEM(Builder, builders, n))) return ITEM(Builder, builders, n)->layers;
    return (List){0, 0};
}

// The block that lies `depth` into some layers, or NO_BLOCK beyond them.
INLINE uint layer_at(Shaft shaft, List layers, int depth) {
    for (int n = 0; n < layers.count; n++) {
        depth -= max(whole(shaft, ITEM(Layer, layers, n)->depth), 0);
        if (depth < 0) return ITEM(Layer, layers, n)->block;
    }
    return NO_BLOCK;
}

INLINE uint band_at(Shaft shaft, List bands, int y) {
    for (int n = 0; n < bands.count; n++) {
        global const Builder *it = ITEM(Builder, bands, n);
        int from = whole(shaft, it->from), period = 0;
        if (!holds(shaft, it) || y < from || y >= whole(shaft, it->to)) continue;
        uint block = ITEM(Layer, it->layers, 0)->block;
        if (it->layers.count > 1) {
            for (int band = 0; band < it->layers.count; band++)
                period += max(whole(shaft, ITEM(Layer, it->layers, band)->depth), 0);
            block = period == 0 ? STONE : layer_at(shaft, it->layers, (y - from) % period);
        }
        if (block != STONE) return block;
    }
    return STONE;
}

// Beyond the floor and the ceiling there is nothing to seal against.
INLINE int content(Shaft shaft, int level) {
    if (level < 0 || level >= shaft.height) return ROCK;
    if (!is_set(shaft, 0, level)) return level < shaft.rulebook->sea ? SEA : SKY;
    if (!is_set(shaft, 1, level)) return ROCK;
    for (int n = 0; n < shaft.rulebook->lakes.count; n++)
        if (level + shaft.rulebook->min_y <= whole(shaft, ITEM(Layer, shaft.rulebook->lakes, n)->depth)) return n;
    return CAVE_AIR;
}

INLINE uint fluid(Shaft shaft, int it) {
    return it >= 0 ? ITEM(Layer, shaft.rulebook->lakes, it)->block : it == SEA ? WATER : AIR;
}

// The six sides of a block. `strides` are the words from a record to the next along x and along z.
INLINE int rise_to(int side) { return side < 4 ? 0 : side & 1 ? 1 : -1; }

INLINE int content_beside(Shaft shaft, int2 strides, int level, int side) {
    int sign = side & 1 ? 1 : -1;
    shaft.record += side < 2 ? sign * strides.x : side < 4 ? sign * strides.y : 0;
    return content(shaft, level + rise_to(side));
}

// The side above comes first, since it nearly always settles the matter.
INLINE bool is_amid_air(Shaft shaft, int2 strides, int level) {
    for (int side = 5; side >= 0; side--) {
        int it = content_beside(shaft, strides, level, side);
        if (it != SKY && it != CAVE_AIR) return false;
    }
    return true;
}

// Whether rock stays in place of `own`.
INLINE bool is_sealed(Shaft shaft, int2 strides, int level, int own) {
    if (own != CAVE_AIR && level == 0) return true;
    for (int side = 0; side < 6; side++) {
        int it = content_beside(shaft, strides, level, side), up = rise_to(side);
        bool is_liquid = it == SEA || it >= 0;
        bool is_foreign = is_liquid && it < own && fluid(shaft, it) != fluid(shaft, own);
        if (own == CAVE_AIR ? is_liquid && up >= 0 : is_foreign || (it == SKY && up <= 0)) return true;
    }
    return false;
}

// Whether `block` would fall from on top of `below`, which is NO_BLOCK under the floor.
INLINE bool would_fall(Shaft shaft, uint block, uint below) {
    List blocks = shaft.rulebook->blocks;
    return ITEM(Traits, blocks, block)->falls && (below == NO_BLOCK || ITEM(Traits, blocks, below)->is_gap);
}

// Ends a record with the number of its column's runs, and then those. The number is 0 if they do not fit, or if the
// column is on the rim and lacks a neighbour.
INLINE void build_column(Place at, global const int *plan, global uint *scratch, int values, int masks) {
    int3 size = (int3)(at.stage->size[0], at.stage->size[1], at.stage->size[2]);
    int mask_words = (size.y + 63) / 64 * 2, words = values + masks * mask_words + RUN_WORDS;
    global uint *own = record(at, scratch, words), *runs = own + words - RUN_WORDS;
    Shaft shaft = {(global const Rulebook *)(plan + at.stage->rulebook), own, values, mask_words, masks, size.y};
    runs[0] = 0;
    bool sees_neighbours = shaft.rulebook->seals || shaft.rulebook->drops_lone_blocks;
    if (sees_neighbours && (any(at.index.xz == 0) || any(at.index.xz == size.xz - 1))) return;

    Recipe recipe = *ITEM(Recipe, shaft.rulebook->recipes, whole(shaft, shaft.rulebook->biome));
    int2 strides = (int2)(words, words * size.x);
    int sea = shaft.rulebook->sea;
    List ice = first_layers(shaft, recipe.ices), cover = {0, 0};
    uint count = 0, last = NO_BLOCK;
    int last_content = ROCK;
    for (int level = 0, edge = 0, above; level < size.y; level = above) {
        if (level == edge) {
            edge = next_edge(shaft, level);
            cover = first_layers(shaft, edge < sea ? recipe.covers[1] : recipe.covers[0]);
        }
        int it = content(shaft, level);
        uint block = fluid(shaft, it);
        above = level + 1;
        if (it == SKY) {
            above = edge;
        } else if (it == SEA) {
            if (level < sea - 1) above = min(edge, sea - 1);
            else if (ice.count > 0) block = ITEM(Layer, ice, 0)->block;
        } else if (it == ROCK && last_content != ROCK && shaft.rulebook->drops_lone_blocks &&
                   is_amid_air(shaft, strides, level)) {
            block = AIR;
        } else if (it == ROCK || (shaft.rulebook->seals && is_sealed(shaft, strides, level, it))) {
            block = layer_at(shaft, cover, edge - 1 - level);
            if (block == NO_BLOCK) block = band_at(shaft, recipe.bands, level + shaft.rulebook->min_y);
            // Bare stone without caves is the same up to its edge.
            if (cover.count == 0 && recipe.bands.count == 0 && masks == 1) above = edge;
        }
        if (block != last && would_fall(shaft, block, last)) block = STONE;
        if (block != last && ++count == RUN_WORDS) return;
        runs[count] = block | above << 16;
        last = block;
        last_content = it;
    }
    runs[0] = count;
}
