//! One plain definition of each feature, and the number systems that it runs in.
//!
//! [`evaluate`] runs a definition in machine arithmetic, which gives the reference's bits and the
//! fixed-point oracle. [`certify`] runs it in balls, which gives each term's true value and a
//! proved bound on the reference's distance from it. Both use the current rayon pool.

mod certify;
mod evaluate;
mod features;
mod number;
mod replay;
mod results;
mod run;

#[doc(hidden)]
pub mod alter;
#[doc(hidden)]
pub mod census;
#[doc(hidden)]
pub mod check;

pub use certify::{certify, certify_into, certify_sample};
pub use evaluate::{evaluate, evaluate_each};
pub use replay::{Library, Replay};
pub use results::{
    Certificate, CertifiedTerm, Class, Enclosure, Evaluation, ExactSum, Flags, Headroom, SiteKind,
    SiteReport, Term, Tier, Wrap,
};
#[doc(hidden)]
pub use results::{Computed, Seen};

/// A hash of the definitions and number systems, to key stored certificates by.
#[doc(hidden)]
pub const FINGERPRINT: &str = env!("TWINPROOF_DEFINITIONS_HASH");
