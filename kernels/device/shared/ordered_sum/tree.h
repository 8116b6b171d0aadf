// The bits of ((0 + t[0]) + t[1]) + ..., computed in parallel from a tree of spans whose leaves are
// runs of RUN terms.
//
// 1. `estimate_runs` and `estimate_parents` add the terms in tree order.
// 2. `measure_runs` guesses from those estimates which binade each run meets, and finds its span.
// 3. `join_spans` composes the spans of each level into the next.
// 4. `rehearse` prepares for the nodes whose spans are not expected to apply.
// 5. `walk` carries the true sum through the tree.
//
// A wrong guess costs time, never a bit. Block row y works on sum y, or, where it reads terms, on
// all the sums of sequence y.

// A long binary32 sum drifts far from the true one, mostly downwards as small terms vanish. So each
// run is measured from two binades below the estimate to one above.
constexpr i32 GUESSES = SUM_BYTES == 4 ? 4 : 1, GUESSES_ABOVE = SUM_BYTES == 4 ? 1 : 0;

constexpr i32 RUN = 64;
constexpr i32 FAN_BITS = 5;
constexpr i32 FAN = 1 << FAN_BITS;
// RUN * FAN^MAX_LEVELS = 2^31 terms.
constexpr i32 MAX_LEVELS = 5;
constexpr i32 THREADS = 64;
constexpr i32 PARENT_THREADS = 256;

// A tree's levels lie back to back, from the runs up to a top level of at most FAN nodes.
struct Tree {
    i32 terms, levels;
    // Where each level starts. The entry after the top level's is the number of nodes.
    i32 starts[MAX_LEVELS + 1];

    MEMBER i32 count(i32 level) const { return starts[level + 1] - starts[level]; }
    MEMBER i32 node(i32 sum, i32 level, i32 index) const {
        return sum * starts[levels] + starts[level] + index;
    }
};

DEVICE i32 item_index() { return block_x() * THREADS + thread_index(); }

// Calls `visit(which, addend)` for each sum of each term of this thread's run, with zeros past the
// last term. The block loads a strip of every run together, so that neighbouring threads read
// neighbouring terms.
template <typename Visit> DEVICE void visit_run(const Term* terms, i32 count, Visit visit) {
    constexpr i32 STRIP = 128 / sizeof(Term), RUNS_PER_LOAD = THREADS / STRIP;
    // The spare column puts each run in another bank.
    SHARED(strips, Term[THREADS][STRIP + 1]);
    const i32 thread = thread_index(), column = thread % STRIP, top = thread / STRIP;
    const i32 first = (block_x() * THREADS + top) * RUN + column;
    const Term* own = terms + (i64)block_y() * count + first;
#pragma unroll 1
    for (i32 left = 0; left < RUN; left += STRIP) {
#pragma unroll
        for (i32 row = 0; row < THREADS; row += RUNS_PER_LOAD) {
            const i32 offset = row * RUN + left;
            Term term = {};
            if (first + offset < count) term = own[offset];
            strips[top + row][column] = term;
        }
        barrier();
#pragma unroll 8
        for (i32 i = 0; i < STRIP; i++) {
            const Term term = strips[thread][i];
#pragma unroll
            for (i32 which = 0; which < SUMS_PER_TERM; which++) visit(which, addend(term, which));
        }
        barrier();
    }
}

KERNEL(estimate_runs, THREADS, THREADS, 1)(const Term* terms, Tree tree, Sum* estimates) {
    const i32 run = item_index();
    Sum totals[SUMS_PER_TERM] = {};
    visit_run(terms, tree.terms, [&](i32 which, Sum term) { totals[which] += term; });
    if (run >= tree.count(0)) return;
#pragma unroll
    for (i32 which = 0; which < SUMS_PER_TERM; which++) {
        estimates[tree.node(block_y() * SUMS_PER_TERM + which, 0, run)] = totals[which];
    }
}

// A thread for each child, in which it leaves the total of the elder siblings.
KERNEL(estimate_parents, PARENT_THREADS, PARENT_THREADS, 1)(Tree tree, i32 level, Sum* estimates) {
    SHARED(children, Sum[PARENT_THREADS]);
    const i32 thread = thread_index(), child = block_x() * PARENT_THREADS + thread;
    const i32 count = tree.count(level - 1), own = tree.node(block_y(), level - 1, child);
    children[thread] = child < count ? estimates[own] : 0;
    barrier();
    if (child >= count) return;
    Sum before = 0;
    for (i32 elder = thread & -FAN; elder < thread; elder++) before += children[elder];
    estimates[own] = before;
    if (child % FAN == FAN - 1 || child == count - 1) {
        estimates[tree.node(block_y(), level, child / FAN)] = before + children[thread];
    }
}

