//! Holds a study's cells to a plan's contracts, in place of the default ones.

use twinproof::Format;

use super::Job;
use super::contract::{Clause, expectation};
use super::effect::Effect;
use crate::backend::{Backend, Scores, departure};
use crate::study::{Baseline, Cell, Findings, Study};
use crate::verdict::{Contract, Standing, Verdict, distance};
use crate::{record, text};

pub struct Trial<'a> {
    pub job: &'a Job,
    pub study: &'a Study,
    pub format: Format,
    pub baseline: Option<Baseline>,
    pub effect: Option<Effect>,
}

impl Trial<'_> {
    /// Sets each stored cell's contract, standing and breach.
    pub fn rule(&self, backends: &[Backend], stored: &mut record::Study) {
        stored.option = self.effect.as_ref().map(|effect| effect.stored.clone());
        for (index, contract) in self.job.contracts.iter().enumerate() {
            if self.baseline.is_some_and(|own| own.index == index && !own.is_under_contract) {
                continue;
            }
            let cell = &mut stored.cells[index];
            (cell.standing, cell.breach) = self.standing(index, &backends[index], contract);
            let least = least_claimed(&self.study.cells[index], &backends[index]);
            let words = contract.iter().map(|clause| match (clause, least) {
                (Clause::Claimed, Some(least)) if cell.gave_values() => format!("claimed {least}"),
                (Clause::Expect(verdict), _) => format!("expected {verdict}"),
                _ => clause.to_string(),
            });
            cell.required = Some(text::list(words));
        }
    }

    fn standing(
        &self,
        index: usize,
        backend: &Backend,
        contract: &[Clause],
    ) -> (Standing, Option<String>) {
        let cell = &self.study.cells[index];
        let verdict = cell.judgement.verdict;
        // A fault of the reference or the oracle is never the failure that a plan expects.
        let is_sound = self.study.findings.as_ref().is_ok_and(|found| found.fault.is_none());
        match (verdict, expectation(contract), &self.study.findings, &cell.scores) {
            (Verdict::Skipped, ..) => (Standing::Untested, None),
            (Verdict::Error, ..) if !is_sound => (Standing::Broken, None),
            (_, Some(expected), ..) if verdict == expected => (Standing::Held, None),
            (_, Some(expected), ..) => {
                (Standing::Broken, Some(format!("the plan expects it to be {expected}")))
            }
            (Verdict::Refused, ..) if self.may_refuse(cell, backend, contract) => {
                (Standing::Exempt, None)
            }
            (_, _, Ok(findings), Some(scores)) if verdict.meets(Verdict::Diverged) => {
                let miss = |&clause: &Clause| match clause {
                    // Without an oracle nothing is `bounded`, so the other clauses decide.
                    Clause::Claimed
                        if contract.len() > 1
                            && findings.oracle.is_none()
                            && backend.outside().is_some()
                            && cell.judgement.promised == Some(Verdict::Bounded) =>
                    {
                        None
                    }
                    Clause::Claimed => below(cell, least_claimed(cell, backend)),
                    Clause::AtLeast(least) => below(cell, Some(least)),
                    _ => {
                        self.outside_tolerance(index, backend, (scores, findings), clause).map(Some)
                    }
                };
                let unshown = || self.effect.as_ref()?.unshown_by(scores);
                match (contract.iter().find_map(miss), unshown()) {
                    (None, None) => (Standing::Held, None),
                    (breach, unshown) => (Standing::Broken, unshown.or(breach.flatten())),
                }
            }
            _ => (Standing::Broken, record::breach(verdict, None)),
        }
    }

    /// A probe refuses the features that its alterations do not reach.
    fn may_refuse(&self, cell: &Cell, backend: &Backend, contract: &[Clause]) -> bool {
        !self.study.is_in_domain()
            || backend.is_probe()
            || (backend.outside().is_some() && departure(&self.study.spec, self.format).is_some())
            || (contract == [Clause::Claimed] && cell.standing == Standing::Exempt)
    }

    fn outside_tolerance(
        &self,
        index: usize,
        backend: &Backend,
        (scores, findings): (&Scores, &Findings),
        clause: Clause,
    ) -> Option<String> {
        let ours = Scores::from(findings.values.clone());
        let baseline = self.baseline.filter(|baseline| baseline.index != index);
        let other = baseline.and_then(|baseline| self.study.cells[baseline.index].scores.as_ref());
        let other = other.unwrap_or(&ours);
        let mut pairs = scores
            .shown()
            .filter_map(|(key, frame, value)| Some((key, value, other.get(key, frame)?)));
        let places = |scores: &Scores| -> Vec<_> {
            scores.shown().map(|(key, frame, _)| (key.to_owned(), frame)).collect()
        };
        let is_whole = scores.holes.is_empty()
            && self.study.cells[index].judgement.max_abs_diff.is_some()
            && (backend.outside().is_some() || places(scores) == places(&ours));
        if !(is_whole && scores.repeatable && other.repeatable) {
            return Some(format!("{clause} needs every value, and the same on each run"));
        }
        pairs.find_map(|(key, value, expected)| {
            let is_null = (scores.is_null(value) && !expected.is_finite())
                || (other.is_null(expected) && !value.is_finite());
            let gap = distance(value, expected);
            (!is_null && gap > clause.allowance(expected)?).then(|| {
                format!("{key} is off by {}, and the contract is {clause}", text::rounded(gap))
            })
        })
    }
}

/// A probe stands for a twin that should give the reference's bits, though it claims nothing.
fn least_claimed(cell: &Cell, backend: &Backend) -> Option<Verdict> {
    let promised = cell.judgement.promised?;
    Some(if backend.is_probe() { promised.max(Verdict::Identical) } else { promised })
}

/// `Some` if the cell misses `least`, with what its verdict does not already say.
fn below(cell: &Cell, least: Option<Verdict>) -> Option<Option<String>> {
    let standing = Contract { required: least, ..Contract::default() }.standing(&cell.judgement);
    (standing == Standing::Broken).then(|| record::breach(cell.judgement.verdict, least))
}
