//! The census of a binary32 function of one argument, on every input.

use std::ops::Range;
use std::sync::Mutex;

use rayon::prelude::*;
use twinproof::Result;

use super::expansion::{Group, RUN};
use super::reference::Reference;
use super::truth::Truth;
use super::{Function, Routine, Tally, call};
use crate::Library;

/// Enough inputs in one call to hide a device's latency.
const RUNS_IN_BATCH: usize = 32;

/// Tries each routine on every input between the ends of `range`, or without one on all 2³².
/// `progress` hears the fraction of the work that each step adds.
pub fn exhaust(
    function: Function,
    range: Option<[f32; 2]>,
    routines: &[Routine<f32>],
    progress: &(dyn Fn(f64) + Sync),
) -> Result<Vec<Tally>> {
    assert!(!function.is_binary());
    let groups = Group::all(function);
    let all = Mutex::new(vec![Tally::default(); routines.len()]);
    let lock = || all.lock().expect("a routine panicked");
    groups.iter().par_bridge().try_for_each(|group| -> Result<()> {
        // Knowing the largest error so far spares most of the work on correct results.
        let fresh = |known: &Tally| Tally { worst: known.worst, ..Tally::default() };
        let mut tallies: Vec<_> = lock().iter().map(fresh).collect();
        vectorised(
            #[inline(always)]
            || count_group(function, group, range, routines, &mut tallies),
        )?;
        lock().iter_mut().zip(&tallies).for_each(|(tally, more)| tally.merge(more));
        progress(1.0 / groups.len() as f64);
        Ok(())
    })?;
    let mut tallies = lock().clone();
    for worst in tallies.iter_mut().flat_map(|tally| &mut tally.worst) {
        worst.ulps = Truth::new(function, worst.arguments).error::<f32>(worst.result);
    }
    Ok(tallies)
}

/// Does inlined `work` with wider vectors where the processor has them. No result changes.
#[inline(always)]
fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        #[expect(unsafe_code, reason = "the instruction set is chosen at run time")]
        // SAFETY: the processor has AVX2.
        return unsafe { with_avx2(work) };
    }
    work()
}

#[inline(always)]
fn count_group(
    function: Function,
    group: &Group,
    range: Option<[f32; 2]>,
    routines: &[Routine<f32>],
    tallies: &mut [Tally],
) -> Result<()> {
    let runs = group.runs().into_iter().map(|first| (first, inside(first, range)));
    let runs: Vec<_> = runs.filter(|(_, part)| !part.is_empty()).collect();
    if runs.is_empty() {
        return Ok(());
    }
    let [p, q] = group.table();
    let mut reference = Reference::new(function);
    let (mut inputs, mut results) = (Vec::new(), vec![Vec::new(); routines.len()]);
    let is_batched = routines.iter().any(|routine| matches!(routine, Routine::Batch(_)));
    for batch in runs.chunks(if is_batched { RUNS_IN_BATCH } else { 1 }) {
        inputs.clear();
        for (first, part) in batch {
            inputs.extend(part.clone().map(|k| f32::from_bits(first + k as u32)));
        }
        for (routine, results) in routines.iter().zip(&mut results) {
            match routine {
                Routine::Linked(Library::Host) => call_host(function, &inputs, results),
                _ => call(routine, function, [&inputs, &[]], results)?,
            }
        }
        let mut done = 0;
        for (first, part) in batch {
            let here = done..done + part.len();
            let (x, table) = (&inputs[here.clone()], [&p[part.clone()], &q[part.clone()]]);
            reference.compute(group.expansion(*first), table, x);
            for (tally, results) in tallies.iter_mut().zip(&results) {
                reference.count(x, &results[here.clone()], tally);
            }
            done = here.end;
        }
    }
    Ok(())
}

/// As [`call`], with the function chosen outside the loop: the calls are most of a census's time.
#[inline(never)]
fn call_host(function: Function, x: &[f32], results: &mut Vec<f32>) {
    results.clear();
    match function {
        Function::Log => results.extend(x.iter().map(|x| x.ln())),
        Function::Log2 => results.extend(x.iter().map(|x| x.log2())),
        Function::Log10 => results.extend(x.iter().map(|x| x.log10())),
        Function::Exp => results.extend(x.iter().map(|x| x.exp())),
        Function::Sin => results.extend(x.iter().map(|x| x.sin())),
        Function::Cos => results.extend(x.iter().map(|x| x.cos())),
        Function::Pow | Function::Atan2 => unreachable!("it takes two arguments"),
    }
}

/// The part of a run that lies in `range`. A run is monotonic, so that part is contiguous.
fn inside(first: u32, range: Option<[f32; 2]>) -> Range<usize> {
    let Some([least, greatest]) = range else { return 0..RUN };
    let at = |k: usize| f32::from_bits(first + k as u32);
    let (start, end) = (at(0), at(RUN - 1));
    if start.max(end) < least || start.min(end) > greatest || start.is_nan() {
        return 0..0;
    }
    let holds = |&k: &usize| (least..=greatest).contains(&at(k));
    (0..RUN).find(holds).zip((0..RUN).rfind(holds)).map_or(0..0, |(start, last)| start..last + 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::census::Worst;

    /// Correct but on every seventh input, where it is up to three numbers off.
    fn spoiled(function: Function, x: f32) -> f32 {
        let result = function.call(Library::Correct, x, 0.0);
        let steps =
            if x.to_bits().is_multiple_of(7) { (x.to_bits() / 7 % 7) as i32 - 3 } else { 0 };
        f32::from_bits(result.to_bits().wrapping_add_signed(steps))
    }

    #[test]
    fn the_short_cuts_agree_with_mpfr_on_every_input() {
        let pi = std::f32::consts::PI;
        let centres =
            [1e-41, 1.1754944e-38, 2f32.powi(-24), 0.75, 1.0, pi, 88.72284, 103.97, 128.0, 3e30];
        for function in Function::ALL.into_iter().filter(|function| !function.is_binary()) {
            for centre in centres.into_iter().flat_map(|x| [x, -x]) {
                let inputs =
                    || (centre.to_bits() - 150..centre.to_bits() + 150).map(f32::from_bits);
                let mut slow = Tally::default();
                for x in inputs() {
                    let (arguments, result) = ([x.into(), 0.0], spoiled(function, x).into());
                    let truth = Truth::new(function, arguments);
                    if !twinproof::Values::same_bits(truth.rounded::<f32>(), result) {
                        slow.note_misrounded(Worst {
                            ulps: truth.error::<f32>(result),
                            arguments,
                            result,
                        });
                    }
                }
                let range = [f32::min, f32::max].map(|pick| inputs().reduce(pick).unwrap());
                let routine = Routine::Batch(Box::new(move |x, _| {
                    Ok(x.iter().map(|&x| spoiled(function, x)).collect())
                }));
                let fast = &exhaust(function, Some(range), &[routine], &|_| ()).unwrap()[0];
                let place = format!("{function:?} at {centre}: {fast:?} for {slow:?}");
                assert_eq!((fast.inputs, fast.misrounded()), (300, slow.misrounded()), "{place}");
                let (a, b) = (fast.largest(), slow.largest());
                assert!(a == b || (a - b).abs() < 2f64.powi(-19), "{place}");
            }
        }
    }
}
