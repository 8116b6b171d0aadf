//! An image's statistics, and the score of one image's against another's.

use twinproof::Spec;
use twinproof::trace::Trace;

use super::eigenvalues::eigenvalues;
use super::{Factors, Matrix, NEGLIGIBLE, ORDER, Parameters, Vector};
use crate::host::libm;

/// log2(2πe), 0x4010_6073_A671_183D. The reference's compiler folds it, so it is no libm site.
const LOG2_TWO_PI_E: f64 = 4.094191170361282;

/// What SpEED keeps of an image. Blocks are in raster order.
pub struct Estimate {
    /// The mean of each of a patch's samples.
    pub means: Vector,
    pub covariance: Matrix,
    pub variances: Vec<f32>,
    eigenvalues: Vector,
    entropies: Vec<f32>,
    singular: bool,
}

impl Estimate {
    pub fn new(parameters: &Parameters) -> Self {
        let (across, down) = parameters.blocks();
        Self {
            means: [0.0; ORDER],
            covariance: [[0.0; ORDER]; ORDER],
            variances: vec![0.0; across * down],
            eigenvalues: [0.0; ORDER],
            entropies: vec![0.0; across * down],
            singular: false,
        }
    }

    /// Finds the covariance's eigenvalues and factors. A singular one has no factors, and every
    /// block's solution is then 0.
    pub fn decompose(&mut self) -> Option<Factors> {
        self.decompose_with(Factors::new)
    }

    /// As [`Self::decompose`], where `factorise` gives `None` if a pivot is negligible.
    pub fn decompose_with<T>(&mut self, factorise: impl FnOnce(&Matrix) -> Option<T>) -> Option<T> {
        self.eigenvalues = eigenvalues(&self.covariance);
        let deficient = self.eigenvalues.iter().any(|&value| f64::from(value) < NEGLIGIBLE);
        let factors = if deficient { None } else { factorise(&self.covariance) };
        self.singular = factors.is_none();
        factors
    }

    /// Finds the entropies from the variances. Each term is binary64, and each sum is narrowed.
    pub fn find_entropies(&mut self, sigma_nn: f32, mut log2: impl FnMut(f64) -> f64) {
        self.entropies.fill(0.0);
        for eigenvalue in self.eigenvalues.map(|value| if value < 0.0 { 0.0 } else { value }) {
            for (entropy, variance) in self.entropies.iter_mut().zip(&self.variances) {
                let term = gaussian_entropy(eigenvalue * variance + sigma_nn, &mut log2);
                *entropy = (f64::from(*entropy) + term) as f32;
            }
        }
    }

    /// Records the terms, as `covariance_{image}` and so on.
    pub fn record(&self, image: &str, parameters: &Parameters, trace: &mut Trace) {
        let across = parameters.blocks().0;
        trace.reals(format!("means_{image}"), ORDER, self.means);
        trace.reals(format!("covariance_{image}"), ORDER, self.covariance.into_iter().flatten());
        trace.reals(format!("eigenvalues_{image}"), ORDER, self.eigenvalues);
        trace.integer(format!("singular_{image}"), self.singular);
        trace.reals(format!("variances_{image}"), across, self.variances.iter().copied());
        trace.reals(format!("entropies_{image}"), across, self.entropies.iter().copied());
    }
}

/// log2(2πe · variance).
fn gaussian_entropy(variance: f32, log2: impl FnOnce(f64) -> f64) -> f64 {
    log2(variance.into()) + LOG2_TWO_PI_E
}

/// The score of one pair of images, before any cap.
#[derive(Debug, Clone, Copy)]
pub struct Comparison {
    pub score: f32,
    /// Whether either covariance was singular.
    pub singular: bool,
}

pub struct Scorer {
    /// A block in which both entropies are below this shows no difference.
    entropy_floor: f32,
    weight_mode: i64,
}

impl Scorer {
    /// `weight_mode` is a value of `speed_weight_var_mode`.
    pub fn new(spec: &Spec, weight_mode: i64) -> Self {
        let [sigma_nn, floor] = ["speed_sigma_nn", "speed_nn_floor"].map(|o| spec.number(o) as f32);
        let entropy = gaussian_entropy((1.0 + floor) * sigma_nn, libm::log2);
        let entropy_floor = (ORDER as f64 * entropy) as f32;
        Self { entropy_floor, weight_mode }
    }

    pub fn compare(&self, pair: [&Estimate; 2], mut log2: impl FnMut(f64) -> f64) -> Comparison {
        let singular = pair[0].singular || pair[1].singular;
        if pair[0].singular != pair[1].singular {
            return Comparison { score: 0.0, singular };
        }
        let (blocks, mut sum) = (pair[0].entropies.len(), 0.0);
        for block in 0..blocks {
            let entropies = pair.map(|image| image.entropies[block]);
            if !entropies.iter().all(|&entropy| entropy < self.entropy_floor) {
                let variances = pair.map(|image| image.variances[block]);
                let weights = self.weight_arguments(variances).map(&mut log2);
                let weighted = [0, 1].map(|i| (f64::from(entropies[i]) * weights[i]) as f32);
                sum += (weighted[0] - weighted[1]).abs();
            }
        }
        Comparison { score: sum / blocks as f32, singular }
    }

    /// 1 + variance for each image. One variance meets the 1 in binary32, a mix in binary64.
    fn weight_arguments(&self, [reference, distorted]: [f32; 2]) -> [f64; 2] {
        let alone = |variance: f32| f64::from(1.0 + variance);
        let mean = 1.0 + f64::from(reference + distorted) / 2.0;
        let mix = |share: f64| {
            1.0 + (share * f64::from(reference) + (1.0 - share) * f64::from(distorted))
        };
        match self.weight_mode {
            0 => [alone(reference), alone(distorted)],
            1 => [alone(reference); 2],
            2 => [alone(distorted); 2],
            3 => [mean; 2],
            4 => [alone(reference), mean],
            5 => [alone(reference), mix(0.75)],
            _ => [alone(reference), mix(0.25)],
        }
    }
}
