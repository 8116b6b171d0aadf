//! Float sums on the device that return the bits of a sequential loop from +0.
//!
//! `device/shared/ordered_sum/` explains how a long sum is taken in parallel.

use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};
use twinproof::{Error, Result};

use super::device_files;
use super::{Buffer, ByValue, Context, Element, File, Kernel, Program, Source, Switch};

/// The files of an ordered sum, after the one that defines its terms.
macro_rules! ordered_sum_files {
    ($terms:literal) => {
        $crate::gpu::toolkit::device_files![
            $terms,
            "shared/ordered_sum/spans.h",
            "shared/ordered_sum/tree.h",
            "shared/ordered_sum/rehearsals.h",
            "shared/ordered_sum/walk.h",
        ]
    };
}
pub(in crate::gpu) use ordered_sum_files;

const ORDERED_FILES: &[File] = ordered_sum_files!("shared/ordered_sum/plain_terms.h");
const ROW_FILES: &[File] = device_files!["shared/row_sums.h"];
const INTO_F32: &[Switch] =
    &[Switch { name: "TERM_BYTES", values: &[4] }, Switch { name: "SUM_BYTES", values: &[4] }];
const INTO_F64: &[Switch] =
    &[Switch { name: "TERM_BYTES", values: &[4, 8] }, Switch { name: "SUM_BYTES", values: &[8] }];

/// What an [`OrderedSum`] into `f32` loads.
pub const ORDERED_SUM_F32: Source =
    Source { name: "ordered_sum_f32", files: ORDERED_FILES, switches: INTO_F32, binary64: false };
/// What an [`OrderedSum`] into `f64` loads.
pub const ORDERED_SUM_F64: Source =
    Source { name: "ordered_sum_f64", files: ORDERED_FILES, switches: INTO_F64, binary64: true };
/// What [`RowSums`] into `f32` loads.
pub const ROW_SUMS_F32: Source =
    Source { name: "row_sums_f32", files: ROW_FILES, switches: INTO_F32, binary64: false };
/// What [`RowSums`] into `f64` loads.
pub const ROW_SUMS_F64: Source =
    Source { name: "row_sums_f64", files: ROW_FILES, switches: INTO_F64, binary64: true };
/// All four.
pub const SUMS: &[&Source] = &[&ORDERED_SUM_F32, &ORDERED_SUM_F64, &ROW_SUMS_F32, &ROW_SUMS_F64];

/// A float type that holds every `Term` exactly, and so can be their sum.
pub trait Adds<Term>: Element {
    /// How many sums one term adds to.
    const SUMS_PER_TERM: usize = 1;
    /// Whether it may lower one.
    const MAY_BE_NEGATIVE: bool = true;
}
impl Adds<f32> for f32 {}
impl Adds<f32> for f64 {}
impl Adds<f64> for f64 {}

fn load<Term, Sum>(context: &Context, [narrow, wide]: [&Source; 2]) -> Result<Program> {
    let [term, sum] = [size_of::<Term>(), size_of::<Sum>()].map(|bytes| bytes as i32);
    context.load(if sum == 4 { narrow } else { wide }, &[("TERM_BYTES", term), ("SUM_BYTES", sum)])
}

/// Sums each row of a plane from left to right. For "each row, then the rows", run it again on the
/// row sums. It takes time in proportion to the width: give a long row to [`OrderedSum`].
pub struct RowSums<Term, Sum> {
    add_rows: Kernel,
    types: PhantomData<(Term, Sum)>,
}

impl<Term: Element, Sum: Adds<Term>> RowSums<Term, Sum> {
    /// Loads the kernel.
    pub fn new(context: &Context) -> Result<Self> {
        let program = load::<Term, Sum>(context, [&ROW_SUMS_F32, &ROW_SUMS_F64])?;
        Ok(Self { add_rows: program.kernel("add_rows")?, types: PhantomData })
    }

    /// Queues the sums of `terms`, which is `sums.len()` rows of one width.
    pub fn run(&self, terms: &Buffer<Term>, sums: &Buffer<Sum>) -> Result<()> {
        let width = row_length(terms.len(), sums.len())?;
        self.add_rows.launch([1, sums.len()], &[terms, &width, &sums.len(), sums])
    }
}

fn row_length(terms: usize, sums: usize) -> Result<usize> {
    let even = terms.checked_div(sums).filter(|length| length * sums == terms);
    even.ok_or_else(|| Error::Failed(format!("{terms} terms do not divide among {sums} sums")))
}

// These mirror `ordered_sum/`.
const RUN: usize = 64;
const FAN: usize = 32;
const MAX_LEVELS: usize = 5;
const SPAN_FIELDS: usize = 4;
const REHEARSAL_FIELDS: usize = 1 + 2 * 128;

