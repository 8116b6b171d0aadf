// A sum that lingers near a power of two, as one of zero mean does, leaves few spans that apply. So
// each such family of runs is rehearsed: added up, term by term, from sums beside its estimate.
//
// Shift a rehearsed start by an even number of the coarsest ulp on its way. If that takes no
// partial sum out of its binade, every rounding is the same, and the end is shifted alike.

// A block that loads a family of runs. It rehearses a start for each thread.
constexpr i32 FAMILY_THREADS = 128;

struct alignas(16) RunTerms {
    Sum terms[RUN];
};

// Copies the family whose eldest run is `eldest`, for the sum of the block's row. All of a thread's
// loads come before its first store, to wait for memory once.
DEVICE void load_family(const Term* terms, const Tree& tree, i32 eldest, RunTerms* runs) {
    constexpr i32 SHARE = FAN * RUN / FAMILY_THREADS;
    const Term* sequence = terms + (i64)(block_y() / SUMS_PER_TERM) * tree.terms;
    Term own[SHARE] = {};
#pragma unroll
    for (i32 i = 0; i < SHARE; i++) {
        const i32 index = eldest * RUN + i * FAMILY_THREADS + thread_index();
        if (index < tree.terms) own[i] = sequence[index];
    }
#pragma unroll
    for (i32 i = 0; i < SHARE; i++) {
        const i32 index = i * FAMILY_THREADS + thread_index();
        runs[index / RUN].terms[index % RUN] = addend(own[i], block_y() % SUMS_PER_TERM);
    }
}

// The power of two at or below a normal number's magnitude, and zero for a subnormal one.
DEVICE Sum power_of(Sum value) {
    return from_bits(to_bits(value) & (Bits)EXPONENT_MASK << FRACTION_BITS);
}

struct Rehearsal {
    // The starts are this with every value of the lowest bits. It is NaN if nothing was rehearsed.
    Sum estimate;
    // For each start: where it led, and a limit on the shifts for which that holds.
    Sum ends[FAMILY_THREADS], reaches[FAMILY_THREADS];

    static MEMBER Sum start(Sum estimate, i32 index) {
        return from_bits((to_bits(estimate) & ~(Bits)(FAMILY_THREADS - 1)) | (Bits)index);
    }

    // Moves `sum` past the family, if that is proved.
    MEMBER bool pass(Sum& sum) const {
        const i32 index = (i32)(to_bits(sum) % FAMILY_THREADS);
        const Sum from = start(estimate, index), end = ends[index], reach = reaches[index];
        // Inside one binade this is exact, and a multiple of FAMILY_THREADS ulps.
        const Sum shift = sum - from;
        const bool shares_binade = (to_bits(sum) ^ to_bits(from)) >> FRACTION_BITS == 0;
        const bool applies = shares_binade & ((shift == 0) | (magnitude(shift) < reach));
        if (applies) sum = end + shift;
        return applies;
    }
};

// A block for each node of level 1.
KERNEL(rehearse, FAMILY_THREADS, 1, 1)
(const Term* terms, Tree tree, const Sum* estimates, const Span* spans, Rehearsal* rehearsals) {
    SHARED(runs, RunTerms[FAN]);
    const i32 family = block_x(), thread = thread_index();
    const Sum estimate = estimate_before(tree, estimates, block_y(), family * FAN);
    const Span span = spans[tree.node(block_y(), 1, family) * GUESSES + slot_of(estimate)];
    const bool is_plain = span.applies_to(to_bits(estimate));
    Rehearsal& rehearsal = rehearsals[block_y() * tree.count(1) + family];
    if (thread == 0) rehearsal.estimate = is_plain ? from_bits(~(Bits)0) : estimate;
    if (is_plain) return;
    load_family(terms, tree, family * FAN, runs);
    barrier();

    const Sum start = Rehearsal::start(estimate, thread);
    Sum sum = start, top = power_of(start), reach = top;
#pragma unroll 1
    for (i32 run = 0; run < FAN; run++) {
#pragma unroll 16
        for (i32 i = 0; i < RUN; i++) {
            sum += runs[run].terms[i];
            const Sum power = power_of(sum), above = magnitude(sum) - power;
            top = greater(top, power);
            reach = lesser(reach, lesser(above, power - above));
        }
    }
    rehearsal.ends[thread] = sum;
    // A sum that is not finite leaves NaN here.
    rehearsal.reaches[thread] = top <= power_of(start) * (FAMILY_THREADS / 2) ? reach : 0;
}
