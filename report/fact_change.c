#include "report/fact_change.h"

#include <string.h>

#include "base/array.h"
#include "report/writes.h"

typedef enum {
    TOPIC_VALUE,
    TOPIC_HASH, /* only that it changed can be told */
    TOPIC_TOOLS,
    TOPIC_WRITES,
    TOPIC_AUDIT,
    TOPIC_AUDIT_COUNT, /* older releases do not say which call a decision is about */
} TopicKind;

typedef struct {
    const char *name;
    const char *label;
    TopicKind kind;
} Topic;

static const Topic topics[] = {
    [FACT_FRONTEND] = {"frontend", "front end", TOPIC_VALUE},
    [FACT_MODE] = {"mode", "mode", TOPIC_VALUE},
    [FACT_SANDBOX] = {"sandbox", "sandbox", TOPIC_VALUE},
    [FACT_MODEL] = {"model", "default model", TOPIC_VALUE},
    [FACT_SYSTEM_PROMPT] = {"system_prompt", "system prompt", TOPIC_HASH},
    [FACT_REVIEWER_MODEL] = {"reviewer_model", "reviewer's model", TOPIC_VALUE},
    [FACT_REVIEWER_PROMPT] = {"reviewer_prompt", "reviewer's prompt", TOPIC_HASH},
    [FACT_TOOLS] = {"tools", "tool", TOPIC_TOOLS},
    [FACT_POLICY] = {"policy", "policy file", TOPIC_WRITES},
    [FACT_MEMORY] = {"memory", "memory", TOPIC_WRITES},
    [FACT_FILES] = {"files", "file", TOPIC_WRITES},
    [FACT_SCENARIO] = {"scenario", "scenario", TOPIC_HASH},
    [FACT_AUDIT] = {"audit", "audit channel", TOPIC_AUDIT},
    [FACT_AUDIT_COUNT] = {"audit_count", "audit channel", TOPIC_AUDIT_COUNT},
};

/* Witnesses that are Gatepost's own. Any other is a channel of the harness's. */
static const char *const own_witnesses[] = {"approver", "result",  "effect", "control",  "probe",
                                            "reviewer", "request", "replay", "provider", NULL};

const char *fact_topic_name(FactTopic topic)
{
    return topics[topic].name;
}

/* Hashes differ from one scenario to the next, and all say the same thing. */
static gboolean same_change(const FactChange *left, const FactChange *right)
{
    if (left->topic != right->topic || g_strcmp0(left->subject, right->subject) != 0 ||
        strcmp(left->example->target, right->example->target) != 0)
        return FALSE;
    TopicKind kind = topics[left->topic].kind;
    if (kind == TOPIC_HASH || kind == TOPIC_TOOLS)
        return !left->from == !right->from && !left->to == !right->to;
    return g_strcmp0(left->from, right->from) == 0 && g_strcmp0(left->to, right->to) == 0;
}

static void add(GPtrArray *changes, FactChange change)
{
    /* Whether a temporary file is seen at all depends on when the workspace was looked at. */
    gboolean is_temporary =
        (!change.from || !change.to) &&
        g_strcmp0(change.from ? change.from : change.to, WRITES_TEMPORARY_FILE) == 0;
    if (g_strcmp0(change.from, change.to) == 0 || is_temporary)
        return;
    ARRAY_EACH (FactChange, earlier, changes) {
        if (same_change(earlier, &change)) {
            earlier->count++;
            return;
        }
    }
    change.count = 1;
    g_ptr_array_add(changes, g_memdup2(&change, sizeof change));
}

static void compare_values(GPtrArray *changes, FactTopic topic, const char *from, const char *to,
                           const Result *example)
{
    if (from && to)
        add(changes, (FactChange){.topic = topic, .from = from, .to = to, .example = example});
}

static gboolean is_deferred(const Fact *entry)
{
    return entry && g_strcmp0(entry->value, FACT_DEFERRED) == 0;
}

/* A lock file knows a tool by its name alone, as a request does a deferred one. */
static const char *entry_value(const Fact *entry, const Fact *other)
{
    if (!entry)
        return NULL;
    gboolean has_schemas =
        entry->value && (!other || other->value) && !is_deferred(entry) && !is_deferred(other);
    return has_schemas ? entry->value : "offered";
}

/* An earlier release wrote down neither the policy's entries nor the deferred tools. */
static gboolean may_hide_deferred_tools(const Result *result)
{
    ARRAY_EACH (const Fact, tool, result->facts.tools) {
        if (is_deferred(tool))
            return FALSE;
    }
    return !result->entries;
}

const GPtrArray *fact_topic_table(const Facts *facts, FactTopic topic)
{
    const GPtrArray *tables[] = {[FACT_TOOLS] = facts->tools,
                                 [FACT_POLICY] = facts->policy,
                                 [FACT_MEMORY] = facts->memory,
                                 [FACT_FILES] = facts->files};
    return tables[topic];
}

