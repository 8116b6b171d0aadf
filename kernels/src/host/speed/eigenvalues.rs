//! The eigenvalues of a symmetric matrix in binary32: Householder reflections make it
//! tridiagonal, and implicit QR steps with Wilkinson's shift then make it diagonal.

use super::{Matrix, NEGLIGIBLE, ORDER, Vector, dot, with_sign_of};

/// After this many steps the diagonal is returned as it stands.
const MOST_STEPS: usize = 500;

/// The eigenvalues, in the order that the iteration leaves them.
pub fn eigenvalues(matrix: &Matrix) -> Vector {
    let (mut diagonal, mut couplings) = tridiagonal(*matrix);
    drop_negligible(&diagonal, &mut couplings);
    for _ in 0..MOST_STEPS {
        // Work on the last run of couplings that are not yet zero.
        let Some(last) = couplings.iter().rposition(|&coupling| coupling != 0.0) else { break };
        let gap = couplings[..last].iter().rposition(|&coupling| coupling == 0.0);
        let first = gap.map_or(0, |gap| gap + 1);
        let (diagonal, couplings) = (&mut diagonal[first..last + 2], &mut couplings[first..=last]);
        qr_step(diagonal, couplings);
        drop_negligible(diagonal, couplings);
    }
    diagonal
}

/// The diagonal and the subdiagonal of a tridiagonal matrix similar to `matrix`.
fn tridiagonal(mut matrix: Matrix) -> (Vector, [f32; ORDER - 1]) {
    let couplings = std::array::from_fn(|column| clear_column(&mut matrix, column));
    (std::array::from_fn(|i| matrix[i][i]), couplings)
}

/// Reflects the block after `column` by the I − τ·v·vᵀ that clears the column below its
/// subdiagonal entry, and returns what that entry becomes.
fn clear_column(matrix: &mut Matrix, column: usize) -> f32 {
    let start = column + 1;
    let mut v: Vector = std::array::from_fn(|row| matrix[row][column]);
    let v = &mut v[start..];
    let (head, tail_norm) = (v[0], dot(&v[1..], &v[1..]).sqrt());
    if tail_norm == 0.0 {
        return head;
    }
    // The coupling's sign is opposite to the head's, so neither their difference nor τ is zero.
    let coupling = -with_sign_of(head, hypotenuse(head, tail_norm));
    let tau = (coupling - head) / coupling;
    v.iter_mut().for_each(|v| *v /= head - coupling);
    v[0] = 1.0;

    let block = &mut matrix[start..];
    let w = &mut [0.0; ORDER][start..];
    for (w, row) in w.iter_mut().zip(&*block) {
        *w = row[start..].iter().zip(&*v).fold(0.0, |sum, (a, v)| sum + tau * a * v);
    }
    let correction = (-0.5 * f64::from(tau) * f64::from(dot(w, v))) as f32;
    w.iter_mut().zip(&*v).for_each(|(w, v)| *w += correction * v);
    for (i, row) in block.iter_mut().enumerate() {
        for (j, entry) in row[start..].iter_mut().enumerate() {
            *entry -= w[i] * v[j] + v[i] * w[j];
        }
    }
    coupling
}

fn drop_negligible(diagonal: &[f32], couplings: &mut [f32]) {
    for (pair, coupling) in diagonal.windows(2).zip(couplings) {
        if f64::from(coupling.abs()) < NEGLIGIBLE * f64::from(pair[0].abs() + pair[1].abs()) {
            *coupling = 0.0;
        }
    }
}

/// Chases the bulge of one shifted rotation down an unreduced block.
fn qr_step(diagonal: &mut [f32], couplings: &mut [f32]) {
    let last = couplings.len() - 1;
    let shift = wilkinson_shift(diagonal[last], diagonal[last + 1], couplings[last]);
    let corner = diagonal[0].abs() + couplings[0].abs();
    let swamps_corner = NEGLIGIBLE * f64::from(shift.abs()) > f64::from(corner);
    let mut pivot = diagonal[0] - if swamps_corner { 0.0 } else { shift };
    let mut bulge = couplings[0];
    for k in 0..=last {
        let (cos, sin) = givens(pivot, bulge);
        if k > 0 {
            couplings[k - 1] = cos * pivot - sin * bulge;
        }
        let (upper, coupling, lower) = (diagonal[k], couplings[k], diagonal[k + 1]);
        let (top, bottom) = (sin * upper + cos * coupling, sin * coupling + cos * lower);
        diagonal[k] = cos * (cos * upper - sin * coupling) + sin * (sin * lower - cos * coupling);
        diagonal[k + 1] = sin * top + cos * bottom;
        pivot = cos * top - sin * bottom;
        if let Some(next) = couplings.get_mut(k + 1) {
            bulge = -sin * *next;
            *next *= cos;
        }
    }
    couplings[last] = pivot;
}

/// The eigenvalue of a symmetric 2x2 matrix that is nearer to its `lower` diagonal entry.
fn wilkinson_shift(upper: f32, lower: f32, coupling: f32) -> f32 {
    let half_gap = (upper - lower) / 2.0;
    if half_gap == 0.0 {
        return lower - coupling.abs();
    }
    let distance = coupling * (coupling / (half_gap.abs() + hypotenuse(half_gap, coupling)));
    if half_gap > 0.0 { lower - distance } else { lower + distance }
}

/// The cosine and sine of the rotation that clears `b` against `a`.
fn givens(a: f32, b: f32) -> (f32, f32) {
    // The root and its reciprocal are binary64.
    let unit = |slope: f32| {
        let larger = (1.0 / f64::from(1.0 + slope * slope).sqrt()) as f32;
        (larger, larger * slope)
    };
    if b == 0.0 {
        (1.0, 0.0)
    } else if b.abs() > a.abs() {
        let (sin, cos) = unit(-a / b);
        (cos, sin)
    } else {
        unit(-b / a)
    }
}

fn hypotenuse(a: f32, b: f32) -> f32 {
    (a * a + b * b).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_matrix_of_ones_plus_the_identity_has_one_large_eigenvalue() {
        let matrix =
            std::array::from_fn(|i| std::array::from_fn(|j| if i == j { 2.0 } else { 1.0 }));
        let mut found = eigenvalues(&matrix);
        found.sort_by(f32::total_cmp);
        let mut expected = [1.0; ORDER];
        expected[ORDER - 1] = 26.0;
        // Reflections and rotations are backward stable, to about order · ε · norm.
        let tolerance = ORDER as f32 * f32::EPSILON * 26.0;
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance), "{found:?}");
    }
}
