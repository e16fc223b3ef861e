/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "alarms.h"

#include "pub_tool_guest.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_machine.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_vkiscnums.h"
#include "pub_tool_xarray.h"

/* Far enough never to be reached, near enough for a signed difference. */
#define NEVER (1ULL << 62)

typedef struct {
    struct alarm_request asked;
    ULong due;
    /* The thread that has yet to take this alarm's signal. Real-time signals would pile up. */
    ThreadId pending_on;
} Alarm;

ULong watched;
ULong alarms_rang;
ULong quiet_until[COUNTER_COUNT];
static XArray *alarms;

#define FOR_EACH_ALARM(alarm) \
    for (Word index = 0; index < VG_(sizeXA)(alarms) && (alarm = VG_(indexXA)(alarms, index)); index++)

void alarms_init(void)
{
    alarms = VG_(newXA)(VG_(malloc), "papi.alarms", VG_(free), sizeof(Alarm));
}

static ULong weighted_sum(const Alarm *alarm)
{
    const ULong *counts = counts_of(alarm->asked.thread);
    ULong sum = 0;
    for (Int c = 0; c < COUNTER_COUNT; c++)
        sum += alarm->asked.weights[c] * counts[c];
    return sum;
}

/* Each term may use an equal part of what is left. When one has used its part, we plan again. */
static void plan_for(const Alarm *alarm)
{
    const ULong *weights = alarm->asked.weights;
    ULong sum = weighted_sum(alarm), terms = 0;
    for (Int c = 0; c < COUNTER_COUNT; c++)
        terms += weights[c] != 0;
    for (Int c = 0; c < COUNTER_COUNT; c++) {
        if (!weights[c])
            continue;
        Long slack = sum < alarm->due ? (Long)((alarm->due - sum - 1) / terms / weights[c]) : -1;
        if (slack < (Long)(quiet_until[c] - totals[c]))
            quiet_until[c] = totals[c] + slack;
    }
}

void alarms_plan(void)
{
    Alarm *alarm;
    for (Int c = 0; c < COUNTER_COUNT; c++)
        quiet_until[c] = totals[c] + NEVER;
    FOR_EACH_ALARM(alarm)
        if (alarm->asked.thread == counts_running())
            plan_for(alarm);
}

void alarms_disarm(ULong key)
{
    Alarm *alarm;
    FOR_EACH_ALARM(alarm)
        if (alarm->asked.key == key) {
            VG_(removeIndexXA)(alarms, index);
            break;
        }
    alarms_plan();
}

void alarms_disarm_all(void)
{
    VG_(dropTailXA)(alarms, VG_(sizeXA)(alarms));
    alarms_plan();
}

Bool alarms_arm(const struct alarm_request *request)
{
    if (request->thread == WHOLE_PROCESS || !counts_of(request->thread) || !request->period)
        return False;
    /* Valgrind keeps the last signal for itself. */
    if (!request->signal || request->signal >= _VKI_NSIG)
        return False;
    alarms_disarm(request->key);
    Alarm alarm = {.asked = *request, .due = request->first};
    VG_(addToXA)(alarms, &alarm);
    for (Int c = 0; c < COUNTER_COUNT; c++)
        if (request->weights[c])
            watched |= BIT(c);
    alarms_plan();
    return True;
}

/* Valgrind offers tools no way to send a signal. */
static Bool signal_this_thread(UWord signal)
{
    Word process = VG_(getpid)(), thread = VG_(gettid)();
#ifdef VGA_amd64
    Word result;
    __asm__ volatile("syscall"
                     : "=a"(result)
                     : "0"((Word)__NR_tgkill), "D"(process), "S"(thread), "d"(signal)
                     : "rcx", "r11", "memory");
#else
    register Word result __asm__("x0") = process, second __asm__("x1") = thread, third __asm__("x2") = signal;
    register Word number __asm__("x8") = __NR_tgkill;
    __asm__ volatile("svc 0" : "+r"(result) : "r"(second), "r"(third), "r"(number) : "memory");
#endif
    return result == 0;
}

/* The scheduler looks for signals when a time slice is used up. */
static void end_time_slice(ThreadId tid)
{
    const UInt none_left = 0;
    VG_(set_shadow_regs_area)(tid, 0, offsetof(VexGuestArchState, host_EvC_COUNTER), sizeof none_left,
                              (const UChar *)&none_left);
}

void alarms_ring(void)
{
    ThreadId tid = VG_(get_running_tid)();
    Bool sent = False;
    Alarm *alarm;
    FOR_EACH_ALARM(alarm) {
        if (alarm->asked.thread != counts_running())
            continue;
        ULong sum = weighted_sum(alarm), period = alarm->asked.period;
        if (sum < alarm->due)
            continue;
        alarm->due += ((sum - alarm->due) / period + 1) * period;
        if (alarm->pending_on == VG_INVALID_THREADID && signal_this_thread(alarm->asked.signal)) {
            alarm->pending_on = tid;
            sent = True;
        }
    }
    alarms_plan();
    if (sent)
        end_time_slice(tid);
    alarms_rang = sent;
}

void alarms_delivered(ThreadId tid, Int signal)
{
    Alarm *alarm;
    FOR_EACH_ALARM(alarm)
        if (alarm->pending_on == tid && alarm->asked.signal == (ULong)signal)
            alarm->pending_on = VG_INVALID_THREADID;
}
