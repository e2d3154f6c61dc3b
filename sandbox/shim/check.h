/* How the shim fails. */
#pragma once

/* Ends the shim with a message and the description of errno, if `result` is negative. */
int shim_check(long result, const char *format, ...) __attribute__((format(printf, 2, 3)));
