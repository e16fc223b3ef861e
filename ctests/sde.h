/* Loading one of three builds of libsde, and calling it. */
#ifndef SDE_H
#define SDE_H

#include "components.h"

#include <dlfcn.h>

#include "../sde/include/sde_lib.h"

static void *libsde, *library;
#define SDE_CALL(name, ...) ((__typeof__(papi_sde_##name) *)dlsym(libsde, "papi_sde_" #name))(__VA_ARGS__)
#define SDE(name, ...) CHECK_EQ(SDE_CALL(name, __VA_ARGS__), SDE_OK)

static inline bool load_libsde(const char *folder, const char *file)
{
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", folder ?: "", file);
    libsde = dlopen(path, RTLD_NOW);
    return libsde && (library = SDE_CALL(init, "Solver"));
}

static inline void load_own(void)
{
    CHECK(in_guest() ? load_libsde("/job", "libsde.so.1.0") : load_libsde(getenv("PAPIX_STAGE"), "lib/libsde.so.1"));
}

static inline void load_from_debian(void)
{
    if (!load_libsde("/usr/lib/x86_64-linux-gnu", "libsde.so.1") && !load_libsde("/usr/lib/aarch64-linux-gnu", "libsde.so.1"))
        SKIP("missing tool: libsde (run make deps)");
}

static inline void load_from_conda(void)
{
    if (in_guest())
        SKIP("the guest lacks conda-forge's libsde");
    if (!load_libsde(getenv("PAPIX_UPSTREAM"), "lib/libsde.so.1"))
        SKIP("missing tool: libsde (run make deps)");
}

#endif
