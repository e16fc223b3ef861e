/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Overflow: a signal each time a weighted sum of one thread's counters passes a period. */
#ifndef PAPIX_ALARMS_H
#define PAPIX_ALARMS_H

#include "counts.h"

/* The counters that generated code compares with `quiet_until`. */
extern ULong watched;
/* No alarm is due while each watched total is at most this. */
extern ULong quiet_until[COUNTER_COUNT];

void alarms_init(void);
Bool alarms_arm(const struct alarm_request *request);
void alarms_disarm(ULong key);
void alarms_disarm_all(void);
/* Sets `quiet_until` for the running thread. */
void alarms_plan(void);
/* Called by generated code. Sets `alarms_rang` to 1 if the block must return to the scheduler to take a signal,
   and otherwise to 0. On arm64, VEX cannot make a conditional call that has a result. */
void alarms_ring(void);
extern ULong alarms_rang;
void alarms_delivered(ThreadId tid, Int signal);

#endif
