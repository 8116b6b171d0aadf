//! `--against`: the backend that stands in for the reference.

use clap::Args;
use twinproof::{Error, Result};

use crate::backend::{Backend, BackendName};
use crate::study::Baseline;

#[derive(Debug, Args)]
pub struct Against {
    /// Compare with this backend's values instead of the reference's; the oracle still judges both
    #[arg(long = "against", value_name = "BACKEND")]
    backend: Option<String>,
}

impl Against {
    /// Finds the baseline among `backends`, or else opens it as the last of them.
    pub fn join(&self, backends: &mut Vec<Backend>, threads: usize) -> Result<Option<Baseline>> {
        let Some(typed) = &self.backend else { return Ok(None) };
        let name: BackendName = typed.parse()?;
        match backends.iter().position(|backend| backend.name == name.to_string()) {
            Some(_) if backends.len() == 1 => {
                Err(Error::Usage(format!("--against {name} needs another --backend to compare")))
            }
            Some(index) => Ok(Some(Baseline { index, is_under_contract: true })),
            None => {
                backends.push(Backend::open(name, threads).unless_misnamed()?);
                Ok(Some(Baseline { index: backends.len() - 1, is_under_contract: false }))
            }
        }
    }
}
