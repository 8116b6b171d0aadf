//! The local moments of a tile, two rows at a time.
//!
//! Samples are first shifted up to 16 bits. The reference's shifts at lower depths then become
//! those of 16 bits, with the same results: a sum and its rounding constant both gain the same
//! zeros. A 32-bit product is filtered as two 16-bit limbs, whose sums H and L give
//! (2¹⁶·H + L + 2¹⁵) >> 16 = H + ((L + 2¹⁵) >> 16). At 8 bits the low limb of a product is zero.
//!
//! Sums come as one vector of even columns and one of odd columns, which avoids every shuffle.

use fearless_simd::prelude::*;

use super::taps::{
    BIAS, MAX_PAIRS, MAX_RADIUS, Taps, filter, high_halves, low_halves, radius, round_off_16,
};

/// The columns that a tile scores: a multiple of any vector's lanes.
pub const TILE_WIDTH: usize = 480;
/// Those columns with both margins, in whole vectors.
pub const SPAN: usize = (TILE_WIDTH + 2 * MAX_RADIUS).next_multiple_of(32);

/// One row of each picture, with its margins, shifted up to 16 bits.
pub type Staged = [[u16; SPAN]; 2];

/// Rows of the quantities that are filtered, each less 2¹⁵.
#[derive(Clone)]
#[repr(align(64))]
struct Limbs<const N: usize> {
    samples: [[u16; N]; 2],
    /// The halves of reference², distorted² and reference·distorted.
    high: [[u16; N]; 3],
    low: [[u16; N]; 3],
}

impl<const N: usize> Limbs<N> {
    const ZERO: Self = Self { samples: [[0; N]; 2], high: [[0; N]; 3], low: [[0; N]; 3] };
}

/// Two rows, paired by column. The odd length keeps a ring's rows in different cache sets.
type RowPair = Limbs<PAIRED>;
const PAIRED: usize = 2 * SPAN + 32;

/// σ₁², σ₂² and σ₁₂ of one row in Q16, as vectors of even and of odd columns in turn.
#[repr(align(64))]
pub struct Variances(pub [[i32; TILE_WIDTH]; 3]);

/// Where [`Variances`] holds column `x`.
#[inline(always)]
pub fn position<S: Simd>(x: usize) -> usize {
    let within = x % S::u16s::LEN;
    x - within + within % 2 * S::u32s::LEN + within / 2
}

pub struct Tile {
    ring: Vec<RowPair>,
    /// The row pairs taken so far.
    taken: usize,
    /// Two rows, filtered down their columns.
    filtered: Vec<Limbs<SPAN>>,
    /// The first of them, under the next scale's window.
    smoothed: Box<Staged>,
}

impl Tile {
    pub fn new() -> Self {
        Self {
            ring: vec![Limbs::ZERO; MAX_PAIRS],
            taken: 0,
            filtered: vec![Limbs::ZERO; 2],
            smoothed: Box::new([[0; SPAN]; 2]),
        }
    }

    /// Takes the next two rows, of `span` columns. `deep` says that they have more than 8 bits.
    #[inline(always)]
    pub fn take<S: Simd, const SCALE: usize>(
        &mut self,
        simd: S,
        rows: &[Staged; 2],
        span: usize,
        deep: bool,
    ) {
        let lanes = S::u16s::LEN;
        let slot = &mut self.ring[self.taken % (radius(SCALE) + 1)];
        self.taken += 1;
        let span = span.next_multiple_of(lanes).min(SPAN);
        for (picture, paired) in slot.samples.iter_mut().enumerate() {
            for x in (0..span).step_by(lanes) {
                let upper = load::<S>(simd, &rows[0][picture], x).bitcast();
                let lower = load::<S>(simd, &rows[1][picture], x).bitcast();
                store::<S>(low_halves::<S>(upper, lower) ^ BIAS, paired, 2 * x);
                store::<S>(high_halves::<S>(upper, lower) ^ BIAS, paired, 2 * x + lanes);
            }
        }
        for at in 0..2 * span {
            let (a, b) = (slot.samples[0][at] ^ BIAS, slot.samples[1][at] ^ BIAS);
            slot.high[0][at] = high_limb(a, a);
            slot.high[1][at] = high_limb(b, b);
            slot.high[2][at] = high_limb(a, b);
            if deep {
                slot.low[0][at] = a.wrapping_mul(a) ^ BIAS;
                slot.low[1][at] = b.wrapping_mul(b) ^ BIAS;
                slot.low[2][at] = a.wrapping_mul(b) ^ BIAS;
            }
        }
    }

