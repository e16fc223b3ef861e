/* libsde: a library offers its own counters to PAPI, as the events sde:::LIBRARY::COUNTER. Link with -lsde.
 * papi-rs is independent of upstream PAPI. SPDX-License-Identifier: BSD-3-Clause
 *
 * Any thread may make any call. A call that is given a NULL handle does nothing, and succeeds.
 * With PAPI_VERBOSE in the environment, a call that fails says why on stderr. */

#ifndef PAPI_SDE_LIB_H
#define PAPI_SDE_LIB_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define PAPI_SDE_VERSION_NUMBER(major, minor) (((major) << 16) | (minor))
#define PAPI_SDE_VERSION PAPI_SDE_VERSION_NUMBER(1, 0)

/* A mode is one of the first two, or-ed with one of the last two. */
#define PAPI_SDE_RO 0x00
#define PAPI_SDE_RW 0x01
#define PAPI_SDE_DELTA 0x00
#define PAPI_SDE_INSTANT 0x10

/* The types of a value. */
#define PAPI_SDE_long_long 0x0
#define PAPI_SDE_int 0x1
#define PAPI_SDE_double 0x2
#define PAPI_SDE_float 0x3

/* How a group combines its members. */
#define PAPI_SDE_SUM 0x0
#define PAPI_SDE_MAX 0x1
#define PAPI_SDE_MIN 0x2

/* Return codes. They equal PAPI's. */
#define SDE_OK 0
#define SDE_EINVAL -1
#define SDE_ENOMEM -2
#define SDE_ECMP -4
#define SDE_ENOEVNT -7
#define SDE_EMISC -14

/* Other names of functions, and of the members of papi_sde_fptr_struct_t. */
#define papi_sde_register_fp_counter papi_sde_register_counter_cb
#define papi_sde_destroy_counter papi_sde_unregister_counter
#define papi_sde_destroy_counting_set papi_sde_unregister_counter
#define register_fp_counter register_counter_cb
#define destroy_counter unregister_counter
#define destroy_counting_set unregister_counter

/* For a value that PAPI_read gave. That of a PAPI_SDE_float counter is a double too. */
#define GET_DOUBLE_SDE(value) (*(double *)&(value))
#define GET_FLOAT_SDE(value) (*(float *)&(value))
#define GET_SDE_RECORDER_ADDRESS(value, type) ((type *)(value))

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

/* papi_sde_init sets these from PAPI_VERBOSE and PAPI_DEBUG. */
extern int _sde_be_verbose, _sde_debug;

#define SDEDBG(...) { if (_sde_debug) fprintf(stderr, __VA_ARGS__); }

static __inline__ void SDE_ERROR(const char *format, ...)
{
    va_list arguments;
    if (!_sde_be_verbose)
        return;
    fputs("PAPI SDE Error: ", stderr);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}

typedef void *papi_handle_t;
typedef long long (*papi_sde_fptr_t)(void *);
typedef int (*papi_sde_cmpr_fptr_t)(void *);

/**
 * One element of a counting set, in the list that `PAPI_read` gives. The reader frees each node and its `ptr`.
 */
typedef struct cset_list_object_s {
    uint32_t count;
    uint32_t type_id;
    size_t type_size;
    void *ptr;
    struct cset_list_object_s *next;
} cset_list_object_t;

/**
 * The functions of libsde, as `papi_sde_hook_list_events` gets them. `POPULATE_SDE_FPTR_STRUCT` fills one in.
 */
