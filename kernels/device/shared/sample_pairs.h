// A pass over two planes in no particular order, with 16-byte loads.

constexpr i32 PAIR_THREADS = 256;
constexpr i32 PAIRS_PER_BLOCK = 16384;

// Calls `visit(a, b)` for this thread's share of `count` samples of each plane.
template <typename Visit>
DEVICE void visit_sample_pairs(const Sample* a, const Sample* b, i32 count, Visit visit) {
    constexpr i32 PACKED = 16 / sizeof(Sample);
    struct alignas(16) Pack {
        Sample samples[PACKED];
    };
#pragma unroll
    for (i32 offset = 0; offset < PAIRS_PER_BLOCK; offset += PAIR_THREADS * PACKED) {
        const i32 first = block_x() * PAIRS_PER_BLOCK + offset + thread_index() * PACKED;
        if (first + PACKED <= count) {
            const Pack from_a = *(const Pack*)(a + first), from_b = *(const Pack*)(b + first);
#pragma unroll
            for (i32 i = 0; i < PACKED; i++) visit(from_a.samples[i], from_b.samples[i]);
        } else {
            for (i32 i = first; i < count; i++) visit(a[i], b[i]);
        }
    }
}
