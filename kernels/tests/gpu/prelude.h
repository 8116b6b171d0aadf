// Uses every function of the prelude, for prelude.rs and audit.rs.

constexpr i32 THREADS = 256;

DEVICE i32 item() { return block_x() * THREADS + thread_index(); }

template <typename T> DEVICE void compute(const T* inputs, T* outputs) {
    const T a = inputs[3 * item()], b = inputs[3 * item() + 1], c = inputs[3 * item() + 2];
    T* out = outputs + 12 * item();
    out[0] = a * b + c;
    out[1] = fused_multiply_add(a, b, c);
    out[2] = a / b;
    out[3] = 1 / c;
    out[4] = a / 3;
    out[5] = square_root(magnitude(a));
    out[6] = round_down(b);
    out[7] = round_up(b);
    out[8] = round_even(b);
    out[9] = (T)(f32)((f64)a * (f64)c);
    out[10] = (T)(i64)to_bits(c);
    out[11] = from_bits(to_bits(a) ^ 1);
}

KERNEL(binary32, THREADS, THREADS, 1)(const f32* inputs, f32* outputs) { compute(inputs, outputs); }
KERNEL(binary64, THREADS, THREADS, 1)(const f64* inputs, f64* outputs) { compute(inputs, outputs); }

template <typename T> DEVICE void call_library(T x, T* out) {
    const T all[] = {device_log(x),    device_log2(x),       device_log10(x), device_exp(x),
                     device_exp2(x),   device_cbrt(x),       device_sin(x),   device_cos(x),
                     device_pow(x, x), device_atan2(x, (T)2)};
    for (i32 i = 0; i < 10; i++) out[i] = all[i];
}

KERNEL(library, THREADS, 1, 1)(f32 x, f32* narrow, f64* wide) {
    if (thread_index() > 0) return;
    call_library(x, narrow);
    call_library((f64)x, wide);
}

// `extremes`: the least and greatest low half. `counts`: of values, by their leading zeros.
KERNEL(integers, THREADS, THREADS, 1)(const u64* values, u64* totals, u32* extremes, u32* counts) {
    SHARED(histogram, u32[THREADS]);
    // An array of the same type is another array.
    SHARED(lows, u32[THREADS]);
    const u64 value = values[item()];
    const u32 low = (u32)value;
    histogram[thread_index()] = 0;
    lows[thread_index()] = low;
    barrier();
    atomic_add(&histogram[leading_zeros(value)], 1u);
    atomic_add(&histogram[65 + leading_zeros(low)], 1u);
    barrier();
    atomic_add(&counts[thread_index()], histogram[thread_index()]);
    atomic_min(&extremes[0], low);
    atomic_max(&extremes[1], lows[THREADS - 1 - thread_index()]);
    block_add(&totals[0], value);
    block_add(&totals[1], value / (low % 1000 + 1) + low / (low % 77 + 1));
    block_add(&totals[2], (u64)(i64)((f32)low * 3.0f) + (u64)(i64)((f64)low * -1.5));
}
