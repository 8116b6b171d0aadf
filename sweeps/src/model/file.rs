//! Reads libvmaf's JSON model format.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};
use twinproof::{Error, Feature, Format, Layout, Result, Spec};

use super::{ChromaFromLuma, Model, ModelInput, Rescale, Svm, Transform};
use crate::backend::{stored_names, with_debug};
use crate::input::TextFile;

/// Netflix's models are under 1 MiB.
const MAX_BYTES: u64 = 16 << 20;

type Options = BTreeMap<String, Value>;

#[derive(Deserialize)]
struct File {
    model_dict: Description,
}

#[derive(Deserialize)]
struct Description {
    model: String,
    feature_names: Vec<String>,
    #[serde(default)]
    feature_opts_dicts: Vec<Options>,
    norm_type: Option<String>,
    /// The score's comes first, and then each feature's.
    #[serde(default)]
    slopes: Vec<f64>,
    #[serde(default)]
    intercepts: Vec<f64>,
    score_transform: Option<Transform>,
    score_clip: Option<[f64; 2]>,
    chroma_correction_parameter: Option<f64>,
}

impl Model {
    pub fn read(path: &Path) -> Result<Self> {
        let model = TextFile::read(path, MAX_BYTES).and_then(|file| {
            let parsed: File = serde_json::from_str(&file.text)
                .map_err(|error| format!("it is not one model in libvmaf's JSON: {error}"))?;
            parsed.model_dict.into_model(path, format!("{:x}", Sha256::digest(&file.bytes)))
        });
        model
            .map_err(|why| Error::Input(format!("cannot read the model {}: {why}", path.display())))
    }
}

impl Description {
    fn into_model(self, path: &Path, sha256: String) -> Result<Model, String> {
        let rescales = self.rescales()?;
        let input = |(index, name): (usize, &String)| {
            let options = self.feature_opts_dicts.get(index).cloned().unwrap_or_default();
            let (spec, key) = find_output(name, &options).map_err(|error| error.to_string())?;
            Ok(ModelInput { spec, key, rescale: rescales[index + 1] })
        };
        let inputs =
            self.feature_names.iter().enumerate().map(input).collect::<Result<Vec<_>, String>>()?;
        let chroma = self.chroma_correction_parameter.map(|weight| self.chroma_from_luma(weight));
        let transform = self.score_transform.filter(|transform| transform.enabled);
        if inputs.is_empty() {
            return Err("it has no features".to_owned());
        }
        if transform.as_ref().is_some_and(|transform| !transform.has_sound_knots()) {
            return Err("its knots do not rise".to_owned());
        }
        if self.score_clip.is_some_and(|[least, most]| least > most) {
            return Err("its score_clip is empty".to_owned());
        }
        Ok(Model {
            path: path.display().to_string(),
            sha256,
            svm: Svm::parse(&self.model, inputs.len())?,
            inputs,
            output: rescales[0],
            transform,
            clip: self.score_clip,
            chroma: chroma.transpose()?,
        })
    }

    fn rescales(&self) -> Result<Vec<Rescale>, String> {
        let count = self.feature_names.len() + 1;
        match self.norm_type.as_deref() {
            None | Some("none") => Ok(vec![Rescale { slope: 1.0, intercept: 0.0 }; count]),
            Some("linear_rescale")
                if self.slopes.len() == count && self.intercepts.len() == count =>
            {
                let pairs = self.slopes.iter().zip(&self.intercepts);
                Ok(pairs.map(|(&slope, &intercept)| Rescale { slope, intercept }).collect())
            }
            Some("linear_rescale") => {
                Err(format!("it needs {count} slopes and as many intercepts"))
            }
            Some(other) => Err(format!("its norm_type is {other:.40}, not linear_rescale or none")),
        }
    }

    fn chroma_from_luma(&self, weight: f64) -> Result<ChromaFromLuma, String> {
        let position = |part: &str| {
            let found = self.feature_names.iter().position(|name| name.contains(part));
            found.ok_or(format!("its chroma correction needs the feature {part}"))
        };
        Ok(ChromaFromLuma { luma: position("adm3")?, chroma: position("speed_chroma")?, weight })
    }
}

/// The feature that gives the output which a model calls `name`, and that output's key.
fn find_output(name: &str, options: &Options) -> Result<(Spec, String)> {
    let usual = Format::new(1920, 1080, Layout::Yuv420, 8)?;
    let is_named = |stem: &str| stored_names(stem).iter().any(|stored| stored == name);
    let find = |spec: Spec| {
        [spec.clone(), with_debug(&spec)].into_iter().find_map(|spec| {
            let key =
                spec.keys(usual).into_iter().find(|key| !key.whole_clip && is_named(&key.stem))?;
            Some((spec, key.name))
        })
    };
    let set = |spec: Spec, (option, value): (&String, &Value)| match value {
        Value::String(text) => spec.with(option, text),
        other => spec.with(option, &other.to_string()),
    };
    for &feature in Feature::ALL {
        match options.iter().try_fold(Spec::new(feature), set).map(find) {
            Ok(Some(output)) => return Ok(output),
            Err(bad_option) if find(Spec::new(feature)).is_some() => return Err(bad_option),
            _ => {}
        }
    }
    Err(Error::Input(format!("no feature gives {name:.80}")))
}
