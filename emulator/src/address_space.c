/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Valgrind finds room for a program's mappings only in its lowest 128 GiB, half of which it uses itself.
   It keeps the rest as a reservation, which a mapping may replace. These stand in for its search. */
#include "pub_tool_basics.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_vki.h"

#define LOWEST (256ULL << 30)
/* Above this are the kernel's own stack and libraries, on a machine with 48 address bits. */
#define HIGHEST (96ULL << 40)

/* The core's `MapRequest`, which no installed header declares. */
typedef struct {
    enum { FIXED, HINTED, ANYWHERE } kind;
    Addr start;
    Addr length;
} Request;

static Addr find_high_room(SizeT length, Bool *found)
{
    const NSegment *segment;
    for (Addr start = LOWEST; start < HIGHEST && length && length <= HIGHEST - start; start = segment->end + 1) {
        if (!(segment = VG_(am_find_nsegment)(start)))
            break;
        if (segment->kind == SkResvn && length - 1 <= segment->end - start) {
            *found = True;
            return start;
        }
    }
    return 0;
}

Addr __real_vgPlain_am_get_advisory(const Request *request, Bool for_client, Bool *found);
Addr __wrap_vgPlain_am_get_advisory(const Request *request, Bool for_client, Bool *found);
Addr __wrap_vgPlain_am_get_advisory(const Request *request, Bool for_client, Bool *found)
{
    Addr start = __real_vgPlain_am_get_advisory(request, for_client, found);
    return *found || !for_client || request->kind == FIXED ? start : find_high_room(request->length, found);
}

/* For mremap and shmat. A start of 0 means anywhere. */
Addr __wrap_vgPlain_am_get_advisory_client_simple(Addr start, SizeT length, Bool *found);
Addr __wrap_vgPlain_am_get_advisory_client_simple(Addr start, SizeT length, Bool *found)
{
    return __wrap_vgPlain_am_get_advisory(&(Request){start ? FIXED : ANYWHERE, start, length}, True, found);
}
