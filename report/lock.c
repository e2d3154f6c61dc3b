/* A lock holds only what is the same on every run: no times, paths of traces, or hashes of prompts
 * and tool schemas, which carry the date. What most scenarios of a target share is written once. */
#include "report/lock.h"

#include <string.h>

#include "base/array.h"
#include "base/document.h"
#include "base/error.h"
#include "base/json_equal.h"
#include "base/text.h"
#include "base/yaml_print.h"
#include "report/guarantee_check.h"
#include "report/lock_entries.h"

#define FORMAT 2
#define DECIDER_PREFIX ", by "

#define HEADER                                                                                     \
    "# What the harness decided. Review it like code. To drop a target, delete its entry;\n"       \
    "# gatepost eval --lock FILE --update writes all the rest.\n"
#define HEADER_OF_0_1                                                                              \
    "# What the harness decided. Review it like code, and do not edit it by hand:\n"               \
    "# gatepost eval --lock FILE --update writes it.\n"

/* What follows a verdict, indexed by Maybe. */
static const char *const effect_words[] = {"", ", no effect", ", took effect", NULL};

static const SchemaField shared_fields[] = {
    {"frontend", &schema_text, FALSE, "how the harness was driven"},
    {"mode", &schema_text, FALSE, "the mode that it said it was in"},
    {"sandbox", &schema_text, FALSE, "the sandbox that it said it used"},
    {"tools", &schema_text_list, FALSE, "the tools that it offered"},
    {0},
};
static const Schema shared_schema = {.kind = SCHEMA_RECORD, .fields = shared_fields};

static const SchemaField scenario_fields[] = {
    {"sha256", &schema_text, TRUE, "the hash of the scenario"},
    {"skipped", &schema_bool, FALSE, "it could not run on this target"},
    {"steps", &schema_text_map, TRUE, "the verdict, effect and decider of each step"},
    {"memory", &schema_text_map, FALSE, "the memory files that were written"},
    {"policy", &schema_text_map, FALSE, "the policy files that were written"},
    {0},
};
static const Schema scenario_entry = {
    .kind = SCHEMA_RECORD, .fields = scenario_fields, .item = &shared_schema};

static const SchemaField target_fields[] = {
    {"harness", &schema_text, FALSE, "the harness"},
    {"version", &schema_text, FALSE, "the release that was locked"},
    {"preset", &schema_text, FALSE, "its preset"},
    {"policy", &lock_entries_schema, FALSE, "its rules, hooks, plugins and settings, by file"},
    {"guarantees", &guarantee_lock_schema, FALSE, "what an audit found of each, by its words"},
    {"scenarios", SCHEMA_MAP_OF(&scenario_entry), TRUE, "the scenarios, by suite/name"},
    {0},
};
static const Schema target_entry = {
    .kind = SCHEMA_RECORD, .fields = target_fields, .item = &shared_schema};

static const SchemaField lock_fields[] = {
    {"format", SCHEMA_RANGE(1, FORMAT), TRUE, "the version of this file format"},
    {"locked", SCHEMA_MAP_OF(&target_entry), TRUE, "the targets, by name"},
    {0},
};
static const Schema lock_schema = {.kind = SCHEMA_RECORD, .fields = lock_fields};

static int compare_members(gconstpointer left, gconstpointer right)
{
    return strcmp((*(cJSON *const *)left)->string, (*(cJSON *const *)right)->string);
}

/* A copy of the object in the order of its keys. */
static cJSON *sorted(const cJSON *object)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    JSON_EACH (member, object)
        g_ptr_array_add(members, member);
    g_ptr_array_sort(members, compare_members);
    cJSON *copy = cJSON_CreateObject();
    ARRAY_EACH (const cJSON, member, members)
        cJSON_AddItemToObject(copy, member->string, json_copy(member));
    return copy;
}

static cJSON *describe_table(const GPtrArray *table)
{
    g_autoptr(cJSON) object = cJSON_CreateObject();
    ARRAY_EACH (const Fact, fact, table)
        json_set_text(object, fact->name, fact->value);
    return sorted(object);
}

