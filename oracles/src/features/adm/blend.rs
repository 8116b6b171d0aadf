//! The tabulated blends of Barten's and Watson's sensitivities, in millionths.

/// A viewing distance in pixels; then the straight and the diagonal weights of the four scales.
type Table = [(f64, [[u32; 4]; 2]); 5];

const FITTED: Table = [
    (3240.0, [[11830, 25026, 42950, 58621], [4302, 11778, 23918, 35901]]),
    (3600.0, [[10144, 22561, 40309, 56720], [3463, 10282, 21839, 34641]]),
    (5400.0, [[4212, 14809, 29642, 47464], [984, 5852, 14600, 27574]]),
    (6480.0, [[2260, 11830, 25026, 42950], [479, 4302, 11778, 23918]]),
    (10800.0, [[92, 4212, 14809, 29642], [50, 984, 5852, 14600]]),
];

const REFITTED: Table = [
    (3240.0, [[11249, 22606, 35930, 45673], [4097, 10921, 21430, 31313]]),
    (3600.0, [[9689, 20577, 34162, 44523], [3302, 9579, 19661, 30318]]),
    (5400.0, [[4052, 13939, 26298, 38833], [927, 5544, 13415, 24515]]),
    (6480.0, [[2166, 11249, 22606, 35930], [447, 4097, 10921, 21430]]),
    (10800.0, [[77, 4052, 13939, 26298], [45, 927, 5544, 13415]]),
];

pub fn weights(distance: f64, is_refitted: bool, scale: usize) -> [f32; 2] {
    let table = if is_refitted { REFITTED } else { FITTED };
    let entry = table.into_iter().find(|entry| entry.0 == distance);
    let (_, bands) = entry.expect("the domain admits only the tabulated distances");
    bands.map(|scales| (f64::from(scales[scale]) / 1e6) as f32)
}
