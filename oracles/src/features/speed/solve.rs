//! The reference's K⁻¹y, in binary32: reflections, formed as whole matrices, give QK = R, and
//! Rx = Qy is solved from its last row. For machine systems only.

use super::{Matrix, ORDER, inner, signed_like, square_matrix};
use crate::number::{Arithmetic, F32};
use crate::run::{Plane, Run};

/// K⁻¹y for each block y, unless a pivot is below `threshold`.
pub fn solutions<A: Arithmetic>(
    run: &Run,
    covariance: &Matrix<F32<A>>,
    blocks: &Matrix<F32<A>>,
    threshold: f64,
) -> Option<Matrix<F32<A>>> {
    let q = triangulariser(run, covariance);
    // K is symmetric, so its rows are its columns.
    let r = square_matrix(|i, j| inner(run, "solve.sum", &q[i], &covariance[j]));
    if (0..ORDER).any(|k| r[k][k].abs().wide().lt(threshold).surely()) {
        return None;
    }
    let solutions = Plane::from_rows(blocks.len(), |index| {
        let mut x = applied(run, &q, &blocks[index]);
        for i in (0..ORDER).rev() {
            let subtract = |rest, k: usize| run.mul_then_add("solve.madd", -x[k], r[i][k], rest);
            x[i] = run.div("solve.div", (i + 1..ORDER).fold(x[i], subtract), r[i][i]);
        }
        x
    });
    Some((0..blocks.len()).map(|index| solutions.row(index).to_vec()).collect())
}

/// yᵀx / 25, with each product divided before it is added. The sum starts from its first term.
pub fn variance<A: Arithmetic>(run: &Run, block: &[F32<A>], solution: &[F32<A>]) -> F32<A> {
    let share = |(&y, &x): (&F32<A>, &F32<A>)| run.div("variances.div", x * y, ORDER as f32);
    run.total("variances.sum", block.iter().zip(solution).map(share))
}

/// Q: the product of the reflections that clear each column of K below the diagonal.
fn triangulariser<A: Arithmetic>(run: &Run, covariance: &Matrix<F32<A>>) -> Matrix<F32<A>> {
    let mut k_columns = covariance.clone();
    let mut q_columns = square_matrix(|i, j| F32::from(f32::from(i == j)));
    for k in 0..ORDER - 1 {
        let mut normal = k_columns[k].clone();
        normal[..k].fill(F32::zero());
        // The sign is that of K's own entry, not of the one that earlier reflections left there.
        normal[k] = normal[k] + signed_like(covariance[k][k], length(run, &normal));
        let reflection = reflection(run, &normal);
        for column in k_columns[k + 1..].iter_mut().chain(&mut q_columns) {
            *column = applied(run, &reflection, column);
        }
    }
    square_matrix(|i, j| q_columns[j][i])
}

/// I − 2vvᵀ, for the unit vector v along `normal`.
fn reflection<A: Arithmetic>(run: &Run, normal: &[F32<A>]) -> Matrix<F32<A>> {
    let length = length(run, normal);
    let v: Vec<_> = normal.iter().map(|&entry| run.div("solve.div", entry, length)).collect();
    square_matrix(|i, j| match i == j {
        true => run.mul_then_add("solve.reflection", v[i] * -2.0, v[j], 1.0),
        false => v[i] * -2.0 * v[j],
    })
}

fn length<A: Arithmetic>(run: &Run, vector: &[F32<A>]) -> F32<A> {
    run.sqrt("solve.sqrt", inner(run, "solve.squares", vector, vector))
}

fn applied<A: Arithmetic>(run: &Run, matrix: &Matrix<F32<A>>, vector: &[F32<A>]) -> Vec<F32<A>> {
    matrix.iter().map(|row| inner(run, "solve.sum", row, vector)).collect()
}
