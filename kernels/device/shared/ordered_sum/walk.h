// Carries the true sum through the tree. It takes a node's span if that applies, and otherwise
// descends, in the end to single terms. This is the serial part, so it waits for device memory only
// once for each family of siblings.

constexpr i32 WALK_THREADS = 128;
// Nodes that are tested for each branch, which costs a lone thread more than a test does.
constexpr i32 STRIDE = 4;
// The spans of a family. Unknown ones follow, which end any pass.
constexpr i32 FAMILY_SPANS = (FAN + STRIDE) * GUESSES;

struct alignas(16) RunTerms {
    Sum terms[RUN];
};

// Moves `sum` past the nodes from `node` on, for as long as their spans prove the result. Returns
// the node that it stopped at.
DEVICE i32 pass_nodes(const Span* family, i32 node, Sum& sum) {
    Bits bits = to_bits(sum);
    const i32 exponent = (i32)(bits >> FRACTION_BITS) & EXPONENT_MASK;
    const Span* spans = family + exponent % GUESSES;
    if (exponent == EXPONENT_MASK) {
        // A span holds only finite terms, which leave an infinity as it is.
        while (spans[node * GUESSES].is_known()) node++;
        return node;
    }
    for (bool applies = true; applies;) {
        const Span* next = spans + node * GUESSES;
        Bits ahead = bits;
#pragma unroll
        for (i32 step = 0; step < STRIDE; step++) {
            const Span span = next[step * GUESSES];
            applies &= span.applies_to(ahead);
            ahead += span.move_from(ahead);
            bits = applies ? ahead : bits;
            node += applies;
        }
    }
    sum = from_bits(bits);
    return node;
}

// A thread's share of a family of runs. All its loads come before its first store.
struct Share {
    Term terms[FAN * RUN / WALK_THREADS];

    MEMBER void load(const Term* sequence, i32 count, i32 eldest) {
#pragma unroll
        for (i32 i = 0; i < FAN * RUN / WALK_THREADS; i++) {
            const i32 index = eldest * RUN + i * WALK_THREADS + thread_index();
            terms[i] = Term{};
            if (index < count) terms[i] = sequence[index];
        }
    }

    MEMBER void store(i32 which, RunTerms* runs) const {
#pragma unroll
        for (i32 i = 0; i < FAN * RUN / WALK_THREADS; i++) {
            const i32 index = i * WALK_THREADS + thread_index();
            runs[index / RUN].terms[index % RUN] = addend(terms[i], which);
        }
    }
};

// All threads load, and all take the same steps, so they agree at every barrier.
KERNEL(walk, WALK_THREADS, 1, 1)(const Term* terms, Tree tree, const Span* spans, Sum* sums) {
    static_assert(FAN * GUESSES <= WALK_THREADS, "a thread for each span");
    SHARED(families, Span[MAX_LEVELS][FAMILY_SPANS]);
    SHARED(runs, RunTerms[FAN]);
    const i32 thread = thread_index(), top = tree.levels - 1;
    const Term* sequence = terms + (i64)(block_y() / SUMS_PER_TERM) * tree.terms;
    for (i32 level = 0; level <= top && thread < STRIDE * GUESSES; level++) {
        families[level][FAN * GUESSES + thread] = Span::unknown();
    }
    Sum sum = 0;
    i32 run = 0, level = top;
    // Nothing changes a NaN.
    while (run < tree.count(0) && sum == sum) {
        const i32 index = run >> (FAN_BITS * level), eldest = index & -FAN;
        const i32 count = lesser(FAN, tree.count(level) - eldest);
        Span* family = families[level];
        if (index == eldest) {
            const Span* stored = spans + tree.node(block_y(), level, eldest) * GUESSES;
            const Span span = thread < count * GUESSES ? stored[thread] : Span::unknown();
            barrier();
            if (level == 0) {
                Share share;
                share.load(sequence, tree.terms, eldest);
                share.store(block_y() % SUMS_PER_TERM, runs);
            }
            if (thread < FAN * GUESSES) family[thread] = span;
            barrier();
        }
        i32 stop = pass_nodes(family, index - eldest, sum);
        for (; level == 0 && stop < count; stop = pass_nodes(family, stop + 1, sum)) {
#pragma unroll
            for (i32 i = 0; i < RUN; i++) sum += runs[stop].terms[i];
        }
        run = (eldest + stop) << (FAN_BITS * level);
        if (stop < count) {
            level--;
            continue;
        }
        while (level < top && (run >> (FAN_BITS * level)) % FAN == 0) level++;
    }
    if (thread == 0) sums[block_y()] = sum;
}
