#include "trace/bases.h"

#include "base/recent.h"
#include "trace/body.h"

typedef struct {
    GBytes *sent;
    BodyScan *scan;
    GBytes *stored; /* the same object as `sent`, unless it was redacted or cut */
    gboolean is_cut;
} Body;

typedef struct {
    gint64 exchange;
    Body request;
    Body response;
} Base;

struct Bases {
    Redactor *redactor;
    Recent *recent; /* of Base */
};

static void body_clear(Body *body)
{
    g_bytes_unref(body->sent);
    body_scan_free(body->scan);
    g_bytes_unref(body->stored);
}

static void base_free(gpointer data)
{
    Base *base = data;
    body_clear(&base->request);
    body_clear(&base->response);
    g_free(base);
}

Bases *bases_new(Redactor *redactor)
{
    Bases *bases = g_new(Bases, 1);
    *bases = (Bases){redactor, recent_new(base_free)};
    return bases;
}

void bases_free(Bases *bases)
{
    recent_free(bases->recent);
    g_free(bases);
}

/* Fills in the rest of `body`, from what it shares with `earlier` as they were sent. Returns what
 * they share as they are stored. Redaction comes before the cut, which could leave part of a
 * credential unrecognisable. */
static GArray *prepare(Redactor *redactor, Body *body, const Body *earlier, GArray *copies)
{
    body->stored = redactor_next_body(redactor, body->sent, earlier->scan, copies, &body->scan);
    body->is_cut = g_bytes_get_size(body->stored) > TRACE_MAX_BODY_BYTES;
    if (body->is_cut) {
        g_autoptr(GBytes) whole = body->stored;
        body->stored = g_bytes_new_from_bytes(whole, 0, TRACE_MAX_BODY_BYTES);
    }
    if (body->stored == body->sent && earlier->stored == earlier->sent)
        return g_array_ref(copies);
    return delta_find(slice_of_bytes(earlier->stored), slice_of_bytes(body->stored));
}

gboolean bases_encode(Bases *bases, GString *line, gint64 exchange, GBytes *request,
                      GBytes *response)
{
    static const Base none = {0};
    Base *next = g_new0(Base, 1);
    next->exchange = exchange;
    next->request.sent = request ? g_bytes_ref(request) : g_bytes_new(NULL, 0);
    next->response.sent = response ? g_bytes_ref(response) : g_bytes_new(NULL, 0);
    RecentMatch match = recent_find(bases->recent, next->request.sent);
    const Base *base = match.state ? match.state : &none;

    g_autoptr(GArray) repeated =
        delta_find(slice_of_bytes(base->response.sent), slice_of_bytes(response));
    g_autoptr(GArray) request_copies =
        prepare(bases->redactor, &next->request, &base->request, match.copies);
    g_autoptr(GArray) response_copies =
        prepare(bases->redactor, &next->response, &base->response, repeated);

    g_string_append_printf(line, TRACE_PART_LINK "%" G_GINT64_FORMAT ",%" G_GINT64_FORMAT "]",
                           exchange,
                           request_copies->len || response_copies->len ? base->exchange : 0);
    body_encode(g_string_append(line, TRACE_PART_REQUEST), slice_of_bytes(next->request.stored),
                request_copies);
    body_encode(g_string_append(line, TRACE_PART_RESPONSE), slice_of_bytes(next->response.stored),
                response_copies);
    recent_add(bases->recent, &match, next->request.sent, next);
    return !next->request.is_cut && !next->response.is_cut;
}
