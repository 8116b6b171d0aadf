//! What the reference and the oracle show about one feature on one pair of clips.

use std::collections::{HashMap, HashSet};

use twinproof::{Error, Result, Values};
use twinproof_oracles::{Certificate, Class, Enclosure, Evaluation, Replay, SiteReport, Tier};

use super::cache::Key;
use super::oracle::error_of;
use super::replays::Replays;
use super::{OracleChoice, Settings, libm_shift};
use crate::provenance::InputRecord;
use crate::text;
use crate::verdict::{Placement, site_label};

#[derive(Debug)]
pub struct Findings {
    pub values: Values,
    pub frames: usize,
    pub vacuous: Option<&'static str>,
    /// Every scalar term of every frame, in the order computed.
    pub terms: Vec<TermRecord>,
    /// One for each term's name.
    pub classes: Vec<TermClass>,
    pub sites: Vec<SiteReport>,
    /// The oracle's arithmetic, if it ran.
    pub tier: Option<Tier>,
    pub undecided_branches: Vec<(String, u64)>,
    /// Why nothing can be judged against these findings: a failure, or a bound that is wrong.
    pub fault: Option<String>,
    /// Why the terms have no libm shifts, although they were wanted.
    pub shift_failure: Option<Error>,
    positions: HashMap<String, HashMap<Option<usize>, usize>>,
}

/// One term of one frame.
#[derive(Debug)]
pub struct TermRecord {
    pub name: String,
    pub frame: Option<usize>,
    pub is_output: bool,
    pub reference: f64,
    pub enclosure: Option<Enclosure>,
    /// The reference's distance from the oracle.
    pub error: Option<f64>,
    pub unbounded_at: Vec<String>,
    /// How far it moves under a correctly rounded library.
    pub libm_shift: Option<f64>,
    /// The same, where `log2f` is called in place of `log2`.
    pub log2f_shift: Option<f64>,
}

#[derive(Debug)]
pub struct TermClass {
    pub name: String,
    pub is_output: bool,
    pub class: Class,
    /// The sites that put the term in its class, with the function of each libm site.
    pub sites: Vec<String>,
}

impl Findings {
    /// [`Error::Refused`] outside the domain, and [`Error::Failed`] if the reference does not run.
    pub fn gather(replays: &mut Replays, input: &InputRecord, settings: &Settings) -> Result<Self> {
        replays.spec.check(replays.clips.format())?;
        let reference = replays.get(&Replay::default());
        let reference =
            reference.map_err(|e| Error::Failed(format!("the reference failed: {e}")))?;
        let mut findings = Self::of_reference(&reference, input.frames);
        if settings.oracle == OracleChoice::None {
            return Ok(findings);
        }
        match certificate(replays, input, &reference, settings) {
            Ok(Some(certificate)) => findings.add_oracle(&reference, certificate),
            Ok(None) => {}
            Err(error) => findings.fault = Some(format!("the oracle failed: {error}")),
        }
        findings.shift_failure =
            libm_shift::measure(replays, &reference, &mut findings.terms).err();
        Ok(findings)
    }

    /// Where a term is in [`Self::terms`].
    pub fn position(&self, name: &str, frame: Option<usize>) -> Option<usize> {
        self.positions.get(name)?.get(&frame).copied()
    }

    /// Places a backend's value against the term's oracle and bound.
    pub fn place(&self, name: &str, frame: Option<usize>, value: f64) -> Placement {
        if self.tier.is_none() {
            return Placement::NoOracle;
        }
        Placement::of(value, self.position(name, frame).and_then(|at| self.terms[at].enclosure))
    }

    fn of_reference(reference: &Evaluation, frames: usize) -> Self {
        let mut positions: HashMap<String, HashMap<_, _>> = HashMap::new();
        let mut terms = Vec::with_capacity(reference.terms.len());
        for term in &reference.terms {
            positions.entry(term.name.clone()).or_default().insert(term.frame, terms.len());
            terms.push(TermRecord {
                name: term.name.clone(),
                frame: term.frame,
                is_output: term.is_output,
                reference: term.to_f64(),
                enclosure: None,
                error: None,
                unbounded_at: Vec::new(),
                libm_shift: None,
                log2f_shift: None,
            });
        }
        Self {
            values: reference.values.clone(),
            frames,
            vacuous: reference.vacuous,
            terms,
            classes: classes(reference),
            sites: reference.sites.clone(),
            tier: None,
            undecided_branches: Vec::new(),
            fault: None,
            shift_failure: None,
            positions,
        }
    }

    fn add_oracle(&mut self, reference: &Evaluation, certificate: Certificate) {
        self.tier = Some(certificate.tier);
        self.undecided_branches = certificate.undecided_branches;
        for certified in certificate.terms {
            if let Some(at) = self.position(&certified.name, certified.frame) {
                let term = &mut self.terms[at];
                term.enclosure = Some(certified.enclosure);
                term.error = error_of(&reference.terms[at], &certified.enclosure);
                term.unbounded_at = certified.unbounded_at;
            }
        }
        self.fault = self.terms.iter().find_map(TermRecord::breach);
    }
}

impl TermRecord {
    /// A reference that is outside its own bound refutes the bound, and every verdict from it.
    fn breach(&self) -> Option<String> {
        let (error, bound) = (self.error?, self.enclosure?.bound());
        (error > bound).then(|| {
            let frame = self.frame.map(|frame| format!(" of frame {frame}")).unwrap_or_default();
            let [error, bound] = [error, bound].map(text::rounded);
            format!(
                "a bug in twinproof: the reference's {}{frame} is {error} from the oracle, \
                 outside its own bound of {bound}",
                self.name
            )
        })
    }
}

fn classes(reference: &Evaluation) -> Vec<TermClass> {
    let mut seen = HashSet::new();
    let firsts = reference.terms.iter().filter(|term| seen.insert(&term.name));
    firsts
        .map(|term| {
            let (class, sites) = reference.classify(&term.name);
            let sites = sites.into_iter().map(|site| site_label(site.into())).collect();
            TermClass { name: term.name.clone(), is_output: term.is_output, class, sites }
        })
        .collect()
}

fn certificate(
    replays: &Replays,
    input: &InputRecord,
    reference: &Evaluation,
    settings: &Settings,
) -> Result<Option<Certificate>> {
    let compute = || settings.oracle.certify(replays.spec, replays.clips);
    let Some(cache) = &settings.cache else { return compute() };
    let key = Key::new(input, replays.spec, settings.oracle, reference);
    if let Some(stored) = cache.load(&key) {
        return Ok(Some(stored));
    }
    Ok(compute()?.inspect(|certificate| cache.store(&key, certificate)))
}
