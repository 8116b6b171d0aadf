//! The CPU extractors allocate when they are made, and not for each frame.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout as MemoryLayout, System};
use std::cell::Cell;

use twinproof::{Feature, Format, Frame, Layout, Spec};
use twinproof_kernels::{Cpu, Level};

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call is passed to the system allocator unchanged, and the count allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: MemoryLayout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller meets `alloc`'s contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: MemoryLayout) {
        // SAFETY: `pointer` came from `System` with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn frames_allocate_nothing_but_room_for_their_scores() {
    const FRAMES: usize = 16;
    let cpu = Cpu::new(Level::best(), 1).unwrap();
    for depth in [8, 12] {
        let format = Format::new(400, 360, Layout::Yuv420, depth).unwrap();
        let frames = [31, 57].map(|step| {
            Frame::from_fn(format, |plane, x, y| {
                ((x * x + y * y * step + x * y + plane) % 251) as u16
            })
            .unwrap()
        });
        for &feature in Feature::ALL {
            let mut extractor = cpu.extractor(&Spec::new(feature), format).unwrap();
            let mut push =
                |index: usize| extractor.push(&frames[index % 2], &frames[1 - index % 2]).unwrap();
            (0..FRAMES).for_each(&mut push);
            let before = ALLOCATIONS.get();
            (0..FRAMES).for_each(&mut push);
            // The list of scores doubles once as the clip doubles.
            let allocations = ALLOCATIONS.get() - before;
            assert!(allocations <= 2, "{feature} at {depth} bits allocated {allocations} times");
        }
    }
}
