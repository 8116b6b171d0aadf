//! One plain definition of each feature, and the number systems that it runs in.
//!
//! [`evaluate`] runs a definition in machine arithmetic, which gives the reference's bits and the
//! fixed-point oracle. [`certify`] runs it in balls, which gives each term's true value and a
//! proved bound on the reference's distance from it. Both use the current rayon pool.

mod replay;
mod results;

pub use replay::{Library, Replay};
pub use results::{
    Certificate, CertifiedTerm, Class, Enclosure, Evaluation, ExactSum, Flags, Headroom, SiteKind,
    SiteReport, Term, Tier, Wrap,
};
use twinproof::{ClipPair, Error, Result, Spec};

/// A hash of the definitions and number systems, to key stored certificates by.
#[doc(hidden)]
pub const FINGERPRINT: &str = "";

/// Evaluates the definition of `spec` in machine arithmetic, or refuses outside its domain.
pub fn evaluate(spec: &Spec, _clips: &dyn ClipPair, _replay: &Replay) -> Result<Evaluation> {
    Err(Error::Refused(format!("{spec} has no definition yet")))
}

/// Encloses and bounds every scalar term of `spec`, in `tier` or else the cheapest that will do.
pub fn certify(spec: &Spec, _clips: &dyn ClipPair, _tier: Option<Tier>) -> Result<Certificate> {
    Err(Error::Refused(format!("{spec} has no definition yet")))
}
