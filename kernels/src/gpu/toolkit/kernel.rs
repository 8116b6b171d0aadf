//! Compiled programs, and launches of their kernels.

use std::ffi::CString;
use std::sync::Arc;

use twinproof::{Error, Result};

use super::resource::Resource;
use super::signature::Signature;
use super::{Argument, Queue};
use crate::gpu::drivers::{Command, RawArgument, Request};

/// A variant of a source, loaded on the device.
pub struct Program {
    pub(super) queue: Queue,
    pub(super) module: Arc<Resource>,
    pub(super) body: String,
}

/// A kernel, bound to a queue.
pub struct Kernel {
    name: String,
    signature: Signature,
    queue: Queue,
    // Fields drop in order, and the function must go before its module.
    function: Resource,
    _module: Arc<Resource>,
}

impl Program {
    /// The kernel called `name`.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let signature = Signature::find(&self.body, name).map_err(|why| failure(name, why))?;
        let symbol = CString::new(name).map_err(|why| failure(name, why))?;
        let function = self.queue.create(Request::Kernel(self.module.handle, &symbol));
        Ok(Kernel {
            name: name.to_owned(),
            signature,
            queue: self.queue.clone(),
            function: function.map_err(|why| failure(name, why))?,
            _module: self.module.clone(),
        })
    }
}

impl Kernel {
    /// Queues enough blocks to cover `extent`: items across, and optionally items down and layers.
    /// An empty extent launches nothing.
    pub fn launch<const AXES: usize>(
        &self,
        extent: [usize; AXES],
        arguments: &[&dyn Argument],
    ) -> Result<()> {
        const { assert!(AXES >= 1 && AXES <= 3) };
        let extent = std::array::from_fn(|axis| extent.get(axis).copied().unwrap_or(1));
        self.try_launch(extent, arguments).map_err(|why| failure(&self.name, why))
    }

    fn try_launch(&self, extent: [usize; 3], arguments: &[&dyn Argument]) -> Result<()> {
        let encoded = arguments.iter().map(|value| value.encode()).collect::<Result<Vec<_>>>()?;
        self.signature.check(&encoded).map_err(Error::Failed)?;
        let Signature { threads, cover: [across, down], .. } = self.signature;
        let mut blocks = [across, down, 1];
        // CUDA's limits are enforced everywhere, so that a test on another API meets them too.
        for ((blocks, items), most) in blocks.iter_mut().zip(extent).zip([i32::MAX, 65535, 65535]) {
            *blocks = u32::try_from(items.div_ceil(*blocks as usize))
                .ok()
                .filter(|&count| count <= most as u32)
                .ok_or_else(|| Error::Failed(format!("{extent:?} needs too many blocks")))?;
        }
        if blocks.contains(&0) {
            return Ok(());
        }
        let raw = encoded.iter().map(|argument| RawArgument {
            bytes: argument.bytes.as_ptr().cast(),
            size: argument.bytes.len(),
            is_pointer: argument.is_pointer.into(),
        });
        let (kernel, arguments) = (self.function.handle, &raw.collect::<Vec<_>>());
        // SAFETY: the arguments match the kernel's parameters, and buffers outlive the queue's work.
        unsafe { self.queue.submit(Command::Launch { kernel, blocks, threads, arguments }) }
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        // This may be the last hold on the module, whose code must not go while it runs.
        let _ = self.queue.finish();
    }
}

fn failure(kernel: &str, why: impl std::fmt::Display) -> Error {
    Error::Failed(format!("kernel {kernel}: {why}"))
}