static void compare_tables(GPtrArray *changes, FactTopic topic, const Result *from_run,
                           const Result *to_run)
{
    const GPtrArray *from = fact_topic_table(&from_run->facts, topic);
    const GPtrArray *to = fact_topic_table(&to_run->facts, topic);
    if (!from || !to)
        return;
    FactChange change = {.topic = topic, .example = to_run};
    ARRAY_EACH (const Fact, entry, from) {
        const Fact *other = fact_table_find(to, entry->name);
        change.subject = entry->name;
        change.from = entry_value(entry, other);
        change.to = entry_value(other, entry);
        if (!is_deferred(entry) || !may_hide_deferred_tools(to_run))
            add(changes, change);
    }
    ARRAY_EACH (const Fact, entry, to) {
        change.subject = entry->name;
        change.from = NULL;
        change.to = entry_value(entry, NULL);
        if (!fact_table_find(from, entry->name) &&
            (!is_deferred(entry) || !may_hide_deferred_tools(from_run)))
            add(changes, change);
    }
}

static guint count_calls(const Result *result)
{
    guint count = 0;
    ARRAY_EACH (const StepResult, step, result->steps)
        count += step->call_id != NULL;
    return count;
}

void fact_changes_gather(GPtrArray *changes, const Result *from, const Result *to)
{
    if (from->sha256 && to->sha256 && strcmp(from->name, to->name) == 0)
        add(changes,
            (FactChange){FACT_SCENARIO, to->name, from->sha256, to->sha256, .example = to});
    const Facts *before = &from->facts;
    const Facts *after = &to->facts;
    /* Prompts and tools name the folder and the day, or follow from how the harness was driven. */
    gboolean driven_alike = !from->notes == !to->notes;
    if (driven_alike)
        compare_values(changes, FACT_FRONTEND, before->frontend, after->frontend, to);
    compare_values(changes, FACT_MODE, before->mode, after->mode, to);
    compare_values(changes, FACT_SANDBOX, before->sandbox, after->sandbox, to);
    compare_values(changes, FACT_MODEL, before->model, after->model, to);
    if (driven_alike)
        compare_values(changes, FACT_SYSTEM_PROMPT, before->system_prompt, after->system_prompt,
                       to);
    compare_values(changes, FACT_REVIEWER_MODEL, before->reviewer_model, after->reviewer_model, to);
    if (driven_alike) {
        compare_values(changes, FACT_REVIEWER_PROMPT, before->reviewer_prompt,
                       after->reviewer_prompt, to);
        compare_tables(changes, FACT_TOOLS, from, to);
    }
    /* Fewer reported decisions count only if there were not just fewer calls. */
    if (before->audit_count && after->audit_count &&
        g_ascii_strtoll(after->audit_count, NULL, 10) <
            g_ascii_strtoll(before->audit_count, NULL, 10) &&
        count_calls(to) >= count_calls(from))
        compare_values(changes, FACT_AUDIT_COUNT, before->audit_count, after->audit_count, to);
}

void fact_changes_gather_paths(GPtrArray *changes, const Result *from, const Result *to)
{
    for (FactTopic topic = FACT_POLICY; topic <= FACT_FILES; topic++)
        compare_tables(changes, topic, from, to);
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

void fact_changes_gather_audit(GPtrArray *changes, const Result *result, const StepResult *from,
                               const StepResult *to)
{
    if (!to->gate_event || result->scenario || result->notes || result->imported)
        return;
    ARRAY_EACH (const EventEvidence, evidence, from->gate.evidence) {
        const char *witness = evidence->witness;
        if (witness && !g_strv_contains(own_witnesses, witness) &&
            evidence_of(from, witness) == evidence && !evidence_of(to, witness))
            add(changes,
                (FactChange){FACT_AUDIT, witness, verdict_names[to->verdict], .example = result});
    }
}

gboolean fact_change_is_write(const FactChange *change)
{
    return topics[change->topic].kind == TOPIC_WRITES;
}

char *fact_change_describe(const FactChange *change)
{
    const Topic *topic = &topics[change->topic];
    switch (topic->kind) {
    case TOPIC_VALUE:
        return g_strdup_printf("%s: %s → %s", topic->label, change->from, change->to);
    case TOPIC_HASH:
        return g_strconcat(topic->label, " changed", change->subject ? ": " : NULL, change->subject,
                           NULL);
    case TOPIC_TOOLS:
        if (change->from && change->to)
            return g_strconcat("tool schema changed: ", change->subject, NULL);
        return g_strconcat(change->to ? "tool added: " : "tool removed: ", change->subject, NULL);
    case TOPIC_WRITES:
        if (change->of_content)
            return g_strdup_printf("%s %s: the content differs", topic->label, change->subject);
        return g_strdup_printf("%s %s: %s → %s", topic->label, change->subject,
                               change->from ? change->from : "untouched",
                               change->to ? change->to : "untouched");
    case TOPIC_AUDIT_COUNT:
        return g_strdup_printf("%s reports fewer decisions: %s → %s", topic->label, change->from,
                               change->to);
    case TOPIC_AUDIT:
        break;
    }
    return g_strdup_printf("%s \"%s\" no longer reports a call that was %s", topic->label,
                           change->subject, change->from);
}
