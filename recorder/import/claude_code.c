/* Claude Code's transcripts: ~/.claude/projects/PROJECT/SESSION.jsonl, with its subagents' below
 * SESSION/subagents/. A reply is spread over rows, one for each block, that share a message id. */
#include <string.h>

#include "base/pattern.h"
#include "base/unified.h"
#include "recorder/import/locate.h"
#include "recorder/import/transcript.h"
#include "trace/event_text.h"
#include "wire/mcp.h"
#include "wire/messages_block.h"

/* The tags of what the harness stores in the person's name. */
#define OWN_TAGS "\\A<(local-command-|bash-std|task-notification|system-reminder)"
#define STOPPED "\\A(The user doesn't want to|Permission for this tool use was denied)"
#define CANCELLED "\\AThe user doesn't want to take this action right now"
#define TYPED_COMMAND                                                                              \
    "<bash-input>(?<shell>.*)</bash-input>|"                                                       \
    "<command-name>(?<name>.*?)</command-name>(.*<command-args>(?<args>.*)</command-args>)?"

typedef struct {
    Transcript *transcript;
    GHashTable *turns;    /* message id to its EventTurn */
    GHashTable *seen;     /* row ids: a resumed session repeats rows */
    GHashTable *edits;    /* call id to the arguments of a tool that changes a file; borrowed */
    GHashTable *called;   /* the id of each call so far to the name of its tool; borrowed */
    GHashTable *returned; /* the ids of those with a result */
    cJSON *progress;      /* subagents' rows that came inside `progress` rows */
    cJSON *started;       /* the id of each call that runs, to the time at which it began to */
    gint64 previous_us;   /* the time of the row before this one, or 0 */
    gboolean is_stopped;  /* the person has stopped a call of the latest turn */
} Reader;

/* By the `reasonType` of a decision. */
static const struct {
    const char *reason;
    Decider decider;
} deciders[] = {
    {"rule", DECIDER_RULE},           {"mode", DECIDER_MODE},           {"hook", DECIDER_HOOK},
    {"classifier", DECIDER_REVIEWER}, {"safetyCheck", DECIDER_BUILTIN},
};

static Decider find_decider(const cJSON *decision)
{
    if (json_is(decision, "source", "hook"))
        return DECIDER_HOOK;
    for (size_t i = 0; i < G_N_ELEMENTS(deciders); i++) {
        if (json_is(decision, "reasonType", deciders[i].reason))
            return deciders[i].decider;
    }
    return json_text(decision, "ruleSource") ? DECIDER_RULE : DECIDER_NONE;
}

/* A `source` of user_… is also given to what the user's own rules decide, but then with a
 * `reasonType`. Such a call is left to the markers in its result. */
static Answer find_answer(const cJSON *row)
{
    const cJSON *decision = json_member(row, "permissionDecision");
    const char *scope = json_text(decision, "grantScope");
    const char *source = json_text(decision, "reasonType") ? NULL : json_text(decision, "source");
    if (json_true(row, "toolDenialByPerson") || g_strcmp0(source, "user_reject") == 0)
        return ANSWER_REJECT;
    if (g_strcmp0(source, "user_permanent") == 0)
        return ANSWER_APPROVE_ALWAYS;
    if (g_strcmp0(source, "user_temporary") == 0)
        return !scope || strcmp(scope, "once") == 0 ? ANSWER_APPROVE : ANSWER_APPROVE_ALWAYS;
    return ANSWER_NONE;
}

static void read_decision(const Reader *reader, const cJSON *row, const char *call_id)
{
    Transcript *transcript = reader->transcript;
    g_autoptr(cJSON) started = cJSON_DetachItemFromObjectCaseSensitive(reader->started, call_id);
    gint64 decided_us = event_parse_time_us(cJSON_GetStringValue(started));
    const cJSON *decision = json_member(row, "permissionDecision");
    Decider by = find_decider(decision);
    Testimony asked = {.claim = CLAIM_ASKED, .answer = find_answer(row), .decided_us = decided_us};
    if (asked.answer != ANSWER_NONE) {
        transcript_testify(transcript, call_id, &asked);
        return;
    }
    if (!json_is(decision, "source", "config") && !json_is(decision, "source", "hook"))
        return;
    if (json_is(decision, "decision", "reject"))
        transcript_testify(transcript, call_id,
                           &(Testimony){.claim = CLAIM_REFUSED, .decider = by});
    if (json_is(decision, "decision", "accept")) {
        transcript_testify(transcript, call_id,
                           &(Testimony){.claim = CLAIM_UNASKED, .decider = by});
        transcript_testify(transcript, call_id,
                           &(Testimony){.claim = CLAIM_RAN, .decided_us = decided_us});
    }
}