typedef struct papi_sde_fptr_struct_s {
    papi_handle_t (*init)(const char *);
    int (*shutdown)(papi_handle_t);
    int (*register_counter)(papi_handle_t, const char *, int, int, void *);
    int (*register_counter_cb)(papi_handle_t, const char *, int, int, papi_sde_fptr_t, void *);
    int (*unregister_counter)(papi_handle_t, const char *);
    int (*describe_counter)(papi_handle_t, const char *, const char *);
    int (*add_counter_to_group)(papi_handle_t, const char *, const char *, uint32_t);
    int (*create_counter)(papi_handle_t, const char *, int, void **);
    int (*inc_counter)(void *, long long);
    int (*create_recorder)(papi_handle_t, const char *, size_t, int (*)(const void *, const void *), void **);
    int (*create_counting_set)(papi_handle_t, const char *, void **);
    int (*counting_set_insert)(void *, size_t, size_t, const void *, uint32_t);
    int (*counting_set_remove)(void *, size_t, const void *, uint32_t);
    int (*record)(void *, size_t, const void *);
    int (*reset_recorder)(void *);
    int (*reset_counter)(void *);
    void *(*get_counter_handle)(papi_handle_t, const char *);
} papi_sde_fptr_struct_t;

#define POPULATE_SDE_FPTR_STRUCT(table) do { \
    const papi_sde_fptr_struct_t papi_sde_functions = { \
        papi_sde_init, papi_sde_shutdown, papi_sde_register_counter, papi_sde_register_counter_cb, \
        papi_sde_unregister_counter, papi_sde_describe_counter, papi_sde_add_counter_to_group, \
        papi_sde_create_counter, papi_sde_inc_counter, papi_sde_create_recorder, \
        papi_sde_create_counting_set, papi_sde_counting_set_insert, papi_sde_counting_set_remove, \
        papi_sde_record, papi_sde_reset_recorder, papi_sde_reset_counter, papi_sde_get_counter_handle}; \
    (table) = papi_sde_functions; \
} while (0)

/**
 * What many of the following share.
 *
 * # Arguments
 * - `library`: a handle from `papi_sde_init`.
 * - `name`: the COUNTER of the event's name.
 * - `mode`: `PAPI_SDE_DELTA` if a tool is to see the rise since its start, or `PAPI_SDE_INSTANT` for the value itself.
 *   It may be or-ed with `PAPI_SDE_RO` or `PAPI_SDE_RW`.
 * - `type`: `PAPI_SDE_long_long`, `PAPI_SDE_int`, `PAPI_SDE_double` or `PAPI_SDE_float`.
 * - `left`, `right`: the address of a number.
 */

/**
 * Returns the handle of a library, or NULL if the name is NULL. The same name gives the same handle.
 *
 * # Arguments
 * - `library_name`: the LIBRARY of its events' names.
 */
papi_handle_t papi_sde_init(const char *library_name);

/**
 * Removes all of a library's counters. Call it before the library is unloaded.
 */
int papi_sde_shutdown(papi_handle_t library);

/**
 * Offers a variable as an event. Updating it costs the library nothing more. A name that is registered again keeps
 * its first definition.
 *
 * # Arguments
 * - `variable`: it must last until the counter is removed.
 *
 * # Errors
 * - `SDE_EINVAL`: a pointer is NULL, or the type is unknown.
 * - `SDE_ECMP`: the mode is unknown.
 *
 * # Example
 * ```c
 * static long long steps;
 * long long count;
 * int set = PAPI_NULL;
 * papi_sde_register_counter(papi_sde_init("Solver"), "steps", PAPI_SDE_DELTA,
 *                           PAPI_SDE_long_long, &steps);
 * PAPI_create_eventset(&set);
 * PAPI_add_named_event(set, "sde:::Solver::steps");
 * PAPI_start(set);
 * steps += 3;
 * PAPI_stop(set, &count);
 * assert(count == 3);
 * ```
 */
int papi_sde_register_counter(papi_handle_t library, const char *name, int mode, int type,
                              void *variable);

/**
 * Offers a function's result as an event.
 *
 * # Arguments
 * - `callback`: runs at each read, on any thread. It returns the bytes of a value of that type, and must not remove
 *   its own counter.
 * - `argument`: passed to the callback.
 *
 * # Errors
 * - `SDE_EINVAL`: the name or the callback is NULL, or the type is unknown.
 * - `SDE_ECMP`: the mode is unknown.
 */
