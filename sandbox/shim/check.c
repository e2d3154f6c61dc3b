#include "sandbox/shim/check.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sandbox/shim/shim.h"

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
    exit(SHIM_STATUS_FAILED);
}
