/* Where the test runs, and what it may change there. */
#include "../guest/tick.h"
#include "../harness.h"
#include "report.h"

static bool guest, memcheck;
static int counters;
/* Words between spaces, and numbers between commas. guest/run sets them. */
static char traits[256], filter[256];

/* Read before any test can change the environment. */
__attribute__((constructor)) static void find_rig(void)
{
    guest = getenv("PAPIX_TEST_GUEST");
    snprintf(traits, sizeof traits, " %s ", getenv("PAPIX_TEST_GUEST") ?: "");
    snprintf(filter, sizeof filter, ",%s,", getenv("PAPIX_TEST_FILTER") ?: "");
    counters = atoi(getenv("PAPIX_TEST_COUNTERS") ?: "0");
    memcheck = getenv("PAPIX_TEST_MEMCHECK");
}

void time_limit(int seconds)
{
    report->seconds_allowed = seconds;
}

bool under_memcheck(void)
{
    return memcheck;
}

void skip_under_memcheck(const char *reason)
{
    if (memcheck)
        SKIP("not under memcheck: %s", reason);
}

void need_release_build(void)
{
    const char *profile = getenv("PAPIX_TEST_PROFILE");
    if (profile && strcmp(profile, "release") != 0)
        SKIP("needs PROFILE=release");
}

bool in_guest(void)
{
    return guest;
}

void need_guest(void)
{
    if (!guest)
        SKIP("runs only in the guest");
}

bool guest_has(const char *trait)
{
    if (guest && strcmp(trait, "watchdog") == 0)
        return guest_has("x86") && atoi(read_file("/proc/sys/kernel/nmi_watchdog"));
    char word[64];
    snprintf(word, sizeof word, " %s ", trait);
    return strstr(traits, word);
}

void need_guest_with(const char *trait)
{
    if (!guest_has(trait))
        SKIP("runs only in a guest with \"%s\"", trait);
}

int guest_counters(void)
{
    return counters - guest_has("watchdog");
}

bool guest_forbids(unsigned event_select)
{
    char number[16];
    snprintf(number, sizeof number, ",%02x,", event_select);
    return strstr(filter, number);
}

void need_tick(void)
{
    if (guest_has("arm64"))
        CHECK(open_tick() >= 0);
}

void set_sysctl(const char *name, long value)
{
    need_guest();
    CHECK(report->settings_saved < MAX_SAVED_SETTINGS);
    __auto_type saved = &report->settings[report->settings_saved];
    snprintf(saved->path, sizeof saved->path, "%s%s", name[0] == '/' ? "" : "/proc/sys/", name);
    for (char *dot; name[0] != '/' && (dot = strchr(saved->path, '.'));)
        *dot = '/';
    snprintf(saved->value, sizeof saved->value, "%s", read_file(saved->path));
    report->settings_saved++;

    char text[sizeof saved->value];
    snprintf(text, sizeof text, "%ld", value);
    write_file(saved->path, text);
}
