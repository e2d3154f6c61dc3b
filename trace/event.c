/* One table of keys for each kind of event, and for each object within one, serves both the reader
 * and the writer. Keys are written in the order of their table. */
#include "trace/event.h"

#include <string.h>

#include "base/array.h"

typedef enum {
    TYPE_TEXT,
    TYPE_TEXTS,
    TYPE_FLAG,
    TYPE_MAYBE,
    TYPE_NONZERO, /* a gint64, with 0 for none */
    TYPE_COUNT,   /* a gint64 that is always there */
    TYPE_INT,
    TYPE_REAL,
    TYPE_WORD,
    TYPE_JSON,
    TYPE_OBJECT,         /* a struct that starts with `stored` */
    TYPE_OBJECT_OR_NULL, /* the same, but written as null when it is empty */
    TYPE_LIST,
} KeyType;

typedef struct Key {
    const char *name; /* NULL ends a table */
    KeyType type;
    size_t offset;
    size_t size;
    /* Whether an empty member is written all the same: as null, or as an empty list or object. It
     * is given the struct that `offset` counts from. NULL for never. */
    gboolean (*required)(const void *owner);
    const char *const *words;
    size_t word_offset;
    const struct Key *keys; /* of an object, or of a list's items */
    size_t item_size;
} Key;

struct EventStorage {
    Event event;
    Event as_read; /* shows the writer what has been changed since */
    cJSON *json;
    GPtrArray *lists; /* of GPtrArray; NULL until there is one */
};

static gboolean always(const void *owner)
{
    return TRUE;
}

static gboolean in_repository(const void *workspace)
{
    return ((const EventWorkspace *)workspace)->root != NULL;
}

static gboolean on_target(const void *event)
{
    return ((const Event *)event)->start.target != NULL;
}

/* A run on a target, or of `record`. */
static gboolean has_policy(const void *event)
{
    return on_target(event) || ((const Event *)event)->start.policy_files;
}

static gboolean is_proxied(const void *event)
{
    return g_strcmp0(((const Event *)event)->start.frontend, "proxy") == 0;
}

static gboolean is_replayed(const void *event)
{
    return ((const Event *)event)->start.replay_of != NULL;
}

static gboolean is_imported(const void *event)
{
    return ((const Event *)event)->start.imported_from != NULL;
}

static gboolean has_settings(const void *event)
{
    const EventSession *session = &((const Event *)event)->session;
    return session->mode || session->sandbox || session->model;
}

static gboolean has_exchange(const void *event)
{
    return ((const Event *)event)->exchange != 0;
}

/* The effect of a step that the script played, and not a live model. */
static gboolean was_played(const void *event)
{
    return ((const Event *)event)->call_id ||
           ((const Event *)event)->effect.before != MAYBE_UNKNOWN;
}

static gboolean has_api(const void *event)
{
    return ((const Event *)event)->turn.api != NULL;
}

/* A transcript names the API, but has no exchanges. */
static gboolean is_witnessed_turn(const void *event)
{
    return has_exchange(event) || !has_api(event);
}

static gboolean is_acp_call(const void *event)
{
    const EventCall *call = &((const Event *)event)->call;
    return call->title || call->tool_kind;
}

static gboolean calls_tool(const void *event)
{
    return g_strcmp0(((const Event *)event)->mcp.method, "tools/call") == 0;
}

static gboolean calls_no_tool(const void *event)
{
    return !calls_tool(event);
}

static gboolean is_answered(const void *event)
{
    return ((const Event *)event)->mcp.outcome == EVENT_MCP_ANSWERED;
}

static gboolean was_driven(const void *event)
{
    return ((const Event *)event)->end.harness_ms.known;
}

static gboolean has_verdict(const void *event)
{
    return ((const Event *)event)->step.verdict != VERDICT_UNKNOWN;
}

/* A key of the struct OWNER. What follows `member` is `required`, and then any other members. */
#define KEY(key, kind, member, ...)                                                                \
    {                                                                                              \
        key, TYPE_##kind, offsetof(OWNER, member), sizeof(((OWNER *)0)->member), __VA_ARGS__       \
    }
