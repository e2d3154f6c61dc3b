#include "trace/spans.h"

#include "trace/credential_text.h"

int spans_compare_starts(gconstpointer a, gconstpointer b)
{
    size_t first = ((const Span *)a)->start;
    size_t second = ((const Span *)b)->start;
    return (first > second) - (first < second);
}

GArray *spans_merge(GArray *spans)
{
    g_array_sort(spans, spans_compare_starts);
    Span *all = (Span *)spans->data;
    guint kept = 0;
    for (guint i = 0; i < spans->len; i++) {
        if (kept && all[i].start <= all[kept - 1].end)
            all[kept - 1].end = MAX(all[kept - 1].end, all[i].end);
        else
            all[kept++] = all[i];
    }
    return g_array_set_size(spans, kept);
}

GArray *spans_tidy(Slice text, GArray *found)
{
    for (guint i = 0; i < found->len; i++) {
        Span *span = &g_array_index(found, Span, i);
        span->start = start_of_escape(text, span->start);
    }
    return spans_merge(found);
}

GArray *spans_append(GArray *spans, const GArray *more)
{
    return g_array_append_vals(spans, more->data, more->len);
}

static int compare_spans(gconstpointer a, gconstpointer b)
{
    const Span *first = a;
    const Span *second = b;
    return first->start != second->start ? spans_compare_starts(a, b)
                                         : (first->end > second->end) - (first->end < second->end);
}

void spans_sort_distinct(GArray *spans)
{
    g_array_sort(spans, compare_spans);
    Span *all = (Span *)spans->data;
    guint kept = 0;
    for (guint i = 0; i < spans->len; i++) {
        if (!kept || compare_spans(&all[i], &all[kept - 1]) != 0)
            all[kept++] = all[i];
    }
    g_array_set_size(spans, kept);
}

GString *cuts_apply(Slice text, const GArray *cuts)
{
    GString *out = g_string_sized_new(text.len);
    size_t done = 0;
    for (guint i = 0; i < cuts->len; i++) {
        Cut cut = g_array_index(cuts, Cut, i);
        if (cut.span.start >= done) {
            g_string_append_len(out, text.data + done, (gssize)(cut.span.start - done));
            g_string_append(out, cut.continues ? "" : REDACTED);
        }
        done = MAX(done, cut.span.end);
    }
    return g_string_append_len(out, text.data + done, (gssize)(text.len - done));
}

GArray *cuts_add(GArray *cuts, const GArray *spans)
{
    for (guint i = 0; i < spans->len; i++)
        g_array_append_val(cuts, ((Cut){g_array_index(spans, Span, i), FALSE}));
    return cuts;
}

char *spans_replace(Slice text, const GArray *spans)
{
    if (spans->len == 0)
        return NULL;
    g_autoptr(GArray) cuts = cuts_add(g_array_new(FALSE, FALSE, sizeof(Cut)), spans);
    return g_string_free(cuts_apply(text, cuts), FALSE);
}
