/* The part of redact.h for requests and responses. */
#include "base/array.h"
#include "trace/credential_value.h"
#include "trace/redactor.h"
#include "trace/rescan.h"
#include "trace/spans.h"
#include "trace/stream_text.h"

struct BodyScan {
    size_t len;
    GArray *by_rules; /* of Span, in order */
    GArray *known;    /* likewise, where remembered values stand */
    guint learned;    /* Redactor.learned when all of it was last searched for those */
};

static Slice joined_text(const StreamText *text)
{
    return (Slice){text->joined->str, text->joined->len};
}

/* Adds to `cuts` the parts of the body that spell what was `found` in one streamed text. */
static void cut_fragments(const StreamText *text, const GArray *found, GArray *cuts)
{
    const Span *fragment = (const Span *)text->fragments->data;
    size_t offset = 0; /* of `fragment` in the joined text */
    for (guint i = 0; i < found->len; i++) {
        Span whole = g_array_index(found, Span, i);
        for (size_t at = whole.start; at < whole.end;) {
            while (offset + (fragment->end - fragment->start) <= at) {
                offset += fragment->end - fragment->start;
                fragment++;
            }
            size_t start = fragment->start + (at - offset);
            Cut cut = {{start, MIN(fragment->end, start + (whole.end - at))}, at > whole.start};
            g_array_append_val(cuts, cut);
            at += cut.span.end - start;
        }
    }
}

static int compare_with_fragment(const void *span, const void *fragment)
{
    size_t start = ((const Span *)span)->start;
    return (start >= ((const Span *)fragment)->end) - (start < ((const Span *)fragment)->start);
}

/* A fragment misleads when it is read alone: API_KEY=proc goes on with ess.env.KEY. Only what is
 * plainly random counts there, for a body that is in truth a list of texts. */
static void drop_misread(Slice body, const GPtrArray *texts, GArray *found)
{
    if (!found->len)
        return;
    g_autoptr(GArray) fragments = spans_new();
    ARRAY_EACH (const StreamText, text, texts) {
        if (text->fragments->len > 1)
            g_array_append_vals(fragments, text->fragments->data, text->fragments->len);
    }
    g_array_sort(fragments, spans_compare_starts);
    for (guint i = found->len; fragments->len && i-- > 0;) {
        Span *span = &g_array_index(found, Span, i);
        if (bsearch(span, fragments->data, fragments->len, sizeof(Span), compare_with_fragment) &&
            !credential_value_is_random(slice_of_span(body, *span)))
            g_array_remove_index_fast(found, i);
    }
}

void body_scan_free(BodyScan *scan)
{
    if (!scan)
        return;
    g_array_unref(scan->by_rules);
    g_array_unref(scan->known);
    g_free(scan);
}

/* Begins the scan of `body` with what it repeats of the earlier one's. `*parts` gets what is left
 * to search. */
static BodyScan *carry_scan(const Redactor *redactor, Slice body, const BodyScan *earlier,
                            const GArray *copies, GArray **parts)
{
    BodyScan *scan = g_new(BodyScan, 1);
    if (!earlier || copies->len == 0) {
        *scan = (BodyScan){body.len, spans_new(), spans_new(), redactor->learned};
        add_span(*parts = spans_new(), (Span){0, body.len});
        return scan;
    }
    g_autoptr(Rescan) rescan = rescan_new(body, earlier->len, copies);
    *scan = (BodyScan){body.len, rescan_carry(rescan, earlier->by_rules),
                       rescan_carry(rescan, earlier->known), earlier->learned};
    *parts = rescan_parts(rescan, scan->by_rules);
    return scan;
}

/* A credential that has been met since the earlier body may stand anywhere in what this one
 * repeats, bare or in base64. And to make room for it, some that this one names may have been
 * forgotten. */
static void find_known(Redactor *redactor, Slice body, const GArray *parts, BodyScan *scan)
{
    if (scan->learned != redactor->learned) {
        redactor_learn_spans(redactor, body, scan->by_rules);
        scan->learned = redactor->learned;
        g_autoptr(GArray) encoded = spans_new();
        redactor_find_encoded(redactor, body, (Span){0, body.len}, encoded);
        redactor_learn_spans(redactor, body, encoded);
        spans_append(scan->by_rules, encoded);
        credential_set_find(redactor->known, body, scan->known);
        return;
    }
    for (guint i = 0; i < parts->len; i++) {
        Span part = g_array_index(parts, Span, i);
        guint first = scan->known->len;
        credential_set_find(redactor->known, slice_of_span(body, part), scan->known);
        for (guint at = first; at < scan->known->len; at++) {
            Span *span = &g_array_index(scan->known, Span, at);
            *span = (Span){part.start + span->start, part.start + span->end};
        }
    }
}

GBytes *redactor_next_body(Redactor *redactor, GBytes *body, const BodyScan *earlier,
                           const GArray *copies, BodyScan **scan_out)
{
    Slice whole = slice_of_bytes(body);
    g_autoptr(GArray) parts = NULL;
    BodyScan *scan = *scan_out = carry_scan(redactor, whole, earlier, copies, &parts);
    for (guint i = 0; i < parts->len; i++) {
        g_autoptr(GArray) found =
            redactor_find_in_part(redactor, whole, g_array_index(parts, Span, i));
        spans_append(scan->by_rules, found);
    }
    g_autoptr(GPtrArray) texts = stream_texts(whole);
    g_autoptr(GPtrArray) spread = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    ARRAY_EACH (const StreamText, text, texts)
        g_ptr_array_add(spread, redactor_find_by_rules(redactor, joined_text(text)));
    find_known(redactor, whole, parts, scan);
    spans_sort_distinct(scan->by_rules);
    spans_sort_distinct(scan->known);

    g_autoptr(GArray) found = g_array_copy(scan->by_rules);
    drop_misread(whole, texts, found);
    g_autoptr(GArray) cuts = g_array_new(FALSE, FALSE, sizeof(Cut));
    ARRAY_EACH (const StreamText, text, texts)
        cut_fragments(text, redactor_add_known(redactor, joined_text(text), spread->pdata[text_at]),
                      cuts);
    g_array_sort(cuts_add(cuts, spans_tidy(whole, spans_append(found, scan->known))),
                 spans_compare_starts);
    if (cuts->len)
        return g_string_free_to_bytes(cuts_apply(whole, cuts));
    return body ? g_bytes_ref(body) : g_bytes_new(NULL, 0);
}

GBytes *redactor_body(Redactor *redactor, GBytes *body)
{
    BodyScan *scan = NULL;
    GBytes *redacted = redactor_next_body(redactor, body, NULL, NULL, &scan);
    body_scan_free(scan);
    return redacted;
}
