use super::*;
use crate::Level;
use crate::cpu::level::{Isa, vectorized};

const LONGEST: usize = 4096;

#[inline(always)]
fn top_sum<S: Simd>(simd: S, plane: &mut Plane, values: &[f32], count: usize) -> f64 {
    let (mut strip, lanes) = (Sparse::new(0), S::i16s::LEN);
    for (index, vector) in values.chunks(lanes).enumerate() {
        if vector.iter().any(|&value| value > 0.0) {
            strip.positions.push((index * lanes) as u32);
            strip.values.extend(vector);
        }
    }
    strip.values.resize(strip.positions.len() * lanes, 0.0);
    plane.write(simd, &strip);
    plane.take_top_sum(simd, values.len(), count)
}

#[test]
fn gives_the_sum_of_the_plain_find() {
    let mut state = 1u32;
    let mut random = |below: usize| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 8) as usize % below
    };
    let (mut plane, mut order_matters) = (Plane::new(LONGEST), 0);
    for case in 0..2000 {
        // Runs of values that take the sum past 2²⁹, of small ones, of ties and of zeros.
        let (length, mut values) = (1 + random(LONGEST), Vec::new());
        while values.len() < length {
            let (kind, run) = (random(2 + case % 8), 1 + random(1 << (case % 9)));
            values.extend((0..run).map(|_| match kind {
                0 => 0.5 + random(1 << 24) as f32,
                1 => 0.5 + random(1 << 24) as f32 / (1 << 22) as f32,
                3 => 7.0,
                _ => 0.0,
            }));
        }
        values.truncate(length);
        let (count, mut order) = (1 + random(length), values.clone());
        find_with(&mut order, count, |_, open, _| open);
        let top = order[..count].iter().map(|&value| f64::from(value));
        let expected: f64 = top.clone().sum();
        order_matters += usize::from(expected != top.rev().sum::<f64>());
        for isa in Level::ALL.iter().filter_map(|&level| Isa::detect(level)) {
            let sum = vectorized!(isa, simd => top_sum(simd, &mut plane, &values, count));
            assert_eq!(sum, expected, "case {case}, {isa:?}");
            assert!(plane.blocks.as_flattened().iter().all(|&value| value == 0.0), "case {case}");
        }
    }
    assert!(order_matters > 200, "the order matters in only {order_matters} cases");
}
