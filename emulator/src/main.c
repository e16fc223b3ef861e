/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A Valgrind tool that serves performance counters to papi-rs. */
#include "pub_tool_basics.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_options.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_tooliface.h"

#include "alarms.h"
#include "identity.h"
#include "instrument.h"
#include "models.h"
#include "native.h"
#include "places.h"
#include "totals.h"
#include "translate.h"

static ThreadId last_to_run = VG_INVALID_THREADID;

static void thread_runs(ThreadId tid, ULong blocks_done)
{
    (void)blocks_done;
    if (tid == last_to_run)
        return;
    last_to_run = tid;
    counts_switch_to(tid);
    models_switch_to(tid);
    alarms_plan();
}

static void thread_pauses(ThreadId tid, ULong blocks_done)
{
    (void)blocks_done;
    counts_block_left(tid);
}

/* After a fault this comes before the pause, and the signal's frame would keep the unsettled site. */
static void signal_comes(ThreadId tid, Int signal, Bool alternate_stack)
{
    (void)alternate_stack;
    counts_block_left(tid);
    alarms_delivered(tid, signal);
}

static void thread_ends(ThreadId tid)
{
    counts_thread_ended(tid);
    models_thread_ended(tid);
    last_to_run = VG_INVALID_THREADID;
}

static void forked_child(ThreadId survivor)
{
    alarms_disarm_all();
    totals_forked_child();
    for (ThreadId tid = 1; tid < VG_N_THREADS; tid++)
        if (tid != survivor)
            thread_ends(tid);
}

static Bool read_counts(UWord thread, Addr buffer)
{
    const ULong *counts = counts_of(thread);
    if (!counts || !VG_(am_is_valid_for_client)(buffer, sizeof totals, VKI_PROT_WRITE))
        return False;
    VG_(memcpy)((void *)buffer, counts, sizeof totals);
    return True;
}

/* A model keeps all of its counters, so asking for a second one costs no new translations. */
static void enable_whole_models(void)
{
    static const ULong models[] = {CACHE_COUNTERS, TLB_COUNTERS, PREDICTOR_COUNTERS};
    for (UInt i = 0; i < sizeof models / sizeof *models; i++)
        if (enabled & models[i])
            enabled |= models[i];
}

static Bool serve(ThreadId tid, UWord *arguments, UWord *result)
{
    ULong was_enabled = enabled, was_watched = watched;
    *result = 1;
    switch (arguments[0]) {
    case REQUEST_VERSION: *result = PROTOCOL_VERSION; break;
    case REQUEST_ENABLE: enabled |= arguments[1] & BITS(0, COUNTER_COUNT - 1); break;
    case REQUEST_THREAD: *result = counts_follow(tid); break;
    case REQUEST_READ: *result = read_counts(arguments[1], arguments[2]); break;
    case REQUEST_DISARM: alarms_disarm(arguments[1]); break;
    case REQUEST_REAL_CPUID: identity_reveal(tid, arguments[1] != 0); break;
    case REQUEST_ARM:
        *result = VG_(am_is_valid_for_client)(arguments[1], sizeof(struct alarm_request), VKI_PROT_READ) &&
                  alarms_arm((const struct alarm_request *)arguments[1]);
        break;
    default: *result = 0; return False;
    }

    enable_whole_models();
    if (enabled != was_enabled || watched != was_watched) {
        models_switch_to(tid);
        translate_anew();
    }
    return True;
}

static IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                        const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word, IRType host_word)
{
    (void)closure, (void)layout, (void)extents, (void)host, (void)guest_word, (void)host_word;
    return instrument_block(in);
}

/* Linked in place of the core's reader of debugging information. Nothing here uses that, reading it
   is most of the start-up time, and Valgrind 3.19 gives up on Clang's DWARF 5. */
ULong __wrap_vgPlain_di_notify_mmap(Addr address, Bool allow_own_files, Int fd);
ULong __wrap_vgPlain_di_notify_mmap(Addr address, Bool allow_own_files, Int fd)
{
    (void)address, (void)allow_own_files, (void)fd;
    return 0;
}

/* The core starts each program that is executed through a launcher. Valgrind's own is linked dynamically, so a
   preloaded profiler would start in it. The tool is static, and needs no launcher but itself. */
HChar *__real_vgPlain_getenv(const HChar *name);
HChar *__wrap_vgPlain_getenv(const HChar *name);
HChar *__wrap_vgPlain_getenv(const HChar *name)
{
    static HChar own_path[VKI_PATH_MAX];
    if (VG_(strcmp)(name, "VALGRIND_LAUNCHER"))
        return __real_vgPlain_getenv(name);
    VG_(snprintf)(own_path, sizeof own_path, "%s/" TOOL_FILE, VG_(libdir));
    return own_path;
}

static void after_options(void)
{
    enable_whole_models();
    counts_init();
    alarms_init();
    places_init();
    native_init();
}

static void at_exit(Int status)
{
    (void)status;
    totals_at_exit();
}

static void before_system_call(ThreadId tid, UInt number, UWord *arguments, UInt count)
{
    (void)tid, (void)count;
    totals_before_system_call(number);
    translate_before_system_call(number, arguments);
}

static void after_system_call(ThreadId tid, UInt number, UWord *arguments, UInt count, SysRes result)
{
    (void)tid, (void)count;
    translate_after_system_call(number, arguments, result);
}

static Bool take_option(const HChar *argument)
{
    return models_option(argument) || totals_option(argument);
}

static void usage(void)
{
    models_usage();
    totals_usage();
}

static void before_options(void)
{
    VG_(details_name)("papi");
    VG_(details_version)(NULL);
    VG_(details_description)("performance counters without a PMU");
    VG_(details_copyright_author)("Part of papi-rs, under the GNU GPL, version 2 or later.");
    VG_(details_bug_reports_to)("the papi-rs project");
    VG_(details_avg_translation_sizeB)(400);

    VG_(basic_tool_funcs)(after_options, instrument, at_exit);
    VG_(needs_command_line_options)(take_option, usage, usage);
    VG_(needs_syscall_wrapper)(before_system_call, after_system_call);
    VG_(needs_client_requests)(serve);
    VG_(track_start_client_code)(thread_runs);
    VG_(track_stop_client_code)(thread_pauses);
    VG_(track_pre_thread_ll_exit)(thread_ends);
    VG_(track_pre_deliver_signal)(signal_comes);
    VG_(atfork)(NULL, totals_forked_parent, forked_child);
}

VG_DETERMINE_INTERFACE_VERSION(before_options)
