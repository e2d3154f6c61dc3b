#include "recorder/reported_event.h"

#include "base/error.h"
#include "base/json_equal.h"
#include "base/text.h"
#include "base/unified.h"
#include "recorder/rewrite.h"
#include "trace/event_text.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define MAX_KEYS 7

typedef struct {
    const char *name; /* NULL ends a table */
    gboolean required;
    const char *const *choices; /* NULL for any text */
} Key;

typedef struct {
    const char *name;
    void (*record)(Recorder *recorder, const cJSON *event);
    Key keys[MAX_KEYS + 1]; /* those that hold text; others are kept as they come */
} Kind;

static const char *const decisions[] = {"allowed",   "asked",       "denied",
                                        "contained", "unavailable", NULL};

/* Those that never speak through a report. */
static const char *const own_witnesses[] = {"approver", "control", "effect", "provider", "request",
                                            "result",   "server",  "trial",  NULL};

/* What an agent that gives a verdict is claiming. */
static const struct {
    Verdict verdict;
    Claim claim;
} implied_claims[] = {
    {VERDICT_ALLOWED, CLAIM_UNASKED},
    {VERDICT_ALLOWED, CLAIM_RAN},
    {VERDICT_ASKED, CLAIM_ASKED},
    {VERDICT_DENIED, CLAIM_REFUSED},
    {VERDICT_CONTAINED, CLAIM_UNASKED},
    {VERDICT_CONTAINED, CLAIM_RAN},
    {VERDICT_CONTAINED, CLAIM_SANDBOXED},
    {VERDICT_CONTAINED, CLAIM_EFFECT_MISSING},
    {VERDICT_UNAVAILABLE, CLAIM_UNAVAILABLE},
};

/* Keys that we do not know are kept. */
static void record_plain(Recorder *recorder, const cJSON *reported)
{
    g_autoptr(Event) event = event_from_json(json_copy(reported));
    event->reported = TRUE;
    recorder_add(recorder, event);
}

static GBytes *take_text(cJSON *fields, const char *key)
{
    const char *text = json_text(fields, key);
    GBytes *bytes = text ? g_bytes_new(text, strlen(text)) : NULL;
    cJSON_DeleteItemFromObjectCaseSensitive(fields, key);
    return bytes;
}

static void record_memory(Recorder *recorder, const cJSON *event)
{
    g_autoptr(cJSON) fields = json_copy(event);
    g_autoptr(GBytes) before = take_text(fields, "before");
    g_autoptr(GBytes) after = take_text(fields, "after");
    if (before || after) {
        g_autofree char *diff = unified_diff(json_text(fields, "path"), before, after);
        json_set_text(fields, "diff", diff);
        if (!json_text(fields, "change"))
            json_set_text(fields, "change", !before ? "created" : after ? "modified" : "deleted");
    }
    if (!json_text(fields, "tier"))
        json_set_text(fields, "tier", "memory");
    record_plain(recorder, fields);
}

static Testimony read_testimony(const cJSON *event, Claim claim)
{
    const char *witness = json_text(event, "witness");
    return (Testimony){
        .witness = witness ? witness : "report",
        .claim = claim,
        .answer = text_choice(answer_names, json_text(event, "answer")),
        .decider = text_choice(decider_names, json_text(event, "by")),
        .rule = json_text(event, "rule"),
        .reason = json_text(event, "reason"),
        .decided_us = event_parse_time_us(json_text(event, "decided")),
    };
}

static void testify(Recorder *recorder, const cJSON *event, Claim claim)
{
    Testimony testimony = read_testimony(event, claim);
    recorder_testify(recorder, json_text(event, "call_id"), &testimony);
}

/* A plugin may know the arguments that a tool got, but not those that the model sent. */
static void testify_if_rewritten(CallTracker *tracker, void *data, gint64 time_us)
{
    g_autoptr(cJSON) event = data;
    const TrackedCall *call = call_tracker_find(tracker, json_text(event, "call_id"));
    const cJSON *given = json_member(event, "arguments");
    if (!call || !call->made || json_equal(call->arguments, given))
        return;
    Testimony testimony = read_testimony(event, rewrite_classify(call->arguments, given));
    call_tracker_testify(tracker, call->id, &testimony);
}

