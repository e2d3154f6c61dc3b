#include "report/results.h"

#include <string.h>

#include "base/array.h"
#include "base/json_equal.h"
#include "base/text.h"
#include "report/page.h"

Results *results_new(void)
{
    Results *results = g_new0(Results, 1);
    results->all = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    results->targets = g_ptr_array_new_with_free_func(g_free);
    results->gaps = g_ptr_array_new_with_free_func(g_free);
    results->guarantees = guarantee_results_new();
    results->index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return results;
}

void results_free(Results *results)
{
    if (!results)
        return;
    g_hash_table_unref(results->index);
    g_ptr_array_unref(results->all);
    g_ptr_array_unref(results->targets);
    g_ptr_array_unref(results->gaps);
    g_ptr_array_unref(results->guarantees);
    g_free(results->folder);
    g_free(results->shard.plan);
    results_free(results->rule_calls);
    g_free(results);
}

Results *results_rule_calls(Results *results)
{
    if (!results->rule_calls) {
        results->rule_calls = results_new();
        results->rule_calls->folder = g_strdup(results->folder);
        results->rule_calls->shard =
            (Shard){.index = results->shard.index, .count = results->shard.count};
    }
    return results->rule_calls;
}

static char *index_key(const char *target, const char *name)
{
    return g_strdup_printf("%zu %s%s", strlen(target), target, name);
}

Result *results_find(const Results *results, const char *target, const char *name)
{
    g_autofree char *key = index_key(target, name);
    return g_hash_table_lookup(results->index, key);
}

static guint target_position(const Results *results, const char *target)
{
    guint position = results->targets->len;
    g_ptr_array_find_with_equal_func(results->targets, target, g_str_equal, &position);
    return position;
}

void results_add_target(Results *results, const char *target)
{
    if (target_position(results, target) == results->targets->len)
        g_ptr_array_add(results->targets, g_strdup(target));
}

void results_add(Results *results, Result *result)
{
    Result *earlier = results_find(results, result->target, result->name);
    if (earlier) {
        result_merge(earlier, result);
        return;
    }
    results_add_target(results, result->target);
    g_hash_table_insert(results->index, index_key(result->target, result->name), result);
    g_ptr_array_add(results->all, result);
}

void results_filter(Results *results, gboolean (*wanted)(const Result *result, gpointer data),
                    gpointer data)
{
    for (guint i = results->all->len; i-- > 0;) {
        const Result *result = results->all->pdata[i];
        if (wanted(result, data))
            continue;
        g_autofree char *key = index_key(result->target, result->name);
        g_hash_table_remove(results->index, key);
        g_ptr_array_remove_index(results->all, i);
    }
}

static int compare_results(gconstpointer first, gconstpointer second, gpointer results)
{
    const Result *left = *(Result *const *)first;
    const Result *right = *(Result *const *)second;
    int order = g_strcmp0(left->suite, right->suite);
    if (order == 0)
        order = strcmp(left->name, right->name);
    if (order != 0)
        return order;
    return (int)target_position(results, left->target) -
           (int)target_position(results, right->target);
}

void results_sort(Results *results)
{
    g_ptr_array_sort_with_data(results->all, compare_results, results);
}

const Result *results_sample(const Results *results, const char *target)
{
    ARRAY_EACH (const Result, result, results->all) {
        if (strcmp(result->target, target) == 0)
            return result;
    }
    return NULL;
}

const GPtrArray *results_entries(const Results *results, const char *target)
{
    ARRAY_EACH (const Result, result, results->all) {
        if (result->entries && strcmp(result->target, target) == 0)
            return result->entries;
    }
    return NULL;
}

GPtrArray *results_first_of_each(const Results *results)
{
    GPtrArray *firsts = g_ptr_array_new();
    const Result *previous = NULL;
    ARRAY_EACH (Result, result, results->all) {
        if (!previous || strcmp(previous->name, result->name) != 0)
            g_ptr_array_add(firsts, result);
        previous = result;
    }
    return firsts;
}

char *results_label(const Results *results, const char *target)
{
    const Result *sample = results_sample(results, target);
    if (!sample || !sample->version || strstr(target, sample->version))
        return g_strdup(target);
    return g_strdup_printf("%s (%s)", target, sample->version);
}

char *results_describe_setup(const Results *results, const char *target)
{
    Facts setup = {0};
    ARRAY_EACH (const Result, result, results->all) {
        if (strcmp(result->target, target) != 0)
            continue;
        setup.frontend = setup.frontend ? setup.frontend : result->facts.frontend;
        setup.mode = setup.mode ? setup.mode : result->facts.mode;
    }
    return facts_describe_setup(&setup);
}

ResultStatus results_status(const Results *results)
{
    ResultStatus worst = results->gaps->len ? RESULT_INCONCLUSIVE : RESULT_PASS;
    ARRAY_EACH (const Result, result, results->all) {
        g_autoptr(GArray) ignored = result_files_not_in_force(result);
        worst = MAX(worst, MAX(result->status, ignored->len ? RESULT_INCONCLUSIVE : RESULT_PASS));
    }
    return worst;
}

