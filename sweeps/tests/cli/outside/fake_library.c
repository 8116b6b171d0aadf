/* A library with libvmaf's interface and one extractor: luma PSNR of 8-bit frames.
 * FAKE_FAULT in the environment names what it does wrong. */
#define _POSIX_C_SOURCE 200809L
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_FRAMES = 64 };

typedef struct {
    int log_level;
    unsigned threads, subsample;
    uint64_t cpumask, gpumask;
} Settings;

typedef struct {
    int layout;
    unsigned depth, width[3], height[3];
    ptrdiff_t stride[3];
    uint8_t* plane[3];
    void* unused[2];
} Picture;

typedef struct {
    int is_vector;
    unsigned frames;
    double psnr[MAX_FRAMES];
} Context;

static int fault(const char* name) {
    const char* set = getenv("FAKE_FAULT");
    return set && !strcmp(set, name);
}

const char* vmaf_version(void) { return "fake 1"; }

int vmaf_init(Context** context, Settings settings) {
    if (!(*context = calloc(1, sizeof **context))) return -ENOMEM;
    (*context)->is_vector = settings.cpumask != UINT64_MAX;
    return 0;
}

/* Like libvmaf, it passes over the options that it does not know: all of them. */
int vmaf_feature_dictionary_set(void** dictionary, const char* option, const char* value) {
    return dictionary && option && value ? 0 : -EINVAL;
}

int vmaf_use_feature(Context* context, const char* name, void* dictionary) {
    return context && !dictionary && !strcmp(name, "psnr") ? 0 : -EINVAL;
}

int vmaf_picture_alloc(Picture* picture, int layout, unsigned depth, unsigned w, unsigned h) {
    *picture = (Picture){.layout = layout, .depth = depth};
    for (int p = 0; p < 3; p++) {
        picture->width[p] = p ? w / 2 : w;
        picture->height[p] = p ? h / 2 : h;
        picture->stride[p] = w + 7;
        if (!(picture->plane[p] = malloc((w + 7) * h))) return -ENOMEM;
    }
    return layout == 1 && depth == 8 ? 0 : -EINVAL;
}

int vmaf_read_pictures(Context* context, Picture* reference, Picture* distorted, unsigned index) {
    if (!reference) return 0;
    if (fault("crash")) raise(SIGKILL);
    if (fault("exit")) exit(0);
    if (fault("fail") && index == 1) return -EIO;
    if (fault("garbage")) printf("\xff\x1b{\"frames\": [\n");
    while (fault("hang")) pause();

    /* Past the end of a row is padding that nothing has written. */
    unsigned width = reference->width[0], height = reference->height[0];
    double error = fault("heap") ? reference->plane[0][width] : 0;
    for (unsigned y = 0; y < height; y++) {
        for (unsigned x = 0; x < width; x++) {
            ptrdiff_t at = y * reference->stride[0] + x;
            int difference = reference->plane[0][at] - distorted->plane[0][at];
            error += difference * difference;
        }
    }
    if (fault("bias") || (fault("vector_bias") && context->is_vector)) error += 1;
    context->psnr[index % MAX_FRAMES] = 10 * log10(255.0 * 255.0 / (error / (width * height)));
    context->frames = index + 1;
    for (int p = 0; p < 3; p++) {
        free(reference->plane[p]);
        free(distorted->plane[p]);
    }
    return 0;
}

int vmaf_feature_score_at_index(Context* context, const char* name, double* score, unsigned index) {
    unsigned frames = context->frames - (unsigned)fault("drop_last");
    if (strcmp(name, "psnr_y") || index >= frames) return -EINVAL;
    *score = context->psnr[index % MAX_FRAMES];
    return 0;
}

int vmaf_close(Context* context) {
    free(context);
    return 0;
}
