// Draws a height map from above its southern edge, with a ray for each pixel.
#version 450

layout(local_size_x = 8, local_size_y = 4) in;
layout(binding = 0, r32f) readonly uniform image2D heights;
layout(binding = 1) writeonly buffer Picture { uint pixels[]; };

// The blocks along a side of the map, and the sea's level.
const float VIEW = 2048.0, SEA = 63.0;
const vec3 EYE = vec3(1024.0, 640.0, 2047.0), SKY = vec3(0.7, 0.8, 0.95);

float height_at(vec2 place) {
    ivec2 size = imageSize(heights);
    vec2 at = clamp(place / VIEW * size, vec2(0.0), size - 1.001), t = fract(at);
    vec4 h;
    for (int n = 0; n < 4; n++) h[n] = imageLoad(heights, ivec2(at) + ivec2(n % 2, n / 2)).r;
    return mix(mix(h.x, h.y, t.x), mix(h.z, h.w, t.x), t.y);
}

vec3 ground_at(vec2 place) {
    float height = height_at(place);
    vec3 slope = vec3(height - height_at(place + vec2(4.0, 0.0)), 4.0, height - height_at(place + vec2(0.0, 4.0)));
    vec3 land = mix(vec3(0.3, 0.55, 0.25), vec3(0.9), smoothstep(150.0, 290.0, height));
    float sun = max(dot(normalize(slope), vec3(0.6, 0.64, 0.48)), 0.0);
    return height < SEA ? vec3(0.15, 0.35, 0.6) : land * (0.3 + 0.8 * sun);
}

void main() {
    uvec2 size = gl_NumWorkGroups.xy * gl_WorkGroupSize.xy, pixel = gl_GlobalInvocationID.xy;
    vec2 aim = (pixel - 0.5 * size) / size.x;
    vec3 ray = normalize(vec3(aim.x, -aim.y - 0.5, -1.0)), place = EYE;
    for (float gap = 1.0; gap > 0.1 && distance(place, EYE) < VIEW; place += ray * (0.4 * gap + 0.5))
        gap = place.y - max(height_at(place.xz), SEA);
    vec3 color = mix(ground_at(place.xz), SKY, smoothstep(1100.0, VIEW, distance(place, EYE)));
    pixels[pixel.y * size.x + pixel.x] = packUnorm4x8(vec4(color, 1.0));
}
