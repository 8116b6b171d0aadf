//! The GPU layer: through SYCL on any machine, and through CUDA and HIP where there is a device.
//!
//! A test whose toolchain is missing says that it skipped, or fails if
//! `TWINPROOF_REQUIRE_TOOLCHAINS` is set. `TWINPROOF_TEST_FEATURES` narrows the twins.

#[path = "../shared/cases.rs"]
mod cases;
mod compare;
mod devices;
mod matrix;

mod audit;
mod failures;
mod prelude;
mod stand_ins;
mod sums;
mod twins;