/// Leaves room in the kernels' 32-bit indices for the last step past the end.
const MOST_TERMS: usize = 1 << 30;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Tree {
    terms: i32,
    levels: i32,
    starts: [i32; MAX_LEVELS + 1],
}

impl Element for Tree {
    const NAME: &'static str = "Tree";
}

impl Tree {
    /// The tree for `terms`, and the number of nodes on each of its levels.
    fn new(terms: usize) -> (Self, Vec<usize>) {
        let parents = |&count: &usize| (count > FAN).then(|| count.div_ceil(FAN));
        let counts: Vec<_> = std::iter::successors(Some(terms.div_ceil(RUN)), parents).collect();
        let mut starts = [0; MAX_LEVELS + 1];
        for (level, &count) in counts.iter().enumerate() {
            starts[level + 1] = starts[level] + count as i32;
        }
        (Self { terms: terms as i32, levels: counts.len() as i32, starts }, counts)
    }
}

/// Takes long sums of signed terms, in parallel, with the bits of adding them one by one.
pub struct OrderedSum<Term, Sum> {
    estimate_runs: Kernel,
    estimate_parents: Kernel,
    measure_runs: Kernel,
    join_spans: Kernel,
    rehearse: Kernel,
    walk: Kernel,
    estimates: Buffer<Sum>,
    /// A span's fields are integers of the size of `Sum`.
    spans: Buffer<Sum>,
    /// None for sums that only grow, and so linger nowhere.
    rehearsals: Option<Buffer<Sum>>,
    term: PhantomData<Term>,
}

impl<Term: Element, Sum: Adds<Term>> OrderedSum<Term, Sum> {
    const GUESSES: usize = if size_of::<Sum>() == 4 { 4 } else { 1 };

    /// With room for `sums` sums at a time, of up to `terms` terms each.
    pub fn new(context: &Context, terms: usize, sums: usize) -> Result<Self> {
        let program = load::<Term, Sum>(context, [&ORDERED_SUM_F32, &ORDERED_SUM_F64])?;
        Self::with_program(context, &program, terms, sums)
    }

    /// As [`Self::new`], for terms that `program` defines.
    pub(in crate::gpu) fn with_program(
        context: &Context,
        program: &Program,
        terms: usize,
        sums: usize,
    ) -> Result<Self> {
        if terms > MOST_TERMS {
            return Err(Error::Refused(format!(
                "a sum of {terms} terms is too long for a GPU twin"
            )));
        }
        let nodes = Tree::new(terms).1.iter().sum::<usize>() * sums;
        // A sum that has families has a whole one, so they are at least half full on average.
        let rehearsals = || context.zeros(2 * nodes / FAN * REHEARSAL_FIELDS);
        Ok(Self {
            estimate_runs: program.kernel("estimate_runs")?,
            estimate_parents: program.kernel("estimate_parents")?,
            measure_runs: program.kernel("measure_runs")?,
            join_spans: program.kernel("join_spans")?,
            rehearse: program.kernel("rehearse")?,
            walk: program.kernel("walk")?,
            estimates: context.zeros(nodes)?,
            spans: context.zeros(nodes * Self::GUESSES * SPAN_FIELDS)?,
            rehearsals: Sum::MAY_BE_NEGATIVE.then(rehearsals).transpose()?,
            term: PhantomData,
        })
    }

    /// Queues the sums of `terms`, which is sequences of one length, back to back.
    /// Zeros change no sum and cost least, so they can stand for terms that are left out.
    pub fn run(&self, terms: &Buffer<Term>, sums: &Buffer<Sum>) -> Result<()> {
        let (rows, sequences) = (sums.len(), sums.len() / Sum::SUMS_PER_TERM);
        let length = row_length(terms.len(), sequences)?;
        let (tree, counts) = Tree::new(length.min(MOST_TERMS));
        if length > MOST_TERMS || counts.iter().sum::<usize>() * rows > self.estimates.len() {
            return Err(Error::Failed(format!("no room for {rows} sums of {length} terms")));
        }
        let (tree, estimates, spans) = (&ByValue(tree), &self.estimates, &self.spans);
        let upper_levels = || counts.iter().enumerate().skip(1);

        self.estimate_runs.launch([counts[0], sequences], &[terms, tree, estimates])?;
        for (level, _) in upper_levels() {
            self.estimate_parents.launch([counts[level - 1], rows], &[tree, &level, estimates])?;
        }
        self.measure_runs.launch([counts[0], sequences], &[terms, tree, estimates, spans])?;
        for (level, &count) in upper_levels() {
            self.join_spans.launch([count * Self::GUESSES, rows], &[tree, &level, spans])?;
        }
        if let (Some(rehearsals), Some(&families)) = (&self.rehearsals, counts.get(1)) {
            self.rehearse.launch([families, rows], &[terms, tree, estimates, spans, rehearsals])?;
        }
        self.walk.launch([1, rows], &[terms, tree, spans, &self.rehearsals, sums])
    }
}
