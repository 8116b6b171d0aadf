//! The recursive filter, bounded as a whole stage. `docs/features/ssimulacra2.md` has the proof.
//!
//! Ball operations would more than double the radius at each step. But the filter is linear, so
//! only the midpoints recur, and each error reaches the output through an impulse response.

use std::array::from_fn;

use super::{Ball, Balls, SLACK};
use crate::number::precision::TINY;
use crate::number::tier::Midpoint;
use crate::number::{Cosine, F32, Precision, Recurrence, SPAN};

/// A value for each residue of a step or an age, modulo [`SPAN`].
type Cycle = [f64; SPAN];

/// Upper bounds on the sizes of the impulse responses, over a given number of steps.
#[derive(Clone, Copy)]
struct Responses {
    /// From a rounding inside the first cosine to that cosine, by age. Its size nearly repeats.
    echo: Cycle,
    /// The greatest that each cosine's echo can be, and the greatest of those.
    amplitudes: [f64; 3],
    ceiling: f64,
    /// From an input to the output, at the ages before the delayed input cancels it.
    window: Cycle,
    /// The window at age 0, which [`Self::seen_from`] takes out of it.
    newest: f64,
    /// From an input to the output, summed over all later ages: it does not quite cancel.
    tail: f64,
    /// From an input to the cosines, summed over them and over all ages.
    passage: f64,
}

impl Responses {
    fn new(cosines: [Cosine; 3], steps: usize) -> Self {
        assert!(cosines.iter().all(|c| c.gain.abs() <= 0.5 && c.feedback.abs() < 2.0));
        // With feedback = 2·cos ω, the echo at age j is sin((j + 1)·ω) / sin ω.
        let amplitude = |c: Cosine| 2.0 / (4.0 - f64::from(c.feedback).powi(2)).sqrt();
        // It outweighs the roundings of sums with one term for each step, here and in the lanes.
        let slack = SLACK + 4.0 * steps as f64 * f64::EPSILON;
        let amplitudes = cosines.map(|cosine| amplitude(cosine) * slack);
        let ceiling = amplitudes.into_iter().fold(0.0, f64::max);
        // Each step below errs by under 8u·ceiling, and that echoes by at most the ceiling.
        let slip = 8.0 * f64::UNIT * ceiling * ceiling * steps as f64;

        let zeros = [0.0; SPAN];
        let mut all = Self {
            echo: zeros,
            amplitudes,
            ceiling,
            window: zeros,
            newest: 0.0,
            tail: 0.0,
            passage: 0.0,
        };
        let (mut recent, mut states) = ([zeros; 3], [[1.0f64, 0.0]; 3]);
        for age in 0..steps {
            let (slot, mut combined) = (age % SPAN, 0.0);
            all.echo[slot] = all.echo[slot].max((states[0][0].abs() + slip) * slack);
            for (k, cosine) in cosines.iter().enumerate() {
                let [echo, before] = states[k];
                states[k] = [f64::from(cosine.feedback) * echo - before, echo];
                let delayed = std::mem::replace(&mut recent[k][slot], echo);
                let response = f64::from(cosine.gain) * (echo + delayed);
                all.passage += (response.abs() + 2.0 * slip) * slack;
                combined += response;
            }
            *all.window.get_mut(age).unwrap_or(&mut all.tail) +=
                (combined.abs() + 6.0 * slip) * slack;
        }
        all
    }

    /// Indexed by the slot of an earlier step, as seen from the step in `slot`.
    fn seen_from(self, slot: usize) -> Self {
        let turned = |by_age: Cycle| from_fn(|earlier| by_age[(slot + SPAN - earlier) % SPAN]);
        let mut window: Cycle = turned(self.window);
        let newest = std::mem::take(&mut window[slot]);
        Self { echo: turned(self.echo), window, newest, ..self }
    }
}

#[derive(Clone, Copy)]
struct Lane<T> {
    inputs: [T; SPAN],
    input_errors: Cycle,
    /// Each cosine one step ago, then two.
    earlier: [[T; 2]; 3],
    /// The bounds on the first cosine's roundings so far, summed by slot, and in all.
    roundings: Cycle,
    all_roundings: f64,
    /// The echoes of the other two cosines' roundings, each taken at its amplitude: they are small.
    minor_echoes: f64,
    /// The sizes of all the results so far, which bound the midpoints' own slips.
    all_sizes: f64,
    worst_radius: f64,
    worst_error: f64,
}

pub(super) struct BallRecurrence<T> {
    /// Each cosine's gain and feedback.
    coefficients: [[T; 2]; 3],
    responses: Responses,
    lanes: Vec<Lane<T>>,
    slot: usize,
}

