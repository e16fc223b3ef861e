/* Known work on a GPU, through the driver API. It needs none of NVIDIA's headers. */
#ifndef WORK_H
#define WORK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BLOCKS = 1000, BLOCK = 256, COPY_BYTES = 1 << 29 };
#define THREADS ((long long)BLOCKS * BLOCK)
/* What one round of compute() executes. */
#define FMAS (4 * THREADS)
#define FLOPS (11 * THREADS)

#define DRIVER_CALLS(X)                                                                            \
    X(Init, unsigned)                                                                              \
    X(DeviceGetCount, int *)                                                                       \
    X(DeviceGetAttribute, int *, int, int)                                                         \
    X(DevicePrimaryCtxRetain, void **, int)                                                        \
    X(DevicePrimaryCtxGetState, int, unsigned *, int *)                                            \
    X(CtxCreate_v2, void **, unsigned, int)                                                        \
    X(CtxDestroy_v2, void *)                                                                       \
    X(CtxGetCurrent, void **)                                                                      \
    X(CtxPushCurrent_v2, void *)                                                                   \
    X(CtxPopCurrent_v2, void **)                                                                   \
    X(CtxSynchronize, void)                                                                        \
    X(ModuleLoadData, void **, const void *)                                                       \
    X(ModuleGetFunction, void **, void *, const char *)                                            \
    X(MemAlloc_v2, uint64_t *, size_t)                                                             \
    X(MemsetD8_v2, uint64_t, unsigned char, size_t)                                                \
    X(LaunchKernel, void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *, void **, void **)

#define X(name, ...) int (*name)(__VA_ARGS__);
extern struct driver {
    DRIVER_CALLS(X)
} cu;
#undef X

/* Ends the process if a call of the driver fails. */
#define CU(call) check_driver(#call, cu.call)
void check_driver(const char *call, int status);

struct work {
    void *context, *module;
    uint64_t data;
};

/* Loads and initialises the driver. Returns the number of GPUs, or 0. */
int open_driver(void);

/* Each makes a context current, and loads the kernels into it. */
struct work on_primary_context(int device);
struct work on_new_context(int device);
void leave_context(void);

/* These queue a kernel in the work's context, and do not wait. `kernel` is "fp16", "fp32" or "fp64". */
void launch(struct work work, const char *kernel, unsigned blocks, unsigned rounds);
static inline void compute(struct work work, const char *kernel, unsigned rounds) { launch(work, kernel, BLOCKS, rounds); }
static inline void copy(struct work work) { launch(work, "copy", COPY_BYTES / 16 / BLOCK, COPY_BYTES); }

#endif
