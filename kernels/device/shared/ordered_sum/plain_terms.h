// Terms that are added as they are stored. A twin that makes several sums of one plane has a file
// of its own in place of this one.

using Term = FloatOfSize<TERM_BYTES>::Type;
constexpr i32 SUMS_PER_TERM = 1;
constexpr bool MAY_BE_NEGATIVE = true;

// What `term` adds to one of its sums. `Term{}` must add zero.
DEVICE Term addend(Term term, i32) { return term; }
