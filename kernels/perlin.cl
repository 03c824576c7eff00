// Perlin noise: the twin of src/noise/perlin.rs.

INLINE float3 ease(float3 t) { return t * t * t * (t * (t * 6.0f - 15.0f) + 10.0f); }

INLINE float rise_2d(Site cell, int i, int k) {
    float2 g = direction(cell.point + stride(i, 0, k));
    return g.x * (cell.offset.x - i) + g.y * (cell.offset.z - k);
}

INLINE float perlin_2d(Site site) {
    Site cell = cubic_cell(site);
    float3 t = ease(cell.offset);
    float north = lerp(rise_2d(cell, 0, 0), rise_2d(cell, 1, 0), t.x);
    float south = lerp(rise_2d(cell, 0, 1), rise_2d(cell, 1, 1), t.x);
    return lerp(north, south, t.z) * PERLIN_SCALE_2D;
}

// A ramp is a value and its slope. This blends across a cell from one ramp to the next.
INLINE float span(float2 near, float2 far, float offset, float eased) {
    return (near.x + near.y * offset) + (((far.x - far.y) - near.x) + (far.y - near.y) * offset) * eased;
}

// On a cell's edge along x: the value, and the slopes along y and z.
INLINE float3 edge(uint corner, float offset, float eased) {
    uint3 west = mirror_bits(corner), east = mirror_bits(corner + STRIDE_X);
    return (float3)(lerp(flip(offset, west.x), flip(offset - 1.0f, east.x), eased) * PERLIN_SCALE_3D,
                    lerp(flip(PERLIN_SCALE_3D, west.y), flip(PERLIN_SCALE_3D, east.y), eased),
                    lerp(flip(PERLIN_SCALE_3D, west.z), flip(PERLIN_SCALE_3D, east.z), eased));
}

// On a cell's level face: the ramp along y.
INLINE float2 face(uint corner, float3 offset, float3 eased) {
    float3 north = edge(corner, offset.x, eased.x), south = edge(corner + STRIDE_Z, offset.x, eased.x);
    return (float2)(span(north.xz, south.xz, offset.z, eased.z), lerp(north.y, south.y, eased.z));
}

INLINE float perlin_3d(Site site) {
    Site cell = cubic_cell(site);
    float3 t = ease(cell.offset);
    return span(face(cell.point, cell.offset, t), face(cell.point + STRIDE_Y, cell.offset, t), cell.offset.y, t.y);
}
