//! Exit statuses.

use twinproof::Error;

use crate::verdict::Standing;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// Every contract holds.
    Passed = 0,
    /// A contract is broken, or something failed.
    Broken = 1,
    /// Bad usage or input, or nothing that could run.
    BadRequest = 2,
    /// Nothing is broken, but something that was asked for was skipped. Automake's and Meson's
    /// test drivers read 77 that way.
    Skipped = 77,
}

impl Status {
    pub fn of_error(error: &Error) -> Self {
        match error {
            Error::Usage(_) | Error::Input(_) | Error::Refused(_) => Self::BadRequest,
            Error::Unavailable(_) => Self::Skipped,
            _ => Self::Broken,
        }
    }

    /// From each cell's standing, and whether any cell is in its feature's domain.
    pub fn of_cells(standings: &[Standing], any_in_domain: bool, allow_skip: bool) -> Self {
        if standings.contains(&Standing::Broken) {
            Self::Broken
        } else if !any_in_domain || standings.iter().all(|each| *each == Standing::Exempt) {
            Self::BadRequest
        } else if standings.contains(&Standing::Untested) && !allow_skip {
            Self::Skipped
        } else {
            Self::Passed
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Standing::{Broken, Exempt, Held, Untested};
    use super::Status;

    #[test]
    fn a_broken_contract_outranks_a_skip_and_a_skip_is_no_pass() {
        for (standings, in_domain, allow_skip, expected) in [
            (&[Held, Exempt][..], true, false, 0),
            (&[Held, Untested], true, false, 77),
            (&[Untested], true, true, 0),
            (&[Broken, Untested], true, true, 1),
            (&[Exempt, Exempt], true, false, 2),
            (&[Exempt, Untested], false, true, 2),
        ] {
            let status = Status::of_cells(standings, in_domain, allow_skip);
            assert_eq!(status as u8, expected, "{standings:?}");
        }
    }
}
