// The blur down the columns, and at once the errors of each pixel, so that the finished moments
// need not pass through device memory.

// A block takes a band of columns, some rows at a time. First a thread filters one moment of one
// column. Then all threads share the pixels.
constexpr i32 MAP_THREADS = 256;
constexpr i32 BAND = 32;
constexpr i32 BAND_ROWS = 16;
constexpr i32 PIXELS_PER_THREAD = BAND * BAND_ROWS / MAP_THREADS;
static_assert(MOMENTS * BAND <= MAP_THREADS, "a thread for each line");

// The luminance term has no denominator in this metric.
DEVICE f64 ssim_error(const f32* blurred, f32 c2) {
    const f32 mean_1 = blurred[0], mean_2 = blurred[1], shift = mean_1 - mean_2;
    const f32 luminance = 1.0f - shift * shift;
    const f32 covariance = (blurred[4] - mean_1 * mean_2) * 2.0f + c2;
    const f32 variance = (blurred[2] - mean_1 * mean_1) + (blurred[3] - mean_2 * mean_2) + c2;
    return at_least_zero(1.0 - (f64)luminance * (f64)covariance / (f64)variance);
}

DEVICE f64 edge_change(f32 reference, f32 distorted, const f32* blurred) {
    const f64 before = magnitude((f64)reference - (f64)blurred[0]);
    const f64 after = magnitude((f64)distorted - (f64)blurred[1]);
    return (after + 1.0) / (before + 1.0) - 1.0;
}

// Block row y takes channel y. `moments` are blurred along the rows. `traced` is null, or gets the
// finished ones.
KERNEL(map_errors, MAP_THREADS, BAND, 1)
(const f32* xyb, const f32* moments, i32 width, i32 height, Gaussian gaussian, f32 c2,
 Errors* errors, f32* traced) {
    SHARED(finished, f32[MOMENTS][BAND_ROWS][BAND]);
    const i32 column = thread_index() % BAND, line = thread_index() / BAND, channel = block_y();
    const i32 x = block_x() * BAND + column;
    const i64 area = width * height;
    const bool is_filtering = line < MOMENTS && x < width;
    const f32* own = moments + (channel * MOMENTS + lesser(line, MOMENTS - 1)) * area;
    const f32 *reference = xyb + channel * area, *distorted = reference + CHANNELS * area;

    f32 inputs[BAND_ROWS];
    const auto load_rows = [&](i32 top) {
#pragma unroll
        for (i32 i = 0; i < BAND_ROWS; i++) {
            inputs[i] = top + i < height ? own[(top + i) * width + x] : 0.0f;
        }
    };
    if (is_filtering) load_rows(0);
    Filter filter = {};
    for (i32 top = -LAG; top < height; top += BAND_ROWS) {
        const auto row_of = [&](i32 turn) { return turn * (MAP_THREADS / BAND) + line; };
        const auto is_inside = [&](i32 y) { return x < width && y >= 0 && y < height; };
        f32 pictures[PIXELS_PER_THREAD][2];
#pragma unroll
        for (i32 turn = 0; turn < PIXELS_PER_THREAD; turn++) {
            const i32 y = top + row_of(turn), pixel = is_inside(y) ? y * width + x : 0;
            pictures[turn][0] = reference[pixel];
            pictures[turn][1] = distorted[pixel];
        }
        if (is_filtering) {
#pragma unroll
            for (i32 i = 0; i < BAND_ROWS; i++) {
                finished[line][i][column] = filter.step(gaussian, inputs[i]);
            }
            // The next rows arrive while these are mapped.
            load_rows(top + LAG + BAND_ROWS);
        }
        barrier();
#pragma unroll
        for (i32 turn = 0; turn < PIXELS_PER_THREAD; turn++) {
            const i32 y = top + row_of(turn), pixel = y * width + x;
            if (!is_inside(y)) continue;
            f32 blurred[MOMENTS];
#pragma unroll
            for (i32 m = 0; m < MOMENTS; m++) blurred[m] = finished[m][row_of(turn)][column];
            errors[channel * area + pixel] = {
                ssim_error(blurred, c2),
                edge_change(pictures[turn][0], pictures[turn][1], blurred)};
            if (!traced) continue;
#pragma unroll
            for (i32 m = 0; m < MOMENTS; m++) {
                traced[(channel * MOMENTS + m) * area + pixel] = blurred[m];
            }
        }
        barrier();
    }
}
