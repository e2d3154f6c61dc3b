#include "recorder/import/earlier.h"

#include "base/array.h"
#include "policy/glob.h"
#include "trace/event_text.h"
#include "trace/reader.h"
#include "trace/store.h"

struct Earlier {
    GHashTable *by_stamp;   /* to the path of a trace */
    GHashTable *by_session; /* to an array of such paths */
};

/* How a trace compares with a transcript. */
typedef struct {
    GHashTable *ids;    /* of the trace's calls */
    GHashTable *shared; /* those of them that the transcript has too */
    guint added;        /* the transcript's other calls */
    int other_events;   /* how many more prompts and results the transcript has */
    gboolean is_same_source;
} Overlap;

static char *name_stamp(const char *source, const char *id, const char *stamp)
{
    return g_strjoin("\n", source, stamp, id, NULL);
}

/* A subagent's transcript may have the id of its parent, but begins later. */
static char *name_session(const EventStart *start, gint64 time_us)
{
    return g_strdup_printf("%s %" G_GINT64_FORMAT,
                           start->session_id ? start->session_id : start->imported_from,
                           time_us / 1000);
}

void earlier_add(Earlier *earlier, const char *trace)
{
    g_autoptr(TraceReader) reader = trace_reader_open(trace, NULL);
    g_autoptr(Event) first = reader ? trace_reader_read(reader) : NULL;
    if (!first || first->kind != EVENT_START || !first->start.imported_from)
        return;
    const EventStart *start = &first->start;
    const char *ids[] = {NULL, start->session_id};
    for (size_t i = 0; start->imported_stamp && i < G_N_ELEMENTS(ids); i++)
        g_hash_table_insert(earlier->by_stamp,
                            name_stamp(start->imported_from, ids[i], start->imported_stamp),
                            g_strdup(trace));
    g_autofree char *session = name_session(start, event_time_us(first));
    if (!g_hash_table_contains(earlier->by_session, session))
        g_hash_table_insert(earlier->by_session, g_strdup(session),
                            g_ptr_array_new_with_free_func(g_free));
    array_add_text_once(g_hash_table_lookup(earlier->by_session, session), trace);
}

Earlier *earlier_new(const char *path)
{
    Earlier *earlier = g_new(Earlier, 1);
    *earlier = (Earlier){
        .by_stamp = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .by_session = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                            (GDestroyNotify)g_ptr_array_unref),
    };
    g_auto(GStrv) traces = glob_find(path, "*" TRACE_SUFFIX);
    for (char **trace = traces; *trace; trace++)
        earlier_add(earlier, *trace);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        earlier_add(earlier, path);
    return earlier;
}

void earlier_free(Earlier *earlier)
{
    if (!earlier)
        return;
    g_hash_table_unref(earlier->by_stamp);
    g_hash_table_unref(earlier->by_session);
    g_free(earlier);
}

const char *earlier_find_unchanged(const Earlier *earlier, const char *source, const char *id,
                                   const char *stamp)
{
    g_autofree char *key = stamp ? name_stamp(source, id, stamp) : NULL;
    return key ? g_hash_table_lookup(earlier->by_stamp, key) : NULL;
}

static gboolean is_other_event(const Event *event)
{
    return event->kind == EVENT_PROMPT || event->kind == EVENT_TOOL_RESULT;
}

static void match_event(const Event *event, gint64 time_us, void *data)
{
    Overlap *overlap = data;
    overlap->other_events += is_other_event(event);
    if (event->kind != EVENT_TOOL_CALL || !event->call_id)
        return;
    if (g_hash_table_contains(overlap->ids, event->call_id))
        g_hash_table_add(overlap->shared, (char *)event->call_id);
    else
        overlap->added++;
}

static void compare(Overlap *overlap, const char *trace, const Transcript *transcript)
{
    g_autoptr(TraceReader) reader = trace_reader_open(trace, NULL);
    for (Event *event; reader && (event = trace_reader_read(reader)); event_free(event)) {
        overlap->other_events -= is_other_event(event);
        if (event->kind == EVENT_START)
            overlap->is_same_source =
                g_strcmp0(event->start.imported_from, transcript->start.imported_from) == 0;
        if (event->kind == EVENT_TOOL_CALL && event->call_id)
            g_hash_table_add(overlap->ids, g_strdup(event->call_id));
    }
    transcript_each_event(transcript, match_event, overlap);
}

const char *earlier_find_session(const Earlier *earlier, const Transcript *transcript,
                                 gboolean *can_replace)
{
    g_autofree char *session = name_session(&transcript->start, transcript_first_time(transcript));
    const GPtrArray *traces = g_hash_table_lookup(earlier->by_session, session);
    ARRAY_EACH (const char, trace, traces) {
        g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_autoptr(GHashTable) shared = g_hash_table_new(g_str_hash, g_str_equal);
        Overlap overlap = {.ids = ids, .shared = shared};
        compare(&overlap, trace, transcript);
        gboolean loses =
            g_hash_table_size(shared) < g_hash_table_size(ids) || overlap.other_events < 0;
        gboolean gains = overlap.added > 0 || overlap.other_events > 0;
        /* A session that was wound back and went on has a trace for each branch. */
        if (loses && gains)
            continue;
        *can_replace = !loses && (gains || overlap.is_same_source);
        return trace;
    }
    return NULL;
}
