#include "sandbox/shim/check.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

void shim_write_proc(pid_t pid, const char *name, const char *text)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    int fd = shim_check(open(path, O_WRONLY), "cannot open %s", path);
    shim_check(write(fd, text, strlen(text)), "cannot write %s of a user namespace", name);
    close(fd);
}
