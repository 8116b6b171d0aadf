//! Which oracle to use, and the distance of a term from it.

use twinproof::trace::TermValue;
use twinproof::{ClipPair, Result, Spec};
use twinproof_oracles::{Certificate, Enclosure, Term, Tier};

use crate::guard::guarded;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum OracleChoice {
    /// The cheapest rigorous arithmetic that is precise enough
    #[default]
    Auto,
    /// 256-bit MPFR throughout
    Mpfr,
    /// No oracle: compare bits only
    None,
}

impl OracleChoice {
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Mpfr => "mpfr",
            Self::None => "none",
        }
    }

    /// The certificate, unless no oracle is wanted.
    pub fn certify(self, spec: &Spec, clips: &dyn ClipPair) -> Result<Option<Certificate>> {
        let tier = match self {
            Self::Auto => None,
            Self::Mpfr => Some(Tier::Mpfr),
            Self::None => return Ok(None),
        };
        guarded(|| twinproof_oracles::certify(spec, clips, tier)).map(Some)
    }
}

/// |term − oracle|, also for an integer that binary64 cannot hold.
pub fn error_of(term: &Term, enclosure: &Enclosure) -> Option<f64> {
    let nearest = term.to_f64();
    match term.value {
        // Measured from the binary64 values on each side. The one that does not lie between the
        // integer and the oracle gives the distance, and the other gives no more than that.
        TermValue::Integer(exact) if nearest as i128 != exact => {
            let from = |side: f64| {
                let offset = exact.abs_diff(side as i128) as f64;
                enclosure.error(side).map(|error| (error - offset).abs())
            };
            Some(from(nearest.next_down())?.max(from(nearest.next_up())?))
        }
        _ => enclosure.error(nearest),
    }
}
