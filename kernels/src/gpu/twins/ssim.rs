//! `ssim` has no twin yet.

use crate::gpu::twin::Entry;

pub(super) const ENTRY: Option<&Entry> = None;
