//! The extractors' intermediate terms against the definition's.

use twinproof::trace::Trace;
use twinproof::{ClipPair, MemoryPair, Spec};
use twinproof_oracles::{Replay, evaluate};

use crate::cases::{check_cells, cpus, difference, features, fixtures, modest_size, verbose};

fn traces_match(clips: &MemoryPair, spec: &Spec) -> Result<(), String> {
    let mut replay = Replay::default();
    replay.traced_frame = Some(clips.frames().len() - 1);
    let expected = evaluate(spec, clips, &replay).unwrap();
    for (name, cpu) in cpus(&[2]) {
        let mut extractor = cpu.extractor(spec, clips.format()).unwrap();
        let mut last = Trace::default();
        for (reference, distorted) in clips.frames() {
            last = extractor.push_traced(reference, distorted).unwrap();
        }
        if let Some(difference) = difference(&extractor.finish().unwrap(), &expected.values) {
            return Err(format!("{name}, when traced: {difference}"));
        }
        let differing =
            last.terms.iter().filter(|(term, value)| expected.trace.get(term) != Some(value));
        let differing: Vec<_> = differing.map(|(term, _)| term).collect();
        if last.terms.is_empty() || !differing.is_empty() {
            return Err(format!(
                "{name}: of {} terms, these are not the definition's: {differing:?}",
                last.terms.len()
            ));
        }
    }
    Ok(())
}

#[test]
fn a_traced_run_shows_the_definitions_terms_and_ends_in_its_bits() {
    let cell = |&feature| {
        let spec = verbose(feature);
        let (width, height) = modest_size(&spec);
        (fixtures(&[&format!("scene10-{}x{}-2f", width + 3, height + 1)]).remove(0), spec)
    };
    check_cells(&features().iter().map(cell).collect::<Vec<_>>(), traces_match);
}
