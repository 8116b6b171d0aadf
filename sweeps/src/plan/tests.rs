use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use twinproof::Feature;

use super::{BUILT_IN, Plan};

#[test]
fn the_option_plan_tests_every_option_of_every_feature() {
    let plan = Plan::find("adr-1078".as_ref()).unwrap();
    let specs = plan.groups.iter().flat_map(|group| &group.specs);
    let tested: Vec<_> =
        specs.filter_map(|(spec, test)| Some((spec.feature(), test.as_ref()?.name))).collect();
    for &feature in Feature::ALL {
        for option in feature.options() {
            assert!(tested.contains(&(feature, option.name())), "{feature} {}", option.name());
        }
    }
    assert!(tested[..4].iter().all(|(feature, _)| *feature == Feature::FloatMsSsim));
}

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "", "=", "\"", "[", "]", "[[cells]]\n", "[[claims]]\n", "\n", "*", ":", ",", ".", "-", "é", "İ",
    "all", "99999999999999999999", "0", "\\u0000", "{", "x", "options = \"all\"\n",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(1451),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_plan_never_panics(
        plan in 0..BUILT_IN.len(),
        edits in prop::collection::vec((any::<Index>(), 0..12usize, 0..PIECES.len()), 1..4),
    ) {
        let lines = BUILT_IN[plan].1.split_inclusive('\n').filter(|line| !line.starts_with('#'));
        let mut text: Vec<char> = lines.flat_map(str::chars).collect();
        for (at, length, piece) in edits {
            let start = at.index(text.len());
            text.splice(start..text.len().min(start + length), PIECES[piece].chars());
        }
        if let Err(error) = Plan::parse("damaged", &String::from_iter(text)) {
            prop_assert!(!error.to_string().is_empty());
        }
    }
}
