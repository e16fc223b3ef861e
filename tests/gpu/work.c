#include "work.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

__asm__(".section .rodata\n"
        "kernels_ptx: .incbin \"cli/src/doctor/gpu_kernels.ptx\"\n"
        ".byte 0\n"
        ".previous");
extern const char kernels_ptx[] __attribute__((visibility("hidden")));

struct driver cu;

void check_driver(const char *call, int status)
{
    if (status) {
        fprintf(stderr, "cu%s gave %d\n", call, status);
        _exit(1);
    }
}

int open_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    int count = 0;
    if (!library)
        return 0;
#define X(name, ...) *(void **)&cu.name = dlsym(library, "cu" #name);
    DRIVER_CALLS(X)
    return cu.Init(0) || cu.DeviceGetCount(&count) ? 0 : count;
}

static struct work load_kernels(void *context)
{
    struct work work = {.context = context};
    CU(ModuleLoadData(&work.module, kernels_ptx));
    CU(MemAlloc_v2(&work.data, 2UL * COPY_BYTES));
    CU(MemsetD8_v2(work.data, 0, COPY_BYTES));
    CU(MemsetD8_v2(work.data + COPY_BYTES, 0, COPY_BYTES));
    CU(CtxSynchronize());
    return work;
}

struct work on_primary_context(int device)
{
    void *context;
    check_driver("Init", !open_driver());
    CU(DevicePrimaryCtxRetain(&context, device));
    CU(CtxPushCurrent_v2(context));
    return load_kernels(context);
}

struct work on_new_context(int device)
{
    void *context;
    check_driver("Init", !open_driver());
    CU(CtxCreate_v2(&context, 0, device));
    return load_kernels(context);
}

void leave_context(void)
{
    void *context;
    CU(CtxPopCurrent_v2(&context));
}

void launch(struct work work, const char *kernel, unsigned blocks, unsigned rounds)
{
    void *function, *arguments[] = {&work.data, &rounds};
    CU(CtxPushCurrent_v2(work.context));
    CU(ModuleGetFunction(&function, work.module, kernel));
    CU(LaunchKernel(function, blocks, 1, 1, BLOCK, 1, 1, 0, NULL, arguments, NULL));
    leave_context();
}
