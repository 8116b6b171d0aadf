//! The errors of one function of one library.

/// The largest error, and where it was made.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Worst {
    /// The error. It is infinite for a wrong result that is not finite, or should not be.
    pub ulps: f64,
    /// The arguments. A function of one has 0 as its second.
    pub arguments: [f64; 2],
    /// What the library returned.
    pub result: f64,
}

/// What a census counted.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tally {
    /// How many inputs were tried.
    pub inputs: u64,
    /// The misrounded results, by the first of [`Self::BINS`] that their error does not exceed.
    pub histogram: [u64; Self::BINS.len()],
    /// The largest error, unless no input was tried.
    pub worst: Option<Worst>,
}

impl Tally {
    /// The upper ends of the histogram's bins, in ulp.
    pub const BINS: [f64; 8] = [0.51, 0.6, 0.75, 1.0, 2.0, 4.0, 16.0, f64::INFINITY];

    /// How many results were not the correctly rounded ones.
    pub fn misrounded(&self) -> u64 {
        self.histogram.iter().sum()
    }

    /// The largest error, or 0.
    pub fn largest(&self) -> f64 {
        self.worst.map_or(0.0, |worst| worst.ulps)
    }

    #[inline]
    pub(super) fn note_misrounded(&mut self, error: Worst) {
        self.histogram[Self::BINS.iter().filter(|&&end| error.ulps > end).count()] += 1;
        self.note(error);
    }

    /// Ties go to the lesser bit pattern, so that the order of the work does not matter.
    #[inline]
    pub(super) fn note(&mut self, error: Worst) {
        let bits = |worst: Worst| worst.arguments.map(f64::to_bits);
        if self.worst.is_none_or(|known| {
            error.ulps > known.ulps || (error.ulps == known.ulps && bits(error) < bits(known))
        }) {
            self.worst = Some(error);
        }
    }

    pub(super) fn merge(&mut self, other: &Self) {
        self.inputs += other.inputs;
        self.histogram.iter_mut().zip(other.histogram).for_each(|(count, more)| *count += more);
        other.worst.into_iter().for_each(|worst| self.note(worst));
    }
}
