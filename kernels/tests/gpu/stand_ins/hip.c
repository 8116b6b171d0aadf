// A stand-in for AMD's HIP runtime and hipRTC, with the declarations that AMD documents.
//
// It rejects a handle of the wrong kind and a copy outside its allocation or in the wrong
// direction, and it runs one kernel: psnr's, on 8-bit samples. Each call adds its name to
// FOLDER/calls, and fails if FOLDER holds a file of that name. FOLDER/live counts the handles.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OK, INVALID, PLANTED };
enum Kind { UNUSED, DEVICE, HOST, STREAM, EVENT, MODULE, PROGRAM };

#define MOST_HANDLES 256
static struct {
    enum Kind kind;
    char* start;
    size_t size;
} handles[MOST_HANDLES];
static int live;

static const char CODE[] = "a code object", LOG[] = "program.cu:1: error: planted";

static int is_planted(const char* name) {
    FILE* calls = fopen(FOLDER "/calls", "a");
    fprintf(calls, "%s\n", name);
    fclose(calls);
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", FOLDER, name);
    return access(path, F_OK) == 0;
}

#define CALL(is_valid)                                                                             \
    if (is_planted(__func__)) return PLANTED;                                                      \
    if (!(is_valid)) return INVALID

static int count(int change) {
    FILE* file = fopen(FOLDER "/live", "w");
    fprintf(file, "%d", live += change);
    return fclose(file);
}

static int holds(enum Kind kind, const void* pointer, size_t size) {
    for (int i = 0; i < MOST_HANDLES; i++) {
        const uintptr_t offset = (uintptr_t)pointer - (uintptr_t)handles[i].start;
        if (handles[i].kind == kind && offset < handles[i].size && offset + size <= handles[i].size)
            return 1;
    }
    return 0;
}

static int create(enum Kind kind, void** handle, size_t size) {
    for (int i = 0; i < MOST_HANDLES; i++) {
        if (handles[i].kind != UNUSED) continue;
        handles[i].kind = kind;
        handles[i].size = size;
        *handle = handles[i].start = memset(malloc(size), 0xa5, size);
        return count(1);
    }
    return INVALID;
}

static int destroy(enum Kind kind, void* handle) {
    for (int i = 0; i < MOST_HANDLES; i++) {
        if (handles[i].kind != kind || handles[i].start != handle) continue;
        handles[i].kind = UNUSED;
        free(handle);
        return count(-1);
    }
    return INVALID;
}

#define IS(kind, handle) holds(kind, handle, 1)

// clang-format off
const char* hipGetErrorString(int status) { return status == PLANTED ? "planted" : "invalid"; }
int hipInit(unsigned flags) { CALL(flags == 0); return count(0); }
int hipDeviceGet(int* device, int ordinal) { CALL(ordinal == 0); *device = 7; return OK; }
int hipDeviceGetName(char* name, int size, int device) { CALL(device == 7); snprintf(name, size, "Stand-in"); return OK; }
int hipRuntimeGetVersion(int* version) { CALL(1); *version = 60000000; return OK; }
int hipMalloc(void** memory, size_t size) { CALL(size > 0); return create(DEVICE, memory, size); }
int hipFree(void* memory) { CALL(1); return destroy(DEVICE, memory); }
int hipHostMalloc(void** memory, size_t size, unsigned flags) { CALL(size > 0 && flags == 0); return create(HOST, memory, size); }
int hipHostFree(void* memory) { CALL(1); return destroy(HOST, memory); }
int hipStreamCreateWithFlags(void** stream, unsigned flags) { CALL(flags <= 1); return create(STREAM, stream, 1); }
int hipStreamDestroy(void* stream) { CALL(1); return destroy(STREAM, stream); }
int hipStreamWaitEvent(void* stream, void* event, unsigned flags) { CALL(IS(STREAM, stream) && IS(EVENT, event) && flags == 0); return OK; }
int hipStreamSynchronize(void* stream) { CALL(IS(STREAM, stream)); return OK; }
int hipEventCreateWithFlags(void** event, unsigned flags) { CALL(flags <= 3); return create(EVENT, event, 1); }
int hipEventDestroy(void* event) { CALL(1); return destroy(EVENT, event); }
int hipEventRecord(void* event, void* stream) { CALL(IS(EVENT, event) && IS(STREAM, stream)); return OK; }
int hipEventSynchronize(void* event) { CALL(IS(EVENT, event)); return OK; }
int hipModuleLoadData(void** module, const void* image) { CALL(strcmp(image, CODE) == 0); return create(MODULE, module, 1); }
int hipModuleUnload(void* module) { CALL(1); return destroy(MODULE, module); }

