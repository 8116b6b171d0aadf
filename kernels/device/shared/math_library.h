// The device's math library on buffers of arguments, for the census. `function` indexes the list
// in math_library.rs, and `y` is null for a function of one argument.

constexpr i32 CALL_THREADS = 256;

template <typename T> DEVICE T call(i32 function, T x, T y) {
    if (function == 0) return device_log(x);
    if (function == 1) return device_log2(x);
    if (function == 2) return device_log10(x);
    if (function == 3) return device_exp(x);
    if (function == 4) return device_sin(x);
    if (function == 5) return device_cos(x);
    if (function == 6) return device_pow(x, y);
    return device_atan2(x, y);
}

template <typename T>
DEVICE void call_each(i32 function, i32 count, const T* x, const T* y, T* results) {
    const i32 item = block_x() * CALL_THREADS + thread_index();
    if (item < count) results[item] = call(function, x[item], y ? y[item] : (T)0);
}

KERNEL(calls_f32, CALL_THREADS, CALL_THREADS, 1)
(i32 function, i32 count, const f32* x, const f32* y, f32* results) {
    call_each(function, count, x, y, results);
}

KERNEL(calls_f64, CALL_THREADS, CALL_THREADS, 1)
(i32 function, i32 count, const f64* x, const f64* y, f64* results) {
    call_each(function, count, x, y, results);
}
