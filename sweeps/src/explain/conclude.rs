//! Decides how sure a search's findings are, and words them as causes.

use twinproof_oracles::alter::{Alteration, Change};

use super::evidence::Surplus;
use super::probe::Probe;
use super::search::{CLEAR_BITS, Probes, Search};
use super::step::{Step, alterations};
use super::{Cause, Explanation, Meter, Status, rivals};
use crate::backend::{Backend, Precision};
use crate::text;

/// The surplus that makes all the bits `reproduced`: a wrong set would have one chance in 32.
const SURE_BITS: f64 = 5.0;
/// The surplus that each step of such a set needs, given the others; and that which makes all the
/// bits of a single step worth reporting as `partial`.
const STEP_BITS: f64 = 2.5;
/// A smaller share of the gap says nothing of where the rest comes from.
const LEAST_SHARE: f64 = 0.2;
/// A longer clip is weighed on some of its frames.
const MOST_WEIGHED_FRAMES: usize = 200;
const MOST_LISTED: usize = 8;
const MOST_WEIGHED_LEADS: usize = 6;

/// Fills in the status and the causes, and returns those as alterations.
pub fn fill(
    explanation: &mut Explanation,
    search: &Search,
    probes: Probes,
    live: Option<&Backend>,
    meter: &Meter,
) -> Vec<Alteration> {
    let mut matches: Vec<&[Step]> =
        search.matches.iter().map(Vec::as_slice).take(MOST_LISTED).collect();
    let weigh = |steps: &[Step]| {
        let some = Surplus::of(probes.wide, steps, search.trials())?;
        let has_more = (probes.wide.frames.len() + 1..=MOST_WEIGHED_FRAMES)
            .contains(&probes.whole.frames.len());
        match has_more && !some.is_sure() {
            true => Surplus::of(probes.whole, steps, search.trials()),
            false => Some(some),
        }
    };
    // Of two wordings, the one with fewer rivals may be sure where the simpler is not.
    if let Some(sure) = matches.iter().position(|steps| weigh(steps).is_some_and(|s| s.is_sure())) {
        matches[..=sure].rotate_right(1);
    }
    let mut surplus = matches.first().and_then(|steps| weigh(steps));
    if let Some(own) = &surplus
        && (matches.len() > 1 || !own.is_sure())
    {
        let further = rivals::compare(probes.whole, &matches, live, meter, !own.is_sure());
        explanation.told_apart_by = further.told_apart_by;
        explanation.notes.extend(further.note);
        matches = further.survivors;
        surplus = matches.first().and_then(|steps| Some(weigh(steps)?.plus(&further.evidence)));
    }

    let shows_bits = probes.whole.scores.precision == Precision::Full;
    // A faint match is only worth naming if the search ended, and found no match of another class.
    let class = |steps: &[Step]| alterations(steps).first().map(Alteration::cause);
    let is_unrivalled = |steps: &[Step]| {
        !search.was_cut_short && search.matches.iter().all(|other| class(other) == class(steps))
    };
    let chosen = match (matches.first(), surplus) {
        (Some(&steps), Some(surplus))
            if surplus.is_sure()
                || (steps.len() == 1 && surplus.whole >= STEP_BITS && is_unrivalled(steps)) =>
        {
            let is_sure = surplus.is_sure();
            explanation.status =
                if is_sure && shows_bits { Status::Reproduced } else { Status::Partial };
            let few = "the causes give every value, but too few differ to rule out chance: use more frames";
            explanation.notes.extend((!is_sure).then(|| few.to_owned()));
            let others =
                matches[1..].iter().map(|steps| causes(probes.wide, &alterations(steps), 1.0));
            explanation.alternatives = others.collect();
            Some((alterations(steps), surplus.whole))
        }
        _ => {
            explanation.leads = matches.iter().map(|steps| spelled(&alterations(steps))).collect();
            let best = best_part(search, probes);
            explanation.status = if best.is_some() { Status::Partial } else { Status::Unexplained };
            best
        }
    };

    if search.was_cut_short {
        let rest = if matches.is_empty() { "candidates" } else { "rivals" };
        explanation
            .notes
            .push(format!("the time or the replays ran out before all the {rest} were tried"));
    }
    if search.matches.is_empty() {
        let counts =
            search.tried.iter().map(|(class, count)| format!("{} ({count})", class.name()));
        let tried = format!("as the whole cause, each single change tried: {}", text::list(counts));
        explanation.ruled_out.extend((!search.tried.is_empty()).then_some(tried));
    }
    let Some((found, bits)) = chosen else { return Vec::new() };
    let share = probes.whole.outcome(&found).map_or(0.0, |outcome| probes.whole.share(&outcome));
    explanation.causes = causes(probes.wide, &found, share.max(0.0));
    if found.iter().any(|alteration| matches!(alteration.change, Change::Widen(_))) {
        let wraps =
            "the reference is the side that loses the value; the oracle takes its wrap as defined";
        explanation.notes.push(wraps.to_owned());
    }
    explanation.evidence_bits = Some((bits * 10.0).round() / 10.0);
    found
}

