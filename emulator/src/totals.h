/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The counts of whole programs, for `papi stat`. Every process appends lines to one file:

     fork             one more process has yet to write its `exit` line
     exec COUNT...    the counts since the process's last line, in the order of `enum counter`
     exit COUNT...    the same, and the process has ended

   With --by-place=yes, these come before each `exec` and `exit`, and add up to its counts:

     file HEX                       the path of the code below; empty for code that is in no file
     code OFFSET COUNTER:COUNT...   the counts that are not 0, of the code at this offset in the file */
#ifndef PAPIX_TOTALS_H
#define PAPIX_TOTALS_H

#include "counts.h"

Bool totals_option(const HChar *argument);
void totals_usage(void);

void totals_forked_parent(ThreadId tid);
void totals_forked_child(void);
void totals_before_system_call(UInt number);
void totals_at_exit(void);

#endif
