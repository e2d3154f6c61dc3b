/* Gemini CLI's sessions: ~/.gemini/tmp/PROJECT/chats/session-….jsonl, with each subagent's in a
 * file of its own in chats/SESSION/. Older releases wrote one document, session-….json.
 *
 * A message is written again, whole, each time that one of its calls moves on. The rows `$rewindTo`
 * and `$patch` edit what the model is shown from then on, and not what happened, so they are passed
 * over. Questions are not stored, so verdicts come from results alone. */
#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "recorder/import/gemini_workspace.h"
#include "recorder/import/transcript.h"

#define AFTER_HOOK_CONTEXT "(?s)\\A\\s*<hook_context>.*</hook_context>\\s*(.*)"
#define REPLY_TO_SUMMARY "Got it. Thanks for the additional context!"
#define REFERENCED_FILES "\n--- Content from referenced files ---"
#define TYPED_COMMAND "(?s)\\AI ran the following shell command:\\n```sh\\n(.*?)\\n```\\n"

typedef struct {
    char *text;
    gint64 time_us;
} Prompt;

typedef struct {
    const char *id; /* in the trace; this and the next are kept by the transcript */
    const char *first_time;
    gboolean has_result;
} Call;

typedef struct {
    Transcript *transcript;
    const char *path;
    const char *project_hash;
    Purpose purpose;
    GHashTable *messages; /* id to its EventTurn, or to NULL for the person's */
    GHashTable *calls;    /* stored id to the latest Call that had it */
    GHashTable *said;     /* the texts of the prompts so far */
    GPtrArray *waiting;   /* of Prompt: those since the model's last message */
    gint64 answered_us;   /* the time of the latest prompt or result */
} Reader;

static void prompt_free(gpointer data)
{
    g_autofree Prompt *prompt = data;
    g_free(prompt->text);
}

/* Rows are not in the order of their times. A row that has none keeps the time in force. */
static void set_time(Transcript *transcript, const char *time)
{
    gint64 before_us = transcript->time_us;
    transcript->time_us = 0;
    transcript_advance(transcript, time);
    if (!transcript->time_us)
        transcript->time_us = before_us;
}

static void learn_workspace(Transcript *transcript, char *path /* taken */)
{
    transcript_learn(transcript, &transcript->start.workspace.path, path);
    g_free(path);
}

static void read_header(Reader *reader, const cJSON *header)
{
    Transcript *transcript = reader->transcript;
    const char *hash = json_text(header, "projectHash");
    transcript_learn(transcript, &transcript->start.session_id, json_text(header, "sessionId"));
    transcript_learn(transcript, &reader->project_hash, hash);
    if (json_is(header, "kind", "subagent"))
        reader->purpose = PURPOSE_SUBAGENT;
    learn_workspace(transcript, gemini_workspace_from_store(hash, reader->path));
    learn_workspace(transcript,
                    gemini_workspace_from_paths(hash, json_member(header, "directories")));
}

/* Content is a text, one part, or a list of either. */
static const cJSON *first_part(const cJSON *content)
{
    return cJSON_IsArray(content) ? json_first(content) : content;
}

static const cJSON *next_part(const cJSON *content, const cJSON *part)
{
    return part == content ? NULL : part->next;
}

static const char *part_text(const cJSON *part)
{
    return cJSON_IsString(part) ? part->valuestring : json_text(part, "text");
}

/* The person's words in a message of theirs, or NULL. */
static char *find_prompt(const cJSON *message)
{
    const cJSON *shown = json_member(message, "displayContent");
    const cJSON *content = shown ? shown : json_member(message, "content");
    g_autoptr(GString) said = g_string_new(NULL);
    for (const cJSON *part = first_part(content); part; part = next_part(content, part)) {
        const char *text = part_text(part);
        if (json_member(part, "functionResponse"))
            return NULL;
        if (!text || transcript_is_note(&gemini_cli_reader, text))
            continue;
        if (g_str_has_prefix(text, REFERENCED_FILES))
            break;
        g_autofree char *rest = pattern_capture(AFTER_HOOK_CONTEXT, text);
        g_string_append(said, rest ? rest : text);
    }
    g_autofree char *command = pattern_capture(TYPED_COMMAND, said->str);
    if (command)
        return g_strconcat("!", command, NULL);
    return said->len ? g_strdup(said->str) : NULL;
}

/* To shorten a conversation the harness writes what it keeps of it again, under new ids and times.
 * Only the model's messages show that they are such copies, so a prompt waits for the next one. */
static void add_waiting_prompts(Reader *reader, gboolean before_copy)
{
    ARRAY_EACH (const Prompt, prompt, reader->waiting) {
        gboolean is_new = g_hash_table_add(reader->said, g_strdup(prompt->text));
        reader->transcript->time_us = prompt->time_us;
        if (is_new || !before_copy)
            transcript_add_prompt(reader->transcript, prompt->text);
    }
    g_ptr_array_set_size(reader->waiting, 0);
}

