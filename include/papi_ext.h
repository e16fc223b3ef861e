/* What papi-rs adds to PAPI. A program that uses these names does not link with upstream PAPI.
 * SPDX-License-Identifier: BSD-3-Clause
 * Generated from src/abi, src/ffi and include/templates by `make headers`. */

#ifndef PAPIX_EXT_H
#define PAPIX_EXT_H

#include <stddef.h>

#include "papi.h"

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

/**
 * Gives, for each event, the share of the time since the last start or reset in which it had a counter: from 0 to 1.
 * Below 1, the event's value is an estimate. At 0, nothing of that interval was measured.
 *
 * # Arguments
 * - `EventSet`: the handle of an event set.
 * - `coverage`: has a place for each event.
 *
 * # Errors
 * - `PAPI_ENOEVST`: no event set has that handle.
 * - `PAPI_EINVAL`: an argument is a NULL pointer.
 */
int PAPIX_get_coverage(int EventSet,
                       double *coverage);

/**
 * Returns the cause of the calling thread's last failure, and what would fix it, or "" if no call has failed.
 * The text lasts until that thread's next failure.
 *
 * # Example
 * ```c
 * if (PAPI_query_named_event("PAPI_TOT_ISN") != PAPI_OK)
 *     puts(PAPIX_last_error());
 * ```
 */
const char *PAPIX_last_error(void);

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop

#endif
