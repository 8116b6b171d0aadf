//! `adm`, and the row pipeline that it shares with `float_adm`.
//!
//! [`crate::host::adm`] describes the metric. [`pyramid`] and [`strip`] move rows through the
//! [`stages`], which [`fixed`] implements in libvmaf's fixed point.

mod capture;
mod fixed;
pub(super) mod pyramid;
pub(super) mod rows;
pub(super) mod stages;
mod strip;
pub(super) mod wavelet;

use twinproof::claim::Ground;

use super::kernel::Entry;
use fixed::FixedPoint;
use pyramid::Pyramid;

pub(super) const ENTRY: Entry = Entry {
    create: |cpu, spec, format| {
        let stages = |scale| FixedPoint::new(cpu.isa, spec, format, scale);
        Box::new(Pyramid::new(cpu, spec, format, stages))
    },
    claim: &[
        ("threshold.sum", Ground::IntegerSum),
        ("den.sum", Ground::IntegerSum),
        ("num.sum", Ground::IntegerSum),
        ("aim.sum", Ground::IntegerSum),
    ],
};
