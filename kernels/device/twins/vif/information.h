// `vif`: integer sums of each pixel's information.

// See host/vif.rs.
struct Channel {
    f64 epsilon_q16, gain_limit;
    i32 noise_q16, padding;
};

// The mean of a product, less the product of two means in Q24.
DEVICE i32 covariance_q16(u32 product_q16, u32 first_q24, u32 second_q24) {
    return (i32)(product_q16 - (u32)(((u64)first_q24 * second_q24 + 0x80000000u) >> 32));
}

// The logarithm of a whole number from 2^15, looked up by its leading 16 bits.
DEVICE i32 log2_q11(const u16* table_q11, f64 number) {
    const u32 leading = (u32)(to_bits(number) >> 37);
    return table_q11[leading & 0x7fff] + ((i32)(leading >> 15) - 1023 - 15) * 2048;
}

// What a textured pixel adds to the numerator. Its variances are whole numbers under 2^31.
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
(const void* reference_picture, const void* distorted_picture, i32 depth, i32 width, i32 height,
 Window window, Channel channel, const u16* table_q11, i64* sums, i32* variances_q16) {
    const f64 noise_q16 = channel.noise_q16;
    const i32 noise_log_q11 = log2_q11(table_q11, noise_q16);
    i32 num_log_q11 = 0;
    u32 den_log_q11 = 0, flat_count = 0;
    u64 flat_variance_q16 = 0;
    const auto add_pixel = [&](i32 index, const Moments& moments) {
        const u32 x = moments.means_q24[0], y = moments.means_q24[1];
        const i32 reference = covariance_q16(moments.products_q16[0], x, x);
        const i32 distorted = greater(covariance_q16(moments.products_q16[1], y, y), 0);
        const i32 shared = covariance_q16(moments.products_q16[2], x, y);
        if (variances_q16) {
            variances_q16[index] = reference;
            variances_q16[width * height + index] = distorted;
            variances_q16[2 * width * height + index] = shared;
        }
        if (reference < channel.noise_q16) {
            flat_variance_q16 += (u32)distorted;
            flat_count++;
            return;
        }
        den_log_q11 += log2_q11(table_q11, reference + noise_q16) - noise_log_q11;
        if (distorted > 0 && shared > 0) {
            num_log_q11 += kept_information_q11(channel, table_q11, reference, distorted, shared);
        }
    };
    for_tile_moments(reference_picture, distorted_picture, {depth, width, height}, window,
                     add_pixel);

    // Two sums share a word. A tile has under 2^11 pixels, and each logarithm is under 2^17.
    const u64 logs = block_sum((u64)(i64)num_log_q11 << 32 | den_log_q11);
    const u64 flat = block_sum(flat_variance_q16 << 16 | flat_count);
    if (thread_index() != 0) return;
    atomic_add((u64*)&sums[0], (u64)((i64)logs >> 32));
    atomic_add((u64*)&sums[1], logs & 0xffffffffu);
    atomic_add((u64*)&sums[2], flat >> 16);
    atomic_add((u64*)&sums[3], flat & 0xffff);
}
