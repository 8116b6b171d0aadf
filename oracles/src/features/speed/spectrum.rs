//! Certified eigenvalues and solutions for a symmetric matrix of balls. Only true values matter
//! here, so errors are ignored, and no step is a site.
//!
//! Jacobi's rotations on the midpoints guess the eigenvectors. Nothing rests on that guess: the
//! radii come from its residuals, computed in balls.

use std::cmp::Ordering;

use super::{Matrix, ORDER, square_matrix};
use crate::number::{Arithmetic, F64, Hardware, Precision, Real, SLACK, Spread};

/// Convergence is quadratic, so 256 bits take about a third of these.
const MOST_SWEEPS: usize = 40;

pub struct Spectrum<A: Arithmetic> {
    matrix: Matrix<F64<A>>,
    /// Near the eigenvectors, in the order of `values`.
    vectors: Matrix<F64<A>>,
    /// Each encloses the eigenvalue of its rank, from the least.
    pub values: Vec<F64<A>>,
}

/// What is known of x = K⁻¹y.
pub struct Solution<A: Arithmetic> {
    /// Encloses yᵀx.
    pub energy: F64<A>,
    /// At least each |xⱼ|.
    pub sizes: Vec<f64>,
}

impl<A: Arithmetic> Spectrum<A> {
    /// Let V hold the guessed vectors and D the guessed values. By Weyl's inequality the eigenvalues
    /// of VᵀKV are within ‖VᵀKV − D‖ of D's, rank by rank. By Ostrowski's theorem each is K's, times
    /// a factor within ‖VᵀV − I‖ of 1.
    pub fn of(matrix: Matrix<F64<A>>) -> Self {
        let (guesses, vectors): (Vec<_>, Matrix<_>) = guesses(&matrix).into_iter().unzip();
        let images: Matrix<_> = vectors.iter().map(|vector| applied(&matrix, vector)).collect();
        let departure = |others: &Matrix<F64<A>>, diagonal: &[F64<A>]| {
            let differences = square_matrix(|i, j| {
                let entry = dot(&vectors[i], &others[j]);
                size(if i == j { entry - diagonal[i] } else { entry })
            });
            norm(differences.into_iter().flatten())
        };
        let offset = departure(&images, &guesses);
        let skew = departure(&vectors, &[F64::from(1.0); ORDER]);
        let stretch = if skew < 1.0 { skew / (1.0 - skew) } else { f64::INFINITY };
        let enclosure = |&guess| enclosed(guess, offset + (size(guess) + offset) * stretch, 0.0);
        Self { values: guesses.iter().map(enclosure).collect(), matrix, vectors }
    }

    /// At most the least eigenvalue, or zero if that may not be positive.
    pub fn least(&self) -> f64 {
        let Spread { centre, radius, .. } = self.values[0].spread();
        (centre / SLACK - radius * SLACK).max(0.0)
    }

    /// y − Kx.
    pub fn residual(&self, y: &[F64<A>], x: &[F64<A>]) -> Vec<F64<A>> {
        y.iter().zip(applied(&self.matrix, x)).map(|(&y, image)| y - image).collect()
    }

    /// For any guess z with the residual r, yᵀx = zᵀ(y + r) + rᵀK⁻¹r, and x = z + K⁻¹r.
    pub fn solve(&self, y: &[F64<A>]) -> Solution<A> {
        let mut guess = vec![F64::zero(); ORDER];
        for (vector, &value) in self.vectors.iter().zip(&self.values) {
            let weight = quotient(midpoint(dot(vector, y)), midpoint(value));
            guess.iter_mut().zip(vector).for_each(|(z, &v)| *z = midpoint(*z + weight * v));
        }
        let residual = self.residual(y, &guess);
        let missed = norm(residual.iter().copied().map(size));
        let slip = missed / self.least();
        let energy = dot(&guess, y) + dot(&guess, &residual);
        Solution {
            energy: enclosed(energy, energy.spread().radius + missed * slip, 0.0),
            sizes: guess.into_iter().map(|z| size(z) + slip).collect(),
        }
    }
}

/// An eigenvalue and its vector.
type Pair<A> = (F64<A>, Vec<F64<A>>);

/// Guesses to the precision of the tier, from the least.
fn guesses<A: Arithmetic>(matrix: &Matrix<F64<A>>) -> Vec<Pair<A>> {
    let precision = (F64::<A>::from(1.0) / 3.0).spread().radius;
    if precision < f64::UNIT / 4.0 {
        return jacobi(square_matrix(|i, j| midpoint(matrix[i][j])), precision);
    }
    // Binary64 midpoints need no balls around them.
    let centres = square_matrix(|i, j| F64::<Hardware>::from(matrix[i][j].spread().centre));
    let ball = |x: F64<Hardware>| F64::from(x.get());
    let pairs = jacobi(centres, precision).into_iter();
    pairs.map(|(value, vector)| (ball(value), vector.into_iter().map(ball).collect())).collect()
}

