// `motion` and `motion_v2`: the integer sum of the blurred frame difference's magnitudes.
//
// The taps total 2^16. The first pass drops `depth` bits, leaving Q8 on the 8-bit scale, and the
// second drops 16. Both round halves up. A pass's sum can reach 2^32, so it takes 64 bits.

TABLE i32 TAPS_Q16[TAPS] = {3571, 16004, 26386, 16004, 3571};

DEVICE i32 blur(const i32* window, i32 shift) {
    i64 sum = 1 << (shift - 1);
#pragma unroll
    for (i32 tap = 0; tap < TAPS; tap++) sum += (i64)TAPS_Q16[tap] * window[tap];
    return (i32)(sum >> shift);
}

// `blurred_q8` is null unless the frame is traced.
KERNEL(blurred_sad, TILE_THREADS, TILE_WIDTH, TILE_HEIGHT)
(const Sample* earlier, const Sample* current, i32 width, i32 height, i32 depth, u64* sad_q8,
 i32* blurred_q8) {
    u32 sum_q8 = 0;
    filter_tile<i32>(
        width, height, [&](i32 index) { return (i32)earlier[index] - (i32)current[index]; },
        [&](const i32* window) { return blur(window, depth); },
        [&](i32 index, const i32* window) {
            const i32 value_q8 = blur(window, 16);
            if (blurred_q8) blurred_q8[index] = value_q8;
            sum_q8 += (u32)magnitude(value_q8);
        });
    block_add(sad_q8, sum_q8);
}