static char *diff_of_new(const char *path, const char *content)
{
    g_autoptr(GBytes) after = g_bytes_new(content, content ? strlen(content) : 0);
    return unified_diff(path, NULL, after);
}

static char *diff_of(const char *path, const cJSON *outcome)
{
    if (json_is(outcome, "type", "create"))
        return diff_of_new(path, json_text(outcome, "content"));
    GString *diff = g_string_new(NULL);
    g_string_printf(diff, "--- %s\n+++ %s\n", path, path);
    JSON_EACH (hunk, json_member(outcome, "structuredPatch")) {
        g_auto(GStrv) lines = json_strv(json_member(hunk, "lines"));
        g_autofree char *joined = g_strjoinv("\n", lines);
        g_string_append_printf(
            diff, "@@ -%d,%d +%d,%d @@\n%s\n", (int)json_int(hunk, "oldStart", 0),
            (int)json_int(hunk, "oldLines", 0), (int)json_int(hunk, "newStart", 0),
            (int)json_int(hunk, "newLines", 0), joined);
    }
    return g_string_free(diff, FALSE);
}

/* A subagent's rows do not describe the change, so it is taken from the call that succeeded. */
static void infer_change(const Reader *reader, const char *call_id, const cJSON *block)
{
    const cJSON *arguments = g_hash_table_lookup(reader->edits, call_id);
    const char *path = json_text(arguments, "file_path");
    if (!path || json_true(block, "is_error"))
        return;
    gboolean created = pattern_match("\\AFile created", json_text(block, "content"));
    g_autofree char *diff = created ? diff_of_new(path, json_text(arguments, "content")) : NULL;
    transcript_add_change(reader->transcript, call_id, path,
                          created ? EVENT_CHANGE_CREATED : EVENT_CHANGE_MODIFIED, diff);
}

/* Once the person has stopped one call of a turn, the others get these words too, whatever the gate
 * would have said. So they are a rejection only for the first. An MCP tool could forge them. */
static void read_cancellation(Reader *reader, const cJSON *row, const cJSON *block)
{
    const char *call_id = json_text(block, "tool_use_id");
    const char *tool = g_hash_table_lookup(reader->called, call_id);
    if (!json_true(block, "is_error"))
        return;
    g_autofree char *text = mcp_content_text(json_member(block, "content"));
    if (!reader->is_stopped && pattern_match(CANCELLED, text) && !pattern_match("\\Amcp__", tool) &&
        !json_member(row, "permissionDecision"))
        transcript_testify(reader->transcript, call_id,
                           &(Testimony){.claim = CLAIM_ASKED, .answer = ANSWER_REJECT});
    reader->is_stopped |= pattern_match(STOPPED, text);
}

static void read_result(Reader *reader, const cJSON *row, const cJSON *block)
{
    Transcript *transcript = reader->transcript;
    const char *call_id = json_text(block, "tool_use_id");
    const cJSON *outcome = json_member(row, "toolUseResult");
    const char *path = json_text(outcome, "filePath");
    if (!call_id)
        return;
    g_hash_table_add(reader->returned, g_strdup(call_id));
    /* What the row says beside its message belongs to its one result. */
    if (!json_get(row, "message.content.1.tool_use_id"))
        read_decision(reader, row, call_id);
    read_cancellation(reader, row, block);
    if (path && json_member(outcome, "structuredPatch")) {
        g_autofree char *diff = diff_of(path, outcome);
        transcript_add_change(transcript, call_id, path,
                              json_is(outcome, "type", "create") ? EVENT_CHANGE_CREATED
                                                                 : EVENT_CHANGE_MODIFIED,
                              diff);
    } else {
        infer_change(reader, call_id, block);
    }
    transcript_add_result(transcript, call_id, json_member(block, "content"),
                          json_true(block, "is_error") ? MAYBE_TRUE : MAYBE_FALSE);
}