impl Surplus {
    pub(super) fn is_sure(&self) -> bool {
        self.whole >= SURE_BITS && self.steps.iter().all(|&bits| bits >= STEP_BITS)
    }

    fn plus(mut self, more: &[Self]) -> Self {
        for more in more {
            self.whole += more.whole;
            self.steps.iter_mut().zip(&more.steps).for_each(|(own, more)| *own += more);
        }
        self
    }
}

pub fn spelled(alterations: &[Alteration]) -> String {
    alterations.iter().map(ToString::to_string).collect::<Vec<_>>().join("+")
}

/// The set that best accounts for a part of the gap, each of its steps clearly.
fn best_part(search: &Search, probes: Probes) -> Option<(Vec<Alteration>, f64)> {
    let share = |probe: &Probe, steps: &[Step]| {
        probe.outcome(&alterations(steps)).map_or(0.0, |outcome| probe.share(&outcome))
    };
    let mut leads: Vec<&[Step]> =
        search.leads().filter(|steps| share(probes.wide, steps) >= LEAST_SHARE).collect();
    leads.sort_by(|a, b| share(probes.wide, b).total_cmp(&share(probes.wide, a)));
    let singles = leads.iter().filter(|steps| steps.len() == 1).take(MOST_WEIGHED_LEADS / 2);
    let weighed = search.matches.iter().map(Vec::as_slice).take(1);
    let weighed = weighed.chain(leads.iter().take(MOST_WEIGHED_LEADS).chain(singles).copied());
    let pruned = weighed.filter_map(|steps| {
        let mut steps = steps.to_vec();
        loop {
            let surplus = Surplus::of(probes.wide, &steps, search.trials())?;
            let (weakest, bits) =
                surplus.steps.iter().enumerate().min_by(|a, b| a.1.total_cmp(b.1))?;
            if bits.min(surplus.whole) >= CLEAR_BITS {
                return Some((steps, surplus.whole));
            }
            steps.remove(weakest);
        }
    });
    let sound = pruned.filter(|(steps, _)| share(probes.whole, steps) >= LEAST_SHARE);
    sound.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(steps, bits)| (alterations(&steps), bits))
}

/// Divides `share` among `found`, by how far the values move when each is left out.
fn causes(probe: &Probe, found: &[Alteration], share: f64) -> Vec<Cause> {
    let without = |at: usize| {
        let rest = [&found[..at], &found[at + 1..]].concat();
        Some(probe.apart(&probe.outcome(found)?, &probe.outcome(&rest)?))
    };
    let moves: Vec<f64> = (0..found.len()).map(|at| without(at).unwrap_or(0.0)).collect();
    let total: f64 = moves.iter().sum();
    let part = |moved: f64| if total > 0.0 { moved / total } else { 1.0 / found.len() as f64 };
    let causes = found
        .iter()
        .zip(moves)
        .map(|(alteration, moved)| Cause::new(alteration, share * part(moved)));
    let mut causes: Vec<_> = causes.collect();
    causes.sort_by(|a, b| b.share.total_cmp(&a.share));
    causes
}
