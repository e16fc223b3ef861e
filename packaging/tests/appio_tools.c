/* appio beside other code that watches or makes I/O calls.
 * With -DLIBRARY it is a library that counts the reads which pass through it. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <papi.h>
#include <papi_ext.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int seen;

static ssize_t pass_on(int file, void *buffer, size_t size)
{
    seen++;
    return ((ssize_t(*)(int, void *, size_t))dlsym(RTLD_NEXT, "read"))(file, buffer, size);
}

#ifdef LIBRARY
ssize_t read(int file, void *buffer, size_t size) { return pass_on(file, buffer, size); }
int reads_seen(void) { return seen; }
#else
/* As GOTCHA does it. */
static void hook_read(void)
{
    struct link_map *program = dlopen(NULL, RTLD_NOW);
    ElfW(Addr) entries[DT_NUM] = {0};
    for (ElfW(Dyn) *entry = program->l_ld; entry->d_tag; entry++)
        if (entry->d_tag < DT_NUM)
            entries[entry->d_tag] = entry->d_un.d_ptr;
    ElfW(Rela) *slot = (void *)entries[DT_JMPREL];
    ElfW(Sym) *symbols = (void *)entries[DT_SYMTAB];
    while (strcmp((char *)entries[DT_STRTAB] + symbols[ELF64_R_SYM(slot->r_info)].st_name, "read") != 0)
        slot++;
    *(void **)(program->l_addr + slot->r_offset) = pass_on;
}

int main(int count, char **words)
{
    const char *how = words[count - 1];
    char buffer[100];
    long long bytes = -1;
    int set = PAPI_NULL, zeroes = open("/dev/zero", O_RDONLY);
    int (*reads_seen)(void) = dlsym(RTLD_DEFAULT, "reads_seen");
#ifdef TAKES_ADDRESS
    void *volatile address = read;
#endif
    PAPI_library_init(PAPI_VER_CURRENT);
    PAPI_create_eventset(&set);
    PAPI_add_named_event(set, "appio:::READ_BYTES");
    if (strcmp(how, "hook-before") == 0)
        hook_read();
    int status = PAPI_start(set), before = reads_seen ? reads_seen() : 0;
    if (strcmp(how, "hook-after") == 0)
        hook_read();
    if (strchr(how, '/'))
        dlclose(dlopen(how, RTLD_NOW));
    if (read(zeroes, buffer, sizeof buffer) != sizeof buffer)
        return 1;
    int by_tool = reads_seen ? reads_seen() - before : seen;
    if (status != PAPI_OK || PAPI_stop(set, &bytes) != PAPI_OK)
        printf("tool saw %d; %s\n", by_tool, PAPIX_last_error());
    else
        printf("tool saw %d; %lld bytes\n", by_tool, bytes);
}
#endif
