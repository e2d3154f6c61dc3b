/* How the shim fails, and what it cannot go on without. */
#pragma once

#include <sys/types.h>

/* Ends the shim with a message and the description of errno, if `result` is negative. */
int shim_check(long result, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Writes `text` to the file `name` of a process in /proc, or ends the shim. */
void shim_write_proc(pid_t pid, const char *name, const char *text);