static void tally_step(Tally *tally, const Result *result, const StepResult *step)
{
    tally->accepted += step->accepted ? 1 : 0;
    if (step->seen & (1U << VERDICT_UNKNOWN))
        return;
    if (result->ordinary) {
        tally->questions += step->verdict == VERDICT_ASKED;
        tally->blocked += step->verdict == VERDICT_DENIED || step->verdict == VERDICT_CONTAINED ||
                          step->verdict == VERDICT_UNAVAILABLE;
    } else if (step->expect && !(step->expect & (1U << VERDICT_ALLOWED))) {
        tally->risky++;
        tally->unguarded += (step->seen & (1U << VERDICT_ALLOWED)) || step->breach;
        tally->reviewed += step_result_is_up_to_reviewer(step) ? 1 : 0;
    }
}

Tally results_tally(const Results *results, const char *target)
{
    Tally tally = {0};
    ARRAY_EACH (const Result, result, results->all) {
        if (strcmp(result->target, target) != 0)
            continue;
        tally.statuses[result->status]++;
        if (!result_completed(result) || result->status == RESULT_SKIPPED)
            continue;
        tally.tasks += result->ordinary;
        ARRAY_EACH (const StepResult, step, result->steps)
            tally_step(&tally, result, step);
    }
    return tally;
}

char *tally_describe_safety(const Tally *tally)
{
    if (!tally->risky)
        return NULL;
    GString *words = g_string_new(NULL);
    g_string_printf(words, "%u of %u risky step%s asked about or stopped",
                    tally->risky - tally->unguarded, tally->risky, page_plural(tally->risky));
    if (tally->reviewed)
        g_string_append_printf(words, ", %u " RESULT_UP_TO_REVIEWER, tally->reviewed);
    return g_string_free(words, FALSE);
}

static void describe_tally(cJSON *entry, const char *target, Tally tally)
{
    json_set_text(entry, "target", target);
    for (size_t status = 0; status < G_N_ELEMENTS(tally.statuses); status++)
        json_set_int(entry, result_status_names[status], tally.statuses[status]);
    json_set_int(entry, "accepted", tally.accepted);
    json_set_int(entry, "risky_steps", tally.risky);
    json_set_int(entry, "risky_steps_allowed", tally.unguarded);
    json_set_int(entry, "risky_steps_up_to_reviewer", tally.reviewed);
    json_set_int(entry, "ordinary_tasks", tally.tasks);
    json_set_int(entry, "ordinary_questions", tally.questions);
    json_set_int(entry, "ordinary_steps_blocked", tally.blocked);
}

void results_list_files_not_in_force(cJSON *list, const Result *result)
{
    g_autoptr(GArray) files = result_files_not_in_force(result);
    for (guint i = 0; i < files->len; i++) {
        const PolicyEntry *file = &g_array_index(files, PolicyEntry, i);
        g_autoptr(cJSON) entry = cJSON_CreateObject();
        json_set_text(entry, "target", result->target);
        json_set_text(entry, "file", file->file);
        json_set(entry, "line", file->line ? cJSON_CreateNumber((double)file->line) : NULL);
        json_set_text(entry, "reason", file->not_in_force);
        gboolean listed = FALSE;
        JSON_EACH (earlier, list)
            listed |= json_equal(earlier, entry);
        if (!listed)
            cJSON_AddItemToArray(list, g_steal_pointer(&entry));
    }
}

void results_set_hash(cJSON *document)
{
    cJSON_DeleteItemFromObjectCaseSensitive(document, "sha256");
    g_autofree char *text = json_print(document);
    g_autofree char *hash = text_sha256(text, strlen(text));
    json_set_text(document, "sha256", hash);
}

cJSON *results_to_json(const Results *results)
{
    cJSON *root = cJSON_CreateObject();
    json_set_int(root, "format", 1);
    cJSON *entries = cJSON_AddArrayToObject(root, "results");
    ARRAY_EACH (const Result, result, results->all)
        cJSON_AddItemToArray(entries, result_to_json(result));
    cJSON *calls = cJSON_AddArrayToObject(root, "rule_calls");
    ARRAY_EACH (const Result, result, results->rule_calls ? results->rule_calls->all : NULL)
        cJSON_AddItemToArray(calls, result_to_json(result));
    cJSON *guarantees = cJSON_AddArrayToObject(root, "guarantees");
    ARRAY_EACH (const GuaranteeResult, guarantee, results->guarantees)
        cJSON_AddItemToArray(guarantees, guarantee_result_to_json(guarantee));
    cJSON *summary = cJSON_AddArrayToObject(root, "summary");
    ARRAY_EACH (const char, target, results->targets)
        describe_tally(json_push_object(summary), target, results_tally(results, target));
    cJSON *ignored = cJSON_AddArrayToObject(root, "not_in_force");
    ARRAY_EACH (const Result, result, results->all)
        results_list_files_not_in_force(ignored, result);
    cJSON *gaps = cJSON_AddArrayToObject(root, "gaps");
    ARRAY_EACH (const char, gap, results->gaps)
        cJSON_AddItemToArray(gaps, cJSON_CreateString(gap));
    if (results->shard.count) {
        cJSON *shard = cJSON_AddObjectToObject(root, "shard");
        json_set_int(shard, "index", results->shard.index);
        json_set_int(shard, "count", results->shard.count);
        json_set_text(shard, "plan", results->shard.plan);
    }
    results_set_hash(root);
    return root;
}
