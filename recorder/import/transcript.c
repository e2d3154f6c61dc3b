#include "recorder/import/transcript.h"

#include <string.h>

#include "base/array.h"
#include "policy/folders.h"
#include "recorder/call_tracker.h"
#include "wire/mcp.h"

/* The kinds of entry that are no events. */
#define TESTIMONY "testimony"
#define CHANGE "change"

typedef struct {
    gint64 time_us;
    const char *kind;
    cJSON *fields;
    Testimony testimony;
} Entry;

typedef struct {
    const Profile *profile;
    Folders folders;
    TraceSeries *series;
    CallTracker *tracker;
} Writer;

static void entry_free(gpointer data)
{
    cJSON_Delete(((Entry *)data)->fields);
    g_free(data);
}

Transcript *transcript_new(void)
{
    Transcript *transcript = g_new0(Transcript, 1);
    transcript->start = cJSON_CreateObject();
    transcript->end = cJSON_CreateObject();
    transcript->session = cJSON_CreateObject();
    transcript->entries = g_ptr_array_new_with_free_func(entry_free);
    cJSON_AddObjectToObject(transcript->start, "workspace");
    json_set_text(transcript->end, "outcome", "completed");
    return transcript;
}

void transcript_free(Transcript *transcript)
{
    if (!transcript)
        return;
    cJSON_Delete(transcript->start);
    cJSON_Delete(transcript->end);
    cJSON_Delete(transcript->session);
    g_ptr_array_unref(transcript->entries);
    g_free(transcript);
}

void transcript_advance(Transcript *transcript, const char *time)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) when = time ? g_date_time_new_from_iso8601(time, utc) : NULL;
    if (!when)
        return;
    gint64 time_us = g_date_time_to_unix(when) * G_USEC_PER_SEC + g_date_time_get_microsecond(when);
    transcript->time_us = MAX(transcript->time_us, time_us);
}

static Entry *add_entry(Transcript *transcript, const char *kind)
{
    Entry *entry = g_new0(Entry, 1);
    *entry = (Entry){.time_us = transcript->time_us, .kind = kind, .fields = cJSON_CreateObject()};
    g_ptr_array_add(transcript->entries, entry);
    return entry;
}

cJSON *transcript_add(Transcript *transcript, const char *kind)
{
    return add_entry(transcript, kind)->fields;
}

void transcript_add_prompt(Transcript *transcript, const char *text)
{
    transcript->prompts++;
    json_set_text(transcript_add(transcript, "prompt"), "text", text);
}

cJSON *transcript_add_turn(Transcript *transcript, const char *api, const char *model,
                           const char *purpose)
{
    cJSON *turn = transcript_add(transcript, "model_turn");
    json_set_text(turn, "api", api);
    json_set_text(turn, "model", model);
    json_set_text(turn, "purpose", purpose);
    json_set_text(turn, "text", NULL);
    json_set_text(turn, "reasoning", NULL);
    return turn;
}

void transcript_extend_turn(cJSON *turn, const char *key, const char *text)
{
    const char *earlier = json_text(turn, key);
    if (!text || !*text)
        return;
    g_autofree char *joined = g_strconcat(earlier ? earlier : "", earlier ? "\n" : "", text, NULL);
    json_set_text(turn, key, joined);
}

cJSON *transcript_add_call(Transcript *transcript, const char *call_id, const char *name,
                           cJSON *arguments, const char *directory)
{
    transcript->calls++;
    cJSON *call = transcript_add(transcript, "tool_call");
    json_set_text(call, "call_id", call_id);
    json_set_text(call, "name", name);
    json_set(call, "arguments", arguments);
    if (directory && !json_is(transcript->start, "workspace.path", directory))
        json_set_text(call, "cwd", directory);
    return call;
}

void transcript_add_result(Transcript *transcript, const char *call_id, const cJSON *content,
                           Maybe error)
{
    g_autofree char *text = mcp_content_text(content);
    cJSON *result = transcript_add(transcript, "tool_result");
    json_set_text(result, "call_id", call_id);
    json_set_text(result, "text", text);
    json_set_maybe(result, "error", error);
}

void transcript_testify(Transcript *transcript, const char *call_id, const Testimony *testimony)
{
    Entry *entry = add_entry(transcript, TESTIMONY);
    json_set_text(entry->fields, "call_id", call_id);
    entry->testimony = *testimony;
    entry->testimony.witness = "transcript";
}

void transcript_confirm(Transcript *transcript, GHashTable *call_ids)
{
    for (guint i = transcript->entries->len; i-- > 0;) {
        const Entry *entry = transcript->entries->pdata[i];
        if (strcmp(entry->kind, TESTIMONY) == 0 &&
            !g_hash_table_contains(call_ids, json_text(entry->fields, "call_id")))
            g_ptr_array_remove_index(transcript->entries, i);
    }
}

