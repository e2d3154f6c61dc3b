#include "report/replay_notes.h"

static void call_notes_free(gpointer data)
{
    CallNotes *call = data;
    g_free(call->sandbox);
    g_free(call->assumed);
    g_free(call->doubt);
    g_free(call->uncertain);
    g_free(call->rewritten);
    g_free(call);
}

ReplayNotes *replay_notes_new(const EventStart *start)
{
    ReplayNotes *notes = g_new0(ReplayNotes, 1);
    notes->broken_hook = g_strdup(start->broken_hook);
    notes->paths = cJSON_CreateObject();
    notes->stale = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    notes->calls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, call_notes_free);
    return notes;
}

void replay_notes_free(ReplayNotes *notes)
{
    if (!notes)
        return;
    g_free(notes->broken_hook);
    cJSON_Delete(notes->paths);
    g_hash_table_unref(notes->stale);
    g_clear_pointer(&notes->first_run, g_hash_table_unref);
    g_hash_table_unref(notes->calls);
    g_free(notes);
}

static CallNotes *find_or_add(ReplayNotes *notes, const char *call_id)
{
    if (!g_hash_table_contains(notes->calls, call_id))
        g_hash_table_insert(notes->calls, g_strdup(call_id), g_new0(CallNotes, 1));
    return g_hash_table_lookup(notes->calls, call_id);
}

static void keep_first(char **note, const char *text)
{
    *note = *note ? *note : g_strdup(text);
}

void replay_notes_add(ReplayNotes *notes, const Event *event)
{
    const EventReplay *note = &event->replay;
    if (cJSON_IsObject(note->paths))
        json_merge(notes->paths, note->paths);
    for (const char *const *path = note->stale; path && *path; path++)
        g_hash_table_add(notes->stale, g_strdup(*path));
    if (note->first_run && !notes->first_run)
        notes->first_run = g_hash_table_new_similar(notes->stale);
    for (const char *const *file = note->first_run; file && *file; file++)
        g_hash_table_add(notes->first_run, g_strdup(*file));
    for (const char *const *id = note->left_out; id && *id; id++)
        find_or_add(notes, *id)->left_out = TRUE;
    if (!event->call_id)
        return;
    CallNotes *call = find_or_add(notes, event->call_id);
    keep_first(&call->sandbox, note->sandbox);
    keep_first(&call->assumed, note->assumed);
    keep_first(&call->doubt, note->doubt);
    keep_first(&call->uncertain, note->uncertain);
    keep_first(&call->rewritten, note->rewritten);
    call->contained |= note->contained;
}

char *replay_notes_describe_file(const Fact *file)
{
    return g_strconcat(file->write.content ? file->write.content : "-", " ", file->name, NULL);
}

const CallNotes *replay_notes_of_call(const ReplayNotes *notes, const char *call_id)
{
    static const CallNotes none;
    const CallNotes *call = notes && call_id ? g_hash_table_lookup(notes->calls, call_id) : NULL;
    return call ? call : &none;
}
