/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "totals.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_options.h"
#include "pub_tool_vki.h"
#include "pub_tool_vkiscnums.h"

#include "places.h"

static const HChar *path;
/* The part of `totals` that this process, or the one that forked it, answers for already. */
static ULong reported[COUNTER_COUNT];

Bool totals_option(const HChar *argument)
{
    Long mask;
    if (VG_BHEX_CLO(argument, "--count", mask, 0, BITS(0, COUNTER_COUNT - 1)))
        enabled = mask;
    else if (!VG_STR_CLO(argument, "--totals", path) && !VG_BOOL_CLO(argument, "--by-place", by_place))
        return False;
    return True;
}

void totals_usage(void)
{
    VG_(printf)("    --count=MASK              the counters to keep from the first instruction, in hexadecimal\n"
                "    --totals=FILE             an existing file, to which each process appends its counts\n"
                "    --by-place=yes            also appends the counts of each piece of code\n");
}

/* One write, so that the lines of processes do not mix. The program may close any descriptor, so none is kept. */
static Bool append(const HChar *line)
{
    Int fd = VG_(fd_open)(path, VKI_O_WRONLY | VKI_O_APPEND, 0), length = VG_(strlen)(line);
    if (fd < 0)
        return False;
    Bool written = VG_(write)(fd, line, length) == length;
    VG_(close)(fd);
    return written;
}

/* After a lost line this process must not write `exit`, or the reader would take the sum for complete. */
static void append_or_give_up(const HChar *line)
{
    if (path && !append(line))
        path = NULL;
}

static void report(const HChar *occasion)
{
    HChar line[sizeof "exit\n" + COUNTER_COUNT * sizeof "18446744073709551615"];
    counts_settle();
    places_report(append_or_give_up);
    HChar *end = line + VG_(sprintf)(line, "%s", occasion);
    for (Int c = 0; c < COUNTER_COUNT; c++)
        end += VG_(sprintf)(end, " %llu", totals[c] - reported[c]);
    VG_(strcpy)(end, "\n");
    append_or_give_up(line);
    VG_(memcpy)(reported, totals, sizeof totals);
}

void totals_forked_parent(ThreadId tid)
{
    (void)tid;
    append_or_give_up("fork\n");
}

void totals_forked_child(void)
{
    counts_settle();
    places_clear();
    VG_(memcpy)(reported, totals, sizeof totals);
}

/* An exec that succeeds starts the tool anew, without a word to this one. */
void totals_before_system_call(UInt number)
{
    if (path && (number == __NR_execve || number == __NR_execveat))
        report("exec");
}

void totals_at_exit(void)
{
    if (path)
        report("exit");
}
