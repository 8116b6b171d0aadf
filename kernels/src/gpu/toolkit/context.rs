//! A queue on a device, and the making of programs and buffers for it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use twinproof::{Error, Result};

use super::resource::Resource;
use super::{Buffer, Element, Program, Queue, SAMPLE, Source};
use crate::gpu::Api;
use crate::gpu::drivers::{Driver, Request};

/// A driver, and the programs that are loaded on it.
pub(in crate::gpu) struct Device {
    api: Api,
    pub driver: Arc<dyn Driver>,
    patch: Option<(String, String)>,
    /// By the text of their bodies.
    modules: Mutex<HashMap<String, Arc<ModuleSlot>>>,
}

/// Locked while its program compiles, which so holds up only those who want the same one.
type ModuleSlot = Mutex<Option<Arc<Resource>>>;

impl Device {
    pub fn new(api: Api, driver: Box<dyn Driver>, patch: Option<(String, String)>) -> Self {
        Self { api, driver: driver.into(), patch, modules: Mutex::default() }
    }

    fn module(&self, body: &str) -> Result<Arc<Resource>> {
        let mut modules = self.modules.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = modules.entry(body.to_owned()).or_default().clone();
        drop(modules);
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(module) = &*slot {
            return Ok(module.clone());
        }
        let text = Source::with_prelude(self.api, body);
        let module = Arc::new(Resource::new(&self.driver, Request::Module(&text))?);
        Ok(slot.insert(module).clone())
    }
}

/// Makes the kernels and buffers of one twin, which all work in order on one queue.
#[derive(Clone)]
pub struct Context {
    device: Arc<Device>,
    pub(in crate::gpu) queue: Queue,
    /// What may be loaded: the audit covers only the sources that twins declare.
    sources: &'static [&'static Source],
    sample_bytes: i32,
}

impl Context {
    pub(in crate::gpu) fn new(
        device: &Arc<Device>,
        sources: &'static [&'static Source],
        depth: u32,
    ) -> Result<Self> {
        let (queue, sample_bytes) = (Queue::new(&device.driver)?, depth.div_ceil(8) as i32);
        Ok(Self { device: device.clone(), queue, sources, sample_bytes })
    }

    /// The same, with an urgent queue for small kernels, whose work is not ordered with this one's.
    /// A buffer waits only for its own queue when it is dropped, so kernels of the other that use it
    /// must go first.
    pub(in crate::gpu) fn with_new_queue(&self) -> Result<Self> {
        Ok(Self { queue: Queue::urgent(&self.device.driver)?, ..self.clone() })
    }

    /// Compiles `source`, unless the device has it already. `switches` gives the value of each of
    /// its switches but [`SAMPLE`].
    pub fn load(&self, source: &Source, switches: &[(&str, i32)]) -> Result<Program> {
        let (name, facts) = (source.name, self.device.driver.facts());
        if !self.sources.contains(&source) {
            return Err(Error::Failed(format!("{name} is not among the twin's sources")));
        }
        if source.binary64 && !facts.binary64 {
            let device = &facts.device;
            return Err(Error::Refused(format!("{name} needs binary64, which {device} lacks")));
        }
        let variant = source.variant(&[switches, &[(SAMPLE.name, self.sample_bytes)]].concat())?;
        let mut body = source.body(&variant);
        if let Some((pattern, replacement)) = &self.device.patch {
            body = body.replace(pattern, replacement);
        }
        let module = self.device.module(&body);
        let module = module.map_err(|error| Error::Failed(format!("program {name}: {error}")))?;
        Ok(Program { queue: self.queue.clone(), module, body })
    }

    /// A buffer of `len` zeros. It is aligned to 256 bytes.
    pub fn zeros<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        let buffer = Buffer::uninitialised(&self.queue, len)?;
        buffer.clear().map(|()| buffer)
    }

    /// A buffer of `values`.
    pub fn table<T: Element>(&self, values: &[T]) -> Result<Buffer<T>> {
        let buffer = Buffer::uninitialised(&self.queue, values.len())?;
        buffer.write(values).map(|()| buffer)
    }
}