DEVICE Sum estimate_before(const Tree& tree, const Sum* estimates, i32 sum, i32 run) {
    const i32 top = tree.levels - 1;
    Sum before = 0;
#pragma unroll 1
    for (i32 elder = 0; elder < run >> (FAN_BITS * top); elder++) {
        before += estimates[tree.node(sum, top, elder)];
    }
#pragma unroll 1
    for (i32 level = top - 1; level >= 0; level--) {
        before += estimates[tree.node(sum, level, run >> (FAN_BITS * level))];
    }
    return before;
}

// Where a node keeps its span for the binade of `sum`. So the spans of neighbours line up.
DEVICE i32 slot_of(Sum sum) { return exponent_of(sum) % GUESSES; }

// A run's probes for one sum.
struct Gauge {
    i32 sign;
    bool any_term, shrinks;
    Probe probes[GUESSES];

    MEMBER void start(Sum estimate) {
        // Every guess is a binade of normal, finite numbers.
        const i32 top =
            greater(lesser(exponent_of(estimate) + GUESSES_ABOVE, EXPONENT_MASK - 1), GUESSES);
        sign = MAY_BE_NEGATIVE && estimate < 0 ? SIGN : 0;
        any_term = shrinks = false;
#pragma unroll
        for (i32 slot = 0; slot < GUESSES; slot++) probes[slot].start(top - (top - slot) % GUESSES);
    }

    MEMBER void add(Sum term) {
        const Sum outwards = from_bits(to_bits(term) ^ (Bits)sign << FRACTION_BITS);
        any_term |= term != 0;
        shrinks |= MAY_BE_NEGATIVE && outwards < 0;
#pragma unroll
        for (i32 slot = 0; slot < GUESSES; slot++) probes[slot].add(outwards);
    }

    MEMBER void store(Span* spans) const {
#pragma unroll
        for (i32 slot = 0; slot < GUESSES; slot++) {
            spans[slot] = any_term ? probes[slot].span(sign, shrinks) : Span::of_zeros();
        }
    }
};

KERNEL(measure_runs, THREADS, THREADS, 1)
(const Term* terms, Tree tree, const Sum* estimates, Span* spans) {
    const i32 run = lesser(item_index(), tree.count(0) - 1), first_sum = block_y() * SUMS_PER_TERM;
    Gauge gauges[SUMS_PER_TERM];
#pragma unroll
    for (i32 which = 0; which < SUMS_PER_TERM; which++) {
        gauges[which].start(estimate_before(tree, estimates, first_sum + which, run));
    }
    visit_run(terms, tree.terms, [&](i32 which, Sum term) { gauges[which].add(term); });
    if (run != item_index()) return;
#pragma unroll
    for (i32 which = 0; which < SUMS_PER_TERM; which++) {
        gauges[which].store(spans + tree.node(first_sum + which, 0, run) * GUESSES);
    }
}

KERNEL(join_spans, THREADS, THREADS, 1)(Tree tree, i32 level, Span* spans) {
    // Children that are loaded together, to wait for memory once.
    constexpr i32 BATCH = 8;
    const i32 parent = item_index() / GUESSES, slot = item_index() % GUESSES;
    if (parent >= tree.count(level)) return;
    const Span* children = spans + tree.node(block_y(), level - 1, parent * FAN) * GUESSES + slot;
    const i32 count = lesser(FAN, tree.count(level - 1) - parent * FAN);
    Span all = Span::of_zeros();
#pragma unroll 1
    for (i32 first = 0; first < count; first += BATCH) {
        Span batch[BATCH];
#pragma unroll
        for (i32 i = 0; i < BATCH; i++) batch[i] = children[lesser(first + i, count - 1) * GUESSES];
#pragma unroll
        for (i32 i = 0; i < BATCH; i++) {
            if (first + i < count) all = join(all, batch[i]);
        }
    }
    spans[tree.node(block_y(), level, parent) * GUESSES + slot] = all;
}
