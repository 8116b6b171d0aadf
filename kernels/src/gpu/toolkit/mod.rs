//! What a twin is built from: programs and their kernels, buffers, and sums that keep their order.
//!
//! Everything belongs to the in-order queue of the [`Context`] that made it. Memory is freed only
//! after its queue has drained, so dropping any of these is safe at any time. Kernels are trusted
//! to stay inside the buffers that they are given.

#![expect(unsafe_code, reason = "this is the safe layer over the drivers")]

mod argument;
mod context;
mod kernel;
mod memory;
mod resource;
mod signature;
mod source;
mod sums;

pub use argument::{Argument, ByValue, Element};
pub use context::Context;
pub(super) use context::Device;
pub use kernel::{Kernel, Program};
pub use memory::Buffer;
pub(super) use memory::Pinned;
pub(super) use resource::{Event, Queue};
pub(super) use source::device_files;
pub use source::{File, SAMPLE, Source, Switch, Variant};
pub(super) use sums::ordered_sum_files;
pub use sums::{Adds, ORDERED_SUM_F32, ORDERED_SUM_F64, OrderedSum, ROW_SUMS_F32, ROW_SUMS_F64};
pub use sums::{RowSums, SUMS};
