// `float_adm`: the binary32 arithmetic for shared/adm_stages.h, and powers other than the cube.

constexpr i32 POWER_THREADS = 256;

using Value = f32;
using Share = f32;
using SampleSum = f32;
using BandSum = f32;

// See host/float_adm.rs.
struct Plan {
    f64 gain_limit, neighbour_share, centre_share;
    f32 low_pass[4], high_pass[4], weights[3];
    f32 cos_squared, divisor_guard;
    i32 with_masking;
    // Unless terms are cubes, they are left for `raise_terms`.
    i32 with_cubes;
    i32 padding;
};

// A weighted coefficient's magnitude, and its share of a neighbour's threshold.
struct Weighted {
    f32 magnitude, neighbour;
};

// The unit is a power of two, so this is exact.
DEVICE f32 centred(i32 sample, i32 depth) {
    return (f32)sample * from_bits((u32)(127 + 8 - depth) << 23) - 128.0f;
}

template <typename Sum>
DEVICE Sum filter(const Plan&, i32, const f32 (&taps)[4], const f32 (&inputs)[4]) {
    return inputs[0] * taps[0] + inputs[1] * taps[1] + inputs[2] * taps[2] + inputs[3] * taps[3];
}

// Of the h and v details.
DEVICE f32 dot(const f32 (&a)[3], const f32 (&b)[3]) { return a[0] * b[0] + a[1] * b[1]; }

DEVICE bool is_aligned(const Plan& plan, const f32 (&o)[3], const f32 (&t)[3]) {
    const f32 along = dot(o, t);
    return along >= 0.0f && along * along >= dot(o, o) * plan.cos_squared * dot(t, t);
}

// The part of t that follows o.
DEVICE f32 restore(const Plan& plan, f32 o, f32 t, bool aligned) {
    const f32 kept = greater(0.0f, lesser(1.0f, t / (o + plan.divisor_guard))) * o;
    const f32 amplified = (f32)((f64)kept * plan.gain_limit);
    if (aligned && kept > 0.0f) return lesser(amplified, t);
    if (aligned && kept < 0.0f) return greater(amplified, t);
    return kept;
}

DEVICE Weighted weigh(const Plan& plan, i32 band, f32 coefficient) {
    const f32 size = magnitude(coefficient * plan.weights[band]);
    return {size, (f32)((f64)size * plan.neighbour_share)};
}

DEVICE f32 add_centre(const Plan& plan, f32 sum, const Weighted& weighted) {
    return (f32)((f64)sum + (f64)weighted.magnitude * plan.centre_share);
}

DEVICE f32 masked_term(const Plan& plan, i32, f32 size, f32 threshold) {
    const f32 excess = greater(0.0f, size - threshold);
    return plan.with_cubes ? excess * excess * excess : excess;
}

DEVICE f32 reference_term(const Plan& plan, i32 band, f32 coefficient) {
    return masked_term(plan, band, weigh(plan, band, coefficient).magnitude, 0.0f);
}

// In binary64, so that the narrowed power is within an ulp on any device: `powf` may be off by 16.
KERNEL(raise_terms, POWER_THREADS, POWER_THREADS, 1)(f32* terms, i32 count, f32 power) {
    const i32 index = block_x() * POWER_THREADS + thread_index();
    if (index >= count || terms[index] == 0.0f) return;
    terms[index] = (f32)device_pow((f64)terms[index], (f64)power);
}
