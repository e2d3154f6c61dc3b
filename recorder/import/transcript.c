#include "recorder/import/transcript.h"

#include <string.h>

#include "base/array.h"
#include "policy/folders.h"
#include "profile/identify.h"
#include "profile/signs.h"
#include "recorder/call_tracker.h"
#include "trace/event_text.h"
#include "wire/mcp.h"

typedef enum {
    ENTRY_EVENT,
    ENTRY_TESTIMONY, /* about the call that `event` names */
    ENTRY_CHANGE,    /* a `memory_write` with no tier, of a file that need not be memory */
    ENTRY_HARNESS,   /* a `start` with the version and front end of the results that follow */
} EntryType;

/* It owns a turn's text and reasoning, and a call's arguments. */
typedef struct {
    EntryType type;
    gint64 time_us;
    gint64 requested_us; /* these two of a turn */
    gint64 ended_us;
    Event event;
    Testimony testimony;
} Entry;

typedef struct {
    const Profile *profile;
    gboolean has_receipts;
    Folders folders;
    TraceSeries *series;
    CallTracker *tracker;
    GPtrArray *profiles; /* all that the tracker was given, whose markers it borrows */
} Writer;

static void entry_free(gpointer data)
{
    g_autofree Entry *entry = data;
    if (entry->event.kind == EVENT_MODEL_TURN) {
        g_free((char *)entry->event.turn.text);
        g_free((char *)entry->event.turn.reasoning);
    } else if (entry->event.kind == EVENT_TOOL_CALL) {
        cJSON_Delete((cJSON *)entry->event.call.arguments);
    }
}

Transcript *transcript_new(void)
{
    Transcript *transcript = g_rc_box_new0(Transcript);
    transcript->entries = g_ptr_array_new_with_free_func(entry_free);
    transcript->texts = g_string_chunk_new(4096);
    return transcript;
}

Transcript *transcript_ref(Transcript *transcript)
{
    return g_rc_box_acquire(transcript);
}

static void transcript_clear(gpointer data)
{
    const Transcript *transcript = data;
    g_ptr_array_unref(transcript->entries);
    g_string_chunk_free(transcript->texts);
}

void transcript_unref(Transcript *transcript)
{
    g_rc_box_release_full(transcript, transcript_clear);
}

void transcript_advance(Transcript *transcript, const char *time)
{
    gint64 time_us = event_parse_time_us(time);
    transcript->time_us = MAX(transcript->time_us, time_us);
}

const char *transcript_keep(Transcript *transcript, const char *text)
{
    return text ? g_string_chunk_insert(transcript->texts, text) : NULL;
}

void transcript_learn(Transcript *transcript, const char **member, const char *value)
{
    if (!*member)
        *member = transcript_keep(transcript, value);
}

EventInt transcript_read_count(const cJSON *object, const char *key)
{
    return (EventInt){cJSON_IsNumber(json_member(object, key)), json_int(object, key, 0)};
}

gint64 transcript_read_part(const cJSON *object, const char *path)
{
    gint64 count = json_int(object, path, 0);
    return CLAMP(count, 0, G_MAXUINT32);
}

gboolean transcript_is_note(const TranscriptReader *reader, const char *text)
{
    return signs_is_note(identify_by_name(reader->harness), text);
}

static Entry *add_entry(Transcript *transcript, EventKind kind, const char *call_id)
{
    Entry *entry = g_new0(Entry, 1);
    entry->time_us = transcript->time_us;
    entry->event.kind = kind;
    entry->event.call_id = transcript_keep(transcript, call_id);
    g_ptr_array_add(transcript->entries, entry);
    return entry;
}

void transcript_add_warning(Transcript *transcript, const char *message)
{
    Entry *entry = add_entry(transcript, EVENT_WARNING, NULL);
    entry->event.warning.message = transcript_keep(transcript, message);
}

void transcript_add_prompt(Transcript *transcript, const char *text)
{
    transcript->prompts++;
    Entry *entry = add_entry(transcript, EVENT_PROMPT, NULL);
    entry->event.prompt.text = transcript_keep(transcript, text);
}

EventTurn *transcript_add_turn(Transcript *transcript, const char *api, const char *model,
                               Purpose purpose, gint64 requested_us)
{
    Entry *entry = add_entry(transcript, EVENT_MODEL_TURN, NULL);
    entry->requested_us = requested_us;
    entry->ended_us = transcript->time_us;
    EventTurn *turn = &entry->event.turn;
    turn->api = transcript_keep(transcript, api);
    turn->model = transcript_keep(transcript, model);
    turn->purpose = purpose;
    return turn;
}

void transcript_prolong_turn(EventTurn *turn, gint64 time_us)
{
    Entry *entry = (Entry *)(void *)((char *)turn - offsetof(Entry, event.turn));
    entry->ended_us = MAX(entry->ended_us, time_us);
}

void transcript_extend_turn(const char **member, const char *text)
{
    if (!text || !*text)
        return;
    g_autofree char *earlier = (char *)*member;
    *member = earlier ? g_strconcat(earlier, "\n", text, NULL) : g_strdup(text);
}

