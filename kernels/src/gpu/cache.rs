//! Compiled code, kept on disk between runs.
//!
//! An entry is named by the hash of all that determines it, and ends with a hash of its name and
//! content. It appears by an atomic rename, so processes can share the folder. An entry that is
//! damaged is built again, and a folder that cannot be written only costs time.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;
use twinproof::Result;

const SEAL_BYTES: usize = 32;

pub(super) struct Cache {
    pub folder: Option<PathBuf>,
}

impl Cache {
    /// The entry for `key`, which `build` makes if it is missing or damaged.
    pub fn get(&self, key: &[&str], build: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        let Some(folder) = &self.folder else { return build() };
        let name = format!("{:x}", hash(key.iter().map(|part| part.as_bytes())));
        let seal = |content: &[u8]| hash([name.as_bytes(), content]);
        let path = folder.join(&name);
        if let Ok(entry) = fs::read(&path)
            && let Some((content, found)) = entry.split_last_chunk::<SEAL_BYTES>()
            && seal(content)[..] == found[..]
        {
            return Ok(content.to_vec());
        }
        let content = build()?;
        if let Ok(file) = self.temporary(&[&content[..], &seal(&content)[..]].concat()) {
            // Losing the entry only means building it again.
            let _ = file.persist(path);
        }
        Ok(content)
    }

    /// A file of `content` that lasts until it is dropped, in the cache's folder if possible: the
    /// system's temporary folder may forbid running code.
    pub fn temporary(&self, content: &[u8]) -> io::Result<NamedTempFile> {
        let inside = self.folder.as_ref().and_then(|folder| {
            fs::create_dir_all(folder).and_then(|()| NamedTempFile::new_in(folder)).ok()
        });
        let mut file = inside.map_or_else(NamedTempFile::new, Ok)?;
        file.write_all(content)?;
        Ok(file)
    }
}

/// Lengths are hashed too, so that no two lists of parts give the same input.
fn hash<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> sha2::digest::Output<Sha256> {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize()
}
