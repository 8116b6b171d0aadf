//! A twin against the CPU extractor, which other tests hold to the definition.

use std::sync::LazyLock;

use twinproof::claim::{Claim, Ground};
use twinproof::trace::{TermValue, Trace};
use twinproof::{ClipPair, Extractor, MemoryPair, Result, Spec, Values};
use twinproof_kernels::{Cpu, Gpu, Level};

use crate::cases::difference;

pub static CPU: LazyLock<Cpu> = LazyLock::new(|| Cpu::new(Level::best(), 1).unwrap());

/// Another math library need not give the CPU's bits, and the proved bound is the sweep's to apply.
/// Here such a twin only has to pass the usual gate for a port.
const USUAL_GATE: f64 = 1e-4;

pub fn uses_other_libm(claim: &Claim) -> bool {
    claim.sites.iter().any(|&(_, ground)| ground == Ground::OtherLibm)
}

/// Fails unless the twin's values are the CPU's.
pub fn values_match(gpu: &Gpu, spec: &Spec, clips: &MemoryPair) -> Result<(), String> {
    let found = gpu.extractor(spec, clips.format()).and_then(|twin| twin.score(clips));
    are_the_cpus(gpu, spec, clips, &found.map_err(|error| error.to_string())?)
}

/// Fails unless `found`, which came from `gpu`, are the CPU's values.
pub fn are_the_cpus(
    gpu: &Gpu,
    spec: &Spec,
    clips: &MemoryPair,
    found: &Values,
) -> Result<(), String> {
    let expected = CPU.extractor(spec, clips.format()).unwrap().score(clips).unwrap();
    let is_excused = || uses_other_libm(&gpu.claim(spec).unwrap()) && are_near(found, &expected);
    difference(found, &expected).filter(|_| !is_excused()).map_or(Ok(()), Err)
}

fn are_near(found: &Values, expected: &Values) -> bool {
    let is_near = |(&a, &b): (&f64, &f64)| {
        is_same(a, b) || (b.is_finite() && (a - b).abs() <= USUAL_GATE * b.abs().max(1.0))
    };
    found.iter().count() == expected.iter().count()
        && expected.iter().all(|(key, expected)| {
            let (found, expected) = (found.get(key).map(|s| s.as_slice()), expected.as_slice());
            found.is_some_and(|f| f.len() == expected.len() && f.iter().zip(expected).all(is_near))
        })
}

/// The same bits, or both NaN.
pub fn is_same(a: f64, b: f64) -> bool {
    a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
}

/// The last frame's terms, and the values. Only that frame is traced, so it follows some in flight.
pub fn traced(mut extractor: Box<dyn Extractor>, clips: &MemoryPair) -> Result<(Trace, Values)> {
    let (last, earlier) = clips.frames().split_last().unwrap();
    earlier.iter().try_for_each(|(reference, distorted)| extractor.push(reference, distorted))?;
    Ok((extractor.push_traced(&last.0, &last.1)?, extractor.finish()?))
}

/// Fails unless the twin shows some terms, each of them the CPU's, and ends in the CPU's values.
pub fn traces_match(gpu: &Gpu, spec: &Spec, clips: &MemoryPair) -> Result<(), String> {
    let found = gpu.extractor(spec, clips.format()).and_then(|twin| traced(twin, clips));
    let (trace, values) = found.map_err(|error| error.to_string())?;
    let (expected, _) = traced(CPU.extractor(spec, clips.format()).unwrap(), clips).unwrap();
    if trace.terms.is_empty() {
        return Err("it shows no terms".to_owned());
    }
    let is_exact = !uses_other_libm(&gpu.claim(spec).unwrap());
    for (name, term) in &trace.terms {
        let expected = expected.get(name).ok_or(format!("the CPU has no term {name}"))?;
        if let Some(difference) = term_difference(term, expected).filter(|_| is_exact) {
            return Err(format!("the term {name} differs: {difference}"));
        }
    }
    are_the_cpus(gpu, spec, clips, &values).map_err(|why| format!("when traced, {why}"))
}

pub fn term_difference(found: &TermValue, expected: &TermValue) -> Option<String> {
    macro_rules! grids {
        ($a:ident, $b:ident, $same:expr) => {{
            let [shape, wanted] = [$a, $b].map(|grid| (grid.width, grid.values.len()));
            if shape != wanted {
                return Some(format!("its width and area are {shape:?}, not {wanted:?}"));
            }
            let at = $a.values.iter().zip(&$b.values).position(|(&a, &b)| !$same(a, b))?;
            let (x, y) = (at % $a.width, at / $a.width);
            Some(format!("at ({x}, {y}) it is {:?}, not {:?}", $a.values[at], $b.values[at]))
        }};
    }
    match (found, expected) {
        (TermValue::Reals(a), TermValue::Reals(b)) => grids!(a, b, is_same),
        (TermValue::Integers(a), TermValue::Integers(b)) => grids!(a, b, |a, b| a == b),
        (TermValue::Real(a), TermValue::Real(b)) if is_same(*a, *b) => None,
        (TermValue::Integer(a), TermValue::Integer(b)) if a == b => None,
        _ => {
            Some(format!("it is {:.60}, not {:.60}", format!("{found:?}"), format!("{expected:?}")))
        }
    }
}

/// Fails unless `claim` gives a ground of the right kind for each site that the CPU's claim has.
pub fn claim_matches(claim: &Claim, spec: &Spec) -> Result<(), String> {
    let kind = |ground| match ground {
        Ground::IntegerSum => "an integer sum",
        Ground::ExactSum | Ground::GuardedSum | Ground::OrderedSum => "a float sum",
        Ground::HostLibm | Ground::ProvedLibm | Ground::OtherLibm => "a libm call",
    };
    let cpus = CPU.claim(spec).unwrap();
    let mut sites = cpus.sites.iter().chain(&claim.sites).map(|(site, _)| site);
    sites.try_for_each(|site| match [claim, &cpus].map(|claim| claim.ground(site).map(kind)) {
        [found, expected] if found == expected => Ok(()),
        [found, expected] => Err(format!("{site} is claimed as {found:?}, not {expected:?}")),
    })
}
