#include "replay/live_redactor.h"

#include "base/recent.h"
#include "trace/redact.h"

struct LiveRedactor {
    Redactor *redactor;
    Recent *recent; /* of BodyScan */
    char *target;   /* of `last`; NULL if it needed no change */
    LiveRequest last;
};

LiveRedactor *live_redactor_new(void)
{
    LiveRedactor *redactor = g_new0(LiveRedactor, 1);
    redactor->redactor = redactor_new();
    redactor->recent = recent_new((GDestroyNotify)body_scan_free);
    return redactor;
}

void live_redactor_free(LiveRedactor *redactor)
{
    g_bytes_unref(redactor->last.body);
    g_free(redactor->target);
    recent_free(redactor->recent);
    redactor_free(redactor->redactor);
    g_free(redactor);
}

static GBytes *redact_body(LiveRedactor *redactor, GBytes *body)
{
    if (!body)
        return NULL;
    RecentMatch match = recent_find(redactor->recent, body);
    BodyScan *scan = NULL;
    GBytes *redacted =
        redactor_next_body(redactor->redactor, body, match.state, match.copies, &scan);
    recent_add(redactor->recent, &match, body, scan);
    return redacted;
}

const LiveRequest *live_redactor_next(LiveRedactor *redactor, const LiveRequest *live)
{
    JSON_EACH (header, live->headers)
        redactor_learn_header(redactor->redactor, header->string, header->valuestring);
    g_bytes_unref(redactor->last.body);
    g_free(redactor->target);
    redactor->target = redactor_text(redactor->redactor, live->target);
    redactor->last = *live;
    redactor->last.target = redactor->target ? redactor->target : live->target;
    redactor->last.body = redact_body(redactor, live->body);
    return redactor->target || redactor->last.body != live->body ? &redactor->last : live;
}