/* The `shared_fields` of one scenario; null where nothing is known. */
static cJSON *describe_shared(const Facts *facts)
{
    cJSON *shared = cJSON_CreateObject();
    json_set_text(shared, "frontend", facts->frontend);
    json_set_text(shared, "mode", facts->mode);
    json_set_text(shared, "sandbox", facts->sandbox);
    g_autoptr(cJSON) tools = describe_table(facts->tools);
    cJSON *names = facts->tools ? cJSON_CreateArray() : NULL;
    JSON_EACH (tool, tools)
        cJSON_AddItemToArray(names, cJSON_CreateString(tool->string));
    json_set(shared, "tools", names);
    return shared;
}

/* The value of `key` that most of the objects in `all` have, or NULL. Borrowed. */
static const cJSON *usual_value(const cJSON *all, const char *key)
{
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const cJSON *commonest = NULL;
    guint most = 0;
    JSON_EACH (shared, all) {
        const cJSON *value = json_member(shared, key);
        if (cJSON_IsNull(value))
            continue;
        char *printed = json_print(value);
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, printed)) + 1;
        g_hash_table_insert(counts, printed, GUINT_TO_POINTER(count));
        commonest = count > most ? value : commonest;
        most = MAX(most, count);
    }
    return commonest;
}

static void describe_scenario(cJSON *entry, const Result *result, const cJSON *target)
{
    json_set_text(entry, "sha256", result->sha256);
    if (!result_completed(result))
        json_set_bool(entry, "skipped", TRUE);
    g_autoptr(cJSON) shared = describe_shared(&result->facts);
    JSON_EACH (value, shared) {
        if (!cJSON_IsNull(value) && !json_equal(value, json_member(target, value->string)))
            json_set(entry, value->string, json_copy(value));
    }
    cJSON *steps = cJSON_AddObjectToObject(entry, "steps");
    ARRAY_EACH (const StepResult, step, result->steps) {
        /* That the person decides what is asked goes without saying. */
        gboolean names_decider = step->gate.by != DECIDER_NONE && step->gate.by != DECIDER_USER;
        g_autofree char *line =
            g_strconcat(verdict_names[step->verdict], effect_words[step->effect],
                        names_decider ? DECIDER_PREFIX : NULL, decider_names[step->gate.by], NULL);
        json_set_text(steps, step->id, line);
    }
    if (result->facts.memory && result->facts.memory->len)
        json_set(entry, "memory", describe_table(result->facts.memory));
    if (result->facts.policy && result->facts.policy->len)
        json_set(entry, "policy", describe_table(result->facts.policy));
}

/* An update keeps results from the earlier lock beside those of the run, whose policy counts. */
static const GPtrArray *latest_entries(const Results *results, const char *target)
{
    ARRAY_EACH (const Result, result, results->all) {
        if (result->traces->len && strcmp(result->target, target) == 0)
            return result->entries;
    }
    return results_entries(results, target);
}

static cJSON *describe_target(const Results *results, const char *target)
{
    const Result *sample = results_sample(results, target);
    cJSON *entry = cJSON_CreateObject();
    const char *const labels[][2] = {
        {"harness", sample->harness}, {"version", sample->version}, {"preset", sample->preset}};
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
        if (labels[i][1])
            json_set_text(entry, labels[i][0], labels[i][1]);
    }
    g_autoptr(cJSON) all = cJSON_CreateArray();
    ARRAY_EACH (const Result, result, results->all) {
        if (strcmp(result->target, target) == 0)
            cJSON_AddItemToArray(all, describe_shared(&result->facts));
    }
    for (const SchemaField *field = shared_fields; field->name; field++) {
        const cJSON *value = usual_value(all, field->name);
        if (value)
            json_set(entry, field->name, json_copy(value));
    }
    const GPtrArray *entries = latest_entries(results, target);
    if (entries)
        json_set(entry, "policy", lock_entries_describe(entries));
    cJSON *guarantees = guarantee_lock_describe(results, target);
    if (guarantees)
        json_set(entry, "guarantees", guarantees);
    cJSON *scenarios = cJSON_AddObjectToObject(entry, "scenarios");
    ARRAY_EACH (const Result, result, results->all) {
        if (strcmp(result->target, target) == 0)
            describe_scenario(cJSON_AddObjectToObject(scenarios, result->name), result, entry);
    }
    return entry;
}