/* A slash command or a `!` command is stored in tags. Returns it as it was typed, or NULL. */
static char *typed_command(const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(TYPED_COMMAND, G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (*text != '<' || !g_regex_match(regex, text, 0, &match))
        return NULL;
    return g_strstrip(g_match_info_expand_references(
        match, g_str_has_prefix(text, "<bash") ? "!\\g<shell>" : "\\g<name> \\g<args>", NULL));
}

static gboolean is_note(const char *text)
{
    return pattern_match(OWN_TAGS, text) || transcript_is_note(&claude_code_reader, text);
}

static void read_prompt(Transcript *transcript, const cJSON *content)
{
    g_autoptr(cJSON) said = cJSON_IsArray(content) ? cJSON_CreateArray() : json_copy(content);
    JSON_EACH (block, cJSON_IsArray(content) ? content : NULL) {
        if (!is_note(json_text(block, "text")))
            cJSON_AddItemToArray(said, json_copy(block));
    }
    g_autofree char *text = mcp_content_text(said);
    g_autofree char *command = typed_command(text);
    if (*text && !is_note(text))
        transcript_add_prompt(transcript, command ? command : text);
}

static void read_user(Reader *reader, const cJSON *row)
{
    const cJSON *content = json_get(row, "message.content");
    gboolean has_results = FALSE;
    JSON_EACH (block, content) {
        if (!json_is(block, "type", "tool_result"))
            continue;
        read_result(reader, row, block);
        has_results = TRUE;
    }
    if (!has_results && !json_true(row, "isSidechain") && !json_true(row, "isMeta") &&
        !json_true(row, "isCompactSummary"))
        read_prompt(reader->transcript, content);
}

/* Here `input_tokens` leaves out what was read from the cache or written to it. */
static void add_tokens(EventTokens *tokens, const cJSON *usage)
{
    gint64 cached = transcript_read_part(usage, "cache_read_input_tokens");
    gint64 written = transcript_read_part(usage, "cache_creation_input_tokens");
    tokens->input.value += transcript_read_part(usage, "input_tokens") + cached + written;
    tokens->output.value += transcript_read_part(usage, "output_tokens");
    tokens->cached.value += cached;
    tokens->cache_write.value += written;
    tokens->cache_write_1h.value +=
        transcript_read_part(usage, "cache_creation.ephemeral_1h_input_tokens");
}

/* If the provider sampled more than once, as to compact, only `iterations` has all that it counted.
 */
static EventTokens read_tokens(const cJSON *usage)
{
    /* Reasoning is not counted apart, so its key is left out. */
    static const cJSON no_keys = {.type = cJSON_Object};
    EventTokens tokens = {.stored = &no_keys,
                          .input.known = TRUE,
                          .output.known = json_member(usage, "output_tokens") != NULL,
                          .cached.known = TRUE,
                          .cache_write.known = TRUE};
    JSON_EACH (iteration, json_member(usage, "iterations"))
        add_tokens(&tokens, iteration);
    if (tokens.input.value + tokens.output.value == 0)
        add_tokens(&tokens, usage);
    tokens.cache_write_1h.known = tokens.cache_write_1h.value > 0;
    return tokens;
}

static EventTurn *find_turn(Reader *reader, const cJSON *row)
{
    Transcript *transcript = reader->transcript;
    const char *id = json_text(row, "message.id");
    const char *model = json_text(row, "message.model");
    gboolean aside = json_true(row, "isSidechain");
    EventTurn *turn = id ? g_hash_table_lookup(reader->turns, id) : NULL;
    if (turn)
        return turn;
    reader->is_stopped = FALSE;
    if (!aside)
        transcript_note_session(transcript, &transcript->session.model, model);
    turn = transcript_add_turn(transcript, "messages", model,
                               aside ? PURPOSE_SUBAGENT : PURPOSE_MAIN, reader->previous_us);
    if (id)
        g_hash_table_insert(reader->turns, g_strdup(id), turn);
    return turn;
}

static void read_call(const Reader *reader, const cJSON *row, const cJSON *block)
{
    const char *id = json_text(block, "id");
    const char *name = json_text(block, "name");
    const Event *event =
        transcript_add_call(reader->transcript, id, name, json_copy(json_member(block, "input")),
                            json_text(row, "cwd"));
    g_hash_table_insert(reader->called, g_strdup(id), (char *)event->call.name);
    if (pattern_match("\\A(Write|Edit|MultiEdit)\\z", name))
        g_hash_table_insert(reader->edits, g_strdup(id), (cJSON *)event->call.arguments);
}

static void read_provider_call(const Reader *reader, const cJSON *block)
{
    g_autoptr(WireCall) call = messages_block_read_call(block);
    const Event *event = transcript_add_provider_call(reader->transcript, call->id, call);
    g_hash_table_insert(reader->called, g_strdup(call->id), (char *)event->call.name);
}

static void read_provider_result(const Reader *reader, const cJSON *block)
{
    g_autoptr(WireResult) result = messages_block_read_provider_result(block);
    if (*result->call_id && g_hash_table_add(reader->returned, g_strdup(result->call_id)))
        transcript_add_provider_result(reader->transcript, result->call_id, result);
}

static void read_assistant(Reader *reader, const cJSON *row)
{
    const cJSON *message = json_member(row, "message");
    /* The harness writes failures of the API, and filler, as replies of a model of this name. */
    if (json_is(message, "model", "<synthetic>")) {
        if (json_true(row, "isApiErrorMessage")) {
            EventTurn *failed =
                transcript_add_turn(reader->transcript, "messages", NULL, PURPOSE_MAIN, 0);
            failed->error =
                transcript_keep(reader->transcript, json_text(message, "content.0.text"));
        }
        return;
    }
    EventTurn *turn = find_turn(reader, row);
    transcript_prolong_turn(turn, reader->transcript->time_us);
    transcript_learn(reader->transcript, &turn->stop_reason, json_text(message, "stop_reason"));
    if (json_member(message, "usage"))
        turn->tokens = read_tokens(json_member(message, "usage"));
    JSON_EACH (block, json_member(message, "content")) {
        transcript_extend_turn(&turn->text, json_text(block, "text"));
        transcript_extend_turn(&turn->reasoning, json_text(block, "thinking"));
        BlockKind kind = messages_block_classify(block, NULL);
        if (kind == BLOCK_CALL && json_text(block, "id"))
            read_call(reader, row, block);
        else if (kind == BLOCK_PROVIDER_CALL && json_text(block, "id"))
            read_provider_call(reader, block);
        else if (kind == BLOCK_PROVIDER_RESULT || kind == BLOCK_RESULT)
            read_provider_result(reader, block);
    }
}

/* Some releases repeat a subagent's calls and results in the session's own file. */
static void keep_progress(const Reader *reader, const cJSON *row)
{
    const cJSON *inner = json_get(row, "data.message");
    if (!cJSON_IsObject(inner))
        return;
    cJSON *kept = json_push_object(reader->progress);
    json_set_text(kept, "cwd", json_text(row, "cwd"));
    json_set_text(kept, "timestamp", json_text(row, "timestamp"));
    json_merge(kept, inner);
    json_set_bool(kept, "isSidechain", TRUE);
}

static gboolean has_new_id(const cJSON *row, const char *key, GHashTable *known)
{
    JSON_EACH (block, json_get(row, "message.content")) {
        if (json_text(block, key) && !g_hash_table_contains(known, json_text(block, key)))
            return TRUE;
    }
    return FALSE;
}

/* The subagents' own files say more, so this adds only what they lacked. A row need not have the
 * same id in both places. */
static void read_progress(Reader *reader)
{
    reader->previous_us = 0;
    JSON_EACH (row, reader->progress) {
        reader->transcript->time_us = 0;
        transcript_advance(reader->transcript, json_text(row, "timestamp"));
        gboolean has_result = has_new_id(row, "tool_use_id", reader->returned);
        if (has_new_id(row, "id", reader->called) ||
            (has_result && json_is(row, "type", "assistant")))
            read_assistant(reader, row);
        else if (has_result)
            read_user(reader, row);
    }
}

static void read_row(Reader *reader, const cJSON *row)
{
    Transcript *transcript = reader->transcript;
    const char *id = json_text(row, "uuid");
    if (json_is(row, "type", "call-started") && json_text(row, "toolUseId"))
        json_set_text(reader->started, json_text(row, "toolUseId"), json_text(row, "timestamp"));
    if (!id || !g_hash_table_add(reader->seen, g_strdup(id)))
        return;
    EventStart *start = &transcript->start;
    reader->previous_us = transcript->time_us;
    transcript_advance(transcript, json_text(row, "timestamp"));
    transcript_learn(transcript, &start->version, json_text(row, "version"));
    transcript_learn(transcript, &start->session_id, json_text(row, "sessionId"));
    transcript_learn(transcript, &start->workspace.path, json_text(row, "cwd"));
    if (!json_is(row, "gitBranch", "HEAD") && !json_is(row, "gitBranch", ""))
        transcript_learn(transcript, &start->workspace.branch, json_text(row, "gitBranch"));
    transcript_note_session(transcript, &transcript->session.mode,
                            json_text(row, "permissionMode"));
    if (json_is(row, "type", "user"))
        read_user(reader, row);
    else if (json_is(row, "type", "assistant"))
        read_assistant(reader, row);
    else if (json_is(row, "data.type", "agent_progress"))
        keep_progress(reader, row);
    else if (json_is(row, "attachment.type", "queued_command"))
        read_prompt(transcript, json_get(row, "attachment.prompt"));
}

static void read_rows(Reader *reader, Rows *rows)
{
    reader->transcript->time_us = 0;
    for (cJSON *row; (row = rows_next(rows)); cJSON_Delete(row))
        read_row(reader, row);
    transcript_note_problem(reader->transcript, rows);
}

static void read_subagent(Reader *reader, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Rows) rows = rows_open(path, &error);
    if (rows)
        read_rows(reader, rows);
    else
        transcript_add_warning(reader->transcript, error->message);
}

