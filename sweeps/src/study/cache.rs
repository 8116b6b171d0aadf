//! Stored certificates. An entry is a header, the SHA-256 of its key and payload, and the payload
//! in postcard's format. One that is missing, damaged or unwritable is computed again.

use std::path::PathBuf;
use std::{env, fs};

use sha2::{Digest, Sha256};
use twinproof::Spec;
use twinproof_oracles::{Certificate, Evaluation, FINGERPRINT};

use super::OracleChoice;
use crate::output::write_atomically;
use crate::provenance::{InputRecord, libm_version};

/// Opens every entry. Its number is the format's version.
const MAGIC: &[u8] = b"twinproof certificate 1\n";

#[derive(Debug)]
pub struct Cache {
    folder: PathBuf,
}

/// A hash of all that decides a certificate.
pub struct Key(String);

impl Key {
    pub fn new(
        input: &InputRecord,
        spec: &Spec,
        oracle: OracleChoice,
        reference: &Evaluation,
    ) -> Self {
        let InputRecord { width, height, layout, depth, .. } = input;
        let mut hash = Sha256::new();
        for part in [
            FINGERPRINT,
            &libm_version(),
            &format!("{width}x{height} {layout} {depth}"),
            &input.reference.sha256,
            &input.distorted.sha256,
            &spec.to_string(),
            oracle.name(),
        ] {
            hash.update(part);
            hash.update([0]);
        }
        // One version of a library can still build other tables on another processor.
        reference.terms.iter().for_each(|term| hash.update(term.to_f64().to_le_bytes()));
        Self(format!("{:x}", hash.finalize()))
    }

    fn checksum(&self, payload: &[u8]) -> [u8; 32] {
        Sha256::new().chain_update(&self.0).chain_update(payload).finalize().into()
    }
}

impl Cache {
    /// Under `$TWINPROOF_CACHE_DIR`, or else the user's cache folder, if there is one.
    pub fn locate() -> Option<Self> {
        let path = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let root = path("TWINPROOF_CACHE_DIR").or_else(|| {
            let xdg = path("XDG_CACHE_HOME").filter(|folder| folder.is_absolute());
            Some(xdg.or_else(|| Some(path("HOME")?.join(".cache")))?.join("twinproof"))
        })?;
        Some(Self { folder: root.join("certificates") })
    }

    pub fn load(&self, key: &Key) -> Option<Certificate> {
        let entry = fs::read(self.folder.join(&key.0)).ok()?;
        let (checksum, payload) = entry.strip_prefix(MAGIC)?.split_first_chunk()?;
        (*checksum == key.checksum(payload)).then(|| postcard::from_bytes(payload).ok())?
    }

    pub fn store(&self, key: &Key, certificate: &Certificate) {
        let Ok(payload) = postcard::to_stdvec(certificate) else { return };
        let entry = [MAGIC, &key.checksum(&payload), &payload].concat();
        let _ = fs::create_dir_all(&self.folder).and_then(|()| {
            write_atomically(&self.folder.join(&key.0), |file| file.write_all(&entry))
        });
    }
}
