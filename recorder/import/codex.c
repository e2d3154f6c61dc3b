/* Codex's rollouts: ~/.codex/sessions/YYYY/MM/DD/rollout-….jsonl. Its `response_item` rows are the
 * items of the Responses API. Questions are not stored, so verdicts come from results alone. */
#include <string.h>

#include "base/pattern.h"
#include "base/unified.h"
#include "recorder/import/codex_history.h"
#include "wire/mcp.h"
#include "wire/responses_item.h"

#define TIME_ORDERED_ID "\\A[0-9a-f]{8}-[0-9a-f]{4}-7"

typedef struct {
    Transcript *transcript;
    Purpose purpose;
    EventTurn *turn;     /* the latest */
    gboolean counted;    /* its tokens were read */
    gboolean answered;   /* a result or prompt has come since, so the next item begins a turn */
    gint64 answered_us;  /* when the latest did */
    gint64 total_tokens; /* of the session, as last reported */
    gboolean is_copy;    /* the file begins with a copy of its parent's rows, under new times */
    gboolean inherited;  /* the rows in hand are of that copy */
    const char *call_id; /* of the latest call */
    const char *provider_call_id; /* of the latest that the provider ran */
    GHashTable *call_ids;
    GHashTable *declined; /* the ids of the calls that did not pass the gate */
} Reader;

typedef void Handler(Reader *reader, const cJSON *payload);

static const char *frontend_of(const cJSON *meta)
{
    return json_is(meta, "source", "exec") ? "headless" : NULL;
}

/* Only the first is this session's. The others come with the history of a fork. */
static void read_meta(Reader *reader, const cJSON *meta)
{
    Transcript *transcript = reader->transcript;
    EventStart *start = &transcript->start;
    if (start->session_id)
        return;
    if (json_get(meta, "source.subagent"))
        reader->purpose = json_is(meta, "source.subagent.other", "guardian") ? PURPOSE_REVIEWER
                                                                             : PURPOSE_SUBAGENT;
    reader->is_copy =
        json_text(meta, "forked_from_id") && !json_get(meta, "history_base.thread_id");
    transcript_learn(transcript, &start->frontend, frontend_of(meta));
    transcript_learn(transcript, &start->version, json_text(meta, "cli_version"));
    transcript_learn(transcript, &start->session_id, json_text(meta, "id"));
    transcript_learn(transcript, &start->workspace.path, json_text(meta, "cwd"));
    transcript_learn(transcript, &start->workspace.commit, json_text(meta, "git.commit_hash"));
    transcript_learn(transcript, &start->workspace.branch, json_text(meta, "git.branch"));
}

static void read_context(Reader *reader, const cJSON *context)
{
    Transcript *transcript = reader->transcript;
    transcript->directory = transcript_keep(transcript, json_text(context, "cwd"));
    transcript_learn(transcript, &transcript->start.workspace.path, transcript->directory);
    transcript_note_session(transcript, &transcript->session.mode,
                            json_text(context, "approval_policy"));
    transcript_note_session(transcript, &transcript->session.sandbox,
                            json_text(context, "sandbox_policy.type"));
    transcript_note_session(transcript, &transcript->session.model, json_text(context, "model"));
}

/* The ids of sessions and tasks begin with the time at which they were made. */
static void read_task_start(Reader *reader, const cJSON *event)
{
    const char *id = json_text(event, "turn_id");
    reader->inherited = reader->is_copy && pattern_match(TIME_ORDERED_ID, id) &&
                        g_strcmp0(id, reader->transcript->start.session_id) < 0;
}

static void note_answer(Reader *reader)
{
    reader->answered = TRUE;
    reader->answered_us = reader->transcript->time_us;
}

static void begin_turn(Reader *reader, Purpose purpose, gint64 requested_us)
{
    Transcript *transcript = reader->transcript;
    reader->turn = transcript_add_turn(transcript, "responses", transcript->session.model, purpose,
                                       requested_us);
    reader->turn->inherited = reader->inherited;
    reader->counted = FALSE;
}