void transcript_add_change(Transcript *transcript, const char *call_id, const char *path,
                           const char *change, const char *diff)
{
    cJSON *fields = transcript_add(transcript, CHANGE);
    json_set_text(fields, "path", path);
    json_set_text(fields, "change", change);
    json_set_text(fields, "diff", diff);
    json_set_text(fields, "call_id", call_id);
}

void transcript_note_session(Transcript *transcript, const char *key, const char *value)
{
    if (!value || json_is(transcript->session, key, value))
        return;
    json_set_text(transcript->session, key, value);
    GPtrArray *entries = transcript->entries;
    Entry *last = entries->len ? entries->pdata[entries->len - 1] : NULL;
    if (!last || strcmp(last->kind, "session") != 0)
        last = add_entry(transcript, "session");
    json_merge(last->fields, transcript->session);
}

void transcript_learn(cJSON *object, const char *key, const char *value)
{
    if (value && !json_text(object, key))
        json_set_text(object, key, value);
}

void transcript_note_problem(Transcript *transcript, const Rows *rows)
{
    g_autofree char *problem = rows_problem(rows);
    if (problem)
        json_set_text(transcript_add(transcript, "warning"), "message", problem);
}

static void write_change(const Writer *writer, const cJSON *change)
{
    const Folders *folders = &writer->folders;
    g_autofree char *path = g_canonicalize_filename(json_text(change, "path"), folders->workspace);
    JSON_EACH (entry, json_member(writer->profile->data, "memory")) {
        if (!folders_match(folders, json_text(entry, "path"), path))
            continue;
        cJSON *fields = json_copy(change);
        json_set_text(fields, "path", path);
        json_set_text(fields, "tier", json_text(entry, "tier"));
        trace_series_add(writer->series, "memory_write", fields);
        break;
    }
    const char *const listed[] = {folders_below(folders->workspace, path), NULL};
    gboolean deleted = json_is(change, "change", "deleted");
    if (!listed[0])
        return;
    cJSON *fields = cJSON_CreateObject();
    json_set_text(fields, "call_id", json_text(change, "call_id"));
    json_set_strv(fields, "changed", listed + deleted);
    json_set_strv(fields, "deleted", listed + !deleted);
    trace_series_add(writer->series, "files", fields);
}

static void write_entry(const Writer *writer, const Entry *entry)
{
    const char *call_id = json_text(entry->fields, "call_id");
    if (strcmp(entry->kind, TESTIMONY) == 0)
        call_tracker_testify(writer->tracker, call_id, &entry->testimony);
    else if (strcmp(entry->kind, CHANGE) == 0)
        write_change(writer, entry->fields);
    else
        call_tracker_add_event(writer->tracker, entry->kind, json_copy(entry->fields));
    if (strcmp(entry->kind, "tool_result") == 0)
        call_tracker_settle(writer->tracker, call_id);
}

static int compare_times(gconstpointer left, gconstpointer right)
{
    gint64 first = (*(Entry *const *)left)->time_us;
    gint64 second = (*(Entry *const *)right)->time_us;
    return (first > second) - (first < second);
}

static gint64 first_time(const Transcript *transcript)
{
    ARRAY_EACH (const Entry, entry, transcript->entries) {
        if (entry->time_us)
            return entry->time_us;
    }
    return g_get_real_time();
}

/* An unknown folder must match nothing. */
static const char *known_folder(const cJSON *start, const char *path)
{
    const char *folder = json_text(start, path);
    return folder && g_path_is_absolute(folder) ? folder : "/dev/null";
}

gboolean transcript_write(Transcript *transcript, const Profile *profile, const char *path,
                          GPtrArray *warnings, GError **error)
{
    TraceSeries *series = trace_series_new(path, NULL, error);
    if (!series)
        return FALSE;
    const cJSON *start = transcript->start;
    Writer writer = {
        .profile = profile,
        .folders = {.root = "/",
                    .home = known_folder(start, "home"),
                    .workspace = known_folder(start, "workspace.path")},
        .series = series,
        .tracker = call_tracker_new(series, profile, NULL),
    };
    /* The sort is stable. It puts the entries of subagents' files among the others. */
    g_ptr_array_sort(transcript->entries, compare_times);
    trace_series_set_time(series, first_time(transcript));
    trace_series_add(series, "start", json_copy(start));
    ARRAY_EACH (const Entry, entry, transcript->entries) {
        trace_series_set_time(series, MAX(entry->time_us, trace_series_time(series)));
        write_entry(&writer, entry);
        if (strcmp(entry->kind, "warning") == 0)
            g_ptr_array_add(warnings, g_strdup(json_text(entry->fields, "message")));
    }
    call_tracker_close(writer.tracker);
    trace_series_add(series, "end", json_copy(transcript->end));
    return trace_series_close(series, error);
}
