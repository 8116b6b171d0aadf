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
        .filter(|(similarity, _)| *similarity >= SIMILAR)
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let advice = match nearest {
        Some((_, candidate)) => format!("did you mean `{candidate}`?"),
        None if known.is_empty() => "there are none".to_owned(),
        None => format!("choose from {}", known.join(", ")),
    };
    Error::Usage(format!("unknown {what} `{}`: {advice}", name.escape_debug()))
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
}
