// What generated kernels stand on. A stage is one tape over its own positions: the program's, or a lattice's.
// Each has a `columns` kernel, with a work item per column, and a `blocks` kernel that reads what that one kept.
// `Header` and `Tap` are declared in src/backend/opencl/plan.rs.

#define PARAMETERS global const Octave *restrict octaves, global const int *restrict plan, global uint *scratch

// Where a work item is.
typedef struct {
    global const Header *stage;
    int column, columns;
    int3 index, block;
} Place;

INLINE global const Header *header(global const int *plan, int stage) { return (global const Header *)plan + stage; }

// False for the work items that only fill up the last group.
INLINE bool find_column(Place *at, global const int *plan, int stage) {
    at->stage = header(plan, stage);
    at->column = get_global_id(0);
    at->columns = at->stage->size[0] * at->stage->size[2];
    if (at->column >= at->columns) return false;
    at->index = (int3)(at->column % at->stage->size[0], 0, at->column / at->stage->size[0]);
    at->block = (int3)(plan[at->stage->coordinates[0] + at->index.x], 0, plan[at->stage->coordinates[2] + at->index.z]);
    return true;
}

INLINE void find_layer(Place *at, global const int *plan, int layer) {
    at->index.y = layer;
    at->block.y = plan[at->stage->coordinates[1] + layer];
}

INLINE float input(Place at, global const int *plan, int n) {
    return as_float(plan[at.stage->inputs + n * at.columns + at.column]);
}

INLINE global uint *kept(Place at, global uint *scratch, int n) {
    return scratch + at.stage->kept + n * at.columns + at.column;
}

INLINE global uint *output(Place at, global uint *scratch, int n) {
    return scratch + at.stage->outputs + (n * at.stage->size[1] + at.index.y) * at.columns + at.column;
}

INLINE Tap tap(global const int *plan, global const Header *lattice, int axis, int index) {
    return ((global const Tap *)(plan + lattice->taps[axis]))[index];
}

INLINE float blend_row(global const uint *row, Tap x, bool across) {
    return across ? lerp(as_float(row[x.low]), as_float(row[x.high]), x.t) : as_float(row[x.low]);
}

INLINE float blend_layer(global const uint *layer, int width, Tap x, Tap z, bool across) {
    float north = blend_row(layer + z.low * width, x, across);
    return across ? lerp(north, blend_row(layer + z.high * width, x, across), z.t) : north;
}

// Interpolates output `n` of a lattice. `across` and `up` say whether its cell is more than one block that way.
INLINE float look_up(Place at, global const int *plan, global const uint *scratch, int stage, int n, int2 offset,
                     int layer, bool across, bool up) {
    global const Header *lattice = header(plan, stage);
    Tap x = tap(plan, lattice, 0, offset.x * at.stage->size[0] + at.index.x);
    Tap y = tap(plan, lattice, 1, layer);
    Tap z = tap(plan, lattice, 2, offset.y * at.stage->size[2] + at.index.z);
    int width = lattice->size[0], points = width * lattice->size[2];
    global const uint *values = scratch + lattice->outputs + n * lattice->size[1] * points;
    float below = blend_layer(values + y.low * points, width, x, z, across);
    return up ? lerp(below, blend_layer(values + y.high * points, width, x, z, across), y.t) : below;
}
