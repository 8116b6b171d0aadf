// A stand-in for device/runtime/sycl.cpp, on a device without binary64. Its calls do nothing.

struct Facts {
    const char *name, *driver;
    int binary64;
};

const char* twinproof_open(void** device, struct Facts* facts) {
    *device = 0;
    *facts = (struct Facts){"a narrow device", "stand-in", 0};
    return 0;
}

#define SUCCEEDS(name)                                                                             \
    const char* twinproof_##name() { return 0; }

// clang-format off
SUCCEEDS(close) SUCCEEDS(load) SUCCEEDS(unload) SUCCEEDS(find_kernel) SUCCEEDS(release_kernel)
SUCCEEDS(allocate) SUCCEEDS(free) SUCCEEDS(create_queue) SUCCEEDS(destroy_queue)
SUCCEEDS(create_event) SUCCEEDS(destroy_event) SUCCEEDS(copy) SUCCEEDS(clear) SUCCEEDS(launch)
SUCCEEDS(record) SUCCEEDS(wait_for) SUCCEEDS(finish_event) SUCCEEDS(finish_queue)
