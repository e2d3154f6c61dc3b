#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/shim/shim.h"

#define STATUS_FAILED 125

int shim_check(long result, const char *format, ...)
{
    if (result >= 0)
        return (int)result;
    const char *cause = strerror(errno);
    va_list args;
    va_start(args, format);
    vfprintf(stderr, format, args);
    va_end(args);
    fprintf(stderr, ": %s\n", cause);
    exit(STATUS_FAILED);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return STATUS_FAILED;
    return strcmp(argv[1], "drop") == 0 ? shim_drop(argv + 2) : shim_init(argv + 2);
}
