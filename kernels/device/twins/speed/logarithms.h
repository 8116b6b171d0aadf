// SpEED's logarithms, for `libm=device`.

constexpr i32 THREADS = 128;

KERNEL(take_log2, THREADS, THREADS, 1)(f64* values, i32 count) {
    const i32 index = block_x() * THREADS + thread_index();
    if (index < count) values[index] = device_log2(values[index]);
}
