#include "tests/trace/in_turn.h"

#include <string.h>

#include "base/array.h"
#include "base/delta.h"
#include "trace/credential_text.h"
#include "trace/redact.h"

/* Whether `part` is `whole` with more taken out, or the same. */
static gboolean keeps_no_more(Slice part, Slice whole)
{
    size_t next = 0;
    for (size_t at = 0; at < part.len; at++) {
        if (has_at(part, at, REDACTED)) {
            at += strlen(REDACTED) - 1;
            continue;
        }
        const char *found = memchr(whole.data + next, part.data[at], whole.len - next);
        if (!found)
            return FALSE;
        next = found - whole.data + 1;
    }
    return TRUE;
}

gboolean in_turn_is_no_weaker(const GPtrArray *bodies)
{
    g_autoptr(Redactor) plain = redactor_new();
    g_autoptr(Redactor) saving = redactor_new();
    GBytes *last = NULL;
    BodyScan *scan = NULL;
    gboolean holds = TRUE;
    ARRAY_EACH (GBytes, body, bodies) {
        g_autoptr(GBytes) whole = redactor_body(plain, body);
        g_autoptr(GArray) copies = delta_find(slice_of_bytes(last), slice_of_bytes(body));
        BodyScan *earlier = scan;
        g_autoptr(GBytes) next = redactor_next_body(saving, body, earlier, copies, &scan);
        body_scan_free(earlier);
        holds &= g_bytes_equal(next, whole) ||
                 keeps_no_more(slice_of_bytes(next), slice_of_bytes(whole));
        last = body;
    }
    body_scan_free(scan);
    return holds;
}