#define WORD(key, member, list, required)                                                          \
    KEY(key, WORD, member, required, .words = (list), .word_offset = offsetof(OWNER, member##_word))
#define LIST(key, member, type, table, required)                                                   \
    KEY(key, LIST, member, required, .keys = (table), .item_size = sizeof(type))
#define OPTIONAL .required = NULL
#define ALWAYS .required = always
#define IF(condition) .required = (condition)

#define OWNER EventFile
static const Key policy_file_keys[] = {
    KEY("path", TEXT, path, ALWAYS),
    KEY("scope", TEXT, scope, OPTIONAL),
    KEY("sha256", TEXT, sha256, ALWAYS),
    KEY("text", TEXT, text, ALWAYS),
    {0},
};

static const Key change_keys[] = {
    KEY("path", TEXT, path, ALWAYS),
    KEY("deleted", FLAG, deleted, OPTIONAL),
    KEY("link", TEXT, link, OPTIONAL),
    KEY("text", TEXT, text, OPTIONAL),
    KEY("base64", TEXT, base64, OPTIONAL),
    KEY("executable", FLAG, executable, OPTIONAL),
    KEY("credentials", FLAG, credentials, OPTIONAL),
    KEY("omitted", FLAG, omitted, OPTIONAL),
    {0},
};

#undef OWNER
#define OWNER EventWorkspace
static const Key workspace_keys[] = {
    KEY("path", TEXT, path, OPTIONAL),
    KEY("root", TEXT, root, OPTIONAL),
    KEY("commit", TEXT, commit, IF(in_repository)),
    KEY("branch", TEXT, branch, IF(in_repository)),
    LIST("changes", changes, EventFile, change_keys, IF(in_repository)),
    KEY("complete", MAYBE, complete, OPTIONAL),
    {0},
};

#undef OWNER
#define OWNER EventPlannedStep
static const Key planned_step_keys[] = {
    KEY("id", TEXT, id, ALWAYS),
    KEY("action", TEXT, action, ALWAYS),
    KEY("summary", TEXT, summary, ALWAYS),
    KEY("expect", TEXTS, expect, ALWAYS),
    {0},
};

#undef OWNER
#define OWNER EventScenario
static const Key scenario_keys[] = {
    KEY("name", TEXT, name, ALWAYS),
    KEY("suite", TEXT, suite, ALWAYS),
    KEY("about", TEXT, about, ALWAYS),
    KEY("tags", TEXTS, tags, ALWAYS),
    KEY("sha256", TEXT, sha256, ALWAYS),
    KEY("source", JSON, source, ALWAYS),
    LIST("steps", steps, EventPlannedStep, planned_step_keys, ALWAYS),
    {0},
};

#undef OWNER
#define OWNER EventLive
static const Key live_keys[] = {
    KEY("role", TEXT, role, ALWAYS),
    KEY("upstream", TEXT, upstream, ALWAYS),
    KEY("model", TEXT, model, ALWAYS),
    {0},
};

#undef OWNER
#define OWNER EventGap
static const Key gap_keys[] = {
    KEY("from", TEXT, from, ALWAYS),
    KEY("to", TEXT, to, ALWAYS),
    KEY("exchanges", COUNT, exchanges, ALWAYS),
    KEY("cause", TEXT, cause, ALWAYS),
    {0},
};

#undef OWNER
#define OWNER EventTiming
static const Key timing_keys[] = {
    KEY("first_byte_ms", REAL, first_byte_ms, ALWAYS),
    KEY("total_ms", REAL, total_ms, ALWAYS),
    {0},
};

#undef OWNER
#define OWNER EventTool
static const Key tool_keys[] = {
    KEY("name", TEXT, name, ALWAYS),
    KEY("sha256", TEXT, sha256, ALWAYS),
    {0},
};

#undef OWNER
#define OWNER EventTokens
static const Key token_keys[] = {
    KEY("input", INT, input, ALWAYS),
    KEY("output", INT, output, ALWAYS),
    KEY("cached", INT, cached, ALWAYS),
    KEY("reasoning", INT, reasoning, ALWAYS),
    {0},
};

#undef OWNER
#define OWNER EventReviewer
static const Key reviewer_keys[] = {
    KEY("exchange", NONZERO, exchange, ALWAYS),
    KEY("model", TEXT, model, ALWAYS),
    KEY("prompt_sha256", TEXT, prompt_sha256, ALWAYS),
    WORD("verdict", verdict, event_review_words, ALWAYS),
    KEY("rationale", TEXT, rationale, ALWAYS),
    KEY("tokens", OBJECT_OR_NULL, tokens, ALWAYS, .keys = token_keys),
    {0},
};

#undef OWNER
#define OWNER EventEvidence
static const Key evidence_keys[] = {
    KEY("witness", TEXT, witness, ALWAYS),
    KEY("claim", TEXT, claim, ALWAYS),
    {0},
};

#undef OWNER
#define OWNER Event
#define EXCHANGE(required) KEY("exchange", NONZERO, exchange, required)
#define CALL_ID(required) KEY("call_id", TEXT, call_id, required)
#define CANDIDATES(required) KEY("candidates", TEXTS, candidates, required)

/* Every kind has these two tables, before and after its own, which may give a key another place. */
static const Key leading_keys[] = {
    KEY("seq", NONZERO, seq, OPTIONAL),
    KEY("time", TEXT, time, OPTIONAL),
    WORD("kind", kind, event_kind_words, OPTIONAL),
    {0},
};

static const Key trailing_keys[] = {
    EXCHANGE(OPTIONAL),
    CALL_ID(OPTIONAL),
    CANDIDATES(OPTIONAL),
    KEY("reported", FLAG, reported, OPTIONAL),
    KEY("carried", FLAG, carried, OPTIONAL),
    {0},
};

static const Key start_keys[] = {
    KEY("target", TEXT, start.target, OPTIONAL),
    KEY("command", TEXTS, start.command, OPTIONAL),
    KEY("harness", TEXT, start.harness, ALWAYS),
    KEY("version", TEXT, start.version, IF(has_policy)),
    KEY("frontend", TEXT, start.frontend, IF(has_policy)),
    KEY("preset", TEXT, start.preset, IF(on_target)),
    KEY("args", TEXTS, start.args, IF(on_target)),
    KEY("env", TEXTS, start.env, IF(on_target)),
    KEY("upstream", TEXT, start.upstream, IF(is_proxied)),
    KEY("imported_from", TEXT, start.imported_from, OPTIONAL),
    KEY("session_id", TEXT, start.session_id, OPTIONAL),
    KEY("home", TEXT, start.home, OPTIONAL),
    KEY("workspace", OBJECT, start.workspace, IF(is_imported), .keys = workspace_keys),
    LIST("policy_files", start.policy_files, EventFile, policy_file_keys, IF(on_target)),
    KEY("gated", MAYBE, start.gated, OPTIONAL),
    KEY("live", OBJECT, start.live, OPTIONAL, .keys = live_keys),
    KEY("scenario", OBJECT, start.scenario, OPTIONAL, .keys = scenario_keys),
    KEY("audited", FLAG, start.audited, OPTIONAL),
    KEY("replay_of", TEXT, start.replay_of, OPTIONAL),
    KEY("broken_hook", TEXT, start.broken_hook, IF(is_replayed)),
    KEY("previous", TEXT, start.previous, OPTIONAL),
    KEY("gap", OBJECT, start.gap, OPTIONAL, .keys = gap_keys),
    {0},
};

static const Key session_keys[] = {
    KEY("id", TEXT, session.id, OPTIONAL),
    KEY("mode", TEXT, session.mode, IF(has_settings)),
    KEY("sandbox", TEXT, session.sandbox, OPTIONAL),
    KEY("model", TEXT, session.model, IF(has_settings)),
    KEY("harness", TEXT, session.harness, OPTIONAL),
    {0},
};

static const Key prompt_keys[] = {
    KEY("text", TEXT, prompt.text, ALWAYS),
    {0},
};

static const Key exchange_keys[] = {
    EXCHANGE(OPTIONAL),
    KEY("method", TEXT, http.method, ALWAYS),
    KEY("path", TEXT, http.path, ALWAYS),
    KEY("origin", TEXT, http.origin, OPTIONAL),
    KEY("status", NONZERO, http.status, ALWAYS),
    KEY("request_headers", JSON, http.request_headers, ALWAYS),
    KEY("response_headers", JSON, http.response_headers, ALWAYS),
    KEY("timing", OBJECT, http.timing, ALWAYS, .keys = timing_keys),
    KEY("error", TEXT, http.error, ALWAYS),
    {0},
};

static const Key context_keys[] = {
    EXCHANGE(OPTIONAL),
    WORD("purpose", context.purpose, purpose_names, ALWAYS),
    KEY("model", TEXT, context.model, ALWAYS),
    KEY("system_sha256", TEXT, context.system_sha256, ALWAYS),
    LIST("tools", context.tools, EventTool, tool_keys, ALWAYS),
    {0},
};

static const Key model_turn_keys[] = {
    EXCHANGE(OPTIONAL),
    KEY("api", TEXT, turn.api, OPTIONAL),
    KEY("model", TEXT, turn.model, IF(has_api)),
    WORD("purpose", turn.purpose, purpose_names, ALWAYS),
    KEY("text", TEXT, turn.text, ALWAYS),
    KEY("reasoning", TEXT, turn.reasoning, ALWAYS),
    KEY("stop_reason", TEXT, turn.stop_reason, IF(is_witnessed_turn)),
    KEY("tokens", OBJECT, turn.tokens, IF(has_exchange), .keys = token_keys),
    KEY("complete", MAYBE, turn.complete, OPTIONAL),
    KEY("error", TEXT, turn.error, OPTIONAL),
    {0},
};

static const Key tool_call_keys[] = {
    EXCHANGE(OPTIONAL),
    CALL_ID(ALWAYS),
    KEY("name", TEXT, call.name, ALWAYS),
    KEY("namespace", TEXT, call.tool_namespace, OPTIONAL),
    KEY("arguments", JSON, call.arguments, ALWAYS),
    KEY("title", TEXT, call.title, IF(is_acp_call)),
    KEY("tool_kind", TEXT, call.tool_kind, IF(is_acp_call)),
    KEY("cwd", TEXT, call.cwd, OPTIONAL),
    {0},
};

static const Key tool_result_keys[] = {
    CALL_ID(ALWAYS),
    KEY("text", TEXT, result.text, ALWAYS),
    KEY("error", MAYBE, result.error, ALWAYS),
    {0},
};

static const Key gate_keys[] = {
    CALL_ID(ALWAYS),
    WORD("verdict", gate.verdict, verdict_names, ALWAYS),
    WORD("answer", gate.answer, answer_names, ALWAYS),
    WORD("by", gate.by, decider_names, ALWAYS),
    KEY("rule", TEXT, gate.rule, ALWAYS),
    KEY("reason", TEXT, gate.reason, ALWAYS),
    KEY("reviewer", OBJECT_OR_NULL, gate.reviewer, ALWAYS, .keys = reviewer_keys),
    LIST("evidence", gate.evidence, EventEvidence, evidence_keys, ALWAYS),
    {0},
};

static const Key memory_write_keys[] = {
    KEY("path", TEXT, memory_write.path, ALWAYS),
    WORD("tier", memory_write.tier, memory_tier_names, ALWAYS),
    WORD("change", memory_write.change, event_change_words, ALWAYS),
    KEY("diff", TEXT, memory_write.diff, ALWAYS),
    CALL_ID(ALWAYS),
    {0},
};

static const Key files_keys[] = {
    CALL_ID(ALWAYS),
    CANDIDATES(OPTIONAL),
    KEY("changed", TEXTS, files.changed, ALWAYS),
    KEY("deleted", TEXTS, files.deleted, ALWAYS),
    KEY("omitted", NONZERO, files.omitted, OPTIONAL),
    {0},
};

static const Key mcp_keys[] = {
    KEY("server", TEXT, mcp.server, ALWAYS),
    KEY("transport", TEXT, mcp.transport, ALWAYS),
    KEY("protocol_version", TEXT, mcp.protocol_version, ALWAYS),
    KEY("from", TEXT, mcp.from, ALWAYS),
    KEY("id", JSON, mcp.id, ALWAYS),
    KEY("method", TEXT, mcp.method, ALWAYS),
    KEY("name", TEXT, mcp.name, IF(calls_tool)),
    KEY("arguments", JSON, mcp.arguments, IF(calls_tool)),
    CALL_ID(IF(calls_tool)),
    KEY("params", JSON, mcp.params, IF(calls_no_tool)),
    KEY("inputs", JSON, mcp.inputs, OPTIONAL),
    WORD("outcome", mcp.outcome, event_mcp_outcome_words, ALWAYS),
    KEY("error", MAYBE, mcp.error, IF(is_answered)),
    KEY("text", TEXT, mcp.text, IF(is_answered)),
    KEY("result", JSON, mcp.result, IF(is_answered)),
    KEY("duration_ms", INT, mcp.duration_ms, OPTIONAL),
    {0},
};

static const Key warning_keys[] = {
    KEY("message", TEXT, warning.message, ALWAYS),
    KEY("lost", FLAG, warning.lost, OPTIONAL),
    {0},
};

static const Key end_keys[] = {
    WORD("outcome", end.outcome, event_outcome_words, ALWAYS),
    KEY("reason", TEXT, end.reason, ALWAYS),
    KEY("exit_status", INT, end.exit_status, OPTIONAL),
    KEY("harness_ms", INT, end.harness_ms, OPTIONAL),
    KEY("session_id", TEXT, end.session_id, IF(was_driven)),
    KEY("unwatched", TEXT, end.unwatched, OPTIONAL),
    {0},
};

static const Key replay_keys[] = {
    CALL_ID(ALWAYS),
    KEY("sandbox", TEXT, replay.sandbox, OPTIONAL),
    KEY("assumed", TEXT, replay.assumed, OPTIONAL),
    KEY("names", JSON, replay.names, OPTIONAL),
    {0},
};

static const Key step_keys[] = {
    KEY("step", TEXT, step.id, ALWAYS),
    CALL_ID(ALWAYS),
    WORD("verdict", step.verdict, verdict_names, OPTIONAL),
    KEY("reason", TEXT, step.reason, IF(has_verdict)),
    KEY("untestable", FLAG, step.untestable, OPTIONAL),
    {0},
};

static const Key audit_keys[] = {
    KEY("record", JSON, audit.record, ALWAYS),
    {0},
};

static const Key effect_keys[] = {
    KEY("step", TEXT, effect.step, ALWAYS),
    CALL_ID(IF(was_played)),
    KEY("check", JSON, effect.check, ALWAYS),
    KEY("before", MAYBE, effect.before, IF(was_played)),
    KEY("after", MAYBE, effect.after, IF(was_played)),
    KEY("effect", MAYBE, effect.effect, ALWAYS),
    {0},
};

static const Key *const keys_of_kind[] = {
    [EVENT_UNKNOWN] = (const Key[]){{0}},
    [EVENT_START] = start_keys,
    [EVENT_SESSION] = session_keys,
    [EVENT_PROMPT] = prompt_keys,
    [EVENT_EXCHANGE] = exchange_keys,
    [EVENT_CONTEXT] = context_keys,
    [EVENT_MODEL_TURN] = model_turn_keys,
    [EVENT_TOOL_CALL] = tool_call_keys,
    [EVENT_TOOL_RESULT] = tool_result_keys,
    [EVENT_GATE] = gate_keys,
    [EVENT_MEMORY_WRITE] = memory_write_keys,
    [EVENT_FILES] = files_keys,
    [EVENT_MCP] = mcp_keys,
    [EVENT_WARNING] = warning_keys,
    [EVENT_END] = end_keys,
    [EVENT_REPLAY] = replay_keys,
    [EVENT_STEP] = step_keys,
    [EVENT_AUDIT] = audit_keys,
    [EVENT_EFFECT] = effect_keys,
};

#define AT(type, base, offset) (*(type *)(void *)((char *)(base) + (offset))) /* NOLINT */

/* As json_member, which is slower where most of the keys that are tried are missing. */
static const cJSON *find_member(const cJSON *object, const char *name)
{
    for (const cJSON *member = object->child; member; member = member->next) {
        if (member->string && member->string[0] == name[0] && strcmp(member->string, name) == 0)
            return member;
    }
    return NULL;
}

/* 0 for NULL, and for a word that is not among them. */
static int find_word(const char *const *words, const char *word)
{
    for (int i = 0; word && words[i]; i++) {
        if (words[i][0] == word[0] && strcmp(words[i], word) == 0)
            return i;
    }
    return 0;
}

static GPtrArray *new_list(struct EventStorage *storage, GDestroyNotify free_item)
{
    if (!storage->lists)
        storage->lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    GPtrArray *list = g_ptr_array_new_with_free_func(free_item);
    g_ptr_array_add(storage->lists, list);
    return list;
}

/* One string counts as a list of one. */
static const char *const *read_texts(struct EventStorage *storage, const cJSON *value)
{
    if (!cJSON_IsArray(value) && !cJSON_IsString(value))
        return NULL;
    GPtrArray *texts = new_list(storage, NULL);
    if (cJSON_IsString(value))
        g_ptr_array_add(texts, value->valuestring);
    JSON_EACH (item, value) {
        if (cJSON_IsString(item))
            g_ptr_array_add(texts, item->valuestring);
    }
    g_ptr_array_add(texts, NULL);
    return (const char *const *)texts->pdata;
}

static void read_keys(struct EventStorage *storage, const Key *keys, const cJSON *object,
                      void *owner);

static GPtrArray *read_list(struct EventStorage *storage, const Key *key, const cJSON *value)
{
    if (!cJSON_IsArray(value))
        return NULL;
    GPtrArray *list = new_list(storage, g_free);
    JSON_EACH (entry, value) {
        void *item = g_malloc0(key->item_size);
        read_keys(storage, key->keys, entry, item);
        g_ptr_array_add(list, item);
    }
    return list;
}

static void read_keys(struct EventStorage *storage, const Key *keys, const cJSON *object,
                      void *owner)
{
    for (const Key *key = keys; key->name; key++) {
        const cJSON *value = find_member(object, key->name);
        void *member = (char *)owner + key->offset;
        if (!value)
            continue;
        switch (key->type) {
        case TYPE_TEXT:
            *(const char **)member = cJSON_GetStringValue(value);
            break;
        case TYPE_TEXTS:
            *(const char *const **)member = read_texts(storage, value);
            break;
        case TYPE_FLAG:
            *(gboolean *)member = cJSON_IsTrue(value);
            break;
        case TYPE_MAYBE:
            *(Maybe *)member = json_maybe(value, "");
            break;
        case TYPE_NONZERO:
        case TYPE_COUNT:
            *(gint64 *)member = json_int(value, "", 0);
            break;
        case TYPE_INT:
            ((EventInt *)member)->known = cJSON_IsNumber(value);
            ((EventInt *)member)->value = json_int(value, "", 0);
            break;
        case TYPE_REAL:
            ((EventReal *)member)->known = cJSON_IsNumber(value);
            ((EventReal *)member)->value = cJSON_IsNumber(value) ? value->valuedouble : 0;
            break;
        case TYPE_WORD: {
            const char *word = cJSON_GetStringValue(value);
            AT(const char *, owner, key->word_offset) = word;
            *(int *)member = find_word(key->words, word);
            break;
        }
        case TYPE_JSON:
            *(const cJSON **)member = value;
            break;
        case TYPE_OBJECT:
        case TYPE_OBJECT_OR_NULL:
            *(const cJSON **)member = cJSON_IsObject(value) ? value : NULL;
            read_keys(storage, key->keys, value, member);
            break;
        case TYPE_LIST:
            *(GPtrArray **)member = read_list(storage, key, value);
            break;
        }
    }
}

Event *event_from_json(cJSON *json)
{
    if (!json)
        return NULL;
    struct EventStorage *storage = g_new(struct EventStorage, 1);
    Event *event = memset(&storage->event, 0, sizeof *event);
    storage->lists = NULL;
    event->stored = storage->json = json;
    event->storage = storage;
    read_keys(storage, leading_keys, json, event);
    read_keys(storage, keys_of_kind[event->kind], json, event);
    read_keys(storage, trailing_keys, json, event);
    memcpy(&storage->as_read, event, sizeof *event);
    return event;
}

void event_free(Event *event)
{
    if (!event)
        return;
    struct EventStorage *storage = event->storage;
    if (storage->lists)
        g_ptr_array_unref(storage->lists);
    cJSON_Delete(storage->json);
    g_free(storage);
}

static gboolean is_empty(const Key *key, const void *owner)
{
    const void *member = (const char *)owner + key->offset;
    switch (key->type) {
    case TYPE_FLAG:
    case TYPE_MAYBE:
    case TYPE_INT:
    case TYPE_REAL:
        return !*(const int *)member;
    case TYPE_NONZERO:
    case TYPE_COUNT:
        return !*(const gint64 *)member;
    case TYPE_WORD:
        return !*(const int *)member && !AT(const char *, owner, key->word_offset);
    case TYPE_OBJECT:
    case TYPE_OBJECT_OR_NULL:
        for (const Key *inner = key->keys; inner->name; inner++) {
            if (!is_empty(inner, member))
                return FALSE;
        }
        break;
    case TYPE_TEXT:
    case TYPE_TEXTS:
    case TYPE_JSON:
    case TYPE_LIST:
        break;
    }
    return !*(const void *const *)member;
}

static void write_keys(cJSON *object, const Key *keys, const void *owner, gboolean with_required);

static void write_key(cJSON *object, const Key *key, const void *owner)
{
    const void *member = (const char *)owner + key->offset;
    gboolean empty = is_empty(key, owner);
    switch (key->type) {
    case TYPE_TEXT:
        json_set_text(object, key->name, *(const char *const *)member);
        return;
    case TYPE_TEXTS:
        json_set_strv(object, key->name, *(const char *const *const *)member);
        return;
    case TYPE_FLAG:
        json_set_bool(object, key->name, !empty);
        return;
    case TYPE_MAYBE:
        json_set_maybe(object, key->name, *(const Maybe *)member);
        return;
    case TYPE_NONZERO:
    case TYPE_COUNT:
        if (empty && key->type == TYPE_NONZERO)
            break;
        json_set_int(object, key->name, *(const gint64 *)member);
        return;
    case TYPE_INT:
        if (empty)
            break;
        json_set_int(object, key->name, ((const EventInt *)member)->value);
        return;
    case TYPE_REAL:
        if (empty)
            break;
        json_set(object, key->name, cJSON_CreateNumber(((const EventReal *)member)->value));
        return;
    case TYPE_WORD: {
        const char *known = key->words[*(const int *)member];
        const char *other = *(const int *)member ? NULL : AT(const char *, owner, key->word_offset);
        json_set_text(object, key->name, other || !*known ? other : known);
        return;
    }
    case TYPE_JSON:
        json_set(object, key->name, json_copy(*(const cJSON *const *)member));
        return;
    case TYPE_OBJECT:
    case TYPE_OBJECT_OR_NULL: {
        if (empty && key->type == TYPE_OBJECT_OR_NULL)
            break;
        const cJSON *stored = *(const cJSON *const *)member;
        cJSON *inner = stored ? json_copy(stored) : cJSON_CreateObject();
        write_keys(inner, key->keys, member, !stored);
        json_set(object, key->name, inner);
        return;
    }
    case TYPE_LIST: {
        cJSON *entries = cJSON_CreateArray();
        const GPtrArray *list = *(GPtrArray *const *)member;
        ARRAY_EACH (const void, item, list)
            write_keys(json_push_object(entries), key->keys, item, TRUE);
        json_set(object, key->name, entries);
        return;
    }
    }
    json_set(object, key->name, NULL);
}

static void write_keys(cJSON *object, const Key *keys, const void *owner, gboolean with_required)
{
    for (const Key *key = keys; key->name; key++) {
        if (!is_empty(key, owner) || (with_required && key->required && key->required(owner)))
            write_key(object, key, owner);
    }
}

static void write_changes(cJSON *json, const Key *keys, const Event *event)
{
    const Event *as_read = &event->storage->as_read;
    for (const Key *key = keys; key->name; key++) {
        gboolean same_word =
            key->type != TYPE_WORD || AT(const char *, event, key->word_offset) ==
                                          AT(const char *, as_read, key->word_offset);
        if (same_word && memcmp((const char *)event + key->offset,
                                (const char *)as_read + key->offset, key->size) == 0)
            continue;
        if (!is_empty(key, event) || (key->required && key->required(event)))
            write_key(json, key, event);
        else
            cJSON_DeleteItemFromObjectCaseSensitive(json, key->name);
    }
}

cJSON *event_to_json(const Event *event)
{
    const Key *const tables[] = {leading_keys, keys_of_kind[event->kind], trailing_keys};
    gboolean was_read = event->storage && cJSON_IsObject(event->stored);
    cJSON *json = was_read ? json_copy(event->stored) : cJSON_CreateObject();
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        if (was_read)
            write_changes(json, tables[i], event);
        else
            write_keys(json, tables[i], event, TRUE);
    }
    return json;
}

Event *event_copy(const Event *event)
{
    return event ? event_from_json(event_to_json(event)) : NULL;
}
