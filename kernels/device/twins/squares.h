// `float_psnr` and `float_moment`: sums of samples and of binary32 squares.
//
// The reference first divides samples by a power of two. That moves no rounding, so these kernels
// work in whole samples and the host scales the sums. A rounded square is then a whole number of
// at most 65535^2 < 2^32 - 2^8, which fits a u32.

constexpr i32 STORE_THREADS = 256;

DEVICE f32 rounded_square(i32 value) { return (f32)value * (f32)value; }

KERNEL(add_noise, PAIR_THREADS, PAIRS_PER_BLOCK, 1)
(const Sample* reference, const Sample* distorted, i32 count, u64* total) {
    u64 sum = 0;
    visit_sample_pairs(reference, distorted, count,
                       [&](i32 a, i32 b) { sum += (u32)rounded_square(a - b); });
    block_add(total, sum);
}

KERNEL(store_noise, STORE_THREADS, STORE_THREADS, 1)
(const Sample* reference, const Sample* distorted, i32 count, f32* squares) {
    const i32 index = block_x() * STORE_THREADS + thread_index();
    if (index < count) squares[index] = rounded_square(reference[index] - distorted[index]);
}

// `totals`: the reference's samples, the distorted samples, then the squares of each.
KERNEL(add_moments, PAIR_THREADS, PAIRS_PER_BLOCK, 1)
(const Sample* reference, const Sample* distorted, i32 count, u64* totals) {
    u64 sums[4] = {};
    visit_sample_pairs(reference, distorted, count, [&](i32 a, i32 b) {
        sums[0] += (u32)a;
        sums[1] += (u32)b;
        sums[2] += (u32)rounded_square(a);
        sums[3] += (u32)rounded_square(b);
    });
#pragma unroll
    for (i32 moment = 0; moment < 4; moment++) block_add(&totals[moment], sums[moment]);
}

// `squares`: all of the reference's, then all of the distorted frame's.
KERNEL(store_squares, STORE_THREADS, STORE_THREADS, 1)
(const Sample* reference, const Sample* distorted, i32 count, f32* squares) {
    const i32 index = block_x() * STORE_THREADS + thread_index();
    if (index >= count) return;
    squares[index] = rounded_square(reference[index]);
    squares[count + index] = rounded_square(distorted[index]);
}