/* The harness, not the tool, chooses between the keys `output` and `error`. */
static void add_result(Transcript *transcript, Call *call, const cJSON *response,
                       gboolean succeeded)
{
    const cJSON *error = succeeded ? NULL : json_member(response, "error");
    call->has_result = TRUE;
    transcript_add_result(transcript, call->id, error ? error : json_member(response, "output"),
                          error ? MAYBE_TRUE : MAYBE_FALSE);
}

/* The call with that id, if its result is yet to be read. */
static Call *find_open_call(const Reader *reader, const char *id)
{
    Call *call = id ? g_hash_table_lookup(reader->calls, id) : NULL;
    return call && !call->has_result ? call : NULL;
}

static void read_user(Reader *reader, const cJSON *message)
{
    Transcript *transcript = reader->transcript;
    const cJSON *content = json_member(message, "content");
    set_time(transcript, json_text(message, "timestamp"));
    reader->answered_us = transcript->time_us;
    if (!transcript->start.workspace.path)
        learn_workspace(transcript, gemini_workspace_from_context(part_text(first_part(content))));
    /* Under an editor a rejected call stays "scheduled", and its result is only here. */
    for (const cJSON *part = first_part(content); part; part = next_part(content, part)) {
        Call *call = find_open_call(reader, json_text(part, "functionResponse.id"));
        if (call)
            add_result(transcript, call, json_get(part, "functionResponse.response"), FALSE);
    }
    if (reader->purpose == PURPOSE_SUBAGENT)
        return;
    Prompt prompt = {find_prompt(message), transcript->time_us};
    if (prompt.text)
        g_ptr_array_add(reader->waiting, g_memdup2(&prompt, sizeof prompt));
}

static void read_change(Transcript *transcript, const char *call_id, const cJSON *record)
{
    const cJSON *shown = json_member(record, "resultDisplay");
    const char *diff = json_text(shown, "fileDiff");
    const char *path = json_text(shown, "filePath");
    gboolean created =
        json_true(shown, "isNewFile") ||
        pattern_match("\\A(Successfully created|Created new file)",
                      json_text(record, "result.0.functionResponse.response.output"));
    path = path ? path : json_text(record, "args.file_path");
    if (diff && path)
        transcript_add_change(transcript, call_id, path,
                              created ? EVENT_CHANGE_CREATED : EVENT_CHANGE_MODIFIED, diff);
}

/* In a session that was resumed, `result` may hold the responses to all the calls of the turn. */
static const cJSON *find_response(const cJSON *record)
{
    const cJSON *result = json_member(record, "result");
    for (const cJSON *part = first_part(result); part; part = next_part(result, part)) {
        if (json_is(part, "functionResponse.id", json_text(record, "id")))
            return json_get(part, "functionResponse.response");
    }
    return NULL;
}

static void read_outcome(Reader *reader, const cJSON *record)
{
    Transcript *transcript = reader->transcript;
    Call *call = find_open_call(reader, json_text(record, "id"));
    const cJSON *response = call ? find_response(record) : NULL;
    gboolean succeeded = json_is(record, "status", "success");
    if (!response || json_is(record, "status", "scheduled"))
        return;
    transcript_advance(transcript, json_text(record, "timestamp"));
    reader->answered_us = MAX(reader->answered_us, transcript->time_us);
    if (succeeded)
        read_change(transcript, call->id, record);
    add_result(transcript, call, response, succeeded);
}

/* If the model uses an id again, the earlier call's record is scheduled anew with other arguments.
 */
static void read_call(Reader *reader, const cJSON *record)
{
    Transcript *transcript = reader->transcript;
    const char *id = json_text(record, "id");
    const char *time = json_text(record, "timestamp");
    const cJSON *arguments = json_member(record, "args");
    const Call *earlier = id ? g_hash_table_lookup(reader->calls, id) : NULL;
    gboolean reuses_id = earlier && json_is(record, "status", "scheduled") &&
                         g_strcmp0(time, earlier->first_time) != 0;
    if (!id || (earlier && !reuses_id))
        return;
    if (reuses_id)
        transcript_advance(transcript, time);
    if (!transcript->start.workspace.path)
        learn_workspace(transcript, gemini_workspace_from_paths(reader->project_hash, arguments));
    g_autofree char *unique = g_strconcat(id, reuses_id ? "@" : NULL, time, NULL);
    const Event *event = transcript_add_call(transcript, unique, json_text(record, "name"),
                                             json_copy(arguments), NULL);
    Call call = {.id = event->call_id, .first_time = transcript_keep(transcript, time)};
    g_hash_table_insert(reader->calls, g_strdup(id), g_memdup2(&call, sizeof call));
}