const char* hiprtcGetErrorString(int status) { return hipGetErrorString(status); }
int hiprtcVersion(int* major, int* minor) { CALL(1); *major = 9; *minor = 0; return OK; }
int hiprtcDestroyProgram(void** program) { CALL(1); return destroy(PROGRAM, *program); }
int hiprtcGetCodeSize(void* program, size_t* size) { CALL(IS(PROGRAM, program)); *size = sizeof CODE; return OK; }
int hiprtcGetCode(void* program, char* code) { CALL(IS(PROGRAM, program)); strcpy(code, CODE); return OK; }
int hiprtcGetProgramLogSize(void* program, size_t* size) { CALL(IS(PROGRAM, program)); *size = sizeof LOG; return OK; }
int hiprtcGetProgramLog(void* program, char* log) { CALL(IS(PROGRAM, program)); strcpy(log, LOG); return OK; }
// clang-format on

int hiprtcCreateProgram(void** program, const char* source, const char* name, int headers,
                        const char** texts, const char** names) {
    CALL(strstr(source, "preludes/hip.h") && name && headers == 0 && !texts && !names);
    return create(PROGRAM, program, 1);
}

int hiprtcCompileProgram(void* program, int count, const char** flags) {
    int is_uncontracted = 0;
    for (int i = 0; i < count; i++) is_uncontracted |= strcmp(flags[i], "-ffp-contract=off") == 0;
    CALL(IS(PROGRAM, program) && is_uncontracted);
    return OK;
}

int hipModuleGetFunction(void** function, void* module, const char* name) {
    CALL(IS(MODULE, module) && strcmp(name, "squared_errors") == 0);
    *function = module;
    return OK;
}

int hipMemcpyAsync(void* to, const void* from, size_t size, int kind, void* stream) {
    const int up = kind == 1 && holds(DEVICE, to, size) && holds(HOST, from, size);
    const int down = kind == 2 && holds(HOST, to, size) && holds(DEVICE, from, size);
    CALL((up || down) && IS(STREAM, stream));
    memcpy(to, from, size);
    return OK;
}

int hipMemsetAsync(void* memory, int value, size_t size, void* stream) {
    CALL(holds(DEVICE, memory, size) && IS(STREAM, stream));
    memset(memory, value, size);
    return OK;
}

int hipModuleLaunchKernel(void* function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                          unsigned threads_x, unsigned threads_y, unsigned threads_z,
                          unsigned shared_bytes, void* stream, void** arguments, void** extra) {
    const uint8_t *a = *(uint8_t**)arguments[0], *b = *(uint8_t**)arguments[1];
    const unsigned count = *(unsigned*)arguments[2];
    uint64_t* sse = *(uint64_t**)arguments[3];
    CALL(IS(MODULE, function) && IS(STREAM, stream) && shared_bytes == 0 && !extra &&
         blocks_x == (count + 16383) / 16384 && blocks_y * blocks_z == 1 && threads_x == 256 &&
         threads_y * threads_z == 1 && holds(DEVICE, a, count) && holds(DEVICE, b, count) &&
         holds(DEVICE, sse, sizeof *sse));
    for (unsigned i = 0; i < count; i++) *sse += (a[i] - b[i]) * (a[i] - b[i]);
    return OK;
}