    /// The ring from its oldest pair of rows.
    #[inline(always)]
    fn window<const SCALE: usize>(ring: &[RowPair], taken: usize) -> [&RowPair; MAX_PAIRS] {
        let mut window = [&ring[0]; MAX_PAIRS];
        for (age, pair) in window.iter_mut().enumerate() {
            *pair = &ring[(taken + age) % (radius(SCALE) + 1)];
        }
        window
    }

    /// Filters the samples down the columns, for the means and for the next scale.
    #[inline(always)]
    pub fn filter_samples<S: Simd, const SCALE: usize>(&mut self, simd: S, span: usize) {
        let [first, second] = const { Taps::of_moments(SCALE) };
        let (lanes, taps) = (S::u16s::LEN, [first, second, const { Taps::of_decimation(SCALE) }]);
        let window = Self::window::<SCALE>(&self.ring, self.taken);
        let [upper, lower] = &mut self.filtered[..] else { unreachable!() };
        for picture in 0..2 {
            let rows = window.map(|pair| &pair.samples[picture]);
            for x in (0..span.min(SPAN)).step_by(lanes) {
                let even = down(simd, taps, &rows, 2 * x);
                let odd = down(simd, taps, &rows, 2 * x + lanes);
                store::<S>(rounded_samples::<S>(even[0], odd[0]), &mut upper.samples[picture], x);
                store::<S>(rounded_samples::<S>(even[1], odd[1]), &mut lower.samples[picture], x);
                store::<S>(rounded_samples::<S>(even[2], odd[2]), &mut self.smoothed[picture], x);
            }
        }
    }

    /// Filters the products down the columns.
    #[inline(always)]
    pub fn filter_products<S: Simd, const SCALE: usize>(
        &mut self,
        simd: S,
        span: usize,
        deep: bool,
    ) {
        let (lanes, taps) = (S::u16s::LEN, const { Taps::of_moments(SCALE) });
        let window = Self::window::<SCALE>(&self.ring, self.taken);
        let filtered = &mut self.filtered[..2];
        for product in 0..3 {
            let high = window.map(|pair| &pair.high[product]);
            let low = window.map(|pair| &pair.low[product]);
            for x in (0..span.min(SPAN)).step_by(lanes) {
                let mut even = down(simd, taps, &high, 2 * x);
                let mut odd = down(simd, taps, &high, 2 * x + lanes);
                if deep {
                    even = add_low_limbs::<S>(even, down(simd, taps, &low, 2 * x));
                    odd = add_low_limbs::<S>(odd, down(simd, taps, &low, 2 * x + lanes));
                }
                for (row, (&even, &odd)) in filtered.iter_mut().zip(even.iter().zip(&odd)) {
                    // The sum is less 2³¹, so its high half is already less 2¹⁵.
                    store::<S>(high_halves::<S>(even, odd), &mut row.high[product], x);
                    store::<S>(low_halves::<S>(even, odd) ^ BIAS, &mut row.low[product], x);
                }
            }
        }
    }