Event *transcript_add_call(Transcript *transcript, const char *call_id, const char *name,
                           cJSON *arguments, const char *directory)
{
    transcript->calls++;
    Event *event = &add_entry(transcript, EVENT_TOOL_CALL, call_id)->event;
    event->call.name = transcript_keep(transcript, name);
    event->call.arguments = arguments ? arguments : cJSON_CreateNull();
    if (g_strcmp0(directory, transcript->start.workspace.path) != 0)
        event->call.cwd = transcript_keep(transcript, directory);
    return event;
}

void transcript_add_result(Transcript *transcript, const char *call_id, const cJSON *content,
                           Maybe error)
{
    g_autofree char *text = mcp_content_text(content);
    Entry *entry = add_entry(transcript, EVENT_TOOL_RESULT, call_id);
    entry->event.result = (EventResult){.text = transcript_keep(transcript, text), .error = error};
}

Event *transcript_add_provider_call(Transcript *transcript, const char *call_id,
                                    const WireCall *call)
{
    Event *event = transcript_add_call(transcript, call_id, call->name,
                                       tracked_call_read_arguments(call), NULL);
    event->call.tool_namespace = transcript_keep(transcript, call->group);
    event->call.provider = TRUE;
    return event;
}

void transcript_add_provider_result(Transcript *transcript, const char *call_id,
                                    const WireResult *result)
{
    add_entry(transcript, EVENT_TOOL_RESULT, call_id)->event.result =
        (EventResult){.text = transcript_keep(transcript, result->text), .error = result->error};
}

Event *transcript_add_event(Transcript *transcript, EventKind kind, const char *call_id)
{
    return &add_entry(transcript, kind, call_id)->event;
}

void transcript_testify(Transcript *transcript, const char *call_id, const Testimony *testimony)
{
    Entry *entry = add_entry(transcript, EVENT_UNKNOWN, call_id);
    entry->type = ENTRY_TESTIMONY;
    entry->testimony = *testimony;
    entry->testimony.witness = "transcript";
}

void transcript_confirm(Transcript *transcript, GHashTable *call_ids)
{
    for (guint i = transcript->entries->len; i-- > 0;) {
        const Entry *entry = transcript->entries->pdata[i];
        if (entry->type == ENTRY_TESTIMONY &&
            !g_hash_table_contains(call_ids, entry->event.call_id))
            g_ptr_array_remove_index(transcript->entries, i);
    }
}

void transcript_add_change(Transcript *transcript, const char *call_id, const char *path,
                           EventChange change, const char *diff)
{
    Entry *entry = add_entry(transcript, EVENT_MEMORY_WRITE, call_id);
    entry->type = ENTRY_CHANGE;
    entry->event.memory_write = (EventMemoryWrite){
        .path = transcript_keep(transcript, path),
        .change = change,
        .diff = transcript_keep(transcript, diff),
    };
}

void transcript_note_session(Transcript *transcript, const char **member, const char *value)
{
    if (!value || g_strcmp0(*member, value) == 0)
        return;
    *member = transcript_keep(transcript, value);
    GPtrArray *entries = transcript->entries;
    Entry *last = entries->len ? entries->pdata[entries->len - 1] : NULL;
    if (!last || last->event.kind != EVENT_SESSION)
        last = add_entry(transcript, EVENT_SESSION, NULL);
    last->event.session = transcript->session;
}

void transcript_note_harness(Transcript *transcript, const char *version, const char *frontend)
{
    Entry *entry = add_entry(transcript, EVENT_START, NULL);
    entry->type = ENTRY_HARNESS;
    entry->event.start.version = transcript_keep(transcript, version);
    entry->event.start.frontend = transcript_keep(transcript, frontend);
}

void transcript_note_problem(Transcript *transcript, const Rows *rows)
{
    g_autofree char *problem = rows_problem(rows);
    if (problem)
        transcript_add_warning(transcript, problem);
}

static void write_change(const Writer *writer, const Event *change)
{
    const Folders *folders = &writer->folders;
    g_autofree char *path = g_canonicalize_filename(change->memory_write.path, folders->workspace);
    ARRAY_EACH (const MemoryGlob, glob, writer->profile ? writer->profile->memory : NULL) {
        if (!folders_match(folders, glob->path, path))
            continue;
        Event memory = *change;
        memory.memory_write.path = path;
        memory.memory_write.tier = glob->tier;
        trace_series_add(writer->series, &memory);
        break;
    }
    const char *const listed[] = {folders_below(folders->workspace, path), NULL};
    if (!listed[0])
        return;
    Event files = {.kind = EVENT_FILES, .call_id = change->call_id};
    if (change->memory_write.change == EVENT_CHANGE_DELETED)
        files.files.deleted = listed;
    else
        files.files.changed = listed;
    trace_series_add(writer->series, &files);
}

