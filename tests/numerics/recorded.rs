//! libvmaf's values for our own fixtures.

use twinproof::MemoryPair;

use crate::cases::{all_give, check_all, cpus, features};

#[test]
fn scalar_and_every_level_give_libvmafs_bits() {
    let mut cases = twinproof_fixtures::recorded();
    cases.retain(|case| features().contains(&case.spec.feature()));
    for feature in &features() {
        assert!(
            cases.iter().any(|case| case.spec.feature() == *feature),
            "no value of {feature} is recorded"
        );
    }
    let cpus = cpus(&[1]);
    check_all(&cases, |case| {
        let clips = MemoryPair::load(&case.fixture).unwrap();
        all_give(&cpus, &case.spec, &clips, &case.values)
            .map_err(|error| format!("{}, {}: {error}", case.fixture.name(), case.spec))
    });
}
