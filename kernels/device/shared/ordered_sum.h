// The bits of ((0 + t[0]) + t[1]) + ..., rounded to nearest at each step, computed in parallel.
//
// While a sum stays inside one binade it is a whole number of ulps, and adding a term moves it by
// a number of ulps that depends only on the term and, for a tie, on the sum's parity. So the effect
// of consecutive terms is a `Span`: a move for each parity, and how far the sum strays on the way.
// Spans compose associatively, into a tree whose leaves are runs of RUN terms.
//
// 1. `estimate_runs` and `estimate_parents` add the terms in tree order.
// 2. `measure_runs` guesses from those estimates which binade each run meets, and finds its span.
// 3. `join_spans` composes the spans of each level into the next.
// 4. `walk` carries the true sum through the tree. It applies a span only if that proves the sum
//    stays in the span's binade, and otherwise descends, in the end to single terms.
//
// A wrong guess costs time, never a bit. Block row y works on sum y.

using Term = FloatOfSize<TERM_BYTES>::Type;
using Sum = FloatOfSize<SUM_BYTES>::Type;

#if SUM_BYTES == 4
using Bits = u32;
using Ulps = i32;
constexpr i32 FRACTION_BITS = 23, EXPONENT_MASK = 0xff;
// A long binary32 sum drifts far from the true one, mostly downwards as small terms vanish. So
// each run is measured from two binades below the estimate to one above.
constexpr i32 GUESSES = 4, GUESSES_ABOVE = 1;
#else
using Bits = u64;
using Ulps = i64;
constexpr i32 FRACTION_BITS = 52, EXPONENT_MASK = 0x7ff;
constexpr i32 GUESSES = 1, GUESSES_ABOVE = 0;
#endif

constexpr i32 RUN = 64;
constexpr i32 FAN_BITS = 5;
constexpr i32 FAN = 1 << FAN_BITS;
// RUN * FAN^MAX_LEVELS = 2^31 terms.
constexpr i32 MAX_LEVELS = 5;
constexpr i32 THREADS = 64;
static_assert(THREADS == RUN, "`walk` loads a term with each thread");

constexpr Ulps BINADE_ULPS = (Ulps)1 << FRACTION_BITS;
constexpr i32 SIGN = EXPONENT_MASK + 1;
// In place of a binade: every term is zero, which changes no sum; or nothing is known.
constexpr Ulps ANY = -1, NONE = -2;

struct Span {
    // The sign and exponent fields of the sums that this span can apply to.
    Ulps binade;
    // How the sum's magnitude moves, if it starts even or odd.
    Ulps from_even, from_odd;
    // Bounds on its exact distance from the start, after each term.
    Ulps lowest, highest;
};

// A tree's levels lie back to back, from the runs up to a top level of at most FAN nodes.
struct Tree {
    i32 terms, levels;
    // Where each level starts. The entry after the top level's is the number of nodes.
    i32 starts[MAX_LEVELS + 1];

    MEMBER i32 count(i32 level) const { return starts[level + 1] - starts[level]; }
    MEMBER i32 node(i32 level, i32 index) const {
        return block_y() * starts[levels] + starts[level] + index;
    }
};

DEVICE i32 item_index() { return block_x() * THREADS + thread_index(); }

// Calls `visit` with each term of this thread's run, and with zeros past the last term. The block
// loads a strip of every run together, so that neighbouring threads read neighbouring terms.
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
            strips[top + row][column] = first + offset < count ? own[offset] : (Term)0;
        }
        barrier();
#pragma unroll 8
        for (i32 i = 0; i < STRIP; i++) visit((Sum)strips[thread][i]);
        barrier();
    }
}

KERNEL(estimate_runs, THREADS, THREADS, 1)(const Term* terms, Tree tree, Sum* estimates) {
    const i32 run = item_index();
    Sum total = 0;
    visit_run(terms, tree.terms, [&](Sum term) { total += term; });
    if (run < tree.count(0)) estimates[tree.node(0, run)] = total;
}

