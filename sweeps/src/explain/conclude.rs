//! Words a search's findings as a status and causes.

use twinproof_oracles::alter::{Alteration, Change};

use super::probe::Probe;
use super::search::{Probes, Search};
use super::step::alterations;
use super::weigh::{self, Matches};
use super::{Cause, Explanation, Status};
use crate::backend::Precision;
use crate::text;

/// Fills in the status and the causes, and returns those as alterations.
pub fn fill(
    explanation: &mut Explanation,
    search: &Search,
    probes: Probes,
    Matches { sets: matches, surplus, told_apart_by, note }: Matches,
) -> Vec<Alteration> {
    explanation.told_apart_by = told_apart_by;
    explanation.notes.extend(note);
    let shows_bits = probes.whole.scores.precision == Precision::Full;
    let chosen = match (matches.first(), surplus) {
        (Some(&steps), Some(surplus)) => {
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
            let best = weigh::best_part(search, probes);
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

pub fn spelled(alterations: &[Alteration]) -> String {
    alterations.iter().map(ToString::to_string).collect::<Vec<_>>().join("+")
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
