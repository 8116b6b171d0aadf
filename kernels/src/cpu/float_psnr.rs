//! `float_psnr`: pending.

use super::kernel::Entry;

pub(super) const ENTRY: Entry = Entry { create: |_, _, _| unimplemented!(), claim: &[] };
