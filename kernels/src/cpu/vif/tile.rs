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
    BIAS, MAX_PAIRS, MAX_RADIUS, Pairs, Taps, high_halves, low_halves, radius, round_off_16,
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
        let (lanes, taps) = (S::u16s::LEN, const { Taps::of_moments(SCALE) });
        let window = Self::window::<SCALE>(&self.ring, self.taken);
        let [upper, lower] = &mut self.filtered[..] else { unreachable!() };
        for picture in 0..2 {
            let rows = window.map(|pair| &pair.samples[picture]);
            for x in (0..span.min(SPAN)).step_by(lanes) {
                let mut sums = [[S::u32s::splat(simd, 0); 2]; 3];
                for parity in 0..2 {
                    let pairs = down::<S, SCALE>(simd, &rows, 2 * x + parity * lanes);
                    sums[0][parity] = taps[0].apply(simd, &pairs);
                    sums[1][parity] = taps[1].apply(simd, &pairs);
                    if let Some(taps) = const { Taps::of_decimation(SCALE) } {
                        sums[2][parity] = taps.apply(simd, &pairs);
                    }
                }
                store::<S>(rounded_samples::<S>(sums[0]), &mut upper.samples[picture], x);
                store::<S>(rounded_samples::<S>(sums[1]), &mut lower.samples[picture], x);
                store::<S>(rounded_samples::<S>(sums[2]), &mut self.smoothed[picture], x);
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
                let mut sums = [[S::u32s::splat(simd, 0); 2]; 2];
                for parity in 0..2 {
                    let pairs = down::<S, SCALE>(simd, &high, 2 * x + parity * lanes);
                    sums[0][parity] = taps[0].apply(simd, &pairs);
                    sums[1][parity] = taps[1].apply(simd, &pairs);
                }
                if deep {
                    for parity in 0..2 {
                        let pairs = down::<S, SCALE>(simd, &low, 2 * x + parity * lanes);
                        sums[0][parity] += round_off_16::<S>(taps[0].apply(simd, &pairs));
                        sums[1][parity] += round_off_16::<S>(taps[1].apply(simd, &pairs));
                    }
                }
                for (row, &[even, odd]) in filtered.iter_mut().zip(&sums) {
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
            let mut means_q24 = [[S::u32s::splat(simd, 0); 2]; 2];
            for picture in 0..2 {
                let pairs = along::<S, SCALE>(simd, &row.samples[picture], x);
                means_q24[0][picture] = taps[0].apply(simd, &pairs) ^ (1 << 31);
                means_q24[1][picture] = taps[1].apply(simd, &pairs) ^ (1 << 31);
            }
            for (parity, &[a, b]) in means_q24.iter().enumerate() {
                let products = [high_word::<S>(a, a), high_word::<S>(b, b), high_word::<S>(a, b)];
                for (out, product) in out.0.iter_mut().zip(&products) {
                    let at = x + parity * lanes / 2;
                    product.cast_signed().store_slice(&mut out[at..][..lanes / 2]);
                }
            }
        }
        for (product, out) in out.0.iter_mut().enumerate() {
            for x in (0..width).step_by(lanes) {
                let high = along::<S, SCALE>(simd, &row.high[product], x);
                let mut sums = [taps[0].apply(simd, &high), taps[1].apply(simd, &high)];
                let low = along::<S, SCALE>(simd, &row.low[product], x);
                sums[0] += round_off_16::<S>(taps[0].apply(simd, &low));
                sums[1] += round_off_16::<S>(taps[1].apply(simd, &low));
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
        let Some(taps) = (const { Taps::of_decimation(SCALE) }) else { return };
        let lanes = S::u32s::LEN;
        let mut wide = [0; TILE_WIDTH / 2];
        for at in (0..out.len().min(TILE_WIDTH / 2)).step_by(lanes) {
            let pairs = along::<S, SCALE>(simd, &self.smoothed[picture], 2 * at);
            round_off_16::<S>(taps.apply(simd, &pairs)).store_slice(&mut wide[at..][..lanes]);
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

/// The pairs of a window down some columns.
#[inline(always)]
fn down<S: Simd, const SCALE: usize>(
    simd: S,
    rows: &[&[u16; PAIRED]; MAX_PAIRS],
    at: usize,
) -> Pairs<S> {
    let mut pairs = [S::i16s::splat(simd, 0); MAX_PAIRS];
    for (pair, row) in pairs.iter_mut().zip(rows).take(radius(SCALE) + 1) {
        *pair = load::<S>(simd, *row, at).cast_signed();
    }
    pairs
}

/// The pairs of a window along a row.
#[inline(always)]
fn along<S: Simd, const SCALE: usize>(simd: S, row: &[u16; SPAN], at: usize) -> Pairs<S> {
    let row = &row[at..at + 2 * radius(SCALE) + S::u16s::LEN];
    let mut pairs = [S::i16s::splat(simd, 0); MAX_PAIRS];
    for (index, pair) in pairs.iter_mut().enumerate().take(radius(SCALE) + 1) {
        *pair = load::<S>(simd, row, 2 * index).cast_signed();
    }
    pairs
}

#[inline(always)]
fn high_limb(a: u16, b: u16) -> u16 {
    ((u32::from(a) * u32::from(b)) >> 16) as u16 ^ BIAS
}

/// (sum + 2¹⁵) >> 16 in column order. Sums less 2³¹ give samples less 2¹⁵.
#[inline(always)]
fn rounded_samples<S: Simd>([even, odd]: [S::u32s; 2]) -> S::u16s {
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
