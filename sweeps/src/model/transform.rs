//! A model's last step before the clip: a quadratic, then a line through knots, then limits.

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Transform {
    /// The standard models carry a transform for phones, which is off.
    #[serde(default)]
    pub enabled: bool,
    p0: Option<f64>,
    p1: Option<f64>,
    p2: Option<f64>,
    knots: Option<Vec<[f64; 2]>>,
    /// These two are the strings `true` and `false`.
    out_lte_in: Option<String>,
    out_gte_in: Option<String>,
}

impl Transform {
    pub fn has_sound_knots(&self) -> bool {
        let rises = |pair: &[[f64; 2]]| pair[0][0] < pair[1][0] && pair[0][1] <= pair[1][1];
        self.knots.as_ref().is_none_or(|knots| knots.len() > 1 && knots.windows(2).all(rises))
    }

    pub fn apply(&self, score: f64) -> f64 {
        let terms = [self.p0, self.p1.map(|p| p * score), self.p2.map(|p| p * score * score)];
        let curved = terms.into_iter().flatten().reduce(|sum, term| sum + term).unwrap_or(score);
        let mapped = self.knots.as_ref().map_or(curved, |knots| through(knots, curved));
        let is_set = |flag: &Option<String>| flag.as_deref() == Some("true");
        match (is_set(&self.out_lte_in) && mapped > score)
            || (is_set(&self.out_gte_in) && mapped < score)
        {
            true => score,
            false => mapped,
        }
    }
}

/// The first and the last segment go on beyond their knots.
fn through(knots: &[[f64; 2]], x: f64) -> f64 {
    let start = knots[1..knots.len() - 1].iter().filter(|knot| knot[0] <= x).count();
    let ([x0, y0], [x1, y1]) = (knots[start], knots[start + 1]);
    let slope = (y1 - y0) / (x1 - x0);
    slope * x + (y0 - x0 * slope)
}
