//! The fixtures and specs that every twin is tried on.

use twinproof::Spec;
use twinproof_fixtures::Fixture;

use crate::cases::{cells, every_option, features, fixtures, sized, verbose};

pub type Cells = Vec<(Fixture, Spec)>;

/// Each feature, with every output that it can give.
pub fn plain_specs() -> Vec<Spec> {
    features().into_iter().map(verbose).collect()
}

/// Six frames are more than are ever in flight, with a temporal feature's history.
pub fn options() -> Cells {
    let names =
        |w, h| vec![format!("scene8-{w}x{h}-6f"), format!("noise12-{}x{}-422-2f", w + 3, h + 1)];
    every_option().iter().flat_map(|spec| sized(spec, names)).collect()
}

/// Contents take turns, so that each meets every depth.
pub fn depths_and_layouts() -> Cells {
    let names = |w: usize, h: usize| {
        let kinds = ["noise", "extreme", "flat", "same", "band", "bright"].iter().enumerate();
        let name = |(turn, kind): (usize, _), (step, depth): (usize, u32)| {
            let layout = [420, 422, 444, 400][(turn + step) % 4];
            format!("{kind}{depth}-{}x{}-{layout}-2f", w + turn, h + step)
        };
        let depths = || [8, 10, 12, 16].into_iter().enumerate();
        kinds.flat_map(|kind| depths().map(move |depth| name(kind, depth))).collect()
    };
    plain_specs().iter().flat_map(|spec| sized(spec, names)).collect()
}

/// With one frame that is several blocks across and down.
pub fn edge_sizes() -> Cells {
    cells(&fixtures(&["edges", "scene10-531x277-2f"]))
}

pub fn traces() -> Cells {
    let names =
        |w, h| vec![format!("scene10-{}x{}-3f", w + 3, h + 1), format!("noise8-{w}x{h}-2f")];
    plain_specs().iter().flat_map(|spec| sized(spec, names)).collect()
}