/* For the release and front end of `start`; NULL if the harness has none. `profiles` keeps it. */
static const Profile *load_profile(GPtrArray *profiles, const char *harness,
                                   const EventStart *start)
{
    Profile *profile = harness ? profile_load_builtin(harness, NULL) : NULL;
    if (!profile)
        return NULL;
    profile_select_version(profile, start->version);
    profile_fit_frontend(profile, frontend_from_name(start->frontend));
    g_ptr_array_add(profiles, profile);
    return profile;
}

static void change_profile(const Writer *writer, const EventStart *start)
{
    if (writer->profile)
        call_tracker_set_profile(writer->tracker,
                                 load_profile(writer->profiles, writer->profile->name, start));
}

static void write_timed_turn(const Writer *writer, const Entry *entry)
{
    g_autofree char *requested = event_print_time(entry->requested_us);
    g_autofree char *ended = event_print_time(MAX(entry->ended_us, entry->requested_us));
    Event event = entry->event;
    event.turn.requested = requested;
    event.turn.ended = ended;
    trace_series_add(writer->series, &event);
}

/* None of these harnesses answers a provider's request for approval. */
static void write_tracked_event(const Writer *writer, const Event *event)
{
    static const Testimony unasked = {.witness = PROVIDER_WITNESS, .claim = CLAIM_UNASKED};
    call_tracker_add_event(writer->tracker, event);
    if (event->kind == EVENT_TOOL_CALL && event->call.provider)
        call_tracker_testify(writer->tracker, event->call_id, &unasked);
}

static void write_entry(const Writer *writer, const Entry *entry)
{
    const Event *event = &entry->event;
    if (entry->type == ENTRY_TESTIMONY) {
        call_tracker_testify(writer->tracker, event->call_id, &entry->testimony);
    } else if (entry->type == ENTRY_CHANGE) {
        write_change(writer, event);
    } else if (entry->type == ENTRY_HARNESS) {
        change_profile(writer, &event->start);
    } else if (entry->requested_us) {
        write_timed_turn(writer, entry);
    } else if (writer->has_receipts) {
        trace_series_add(writer->series, event);
    } else {
        write_tracked_event(writer, event);
    }
    if (event->kind == EVENT_TOOL_RESULT)
        call_tracker_settle(writer->tracker, event->call_id);
}

static int compare_times(gconstpointer left, gconstpointer right)
{
    gint64 first = (*(Entry *const *)left)->time_us;
    gint64 second = (*(Entry *const *)right)->time_us;
    return (first > second) - (first < second);
}

void transcript_each_event(const Transcript *transcript,
                           void (*visit)(const Event *event, gint64 time_us, void *data),
                           void *data)
{
    ARRAY_EACH (const Entry, entry, transcript->entries) {
        if (entry->type == ENTRY_EVENT)
            visit(&entry->event, entry->time_us, data);
    }
}

gint64 transcript_first_time(const Transcript *transcript)
{
    gint64 first_us = 0;
    ARRAY_EACH (const Entry, entry, transcript->entries) {
        if (entry->time_us && (!first_us || entry->time_us < first_us))
            first_us = entry->time_us;
    }
    return first_us;
}

/* An unknown folder must match nothing. */
static const char *known_folder(const char *folder)
{
    return folder && g_path_is_absolute(folder) ? folder : "/dev/null";
}

gboolean transcript_write(Transcript *transcript, const char *path, GPtrArray *warnings,
                          GError **error)
{
    TraceSeries *series = trace_series_new(path, NULL, error);
    if (!series)
        return FALSE;
    g_autoptr(GPtrArray) profiles = g_ptr_array_new_with_free_func((GDestroyNotify)profile_free);
    const Profile *profile = load_profile(profiles, transcript->start.harness, &transcript->start);
    Writer writer = {
        .profile = profile,
        .has_receipts = transcript->has_receipts,
        .folders = {.root = "/",
                    .home = known_folder(transcript->start.home),
                    .workspace = known_folder(transcript->start.workspace.path)},
        .series = series,
        .tracker = call_tracker_new(series, profile, NULL),
        .profiles = profiles,
    };
    /* The sort is stable. It puts the entries of subagents' files among the others. */
    g_ptr_array_sort(transcript->entries, compare_times);
    gint64 first_us = transcript_first_time(transcript);
    trace_series_set_time(series, first_us ? first_us : g_get_real_time());
    trace_series_add(series, &(Event){.kind = EVENT_START, .start = transcript->start});
    ARRAY_EACH (const Entry, entry, transcript->entries) {
        trace_series_set_time(series, MAX(entry->time_us, trace_series_time(series)));
        write_entry(&writer, entry);
        if (entry->event.kind == EVENT_WARNING)
            g_ptr_array_add(warnings, g_strdup(entry->event.warning.message));
    }
    call_tracker_close(writer.tracker);
    Event end = {.kind = EVENT_END, .end = transcript->end};
    if (!end.end.outcome)
        end.end = (EventEnd){.outcome = EVENT_OUTCOME_COMPLETED};
    trace_series_add(series, &end);
    return trace_series_close(series, error);
}
