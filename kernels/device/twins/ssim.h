// `ssim`: each pixel's term, from exact moments. A block takes a piece of one row.
//
// The moments are integers below 2^48, so neither their order nor binary64 changes them. Samples
// outside the frame are taken as zero, which is the same as cutting the window off.

constexpr i32 RADIUS = 4;
constexpr i32 MOMENTS = 5;
constexpr i32 THREADS = 128;
constexpr i32 COLUMNS = 120;
static_assert(THREADS == COLUMNS + 2 * RADIUS, "a thread for each input column");

// By distance from the centre.
struct Taps {
    u32 q8[RADIUS + 1];
};

// For a window of weight 1.
struct Stabilisers {
    f64 luminance, contrast;
};

// From the window's weighted sums of x, y, x², y² and xy.
DEVICE f64 weighted_ssim(const Stabilisers& stabilisers, f64 weight, const f64* moments) {
    const f64 x = moments[0], y = moments[1], xx = moments[2], yy = moments[3], xy = moments[4];
    const f64 c1 = stabilisers.luminance * weight * weight;
    const f64 c2 = stabilisers.contrast * weight * weight;
    const f64 x_x = x * x, y_y = y * y, x_y = x * y;
    const f64 numerator = weight * (2.0 * x_y + c1) * (c2 + 2.0 * (xy * weight - x_y));
    return numerator / ((x_x + y_y + c1) * (xx * weight - x_x + yy * weight - y_y + c2));
}

KERNEL(weigh_windows, THREADS, COLUMNS, 1)
(const u8* reference, const u8* distorted, i32 depth, i32 width, i32 height, Taps taps,
 Stabilisers stabilisers, const f64* column_weights_q8, const f64* row_weights_q8, f64* terms) {
    SHARED(columns_q8, f64[MOMENTS][THREADS]);
    const i32 thread = thread_index(), x = block_x() * COLUMNS + thread, y = block_y();

    u64 sums_q8[MOMENTS] = {};
#pragma unroll
    for (i32 offset = -RADIUS; offset <= RADIUS; offset++) {
        const i32 from_x = x - RADIUS, from_y = y + offset;
        const bool inside = from_x >= 0 && from_x < width && from_y >= 0 && from_y < height;
        const i32 index = inside ? from_y * width + from_x : 0;
        const u32 a = frame_sample(reference, depth, index);
        const u32 b = frame_sample(distorted, depth, index);
        const u32 tap_q8 = inside ? taps.q8[magnitude(offset)] : 0;
        const u32 products[MOMENTS] = {a, b, a * a, b * b, a * b};
#pragma unroll
        for (i32 m = 0; m < MOMENTS; m++) sums_q8[m] += (u64)tap_q8 * products[m];
    }
#pragma unroll
    for (i32 m = 0; m < MOMENTS; m++) columns_q8[m][thread] = (f64)sums_q8[m];
    barrier();
    if (thread >= COLUMNS || x >= width) return;

    f64 moments_q16[MOMENTS];
#pragma unroll
    for (i32 m = 0; m < MOMENTS; m++) {
        const f64* centre = &columns_q8[m][thread + RADIUS];
        moments_q16[m] = (f64)taps.q8[0] * centre[0];
#pragma unroll
        for (i32 distance = 1; distance <= RADIUS; distance++) {
            moments_q16[m] += (f64)taps.q8[distance] * (centre[-distance] + centre[distance]);
        }
    }
    const f64 weight_q16 = row_weights_q8[y] * column_weights_q8[x];
    terms[y * width + x] = weighted_ssim(stabilisers, weight_q16, moments_q16);
}
