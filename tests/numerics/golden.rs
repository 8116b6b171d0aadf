//! libvmaf's values for clips that are not part of the project. `TWINPROOF_GOLDEN` names a folder
//! with `golden/libvmaf.json`, `clips/`, and `tools/synth.py` to write the synthetic clips.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;
use serde_json::Value;
use twinproof::{FilePair, MemoryPair, Series, Spec, Values};

use crate::cases::{all_give, check_all, cpus, features};

#[derive(Deserialize)]
struct Case {
    /// A real clip's name, or the generator's arguments.
    #[serde(alias = "synth")]
    clip: String,
    feature: String,
    values: BTreeMap<String, Vec<Value>>,
}

impl Case {
    fn expected(&self) -> Values {
        let number = |value: &Value| {
            value.as_f64().unwrap_or_else(|| value.as_str().unwrap().parse().unwrap())
        };
        self.values
            .iter()
            .map(|(key, values)| (key, Series::PerFrame(values.iter().map(number).collect())))
            .collect()
    }
}

fn load(folder: &Path, clip: &str) -> MemoryPair {
    let scratch = tempfile::tempdir().unwrap();
    let mut prefix = folder.join("clips").join(clip);
    if clip.contains(' ') {
        prefix = scratch.path().join("synth");
        let mut synth = Command::new("python3");
        synth.arg(folder.join("tools/synth.py")).args(clip.split(' ')).arg(&prefix);
        assert!(synth.status().unwrap().success(), "{synth:?} failed");
    }
    let [reference, distorted] =
        ["ref", "dis"].map(|side| format!("{}_{side}.y4m", prefix.display()));
    MemoryPair::load(&FilePair::open(reference, distorted, None).unwrap()).unwrap()
}

#[test]
#[ignore = "needs the golden folder in TWINPROOF_GOLDEN"]
fn scalar_and_every_level_give_the_golden_bits() {
    let folder =
        PathBuf::from(std::env::var_os("TWINPROOF_GOLDEN").expect("TWINPROOF_GOLDEN is not set"));
    let mut cases: Vec<Case> =
        serde_json::from_slice(&std::fs::read(folder.join("golden/libvmaf.json")).unwrap())
            .unwrap();
    cases.retain(|case| features().contains(&case.feature.parse::<Spec>().unwrap().feature()));
    let mut by_clip: BTreeMap<&str, Vec<&Case>> = BTreeMap::new();
    cases.iter().for_each(|case| by_clip.entry(&case.clip).or_default().push(case));
    let cpus = cpus(&[2]);
    check_all(&Vec::from_iter(by_clip), |(clip, cases)| {
        let clips = load(&folder, clip);
        cases.iter().try_for_each(|case| {
            all_give(&cpus, &case.feature.parse().unwrap(), &clips, &case.expected())
                .map_err(|error| format!("{clip}, {}: {error}", case.feature))
        })
    });
    println!("{} golden cases hold", cases.len());
}
