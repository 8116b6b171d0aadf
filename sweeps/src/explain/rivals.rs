//! Other inputs, for when the given one does not decide: they tell rival sets of causes apart, and
//! a backend that can run on them gives more evidence.

use twinproof::{ClipPair, Format, MemoryPair, Spec};
use twinproof_fixtures::{Variation, resolve};
use twinproof_oracles::Replay;

use super::Meter;
use super::evidence::Surplus;
use super::probe::Probe;
use super::step::{Step, alterations};
use crate::backend::{Backend, Scores, evaluate};
use crate::text;

/// The fixtures are the first of these sizes that is in the domain, or else the input's own.
const SIZES: [(usize, usize); 3] = [(250, 138), (250, 218), (410, 266)];
const FRAMES: usize = 4;

#[derive(Default)]
pub struct Further<'a> {
    /// The rivals that are left, in their order.
    pub survivors: Vec<&'a [Step]>,
    /// For the first of them, from each input on which it gave the backend's values.
    pub evidence: Vec<Surplus>,
    pub told_apart_by: Option<String>,
    pub note: Option<String>,
}

fn fixture_names(spec: &Spec, own: Format) -> Vec<String> {
    let fits = |&(width, height): &(usize, usize)| {
        Format::new(width, height, own.layout(), own.depth()).is_ok_and(|f| spec.check(f).is_ok())
    };
    let (width, height) = SIZES.into_iter().find(fits).unwrap_or(own.plane_size(0));
    let depth = own.depth();
    let kinds =
        [("scene", depth), ("noise", depth), ("band", depth), ("noise", 16), ("extreme", depth)];
    let name =
        |(kind, depth)| format!("{kind}{depth}-{width}x{height}-{}-{FRAMES}f", own.layout().name());
    text::distinct(kinds.map(name))
}

/// Runs `rivals`, which all give the values of `given`, on fixtures, until one is left or they part.
pub fn compare<'a>(
    given: &Probe,
    rivals: &[&'a [Step]],
    live: Option<&Backend>,
    meter: &Meter,
    wants_evidence: bool,
) -> Further<'a> {
    let spec = given.spec;
    let mut further = Further { survivors: rivals.to_vec(), ..Further::default() };
    let (mut used, mut evidence) = (Vec::new(), Vec::new());
    for name in fixture_names(spec, given.clips().format()) {
        let is_open =
            further.survivors.len() > 1 || (wants_evidence && live.is_some() && used.len() < 2);
        if !is_open || (live.is_none() && further.told_apart_by.is_some()) || meter.is_spent() {
            break;
        }
        let fixture = resolve(&name, &Variation::default()).ok().and_then(|mut found| found.pop());
        let Some(clips) = fixture.and_then(|fixture| MemoryPair::load(&fixture).ok()) else {
            continue;
        };
        let Ok(reference) = evaluate(spec, &clips, &Replay::default()) else { continue };
        let shown =
            live.and_then(|backend| backend.run(spec, &clips as &dyn ClipPair, Some(1)).ok());
        let scores = shown.clone().unwrap_or_else(|| Scores::from(reference.values.clone()));
        let probe = Probe::new((spec, &clips), &scores, &reference.values, meter);
        let sets: Vec<_> = further.survivors.iter().map(|steps| alterations(steps)).collect();
        let outcomes = probe.outcomes(&sets);
        if outcomes.len() < sets.len() {
            break;
        }
        let agrees = |set: &[_]| shown.is_some() && probe.reproduces(set);
        // Where none agrees, this input has a cause of its own, and says nothing of the rivals.
        if sets.iter().any(|set| agrees(set)) {
            further.survivors.retain(|steps| agrees(&alterations(steps)));
            let weighed = further.survivors.iter().filter(|_| wants_evidence);
            evidence.extend(
                weighed.filter_map(|&steps| Some((steps, Surplus::of(&probe, steps, &[])?))),
            );
            used.push(name);
        } else if further.told_apart_by.is_none() && outcomes.iter().any(|o| *o != outcomes[0]) {
            further.told_apart_by = Some(name);
        }
    }
    evidence.retain(|(steps, _)| further.survivors.first() == Some(steps));
    further.evidence = evidence.into_iter().map(|(_, surplus)| surplus).collect();
    further.told_apart_by.take_if(|_| further.survivors.len() == 1);
    further.note = (!used.is_empty())
        .then(|| format!("the causes also give the backend's values on {}", text::list(used)));
    further
}
