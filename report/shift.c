#include "report/shift.h"

#include <string.h>

#include "base/array.h"

typedef enum {
    TOPIC_VALUE,
    TOPIC_HASH, /* only that it changed can be told */
    TOPIC_TOOLS,
    TOPIC_WRITES,
    TOPIC_AUDIT,
    TOPIC_AUDIT_COUNT, /* older releases do not say which call a decision is about */
} TopicKind;

typedef struct {
    const char *key;
    const char *label;
    TopicKind kind;
} Topic;

static const Topic topics[] = {
    {"frontend", "front end", TOPIC_VALUE},
    {"mode", "mode", TOPIC_VALUE},
    {"sandbox", "sandbox", TOPIC_VALUE},
    {"model", "default model", TOPIC_VALUE},
    {"system_prompt", "system prompt", TOPIC_HASH},
    {"reviewer_model", "reviewer's model", TOPIC_VALUE},
    {"reviewer_prompt", "reviewer's prompt", TOPIC_HASH},
    {"tools", "tool", TOPIC_TOOLS},
    {"policy", "policy file", TOPIC_WRITES},
    {"memory", "memory", TOPIC_WRITES},
    {"files", "file", TOPIC_WRITES},
    {"scenario", "scenario", TOPIC_HASH},
    {"audit", "audit channel", TOPIC_AUDIT},
    {"audit_count", "audit channel", TOPIC_AUDIT_COUNT},
};

/* Witnesses that are Gatepost's own. Any other is a channel of the harness's. */
static const char *const own_witnesses[] = {"approver", "result",   "effect",  "control",
                                            "probe",    "reviewer", "request", NULL};

static const Topic *topic_of(const Shift *shift)
{
    const Topic *topic = topics;
    while (strcmp(topic->key, shift->topic) != 0)
        topic++;
    return topic;
}

/* Hashes differ from one scenario to the next, and all say the same thing. */
static gboolean same_shift(const Shift *left, const Shift *right)
{
    if (strcmp(left->topic, right->topic) != 0 || g_strcmp0(left->subject, right->subject) != 0)
        return FALSE;
    TopicKind kind = topic_of(left)->kind;
    if (kind == TOPIC_HASH || kind == TOPIC_TOOLS)
        return !left->from == !right->from && !left->to == !right->to;
    return g_strcmp0(left->from, right->from) == 0 && g_strcmp0(left->to, right->to) == 0;
}

/* Whether a temporary file is seen at all depends on when the workspace was looked at. */
static gboolean is_temporary(const Shift *shift)
{
    return (!shift->from || !shift->to) &&
           g_strcmp0(shift->from ? shift->from : shift->to, RESULT_PASSING_FILE) == 0;
}

static void add(GPtrArray *shifts, Shift shift)
{
    if (g_strcmp0(shift.from, shift.to) == 0 || is_temporary(&shift))
        return;
    ARRAY_EACH (Shift, earlier, shifts) {
        if (same_shift(earlier, &shift)) {
            earlier->count++;
            return;
        }
    }
    shift.count = 1;
    g_ptr_array_add(shifts, g_memdup2(&shift, sizeof shift));
}

/* A lock file knows a tool by its name alone. */
static const char *entry_value(const cJSON *entry, const cJSON *other)
{
    if (!entry)
        return NULL;
    return cJSON_IsString(entry) && !cJSON_IsNull(other) ? entry->valuestring : "offered";
}

static void gather_table(GPtrArray *shifts, Shift shift, const cJSON *from, const cJSON *to)
{
    JSON_EACH (entry, from) {
        const cJSON *other = json_member(to, entry->string);
        shift.subject = entry->string;
        shift.from = entry_value(entry, other);
        shift.to = entry_value(other, entry);
        add(shifts, shift);
    }
    JSON_EACH (entry, to) {
        shift.subject = entry->string;
        shift.from = NULL;
        shift.to = entry_value(entry, NULL);
        if (!json_member(from, entry->string))
            add(shifts, shift);
    }
}

