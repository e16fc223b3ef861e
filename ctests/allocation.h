#ifndef ALLOCATION_H
#define ALLOCATION_H

#include <stdbool.h>

/* While it is set, malloc fails on this thread. */
extern _Thread_local volatile bool heap_is_full;

#endif
