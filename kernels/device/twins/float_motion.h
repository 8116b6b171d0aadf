// `float_motion`: the magnitudes of the differences between two blurred frames, in binary32.

constexpr i32 HALF_THREADS = 128;

// A shorter filter is padded with zeros, whose products change no sum.
struct Filter {
    f32 taps[TAPS];
};

// Where a half-size column, or row, reads its input: see host/half_size.rs.
struct Position {
    u32 before, after;
    f32 weight;
};

DEVICE f32 weighted_sum(const Filter& filter, const f32* window) {
    f32 sum = 0.0f;
#pragma unroll
    for (i32 tap = 0; tap < TAPS; tap++) sum += filter.taps[tap] * window[tap];
    return sum;
}

// `scale` is the power of two that brings samples to the 8-bit scale.
KERNEL(blur_and_subtract, TILE_THREADS, TILE_WIDTH, TILE_HEIGHT)
(const Sample* samples, i32 width, i32 height, f32 scale, Filter filter, const f32* earlier,
 f32* blurred, f32* differences) {
    filter_tile<f32>(
        width, height, [&](i32 index) { return (f32)samples[index] * scale - 128.0f; },
        [&](const f32* window) { return weighted_sum(filter, window); },
        [&](i32 index, const f32* window) {
            const f32 value = weighted_sum(filter, window);
            blurred[index] = value;
            differences[index] = magnitude(earlier[index] - value);
        });
}

DEVICE f32 interpolate(const f32* plane, i32 width, Position x, Position y) {
    const f32 *top = plane + y.before * width, *bottom = plane + y.after * width;
    const f32 left = 1.0f - x.weight, up = 1.0f - y.weight;
    return up * left * top[x.before] + up * x.weight * top[x.after] +
           y.weight * left * bottom[x.before] + y.weight * x.weight * bottom[x.after];
}

KERNEL(halve_and_subtract, HALF_THREADS, HALF_THREADS, 1)
(const f32* earlier, const f32* current, i32 width, const Position* columns, const Position* rows,
 f32* differences) {
    const i32 x = block_x() * HALF_THREADS + thread_index(), y = block_y();
    const i32 half_width = divide_up(width, 2);
    if (x >= half_width) return;
    differences[y * half_width + x] = magnitude(interpolate(earlier, width, columns[x], rows[y]) -
                                                interpolate(current, width, columns[x], rows[y]));
}
