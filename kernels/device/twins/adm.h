// `adm`: the fixed-point arithmetic for shared/adm_stages.h, and the sums of cubes.
//
// Every coefficient fits 32 bits, and 16 at scale 0. What wraps in libvmaf is unsigned here.

constexpr i32 CUBE_THREADS = 128;

using Value = i32;
using Share = u32;
// The wavelet's sums. At scale 0, taps of 54,822 in all meet inputs of at most 2^15.
using SampleSum = i32;
using BandSum = i64;

// See host/adm/fixed_point.rs.
struct Plan {
    f64 gain_limit, cos_squared;
    i32 low_pass[4], high_pass[4], wavelet_shifts[2];
    u32 weights[3];
    i32 threshold_shifts[3];
    i32 is_finest, with_masking;
};

struct Pooling {
    i64 square_add, cube_add;
    i32 square_shift, cube_shift;
};

// A weighted coefficient's magnitude, and its share of a threshold in either position.
struct Weighted {
    i32 magnitude;
    u32 neighbour, centre;
};

DEVICE i32 centred(i32 sample, i32 depth) { return sample - (1 << (depth - 1)); }

template <typename Sum>
DEVICE i32 filter(const Plan& plan, i32 pass, const i32 (&taps)[4], const i32 (&inputs)[4]) {
    Sum sum = (1 << plan.wavelet_shifts[pass]) >> 1;
#pragma unroll
    for (i32 tap = 0; tap < 4; tap++) sum += (Sum)taps[tap] * inputs[tap];
    // The shift is under 32, and saying so spares the general 64-bit shift.
    return (i32)(sum >> (plan.wavelet_shifts[pass] & 31));
}

// Of the h and v details: exact, and then rounded to binary32.
DEVICE f64 dot(const i32 (&a)[3], const i32 (&b)[3]) {
    return (f32)((i64)a[0] * b[0] + (i64)a[1] * b[1]);
}

DEVICE bool is_aligned(const Plan& plan, const i32 (&o)[3], const i32 (&t)[3]) {
    const f64 along = dot(o, t);
    return along >= 0.0 && along * along >= plan.cos_squared * dot(o, o) * dot(t, t);
}

// min(toward / size, 1), through the Q30 reciprocal of `size` rounded to 15 bits.
DEVICE i64 ratio_q15(u32 toward, u32 size) {
    const i32 dropped = greater(17 - leading_zeros(size), 0);
    const u32 reciprocal_q30 = (1u << 30) / ((size + ((1u << dropped) >> 1)) >> dropped);
    const u64 ratio_q16 = (u64)reciprocal_q30 * toward >> (dropped + 14);
    return lesser((i64)(ratio_q16 + 1) >> 1, (i64)1 << 15);
}

// The part of t that follows o. It never opposes o, so the work is done in o's direction.
DEVICE i32 restore(const Plan& plan, i32 o, i32 t, bool aligned) {
    const i32 size = magnitude(o), toward = greater(o < 0 ? -t : t, 0);
    // Below 2^14 the ratio's error moves the product by less than a half.
    i32 kept = lesser(toward, size);
    if (size >= 1 << 14) {
        // A tie rounds up, so down in magnitude if o is negative.
        kept = (i32)((ratio_q15((u32)toward, (u32)size) * size + (o < 0 ? 0x3fff : 0x4000)) >> 15);
    }
    if (aligned) kept = (i32)lesser(kept * plan.gain_limit, (f64)toward);
    return o < 0 ? -kept : kept;
}

// The shares come from the product narrowed to 16 bits, and are narrowed again.
DEVICE Weighted weigh_finest(i32 band, i32 product) {
    constexpr i32 THIRTIETH_Q17 = 4369;
    const i32 weighted_q12 = (i16)(band == 2 ? (product + 0xffff) >> 17 : (product + 0x4000) >> 15);
    const i32 share = magnitude(weighted_q12) * THIRTIETH_Q17;
    return {magnitude(product), (u32)(i16)((share + 0x800) >> 12),
            (u32)(i16)((2 * share + 0x800) >> 12)};
}

DEVICE Weighted weigh_coarser(i64 product) {
    constexpr i64 THIRTIETH_Q32 = 143165577, FIFTEENTH_Q32 = 286331153;
    // libvmaf holds the rounding term 2^31 in a signed 32-bit integer, so it subtracts it.
    constexpr i64 HALF = (i64)1 << 31;
    const u32 weighted = (u32)((product + (1 << 27)) >> 28);
    const i32 size = (i32)((i32)weighted < 0 ? 0u - weighted : weighted);
    return {size, (u32)((size * THIRTIETH_Q32 - HALF) >> 32),
            (u32)((size * FIFTEENTH_Q32 - HALF) >> 32)};
}

DEVICE Weighted weigh(const Plan& plan, i32 band, i32 coefficient) {
    const i64 product = (i64)coefficient * (i64)plan.weights[band];
    return plan.is_finest ? weigh_finest(band, (i32)product) : weigh_coarser(product);
}

DEVICE u32 add_centre(const Plan&, u32 sum, const Weighted& weighted) {
    return sum + weighted.centre;
}

// A term is cubed only as it is added, which keeps the planes to 32 bits.
DEVICE i32 reference_term(const Plan&, i32, i32 coefficient) { return magnitude(coefficient); }

DEVICE i32 masked_term(const Plan& plan, i32 band, i32 size, i32 threshold) {
    return greater((i32)((u32)size - ((u32)threshold << plan.threshold_shifts[band])), 0);
}

// A block adds the cubes of one row of one plane, modulo 2^64.
KERNEL(add_cubes, CUBE_THREADS, 1, 1)
(const i32* terms, i32 columns, i32 rows, const Pooling* poolings, i64* sums) {
    const Pooling pooling = poolings[block_z()];
    const i32 row = block_z() * rows + block_y();
    u64 sum = 0;
#pragma unroll 4
    for (i32 column = thread_index(); column < columns; column += CUBE_THREADS) {
        const i32 term = terms[row * columns + column];
        const i32 square = (i32)(((i64)term * term + pooling.square_add) >> pooling.square_shift);
        sum += (u64)(((i64)square * term + pooling.cube_add) >> pooling.cube_shift);
    }
    sum = block_sum(sum);
    if (thread_index() == 0) sums[row] = (i64)sum;
}
