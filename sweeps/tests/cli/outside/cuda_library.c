/* fake_library.c with `psnr_cuda`, which runs the kernel that FAKE_FAULT names on each plane's
 * squared error. */
#define TWIN(name) !strcmp(name, "psnr_cuda")
#define ON_DEVICE on_device
static double on_device(double error);
#include "fake_library.c"

#include "../../../emulator/tests/emulator/programs/driver.h"

#define KERNEL(name, body)                                                                         \
    ".entry " name "(.param .u64 total) { .reg .b64 at; .reg .f64 sum, part;\n"                    \
    ".loc 1 7 1\nld.param.u64 at, [total]; ld.global.f64 sum, [at];\n"                             \
    ".loc 1 8 1\n" body "\nst.global.f64 [at], sum; ret; }\n"

static const char* const parts[] = {
    ".version 8.0\n.target sm_90\n.address_size 64\n.file 1 \"twin.cu\"\n",
    KERNEL("right", "mul.f64 part, sum, 0.5; add.f64 sum, part, part;"),
    /* It adds a multiple of what is left of 3 * (1 / 3), which is nothing unless it is fused. */
    KERNEL("fusion", "div.rn.f64 part, 1.0, 3.0; mul.f64 part, part, 3.0; sub.f64 part, 1.0, part;"
                     "fma.rn.f64 sum, part, 1000000000000000000.0, sum;"),
    KERNEL("unknown", "pmevent 1;"),
};
static word kernel, total, streams[2];

int vmaf_cuda_state_init(void) {
    if (fault("no_driver")) return 0;
    static char text[4096];
    word context, module;
    for (size_t n = 0; n < sizeof parts / sizeof *parts; n++) strcat(text, parts[n]);
    CALL(cuInit, 0);
    CALL(cuDevicePrimaryCtxRetain, &context, 0);
    CALL(cuCtxSetCurrent, context);
    CALL(cuModuleLoadData, &module, text);
    const char* name = fault("fusion") || fault("unknown") ? getenv("FAKE_FAULT") : "right";
    CALL(cuModuleGetFunction, &kernel, module, name);
    CALL(cuMemAlloc_v2, &total, sizeof(double));
    for (int n = 0; n < 2; n++) CALL(cuStreamCreate, &streams[n], 1);
    return 0;
}

int vmaf_cuda_import_state(void) { return 0; }

typedef struct {
    unsigned width, height, depth;
    int layout, method;
} Preallocation;
static Preallocation pool;

int vmaf_cuda_preallocate_pictures(Context* context, Preallocation settings) {
    pool = settings;
    return context && settings.method == 3 ? 0 : -EINVAL;
}

/* It leaves a file as its mark. */
int vmaf_cuda_fetch_preallocated_picture(Context* context, Picture* picture) {
    if (!context || fclose(fopen("pinned", "w"))) return -EINVAL;
    return vmaf_picture_alloc(picture, pool.layout, pool.depth, pool.width, pool.height);
}

int vmaf_picture_ref(Picture* copy, Picture* from) {
    int status = vmaf_picture_alloc(copy, from->layout, from->depth, *from->width, *from->height);
    for (int p = 0; p < 3 && !status; p++)
        memcpy(copy->plane[p], from->plane[p], from->stride[p] * from->height[p]);
    return status;
}

static double on_device(double error) {
    if (fault("no_driver")) return error;
    void* arguments[] = {&total};
    CALL(cuMemcpyHtoDAsync_v2, total, &error, sizeof error, streams[fault("race")]);
    CALL(cuLaunchKernel, kernel, 1, 1, 1, 1, 1, 1, 0, streams[0], arguments, 0);
    CALL(cuCtxSynchronize, 0);
    CALL(cuMemcpyDtoH_v2, &error, total, sizeof error);
    return error;
}

/* The same twin as a program. */
int main(void) { return vmaf_cuda_state_init() || printf("%g\n", on_device(5)) < 0; }
