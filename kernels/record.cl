// Writes records, as src/terrain/fast/record.rs reads them. A work item has one word of each of a column's masks.

INLINE int mask_start(Place at, int mask) { return RECORD_VALUES + mask * at.stage->mask_words; }

INLINE int record_words(Place at) { return mask_start(at, RECORD_MASKS) + RECORD_RUN_WORDS; }

INLINE global uint *record(Place at, global uint *scratch) {
    return scratch + at.stage->outputs + at.column * record_words(at);
}

#define FIRST_LAYER (32 * (int)get_global_id(1))

// Where the word's heights are, and the place among them of the column's last.
#define HEIGHTS_OF_WORD plan + at.stage->coordinates[1] + FIRST_LAYER, at.stage->size[1] - 1 - FIRST_LAYER

// Moves to a layer, unless that is beyond the word or the column.
INLINE bool enter_layer(Place *at, global const int *plan, int layer) {
    if (layer >= min(FIRST_LAYER + 32, at->stage->size[1])) return false;
    find_layer(at, plan, layer);
    return true;
}

#define EACH_LAYER_OF_WORD for (int layer = FIRST_LAYER; enter_layer(&at, plan, layer); layer++)

INLINE uint mask_bit(Place at, float value) { return (uint)(value > 0.0f) << (at.index.y & 31); }

INLINE void store_masks(Place at, global uint *scratch, const uint *bits) {
    for (int mask = 0; mask < RECORD_MASKS; mask++)
        record(at, scratch)[mask_start(at, mask) + get_global_id(1)] = bits[mask];
}

INLINE void store_value(Place at, global uint *scratch, int n, float value) {
    if (get_global_id(1) == 0) record(at, scratch)[n] = as_uint(value);
}
