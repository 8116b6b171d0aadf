// Reads a frame's plane at any depth, for programs that would gain nothing from a variant for each.

DEVICE u32 frame_sample(const u8* plane, i32 depth, i32 index) {
    return depth > 8 ? ((const u16*)plane)[index] : plane[index];
}