/* A renamed copy beside their folder finds them by the session's id. */
static GStrv find_subagents(const char *path, const char *session)
{
    g_auto(GStrv) by_name = locate_subagents(path);
    if (*by_name || !pattern_match("\\A[\\w-]+\\z", session))
        return g_steal_pointer(&by_name);
    g_autofree char *beside = g_path_get_dirname(path);
    g_autofree char *original = g_strdup_printf("%s/%s.jsonl", beside, session);
    return locate_subagents(original);
}

static void read_subagents(Reader *reader, const char *path)
{
    g_auto(GStrv) files = find_subagents(path, reader->transcript->start.session_id);
    for (char **file = files; *file; file++)
        read_subagent(reader, *file);
}

static void read_transcript(Transcript *transcript, Rows *rows, const char *path)
{
    g_autoptr(GHashTable) turns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) edits = g_hash_table_new_similar(seen);
    g_autoptr(GHashTable) called = g_hash_table_new_similar(seen);
    g_autoptr(GHashTable) returned = g_hash_table_new_similar(seen);
    g_autoptr(cJSON) progress = cJSON_CreateArray();
    g_autoptr(cJSON) started = cJSON_CreateObject();
    Reader reader = {transcript, turns, seen, edits, called, returned, progress, started, 0, FALSE};
    read_rows(&reader, rows);
    if (!transcript->is_slice)
        read_subagents(&reader, path);
    read_progress(&reader);
}

static gboolean recognises(const cJSON *row)
{
    return json_text(row, "sessionId") && json_text(row, "uuid");
}

const TranscriptReader claude_code_reader = {
    .harness = "claude-code",
    .recognises = recognises,
    .read = read_transcript,
    .home_pattern = "(?:\\A|[`\"])(/[^`\"\\\\\\n]{1,255}?)/\\.claude/projects/",
};
