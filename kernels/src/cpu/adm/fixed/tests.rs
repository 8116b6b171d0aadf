//! The shortcuts of the fixed-point stages against plain 64-bit arithmetic, at every level.

use fearless_simd::prelude::*;

use super::decouple::{self, GainLimit, SMALL};
use crate::cpu::Level;
use crate::cpu::adm::rows::MARGIN;
use crate::cpu::level::{Isa, vectorized};

const LARGEST_COEFFICIENT: i32 = 2_104_000_000;

fn levels() -> impl Iterator<Item = Isa> {
    Level::ALL.iter().copied().filter_map(Isa::detect)
}

/// Values of both signs and every size, with the powers of two and their neighbours.
fn coefficients() -> Vec<i32> {
    let edges = (0..31).flat_map(|bit| [-1, 0, 1].map(|step| (1 << bit) + step));
    let spread = (0..200).map(|step| (f64::from(LARGEST_COEFFICIENT) * 0.9_f64.powi(step)) as i32);
    edges.chain(spread).flat_map(|x| [x, -x]).collect()
}

fn plain_restored(o: i32, t: i32, gain_limit: Option<f64>) -> i32 {
    let (o, t) = (i64::from(o), i64::from(t));
    if o == 0 {
        return 0;
    }
    let dropped = (o.abs().ilog2() + 1).saturating_sub(15);
    let leading = (o.abs() + ((1 << dropped) >> 1)) >> dropped;
    let product = (1 << 30) / leading * t * o.signum();
    let k = ((product + (1 << (14 + dropped))) >> (15 + dropped)).clamp(0, 1 << 15);
    let kept = ((k * o + (1 << 14)) >> 15) as f64;
    match gain_limit {
        Some(limit) if k * o > 0 => (kept * limit).min(t as f64) as i32,
        Some(limit) if k * o < 0 => (kept * limit).max(t as f64) as i32,
        _ => kept as i32,
    }
}

#[test]
fn every_reciprocal_is_the_floor() {
    for isa in levels() {
        for n in SMALL..=1 << 15 {
            assert_eq!(vectorized!(isa, simd => reciprocal(simd, n)), (1 << 30) / n, "{isa:?}");
        }
    }
}

#[inline(always)]
fn reciprocal<S: Simd>(simd: S, n: i32) -> i32 {
    decouple::reciprocals_q30(simd, [S::i32s::splat(simd, n); 3])[0][0]
}

#[test]
fn the_restored_part_matches_plain_arithmetic() {
    let all = coefficients();
    let mixed = all.iter().flat_map(|&o| all.iter().map(move |&t| [o, t]));
    // The shortcut for small coefficients has least room at its limit.
    let limit =
        (SMALL - 4..SMALL + 2).flat_map(|m| (0..m + 2).flat_map(move |u| [[m, u], [-m, -u]]));
    let pairs: Vec<_> = mixed.chain(limit).collect();
    for gain_limit in [None, Some(1.0), Some(1.2), Some(99.9), Some(100.0)] {
        let limit = GainLimit::new(gain_limit.unwrap_or(2.0));
        for isa in levels() {
            for &[o, t] in &pairs {
                let found =
                    vectorized!(isa, simd => restored(simd, [o, t], gain_limit.is_some(), limit));
                assert_eq!(
                    found,
                    plain_restored(o, t, gain_limit),
                    "o {o}, t {t}, {gain_limit:?}, {isa:?}"
                );
            }
        }
    }
}

#[inline(always)]
fn restored<S: Simd>(simd: S, [o, t]: [i32; 2], is_aligned: bool, limit: GainLimit) -> i32 {
    let aligned = S::mask32s::splat(simd, is_aligned);
    let mut pair = [[S::i32s::splat(simd, o); 3], [S::i32s::splat(simd, t); 3]];
    let alone = decouple::restore(simd, pair, aligned, limit)[0][0];
    // A large coefficient in any band takes the small ones through the general path too.
    pair[0][2] = S::i32s::splat(simd, LARGEST_COEFFICIENT);
    assert_eq!(decouple::restore(simd, pair, aligned, limit)[0][0], alone, "o {o}, t {t}");
    alone
}

#[test]
fn the_angle_test_is_right_where_binary32_is_in_doubt() {
    let mut columns = Vec::new();
    for (index, length) in coefficients().into_iter().enumerate() {
        let point = |angle: f64| [angle.cos(), angle.sin()].map(|c| (c * f64::from(length)) as i32);
        for step in -100..100 {
            let apart = (1.0 + f64::from(step) * 1e-4).to_radians();
            columns.push([point(index as f64), point(index as f64 + apart)].concat());
        }
    }
    columns.truncate(columns.len() / MARGIN * MARGIN);
    let [oh, ov, th, tv] =
        [0, 1, 2, 3].map(|row| columns.iter().map(|c| c[row]).collect::<Vec<_>>());
    for isa in levels() {
        let mut aligned = vec![0; columns.len()];
        vectorized!(isa, simd => decouple::compare_angles(simd, [&oh, &ov], [&th, &tv], &mut aligned));
        for (c, aligned) in columns.iter().zip(aligned) {
            let expected = decouple::is_aligned([c[0], c[1]], [c[2], c[3]]);
            assert_eq!(aligned, -i32::from(expected), "{c:?}, {isa:?}");
        }
    }
}
