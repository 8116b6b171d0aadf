// `vif`: fixed-point moments, and integer sums of each pixel's information.
//
// Samples are first shifted up to 16 bits, so that every depth and scale rounds alike: a sum and
// its rounding term gain the same zeros. A window's taps total 2^16.

constexpr i32 WIDEN_THREADS = 256;
constexpr i32 WIDEN_SAMPLES = 2048;

struct FixedPoint {
    using Value = u32;
    using MeanSum = u32;
    using ProductSum = u64;
    static constexpr i32 MOST_RADIUS = 8;

    // A sum of 16-bit values is at most 2^32 - 2^16, which leaves room for the half.
    template <typename Sum> static MEMBER u32 rounded(Sum sum) {
        return (u32)((sum + 0x8000) >> 16);
    }
};

// See host/vif.rs.
struct Channel {
    f64 noise_q16, epsilon_q16, gain_limit;
};

template <typename Stored>
DEVICE void widen_block(const Stored* samples, i32 area, i32 depth, u16* widened) {
    const i32 first = block_x() * WIDEN_SAMPLES + thread_index();
    Stored held[WIDEN_SAMPLES / WIDEN_THREADS];
#pragma unroll
    for (i32 turn = 0; turn < WIDEN_SAMPLES / WIDEN_THREADS; turn++) {
        held[turn] = samples[lesser(first + turn * WIDEN_THREADS, area - 1)];
    }
#pragma unroll
    for (i32 turn = 0; turn < WIDEN_SAMPLES / WIDEN_THREADS; turn++) {
        const i32 index = first + turn * WIDEN_THREADS;
        if (index < area) widened[index] = (u16)(held[turn] << (16 - depth));
    }
}

KERNEL(widen, WIDEN_THREADS, WIDEN_SAMPLES, 1)
(const u8* samples, i32 area, i32 depth, u16* widened) {
    if (depth == 8) {
        widen_block(samples, area, depth, widened);
    } else {
        widen_block((const u16*)samples, area, depth, widened);
    }
}

KERNEL(halve, TILE_THREADS, HALF_TILE_WIDTH, TILE_HEIGHT)
(const u16* pictures, i32 width, i32 height, const u32* taps, i32 radius, u16* halves) {
    halve_tile<FixedPoint>(pictures, width, height, taps, radius, halves);
}

// The mean of a product, less the product of two means in Q24.
DEVICE i32 covariance_q16(u32 product_q16, u32 first_q24, u32 second_q24) {
    return (i32)(product_q16 - (u32)(((u64)first_q24 * second_q24 + 0x80000000u) >> 32));
}

// The logarithm of a whole number from 2^15, looked up by its leading 16 bits.
DEVICE i32 log2_q11(const u16* table_q11, f64 number) {
    const i32 leading = (i32)(to_bits(number) >> 37);
    return table_q11[leading & 0x7fff] + ((leading >> 15) - 1023 - 15) * 2048;
}

// What a textured pixel adds to the numerator. Both arguments are whole numbers under 2^45.
DEVICE i32 kept_information_q11(const Channel& channel, const u16* table_q11, f64 reference,
                                f64 distorted, f64 shared) {
    const f64 gain = shared / (reference + channel.epsilon_q16);
    const f64 noise = round_down(greater(distorted - gain * shared, 0.0)) + channel.noise_q16;
    const f64 limited = lesser(gain, channel.gain_limit);
    const f64 signal = round_down(limited * limited * reference);
    return log2_q11(table_q11, signal + noise) - log2_q11(table_q11, noise);
}

// `sums` has the fields of the host's `Sums`. `variances_q16` is three planes, or null.
KERNEL(add_information, TILE_THREADS, TILE_WIDTH, TILE_HEIGHT)
(const u16* pictures, i32 width, i32 height, const u32* taps, i32 radius, Channel channel,
 const u16* table_q11, i64* sums, i32* variances_q16) {
    const i32 noise_log_q11 = log2_q11(table_q11, channel.noise_q16);
    i32 num_log_q11 = 0, den_log_q11 = 0, flat_count = 0;
    i64 flat_variance_q16 = 0;
    const auto add_pixel = [&](i32 index, const Moments<u32>& moments) {
        const u32 x = moments.means[0], y = moments.means[1];
        const i32 reference = covariance_q16(moments.products[0], x, x);
        const i32 distorted = greater(covariance_q16(moments.products[1], y, y), 0);
        const i32 shared = covariance_q16(moments.products[2], x, y);
        if (variances_q16) {
            variances_q16[index] = reference;
            variances_q16[width * height + index] = distorted;
            variances_q16[2 * width * height + index] = shared;
        }
        if (reference < channel.noise_q16) {
            flat_variance_q16 += distorted;
            flat_count++;
            return;
        }
        den_log_q11 += log2_q11(table_q11, reference + channel.noise_q16) - noise_log_q11;
        if (distorted > 0 && shared > 0) {
            num_log_q11 += kept_information_q11(channel, table_q11, reference, distorted, shared);
        }
    };
    for_tile_moments<FixedPoint>(pictures, width, height, taps, radius, add_pixel);
    block_add(&sums[0], num_log_q11);
    block_add(&sums[1], den_log_q11);
    block_add(&sums[2], flat_variance_q16);
    block_add(&sums[3], flat_count);
}