/// Rotates until every entry off the diagonal is under `precision` of the whole.
fn jacobi<A: Arithmetic>(mut rest: Matrix<F64<A>>, precision: f64) -> Vec<Pair<A>> {
    let mut vectors = square_matrix(|i, j| F64::from(f64::from(i == j)));
    let negligible = precision * norm(rest.iter().flatten().copied().map(size));
    for _ in 0..MOST_SWEEPS {
        let mut has_converged = true;
        for (p, q) in (0..ORDER).flat_map(|q| (0..q).map(move |p| (p, q))) {
            if size(rest[p][q]) > negligible + f64::UNDERFLOW {
                rotate(&mut rest, &mut vectors, p, q);
                has_converged = false;
            }
        }
        if has_converged {
            break;
        }
    }
    let mut pairs: Vec<_> = (0..ORDER).map(|k| rest[k][k]).zip(vectors).collect();
    // Two midpoints can have one centre, but their difference has the right sign.
    let order = |a: F64<A>, b: F64<A>| (a - b).spread().centre.partial_cmp(&0.0);
    pairs.sort_by(|a, b| order(a.0, b.0).unwrap_or(Ordering::Equal));
    pairs
}

/// Applies the smaller of the rotations that clear entry (p, q).
fn rotate<A: Arithmetic>(
    matrix: &mut Matrix<F64<A>>,
    vectors: &mut Matrix<F64<A>>,
    p: usize,
    q: usize,
) {
    let (one, first, second, entry) = (F64::from(1.0), matrix[p][p], matrix[q][q], matrix[p][q]);
    let secant = |tangent: F64<A>| Real(A::sqrt::<f64>((tangent.square() + 1.0).0));
    let cot_double = midpoint(quotient(second - first, entry * 2.0));
    let tangent = quotient(one, cot_double.abs() + secant(cot_double));
    let tangent = if cot_double.spread().centre < 0.0 { -tangent } else { tangent };
    let cos = quotient(one, secant(tangent));
    let sin = tangent * cos;
    for rows in [&mut *matrix, vectors] {
        let (before, after) = rows.split_at_mut(q);
        for (a, b) in before[p].iter_mut().zip(&mut after[0]) {
            (*a, *b) = (midpoint(cos * *a - sin * *b), midpoint(sin * *a + cos * *b));
        }
    }
    let moved = tangent * entry;
    (matrix[p][p], matrix[q][q]) = (midpoint(first - moved), midpoint(second + moved));
    (matrix[p][q], matrix[q][p]) = (F64::zero(), F64::zero());
    let (row_p, row_q) = (matrix[p].clone(), matrix[q].clone());
    for (k, row) in matrix.iter_mut().enumerate() {
        (row[p], row[q]) = (row_p[k], row_q[k]);
    }
}

/// The midpoint of `x` with this radius and error, and nothing known of its sign. Each may have
/// been rounded a few times, and NaN stands for no limit.
pub fn enclosed<A: Arithmetic, P: Precision>(x: Real<A, P>, radius: f64, error: f64) -> Real<A, P> {
    let [radius, error] =
        [radius, error].map(|limit| if limit.is_nan() { f64::INFINITY } else { limit * SLACK });
    Real(A::respread(x.0, Spread { radius, error, nonnegative: false, ..x.spread() }))
}

/// The magnitude that the true value can reach.
pub fn size<A: Arithmetic, P: Precision>(x: Real<A, P>) -> f64 {
    x.spread().centre.abs() + x.spread().radius
}

/// At least the Euclidean norm, of up to 2,000 entries.
pub fn norm(entries: impl IntoIterator<Item = f64>) -> f64 {
    entries.into_iter().map(|entry| entry * entry).sum::<f64>().sqrt() * SLACK + f64::UNDERFLOW
}

fn midpoint<A: Arithmetic>(x: F64<A>) -> F64<A> {
    enclosed(x, 0.0, 0.0)
}

fn quotient<A: Arithmetic>(a: F64<A>, b: F64<A>) -> F64<A> {
    Real(A::div::<f64>(a.0, b.0))
}

fn dot<A: Arithmetic>(a: &[F64<A>], b: &[F64<A>]) -> F64<A> {
    a.iter().zip(b).fold(F64::zero(), |sum, (&a, &b)| sum + a * b)
}

fn applied<A: Arithmetic>(matrix: &Matrix<F64<A>>, vector: &[F64<A>]) -> Vec<F64<A>> {
    matrix.iter().map(|row| dot(row, vector)).collect()
}
