// Carries the true sum through the tree. It takes a node's span or rehearsal if one applies, and
// otherwise descends, in the end to single terms. This is the serial part, so it waits for device
// memory only once for each family of siblings.

// Nodes that are tested for each branch, which costs a lone thread more than a test does.
constexpr i32 STRIDE = 4;
// The spans of a family. Unknown ones follow, which end any pass.
constexpr i32 FAMILY_SPANS = (FAN + STRIDE) * GUESSES;

// Moves `sum` past the nodes from `node` on, for as long as their spans prove the result. Returns
// the node that it stopped at.
DEVICE i32 pass_nodes(const Span* family, i32 node, Sum& sum) {
    Bits bits = to_bits(sum);
    const Span* spans = family + slot_of(sum);
    if (exponent_of(sum) == EXPONENT_MASK) {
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

// All threads load, and all take the same steps, so they agree at every barrier. `rehearsals` may
// be null.
KERNEL(walk, FAMILY_THREADS, 1, 1)
(const Term* terms, Tree tree, const Span* spans, const Rehearsal* rehearsals, Sum* sums) {
    static_assert(FAN * GUESSES <= FAMILY_THREADS, "a thread for each span");
    SHARED(families, Span[MAX_LEVELS][FAMILY_SPANS]);
    SHARED(runs, RunTerms[FAN]);
    const i32 thread = thread_index(), top = tree.levels - 1;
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
            if (level == 0) load_family(terms, tree, eldest, runs);
            if (thread < FAN * GUESSES) family[thread] = span;
            barrier();
        }
        i32 stop = pass_nodes(family, index - eldest, sum);
        for (; level == 0 && stop < count; stop = pass_nodes(family, stop + 1, sum)) {
#pragma unroll
            for (i32 i = 0; i < RUN; i++) sum += runs[stop].terms[i];
        }
        if (level == 1 && rehearsals) {
            const Rehearsal* own = rehearsals + block_y() * tree.count(1) + eldest;
            while (stop < count && own[stop].pass(sum)) stop = pass_nodes(family, stop + 1, sum);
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
