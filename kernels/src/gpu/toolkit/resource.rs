//! Owned driver handles, and the queues and events among them.

use std::sync::Arc;

use twinproof::Result;

use crate::gpu::drivers::{Command, Driver, Handle, Kind, Request};

/// A handle that is destroyed when it is dropped.
pub(super) struct Resource {
    pub driver: Arc<dyn Driver>,
    kind: Kind,
    pub handle: Handle,
}

impl Resource {
    /// A module that `request` names must outlive the result.
    pub fn new(driver: &Arc<dyn Driver>, request: Request<'_>) -> Result<Self> {
        // SAFETY: only a kernel's request holds a handle, which `Program` keeps alive.
        let handle = unsafe { driver.create(request) }?;
        Ok(Self { driver: driver.clone(), kind: request.kind(), handle })
    }
}

impl Drop for Resource {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and this is its only owner. A failure here changes no value.
        let _ = unsafe { self.driver.destroy(self.kind, self.handle) };
    }
}

/// An in-order queue. Its clones are the same queue.
#[derive(Clone)]
pub(in crate::gpu) struct Queue(Arc<Resource>);

/// A point in a queue's work.
pub(in crate::gpu) struct Event(Resource);

impl Queue {
    pub fn new(driver: &Arc<dyn Driver>) -> Result<Self> {
        Ok(Self(Arc::new(Resource::new(driver, Request::Queue { is_urgent: false })?)))
    }

    /// A queue whose kernels a device may start ahead of those that wait on ordinary queues.
    pub fn urgent(driver: &Arc<dyn Driver>) -> Result<Self> {
        Ok(Self(Arc::new(Resource::new(driver, Request::Queue { is_urgent: true })?)))
    }

    pub(super) fn create(&self, request: Request<'_>) -> Result<Resource> {
        Resource::new(&self.0.driver, request)
    }

    /// # Safety
    /// As for [`Driver::submit`].
    pub(super) unsafe fn submit(&self, command: Command<'_>) -> Result<()> {
        // SAFETY: the queue is live, and the caller answers for the command.
        unsafe { self.0.driver.submit(self.0.handle, command) }
    }

    pub fn event(&self) -> Result<Event> {
        self.create(Request::Event).map(Event)
    }

    /// Makes `event` stand for this queue's work so far.
    pub fn record(&self, event: &Event) -> Result<()> {
        // SAFETY: the event is live, and the command names no memory.
        unsafe { self.submit(Command::Record(event.0.handle)) }
    }

    /// Holds this queue's later work until the work that `event` now stands for has ended.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        // SAFETY: the event is live, and the command names no memory.
        unsafe { self.submit(Command::WaitFor(event.0.handle)) }
    }

    /// Blocks until all work has ended.
    pub fn finish(&self) -> Result<()> {
        // SAFETY: the queue is live.
        unsafe { self.0.driver.finish_queue(self.0.handle) }
    }
}

impl Event {
    /// Blocks until the work that the event stands for has ended.
    pub fn finish(&self) -> Result<()> {
        // SAFETY: the event is live.
        unsafe { self.0.driver.finish_event(self.0.handle) }
    }
}