static EventTurn *current_turn(Reader *reader)
{
    if (!reader->turn || reader->answered || reader->counted)
        begin_turn(reader, reader->purpose, reader->answered_us);
    transcript_prolong_turn(reader->turn, reader->transcript->time_us);
    reader->answered = FALSE;
    return reader->turn;
}

static void read_message(Reader *reader, const cJSON *item)
{
    if (!json_is(item, "role", "assistant"))
        return;
    g_autofree char *text = mcp_content_text(json_member(item, "content"));
    transcript_extend_turn(&current_turn(reader)->text, text);
}

static void read_reasoning(Reader *reader, const cJSON *item)
{
    g_autofree char *text = mcp_content_text(json_member(item, "summary"));
    transcript_extend_turn(&current_turn(reader)->reasoning, text);
}

static cJSON *call_arguments(const cJSON *item)
{
    const char *text = json_text(item, "arguments");
    cJSON *parsed = text ? json_parse(text, strlen(text)) : NULL;
    static const char *const keys[] = {"arguments", "input", "action"};
    for (size_t i = 0; !parsed && i < G_N_ELEMENTS(keys); i++)
        parsed = json_copy(json_member(item, keys[i]));
    return parsed;
}

/* A call that the provider runs may be stored with no id. It gets the same one at every reading. */
static char *call_id_of(const Reader *reader, const cJSON *item)
{
    const char *id = json_text(item, json_text(item, "call_id") ? "call_id" : "id");
    if (id)
        return g_strdup(id);
    g_autofree char *printed = json_print(item);
    return g_strdup_printf("call-%" G_GINT64_FORMAT "-%08x", reader->transcript->time_us,
                           g_str_hash(printed));
}

static void read_provider_call(Reader *reader, const cJSON *item, const char *call_id,
                               const WireCall *call)
{
    reader->provider_call_id =
        transcript_add_provider_call(reader->transcript, call_id, call)->call_id;
    g_autoptr(WireResult) outcome = responses_item_read_outcome(item, call);
    if (outcome)
        transcript_add_provider_result(reader->transcript, call_id, outcome);
}

/* The API's own tools are named by the type of their items, as in a recording. */
static void read_call(Reader *reader, const cJSON *item)
{
    g_autofree char *call_id = call_id_of(reader, item);
    g_autofree char *built_in = pattern_capture("\\A(.*)_call\\z", json_text(item, "type"));
    const char *name = json_text(item, "name");
    current_turn(reader);
    g_autoptr(WireCall) call = responses_item_read_call(item);
    if (call && call->by_provider) {
        read_provider_call(reader, item, call_id, call);
        return;
    }
    Event *event = transcript_add_call(reader->transcript, call_id, name ? name : built_in,
                                       call_arguments(item), reader->transcript->directory);
    transcript_learn(reader->transcript, &event->call.tool_namespace, json_text(item, "namespace"));
    g_hash_table_add(reader->call_ids, g_strdup(call_id));
    reader->call_id = event->call_id;
}

static void read_output(Reader *reader, const cJSON *item)
{
    const char *call_id = json_text(item, "call_id");
    note_answer(reader);
    if (!call_id)
        return;
    if (pattern_match("(?m)^aborted by user", json_text(item, "output")))
        transcript_testify(reader->transcript, call_id,
                           &(Testimony){.claim = CLAIM_ASKED, .answer = ANSWER_REJECT});
    transcript_add_result(reader->transcript, call_id, json_member(item, "output"), MAYBE_UNKNOWN);
}

/* If the provider searched, the result is part of its reply, and names no call. */
static void read_found_tools(Reader *reader, const cJSON *item)
{
    if (!json_is(item, "execution", "server")) {
        read_output(reader, item);
        return;
    }
    g_autoptr(WireResult) result = responses_item_read_result(item);
    if (result && reader->provider_call_id)
        transcript_add_provider_result(reader->transcript, reader->provider_call_id, result);
}

