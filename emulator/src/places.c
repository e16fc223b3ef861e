/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "places.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_deduppoolalloc.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_vki.h"
#include "pub_tool_xarray.h"

#define CHUNK_BYTES 65536
#define LONGEST_LINES (2 * VKI_PATH_MAX + 64 + COUNTER_COUNT * sizeof " 99:-9223372036854775808")

/* The file is noted when its code is translated, because it may be unmapped before the report. */
typedef struct {
    const HChar *file;
    ULong offset;
} Key;

Bool by_place;
static ULong nowhere[COUNTER_COUNT];
ULong *running_place = nowhere;

static DedupPoolAlloc *files, *keys;
/* A pointer to the counts of each place. Generated code holds those, so they must not move. */
static XArray *counts;

void places_init(void)
{
    ULong *first = nowhere;
    files = VG_(newDedupPA)(4 * VKI_PATH_MAX, 1, VG_(malloc), "papi.files", VG_(free));
    keys = VG_(newDedupPA)(4096 * sizeof(Key), sizeof(ULong), VG_(malloc), "papi.keys", VG_(free));
    counts = VG_(newXA)(VG_(malloc), "papi.places", VG_(free), sizeof first);
    VG_(addToXA)(counts, &first);
}

UInt places_find(Addr code)
{
    if (!by_place)
        return 0;
    const NSegment *segment = VG_(am_find_nsegment)(code);
    const HChar *file = segment && segment->kind == SkFileC ? VG_(am_get_filename)(segment) : NULL;
    Key key = {"", 0};
    if (file && VG_(strlen)(file) < VKI_PATH_MAX)
        key = (Key){VG_(allocEltDedupPA)(files, VG_(strlen)(file) + 1, file), code - segment->start + segment->offset};
    UInt place = VG_(allocFixedEltDedupPA)(keys, sizeof key, &key);
    if (place == VG_(sizeXA)(counts)) {
        ULong *fresh = VG_(calloc)("papi.place", 1, sizeof nowhere);
        VG_(addToXA)(counts, &fresh);
    }
    return place;
}

ULong *places_counts(UInt place)
{
    return *(ULong **)VG_(indexXA)(counts, place);
}

static HChar *print_file(HChar *end, const HChar *file)
{
    end += VG_(sprintf)(end, "file ");
    for (; *file; file++)
        end += VG_(sprintf)(end, "%02x", (UInt)(UChar)*file);
    return end + VG_(sprintf)(end, "\n");
}

void places_report(void (*write)(const HChar *lines))
{
    static const ULong zeros[COUNTER_COUNT];
    static HChar chunk[CHUNK_BYTES + LONGEST_LINES];
    HChar *end = chunk;
    const HChar *file = NULL;
    for (UInt place = 1; place < VG_(sizeXA)(counts); place++) {
        const Key *key = VG_(indexEltNumber)(keys, place);
        const ULong *own = places_counts(place);
        if (!VG_(memcmp)(own, zeros, sizeof zeros))
            continue;
        if (key->file != file)
            end = print_file(end, file = key->file);
        end += VG_(sprintf)(end, "code %llu", key->offset);
        for (Int c = 0; c < COUNTER_COUNT; c++)
            if (own[c])
                end += VG_(sprintf)(end, " %d:%lld", c, (Long)own[c]);
        end += VG_(sprintf)(end, "\n");
        /* Another process may write next, so each chunk names its file anew. */
        if (end - chunk >= CHUNK_BYTES) {
            write(chunk);
            end = chunk, file = NULL;
        }
    }
    if (end != chunk)
        write(chunk);
    places_clear();
}

void places_clear(void)
{
    for (UInt place = 1; place < VG_(sizeXA)(counts); place++)
        VG_(memset)(places_counts(place), 0, sizeof nowhere);
}
