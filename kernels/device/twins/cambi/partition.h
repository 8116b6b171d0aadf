// `cambi`: one round of Hoare's FIND, descending, with the swaps of the sequential algorithm.
//
// The scan from the front stops at each value that is at most the pivot, and the scan from the back
// at each that is at least the pivot. The nth stops of the two are swapped, until they meet. No
// scan reaches a swapped value before that, so all stops can be listed first.

constexpr i32 THREADS = 256;
constexpr i32 CHUNK = 2048;
constexpr i32 RUN = CHUNK / THREADS;

// Counts the stops of the scan from the front in the low half, and the others' in the high half.
DEVICE u64 stops_at(const f32* values, i32 at, i32 count, f32 pivot) {
    return at < count ? (u64)(values[at] <= pivot) | (u64)(values[at] >= pivot) << 32 : 0;
}

KERNEL(count_stops, THREADS, CHUNK, 1)(const f32* values, i32 count, i32 rank, u64* chunk_stops) {
    u64 stops = 0;
    for (i32 at = thread_index(); at < CHUNK; at += THREADS) {
        stops += stops_at(values, block_x() * CHUNK + at, count, values[rank]);
    }
    stops = block_sum(stops);
    if (thread_index() == 0) chunk_stops[block_x()] = stops;
}

// Lists each scan's stops in the order that it meets them, and then a position beyond the values.
KERNEL(list_stops, THREADS, CHUNK, 1)
(const f32* values, i32 count, i32 rank, const u64* chunk_stops, i32* fronts, i32* backs,
 i32* pairs, i32* ends) {
    SHARED(run_stops, u64[THREADS]);
    const i32 thread = thread_index(), first = block_x() * CHUNK + thread * RUN;
    const f32 pivot = values[rank];
    u64 all = 0, before = 0, own = 0;
    for (i32 chunk = thread; chunk < divide_up(count, CHUNK); chunk += THREADS) {
        all += chunk_stops[chunk];
        if (chunk < block_x()) before += chunk_stops[chunk];
    }
    all = block_sum(all);
    before = block_sum(before);
    for (i32 at = first; at < first + RUN; at++) own += stops_at(values, at, count, pivot);
    run_stops[thread] = own;
    barrier();
    if (all == ((u64)count << 32 | (u64)count)) {
        // Every value is the pivot, so this round and all later ones would change nothing.
        if (first == 0) *pairs = 0, ends[0] = count, ends[1] = 0;
        return;
    }
    for (i32 run = 0; run < thread; run++) before += run_stops[run];

    for (i32 at = first; at < first + RUN; at++) {
        const u64 stops = stops_at(values, at, count, pivot);
        if (stops & 1) fronts[(u32)before] = at;
        before += stops;
        if (stops >> 32) backs[(all - before) >> 32] = at;
    }
    if (first == 0) {
        fronts[(u32)all] = count;
        backs[all >> 32] = -1;
        *pairs = (i32)lesser((u32)all, (u32)(all >> 32)) + 1;
    }
}

// Afterwards the values before `ends[0]` are at least the pivot, and those from `ends[1]` at most.
KERNEL(swap_stops, THREADS, THREADS, 1)
(f32* values, i32 count, const i32* fronts, const i32* backs, const i32* pairs, i32* ends) {
    const i32 pair = block_x() * THREADS + thread_index();
    if (pair >= *pairs) return;
    const i32 front = fronts[pair], back = backs[pair];
    if (front < back) {
        const f32 value = values[front];
        values[front] = values[back];
        values[back] = value;
    } else if (pair == 0 || fronts[pair - 1] < backs[pair - 1]) {
        // The scans meet here: on one value, which is the pivot's, or else between two. The last
        // swap may have put a nearer stop in the way.
        const i32 between = lesser(front, pair == 0 ? count : backs[pair - 1]);
        ends[0] = front == back ? front + 1 : between;
        ends[1] = front == back ? front : between;
    }
}