    /// Filters row 0 or 1 along its length, and takes the means' products from the products' means.
    #[inline(always)]
    pub fn variances<S: Simd, const SCALE: usize>(
        &self,
        simd: S,
        row: usize,
        width: usize,
        out: &mut Variances,
    ) {
        let (lanes, taps) = (S::u16s::LEN, const { Taps::of_moments(SCALE) });
        let (row, width) = (&self.filtered[row], width.min(TILE_WIDTH));
        for x in (0..width).step_by(lanes) {
            let reference = along(simd, taps, &row.samples[0], x);
            let distorted = along(simd, taps, &row.samples[1], x);
            for parity in 0..2 {
                let (a, b) = (reference[parity] ^ (1 << 31), distorted[parity] ^ (1 << 31));
                let products = [high_word::<S>(a, a), high_word::<S>(b, b), high_word::<S>(a, b)];
                for (out, product) in out.0.iter_mut().zip(&products) {
                    let at = x + parity * lanes / 2;
                    product.cast_signed().store_slice(&mut out[at..][..lanes / 2]);
                }
            }
        }
        for (product, out) in out.0.iter_mut().enumerate() {
            for x in (0..width).step_by(lanes) {
                let high = along(simd, taps, &row.high[product], x);
                let sums = add_low_limbs::<S>(high, along(simd, taps, &row.low[product], x));
                for (out, &sum) in out[x..][..lanes].chunks_exact_mut(lanes / 2).zip(&sums) {
                    ((sum ^ (1 << 31)).cast_signed() - S::i32s::from_slice(simd, out))
                        .store_slice(out);
                }
            }
        }
    }

    /// The next scale's samples of one picture, from the even columns of row 0.
    #[inline(always)]
    pub fn decimate<S: Simd, const SCALE: usize>(&self, simd: S, picture: usize, out: &mut [u16]) {
        let (lanes, taps) = (S::u32s::LEN, const { [Taps::of_decimation(SCALE)] });
        let mut wide = [0; TILE_WIDTH / 2];
        for at in (0..out.len().min(TILE_WIDTH / 2)).step_by(lanes) {
            let [sum] = along(simd, taps, &self.smoothed[picture], 2 * at);
            round_off_16::<S>(sum).store_slice(&mut wide[at..][..lanes]);
        }
        for (out, &sample) in out.iter_mut().zip(&wide) {
            *out = sample as u16;
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, row: &[u16], at: usize) -> S::u16s {
    S::u16s::from_slice(simd, &row[at..at + S::u16s::LEN])
}

#[inline(always)]
fn store<S: Simd>(vector: S::u16s, row: &mut [u16], at: usize) {
    vector.store_slice(&mut row[at..at + S::u16s::LEN]);
}

/// Filters some columns of a ring.
#[inline(always)]
fn down<S: Simd, const N: usize>(
    simd: S,
    windows: [Taps; N],
    rows: &[&[u16; PAIRED]; MAX_PAIRS],
    at: usize,
) -> [S::u32s; N] {
    filter(
        simd,
        windows,
        #[inline(always)]
        |index| load(simd, rows[index], at).cast_signed(),
    )
}

/// Filters a row.
#[inline(always)]
fn along<S: Simd, const N: usize>(
    simd: S,
    windows: [Taps; N],
    row: &[u16; SPAN],
    at: usize,
) -> [S::u32s; N] {
    let row = &row[at..at + 2 * MAX_RADIUS + S::u16s::LEN];
    filter(
        simd,
        windows,
        #[inline(always)]
        |index| load(simd, row, 2 * index).cast_signed(),
    )
}

#[inline(always)]
fn add_low_limbs<S: Simd>(high: [S::u32s; 2], low: [S::u32s; 2]) -> [S::u32s; 2] {
    [high[0] + round_off_16::<S>(low[0]), high[1] + round_off_16::<S>(low[1])]
}

#[inline(always)]
fn high_limb(a: u16, b: u16) -> u16 {
    ((u32::from(a) * u32::from(b)) >> 16) as u16 ^ BIAS
}

/// (sum + 2¹⁵) >> 16 in column order. Sums less 2³¹ give samples less 2¹⁵.
#[inline(always)]
fn rounded_samples<S: Simd>(even: S::u32s, odd: S::u32s) -> S::u16s {
    high_halves::<S>(even + (1 << 15), odd + (1 << 15))
}

/// (a·b + 2³¹) >> 32.
#[inline(always)]
fn high_word<S: Simd>(a: S::u32s, b: S::u32s) -> S::u32s {
    const LOW: u64 = 0xffff_ffff;
    let (a, b): (S::u64s, S::u64s) = (a.bitcast(), b.bitcast());
    let even = (a & LOW) * (b & LOW) + (1 << 31);
    let odd = (a >> 32) * (b >> 32) + (1 << 31);
    ((even >> 32) | (odd & !LOW)).bitcast()
}
