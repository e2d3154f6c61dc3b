#include "cli/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "report/page.h"

#define QUIET_PROGRESS_US (10 * G_USEC_PER_SEC)

void progress_show(guint done, guint total, const char *name)
{
    static gint64 last_us;
    g_autofree char *line = text_line(name ? name : "", PAGE_COLUMNS - 20);
    if (isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0) {
        fputs("\r\x1b[K", stderr);
        if (name)
            fprintf(stderr, "[%u/%u] %s", done, total, line);
    } else if (last_us == 0) {
        last_us = g_get_monotonic_time();
    } else if (name && g_get_monotonic_time() - last_us > QUIET_PROGRESS_US) {
        last_us = g_get_monotonic_time();
        fprintf(stderr, "[%u/%u] %s\n", done, total, line);
    }
}
