#include "trace/fork.h"

#include "trace/reader.h"

/* To read from a pipe would use it up, or wait for ever. */
static TraceReader *open_file(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? trace_reader_open(path, NULL) : NULL;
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
        g_autoptr(TraceReader) found = g_str_equal(places[i], own) ? NULL : open_file(places[i]);
        if (found)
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
