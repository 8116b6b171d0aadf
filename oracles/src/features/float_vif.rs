//! `float_vif`: pending.

use twinproof::{ClipPair, Error, Result, Spec};

use crate::number::System;
use crate::run::Run;

pub fn define<A: System>(_: &Run, spec: &Spec, _: &dyn ClipPair) -> Result<()> {
    Err(Error::Refused(format!("{spec} has no definition yet")))
}
