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

INLINE float rise_3d(Site cell, int i, int j, int k) {
    return mirrored_sum(cell.point + stride(i, j, k), cell.offset - (float3)((float)i, (float)j, (float)k));
}

INLINE float face(Site cell, int j, float3 t) {
    float north = lerp(rise_3d(cell, 0, j, 0), rise_3d(cell, 1, j, 0), t.x);
    float south = lerp(rise_3d(cell, 0, j, 1), rise_3d(cell, 1, j, 1), t.x);
    return lerp(north, south, t.z);
}

INLINE float perlin_3d(Site site) {
    Site cell = cubic_cell(site);
    float3 t = ease(cell.offset);
    return lerp(face(cell, 0, t), face(cell, 1, t), t.y) * PERLIN_SCALE_3D;
}
