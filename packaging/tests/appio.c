/* Reads 300 bytes in three ways, and prints what appio counted. */
#include <fcntl.h>
#include <papi.h>
#include <papi_ext.h>
#include <stdio.h>
#include <unistd.h>

static ssize_t (*volatile stored)(int, void *, size_t) = read;

int main(void)
{
    ssize_t (*volatile taken)(int, void *, size_t);
    volatile size_t size = 100;
    char buffer[100];
    long long bytes;
    int set = PAPI_NULL, zeroes = open("/dev/zero", O_RDONLY);
    PAPI_library_init(PAPI_VER_CURRENT);
    PAPI_create_eventset(&set);
    if (PAPI_add_named_event(set, "appio:::READ_BYTES") != PAPI_OK || PAPI_start(set) != PAPI_OK)
        return puts(PAPIX_last_error()), 1;
    taken = read;
    ssize_t total = read(zeroes, buffer, size) + stored(zeroes, buffer, size) + taken(zeroes, buffer, size);
    PAPI_stop(set, &bytes);
    printf("%lld of %zd\n", bytes, total);
}