/* The user messages among the response items also hold what the harness adds. These do not. */
static void read_prompt(Reader *reader, const cJSON *event)
{
    const cJSON *message = json_member(event, "message");
    g_autofree char *text = mcp_content_text(message ? message : json_member(event, "content"));
    note_answer(reader);
    transcript_add_prompt(reader->transcript, text);
}

static void read_change(Reader *reader, const char *call_id, const cJSON *change)
{
    const char *path = change->string;
    const char *content = json_text(change, "content");
    const char *moved_to = json_text(change, "move_path");
    gboolean added = json_is(change, "type", "add");
    g_autoptr(GBytes) bytes = g_bytes_new(content, content ? strlen(content) : 0);
    g_autofree char *diff = content ? unified_diff(path, added ? NULL : bytes, added ? bytes : NULL)
                                    : g_strdup(json_text(change, "unified_diff"));
    EventChange what = moved_to || json_is(change, "type", "delete") ? EVENT_CHANGE_DELETED
                                                                     : EVENT_CHANGE_MODIFIED;
    transcript_add_change(reader->transcript, call_id, path, added ? EVENT_CHANGE_CREATED : what,
                          diff);
    if (moved_to)
        transcript_add_change(reader->transcript, call_id, moved_to, EVENT_CHANGE_CREATED, NULL);
}

/* A patch inside a script has an id of its own, and belongs to the call that holds the script. */
static void read_changes(Reader *reader, const cJSON *event)
{
    const char *call_id = json_text(event, json_text(event, "call_id") ? "call_id" : "id");
    const cJSON *changes = json_member(event, "changes");
    if (!json_is(event, "status", "completed") && !json_true(event, "success"))
        return;
    if (!call_id || !g_hash_table_contains(reader->call_ids, call_id))
        call_id = reader->call_id;
    JSON_EACH (change, cJSON_IsObject(changes) ? changes : NULL)
        read_change(reader, call_id, change);
}

/* The latest counts are repeated with other news, and then the total stays as it was. Counts that
 * follow no reply are those of a request whose reply is not stored, as for a summary. */
static void read_usage(Reader *reader, const cJSON *event)
{
    const cJSON *usage = json_get(event, "info.last_token_usage");
    gint64 total = json_int(event, "info.total_token_usage.total_tokens", 0);
    gboolean is_repeat = total ? total == reader->total_tokens : reader->counted;
    if (!usage)
        return;
    reader->total_tokens = total;
    if (is_repeat || !reader->turn || (reader->counted && !json_int(usage, "input_tokens", 0)))
        return;
    if (reader->counted)
        begin_turn(reader, PURPOSE_SIDE, 0);
    reader->counted = TRUE;
    reader->answered_us = reader->transcript->time_us;
    reader->turn->tokens = (EventTokens){
        .input = transcript_read_count(usage, "input_tokens"),
        .output = transcript_read_count(usage, "output_tokens"),
        .cached = transcript_read_count(usage, "cached_input_tokens"),
        .cache_write = transcript_read_count(usage, "cache_write_input_tokens"),
        .reasoning = transcript_read_count(usage, "reasoning_output_tokens"),
    };
}

static void read_turn_end(Reader *reader, const cJSON *event)
{
    Transcript *transcript = reader->transcript;
    gboolean aborted = json_is(event, "type", "turn_aborted");
    note_answer(reader);
    transcript->end.outcome = aborted ? EVENT_OUTCOME_INTERRUPTED : EVENT_OUTCOME_COMPLETED;
    transcript->end.reason =
        transcript_keep(transcript, json_text(event, aborted ? "reason" : "error.message"));
}

/* By the type of a row, of its payload or, for a completed item, of that item. */
static const struct {
    const char *type;
    Handler *read;
} handlers[] = {
    {"session_meta", read_meta},
    {"turn_context", read_context},
    {"message", read_message},
    {"reasoning", read_reasoning},
    {"function_call", read_call},
    {"custom_tool_call", read_call},
    {"local_shell_call", read_call},
    {"web_search_call", read_call},
    {"tool_search_call", read_call},
    {"image_generation_call", read_call},
    {"tool_search_output", read_found_tools},
    {"function_call_output", read_output},
    {"custom_tool_call_output", read_output},
    {"user_message", read_prompt},
    {"UserMessage", read_prompt},
    {"patch_apply_end", read_changes},
    {"FileChange", read_changes},
    {"token_count", read_usage},
    {"task_started", read_task_start},
    {"task_complete", read_turn_end},
    {"turn_aborted", read_turn_end},
};

