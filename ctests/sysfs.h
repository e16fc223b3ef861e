/* Writing trees that follow the kernel's documents, for devices that test machines lack. */
#ifndef SYSFS_H
#define SYSFS_H

#include <stdarg.h>
#include <sys/stat.h>

#include "components.h"

/* Replaces a file at one stroke, as the kernel's never show half a value. */
__attribute__((format(printf, 2, 3))) static inline void put(const char *text, const char *path_format, ...)
{
    char path[256];
    va_list arguments;
    va_start(arguments, path_format);
    vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);
    for (char *slash = path; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = 0;
        mkdir(path, 0777);
    }
    write_file("next", text);
    CHECK(rename("next", path) == 0);
    setenv("PAPIX_SYSROOT", ".", 1);
}

static inline const char *line_of(long long number)
{
    static char text[32];
    sprintf(text, "%lld\n", number);
    return text;
}

#endif
