/* The prefix's libpfm. Upstream installs libpfm4 beside libpapi, so link lines and binaries name it.
 * This one passes every call on to the real library, which it loads at the first call. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define SONAME "libpfm.so.4"
#define PFM_ERR_NOTSUPP -1
#define MISSING                                                                                    \
    "papi-rs does not include libpfm4, and finds no other " SONAME ". Install it (libpfm4 on "     \
    "Debian, libpfm on RHEL), or name a copy in PAPIX_LIBPFM."

/* Refuses this library and its copies, which are known by a symbol. */
static void *open_real(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    if (library && (dlsym(library, "papix_libpfm_found") || !dlsym(library, "pfm_initialize"))) {
        dlclose(library);
        return NULL;
    }
    return library;
}

static void *open_in(const char *folder)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" SONAME, folder);
    return open_real(path);
}

/* Asked by name, the loader gives this library. So try each folder that it would search. */
static void *search_folders(void)
{
    void *program = dlopen(NULL, RTLD_LAZY), *library = NULL;
    Dl_serinfo size, *folders;
    if (dlinfo(program, RTLD_DI_SERINFOSIZE, &size) != 0 || !(folders = malloc(size.dls_size)))
        return NULL;
    *folders = size;
    if (dlinfo(program, RTLD_DI_SERINFO, folders) == 0)
        for (Dl_serpath *next = folders->dls_serpath; !library && size.dls_cnt--; next++)
            library = open_in(next->dls_name);
    free(folders);
    return library;
}

static void *real_library(void)
{
    static void *found;
    void *library = __atomic_load_n(&found, __ATOMIC_ACQUIRE);
    if (library)
        return library;
    const char *chosen = secure_getenv("PAPIX_LIBPFM");
    if (chosen && *chosen)
        library = open_real(chosen);
    else /* The loader knows the last two only from its cache. */
        library = open_real(SONAME) ?: search_folders() ?: open_in("/usr/local/lib") ?: open_in("/usr/local/lib64");
    __atomic_store_n(&found, library, __ATOMIC_RELEASE);
    return library;
}

/* libpapi asks this, so that it can word the absence itself. */
int papix_libpfm_found(void)
{
    return real_library() != NULL;
}

/* Many programs look at no return code of libpfm4, so the first failure is also printed. */
static void *real_function(const char *name)
{
    static char has_warned;
    void *library = real_library(), *function = library ? dlsym(library, name) : NULL;
    if (!function && !__atomic_test_and_set(&has_warned, __ATOMIC_RELAXED))
        fprintf(stderr, "%s: %s\n", name, library ? "libpfm4 has no such function." : MISSING);
    return function;
}

#define FORWARD(result, name, parameters, arguments, failure)                                      \
    result name parameters                                                                         \
    {                                                                                              \
        result (*real) parameters = real_function(#name);                                          \
        return real ? real arguments : failure;                                                    \
    }
#define FORWARD_CODE(name, parameters, arguments) FORWARD(int, name, parameters, arguments, PFM_ERR_NOTSUPP)

FORWARD(const char *, pfm_strerror, (int code), (code), MISSING)
FORWARD_CODE(pfm_initialize, (void), ())
FORWARD_CODE(pfm_get_version, (void), ())
FORWARD_CODE(pfm_find_event, (const char *name), (name))
FORWARD_CODE(pfm_get_event_next, (int event), (event))
FORWARD_CODE(pfm_get_pmu_info, (int pmu, void *info), (pmu, info))
FORWARD_CODE(pfm_pmu_validate, (int pmu, FILE *log), (pmu, log))
FORWARD_CODE(pfm_get_event_info, (int event, int os, void *info), (event, os, info))
FORWARD_CODE(pfm_get_event_attr_info, (int event, int index, int os, void *info), (event, index, os, info))
FORWARD_CODE(pfm_get_os_event_encoding, (const char *name, int levels, int os, void *out), (name, levels, os, out))
FORWARD_CODE(pfm_get_event_encoding, (const char *name, int levels, char **full, int *event, void *codes, int *count),
             (name, levels, full, event, codes, count))
FORWARD_CODE(pfm_get_perf_event_encoding, (const char *name, int levels, void *attributes, char **full, int *event),
             (name, levels, attributes, full, event))

void pfm_terminate(void)
{
    void (*real)(void) = real_function("pfm_terminate");
    if (real)
        real();
}
