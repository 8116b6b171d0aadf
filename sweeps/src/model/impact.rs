//! How far each backend's differences move a model's score.

use twinproof::Spec;

use super::Model;
use crate::backend::Precision;
use crate::study::Study;
use crate::text;
use crate::verdict::distance;

/// The row of the reference itself.
const REFERENCE: &str = "reference";

pub struct Impact {
    pub model: Model,
    pub predictions: Vec<Prediction>,
}

/// One backend's scores on one pair of clips.
pub struct Prediction {
    pub fixture: String,
    pub backend: String,
    /// Each frame that the backend showed, with its score and the reference's.
    pub frames: Vec<(usize, f64, f64)>,
    pub notes: Vec<String>,
}

impl Impact {
    pub fn measure(model: Model, studies: &[Study]) -> Self {
        let mut predictions = Vec::new();
        for (_, studies) in text::grouped(studies.iter().map(|study| (&study.fixture, study))) {
            let sources = [None].into_iter().chain((0..studies[0].cells.len()).map(Some));
            predictions.extend(sources.map(|backend| Prediction::of(&model, &studies, backend)));
        }
        Self { model, predictions }
    }
}

impl Prediction {
    /// A key that the backend lacks takes the reference's values, so that a twin of one feature
    /// can be weighed too.
    fn of(model: &Model, studies: &[&Study], backend: Option<usize>) -> Self {
        let study = |spec: &Spec| studies.iter().find(|study| study.spec == *spec);
        let own = |spec: &Spec, key: &str| {
            let scores = study(spec)?.cells[backend?].scores.as_ref();
            scores.filter(|scores| scores.values.get(key).is_some())
        };
        let frame = |frame: usize| {
            let reference = |spec: &Spec, key: &str| {
                study(spec)?.findings.as_ref().ok()?.values.get(key)?.as_slice().get(frame).copied()
            };
            let value = |spec: &Spec, key: &str| match own(spec, key) {
                Some(scores) => scores.get(key, Some(frame)),
                None => reference(spec, key),
            };
            Some((frame, model.predict(value)?, model.predict(reference)?))
        };
        let mut frames: Vec<_> = (0..studies[0].frames).filter_map(frame).collect();

        let given = || model.inputs.iter().filter_map(|input| own(&input.spec, &input.key));
        let lacking = model.inputs.iter().filter(|input| own(&input.spec, &input.key).is_none());
        let lacking = text::distinct(lacking.map(|input| input.spec.feature()));
        let mut notes = Vec::new();
        if frames.is_empty() {
            notes.push("the reference has no value for one of the model's features".to_owned());
        } else if backend.is_some() && given().next().is_none() {
            frames.clear();
            notes.push("it gave none of the model's features".to_owned());
        } else if backend.is_some() && !lacking.is_empty() {
            notes.push(format!("with the reference's {}", text::list(lacking)));
        }
        if given().any(|scores| scores.precision == Precision::SixDecimals) {
            notes.push("from six decimals".to_owned());
        }
        if (1..studies[0].frames).contains(&frames.len()) {
            notes.push(format!("on {}", text::count(frames.len(), "frame")));
        }
        let name = backend.map_or(REFERENCE, |index| &studies[0].cells[index].backend);
        Self { fixture: studies[0].fixture.clone(), backend: name.to_owned(), frames, notes }
    }

    /// The mean score, its change from the reference's, and the largest change on one frame.
    pub fn summary(&self) -> Option<[f64; 3]> {
        let count = self.frames.len() as f64;
        let mean = self.frames.iter().map(|frame| frame.1).sum::<f64>() / count;
        let change = self.frames.iter().map(|frame| frame.1 - frame.2).sum::<f64>() / count;
        let largest =
            self.frames.iter().map(|frame| distance(frame.1, frame.2)).reduce(f64::max)?;
        Some([mean, change, largest])
    }
}
