//! The sum of a scale's largest values where it rounds, and so needs the reference's order.

use twinproof::Result;

use crate::gpu::toolkit::{Buffer, Context, Kernel, OrderedSum, Source, device_files};

pub const PARTITION: Source = Source {
    name: "cambi_partition",
    files: device_files!["twins/cambi/partition.h"],
    switches: &[],
    binary64: false,
};

/// As in `partition.h`.
const CHUNK: usize = 2048;

/// [`crate::host::cambi::find_with`] on the device. The host only steers the rounds.
pub struct Finder {
    count_stops: Kernel,
    list_stops: Kernel,
    swap_stops: Kernel,
    sum: OrderedSum<f32, f64>,
    chunk_stops: Buffer<u64>,
    fronts: Buffer<i32>,
    backs: Buffer<i32>,
    pairs: Buffer<i32>,
    ends: Buffer<i32>,
    total: Buffer<f64>,
}

impl Finder {
    /// For planes of up to this area. It has its own queue, so later frames go on meanwhile.
    pub fn new(context: &Context, area: usize) -> Result<Self> {
        let context = &context.with_new_queue()?;
        let program = context.load(&PARTITION, &[])?;
        Ok(Self {
            count_stops: program.kernel("count_stops")?,
            list_stops: program.kernel("list_stops")?,
            swap_stops: program.kernel("swap_stops")?,
            sum: OrderedSum::new(context, area, 1)?,
            chunk_stops: context.zeros(area.div_ceil(CHUNK))?,
            fronts: context.zeros(area + 1)?,
            backs: context.zeros(area + 1)?,
            pairs: context.zeros(1)?,
            ends: context.zeros(2)?,
            total: context.zeros(1)?,
        })
    }

    /// Moves the `count` largest of `values` to the front, and sums them. No other queue may
    /// have work left on them.
    pub fn top_sum(&self, values: &Buffer<f32>, count: usize) -> Result<f64> {
        let mut open = 0..values.len();
        while open.len() > 1 && open.contains(&count) {
            let ends = self.partition(&values.slice(open.clone()), count - open.start)?;
            let [front, back] = ends.map(|end| open.start + end);
            if back <= count {
                open.start = front;
            }
            if count < front {
                open.end = back;
            }
        }
        self.sum.run(&values.slice(0..count), &self.total)?;
        Ok(self.total.read()?[0])
    }

    /// Partitions about the value at `rank`. Returns where the scans from the front and back ended.
    fn partition(&self, values: &Buffer<f32>, rank: usize) -> Result<[usize; 2]> {
        let (Self { chunk_stops, fronts, backs, pairs, ends, .. }, count) = (self, values.len());
        self.count_stops.launch([count], &[values, &count, &rank, chunk_stops])?;
        self.list_stops
            .launch([count], &[values, &count, &rank, chunk_stops, fronts, backs, pairs, ends])?;
        // The scans meet before either has taken more than half of the values.
        self.swap_stops.launch([count / 2 + 1], &[values, &count, fronts, backs, pairs, ends])?;
        let ends = ends.read()?;
        Ok([ends[0] as usize, ends[1] as usize])
    }
}
