// `psnr`: the integer sum of a plane's squared errors. A square is below 2^32.

KERNEL(squared_errors, PAIR_THREADS, PAIRS_PER_BLOCK, 1)
(const Sample* reference, const Sample* distorted, i32 count, u64* sse) {
    u64 sum = 0;
    visit_sample_pairs(reference, distorted, count, [&](i32 a, i32 b) {
        const u32 error = (u32)magnitude(a - b);
        sum += error * error;
    });
    block_add(sse, sum);
}
