// The filters that make the planes of `float_ssim` and `float_ms_ssim`. Both add binary32 products
// in binary64, in raster order.

constexpr i32 REDUCE_THREADS = 128;
constexpr i32 LOW_PASS = 9;

// Reflects about the ends of a side, which are repeated.
DEVICE i32 reflect(i32 index, i32 size) {
    const i32 from_start = index < 0 ? -1 - index : index;
    return from_start < size ? from_start : 2 * size - 1 - from_start;
}

// The box filter. `unit` is the power of two that brings samples to the 8-bit scale.
KERNEL(shrink, REDUCE_THREADS, REDUCE_THREADS, 1)
(const u8* samples, i32 depth, i32 width, i32 height, f32 unit, i32 factor, f32 tap,
 i32 shrunk_width, f32* shrunk) {
    const i32 x = block_x() * REDUCE_THREADS + thread_index(), y = block_y();
    if (x >= shrunk_width) return;
    const i32 left = x * factor - factor / 2, top = y * factor - factor / 2;
    f64 sum = 0.0;
#pragma unroll 1
    for (i32 row = top; row < top + factor; row++) {
        const i32 start = reflect(row, height) * width;
        for (i32 column = left; column < left + factor; column++) {
            const u32 sample = frame_sample(samples, depth, start + reflect(column, width));
            sum += (f64)((f32)sample * unit * tap);
        }
    }
    shrunk[y * shrunk_width + x] = (f32)sum;
}

// The low-pass filter at every second sample. A layer is one picture of the pair.
KERNEL(halve, REDUCE_THREADS, REDUCE_THREADS, 1)
(const f32* pair, i32 width, i32 height, const f32* taps, f32* halved_pair) {
    const i32 x = block_x() * REDUCE_THREADS + thread_index(), y = block_y();
    const i32 half_width = divide_up(width, 2), half_height = divide_up(height, 2);
    if (x >= half_width) return;
    const i32 left = 2 * x - LOW_PASS / 2, top = 2 * y - LOW_PASS / 2;
    f64 sum = 0.0;
#pragma unroll 1
    for (i32 row = 0; row < LOW_PASS; row++) {
        const f32* line = pair + (block_z() * height + reflect(top + row, height)) * width;
#pragma unroll
        for (i32 column = 0; column < LOW_PASS; column++) {
            sum += (f64)(line[reflect(left + column, width)] * taps[row * LOW_PASS + column]);
        }
    }
    halved_pair[(block_z() * half_height + y) * half_width + x] = (f32)sum;
}