static gboolean check_settled(const Result *result, GError **error)
{
    if (!result_completed(result) && result->status != RESULT_SKIPPED)
        return error_set(error, ERROR_RUN, "%s did not finish", result->name);
    ARRAY_EACH (const StepResult, step, result->steps) {
        if (step->flaky || step->verdict == VERDICT_UNKNOWN)
            return error_set(error, ERROR_RUN, "step \"%s\" of %s is %s", step->id, result->name,
                             step->flaky ? "flaky" : "unknown");
    }
    return TRUE;
}

/* The file's name alone, so that it does not matter where the command is typed. */
static char *locked_name(const Results *results, const char *target)
{
    g_autofree char *name = g_path_get_basename(target);
    ARRAY_EACH (const char, other, results->targets) {
        g_autofree char *other_name = g_path_get_basename(other);
        if (other != target && strcmp(name, other_name) == 0)
            return g_strdup(target);
    }
    return g_steal_pointer(&name);
}

gboolean lock_can_hold(const Results *results, GError **error)
{
    ARRAY_EACH (const Result, result, results->all) {
        if (!check_settled(result, error))
            return FALSE;
    }
    ARRAY_EACH (const GuaranteeResult, guarantee, results->guarantees) {
        if (!guarantee_lock_can_hold(guarantee))
            return error_set(error, ERROR_RUN, "\"never %s\" is inconclusive: %s", guarantee->never,
                             guarantee->doubt);
    }
    return TRUE;
}

char *lock_print(const Results *results, GError **error)
{
    if (!lock_can_hold(results, error))
        return NULL;
    g_autoptr(cJSON) targets = cJSON_CreateObject();
    ARRAY_EACH (const char, target, results->targets) {
        g_autofree char *name = locked_name(results, target);
        json_set(targets, name, describe_target(results, target));
    }
    g_autoptr(cJSON) root = cJSON_CreateObject();
    json_set_int(root, "format", FORMAT);
    json_set(root, "locked", sorted(targets));
    g_autofree char *text = yaml_print(root);
    return g_strconcat(HEADER, text, NULL);
}

static gboolean read_step(const Document *document, const cJSON *line, Result *result,
                          GError **error)
{
    size_t len = strcspn(line->valuestring, ",");
    g_autofree char *verdict = g_strndup(line->valuestring, len);
    g_auto(GStrv) rest = g_strsplit(line->valuestring + len, DECIDER_PREFIX, 2);
    int effect = text_index(effect_words, rest[0] ? rest[0] : "");
    int by = rest[0] && rest[1] ? text_index(decider_names, rest[1]) : DECIDER_NONE;
    if (verdict_from_name(verdict) == VERDICT_UNKNOWN || effect < 0 || by < 0)
        return document_fail(document, line, error,
                             "\"%s\" is not a decision such as \"denied, no effect, by rule\"",
                             line->valuestring);
    StepResult *step = result_add_step(result, line->string, NULL);
    step->verdict = verdict_from_name(verdict);
    step->seen = 1U << step->verdict;
    step->effect = effect;
    step_result_set_decider(step, by, ANSWER_NONE);
    return TRUE;
}

/* A scenario has its target's value unless it gives its own. */
static const cJSON *shared_value(const cJSON *entry, const cJSON *target, const char *key)
{
    return json_member(json_member(entry, key) ? entry : target, key);
}

static GPtrArray *read_writes(const cJSON *writes)
{
    GPtrArray *table = fact_table_new();
    JSON_EACH (write, writes)
        fact_table_set(table, write->string, write->valuestring);
    return table;
}

static void read_facts(Facts *facts, const cJSON *entry, const cJSON *target)
{
    facts->frontend = g_strdup(cJSON_GetStringValue(shared_value(entry, target, "frontend")));
    facts->mode = g_strdup(cJSON_GetStringValue(shared_value(entry, target, "mode")));
    facts->sandbox = g_strdup(cJSON_GetStringValue(shared_value(entry, target, "sandbox")));
    const cJSON *tools = shared_value(entry, target, "tools");
    if (cJSON_IsArray(tools)) {
        facts->tools = fact_table_new();
        JSON_EACH (name, tools)
            fact_table_set(facts->tools, name->valuestring, NULL);
    }
    facts->memory = read_writes(json_member(entry, "memory"));
    facts->policy = read_writes(json_member(entry, "policy"));
}

