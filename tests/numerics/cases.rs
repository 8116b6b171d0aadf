//! The specs, clips and backends that the tests are made from.

#[path = "../../kernels/tests/shared/cases.rs"]
mod shared;

use twinproof::{ClipPair, Spec, Values};
use twinproof_kernels::{Cpu, Level};
use twinproof_oracles::{Evaluation, Replay, evaluate};

pub use shared::*;

pub fn reference(spec: &Spec, clips: &dyn ClipPair) -> Evaluation {
    evaluate(spec, clips, &Replay::default()).unwrap_or_else(|error| panic!("{spec}: {error}"))
}

/// Every level that this processor has, with each of `threads`.
pub fn cpus(threads: &[usize]) -> Vec<(String, Cpu)> {
    let levels = Level::ALL.iter().filter(|level| level.is_present());
    let pairs = levels.flat_map(|&level| threads.iter().map(move |&threads| (level, threads)));
    pairs
        .map(|(level, threads)| {
            (format!("cpu:{level} on {threads} threads"), Cpu::new(level, threads).unwrap())
        })
        .collect()
}

/// Fails unless each of `cpus` gives `expected`.
pub fn cpus_give(
    cpus: &[(String, Cpu)],
    spec: &Spec,
    clips: &dyn ClipPair,
    expected: &Values,
) -> Result<(), String> {
    cpus.iter().try_for_each(|(name, cpu)| {
        let found =
            cpu.extractor(spec, clips.format()).and_then(|extractor| extractor.score(clips));
        let found = found.map_err(|error| format!("{name}: {error}"))?;
        difference(&found, expected)
            .map_or(Ok(()), |difference| Err(format!("{name}: {difference}")))
    })
}

/// Fails unless the definition and each of `cpus` give libvmaf's `expected` values.
pub fn all_give(
    cpus: &[(String, Cpu)],
    spec: &Spec,
    clips: &dyn ClipPair,
    expected: &Values,
) -> Result<(), String> {
    match difference(&reference(spec, clips).values, expected) {
        Some(difference) => Err(format!("scalar: {difference}")),
        None => cpus_give(cpus, spec, clips, expected),
    }
}