impl<T: Midpoint> BallRecurrence<T> {
    pub(super) fn new(cosines: [Cosine; 3], lanes: usize, steps: usize) -> Self {
        let zero = T::from_f64(0.0);
        let at_rest = Lane {
            inputs: [zero; SPAN],
            input_errors: [0.0; SPAN],
            earlier: [[zero; 2]; 3],
            roundings: [0.0; SPAN],
            minor_echoes: 0.0,
            all_roundings: 0.0,
            all_sizes: 0.0,
            worst_radius: 0.0,
            worst_error: 0.0,
        };
        Self {
            coefficients: cosines.map(|c| [c.gain, c.feedback].map(|x| T::from_f64(x.into()))),
            responses: Responses::new(cosines, steps),
            lanes: vec![at_rest; lanes],
            slot: 0,
        }
    }
}

impl<T: Midpoint, const K: usize> Recurrence<Balls<T, K>> for BallRecurrence<T> {
    fn step(&mut self, mut values: Vec<F32<Balls<T, K>>>) -> Vec<F32<Balls<T, K>>> {
        let responses = self.responses.seen_from(self.slot);
        for (lane, value) in self.lanes.iter_mut().zip(&mut values) {
            value.0 = lane.step(value.0, self.slot, &self.coefficients, &responses);
        }
        self.slot = (self.slot + 1) % SPAN;
        values
    }
}

impl<T: Midpoint> Lane<T> {
    #[inline]
    fn step<const K: usize>(
        &mut self,
        input: Ball<T, K>,
        slot: usize,
        coefficients: &[[T; 2]; 3],
        responses: &Responses,
    ) -> Ball<T, K> {
        let size = |x: T| x.approximate().abs();
        self.worst_radius = greater(self.worst_radius, input.radius());
        self.worst_error = greater(self.worst_error, input.error[0]);
        // This step's entries are added apart, so that no wide load waits for a narrow store.
        let earlier_error =
            weigh(&responses.window, &self.input_errors) + weigh(&responses.echo, &self.roundings);
        self.input_errors[slot] = input.error[0];
        let pair = std::mem::replace(&mut self.inputs[slot], input.mid).add(input.mid).0;

        let mut sizes = [[0.0; 4]; 3];
        for (k, &[gain, feedback]) in coefficients.iter().enumerate() {
            let [last, before] = self.earlier[k];
            let (fed, fed_back) = (gain.mul(pair).0, feedback.mul(last).0);
            let partial = fed.add(fed_back).0;
            let next = partial.add(before.neg()).0;
            self.earlier[k] = [next, last];
            sizes[k] = [size(fed), size(fed_back), size(partial), size(next)];
        }
        let cosine_sizes: [f64; 3] =
            from_fn(|k| (sizes[k][0] + sizes[k][1]) + (sizes[k][2] + sizes[k][3]));
        let step_size = (size(pair) + cosine_sizes[0]) + (cosine_sizes[1] + cosine_sizes[2]);
        let first_two = self.earlier[0][0].add(self.earlier[1][0]).0;
        let mid = first_two.add(self.earlier[2][0]).0;

        // The radius holds for each cosine and for their total, at this step and all before it.
        // Both the pair's slip and the total's are within twice the sizes' share.
        self.all_sizes += step_size + 32.0 * TINY / T::SLIP;
        let radius = responses.passage * self.worst_radius
            + 4.0 * responses.ceiling * T::SLIP * self.all_sizes;
        // No cosine was evaluated further than `drift` from its midpoint, so no result of this step
        // is further than `near` from its own.
        let drift = radius
            + responses.passage * self.worst_error
            + responses.ceiling * self.all_roundings
            + self.minor_echoes;
        let near = 4.0 * (drift + self.worst_radius + self.worst_error)
            + 8.0 * (f32::UNIT * step_size + f32::UNDERFLOW);

        let pair_size = size(pair) + near;
        let of_pair = |k: usize| size(coefficients[k][0]) * pair_size;
        let rounding =
            sizes[0].iter().fold(f32::UNIT * of_pair(0), |sum, x| sum + f32::half_ulp(x + near));
        self.roundings[slot] += rounding;
        self.all_roundings += rounding;
        for (k, cosine_size) in cosine_sizes.into_iter().enumerate().skip(1) {
            let all_sizes = of_pair(k) + cosine_size + 4.0 * near;
            self.minor_echoes +=
                responses.amplitudes[k] * (f32::UNIT * all_sizes + 4.0 * f32::UNDERFLOW);
        }
        let of_total = f32::UNIT * (size(first_two) + size(mid) + 8.0 * near);
        let of_inputs = responses.newest * input.error[0] + responses.tail * self.worst_error;
        let error = earlier_error
            + of_inputs
            + responses.echo[slot] * rounding
            + self.minor_echoes
            + of_total;

        match self.all_sizes + 4.0 * near <= f32::LARGEST {
            true => Ball::new(mid, radius * SLACK, [error * SLACK; K], false),
            false => Ball::unbounded(mid, radius * SLACK, false),
        }
    }
}

/// `f64::max` without its cost of looking for NaN.
#[inline(always)]
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// A dot product in two halves, which vectorises.
#[inline(always)]
fn weigh(weights: &Cycle, values: &Cycle) -> f64 {
    let mut halves = [0.0; 2];
    for index in 0..SPAN {
        halves[index % 2] += weights[index] * values[index];
    }
    halves[0] + halves[1]
}