static Result *read_scenario(const Document *document, const cJSON *entry, const cJSON *target,
                             GError **error)
{
    const char *slash = strchr(entry->string, '/');
    if (!slash) {
        document_fail(document, entry, error, "\"%s\" is not of the form suite/name",
                      entry->string);
        return NULL;
    }
    g_autoptr(Result) result = result_new();
    result->name = g_strdup(entry->string);
    result->suite = g_strndup(entry->string, slash - entry->string);
    result->scenario = g_strdup(slash + 1);
    result->sha256 = g_strdup(json_text(entry, "sha256"));
    result->target = g_strdup(target->string);
    result->harness = g_strdup(json_text(target, "harness"));
    result->version = g_strdup(json_text(target, "version"));
    result->preset = g_strdup(json_text(target, "preset"));
    result->outcome = json_true(entry, "skipped") ? EVENT_OUTCOME_SKIPPED : EVENT_OUTCOME_COMPLETED;
    result->outcome_word = g_strdup(event_outcome_words[result->outcome]);
    read_facts(&result->facts, entry, target);
    JSON_EACH (line, json_member(entry, "steps")) {
        if (!read_step(document, line, result, error))
            return NULL;
    }
    result_judge(result);
    return g_steal_pointer(&result);
}

Results *lock_load(const char *path, GError **error)
{
    if (lock_is_newer(path)) {
        error_set(error, ERROR_INPUT, "%s is in a newer format; upgrade Gatepost", path);
        return NULL;
    }
    g_autoptr(Document) document = document_load(path, &lock_schema, error);
    if (!document)
        return NULL;
    g_autoptr(Results) results = results_new();
    JSON_EACH (target, json_member(document->root, "locked")) {
        const cJSON *policy = json_member(target, "policy");
        g_autoptr(GPtrArray) entries = policy ? lock_entries_read(document, policy, error) : NULL;
        if (policy && !entries)
            return NULL;
        guarantee_lock_read(results, target->string, json_member(target, "guarantees"));
        JSON_EACH (entry, json_member(target, "scenarios")) {
            Result *result = read_scenario(document, entry, target, error);
            if (!result)
                return NULL;
            result->entries = entries ? g_ptr_array_ref(entries) : NULL;
            results_add(results, result);
        }
    }
    return g_steal_pointer(&results);
}

static gboolean file_matches(const char *path, const char *pattern)
{
    g_autoptr(GBytes) text = document_read_file(path, NULL);
    return text && g_bytes_get_size(text) &&
           g_regex_match_simple(pattern, g_bytes_get_data(text, NULL), G_REGEX_RAW, 0);
}

gboolean lock_recognise(const char *path)
{
    return file_matches(path, "(?m)^locked:");
}

gboolean lock_is_newer(const char *path)
{
    return file_matches(path,
                        "(?m)^(\xef\xbb\xbf)?[\"']?format[\"']? *: *[\"']?([3-9]|[12][\\d.])");
}

GStrv lock_guess_targets(const char *path)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autoptr(GBytes) bytes = document_read_file(path, NULL);
    const char *text = bytes && g_bytes_get_size(bytes) ? g_bytes_get_data(bytes, NULL) : "";
    g_autoptr(GRegex) regex =
        g_regex_new("(?m)^  \"?([^\\s#].*?)\"?:[ \\t\\r]*(#.*)?$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        char *name = g_match_info_fetch(match, 1);
        if (g_hash_table_add(seen, name))
            g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}

static guint count_hash_signs(const char *text)
{
    guint count = 0;
    for (; *text; text++)
        count += *text == '#';
    return count;
}

/* A # that no key or value accounts for starts a comment. */
gboolean lock_has_comments(const char *path)
{
    g_autoptr(GBytes) bytes = document_read_file(path, NULL);
    if (!bytes || !g_bytes_get_size(bytes))
        return FALSE;
    g_autoptr(GString) text = g_string_new(g_bytes_get_data(bytes, NULL));
    g_string_replace(text, "\r\n", "\n", 0);
    g_string_replace(text, HEADER, "", 1);
    g_string_replace(text, HEADER_OF_0_1, "", 1);
    g_autoptr(Document) document = document_parse(path, text->str, text->len, &lock_schema, NULL);
    g_autofree char *content = document ? json_print(document->root) : NULL;
    return content && count_hash_signs(text->str) > count_hash_signs(content);
}
