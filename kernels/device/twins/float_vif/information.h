// `float_vif`: each pixel's two information terms.

// See host/float_vif.rs.
struct Channel {
    f64 noise;
    f32 noise_ceiling, gain_limit, flat_penalty, epsilon;
    f32 log2_coefficients[8];
};

// log2(1 + signal / noise), by the reference's polynomial of the argument's fraction.
DEVICE f32 information(const Channel& channel, f32 signal, f64 noise) {
    const f32 argument = (f32)((f64)signal / noise + 1.0);
    // Without noise this can be 0 / 0. The reference reads the bits of its processor's NaN, and
    // a device may make another.
    const u32 bits = argument == argument ? to_bits(argument) : 0x7fc00000u;
    const f32 fraction = from_bits((bits & 0x007fffffu) | 0x3f800000u) - 1.0f;
    f32 sum = channel.log2_coefficients[0];
#pragma unroll
    for (i32 i = 1; i < 8; i++) sum = sum * fraction + channel.log2_coefficients[i];
    return (f32)((i32)(bits >> 23 & 0xff) - 127) + sum * fraction;
}

struct Terms {
    f32 num, den;
};

DEVICE Terms terms_of(const Channel& channel, const Moments& moments) {
    const f32 x = moments.values[0], y = moments.values[1];
    const f32 variance = moments.values[2] - x * x;
    const f32 reference = variance < channel.epsilon ? 0.0f : variance;
    const f32 distorted = greater(moments.values[3] - y * y, 0.0f);
    const f32 shared = moments.values[4] - x * y;
    if (reference < channel.noise_ceiling) return {1.0f - distorted * channel.flat_penalty, 1.0f};

    const f32 den = information(channel, reference, channel.noise);
    if (reference == 0.0f || distorted < channel.epsilon || shared < 0.0f) return {0.0f, den};
    const f32 gain = shared / (reference + channel.epsilon);
    const f32 residual = greater(distorted - gain * shared, channel.epsilon);
    const f32 limited = lesser(gain, channel.gain_limit);
    const f32 signal = limited * limited * reference;
    return {information(channel, signal, (f64)residual + channel.noise), den};
}

// `terms` is the numerator's plane, then the denominator's. `traced` is the five moments, or null.
KERNEL(information_terms, TILE_THREADS, TILE_WIDTH, TILE_HEIGHT)
(const f32* pictures, i32 width, i32 height, const f32* taps, i32 radius, Channel channel,
 f32* terms, f32* traced) {
    const i32 area = width * height;
    const auto store_pixel = [&](i32 index, const Moments& moments) {
        const Terms pixel = terms_of(channel, moments);
        terms[index] = pixel.num;
        terms[area + index] = pixel.den;
        if (!traced) return;
#pragma unroll
        for (i32 m = 0; m < MOMENTS; m++) traced[m * area + index] = moments.values[m];
    };
    for_tile_moments(pictures, width, height, taps, radius, store_pixel);
}
