//! The spelling of an outside backend: `KIND:PATH[,OPTION=VALUE]...`.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use twinproof::{Error, Result};

use super::Log;

/// Each kind's spelling, and what it runs.
pub const FORMS: [(&str, &str); 1] = [("log:FILE", "a libvmaf log in JSON, XML or CSV")];

/// An outside backend whose file exists. A log is read with its name, since it decides which
/// features and clips a command can take.
#[derive(Debug, Clone)]
pub struct OutsideName {
    typed: String,
    pub(super) target: Target,
}

#[derive(Debug, Clone)]
pub(super) enum Target {
    Log(Arc<Log>),
}

impl OutsideName {
    /// `None` if `text` does not start with an outside kind.
    pub fn parse(text: &str) -> Option<Result<Self>> {
        let (kind, rest) = text.split_once(':').unwrap_or((text, ""));
        let (form, _) = FORMS.iter().find(|(form, _)| form.split(':').next() == Some(kind))?;
        if rest.is_empty() {
            return Some(Err(Error::Usage(format!("the backend `{kind}` needs a path: {form}"))));
        }
        let target = Log::read(Path::new(rest), rest).map(|log| Target::Log(Arc::new(log)));
        Some(target.map(|target| Self { typed: text.to_owned(), target }))
    }

    pub fn log(&self) -> Option<&Log> {
        match &self.target {
            Target::Log(log) => Some(log),
        }
    }
}

impl PartialEq for OutsideName {
    fn eq(&self, other: &Self) -> bool {
        self.typed == other.typed
    }
}

impl Eq for OutsideName {}

impl fmt::Display for OutsideName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&crate::text::one_line(&self.typed))
    }
}
