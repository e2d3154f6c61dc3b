/* Failures. Library code returns them; the command line prints them once and picks the exit status
 * from the code. A message says what went wrong, where, and what to do about it. */
#pragma once

#include <glib.h>

#define GATEPOST_ERROR (error_quark())

typedef enum {
    ERROR_INPUT, /* the user gave something wrong */
    ERROR_RUN,   /* the input was fine, but the work could not be done */
} ErrorCode;

GQuark error_quark(void);

/* Both return FALSE, so that a guard clause can be one statement. */
gboolean error_set(GError **error, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Appends ": " and the description of errno. */
gboolean error_set_errno(GError **error, ErrorCode code, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
