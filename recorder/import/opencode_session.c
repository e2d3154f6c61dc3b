/* A call and its result are one part, with a status that says whether the tool ran. Questions are
 * not stored, so a call that ran may have been allowed or approved. */
#include "recorder/import/opencode_session.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "base/unified.h"

/* The errors of these are in OpenCode's words. Those of an MCP server's tool are in the server's.
 */
#define OWN_TOOLS                                                                                  \
    "\\A(bash|read|write|edit|multiedit|apply_patch|patch|glob|grep|list|lsp|webfetch|websearch|"  \
    "codesearch|task|skill|todoread|todowrite)\\z"
#define REJECTION "The user rejected permission"
#define TYPED_COMMAND "The following tool was executed by the user"
#define QUICKEST_PERSON_MS 250
#define END_OF_YEAR_9999_MS G_GINT64_CONSTANT(253402300799999)

typedef struct {
    gint64 time_ms;
    gint64 completed_ms; /* with its calls */
    gint64 called_ms;    /* when its last call came, or 0 */
    gboolean is_persons;
    const char *parent_id; /* these three are kept by the transcript */
    const char *directory;
    const char *agent;
    EventTurn turn;          /* owns its text and reasoning; the text may be a prompt */
    gboolean awaits_command; /* the person typed a command, which the next call holds */
    gboolean holds_command;  /* so it is no turn of the model's */
} Message;

struct OpencodeSession {
    Transcript *transcript;
    gint64 created_ms;
    Purpose purpose;
    GPtrArray *messages;
    GHashTable *by_id;
    GHashTable *call_ids;
};

static void message_free(gpointer data)
{
    g_autofree Message *message = data;
    g_free((char *)message->turn.text);
    g_free((char *)message->turn.reasoning);
}

static gint64 to_microseconds(gint64 time_ms)
{
    return CLAMP(time_ms, 0, END_OF_YEAR_9999_MS) * 1000;
}

static void set_time(Transcript *transcript, gint64 time_ms)
{
    transcript->time_us = to_microseconds(time_ms);
}

