/* A span is exported when it ends, so it comes before its parent, and a retried export repeats it.
 * The whole file is read first. Then each span is put under its parent, and in its session. */
#include "recorder/import/otlp_spans.h"

#include "base/array.h"
#include "base/error.h"
#include "recorder/import/genai_session.h"

#define CONVERSATION "gen_ai.conversation.id"
/* Damaged spans can be each other's parents. */
#define MAX_ANCESTORS 256

typedef struct {
    GPtrArray *spans;  /* of OtlpSpan, each once */
    GHashTable *by_id; /* of the same */
    guint without_ids;
    GPtrArray *sessions; /* of arrays of GenAI spans, the oldest first */
} SpanFile;

static void span_file_clear(SpanFile *file)
{
    g_ptr_array_unref(file->sessions);
    g_hash_table_unref(file->by_id);
    g_ptr_array_unref(file->spans);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SpanFile, span_file_clear)

gboolean otlp_spans_recognises(const cJSON *row)
{
    return json_member(row, "resourceSpans") || json_member(row, "resourceLogs") ||
           json_member(row, "resourceMetrics");
}

static void add_request(SpanFile *file, const cJSON *request)
{
    g_autoptr(GPtrArray) spans = g_ptr_array_new();
    file->without_ids += otlp_json_read(request, spans);
    ARRAY_EACH (OtlpSpan, span, spans) {
        if (g_hash_table_contains(file->by_id, span->id)) {
            otlp_span_free(span);
            continue;
        }
        /* Most spans of a service are of other things, and are kept only as parents. */
        if (genai_kind(span) == GENAI_NONE && !otlp_span_text(span, CONVERSATION))
            g_clear_pointer(&span->attributes, cJSON_Delete);
        g_hash_table_insert(file->by_id, span->id, span);
        g_ptr_array_add(file->spans, span);
    }
}

static int compare_starts(gconstpointer left, gconstpointer right)
{
    gint64 first = (*(OtlpSpan *const *)left)->start_us;
    gint64 second = (*(OtlpSpan *const *)right)->start_us;
    return (first > second) - (first < second);
}

/* From a trace's id to the session of those of its spans that name none: its conversation if it has
 * just one, and else the trace itself. */
static GHashTable *map_default_sessions(const GPtrArray *spans)
{
    GHashTable *sessions = g_hash_table_new(g_str_hash, g_str_equal);
    ARRAY_EACH (const OtlpSpan, span, spans) {
        const char *named = otlp_span_text(span, CONVERSATION);
        const char *earlier = g_hash_table_lookup(sessions, span->trace_id);
        if (named)
            g_hash_table_insert(
                sessions, span->trace_id,
                (char *)(!earlier || g_str_equal(earlier, named) ? named : span->trace_id));
    }
    return sessions;
}

static const char *find_session(const OtlpSpan *span, GHashTable *defaults)
{
    const char *of_trace = g_hash_table_lookup(defaults, span->trace_id);
    const char *session = of_trace ? of_trace : span->trace_id;
    const OtlpSpan *ancestor = span;
    for (int i = 0; ancestor && i < MAX_ANCESTORS; i++, ancestor = ancestor->parent) {
        if (otlp_span_text(ancestor, CONVERSATION))
            return otlp_span_text(ancestor, CONVERSATION);
    }
    return session;
}

static const OtlpSpan *find_ancestor(const OtlpSpan *span, GenaiKind kind)
{
    const OtlpSpan *ancestor = span->parent;
    for (int i = 0; ancestor && i < MAX_ANCESTORS; i++, ancestor = ancestor->parent) {
        if (genai_kind(ancestor) == kind && g_str_equal(ancestor->session_id, span->session_id))
            return ancestor;
    }
    return NULL;
}

static void link_spans(const SpanFile *file)
{
    g_autoptr(GHashTable) defaults = map_default_sessions(file->spans);
    ARRAY_EACH (OtlpSpan, span, file->spans)
        span->parent = g_hash_table_lookup(file->by_id, span->parent_id);
    ARRAY_EACH (OtlpSpan, span, file->spans)
        span->session_id = find_session(span, defaults);
    ARRAY_EACH (OtlpSpan, span, file->spans)
        span->is_within_tool = find_ancestor(span, GENAI_TOOL) != NULL;
}

