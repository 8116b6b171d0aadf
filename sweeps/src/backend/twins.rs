//! The production extractors and the GPU twins, behind one interface.

use twinproof::claim::Claim;
use twinproof::{Extractor, Feature, Format, Result, Spec};
use twinproof_kernels::{Cpu, Gpu};

/// A family of extractors, each with a claim of why it returns the reference's bits.
pub trait Twins {
    /// An extractor for clips of `format`.
    fn extractor(&self, spec: &Spec, format: Format) -> Result<Box<dyn Extractor>>;

    /// That extractor's claim.
    fn claim(&self, spec: &Spec) -> Result<Claim>;

    /// Whether `feature` is written. Only then is a refusal inside its domain a fault.
    fn implements(&self, _feature: Feature) -> bool {
        true
    }

    /// How many times a cell runs, unless `--repeats` says.
    fn default_runs(&self) -> usize {
        1
    }

    /// What it runs on, for `run.json`.
    fn describe(&self) -> Vec<(String, String)> {
        Vec::new()
    }
}

impl Twins for Cpu {
    fn extractor(&self, spec: &Spec, format: Format) -> Result<Box<dyn Extractor>> {
        Cpu::extractor(self, spec, format)
    }

    fn claim(&self, spec: &Spec) -> Result<Claim> {
        Cpu::claim(self, spec)
    }

    fn describe(&self) -> Vec<(String, String)> {
        vec![("level".to_owned(), self.level().to_string())]
    }
}

impl Twins for Gpu {
    fn extractor(&self, spec: &Spec, format: Format) -> Result<Box<dyn Extractor>> {
        Gpu::extractor(self, spec, format)
    }

    fn claim(&self, spec: &Spec) -> Result<Claim> {
        Gpu::claim(self, spec)
    }

    fn implements(&self, feature: Feature) -> bool {
        self.api().implements(feature)
    }

    /// A race shows only as a difference between runs.
    fn default_runs(&self) -> usize {
        2
    }

    fn describe(&self) -> Vec<(String, String)> {
        Gpu::describe(self)
    }
}