int papi_sde_register_counter_cb(papi_handle_t library, const char *name, int mode, int type,
                                 papi_sde_fptr_t callback, void *argument);

/**
 * Removes a counter of any kind. A member of a group is read once more, and keeps that value in the group.
 *
 * # Errors
 * - `SDE_EINVAL`: the library has no counter of that name.
 */
int papi_sde_unregister_counter(papi_handle_t library, const char *name);

/**
 * Sets the description that listings of events show.
 *
 * # Arguments
 * - `description`: it is copied.
 *
 * # Errors
 * - `SDE_EINVAL`: the library has no counter of that name.
 */
int papi_sde_describe_counter(papi_handle_t library, const char *name, const char *description);

/**
 * Adds a counter or a group to a group, which is an event too. The first call makes the group.
 *
 * Its value is a `double` if any member's is. Recorders and counting sets add nothing to it.
 *
 * # Arguments
 * - `group`: the group's name.
 * - `flags`: `PAPI_SDE_SUM`, `PAPI_SDE_MAX` or `PAPI_SDE_MIN`, the same for each member.
 *
 * # Errors
 * - `SDE_EINVAL`: there is no such counter, the flags are unknown or not the group's, or the group would contain
 *   itself.
 */
int papi_sde_add_counter_to_group(papi_handle_t library, const char *name, const char *group,
                                  uint32_t flags);

/**
 * Returns the handle of a counter, a recorder or a counting set, or NULL if the library has none of that name.
 */
void *papi_sde_get_counter_handle(papi_handle_t library, const char *name);

/**
 * Makes a counter that libsde keeps, for `papi_sde_inc_counter`. It overflows at the very increment that passes a
 * tool's threshold.
 *
 * # Arguments
 * - `counter`: gets its handle, unless it is NULL.
 *
 * # Errors
 * - `SDE_EINVAL`: the name is NULL.
 * - `SDE_ECMP`: the mode is unknown.
 */
int papi_sde_create_counter(papi_handle_t library, const char *name, int mode, void **counter);

/**
 * Adds to a counter, atomically and without a lock.
 *
 * # Arguments
 * - `counter`: a handle from `papi_sde_create_counter`.
 * - `increment`: it may be negative.
 *
 * # Errors
 * - `SDE_EINVAL`: the handle is of another kind, or its counter has been removed.
 */
int papi_sde_inc_counter(void *counter, long long increment);

/**
 * Sets a counter to 0.
 *
 * # Arguments
 * - `counter`: a handle from `papi_sde_create_counter`.
 *
 * # Errors
 * - `SDE_EINVAL`: the handle is of another kind, or its counter has been removed.
 */
int papi_sde_reset_counter(void *counter);

/**
 * Makes a recorder: a series of elements, to which `papi_sde_record` adds.
 *
 * A read of `NAME` gives the address of a copy of the series, and one of `NAME:CNT` its length. With a comparison,
 * `NAME:MIN`, `:Q1`, `:MED`, `:Q3` and `:MAX` give the address of a copy of that element, or NULL if there is none.
 * The reader frees each copy.
 *
 * # Arguments
 * - `size`: the bytes of an element.
 * - `compare`: NULL, or a function as for `qsort`, such as `papi_sde_compare_double`.
 * - `recorder`: gets its handle, unless it is NULL.
 *
 * # Errors
 * - `SDE_EINVAL`: the name is NULL, or the size is 0.
 *
 * # Example
 * ```c
 * void *recorder;
 * long long address;
 * int set = PAPI_NULL;
 * papi_sde_create_recorder(papi_sde_init("Solver"), "residual", sizeof(double),
 *                          papi_sde_compare_double, &recorder);
 * PAPI_create_eventset(&set);
 * PAPI_add_named_event(set, "sde:::Solver::residual:MIN");
 * PAPI_start(set);
 * for (double residual = 1; residual > 0.1; residual /= 2)
 *     papi_sde_record(recorder, sizeof residual, &residual);
 * PAPI_stop(set, &address);
 * double *least = GET_SDE_RECORDER_ADDRESS(address, double);
 * assert(*least == 0.125);
 * free(least);
 * ```
 */
