//! Measures how near the proved bounds are to the reference's errors, for `docs/bounds.md`.
//!
//! `cargo run --example tightness -- INPUT...`, where an input is a fixture's name, or the common
//! prefix of `PREFIX_ref.y4m` and `PREFIX_dis.y4m`.

use std::collections::BTreeMap;

use twinproof::{ClipPair, Feature, FilePair, MemoryPair, Result, Spec};
use twinproof_fixtures::{Variation, resolve};
use twinproof_oracles::Tier;
use twinproof_oracles::check::{Tightness, bounds_hold};

/// Above this area the planes of two runs take too much memory to keep.
const TRACED_AREA: usize = 576 * 324;

fn main() -> Result<()> {
    let inputs = std::env::args().skip(1).map(|name| load(&name)).collect::<Result<Vec<_>>>()?;
    let (mut values, mut unbounded) = (0, 0);
    println!(
        "| Feature | Term | Kind | Finite | Largest error | Largest bound | Ratio, least | Ratio, most |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    for &feature in Feature::ALL {
        let spec = Spec::new(feature);
        let mut terms: BTreeMap<String, Vec<Tightness>> = BTreeMap::new();
        for clips in inputs.iter().filter(|clips| spec.check(clips.format()).is_ok()) {
            let traced =
                (clips.format().plane_area(0) <= TRACED_AREA).then(|| clips.frames().len() - 1);
            for (name, term) in bounds_hold(&spec, clips, Tier::F64, traced)? {
                terms.entry(name).or_default().push(term);
            }
        }
        for (name, runs) in terms.iter().filter(|(_, runs)| runs[0].is_output || runs[0].is_plane) {
            print_row(feature, name, runs);
            for run in runs.iter().filter(|run| run.is_output) {
                values += run.values;
                unbounded += run.unbounded;
            }
        }
    }
    println!("\n{} of {values} output values have a finite bound.", values - unbounded);
    Ok(())
}

fn load(name: &str) -> Result<MemoryPair> {
    match resolve(name, &Variation::default()) {
        Ok(fixtures) => MemoryPair::load(&fixtures[0]),
        Err(_) => MemoryPair::load(&FilePair::open(
            format!("{name}_ref.y4m"),
            format!("{name}_dis.y4m"),
            None,
        )?),
    }
}

/// A ratio is one input's largest bound over its largest error.
fn print_row(feature: Feature, name: &str, runs: &[Tightness]) {
    let largest = |field: fn(&Tightness) -> f64| runs.iter().map(field).fold(0.0, f64::max);
    let ratios = runs
        .iter()
        .filter(|run| run.largest_error > 0.0)
        .map(|run| run.largest_bound / run.largest_error);
    let [least, most] = [f64::min, f64::max]
        .map(|pick| ratios.clone().reduce(pick).map_or("".to_owned(), |r| format!("{r:.0}")));
    let (values, unbounded) =
        runs.iter().fold((0, 0), |(all, lost), run| (all + run.values, lost + run.unbounded));
    println!(
        "| `{feature}` | `{name}` | {} | {} of {values} | {:.1e} | {:.1e} | {least} | {most} |",
        if runs[0].is_output { "output" } else { "plane" },
        values - unbounded,
        largest(|run| run.largest_error),
        largest(|run| run.largest_bound),
    );
}