KERNEL(estimate_parents, THREADS, THREADS, 1)(Tree tree, i32 level, Sum* estimates) {
    const i32 parent = item_index();
    if (parent >= tree.count(level)) return;
    const Sum* children = estimates + tree.node(level - 1, parent * FAN);
    const i32 count = lesser(FAN, tree.count(level - 1) - parent * FAN);
    Sum total = 0;
#pragma unroll 8
    for (i32 child = 0; child < count; child++) total += children[child];
    estimates[tree.node(level, parent)] = total;
}

// Measures a span by adding its terms, in hardware, to an even and an odd sum in mid-binade.
struct Probe {
    i32 exponent;
    Sum even, odd, least, most;

    MEMBER Bits middle() const { return (Bits)exponent << FRACTION_BITS | BINADE_ULPS / 2; }

    MEMBER void start(i32 binade_exponent) {
        exponent = binade_exponent;
        even = least = most = from_bits(middle());
        odd = from_bits(middle() + 1);
    }

    // Rounding is monotonic, so `even` never passes `odd`. A NaN ends up in both extremes.
    MEMBER void add(Sum term) {
        even += term;
        odd += term;
        least = lesser(least, even);
        most = greater(most, odd);
    }

    MEMBER Ulps ulps_from_middle(Sum value) const { return (Ulps)(to_bits(value) - middle()); }

    MEMBER Span span(i32 sign, bool shrinks) const {
        const Bits first = (Bits)exponent << FRACTION_BITS;
        const bool stayed = least > from_bits(first) && most <= from_bits(first + BINADE_ULPS - 1);
        if (!stayed) return {NONE, 0, 0, 0, 0};
        // One ulp for the odd sum's head start, and one because rounding up can hide a dip into
        // the finer binade below. Without a shrinking term there is no dip.
        const Ulps lowest = shrinks ? ulps_from_middle(least) - 2 : 0;
        return {sign | exponent, ulps_from_middle(even), ulps_from_middle(odd) - 1, lowest,
                ulps_from_middle(most)};
    }
};

// A node keeps the span for exponent e at e % GUESSES, so that its neighbours' spans line up.
KERNEL(measure_runs, THREADS, THREADS, 1)
(const Term* terms, Tree tree, const Sum* estimates, Span* spans) {
    const i32 run = item_index();
    Sum before = 0;
    for (i32 level = tree.levels - 1; level >= 0; level--) {
        const i32 own = lesser(run, tree.count(0) - 1) >> (FAN_BITS * level);
        const Sum* nodes = estimates + tree.node(level, 0);
#pragma unroll 8
        for (i32 sibling = own & -FAN; sibling < own; sibling++) before += nodes[sibling];
    }
    const i32 guess = (i32)(to_bits(before) >> FRACTION_BITS), sign = guess & SIGN;
    // Every guess is a binade of normal, finite numbers.
    const i32 top =
        greater(lesser((guess & EXPONENT_MASK) + GUESSES_ABOVE, EXPONENT_MASK - 1), GUESSES);

    Probe probes[GUESSES];
#pragma unroll
    for (i32 slot = 0; slot < GUESSES; slot++) probes[slot].start(top - (top - slot) % GUESSES);
    bool any_term = false, shrinks = false;
    visit_run(terms, tree.terms, [&](Sum term) {
        const Sum outwards = sign ? -term : term;
        any_term |= term != 0;
        shrinks |= outwards < 0;
#pragma unroll
        for (i32 slot = 0; slot < GUESSES; slot++) probes[slot].add(outwards);
    });
    if (run >= tree.count(0)) return;
#pragma unroll
    for (i32 slot = 0; slot < GUESSES; slot++) {
        spans[tree.node(0, run) * GUESSES + slot] =
            any_term ? probes[slot].span(sign, shrinks) : Span{ANY, 0, 0, 0, 0};
    }
}

DEVICE Ulps move_from(const Span& span, Ulps start) {
    return start & 1 ? span.from_odd : span.from_even;
}

