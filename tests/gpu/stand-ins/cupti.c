/* Stands in for the calls of CUPTI that need a GPU, and behaves as in the recordings. It is linked with the real
 * libcupti, which serves the host interface. */
#include "stand_in.h"

#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <dlfcn.h>
#include <math.h>
#include <unistd.h>

enum state { ENABLED, CONFIGURED, STARTED, IN_RANGE, POPPED, STOPPED };

struct image {
    int ranges;
    counts sums;
};

struct CUpti_RangeProfiler_Object {
    CUcontext context;
    pid_t process;
    enum state state;
    size_t image_size;
    bool is_image_initialised;
    uint8_t *image;
    counts at_push, in_range;
};

static bool is_initialised;
/* By device. */
static CUpti_RangeProfiler_Object *enabled[8];

#define ENTER(type)                                                                                \
    REQUIRE(p->structSize == CUpti_##type##_Params_STRUCT_SIZE && !p->pPriv);                      \
    MAY_FAIL()

/* Declares `own`, the profiler object. */
#define ENTER_IN(type, states)                                                                     \
    CUpti_RangeProfiler_Object *own = p->pRangeProfilerObject;                                     \
    REQUIRE(own && own->process == getpid() && own->context->id && (states));                      \
    ENTER(RangeProfiler_##type)

/* Returns the file's size, and copies it if there is a place. */
static size_t read_whole(const char *path, uint8_t *place)
{
    FILE *file = fopen(path, "rb");
    REQUIRE(file && !fseek(file, 0, SEEK_END));
    size_t size = ftell(file);
    rewind(file);
    REQUIRE(!place || fread(place, 1, size, file) == size);
    fclose(file);
    return size;
}

static size_t image_size(void)
{
    return getenv("STAND_IN_IMAGE") ? read_whole(getenv("STAND_IN_IMAGE"), NULL) : sizeof(struct image);
}

CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params *p)
{
    int count;
    ENTER(Profiler_Initialize);
    REQUIRE(cuDeviceGetCount(&count) == CUDA_SUCCESS);
    return is_initialised = true, 0;
}

CUptiResult cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params *p)
{
    REQUIRE(is_initialised && (int)p->deviceIndex < gpu_count());
    ENTER(Device_GetChipName);
    return p->pChipName = strndup(chips() + 6 * p->deviceIndex, 5), 0;
}

/* A GP100 is too old. */
CUptiResult cuptiProfilerDeviceSupported(CUpti_Profiler_DeviceSupported_Params *p)
{
    REQUIRE(is_initialised && p->api == CUPTI_PROFILER_RANGE_PROFILING);
    ENTER(Profiler_DeviceSupported);
    p->sli = p->vGpu = p->confidentialCompute = p->cmp = p->wsl = CUPTI_PROFILER_CONFIGURATION_SUPPORTED;
    p->isSupported = p->architecture = strncmp(chips() + 6 * p->cuDevice, "GP100", 5)
                                           ? CUPTI_PROFILER_CONFIGURATION_SUPPORTED
                                           : CUPTI_PROFILER_CONFIGURATION_UNSUPPORTED;
    return 0;
}

/* The recorded image is that of a GH100, so only that chip can count. */
CUptiResult cuptiProfilerGetCounterAvailability(CUpti_Profiler_GetCounterAvailability_Params *p)
{
    REQUIRE(is_initialised && p->ctx && p->ctx->id && !enabled[p->ctx->device]);
    ENTER(Profiler_GetCounterAvailability);
    size_t size = read_whole(AVAILABILITY, NULL);
    REQUIRE(!p->pCounterAvailabilityImage || p->counterAvailabilityImageSize == size);
    return p->counterAvailabilityImageSize = read_whole(AVAILABILITY, p->pCounterAvailabilityImage), 0;
}

CUptiResult cuptiRangeProfilerEnable(CUpti_RangeProfiler_Enable_Params *p)
{
    REQUIRE(is_initialised && p->ctx && p->ctx->id);
    CUpti_RangeProfiler_Object **place = &enabled[p->ctx->device];
    REQUIRE(!*place || !(*place)->context->id);
    ENTER(RangeProfiler_Enable);
    p->pRangeProfilerObject = *place = calloc(1, sizeof **place);
    **place = (CUpti_RangeProfiler_Object){.context = p->ctx, .process = getpid()};
    return 0;
}

CUptiResult cuptiRangeProfilerDisable(CUpti_RangeProfiler_Disable_Params *p)
{
    ENTER_IN(Disable, true);
    enabled[own->context->device] = NULL;
    return own->process = 0;
}

CUptiResult cuptiRangeProfilerGetCounterDataSize(CUpti_RangeProfiler_GetCounterDataSize_Params *p)
{
    ENTER_IN(GetCounterDataSize, p->numMetrics && p->maxNumOfRanges && p->maxNumRangeTreeNodes);
    return p->counterDataSize = own->image_size = image_size(), 0;
}

CUptiResult cuptiRangeProfilerCounterDataImageInitialize(CUpti_RangeProfiler_CounterDataImage_Initialize_Params *p)
{
    ENTER_IN(CounterDataImage_Initialize, own->state <= CONFIGURED && p->counterDataSize == own->image_size);
    memset(p->pCounterData, 0, p->counterDataSize);
    return own->is_image_initialised = true, 0;
}

