//! The specs and clips that tests are made from, here and in `sweeps/`.

use twinproof::{ClipPair, Feature, Format, Layout, MemoryPair, Spec, Values};
use twinproof_fixtures::{Fixture, Variation, resolve};

/// Every feature, or those that `TWINPROOF_TEST_FEATURES` lists with commas.
pub fn features() -> Vec<Feature> {
    match std::env::var("TWINPROOF_TEST_FEATURES") {
        Ok(names) => names.split(',').map(|name| name.parse().unwrap()).collect(),
        Err(_) => Feature::ALL.to_vec(),
    }
}

pub fn fixtures(names: &[&str]) -> Vec<Fixture> {
    names.iter().flat_map(|name| resolve(name, &Variation::default()).unwrap()).collect()
}

pub fn clips(name: &str) -> MemoryPair {
    MemoryPair::load(&fixtures(&[name])[0]).unwrap()
}

/// The feature with every output that it can give.
pub fn verbose(feature: Feature) -> Spec {
    let flags = ["debug", "enable_lcs", "enable_mse", "enable_apsnr"];
    flags
        .into_iter()
        .fold(Spec::new(feature), |spec, flag| spec.clone().with(flag, "true").unwrap_or(spec))
}

/// Every feature by itself and with each of its options, except those that are always refused.
pub fn every_option() -> Vec<Spec> {
    let variants = features().into_iter().flat_map(|feature| {
        let options = feature.options().iter();
        let changed = options
            .map(move |option| verbose(feature).with(option.name(), option.example()).unwrap());
        std::iter::once(verbose(feature)).chain(changed)
    });
    let hd = Format::new(1920, 1080, Layout::Yuv444, 8).unwrap();
    variants.filter(|spec| spec.check(hd).is_ok()).collect()
}

/// A small size that is inside the domain of `spec` in every layout with chroma.
pub fn modest_size(spec: &Spec) -> (usize, usize) {
    let sizes = [
        (50, 38),
        (100, 84),
        (216, 68),
        (180, 176),
        (232, 180),
        (360, 352),
        (640, 576),
        (1920, 1080),
    ];
    // With fewer patches SpEED's covariance is singular, and most of the metric does not run.
    let least_height = match spec.feature() {
        Feature::SpeedChroma => 320,
        Feature::SpeedTemporal => 160,
        _ => 0,
    };
    let fits = |&(width, height): &(usize, usize)| {
        height >= least_height
            && spec.check(Format::new(width, height, Layout::Yuv420, 8).unwrap()).is_ok()
    };
    sizes
        .into_iter()
        .find(fits)
        .unwrap_or_else(|| panic!("no test size is in the domain of {spec}"))
}

/// The first key on which `found` lacks the bits of `expected`, or which only one of them has.
pub fn difference(found: &Values, expected: &Values) -> Option<String> {
    let mut keys = expected.iter().chain(found.iter()).map(|(key, _)| key);
    let key = keys.find(|key| found.get(key) != expected.get(key))?;
    Some(format!("{key} is {:?}, not {:?}", found.get(key), expected.get(key)))
}

/// Every fixture with every feature whose domain it is in.
pub fn cells(fixtures: &[Fixture]) -> Vec<(Fixture, Spec)> {
    let all = fixtures.iter().flat_map(|fixture| {
        features().into_iter().map(|feature| (fixture.clone(), verbose(feature)))
    });
    all.filter(|(fixture, spec)| spec.check(fixture.format()).is_ok()).collect()
}

/// Checks the cells in parallel, and fails with every cell that failed.
pub fn check_cells<E: std::fmt::Display>(
    cells: &[(Fixture, Spec)],
    check: impl Fn(&MemoryPair, &Spec) -> Result<(), E> + Sync,
) {
    check_all(cells, |(fixture, spec)| {
        let clips = MemoryPair::load(fixture).unwrap();
        check(&clips, spec).map_err(|error| format!("{}, {spec}: {error}", fixture.name()))
    });
}

/// Checks the cases in parallel, and fails with every case that failed.
pub fn check_all<T: Sync>(cases: &[T], check: impl Fn(&T) -> Result<(), String> + Sync) {
    assert!(!cases.is_empty());
    // Plain threads, since a pool's thread that waits for one case would start on another.
    let next = std::sync::Mutex::new(cases.iter());
    let take = || next.lock().unwrap().next();
    let work = || std::iter::from_fn(take).filter_map(|case| check(case).err()).collect::<Vec<_>>();
    let failures: Vec<String> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..std::thread::available_parallelism().unwrap().get())
            .map(|_| scope.spawn(work))
            .collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    assert!(
        failures.is_empty(),
        "{} of {} failed:\n{}",
        failures.len(),
        cases.len(),
        failures.join("\n")
    );
    println!("{} cases hold", cases.len());
}

/// The fixtures that `names` gives for a modest size, where they are in the domain.
pub fn sized(spec: &Spec, names: impl Fn(usize, usize) -> Vec<String>) -> Vec<(Fixture, Spec)> {
    let (width, height) = modest_size(spec);
    let all = names(width, height).into_iter().flat_map(|name| fixtures(&[&name]));
    all.filter(|fixture| spec.check(fixture.format()).is_ok())
        .map(|fixture| (fixture, spec.clone()))
        .collect()
}
