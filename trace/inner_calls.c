#include "trace/inner_calls.h"

#include <string.h>

#include "base/array.h"
#include "trace/event_text.h"

GPtrArray *inner_calls_copy(const GPtrArray *calls)
{
    GPtrArray *copy = g_ptr_array_new();
    ARRAY_EACH (EventInnerCall, call, calls)
        g_ptr_array_add(copy, call);
    return copy;
}

/* Where the last quotation of the call ends, or NULL. A reviewer is shown it as JSON. */
static const char *find_quotation_end(const EventInnerCall *call, const char *text)
{
    const char *subject = event_call_subject(call->arguments);
    if (!text || !subject || !*subject)
        return NULL;
    g_autoptr(GString) escaped = g_string_new(NULL);
    json_append_text(escaped, subject, strlen(subject));
    const char *inside = g_string_truncate(escaped, escaped->len - 1)->str + 1;
    const char *const forms[] = {inside, subject};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        const char *found = g_strrstr(text, forms[i]);
        const char *end = found ? found + strlen(forms[i]) : NULL;
        if (end && found > text && strchr("\"'", found[-1]) && *end && strchr("\"'", *end))
            return end;
    }
    return NULL;
}

/* Of two calls with the same command, as a first try and an escalated one, the decider tells. */
const EventInnerCall *inner_calls_take(GPtrArray *calls, const char *text, Decider decider)
{
    EventInnerCall *best = NULL;
    const char *latest = NULL;
    ARRAY_EACH (EventInnerCall, call, calls) {
        const char *end = find_quotation_end(call, text);
        gboolean is_later = end && (!latest || end > latest);
        gboolean fits_better = call->by == decider && (!best || best->by != decider);
        if (is_later || (end == latest && fits_better)) {
            best = call;
            latest = end;
        }
    }
    g_ptr_array_remove(calls, best);
    return best;
}
