//! `float_adm`: the metric of [`super::adm`] in binary32, with any p-norm. Each row's powers are
//! summed from zero, and then the rows.

mod decouple;
mod enclosure;
mod masking;
mod wavelet;

use twinproof::{ClipPair, Result, Spec};

use super::adm::scale::{BANDS, PICTURES, Scale};
use super::adm::scores::{self, Norms, Part};
use super::adm::sensitivity::Model;
use crate::number::{Arithmetic, F32, System};
use crate::run::{Plane, Run, each_row};
use decouple::Decoupler;
use masking::{Masking, Weighted};

type Details<A> = [Plane<F32<A>>; 3];

pub fn define<A: System>(run: &Run, spec: &Spec, clips: &dyn ClipPair) -> Result<()> {
    let format = clips.format();
    let decoupler = Decoupler::new(run, spec);
    let scales = Scale::all(format)
        .map(|scale| (Masking::new(run, weights::<A>(run, spec, scale.index)), scale));

    run.each_frame(clips, |reference, distorted| {
        let mut pictures: [Option<Plane<F32<A>>>; 2] = [None, None];
        let norms = scales.each_ref().map(|(masking, scale)| {
            let tiny_rows = enclosure::rows_that_may_be_tiny(run, scale, pictures[0].as_ref());
            let details = [0, 1].map(|side| {
                let input = pictures[side].take().unwrap_or_else(|| {
                    let samples = Plane::samples([reference, distorted][side], 0);
                    Plane::from_rows(format.height(), |y| {
                        samples.scaled_row(y, format.depth(), -128.0)
                    })
                });
                let bands = wavelet::analyse(run, scale, PICTURES[side], &input);
                pictures[side] = Some(bands.approximation);
                bands.details
            });
            if scale.is_skipped(spec) {
                return Norms::skipped();
            }
            let parts = split(run, scale, &decoupler, masking, &details, &tiny_rows);
            let sums = sums(run, spec, scale, masking, &details[0], &parts);
            let p = spec.number("adm_p_norm");
            Norms::new(run, spec, scale, p, |part, band| sums[part as usize][band])
        });
        scores::record(run, spec, format, &norms);
    })
}

/// The model's weights, unless options replace them.
fn weights<A: System>(run: &Run, spec: &Spec, scale: usize) -> [f32; 3] {
    let model = match spec.integer("adm_csf_mode") {
        1 => Model::Barten,
        2 => Model::Mannos,
        _ => Model::Watson,
    };
    let modelled = model.weights::<A::Stored>(run, spec, scale);
    [0, 1, 2].map(|band| match spec.number(&format!("adm_f{}s{scale}", [1, 1, 2][band])) {
        given if given >= 0.0 => given as f32,
        _ => modelled[band],
    })
}

/// The weighted restored and additive parts, over the scored region and its margin.
fn split<A: Arithmetic>(
    run: &Run,
    scale: &Scale,
    decoupler: &Decoupler,
    masking: &Masking,
    [original, target]: &[Details<A>; 2],
    tiny_rows: &[bool],
) -> Plane<[Weighted<A>; 2]> {
    let (columns, rows) = (scale.columns.with_margin(), scale.rows.with_margin());
    Plane::from_rows(rows.len(), |row| {
        let y = rows.start + row;
        let at = |bands: &Details<A>, x| [bands[0].at(x, y), bands[1].at(x, y), bands[2].at(x, y)];
        let restore = |x| decoupler.restored(run, at(original, x), at(target, x), tiny_rows[y]);
        let restored: Vec<[F32<A>; 3]> = columns.clone().map(restore).collect();
        if let Some((row, scored)) = scale.scored_part(y, &restored) {
            for (band, name) in BANDS.iter().enumerate() {
                let values = scored.iter().map(|restored| restored[band]);
                run.row(format_args!("restored_{name}_{scale}"), row, values);
            }
        }
        let weigh = |(x, restored): (usize, [F32<A>; 3])| {
            let additive = [0, 1, 2].map(|band| target[band].at(x, y) - restored[band]);
            [masking.weigh(run, restored), masking.weigh(run, additive)]
        };
        columns.clone().zip(restored).map(weigh).collect()
    })
}

/// The sum of `p`th powers of each part and band.
fn sums<A: System>(
    run: &Run,
    spec: &Spec,
    scale: &Scale,
    masking: &Masking,
    original: &Details<A>,
    parts: &Plane<[Weighted<A>; 2]>,
) -> [[F32<A::Closing>; 3]; 3] {
    let (p, is_masked) = (spec.number("adm_p_norm"), spec.integer("adm_bypass_cm") == 0);
    let row_terms = |row: usize| {
        let y = scale.rows.scored.start + row;
        let mut terms: [[Vec<F32<A>>; 3]; 3] = Part::ALL.map(|part| {
            let Some((own, masker)) = part.signal_and_masker() else {
                return [0, 1, 2].map(|band| {
                    let scored = &original[band].row(y)[scale.columns.scored.clone()];
                    scored.iter().map(|&value| masking.magnitude(band, value)).collect()
                });
            };
            let thresholds = match is_masked {
                true => masking.thresholds(run, scale, y, parts, masker),
                false => vec![F32::zero(); scale.columns.scored.len()],
            };
            run.row(format_args!("{part}_threshold_{scale}"), row, thresholds.iter().copied());
            [0, 1, 2].map(|band| {
                let pairs = scale.scored_row(parts, y).iter().zip(&thresholds);
                let excess =
                    pairs.map(|(parts, &threshold)| parts[own].magnitudes[band] - threshold);
                excess.map(|excess| F32::zero().max(excess)).collect()
            })
        });
        terms.iter_mut().flatten().for_each(|row| raise(run, row, p));
        terms
    };
    let mut sums = Part::ALL.map(|part| [0, 1, 2].map(|_| run.sum(part.sum_site())));
    each_row(scale.rows.scored.len(), row_terms, |_, terms| {
        let rows = terms.into_iter().flatten();
        sums.iter_mut().flatten().zip(rows).for_each(|(sum, row)| sum.add_row(row));
    });
    let sums = sums.map(|bands| bands.map(|sum| sum.close()));
    for (part, bands) in Part::ALL.into_iter().zip(sums) {
        for (band, sum) in BANDS.into_iter().zip(bands) {
            run.term(format_args!("{part}_sum_{band}_{scale}"), sum);
        }
    }
    sums
}

fn raise<A: Arithmetic>(run: &Run, row: &mut [F32<A>], p: f64) {
    for x in row {
        *x = match p {
            3.0 => run.product("term.cube", [*x; 3]),
            _ => run.pow("term.powf", *x, p as f32),
        };
    }
}
