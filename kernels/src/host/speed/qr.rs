//! K = Q·R in binary32, by Householder reflections that are formed and multiplied as full matrices.

use super::{Matrix, NEGLIGIBLE, ORDER, Vector, dot, with_sign_of};

/// K·x = y is then R·x = Qᵀ·y.
pub struct Factors {
    pub q_transposed: Matrix,
    /// Only the upper triangle counts; the rest is rounding error.
    pub r: Matrix,
}

impl Factors {
    /// `None` if a pivot is negligible.
    pub(super) fn new(matrix: &Matrix) -> Option<Self> {
        let identity: Matrix =
            std::array::from_fn(|i| std::array::from_fn(|j| f32::from(u8::from(i == j))));
        let (mut reduced, mut q_transposed) = (*matrix, identity);
        for k in 0..ORDER - 1 {
            if let Some(done) = k.checked_sub(1) {
                reduced.iter_mut().for_each(|row| row[done] = 0.0);
                reduced[done] = identity[done];
            }
            // The reference takes the sign from the original diagonal, not from the reduced one.
            let reflection = reflection(reduced.map(|row| row[k]), k, matrix[k][k]);
            reduced = product(&reflection, &reduced);
            q_transposed = product(&reflection, &q_transposed);
        }
        let r = product(&q_transposed, matrix);
        let singular = (0..ORDER).any(|i| f64::from(r[i][i].abs()) < NEGLIGIBLE);
        (!singular).then_some(Self { q_transposed, r })
    }
}

/// The I − 2·v·vᵀ that turns `column` onto `axis`, on the side opposite to `sign`.
fn reflection(mut column: Vector, axis: usize, sign: f32) -> Matrix {
    column[axis] += with_sign_of(sign, dot(&column, &column).sqrt());
    let norm = dot(&column, &column).sqrt();
    let v = column.map(|entry| entry / norm);
    let mut reflection = v.map(|left| v.map(|right| -2.0 * left * right));
    reflection.iter_mut().enumerate().for_each(|(i, row)| row[i] += 1.0);
    reflection
}

/// Each entry is summed from its first term to its last.
fn product(left: &Matrix, right: &Matrix) -> Matrix {
    let mut product = [[0.0; ORDER]; ORDER];
    for (sums, factors) in product.iter_mut().zip(left) {
        for (factor, row) in factors.iter().zip(right) {
            sums.iter_mut().zip(row).for_each(|(sum, entry)| *sum += factor * entry);
        }
    }
    product
}
