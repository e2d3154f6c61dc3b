#include "trace/fork.h"

#include "base/text.h"
#include "trace/reader.h"

/* To read from a pipe would use it up, or wait for ever. */
static TraceReader *open_file(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? trace_reader_open(path, NULL) : NULL;
}

char *fork_hash_trace(const char *path)
{
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    size_t len = file ? g_mapped_file_get_length(file) : 0;
    return len ? text_sha256(g_mapped_file_get_contents(file), len) : NULL;
}

gboolean fork_is_parent(const char *path, const char *parent_sha256)
{
    g_autofree char *hash = parent_sha256 ? fork_hash_trace(path) : NULL;
    return hash && g_str_equal(hash, parent_sha256);
}

char *fork_find_parent(const char *path, char **gone)
{
    g_autoptr(TraceReader) reader = open_file(path);
    g_autoptr(Event) first = reader ? trace_reader_read(reader) : NULL;
    const char *parent = first && first->kind == EVENT_START ? first->start.fork.parent : NULL;
    if (!parent || trace_reader_is_live(reader))
        return NULL;
    g_autofree char *own = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(own);
    g_autofree char *name = g_path_get_basename(parent);
    g_autofree char *beside = g_build_filename(folder, name, NULL);
    const char *const places[] = {parent, beside};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        if (fork_is_parent(places[i], first->start.fork.parent_sha256))
            return g_strdup(places[i]);
    }
    *gone = g_strdup(parent);
    return NULL;
}

GHashTable *fork_shared_calls(const char *parent, gint64 exchange)
{
    GHashTable *ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(TraceReader) reader = trace_reader_open(parent, NULL);
    for (Event *event; reader && (event = trace_reader_read(reader)); event_free(event)) {
        if (event->kind == EVENT_TOOL_CALL && event->call_id && event->exchange > 0 &&
            event->exchange <= exchange)
            g_hash_table_add(ids, g_strdup(event->call_id));
    }
    return ids;
}

/* The next turn of the agent itself, or NULL. */
static Event *read_turn(TraceReader *reader)
{
    for (Event *event; reader && (event = trace_reader_read(reader)); event_free(event)) {
        if (event->kind == EVENT_MODEL_TURN &&
            (event->turn.purpose == PURPOSE_MAIN || event->turn.purpose == PURPOSE_NONE))
            return event;
    }
    return NULL;
}

/* A fork numbers its exchanges anew, so the turns that it was served are known by their texts. */
ForkReplies fork_find_replies(const char *parent, const char *fork, gint64 exchange)
{
    ForkReplies replies = {0};
    g_autoptr(GPtrArray) shared = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(TraceReader) recorded = open_file(parent);
    gint64 first_own = G_MAXINT64;
    for (Event *event; (event = read_turn(recorded)); event_free(event)) {
        if (event->exchange <= exchange) {
            g_ptr_array_add(shared, g_strdup(event->turn.text ? event->turn.text : ""));
        } else if (event->exchange < first_own) {
            first_own = event->exchange;
            g_free(replies.parent);
            replies.parent = g_strdup(event->turn.text);
        }
    }
    g_autoptr(TraceReader) forked = open_file(fork);
    for (;;) {
        g_autoptr(Event) event = read_turn(forked);
        if (!event)
            return replies;
        guint at = 0;
        if (!g_ptr_array_find_with_equal_func(shared, event->turn.text ? event->turn.text : "",
                                              g_str_equal, &at)) {
            replies.fork = g_strdup(event->turn.text);
            return replies;
        }
        g_ptr_array_remove_index(shared, at);
    }
}
