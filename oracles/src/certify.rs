//! Runs a definition in balls, in the cheapest tier that is sharp enough.

use std::sync::atomic::Ordering::Relaxed;

use twinproof::{ClipPair, Result, Spec};

use crate::number::{Balls, DoubleDouble, Mpfr};
use crate::run::{Record, Recorded, Rows, SiteLogs};
use crate::{Certificate, CertifiedTerm, Enclosure, Replay, Tier, features};

/// An oracle is sharp when its radius is at most this share of the bound.
const SHARP: f64 = 1.0 / 256.0;

/// The finer tiers, each with the most luma samples of a frame that it is tried on. An exact tie
/// stays open in every tier, so without a cap one pixel could cost minutes.
const ESCALATION: [(Tier, usize); 2] = [(Tier::DoubleDouble, 1 << 18), (Tier::Mpfr, 1 << 12)];

/// Encloses and bounds every scalar term of `spec`, in `tier` or else the cheapest that will do.
pub fn certify(spec: &Spec, clips: &dyn ClipPair, tier: Option<Tier>) -> Result<Certificate> {
    let in_tier = |tier| {
        run(spec, clips, tier, &Replay::default())
            .map(|(record, logs)| certificate(tier, record, &logs))
    };
    let mut certificate = in_tier(tier.unwrap_or(Tier::F64))?;
    for (finer, most_samples) in ESCALATION {
        if tier.is_none() && clips.format().plane_area(0) <= most_samples && is_blunt(&certificate)
        {
            certificate = in_tier(finer)?;
        }
    }
    Ok(certificate)
}

/// The oracle and the bound of one value of a plane, by its column and row.
#[doc(hidden)]
pub fn certify_sample(
    spec: &Spec,
    clips: &dyn ClipPair,
    frame: usize,
    plane: &str,
    (x, y): (usize, usize),
) -> Result<Option<Enclosure>> {
    let replay = Replay { traced_frame: Some(frame), ..Replay::default() };
    let planes = run(spec, clips, Tier::F64, &replay)?.0.planes;
    Ok(planes.into_iter().find(|(name, ..)| name == plane).and_then(|(.., rows)| match rows {
        Rows::Real(rows) => Some(rows.get(y)?.get(x)?.enclosure()),
        Rows::Integer(rows) => Some(Enclosure::integer((*rows.get(y)?.get(x)?).into())),
    }))
}

pub(crate) fn run(
    spec: &Spec,
    clips: &dyn ClipPair,
    tier: Tier,
    replay: &Replay,
) -> Result<(Record, SiteLogs)> {
    match tier {
        Tier::F64 => features::run::<Balls<f64>>(spec, clips, replay),
        Tier::DoubleDouble => features::run::<Balls<DoubleDouble>>(spec, clips, replay),
        Tier::Mpfr => features::run::<Balls<Mpfr>>(spec, clips, replay),
    }
}

fn is_blunt(certificate: &Certificate) -> bool {
    let mut outputs = certificate.terms.iter().filter(|term| term.is_output);
    outputs.any(|term| term.enclosure.radius() > SHARP * term.enclosure.bound())
}

fn certificate(tier: Tier, record: Record, logs: &SiteLogs) -> Certificate {
    let logs = logs.sorted();
    let terms = record.scalars.into_iter().map(|scalar| {
        let enclosure = scalar.value.enclosure();
        let unbounded_at = match enclosure.bound().is_finite() {
            true => Vec::new(),
            false => {
                let lost = logs
                    .iter()
                    .filter(|log| log.lost_bound.load(Relaxed) && log.bit & scalar.sites != 0);
                lost.map(|log| log.name.to_owned()).collect()
            }
        };
        CertifiedTerm {
            name: scalar.name,
            frame: scalar.frame,
            is_output: scalar.is_output,
            enclosure,
            unbounded_at,
        }
    });
    let counts = logs.iter().map(|log| (log.name.to_owned(), log.undecided.load(Relaxed)));
    Certificate {
        tier,
        terms: terms.collect(),
        undecided_branches: counts.filter(|(_, count)| *count > 0).collect(),
    }
}

impl Recorded {
    pub(crate) fn enclosure(self) -> Enclosure {
        match self {
            Self::Real(enclosure) => enclosure,
            Self::Integer(value) => Enclosure::integer(value),
        }
    }
}