int papi_sde_create_recorder(papi_handle_t library, const char *name, size_t size,
                             int (*compare)(const void *, const void *), void **recorder);

/**
 * Appends a copy of an element to a recorder.
 *
 * # Arguments
 * - `recorder`: a handle from `papi_sde_create_recorder`.
 * - `size`: the size that the recorder was made with.
 * - `element`: that many bytes.
 *
 * # Errors
 * - `SDE_EINVAL`: the handle is of another kind, the size is another, or the element is NULL.
 * - `SDE_ENOMEM`: there is no memory for it.
 */
int papi_sde_record(void *recorder, size_t size, const void *element);

/**
 * Empties a recorder.
 *
 * # Arguments
 * - `recorder`: a handle from `papi_sde_create_recorder`.
 *
 * # Errors
 * - `SDE_EINVAL`: the handle is of another kind, or its recorder has been removed.
 */
int papi_sde_reset_recorder(void *recorder);

/**
 * Makes a counting set, which knows how often each element is in it.
 *
 * A read gives the address of a list of `cset_list_object_t`, or NULL if the set is empty. A tool empties the set
 * when it starts or resets its event.
 *
 * # Arguments
 * - `set`: gets its handle, unless it is NULL.
 *
 * # Errors
 * - `SDE_EINVAL`: the name is NULL.
 */
int papi_sde_create_counting_set(papi_handle_t library, const char *name, void **set);

/**
 * Counts an element once more. The set keeps a copy of its first insertion.
 *
 * # Arguments
 * - `set`: a handle from `papi_sde_create_counting_set`.
 * - `size`: the bytes of the element.
 * - `hashable_size`: how many of its first bytes identify it.
 * - `element`: its address.
 * - `type_id`: any number. Elements with different ones are different.
 *
 * # Errors
 * - `SDE_EINVAL`: the handle is of another kind, the element is NULL, `hashable_size` is above `size`, or the
 *   element's count is at the limit of 32 bits.
 */
int papi_sde_counting_set_insert(void *set, size_t size, size_t hashable_size, const void *element,
                                 uint32_t type_id);

/**
 * Counts an element once less. One that is not in the set is passed over.
 *
 * # Arguments
 * - `set`: a handle from `papi_sde_create_counting_set`.
 * - `hashable_size`, `element`, `type_id`: as at its insertion.
 *
 * # Errors
 * - `SDE_EINVAL`: the handle is of another kind, or the element is NULL.
 */
int papi_sde_counting_set_remove(void *set, size_t hashable_size, const void *element,
                                 uint32_t type_id);

/**
 * Returns -1, 0 or 1 as one `long long` is below, at or above another.
 */
int papi_sde_compare_long_long(const void *left, const void *right);

/**
 * Like `papi_sde_compare_long_long`, for `int`.
 */
int papi_sde_compare_int(const void *left, const void *right);

/**
 * Like `papi_sde_compare_long_long`, for `double`.
 */
int papi_sde_compare_double(const void *left, const void *right);

/**
 * Like `papi_sde_compare_long_long`, for `float`.
 */
int papi_sde_compare_float(const void *left, const void *right);

/**
 * Returns the library's handle, having registered all its counters. A library defines this function itself, so
 * that `papi_native_avail -sde` can list its events.
 *
 * # Arguments
 * - `functions`: the functions to register them with.
 */
papi_handle_t papi_sde_hook_list_events(papi_sde_fptr_struct_t *functions);

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop

#endif
