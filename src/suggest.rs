//! Messages for names that are not known.

use crate::Error;

/// Below this Jaro similarity a suggestion confuses more than it helps.
const SIMILAR: f64 = 0.75;

/// A usage error for `name`, which offers the nearest of `known`, or else lists them.
pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    let known: Vec<&str> = known.into_iter().collect();
    let lower = name.to_lowercase();
    let nearest = known
        .iter()
        .map(|candidate| (strsim::jaro(&lower, candidate), candidate))
        .filter(|(similarity, candidate)| *similarity >= SIMILAR || is_swap(&lower, candidate))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let advice = match nearest {
        Some((_, candidate)) => format!("did you mean `{candidate}`?"),
        None if known.is_empty() => "there are none".to_owned(),
        None => format!("choose from {}", known.join(", ")),
    };
    Error::Usage(format!("unknown {what} `{}`: {advice}", name.escape_debug()))
}

/// Jaro's measure does not see two swapped letters in a name as short as `vif`.
fn is_swap(name: &str, candidate: &str) -> bool {
    strsim::hamming(name, candidate) == Ok(2) && strsim::osa_distance(name, candidate) == 1
}

#[cfg(test)]
mod tests {
    use super::unknown;

    #[test]
    fn offers_a_near_name_and_lists_the_rest() {
        let message = |name| unknown("feature", name, ["psnr", "motion"]).to_string();
        assert_eq!(message("Motoin"), "unknown feature `Motoin`: did you mean `motion`?");
        assert_eq!(message("x\ny"), "unknown feature `x\\ny`: choose from psnr, motion");
    }

    #[test]
    fn a_short_name_is_offered_for_swapped_letters() {
        let message = |name| unknown("feature", name, ["vif", "adm"]).to_string();
        assert!(message("vfi").ends_with("did you mean `vif`?"));
        assert!(message("AMD").ends_with("did you mean `adm`?"));
        assert!(message("vxy").ends_with("choose from vif, adm"));
    }
}
