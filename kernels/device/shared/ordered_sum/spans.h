// What consecutive terms do to a sum that is rounded to nearest at each step.
//
// While a sum stays inside one binade it is a whole number of ulps, and adding a term moves it by
// a number of ulps that depends only on the term and, for a tie, on the sum's parity. So the effect
// of consecutive terms is a `Span`: a move for each parity, and the sums from which that holds.
// Spans compose associatively.

using Sum = FloatOfSize<SUM_BYTES>::Type;

#if SUM_BYTES == 4
using Bits = u32;
using Ulps = i32;
constexpr i32 FRACTION_BITS = 23, EXPONENT_MASK = 0xff;
#else
using Bits = u64;
using Ulps = i64;
constexpr i32 FRACTION_BITS = 52, EXPONENT_MASK = 0x7ff;
#endif

constexpr Bits BINADE_ULPS = (Bits)1 << FRACTION_BITS;
constexpr i32 SIGN = EXPONENT_MASK + 1;

DEVICE i32 exponent_of(Sum value) { return (i32)(to_bits(value) >> FRACTION_BITS) & EXPONENT_MASK; }

struct alignas(16) Span {
    // The bits of the sums that it applies to. They lie in one binade of normal numbers, unless
    // every term is zero.
    Bits first, last;
    // What is added to those bits, if they are even or odd.
    Ulps from_even, from_odd;

    static MEMBER Span of_zeros() { return {0, ~(Bits)0, 0, 0}; }
    static MEMBER Span unknown() { return {1, 0, 0, 0}; }

    MEMBER bool is_of_zeros() const { return first == 0; }
    MEMBER bool is_known() const { return first <= last; }
    MEMBER bool applies_to(Bits sum) const { return (first <= sum) & (sum <= last); }
    MEMBER Ulps move_from(Bits sum) const { return sum & 1 ? from_odd : from_even; }
};

// A move is less than a binade, so a limit that is moved back cannot wrap.
DEVICE Span join(const Span& early, const Span& late) {
    if (early.is_of_zeros()) return late;
    if (late.is_of_zeros()) return early;
    const Span both = {
        greater(early.first, late.first - lesser(early.from_even, early.from_odd)),
        lesser(early.last, late.last - greater(early.from_even, early.from_odd)),
        early.from_even + late.move_from(early.from_even),
        early.from_odd + late.move_from(early.from_odd + 1),
    };
    return early.is_known() && late.is_known() && both.is_known() ? both : Span::unknown();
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

    // Rounding is monotonic, so `even` never passes `odd`. A NaN ends up in `most`.
    MEMBER void add(Sum term) {
        even += term;
        odd += term;
        if (MAY_BE_NEGATIVE) least = lesser(least, even);
        most = MAY_BE_NEGATIVE ? greater(most, odd) : odd;
    }

    MEMBER Ulps ulps_from_middle(Sum value) const { return (Ulps)(to_bits(value) - middle()); }

    MEMBER Span span(i32 sign, bool shrinks) const {
        const Bits power = (Bits)exponent << FRACTION_BITS, origin = (Bits)sign << FRACTION_BITS;
        const bool stayed = least > from_bits(power) && most <= from_bits(power + BINADE_ULPS - 1);
        if (!stayed) return Span::unknown();
        // One ulp for the odd sum's head start, and one because rounding up can hide a dip into
        // the finer binade below. Without a shrinking term there is no dip.
        const Ulps dip = shrinks ? 2 - ulps_from_middle(least) : 0, rise = ulps_from_middle(most);
        return {origin + power + dip, origin + power + BINADE_ULPS - 1 - rise,
                ulps_from_middle(even), ulps_from_middle(odd) - 1};
    }
};
