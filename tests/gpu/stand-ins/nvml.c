/* Stands in for NVML. Each reading of GPU n is n higher than that of GPU 0. Like a data centre's, they have no fan.
 * GPU n has used n + 1 times the joules in the file "joules", beyond a start of 5,000. */
#include "stand_in.h"

#include <nvml.h>
#include <unistd.h>

static pid_t initialised_in;
static unsigned limits[8];

/* Declares `gpu`, the device's index. */
#define ENTER()                                                                                    \
    MAY_FAIL();                                                                                    \
    if (initialised_in != getpid())                                                                \
        return NVML_ERROR_UNINITIALIZED;                                                           \
    int gpu = (long)device - 1;                                                                    \
    REQUIRE(gpu >= 0 && gpu < gpu_count())

#define READING(name, type, value)                                                                 \
    nvmlReturn_t nvmlDeviceGet##name(nvmlDevice_t device, type *place)                             \
    {                                                                                              \
        ENTER();                                                                                   \
        return *place = value, 0;                                                                  \
    }

#define READING_OF(name, kind_type, value)                                                         \
    nvmlReturn_t nvmlDeviceGet##name(nvmlDevice_t device, kind_type kind, unsigned *place)         \
    {                                                                                              \
        ENTER();                                                                                   \
        return *place = value, 0;                                                                  \
    }

static unsigned long long joules(void)
{
    unsigned long long number = 0;
    FILE *file = fopen("joules", "r");
    REQUIRE(!file || (fscanf(file, "%llu", &number) == 1 && !fclose(file)));
    return number;
}

nvmlReturn_t nvmlInit(void)
{
    MAY_FAIL();
    return initialised_in = getpid(), 0;
}

nvmlReturn_t nvmlDeviceGetCount(unsigned *count) { return *count = gpu_count(), 0; }

/* This process may not see a GPU whose chip is "HIDE!". */
nvmlReturn_t nvmlDeviceGetHandleByIndex(unsigned index, nvmlDevice_t *device)
{
    MAY_FAIL();
    *device = (nvmlDevice_t)(index + 1L);
    return strncmp(chips() + 6 * index, "HIDE!", 5) ? 0 : NVML_ERROR_NO_PERMISSION;
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *name, unsigned length)
{
    ENTER();
    return snprintf(name, length, "Stand-in %.5s", chips() + 6 * gpu), 0;
}

READING_OF(ClockInfo, nvmlClockType_t, gpu + (kind == NVML_CLOCK_GRAPHICS ? 400 : kind == NVML_CLOCK_SM ? 500 : 600))
READING_OF(MaxClockInfo, nvmlClockType_t, gpu + (kind == NVML_CLOCK_GRAPHICS ? 1400 : kind == NVML_CLOCK_SM ? 1500 : 1600))
READING_OF(Temperature, nvmlTemperatureSensors_t, gpu + (kind == NVML_TEMPERATURE_GPU ? 38 : 0))
READING(MemoryInfo, nvmlMemory_t, ((nvmlMemory_t){.total = (80ULL << 30) + gpu, .free = (77ULL << 30) + gpu, .used = (3ULL << 30) + gpu}))
READING(UtilizationRates, nvmlUtilization_t, ((nvmlUtilization_t){.gpu = 90 + gpu, .memory = 20 + gpu}))
READING(PerformanceState, nvmlPstates_t, NVML_PSTATE_2 + gpu)
READING(PowerUsage, unsigned, 102000 + gpu)
READING(TotalEnergyConsumption, unsigned long long, 5000000 + gpu + 1000 * (gpu + 1) * joules())
READING(PowerManagementLimit, unsigned, limits[gpu] ?: 600000u + gpu)

nvmlReturn_t nvmlDeviceGetFanSpeed(nvmlDevice_t device, unsigned *speed) { return NVML_ERROR_NOT_SUPPORTED; }

nvmlReturn_t nvmlDeviceGetTotalEccErrors(nvmlDevice_t device, nvmlMemoryErrorType_t kind, nvmlEccCounterType_t span,
                                         unsigned long long *count)
{
    ENTER();
    REQUIRE(span == NVML_VOLATILE_ECC);
    return *count = gpu + (kind == NVML_MEMORY_ERROR_TYPE_CORRECTED ? 70 : 80), 0;
}

nvmlReturn_t nvmlDeviceGetDetailedEccErrors(nvmlDevice_t device, nvmlMemoryErrorType_t kind, nvmlEccCounterType_t span,
                                            nvmlEccErrorCounts_t *counts)
{
    ENTER();
    REQUIRE(span == NVML_VOLATILE_ECC);
    int first = gpu + (kind == NVML_MEMORY_ERROR_TYPE_CORRECTED ? 10 : 20);
    *counts = (nvmlEccErrorCounts_t){.l1Cache = first, .l2Cache = first + 2, .deviceMemory = first + 4, .registerFile = first + 6};
    return 0;
}

nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t device, int count, nvmlFieldValue_t *field)
{
    ENTER();
    REQUIRE(count == 1);
    bool is_instant = field->fieldId == NVML_FI_DEV_POWER_INSTANT && field->scopeId == NVML_POWER_SCOPE_GPU;
    bool is_memory = field->fieldId == NVML_FI_DEV_POWER_AVERAGE && field->scopeId == NVML_POWER_SCOPE_MEMORY;
    field->nvmlReturn = is_instant || is_memory ? planned_failure("field") : NVML_ERROR_NOT_SUPPORTED;
    field->valueType = NVML_VALUE_TYPE_UNSIGNED_INT;
    field->value.ullVal = ~0ULL;
    return field->value.uiVal = gpu + (is_instant ? 82000 : 43000), 0;
}

nvmlReturn_t nvmlDeviceGetPowerManagementLimitConstraints(nvmlDevice_t device, unsigned *lowest, unsigned *highest)
{
    ENTER();
    return *lowest = 200000 + gpu, *highest = 700000 + gpu, 0;
}

nvmlReturn_t nvmlDeviceSetPowerManagementLimit(nvmlDevice_t device, unsigned limit)
{
    ENTER();
    REQUIRE(limit >= 200000u + gpu && limit <= 700000u + gpu);
    return limits[gpu] = limit, 0;
}
