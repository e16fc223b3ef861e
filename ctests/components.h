/* What the tests of components share. */
#ifndef COMPONENTS_H
#define COMPONENTS_H

#include "common.h"

static inline const PAPI_component_info_t *component_named(const char *name)
{
    init_library();
    const PAPI_component_info_t *info = PAPI_get_component_info(PAPI_get_component_index(name));
    CHECK(info != NULL);
    return info;
}

static inline PAPI_event_info_t info_of(const char *name)
{
    PAPI_event_info_t info;
    OK(PAPI_get_event_info(code_of(name), &info));
    return info;
}

/* The names that a component lists, each followed by a space. Valid until the next call. */
static inline const char *listing_of(const char *component)
{
    static char names[1 << 16];
    int code = PAPI_NATIVE_MASK, index = component_named(component)->CmpIdx, length = 0;
    names[0] = 0;
    for (int step = PAPI_ENUM_FIRST; PAPI_enum_cmp_event(&code, step, index) == PAPI_OK; step = PAPI_ENUM_EVENTS) {
        char name[PAPI_MAX_STR_LEN];
        OK(PAPI_event_code_to_name(code, name));
        CHECK(length + sizeof name + 1 < sizeof names);
        length += sprintf(names + length, "%s ", name);
    }
    return names;
}

/* What an event gives over an empty run. */
static inline long long value_of(const char *name)
{
    int set = set_with(name);
    long long value;
    OK(PAPI_start(set));
    OK(PAPI_stop(set, &value));
    return value;
}

static inline double as_double(long long bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#endif
