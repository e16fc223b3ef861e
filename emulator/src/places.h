/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Counts by the place of the code in its file, for `papi stat --by-function`. */
#ifndef PAPIX_PLACES_H
#define PAPIX_PLACES_H

#include "counts.h"

/* Whether counts are kept by place. If not, everything is in place 0, which is never reported. */
extern Bool by_place;
/* The counts of the running block's place, for the models. */
extern ULong *running_place;

void places_init(void);
UInt places_find(Addr code);
ULong *places_counts(UInt place);
/* Passes the `file` and `code` lines of totals.h to `write`, several whole lines at a time, and clears the counts. */
void places_report(void (*write)(const HChar *lines));
void places_clear(void);

#endif
