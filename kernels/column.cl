// Builds columns from their records, block by block, as src/terrain/plain/ground.rs defines them. Heights are levels,
// which count from the floor. The table's types are declared in src/backend/opencl/table.rs.

#define NO_BLOCK 0xffffu
#define ITEM(type, list, n) ((global const type *)((global const int *)shaft.table + (list).first) + (n))

// What a block is before caves are sealed. For a lake, `lake` is its place among the world's.
enum Kind { ROCK, SKY, SEA, CAVE_AIR, LAKE };
typedef struct { enum Kind kind; int lake; } Content;

// One column. `strides` are the words from its record to the next along x and along z.
typedef struct {
    global const ColumnTable *table;
    global const uint *record;
    int2 strides;
    int mask_words, height;
} Shaft;

INLINE int whole(Shaft shaft, Whole it) {
    return as_int((it.stored.word < 0 ? it.stored.constant_bits : shaft.record[it.stored.word]) - WHOLE_ZERO);
}

INLINE bool holds(Shaft shaft, global const Builder *it) {
    return (it->condition.flag & ~shaft.record[it->condition.word]) == 0;
}

INLINE uint mask_word(Shaft shaft, int mask, int level) {
    return mask < RECORD_MASKS ? shaft.record[RECORD_VALUES + mask * shaft.mask_words + level / 32] : 0;
}

INLINE bool is_set(Shaft shaft, int mask, int level) { return mask_word(shaft, mask, level) >> (level & 31) & 1; }

// The first level above this one at which rock starts or ends, or else the ceiling.
INLINE int next_edge(Shaft shaft, int level) {
    uint state = is_set(shaft, 0, level) ? ~0u : 0u;
    for (; level < shaft.height; level = (level | 31) + 1) {
        uint ahead = (mask_word(shaft, 0, level) ^ state) >> (level & 31);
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

// The level above open water.
INLINE int sea_of(Shaft shaft) { return whole(shaft, shaft.table->water_level) + 1 - shaft.table->min_y; }

// Beyond the floor and the ceiling there is nothing to seal against.
INLINE Content content(Shaft shaft, int level) {
    if (level < 0 || level >= shaft.height) return (Content){ROCK};
    if (!is_set(shaft, 0, level)) return (Content){level < sea_of(shaft) ? SEA : SKY};
    if (!is_set(shaft, 1, level)) return (Content){ROCK};
    for (int n = 0; n < shaft.table->lakes.count; n++)
        if (level + shaft.table->min_y <= whole(shaft, ITEM(Layer, shaft.table->lakes, n)->depth))
            return (Content){LAKE, n};
    return (Content){CAVE_AIR};
}

INLINE uint fluid(Shaft shaft, Content it) {
    return it.kind == LAKE ? ITEM(Layer, shaft.table->lakes, it.lake)->block : it.kind == SEA ? WATER : AIR;
}

// A block's sides are numbered west, east, north, south, below and above.
INLINE int rise_to(int side) { return side < 4 ? 0 : side & 1 ? 1 : -1; }

INLINE Content content_beside(Shaft shaft, int level, int side) {
    int sign = side & 1 ? 1 : -1;
    shaft.record += side < 2 ? sign * shaft.strides.x : side < 4 ? sign * shaft.strides.y : 0;
    return content(shaft, level + rise_to(side));
}

// The side above comes first, since it nearly always settles the matter.
INLINE bool is_amid_air(Shaft shaft, int level) {
    for (int side = 5; side >= 0; side--) {
        enum Kind kind = content_beside(shaft, level, side).kind;
        if (kind != SKY && kind != CAVE_AIR) return false;
    }
    return true;
}

// Whether `other`, which lies `rise` higher, would run into a cave's air.
INLINE bool floods(Content other, int rise) { return (other.kind == SEA || other.kind == LAKE) && rise >= 0; }

// Whether a lake would run out into `other`, or meet an earlier liquid of another kind there.
INLINE bool leaks_to(Shaft shaft, Content lake, Content other, int rise) {
    bool is_earlier = other.kind == SEA || (other.kind == LAKE && other.lake < lake.lake);
    return (other.kind == SKY && rise <= 0) || (is_earlier && fluid(shaft, other) != fluid(shaft, lake));
}

// Whether rock stays in place of a cave's air or lake.
INLINE bool is_sealed(Shaft shaft, int level, Content own) {
    if (own.kind == LAKE && level == 0) return true;
    for (int side = 0; side < 6; side++) {
        Content other = content_beside(shaft, level, side);
        if (own.kind == LAKE ? leaks_to(shaft, own, other, rise_to(side)) : floods(other, rise_to(side))) return true;
    }
    return false;
}

// Whether `block` would fall from on top of `below`, which is NO_BLOCK under the floor.
INLINE bool would_fall(Shaft shaft, uint block, uint below) {
    List blocks = shaft.table->blocks;
    return ITEM(Traits, blocks, block)->falls && (below == NO_BLOCK || ITEM(Traits, blocks, below)->is_gap);
}

// Ends a record with the number of its column's runs, and then those. The number is 0 if they do not fit, or if the
// column is on the rim and lacks a neighbour.
INLINE void build_column(Place at, global const int *plan, global uint *scratch) {
    int3 size = vload3(0, at.stage->size);
    int2 strides = (int2)(1, size.x) * record_words(at);
    global const ColumnTable *table = (global const ColumnTable *)(plan + at.stage->table);
    Shaft shaft = {table, record(at, scratch), strides, at.stage->mask_words, size.y};
    global uint *runs = record(at, scratch) + mask_start(at, RECORD_MASKS);
    runs[0] = 0;
    bool sees_neighbours = table->seals || table->drops_lone_blocks;
    if (sees_neighbours && (any(at.index.xz == 0) || any(at.index.xz == size.xz - 1))) return;

    Recipe recipe = *ITEM(Recipe, table->recipes, whole(shaft, table->biome));
    int sea = sea_of(shaft);
    List ice = first_layers(shaft, recipe.ices), cover = {0, 0};
    uint count = 0, last = NO_BLOCK;
    enum Kind last_kind = ROCK;
    for (int level = 0, edge = 0, above; level < size.y; level = above) {
        if (level == edge) {
            edge = next_edge(shaft, level);
            cover = first_layers(shaft, edge < sea ? recipe.covers[1] : recipe.covers[0]);
        }
        Content it = content(shaft, level);
        uint block = fluid(shaft, it);
        above = level + 1;
        if (it.kind == SKY) {
            above = edge;
        } else if (it.kind == SEA) {
            if (level < sea - 1) above = min(edge, sea - 1);
            else if (ice.count > 0) block = ITEM(Layer, ice, 0)->block;
        } else if (it.kind == ROCK && last_kind != ROCK && table->drops_lone_blocks && is_amid_air(shaft, level)) {
            block = AIR;
        } else if (it.kind == ROCK || (table->seals && is_sealed(shaft, level, it))) {
            block = layer_at(shaft, cover, edge - 1 - level);
            if (block == NO_BLOCK) block = band_at(shaft, recipe.bands, level + table->min_y);
            // Bare stone without caves is the same up to its edge.
            if (RECORD_MASKS == 1 && cover.count == 0 && recipe.bands.count == 0) above = edge;
        }
        if (block != last && would_fall(shaft, block, last)) block = STONE;
        if (block != last && ++count == RECORD_RUN_WORDS) return;
        runs[count] = block | above << 16;
        last = block;
        last_kind = it.kind;
    }
    runs[0] = count;
}
