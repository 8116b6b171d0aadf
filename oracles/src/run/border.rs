//! Border rules: which sample stands in for one beyond an edge.

use super::Run;
use crate::SiteKind;

/// The rule at one edge, shown for samples `a b c` and the two positions before them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Edge {
    /// `c b | a b c`
    Mirror,
    /// `b a | a b c`
    Repeat,
    /// `a a | a b c`
    Clamp,
}

#[derive(Debug, Clone, Copy)]
pub struct Border {
    near: Edge,
    far: Edge,
}

impl Run {
    /// A border with these rules before index 0 and after the last index.
    pub fn border(&self, site: &'static str, near: Edge, far: Edge) -> Border {
        self.sites.get(site, SiteKind::Border).note_pixel_work();
        Border { near, far }
    }
}

impl Border {
    /// The index in `0..length` for `position`. One reflection must reach it, as in the reference.
    #[inline(always)]
    pub fn index(self, position: isize, length: usize) -> usize {
        let inward = |edge, beyond: isize| match edge {
            Edge::Mirror => beyond,
            Edge::Repeat => beyond - 1,
            Edge::Clamp => 0,
        };
        let last = length as isize - 1;
        (match position {
            ..0 => inward(self.near, -position),
            _ if position > last => last - inward(self.far, position - last),
            _ => position,
        }) as usize
    }

    /// `row` with `before` samples added at its start and `after` at its end.
    pub fn pad<T: Copy>(self, row: &[T], before: usize, after: usize) -> Vec<T> {
        let beyond = |position: isize| row[self.index(position, row.len())];
        let mut padded = Vec::with_capacity(before + row.len() + after);
        padded.extend((-(before as isize)..0).map(beyond));
        padded.extend_from_slice(row);
        padded.extend((row.len()..row.len() + after).map(|position| beyond(position as isize)));
        padded
    }
}