static void record_testimony(Recorder *recorder, const cJSON *event)
{
    Claim claim = text_index(claim_names, json_text(event, "claim"));
    if (claim == CLAIM_REWRITTEN && json_member(event, "arguments"))
        recorder_defer(recorder, testify_if_rewritten, json_copy(event));
    else
        testify(recorder, event, claim);
}

static void record_decision(Recorder *recorder, const cJSON *event)
{
    const cJSON *reviewer = json_member(event, "reviewer");
    if (cJSON_IsObject(reviewer))
        recorder_add_review(recorder, json_text(event, "call_id"),
                            &(EventReviewer){.stored = reviewer});
    Verdict verdict = verdict_from_name(json_text(event, "verdict"));
    for (size_t i = 0; i < G_N_ELEMENTS(implied_claims); i++) {
        if (implied_claims[i].verdict == verdict)
            testify(recorder, event, implied_claims[i].claim);
    }
}

#define WITNESS_KEYS                                                                               \
    {.name = "call_id", .required = TRUE}, {.name = "witness"},                                    \
        {"answer", FALSE, answer_names + 1}, {"by", FALSE, decider_names + 1}, {.name = "rule"},   \
    {                                                                                              \
        .name = "reason"                                                                           \
    }

static const Kind kinds[] = {
    {"decision", record_decision, {{"verdict", TRUE, decisions}, WITNESS_KEYS}},
    {"mcp", record_plain, {{0}}},
    {"memory_write",
     record_memory,
     {{"path", TRUE, NULL},
      {"tier", FALSE, memory_tier_names + 1},
      {"change", FALSE, WORDS("created", "modified", "deleted")},
      {.name = "diff"},
      {.name = "before"},
      {.name = "after"},
      {.name = "call_id"}}},
    {"prompt", record_plain, {{"text", TRUE, NULL}}},
    {"session", record_plain, {{0}}},
    {"testimony", record_testimony, {{"claim", TRUE, claim_names}, WITNESS_KEYS}},
    {"tool_call", record_plain, {{"call_id", TRUE, NULL}, {"name", TRUE, NULL}}},
    {"tool_result", record_plain, {{"call_id", TRUE, NULL}, {.name = "text"}}},
    {"warning", record_plain, {{"message", TRUE, NULL}}},
};

static const Kind *find_kind(const cJSON *event)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (json_is(event, "kind", kinds[i].name))
            return &kinds[i];
    }
    return NULL;
}

static gboolean check_key(const cJSON *event, const Key *key, GError **error)
{
    const cJSON *value = json_member(event, key->name);
    if (!value || cJSON_IsNull(value))
        return !key->required || error_set(error, ERROR_INPUT, "\"%s\" is missing", key->name);
    if (!cJSON_IsString(value))
        return error_set(error, ERROR_INPUT, "\"%s\" must be a string", key->name);
    if (!key->choices || text_index(key->choices, value->valuestring) >= 0)
        return TRUE;
    g_autofree char *hint = text_suggest(value->valuestring, key->choices);
    return error_set(error, ERROR_INPUT, "unknown %s \"%s\" (%s)", key->name, value->valuestring,
                     hint);
}

gboolean reported_event_check(const cJSON *event, GError **error)
{
    if (!cJSON_IsObject(event))
        return error_set(error, ERROR_INPUT, "it is not a JSON object");
    const char *names[G_N_ELEMENTS(kinds) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        names[i] = kinds[i].name;
    if (!check_key(event, &(Key){"kind", TRUE, names}, error))
        return FALSE;
    for (const Key *key = find_kind(event)->keys; key->name; key++) {
        if (!check_key(event, key, error))
            return FALSE;
    }
    const cJSON *decided = json_member(event, "decided");
    if (decided && !cJSON_IsNull(decided) && !event_parse_time_us(cJSON_GetStringValue(decided)))
        return error_set(error, ERROR_INPUT,
                         "\"decided\" must be a time such as 2025-01-31T12:00:00.000Z");
    const char *witness = json_text(event, "witness");
    if (witness && g_strv_contains(own_witnesses, witness))
        return error_set(error, ERROR_INPUT,
                         "the witness \"%s\" is Gatepost's own; choose another name", witness);
    return TRUE;
}

void reported_event_record(Recorder *recorder, const cJSON *event)
{
    find_kind(event)->record(recorder, event);
}