/* A framework, and the client library below it, may each make a span of the same thing. */
static gboolean repeats_parent(const OtlpSpan *span)
{
    const OtlpSpan *parent = span->parent;
    GenaiKind kind = genai_kind(span);
    if (!parent || genai_kind(parent) != kind)
        return FALSE;
    const char *call_id = otlp_span_text(span, GENAI_CALL_ID);
    return kind == GENAI_MODEL ||
           (kind == GENAI_TOOL && g_strcmp0(span->name, parent->name) == 0 &&
            (!call_id || g_strcmp0(call_id, otlp_span_text(parent, GENAI_CALL_ID)) == 0));
}

static void group_spans(const SpanFile *file)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    ARRAY_EACH (OtlpSpan, span, file->spans) {
        if (genai_kind(span) == GENAI_NONE || repeats_parent(span))
            continue;
        GPtrArray *session = g_hash_table_lookup(by_id, span->session_id);
        if (!session) {
            session = g_ptr_array_new();
            g_hash_table_insert(by_id, (char *)span->session_id, session);
            g_ptr_array_add(file->sessions, session);
        }
        g_ptr_array_add(session, span);
    }
}

/* The same spans may be exported again with their content. */
static char *stamp_session(const GPtrArray *spans)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    ARRAY_EACH (const OtlpSpan, span, spans) {
        g_autofree char *attributes = json_print(span->attributes);
        g_checksum_update(sum, (const guchar *)span->id, -1);
        g_checksum_update(sum, (const guchar *)attributes, -1);
    }
    return g_strdup(g_checksum_get_string(sum));
}

static void show_session(const SpanFile *file, const GPtrArray *spans, const Rows *rows,
                         SessionVisitor *visitor)
{
    const OtlpSpan *first = spans->pdata[0];
    g_autofree char *stamp = stamp_session(spans);
    if (!visitor->wants(visitor, file->sessions->len > 1 ? first->session_id : NULL, stamp))
        return;
    g_autoptr(Transcript) transcript = transcript_new();
    transcript->start.session_id = transcript_keep(transcript, first->session_id);
    genai_session_read(transcript, spans);
    transcript_note_problem(transcript, rows);
    if (file->without_ids)
        transcript_add_warning(transcript, "left out spans that lack a traceId or a spanId");
    visitor->take(visitor, transcript);
}

static gboolean fail_without_session(const SpanFile *file, const Rows *rows, const char *path,
                                     GError **error)
{
    g_autofree char *damage = rows_problem(rows);
    const char *why = "holds no spans; logs and metrics cannot be imported, so export traces";
    if (file->spans->len > 0)
        why = "has no span of a model, a tool or an agent in the GenAI conventions; those have "
              "gen_ai.operation.name, such as chat, execute_tool or invoke_agent";
    else if (file->without_ids)
        why = "has no span with a traceId and a spanId";
    return error_set(error, ERROR_INPUT, "%s %s%s%s", path, why, damage ? "; " : "",
                     damage ? damage : "");
}

gboolean otlp_spans_read(Rows *rows, const char *path, SessionVisitor *visitor, GError **error)
{
    g_auto(SpanFile) file = {
        .spans = g_ptr_array_new_with_free_func((GDestroyNotify)otlp_span_free),
        .by_id = g_hash_table_new(g_str_hash, g_str_equal),
        .sessions = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
    };
    for (cJSON *row; (row = rows_next(rows)); cJSON_Delete(row))
        add_request(&file, row);
    g_ptr_array_sort(file.spans, compare_starts);
    link_spans(&file);
    group_spans(&file);
    if (file.sessions->len == 0)
        return fail_without_session(&file, rows, path, error);
    ARRAY_EACH (const GPtrArray, spans, file.sessions)
        show_session(&file, spans, rows, visitor);
    return TRUE;
}