OpencodeSession *opencode_session_new(Transcript *transcript, gint64 created_ms, Purpose purpose)
{
    OpencodeSession *session = g_new(OpencodeSession, 1);
    *session = (OpencodeSession){
        .transcript = transcript,
        .created_ms = created_ms,
        .purpose = purpose,
        .messages = g_ptr_array_new_with_free_func(message_free),
        .by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .call_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return session;
}

static Message *find_message(OpencodeSession *session, const char *id)
{
    Message *message = g_hash_table_lookup(session->by_id, id);
    if (message)
        return message;
    message = g_new(Message, 1);
    *message = (Message){.time_ms = session->created_ms};
    g_ptr_array_add(session->messages, message);
    g_hash_table_insert(session->by_id, g_strdup(id), message);
    return message;
}

/* OpenCode's counts do not overlap. In a trace, input includes the cache, and output reasoning. */
static EventTokens read_tokens(const cJSON *counts)
{
    gint64 cached = transcript_read_part(counts, "cache.read");
    gint64 written = transcript_read_part(counts, "cache.write");
    gint64 reasoning = transcript_read_part(counts, "reasoning");
    return (EventTokens){
        .input = EVENT_INT(transcript_read_part(counts, "input") + cached + written),
        .output = EVENT_INT(transcript_read_part(counts, "output") + reasoning),
        .cached = EVENT_INT(cached),
        .cache_write = EVENT_INT(written),
        .reasoning = EVENT_INT(reasoning),
    };
}

gboolean opencode_session_add_message(OpencodeSession *session, const char *id, const cJSON *row)
{
    if (!json_text(row, "role"))
        return FALSE;
    Transcript *transcript = session->transcript;
    Message *message = find_message(session, id);
    message->time_ms = json_int(row, "time.created", session->created_ms);
    message->completed_ms = json_int(row, "time.completed", 0);
    message->is_persons = json_is(row, "role", "user");
    message->parent_id = transcript_keep(transcript, json_text(row, "parentID"));
    message->directory = transcript_keep(transcript, json_text(row, "path.cwd"));
    message->agent = transcript_keep(transcript, json_text(row, "agent"));
    EventTurn *turn = &message->turn;
    turn->model = transcript_keep(transcript, json_text(row, "modelID"));
    turn->purpose = json_true(row, "summary") ? PURPOSE_SIDE : session->purpose;
    turn->stop_reason = transcript_keep(transcript, json_text(row, "finish"));
    transcript_learn(transcript, &turn->error, json_text(row, "error.data.message"));
    transcript_learn(transcript, &turn->error, json_text(row, "error.name"));
    if (json_member(row, "tokens"))
        turn->tokens = read_tokens(json_member(row, "tokens"));
    return TRUE;
}

static void read_written(Transcript *transcript, const char *call_id, const cJSON *state)
{
    const char *path = json_text(state, "metadata.filepath");
    const char *content = json_text(state, "input.content");
    gboolean created = json_maybe(state, "metadata.exists") == MAYBE_FALSE;
    if (!path || !content)
        return;
    /* What an overwritten file held is not stored. */
    g_autoptr(GBytes) after = g_bytes_new_static(content, strlen(content));
    g_autofree char *diff = created ? unified_diff(path, NULL, after) : NULL;
    transcript_add_change(transcript, call_id, path,
                          created ? EVENT_CHANGE_CREATED : EVENT_CHANGE_MODIFIED, diff);
}

static void read_edited(Transcript *transcript, const char *call_id, const cJSON *state)
{
    const char *path = json_text(state, "metadata.filediff.file");
    gboolean created = json_is(state, "input.oldString", "");
    if (path)
        transcript_add_change(transcript, call_id, path,
                              created ? EVENT_CHANGE_CREATED : EVENT_CHANGE_MODIFIED,
                              json_text(state, "metadata.diff"));
}

static void read_patched(Transcript *transcript, const char *call_id, const cJSON *file)
{
    const char *path = json_text(file, "filePath");
    const char *moved_to = json_text(file, "movePath");
    EventChange change =
        json_is(file, "type", "add") ? EVENT_CHANGE_CREATED : EVENT_CHANGE_MODIFIED;
    if (moved_to || json_is(file, "type", "delete"))
        change = EVENT_CHANGE_DELETED;
    if (path)
        transcript_add_change(transcript, call_id, path, change, json_text(file, "patch"));
    if (moved_to)
        transcript_add_change(transcript, call_id, moved_to, EVENT_CHANGE_CREATED, NULL);
}

static void read_changes(Transcript *transcript, const char *call_id, const cJSON *part)
{
    const cJSON *state = json_member(part, "state");
    if (json_is(part, "tool", "write"))
        read_written(transcript, call_id, state);
    if (json_is(part, "tool", "edit"))
        read_edited(transcript, call_id, state);
    if (json_is(part, "tool", "apply_patch")) {
        JSON_EACH (file, json_get(state, "metadata.files"))
            read_patched(transcript, call_id, file);
    }
}

/* `opencode run` rejects every question, at once and in the words of a person's rejection. Either
 * it or a person can take up a session that the other began. */
static gboolean may_be_automatic_rejection(const Transcript *transcript, const cJSON *state)
{
    if (!pattern_match("\\A" REJECTION, json_text(state, "error")))
        return FALSE;
    double waited_ms = (double)json_int(state, "time.end", 0) - json_int(state, "time.start", 0);
    return g_strcmp0(transcript->start.frontend, "headless") == 0 || waited_ms < QUICKEST_PERSON_MS;
}

/* The profile's markers count only for a call that is watched, and never for one that ran. */
static void read_outcome(Transcript *transcript, const char *call_id, const cJSON *part)
{
    const cJSON *state = json_member(part, "state");
    gboolean failed = json_is(state, "status", "error");
    gboolean is_invalid = json_is(part, "tool", "invalid");
    if (!failed && !json_is(state, "status", "completed"))
        return;
    gint64 called_us = transcript->time_us;
    set_time(transcript, json_int(state, "time.end", 0));
    transcript->time_us = MAX(transcript->time_us, called_us);
    if (!failed && !is_invalid) {
        transcript_testify(transcript, call_id, &(Testimony){.claim = CLAIM_RAN});
        read_changes(transcript, call_id, part);
    } else if (is_invalid || (pattern_match(OWN_TOOLS, json_text(part, "tool")) &&
                              !may_be_automatic_rejection(transcript, state))) {
        transcript_testify(transcript, call_id, &(Testimony){.claim = CLAIM_WATCHED});
    }
    transcript_add_result(transcript, call_id, json_member(state, failed ? "error" : "output"),
                          failed || is_invalid ? MAYBE_TRUE : MAYBE_FALSE);
}

/* Some providers give the same id to a call in every turn. */
static char *name_call(OpencodeSession *session, const char *id, gint64 time_ms)
{
    if (g_hash_table_add(session->call_ids, g_strdup(id)))
        return g_strdup(id);
    return g_strdup_printf("%s@%" G_GINT64_FORMAT, id, time_ms);
}

static void read_call(OpencodeSession *session, Message *message, const cJSON *part)
{
    Transcript *transcript = session->transcript;
    gint64 time_ms = json_int(part, "state.time.start", message->time_ms);
    g_autofree char *call_id = name_call(session, json_text(part, "callID"), time_ms);
    const cJSON *input = json_get(part, "state.input");
    /* The tool `invalid` stands in for a call that cannot be made, and keeps only its name. */
    const char *wanted = json_is(part, "tool", "invalid") ? json_text(input, "tool") : NULL;
    message->called_ms = MAX(message->called_ms, time_ms);
    set_time(transcript, time_ms);
    Event *event =
        transcript_add_call(transcript, call_id, wanted ? wanted : json_text(part, "tool"),
                            wanted ? NULL : json_copy(input), message->directory);
    event->call.provider = json_true(part, "metadata.providerExecuted");
    read_outcome(transcript, call_id, part);
}

/* A `!` command meets no gate. It is stored as a call of the model's, in reply to a fixed text. */
static gboolean take_typed_command(const OpencodeSession *session, Message *message,
                                   const cJSON *part)
{
    const char *command = json_text(part, "state.input.command");
    Message *parent =
        message->parent_id ? g_hash_table_lookup(session->by_id, message->parent_id) : NULL;
    if (!command || !parent || !parent->awaits_command)
        return FALSE;
    g_autofree char *typed = g_strconcat("!", command, NULL);
    transcript_extend_turn(&parent->turn.text, typed);
    parent->awaits_command = FALSE;
    message->holds_command = TRUE;
    return TRUE;
}

static void read_text(Message *message, const cJSON *part)
{
    const char *text = json_text(part, "text");
    if (json_true(part, "synthetic"))
        message->awaits_command |= g_strcmp0(text, TYPED_COMMAND) == 0;
    else
        transcript_extend_turn(
            json_is(part, "type", "text") ? &message->turn.text : &message->turn.reasoning, text);
}

gboolean opencode_session_add_part(OpencodeSession *session, const char *message_id,
                                   const cJSON *part)
{
    gboolean is_call = json_is(part, "type", "tool");
    if (!json_text(part, "type") || (is_call && !json_text(part, "callID")))
        return FALSE;
    Message *message = find_message(session, message_id);
    if (json_is(part, "type", "text") || json_is(part, "type", "reasoning"))
        read_text(message, part);
    /* While a call is pending, the model has yet to send its arguments. */
    if (is_call && !json_is(part, "state.status", "pending") &&
        !take_typed_command(session, message, part))
        read_call(session, message, part);
    return TRUE;
}

static void add_turn(Transcript *transcript, Message *message)
{
    if (message->turn.purpose != PURPOSE_SIDE) {
        transcript_note_session(transcript, &transcript->session.mode, message->agent);
        transcript_note_session(transcript, &transcript->session.model, message->turn.model);
    }
    gint64 ended_ms = message->called_ms ? message->called_ms : message->completed_ms;
    EventTurn *turn =
        transcript_add_turn(transcript, NULL, message->turn.model, message->turn.purpose,
                            ended_ms ? transcript->time_us : 0);
    transcript_prolong_turn(turn, to_microseconds(ended_ms));
    turn->stop_reason = message->turn.stop_reason;
    turn->tokens = message->turn.tokens;
    turn->error = message->turn.error;
    transcript_extend_turn(&turn->text, message->turn.text);
    transcript_extend_turn(&turn->reasoning, message->turn.reasoning);
}

static int compare_times(gconstpointer left, gconstpointer right)
{
    gint64 first = (*(Message *const *)left)->time_ms;
    gint64 second = (*(Message *const *)right)->time_ms;
    return (first > second) - (first < second);
}

void opencode_session_close(OpencodeSession *session)
{
    Transcript *transcript = session->transcript;
    g_ptr_array_sort(session->messages, compare_times);
    ARRAY_EACH (Message, message, session->messages) {
        set_time(transcript, message->time_ms);
        if (message->is_persons && message->turn.text && session->purpose == PURPOSE_MAIN)
            transcript_add_prompt(transcript, message->turn.text);
        else if (!message->is_persons && !message->holds_command)
            add_turn(transcript, message);
    }
    g_hash_table_unref(session->by_id);
    g_hash_table_unref(session->call_ids);
    g_ptr_array_unref(session->messages);
    g_free(session);
}
