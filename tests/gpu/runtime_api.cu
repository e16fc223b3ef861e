// A runtime-API program that starts counting before its first CUDA call, and counts again after a device reset.
// With an argument it marks a region instead, and leaves the counters running at its exit.
#include <cstdio>
#include <papi.h>
#include <papi_ext.h>

constexpr int blocks = 1000, block = 256;

__global__ void fmas(double *data, int rounds)
{
    double *mine = data + blockIdx.x * blockDim.x + threadIdx.x, x = *mine, y = x;
    for (int i = 0; i < rounds; i++)
        x = __fma_rn(x, y, y);
    *mine = x;
}

static bool counts(int set, int rounds)
{
    long long count = 0, expected = 2LL * blocks * block * rounds;
    double *data;
    if (PAPI_start(set) != PAPI_OK || cudaMalloc(&data, blocks * block * sizeof *data) != cudaSuccess)
        return false;
    fmas<<<blocks, block>>>(data, rounds);
    int status = PAPI_stop(set, &count);
    printf("%lld of %lld operations\n", count, expected);
    return status == PAPI_OK && count == expected;
}

static bool marks_a_region(const char *name)
{
    double *data;
    if (cudaMalloc(&data, blocks * block * sizeof *data) != cudaSuccess || PAPI_hl_region_begin(name) != PAPI_OK)
        return false;
    fmas<<<blocks, block>>>(data, 100);
    return PAPI_hl_region_end(name) == PAPI_OK;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return !marks_a_region(argv[1]);
    int set = PAPI_NULL;
    bool passed = PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT && PAPI_create_eventset(&set) == PAPI_OK &&
                  PAPI_add_event(set, PAPI_CUDA_FP64_OPS) == PAPI_OK && counts(set, 1000) && counts(set, 7) &&
                  cudaDeviceReset() == cudaSuccess && counts(set, 30);
    if (!passed)
        puts(PAPIX_last_error());
    return !passed;
}
