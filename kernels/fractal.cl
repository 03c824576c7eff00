// Octaves of a basis, summed: the twin of src/noise/fractal.rs.

enum Basis { SIMPLEX_2D, SIMPLEX_3D, PERLIN_2D, PERLIN_3D, CELLULAR_2D, CELLULAR_3D, DAMPED, GULLIES };
enum Fold { NONE, RIDGED, BILLOW };

#define LAYERS_ABREAST 8

// All that the seed does not decide. It is written into the program, so the compiler keeps only what applies.
typedef struct {
    enum Basis basis;
    enum Measure measure;
    enum Fold fold;
    float strength;
    int octaves;
    bool warped, repeats;
    float period_length[3];
    uint period_stride[3];
} Fractal;

// One axis's offset. Its part of the lattice point's number is added to `point`.
INLINE float place(Fractal fractal, global const Octave *octave, int axis, int block, float warp, uint *point) {
    ulong phase = (ulong)(long)block * octave->frequency[axis] + octave->shift[axis];
    *point += (uint)(phase >> 32) * fractal.period_stride[axis];
    float offset = (float)((uint)phase >> (32 - FRACTION_BITS)) * (fractal.period_length[axis] * QUANTUM);
    return fractal.warped ? offset + warp * octave->warp_scale[axis] : offset;
}

INLINE float basis(Fractal fractal, Site site, float2 *slope) {
    switch (fractal.basis) {
    case SIMPLEX_2D: return sloped_simplex_2d(site).x;
    case SIMPLEX_3D: return simplex_3d(site);
    case PERLIN_2D: return perlin_2d(site);
    case PERLIN_3D: return perlin_3d(site);
    case CELLULAR_2D: return cellular(site, fractal.measure, 0);
    case CELLULAR_3D: return cellular(site, fractal.measure, 1);
    case DAMPED: return damped(site, fractal.strength, slope);
    default: return gullies(site, fractal.strength, slope);
    }
}

INLINE float fold(enum Fold kind, float value) {
    float crest = 1.0f - fabs(value);
    return kind == RIDGED ? crest * crest * 2.0f - 1.0f : kind == BILLOW ? fabs(value) * 2.0f - 1.0f : value;
}

INLINE float share(Fractal fractal, global const Octave *octave, int3 block, float3 warp, float2 *slope) {
    Site site = {0, (float3)(0.0f), fractal.repeats, vload3(0, octave->tile)};
    site.offset.x = place(fractal, octave, 0, block.x, warp.x, &site.point);
    site.offset.y = place(fractal, octave, 1, block.y, warp.y, &site.point);
    site.offset.z = place(fractal, octave, 2, block.z, warp.z, &site.point);
    return fold(fractal.fold, basis(fractal, site, slope)) * octave->amplitude;
}

INLINE float finish(float sum) { return op_min(op_max(sum, -1.0f), 1.0f); }

INLINE float sum_octaves(Fractal fractal, global const Octave *octaves, int3 block, float3 warp, float2 slope) {
    float sum = 0.0f;
    for (int n = 0; n < fractal.octaves; n++) sum += share(fractal, octaves + n, block, warp, &slope);
    return finish(sum);
}

// An unwarped noise at the 32 heights of a mask's word, of which `last` is the last that exists. Taking several layers
// through an octave together lets them share all that depends only on x and z.
INLINE void sum_word(Fractal fractal, global const Octave *octaves, int3 block, global const int *heights, int last,
                     float *out) {
    float2 no_slope = 0.0f;
    for (int first = 0; first <= min(last, 31); first += LAYERS_ABREAST) {
        float sums[LAYERS_ABREAST] = {0.0f};
        for (int n = 0; n < fractal.octaves; n++) {
#pragma unroll
            for (int layer = 0; layer < LAYERS_ABREAST; layer++) {
                block.y = heights[min(first + layer, last)];
                sums[layer] += share(fractal, octaves + n, block, 0.0f, &no_slope);
            }
        }
#pragma unroll
        for (int layer = 0; layer < LAYERS_ABREAST; layer++) out[first + layer] = finish(sums[layer]);
    }
}
