// The three error maps of blurred moments, and their fourth powers.

constexpr i32 MAPS = 3;
constexpr i32 MAP_THREADS = 256;

// 1 - SSIM. The luminance term has no denominator in this metric.
DEVICE f64 ssim_error(const f32* blurred, f32 c2) {
    const f32 mean_1 = blurred[0], mean_2 = blurred[1], shift = mean_1 - mean_2;
    const f32 luminance = 1.0f - shift * shift;
    const f32 covariance = (blurred[4] - mean_1 * mean_2) * 2.0f + c2;
    const f32 variance = (blurred[2] - mean_1 * mean_1) + (blurred[3] - mean_2 * mean_2) + c2;
    return 1.0 - (f64)luminance * (f64)covariance / (f64)variance;
}

// The relative change in edge strength: an artifact if positive, lost detail if negative.
DEVICE f64 edge_change(f32 reference, f32 distorted, const f32* blurred) {
    const f64 before = magnitude((f64)reference - (f64)blurred[0]);
    const f64 after = magnitude((f64)distorted - (f64)blurred[1]);
    return (after + 1.0) / (before + 1.0) - 1.0;
}

// Block row y takes channel y, whose `terms` are planes of each map and then of each fourth power.
// `edges` may be null.
KERNEL(map_errors, MAP_THREADS, MAP_THREADS, 1)
(const f32* xyb, const f32* moments, i32 area, f32 c2, f64* terms, f64* edges) {
    const i32 pixel = block_x() * MAP_THREADS + thread_index(), channel = block_y();
    if (pixel >= area) return;
    const auto in_plane = [&](i32 plane) { return (i64)plane * area + pixel; };
    f32 blurred[MOMENTS];
#pragma unroll
    for (i32 m = 0; m < MOMENTS; m++) blurred[m] = moments[in_plane(channel * MOMENTS + m)];
    const f64 edge =
        edge_change(xyb[in_plane(channel)], xyb[in_plane(CHANNELS + channel)], blurred);
    const f64 errors[MAPS] = {ssim_error(blurred, c2), edge, -edge};
#pragma unroll
    for (i32 map = 0; map < MAPS; map++) {
        // This keeps a NaN.
        const f64 term = greater(0.0, errors[map]), square = term * term;
        terms[in_plane(2 * channel * MAPS + map)] = term;
        terms[in_plane((2 * channel + 1) * MAPS + map)] = square * square;
    }
    if (edges) edges[in_plane(channel)] = edge;
}