CUptiResult cuptiRangeProfilerSetConfig(CUpti_RangeProfiler_SetConfig_Params *p)
{
    ENTER_IN(SetConfig, own->state == ENABLED && own->is_image_initialised);
    REQUIRE(p->range == CUPTI_UserRange && p->replayMode == CUPTI_UserReplay && p->maxRangesPerPass == 1);
    REQUIRE(p->numNestingLevels == 1 && p->minNestingLevel == 1 && p->targetNestingLevel == 1 && !p->passIndex);
    CUpti_Profiler_Host_GetNumOfPasses_Params passes = {CUpti_Profiler_Host_GetNumOfPasses_Params_STRUCT_SIZE,
                                                        .configImageSize = p->configSize,
                                                        .pConfigImage = (uint8_t *)p->pConfig};
    REQUIRE(cuptiProfilerHostGetNumOfPasses(&passes) == CUPTI_SUCCESS && passes.numOfPasses <= 1);
    REQUIRE(p->counterDataImageSize == own->image_size);
    own->image = p->pCounterDataImage;
    return own->state = CONFIGURED, 0;
}

CUptiResult cuptiRangeProfilerStart(CUpti_RangeProfiler_Start_Params *p)
{
    ENTER_IN(Start, own->state == CONFIGURED);
    return own->state = STARTED, 0;
}

CUptiResult cuptiRangeProfilerPushRange(CUpti_RangeProfiler_PushRange_Params *p)
{
    ENTER_IN(PushRange, own->state == STARTED && p->pRangeName);
    memcpy(own->at_push, own->context->done, sizeof(counts));
    return own->state = IN_RANGE, 0;
}

CUptiResult cuptiRangeProfilerPopRange(CUpti_RangeProfiler_PopRange_Params *p)
{
    ENTER_IN(PopRange, own->state == IN_RANGE);
    own->context->done[NANOSECONDS][0] += 4000;
    for (int counter = 0; counter < COUNTERS; counter++)
        for (int unit = 0; unit < UNITS; unit++)
            own->in_range[counter][unit] = own->context->done[counter][unit] - own->at_push[counter][unit];
    return own->state = POPPED, 0;
}

CUptiResult cuptiRangeProfilerStop(CUpti_RangeProfiler_Stop_Params *p)
{
    ENTER_IN(Stop, own->state == POPPED);
    p->isAllPassSubmitted = !planned_failure("passes");
    return own->state = STOPPED, 0;
}

CUptiResult cuptiRangeProfilerDecodeData(CUpti_RangeProfiler_DecodeData_Params *p)
{
    ENTER_IN(DecodeData, own->state == STOPPED);
    own->state = CONFIGURED;
    p->numOfRangeDropped = planned_failure("dropped");
    if (getenv("STAND_IN_IMAGE")) {
        REQUIRE(image_size() == own->image_size);
        return read_whole(getenv("STAND_IN_IMAGE"), own->image), 0;
    }
    struct image *image = (struct image *)own->image;
    image->ranges++;
    for (int counter = 0; counter < COUNTERS; counter++)
        for (int unit = 0; unit < UNITS; unit++)
            image->sums[counter][unit] += own->in_range[counter][unit];
    return 0;
}

/* As the real one does, it takes the mean of the image's ranges. */
static double evaluate(const struct image *image, const char *metric)
{
    static const char *const marks[COUNTERS] = {"ctas_launched", "time_duration", "bytes_read", "bytes_write", "_hadd_",
                                                "_hmul_", "_hfma_", "_fadd_", "_fmul_", "_ffma_", "_dadd_", "_dmul_", "_dfma_"};
    int counter = 0;
    while (counter < COUNTERS && !strstr(metric, marks[counter]))
        counter++;
    if (counter == COUNTERS || !image->ranges)
        return NAN;
    double sum = 0, least = INFINITY, most = 0;
    for (int unit = 0; unit < UNITS; unit++) {
        double count = image->sums[counter][unit];
        sum += count, least = fmin(least, count), most = fmax(most, count);
    }
    double value = strstr(metric, ".sum") ? sum : strstr(metric, ".avg") ? sum / UNITS : strstr(metric, ".min") ? least : most;
    return strstr(metric, ".per_second") ? 1e9 * value / image->sums[NANOSECONDS][0] : value / image->ranges;
}

CUptiResult cuptiProfilerHostEvaluateToGpuValues(CUpti_Profiler_Host_EvaluateToGpuValues_Params *p)
{
    REQUIRE(p->pHostObject && p->rangeIndex == 0 && p->counterDataImageSize == image_size());
    ENTER(Profiler_Host_EvaluateToGpuValues);
    if (getenv("STAND_IN_IMAGE"))
        return ((__typeof__(&cuptiProfilerHostEvaluateToGpuValues))dlsym(RTLD_NEXT, __func__))(p);
    for (size_t i = 0; i < p->numMetrics; i++)
        p->pMetricValues[i] = evaluate((const struct image *)p->pCounterDataImage, p->ppMetricNames[i]);
    return 0;
}