DEVICE Span join(const Span& first, const Span& second) {
    if (first.binade == ANY) return second;
    if (second.binade == ANY) return first;
    Span both = {
        first.binade,
        first.from_even + move_from(second, first.from_even),
        first.from_odd + move_from(second, first.from_odd + 1),
        lesser(first.lowest, lesser(first.from_even, first.from_odd) + second.lowest),
        greater(first.highest, greater(first.from_even, first.from_odd) + second.highest),
    };
    // Dropping a span that no sum could fit also keeps these numbers from overflowing.
    const bool possible = both.highest - both.lowest < BINADE_ULPS;
    return first.binade == second.binade && possible ? both : Span{NONE, 0, 0, 0, 0};
}

KERNEL(join_spans, THREADS, THREADS, 1)(Tree tree, i32 level, Span* spans) {
    const i32 parent = item_index() / GUESSES, slot = item_index() % GUESSES;
    if (parent >= tree.count(level)) return;
    const Span* children = spans + tree.node(level - 1, parent * FAN) * GUESSES + slot;
    const i32 count = lesser(FAN, tree.count(level - 1) - parent * FAN);
    Span all = {ANY, 0, 0, 0, 0};
#pragma unroll 8
    for (i32 child = 0; child < count; child++) {
        const Span next = children[child * GUESSES];
        all = join(all, next);
    }
    spans[tree.node(level, parent) * GUESSES + slot] = all;
}

// Moves `sum` past the nodes from `node` to `end`, for as long as their spans prove the result.
// Returns the node that it stopped at.
DEVICE i32 pass_nodes(const Span* nodes, i32 node, i32 end, Sum& sum) {
    const Bits bits = to_bits(sum);
    const i32 binade = (i32)(bits >> FRACTION_BITS);
    const Span* spans = nodes + binade % GUESSES;
    if ((binade & EXPONENT_MASK) == EXPONENT_MASK) {
        // A span holds only finite terms, which leave an infinity as it is.
        while (node < end && spans[node * GUESSES].binade != NONE) node++;
        return node;
    }
    const Ulps start = (Ulps)(bits & (BINADE_ULPS - 1));
    Ulps ulps = start;
    // Each span is loaded a step early, while the one before it is tested.
    for (Span span = spans[node * GUESSES]; node < end; node++) {
        const Span next = spans[lesser(node + 1, end - 1) * GUESSES];
        const bool applies = span.binade == binade || span.binade == ANY;
        if (!applies || ulps < -span.lowest || ulps >= BINADE_ULPS - span.highest) break;
        ulps += move_from(span, ulps);
        span = next;
    }
    sum = from_bits(bits + (Bits)(ulps - start));
    return node;
}

// All threads load, and all take the same steps, so they agree at every barrier.
KERNEL(walk, THREADS, 1, 1)(const Term* terms, Tree tree, const Span* spans, Sum* sums) {
    SHARED(siblings, Span[MAX_LEVELS][FAN * GUESSES]);
    SHARED(run_terms, Sum[RUN]);
    const i32 thread = thread_index(), runs = tree.count(0), top = tree.levels - 1;
    Sum sum = 0;
    i32 run = 0, level = top;
    // Nothing changes a NaN.
    while (run < runs && sum == sum) {
        const i32 index = run >> (FAN_BITS * level), eldest = index & -FAN;
        const i32 count = lesser(FAN, tree.count(level) - eldest);
        if (index == eldest) {
            const Span* first = spans + tree.node(level, eldest) * GUESSES;
            barrier();
#pragma unroll
            for (i32 offset = 0; offset < FAN * GUESSES; offset += THREADS) {
                const i32 i = offset + thread;
                if (i < count * GUESSES) siblings[level][i] = first[i];
            }
            barrier();
        }
        const i32 stop = pass_nodes(siblings[level], index - eldest, count, sum);
        run = (eldest + stop) << (FAN_BITS * level);
        if (stop < count && level > 0) {
            level--;
            continue;
        }
        if (stop < count) {
            const i32 term = run++ * RUN + thread;
            barrier();
            run_terms[thread] = term < tree.terms ? terms[(i64)block_y() * tree.terms + term] : 0;
            barrier();
#pragma unroll 16
            for (i32 i = 0; i < RUN; i++) sum += run_terms[i];
        }
        while (level < top && (run >> (FAN_BITS * level)) % FAN == 0) level++;
    }
    if (thread == 0) sums[block_y()] = sum;
}
