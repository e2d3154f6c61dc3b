/* A rule may read to the end of the JSON string that it starts in, or of the next one, and
 * otherwise reads no further than CREDENTIAL_REACH. Only a private key goes on from string to
 * string, and it leaves a finding at least that often. So the strings that a change touches are
 * searched again, with that margin around them, and from the start of any series of findings that
 * leads there. */
#include "trace/rescan.h"

#include "base/delta.h"
#include "trace/credential_text.h"

struct Rescan {
    Slice body;
    const GArray *copies;
    GArray *changed; /* of Span, in order: whole strings */
};

/* A quote after a backslash may be inside a string. */
static size_t string_start(Slice body, size_t limit, size_t at)
{
    while (at > limit) {
        const char *quote = memrchr(body.data + limit, '"', at - limit);
        at = quote ? (size_t)(quote - body.data) : limit;
        if (byte_at(body, at - 1) != '\\')
            break;
    }
    return at;
}

static size_t string_end(Slice body, size_t at)
{
    for (const char *quote; (quote = memchr(body.data + at, '"', body.len - at));) {
        at = quote - body.data + 1;
        if (byte_at(body, at - 2) != '\\')
            return at;
    }
    return body.len;
}

static void add_change(Rescan *rescan, Slice body, Span change)
{
    size_t done = last_span(rescan->changed).end;
    if (rescan->changed->len && change.end < done)
        return;
    size_t start = string_start(body, done, MAX(change.start, done));
    add_span(rescan->changed, (Span){start, string_end(body, change.end)});
}

/* Where two copies meet, something between them is gone, which is a change too. */
Rescan *rescan_new(Slice body, size_t earlier_len, const GArray *copies)
{
    Rescan *rescan = g_new(Rescan, 1);
    *rescan = (Rescan){body, copies, spans_new()};
    Copy last = {0};
    for (guint i = 0; i <= copies->len; i++) {
        Copy next =
            i < copies->len ? g_array_index(copies, Copy, i) : (Copy){body.len, earlier_len, 0};
        if (next.to != last.to + last.len || next.from != last.from + last.len)
            add_change(rescan, body, (Span){last.to + last.len, next.to});
        last = next;
    }
    return rescan;
}

void rescan_free(Rescan *rescan)
{
    g_array_unref(rescan->changed);
    g_free(rescan);
}

/* The index of the first of `spans` that starts at `offset` or later. */
static guint first_from(const GArray *spans, size_t offset)
{
    guint low = 0;
    for (guint high = spans->len; low < high;) {
        guint middle = (low + high) / 2;
        if (g_array_index(spans, Span, middle).start < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static gboolean touches_change(const Rescan *rescan, Span span)
{
    guint after = first_from(rescan->changed, span.end);
    return after > 0 && g_array_index(rescan->changed, Span, after - 1).end > span.start;
}

GArray *rescan_carry(const Rescan *rescan, const GArray *found)
{
    GArray *carried = spans_new();
    for (guint i = 0; i < rescan->copies->len; i++) {
        Copy copy = g_array_index(rescan->copies, Copy, i);
        for (guint at = first_from(found, copy.from); at < found->len; at++) {
            Span span = g_array_index(found, Span, at);
            if (span.start >= copy.from + copy.len)
                break;
            Span moved = {span.start - copy.from + copy.to, span.end - copy.from + copy.to};
            if (span.end <= copy.from + copy.len && !touches_change(rescan, moved))
                add_span(carried, moved);
        }
    }
    return carried;
}

/* `part` and the reach of a rule on each side, as far as `bounds` allow. */
static Span add_margins(Slice body, Span part, Span bounds)
{
    for (size_t left = CREDENTIAL_REACH; left > 0 && part.start > bounds.start; part.start--)
        left -= !g_ascii_isspace(body.data[part.start - 1]);
    for (size_t left = CREDENTIAL_REACH; left > 0 && part.end < bounds.end; part.end++)
        left -= !g_ascii_isspace(body.data[part.end]);
    return part;
}

GArray *rescan_parts(const Rescan *rescan, const GArray *carried)
{
    GArray *parts = spans_new();
    for (guint i = 0; i < rescan->changed->len; i++) {
        Span part = g_array_index(rescan->changed, Span, i);
        size_t done = last_span(parts).end;
        size_t limit = MAX(done, part.start - MIN(part.start, CREDENTIAL_MAX_KEY_LEN));
        for (guint at = first_from(carried, part.start); at > 0 && part.start > limit; at--) {
            Span before = g_array_index(carried, Span, at - 1);
            if (before.end + CREDENTIAL_REACH >= part.start)
                part.start = before.start;
            else if (before.start < limit)
                break;
        }
        size_t next = i + 1 < rescan->changed->len
                          ? g_array_index(rescan->changed, Span, i + 1).start
                          : rescan->body.len;
        part = add_margins(rescan->body, part, (Span){done, next});
        if (parts->len && part.start <= done)
            g_array_index(parts, Span, parts->len - 1).end = part.end;
        else
            add_span(parts, part);
    }
    return parts;
}