static void read_row(Reader *reader, const cJSON *row)
{
    const cJSON *payload = json_member(row, "payload");
    if (json_is(payload, "type", "item_completed"))
        payload = json_member(payload, "item");
    if (json_is(payload, "status", "declined") && json_text(payload, "id"))
        g_hash_table_add(reader->declined, g_strdup(json_text(payload, "id")));
    transcript_advance(reader->transcript, json_text(row, "timestamp"));
    for (size_t i = 0; i < G_N_ELEMENTS(handlers); i++) {
        if (json_is(row, "type", handlers[i].type) || json_is(payload, "type", handlers[i].type))
            handlers[i].read(reader, payload);
    }
}

/* The words of a refusal mean one thing where a person can be asked and another where nobody can,
 * and a fork need not run as its base did. */
static void read_base(Reader *reader, const CodexBase *base)
{
    Transcript *transcript = reader->transcript;
    const cJSON *meta = json_member(base->first_row, "payload");
    gint64 ordinal = json_int(base->first_row, "ordinal", 0);
    transcript_advance(transcript, json_text(base->first_row, "timestamp"));
    transcript_note_harness(transcript, json_text(meta, "cli_version"), frontend_of(meta));
    while (ordinal < base->end_ordinal) {
        g_autoptr(cJSON) row = rows_next(base->rows);
        gint64 next = json_int(row, "ordinal", -1);
        if (next < 0 && ordinal + 1 < base->end_ordinal) {
            g_autofree char *warning =
                g_strdup_printf("%s: ends before the point at which it was forked", base->path);
            transcript_add_warning(transcript, warning);
        }
        if (next < 0 || next >= base->end_ordinal)
            break;
        ordinal = next;
        read_row(reader, row);
    }
    transcript_note_problem(transcript, base->rows);
}

static void read_history(Reader *reader, Rows *rows, const char *path)
{
    Transcript *transcript = reader->transcript;
    g_autoptr(cJSON) first_row = rows_next(rows);
    const cJSON *meta = json_member(first_row, "payload");
    rows_rewind(rows);
    if (!json_get(meta, "history_base.thread_id"))
        return;
    read_meta(reader, meta);
    g_autoptr(GPtrArray) bases = codex_history_open(transcript, path, meta);
    for (guint i = bases->len; i-- > 0;)
        read_base(reader, bases->pdata[i]);
    transcript_note_harness(transcript, transcript->start.version, transcript->start.frontend);
}

static void read_transcript(Transcript *transcript, Rows *rows, const char *path)
{
    g_autoptr(GHashTable) call_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) declined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reader reader = {.transcript = transcript,
                     .purpose = PURPOSE_MAIN,
                     .call_ids = call_ids,
                     .declined = declined};
    if (!transcript->is_slice)
        read_history(&reader, rows, path);
    for (cJSON *row; (row = rows_next(rows)); cJSON_Delete(row))
        read_row(&reader, row);
    /* A command that is stopped while it runs has the result of a rejected one, but is not
     * declined. The row that says so comes before or after the result. */
    transcript_confirm(transcript, declined);
    transcript_note_problem(transcript, rows);
}

static gboolean recognises(const cJSON *row)
{
    return json_member(row, "payload") &&
           (json_is(row, "type", "session_meta") || json_is(row, "type", "response_item"));
}

const TranscriptReader codex_reader = {
    .harness = "codex",
    .recognises = recognises,
    .read = read_transcript,
    .home_pattern =
        "(?:\\A|`|file: )(/[^`\"\\\\\\n()]{1,255}?)/\\.codex/(skills/\\.system|\\w*sessions/)",
};
