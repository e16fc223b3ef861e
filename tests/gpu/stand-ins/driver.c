/* Stands in for libcuda: contexts, and the work that the kernels of gpu_kernels.ptx do in them. */
#include "stand_in.h"

#include <stdint.h>
#include <unistd.h>

#undef cuCtxCreate
#undef cuDeviceGetUuid

enum { MOST_GPUS = 8 };

static pid_t initialised_in;
static unsigned long long last_id;
static struct {
    struct CUctx_st context;
    int users;
} primaries[MOST_GPUS];
static __thread CUcontext stack[8];
static __thread int depth;

#define ENTER()                                                                                    \
    MAY_FAIL();                                                                                    \
    if (initialised_in != getpid())                                                                \
    return CUDA_ERROR_NOT_INITIALIZED

#define NEED_DEVICE(device)                                                                        \
    if (device < 0 || device >= gpu_count())                                                       \
    return CUDA_ERROR_INVALID_DEVICE

#define NEED_CONTEXT(context)                                                                      \
    if (!context || !context->id)                                                                  \
    return context ? CUDA_ERROR_CONTEXT_IS_DESTROYED : CUDA_ERROR_INVALID_CONTEXT

CUresult cuInit(unsigned flags)
{
    if (!initialised_in)
        initialised_in = getpid();
    ENTER();
    return gpu_count() ? 0 : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int *version) { return *version = atoi(getenv("STAND_IN_CUDA") ?: "13000"), 0; }

CUresult cuDeviceGetCount(int *count)
{
    ENTER();
    return *count = gpu_count(), 0;
}

CUresult cuDeviceGetName(char *name, int length, CUdevice device)
{
    ENTER();
    NEED_DEVICE(device);
    return snprintf(name, length, "Stand-in %.5s", chips() + 6 * device), 0;
}

/* Device 0's is GPU-00010203-0405-0607-0809-0a0b0c0d0e0f. */
CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device)
{
    for (int i = 0; i < 16; i++)
        uuid->bytes[i] = 16 * device + i;
    return 0;
}

/* Each size is 1,000 more than its attribute's number, so that a mix-up shows. */
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    ENTER();
    NEED_DEVICE(device);
    return *value = attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT ? UNITS : 1000 + attribute, 0;
}

static void create(CUcontext context, int device)
{
    *context = (struct CUctx_st){.device = device, .id = __atomic_add_fetch(&last_id, 1, __ATOMIC_SEQ_CST)};
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    ENTER();
    NEED_DEVICE(device);
    *context = &primaries[device].context;
    if (!primaries[device].users++)
        create(*context, device);
    return 0;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device)
{
    REQUIRE(initialised_in == getpid() && primaries[device].users > 0);
    if (!--primaries[device].users)
        primaries[device].context.id = 0;
    return 0;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active)
{
    return *active = primaries[device].users > 0, 0;
}

CUresult cuCtxPushCurrent(CUcontext context)
{
    ENTER();
    NEED_CONTEXT(context);
    REQUIRE(depth < 7);
    return stack[++depth] = context, 0;
}

CUresult cuCtxPopCurrent(CUcontext *context)
{
    REQUIRE(depth > 0);
    return *context = stack[depth--], 0;
}

CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device)
{
    ENTER();
    NEED_DEVICE(device);
    create(*context = malloc(sizeof **context), device);
    return cuCtxPushCurrent(*context);
}

CUresult cuCtxDestroy(CUcontext context)
{
    depth -= stack[depth] == context;
    return context->id = 0;
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
    ENTER();
    return *context = stack[depth], 0;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    ENTER();
    NEED_CONTEXT(stack[depth]);
    return *device = stack[depth]->device, 0;
}

CUresult cuCtxGetId(CUcontext context, unsigned long long *id)
{
    ENTER();
    context = context ?: stack[depth];
    NEED_CONTEXT(context);
    return *id = context->id, 0;
}

CUresult cuCtxSynchronize(void)
{
    ENTER();
    NEED_CONTEXT(stack[depth]);
    return 0;
}

CUresult cuModuleLoadData(CUmodule *module, const void *ptx) { return *module = (CUmodule)ptx, 0; }
CUresult cuMemAlloc(CUdeviceptr *memory, size_t bytes) { return *memory = 1 << 20, 0; }
CUresult cuMemsetD8(CUdeviceptr memory, unsigned char value, size_t bytes) { return 0; }

/* A function is where its name is in the PTX. */
CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    char entry[64];
    snprintf(entry, sizeof entry, ".entry %s(", name);
    char *found = strstr((char *)module, entry);
    return found ? (*function = (CUfunction)(found + strlen(".entry ")), 0) : CUDA_ERROR_NOT_FOUND;
}

/* The blocks go to the multiprocessors in turn. */
CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned grid_y, unsigned grid_z, unsigned threads,
                        unsigned block_y, unsigned block_z, unsigned shared, CUstream stream, void **arguments,
                        void **extra)
{
    ENTER();
    CUcontext context = stack[depth];
    NEED_CONTEXT(context);
    const char *name = (const char *)function;
    int add = name[2] == '1' ? HADD : name[2] == '3' ? FADD : DADD;
    double rounds = (double)threads * *(uint32_t *)arguments[1], earlier = 0;
    for (int unit = 0; unit < UNITS; unit++)
        earlier += context->done[BLOCKS][unit];
    for (unsigned block = 0; block < blocks; block++) {
        int unit = ((unsigned long)earlier + block) % UNITS;
        context->done[BLOCKS][unit]++;
        if (!strncmp(name, "copy", 4)) {
            context->done[BYTES_READ][unit] += 16 * threads;
            context->done[BYTES_WRITTEN][unit] += 16 * threads;
        } else {
            context->done[add][unit] += rounds;
            context->done[add + 1][unit] += 2 * rounds;
            context->done[add + 2][unit] += 4 * rounds;
        }
    }
    context->done[NANOSECONDS][0] += 7000;
    return 0;
}
