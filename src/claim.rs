//! Why a backend returns the reference's bits.
//!
//! Single IEEE operations and wrapping integer operations have one result everywhere. Reductions
//! and libm calls do not, so a claim gives a ground for each of those sites. The sweep grants
//! `exact` only if every such site that the reference reached has a ground whose premise held.

/// The reason that one site gives the reference's result.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ground {
    /// An integer sum, which no order can change. Premise: the reference sums integers here.
    IntegerSum,
    /// A float sum taken in any order. Premise: its terms are multiples of one unit and their
    /// magnitudes total at most 2^precision units, so no partial sum rounds.
    ExactSum,
    /// As [`Self::ExactSum`] while the backend's own check of the limit passes, and in the
    /// reference's order past it.
    GuardedSum,
    /// A float sum that gives the result of the reference's order.
    OrderedSum,
    /// A call to the host's math library, or a table built with it. Premise: the reference used
    /// that library too.
    HostLibm,
    /// A fast evaluation whose error bound proves that the rounded result is the host library's,
    /// which is called wherever it does not. Premise: as for [`Self::HostLibm`].
    ProvedLibm,
    /// A call to another math library. It rules out `exact`.
    OtherLibm,
}

impl Ground {
    /// The ground, in words for a report.
    pub fn describe(self) -> &'static str {
        match self {
            Self::IntegerSum => "an integer sum",
            Self::ExactSum => "a float sum that cannot round under its limit",
            Self::GuardedSum => {
                "summed exactly under its limit, and in the reference's order past it"
            }
            Self::OrderedSum => "summed in the reference's order",
            Self::HostLibm => "the host's math library",
            Self::ProvedLibm => "proved to round as the host's math library does",
            Self::OtherLibm => "another math library",
        }
    }
}

/// A ground for each reduction and libm site of a feature, by the site's name in its definition.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Claim {
    /// Site names and their grounds.
    pub sites: Vec<(String, Ground)>,
}

impl Claim {
    /// A claim from a table of sites.
    pub fn new(sites: &[(&str, Ground)]) -> Self {
        Self { sites: sites.iter().map(|&(site, ground)| (site.to_owned(), ground)).collect() }
    }

    /// The ground given for `site`.
    pub fn ground(&self, site: &str) -> Option<Ground> {
        self.sites.iter().find(|(name, _)| name == site).map(|&(_, ground)| ground)
    }
}
