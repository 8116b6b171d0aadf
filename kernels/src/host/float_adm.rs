//! The host's share of `float_adm`: the metric of [`super::adm`] in binary32, with any p-norm.

use twinproof::trace::Trace;
use twinproof::{Format, Spec};

use super::adm::{Extent, Model, Norms, Sums, norms, sum_name};
use super::libm;

/// (1 + √3, 3 + √3, 3 − √3, 1 − √3) / 4√2.
pub const LOW_PASS: [f32; 4] = [0.482_962_9, 0.836_516_3, 0.224_143_86, -0.129_409_52];
pub const HIGH_PASS: [f32; 4] = [LOW_PASS[3], -LOW_PASS[2], LOW_PASS[1], -LOW_PASS[0]];

/// Added to the reference's coefficient before it divides the distorted one.
pub const DIVISOR_GUARD: f32 = 1e-30;

/// A neighbour's and the centre's share of the masking threshold. They are about 1/30 and 1/15, and
/// are applied in binary64.
pub const NEIGHBOUR_SHARE: f64 = 0.033_333_335_1;
pub const CENTRE_SHARE: f64 = 0.066_666_670_1;

/// The exponent for `powf`, unless the terms are cubes, which are products.
pub fn power(spec: &Spec) -> Option<f32> {
    let p = spec.number("adm_p_norm");
    (p != 3.0).then_some(p as f32)
}

/// Everything that one scale's arithmetic takes from the options and the format.
#[derive(Debug, Clone)]
pub struct ScalePlan {
    pub scale: usize,
    pub gain_limit: f64,
    pub weights: [f32; 3],
    /// Without masking, every threshold is zero.
    pub with_masking: bool,
    /// See [`power`].
    pub power: Option<f32>,
    root: f32,
    noise_floor: f32,
}

impl ScalePlan {
    pub fn new(spec: &Spec, format: Format, scale: usize) -> Self {
        let model = match spec.integer("adm_csf_mode") {
            1 => Model::Barten,
            2 => Model::Mannos,
            _ => Model::Watson,
        };
        let modelled = model.weights(spec, scale);
        let [straight, diagonal] = [0, 1].map(|index| {
            let given = spec.number(&format!("adm_f{}s{scale}", index + 1));
            if given >= 0.0 { given as f32 } else { modelled[index] }
        });
        let root = (1.0 / spec.number("adm_p_norm")) as f32;
        let noise = Extent::new(format, scale).area() as f64 * spec.number("adm_noise_weight");
        Self {
            scale,
            gain_limit: spec.number("adm_enhn_gain_limit"),
            weights: [straight, straight, diagonal],
            with_masking: spec.integer("adm_bypass_cm") == 0,
            power: power(spec),
            root,
            noise_floor: libm::powf(noise as f32, root),
        }
    }

    /// The scale's norms, from the sums of its rows, which are added from the top down.
    pub fn close(&self, rows: &[Sums<f32>], mut trace: Option<&mut Trace>) -> Norms {
        norms(self.noise_floor, |part, band| {
            let total = rows.iter().fold(0.0, |total, row| total + row[part][band]);
            if let Some(trace) = &mut trace {
                trace.real(sum_name(part, band, self.scale), total);
            }
            libm::powf(total, self.root)
        })
    }
}