/* In a trace, input includes what the provider's own tools brought in, and output reasoning. */
static EventTokens read_tokens(const cJSON *counts)
{
    return (EventTokens){
        .input =
            EVENT_INT(transcript_read_part(counts, "input") + transcript_read_part(counts, "tool")),
        .output = EVENT_INT(transcript_read_part(counts, "output") +
                            transcript_read_part(counts, "thoughts")),
        .cached = transcript_read_count(counts, "cached"),
        .reasoning = transcript_read_count(counts, "thoughts"),
    };
}

static EventTurn *add_turn(const Reader *reader, const cJSON *message)
{
    Transcript *transcript = reader->transcript;
    const char *model = json_text(message, "model");
    const cJSON *content = json_member(message, "content");
    transcript_note_session(transcript, &transcript->session.model, model);
    EventTurn *turn =
        transcript_add_turn(transcript, "gemini", model, reader->purpose, reader->answered_us);
    for (const cJSON *part = first_part(content); part; part = next_part(content, part)) {
        if (!json_true(part, "thought"))
            transcript_extend_turn(&turn->text, part_text(part));
    }
    JSON_EACH (thought, json_member(message, "thoughts")) {
        transcript_extend_turn(&turn->reasoning, json_text(thought, "subject"));
        transcript_extend_turn(&turn->reasoning, json_text(thought, "description"));
    }
    return turn;
}

/* Calls get the time of their message: their own `timestamp` changes when they end. */
static void read_reply(Reader *reader, const char *id, const cJSON *message)
{
    const cJSON *calls = json_member(message, "toolCalls");
    /* What the harness says in the model's name, as filler or as a copy, has parts and no model. */
    gboolean is_made_up =
        !calls && !json_text(message, "model") && cJSON_IsArray(json_member(message, "content"));
    /* A summary of the conversation is written in the person's name. */
    if (is_made_up && reader->waiting->len && json_is(message, "content.0.text", REPLY_TO_SUMMARY))
        g_ptr_array_remove_index(reader->waiting, reader->waiting->len - 1);
    add_waiting_prompts(reader, is_made_up);
    if (is_made_up)
        return;
    set_time(reader->transcript, json_text(message, "timestamp"));
    EventTurn *turn = g_hash_table_lookup(reader->messages, id);
    if (!turn) {
        turn = add_turn(reader, message);
        g_hash_table_insert(reader->messages, g_strdup(id), turn);
    }
    if (cJSON_IsObject(json_member(message, "tokens")))
        turn->tokens = read_tokens(json_member(message, "tokens"));
    gint64 message_us = reader->transcript->time_us;
    JSON_EACH (record, calls) {
        read_call(reader, record);
        read_outcome(reader, record);
        reader->transcript->time_us = message_us;
    }
}

static void read_message(Reader *reader, const cJSON *message)
{
    const char *id = json_text(message, "id");
    if (!id)
        return;
    if (json_is(message, "type", "gemini")) {
        read_reply(reader, id, message);
    } else if (json_is(message, "type", "user") && !g_hash_table_contains(reader->messages, id)) {
        g_hash_table_insert(reader->messages, g_strdup(id), NULL);
        read_user(reader, message);
    }
}

/* The messages of a whole document, or of a row that sets them all. */
static const cJSON *listed_messages(const cJSON *row)
{
    return json_get(row, json_text(row, "projectHash") ? "messages" : "$set.messages");
}

static void read_row(Reader *reader, const cJSON *row)
{
    if (json_text(row, "projectHash"))
        read_header(reader, row);
    read_message(reader, row);
    JSON_EACH (message, listed_messages(row))
        read_message(reader, message);
}

static void read_transcript(Transcript *transcript, Rows *rows, const char *path)
{
    g_autoptr(GHashTable) messages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) calls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) said = g_hash_table_new_similar(messages);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new_with_free_func(prompt_free);
    Reader reader = {.transcript = transcript,
                     .path = path,
                     .purpose = PURPOSE_MAIN,
                     .messages = messages,
                     .calls = calls,
                     .said = said,
                     .waiting = waiting};
    for (cJSON *row; (row = rows_next(rows)); cJSON_Delete(row))
        read_row(&reader, row);
    add_waiting_prompts(&reader, FALSE);
    transcript_note_problem(transcript, rows);
}

static gboolean is_conversation(const cJSON *message)
{
    if (!json_text(message, "id") || !json_text(message, "timestamp"))
        return FALSE;
    g_autofree char *prompt = json_is(message, "type", "user") ? find_prompt(message) : NULL;
    return prompt || json_is(message, "type", "gemini");
}

/* Every start leaves a file with a header, but it is no session until something is said. */
static gboolean recognises(const cJSON *row)
{
    JSON_EACH (message, listed_messages(row)) {
        if (is_conversation(message))
            return TRUE;
    }
    return is_conversation(row);
}

const TranscriptReader gemini_cli_reader = {
    .harness = "gemini-cli",
    .recognises = recognises,
    .read = read_transcript,
    .home_pattern = "(?:\\A|temporary directory is: )(/[^\"\\\\\\n]{1,255}?)/\\.gemini/tmp/",
};
