//! Every CPU level and thread count against the definition, in the manner of dav1d's checkasm.

use twinproof::Spec;
use twinproof::claim::Ground;
use twinproof_fixtures::Fixture;
use twinproof_kernels::Cpu;

use crate::cases::{
    cells, check_cells, cpus, cpus_give, every_option, features, fixtures, reference, sized,
    verbose,
};

const THREADS: [usize; 3] = [1, 2, 7];

fn levels_give_the_reference(cells: &[(Fixture, Spec)], threads: &[usize]) {
    let cpus = cpus(threads);
    check_cells(cells, |clips, spec| cpus_give(&cpus, spec, clips, &reference(spec, clips).values));
}

#[test]
fn on_edge_sizes() {
    levels_give_the_reference(&cells(&fixtures(&["edges"])), &THREADS);
}

#[test]
fn with_every_option() {
    let names =
        |w, h| vec![format!("scene8-{w}x{h}-4f"), format!("noise12-{}x{}-422-2f", w + 3, h + 1)];
    let cells: Vec<_> = every_option().iter().flat_map(|spec| sized(spec, names)).collect();
    levels_give_the_reference(&cells, &[2]);
}

#[test]
fn on_extreme_content_at_every_depth() {
    let names = |w, h| {
        let kinds = ["noise", "extreme", "flat", "same", "band", "bright"];
        kinds
            .iter()
            .flat_map(|kind| [8, 10, 12, 16].map(|depth| format!("{kind}{depth}-{w}x{h}-2f")))
            .collect()
    };
    let cells: Vec<_> =
        features().into_iter().flat_map(|feature| sized(&verbose(feature), names)).collect();
    levels_give_the_reference(&cells, &[1]);
}

/// 64 is the most samples in any vector. Depths, contents and heights take turns.
#[test]
fn at_every_width_residue() {
    let names = |w, h| {
        let name = |residue: usize| {
            let kind = ["noise8", "scene10", "extreme8", "noise12", "scene16"][residue % 5];
            format!("{kind}-{}x{}-2f-s{residue}", w + residue, h + residue % 3)
        };
        (0..64).map(name).collect()
    };
    let cells: Vec<_> =
        features().into_iter().flat_map(|feature| sized(&verbose(feature), names)).collect();
    levels_give_the_reference(&cells, &[1]);
}

#[test]
#[ignore = "long"]
fn on_every_group() {
    levels_give_the_reference(&cells(&fixtures(&["standard", "small", "large", "uhd"])), &THREADS);
}

#[test]
fn every_claim_covers_the_sites_of_its_definition() {
    let cpu = Cpu::best().unwrap();
    let names = |w, h| vec![format!("scene10-{w}x{h}-3f")];
    let cells: Vec<_> = every_option().iter().flat_map(|spec| sized(spec, names)).collect();
    check_cells(&cells, |clips, spec| {
        let claim = cpu.claim(spec).unwrap();
        let sites = reference(spec, clips).sites;
        let is_covered =
            |name| claim.ground(name).is_some_and(|ground| ground != Ground::OtherLibm);
        match sites.iter().find(|site| site.kind.needs_ground() && !is_covered(site.name)) {
            Some(site) => Err(format!("no ground for {}", site.name)),
            None => Ok(()),
        }
    });
}