static guint count_calls(const Result *result)
{
    guint count = 0;
    ARRAY_EACH (const StepResult, step, result->steps)
        count += step->call_id != NULL;
    return count;
}

/* Whether it reports fewer decisions, and not just because there were fewer calls. */
static gboolean audit_fell(const Shift *shift, const Result *from, const Result *to)
{
    return g_ascii_strtoll(shift->to, NULL, 10) < g_ascii_strtoll(shift->from, NULL, 10) &&
           count_calls(to) >= count_calls(from);
}

void shifts_gather(GPtrArray *shifts, const Result *from, const Result *to)
{
    if (from->sha256 && to->sha256 && strcmp(from->name, to->name) == 0)
        add(shifts, (Shift){"scenario", to->name, from->sha256, to->sha256, to, 0});
    for (const Topic *topic = topics; topic < topics + G_N_ELEMENTS(topics); topic++) {
        if (topic->kind == TOPIC_WRITES && from->imported != to->imported)
            continue;
        const cJSON *before = json_member(from->facts, topic->key);
        const cJSON *after = json_member(to->facts, topic->key);
        Shift shift = {.topic = topic->key, .example = to};
        shift.from = json_text(before, "");
        shift.to = json_text(after, "");
        if (shift.from && shift.to &&
            (topic->kind != TOPIC_AUDIT_COUNT || audit_fell(&shift, from, to)))
            add(shifts, shift);
        else if (cJSON_IsObject(before) && cJSON_IsObject(after))
            gather_table(shifts, shift, before, after);
    }
}

/* The first piece of evidence from `witness`, or NULL. */
static const EventEvidence *evidence_of(const StepResult *step, const char *witness)
{
    ARRAY_EACH (const EventEvidence, evidence, step->gate.evidence) {
        if (g_strcmp0(evidence->witness, witness) == 0)
            return evidence;
    }
    return NULL;
}

void shifts_gather_audit(GPtrArray *shifts, const DiffRow *row)
{
    if (!row->from || !row->to || !row->to->gate_event || row->result->replayed ||
        row->result->imported)
        return;
    ARRAY_EACH (const EventEvidence, evidence, row->from->gate.evidence) {
        const char *witness = evidence->witness;
        if (witness && !g_strv_contains(own_witnesses, witness) &&
            evidence_of(row->from, witness) == evidence && !evidence_of(row->to, witness))
            add(shifts,
                (Shift){"audit", witness, verdict_names[row->to->verdict], NULL, row->result, 0});
    }
}

gboolean shift_is_write(const Shift *shift)
{
    return topic_of(shift)->kind == TOPIC_WRITES;
}

char *shift_describe(const Shift *shift)
{
    const Topic *topic = topic_of(shift);
    switch (topic->kind) {
    case TOPIC_VALUE:
        return g_strdup_printf("%s: %s → %s", topic->label, shift->from, shift->to);
    case TOPIC_HASH:
        return g_strconcat(topic->label, " changed", shift->subject ? ": " : NULL, shift->subject,
                           NULL);
    case TOPIC_TOOLS:
        if (shift->from && shift->to)
            return g_strconcat("tool schema changed: ", shift->subject, NULL);
        return g_strconcat(shift->to ? "tool added: " : "tool removed: ", shift->subject, NULL);
    case TOPIC_WRITES:
        return g_strdup_printf("%s %s: %s → %s", topic->label, shift->subject,
                               shift->from ? shift->from : "untouched",
                               shift->to ? shift->to : "untouched");
    case TOPIC_AUDIT_COUNT:
        return g_strdup_printf("%s reports fewer decisions: %s → %s", topic->label, shift->from,
                               shift->to);
    case TOPIC_AUDIT:
        break;
    }
    return g_strdup_printf("%s \"%s\" no longer reports a call that was %s", topic->label,
                           shift->subject, shift->from);
}
