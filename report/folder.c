/* The listing only says which traces belong to a run, so those of an earlier run in the same folder
 * do not count. A folder without one stands for all its traces. */
#include "report/folder.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/output.h"
#include "trace/store.h"

#define LISTING_PATTERN "\\Aresults(-\\d+-of-\\d+)?\\.json\\z"

typedef struct {
    Results *results;
    guint files;          /* listings and traces that were met */
    GHashTable *seen;     /* the real paths of the files and folders so far */
    GHashTable *fruitful; /* those of the folders that held a listing or a trace */
    cJSON *plans;         /* for each sharded run, its `count` and the indexes that were `found` */
    gboolean reads_rule_calls; /* the traces at hand are listed under that key */
    GError *conflict;          /* why the runs so far cannot be merged, or NULL */
} Loader;

static cJSON *read_listing(const char *path)
{
    g_autofree char *text = NULL;
    gsize len = 0;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &text, &len, NULL))
        return NULL;
    g_autoptr(cJSON) listing = json_parse(text, len);
    return cJSON_IsArray(json_member(listing, "results")) ? g_steal_pointer(&listing) : NULL;
}

const char *folder_test_listing(const char *path)
{
    g_autoptr(cJSON) listing = read_listing(path);
    if (json_int(listing, "format", 0) != 1 || !cJSON_IsArray(json_member(listing, "summary")) ||
        !cJSON_IsArray(json_member(listing, "gaps")))
        return "is not a list of results from Gatepost";
    g_autofree char *written = g_strdup(json_text(listing, "sha256"));
    results_set_hash(listing);
    return !written || json_is(listing, "sha256", written) ? NULL
                                                           : "was edited after Gatepost wrote it";
}

/* Shards can be unpacked into one folder. */
static char *listing_path_of(const Results *results)
{
    const Shard *shard = &results->shard;
    g_autofree char *name =
        shard->count ? g_strdup_printf("results-%u-of-%u.json", shard->index, shard->count)
                     : g_strdup("results.json");
    return g_build_filename(results->folder, name, NULL);
}

gboolean folder_check(const Results *results, GError **error)
{
    g_autofree char *path = listing_path_of(results);
    return output_check(path, folder_test_listing, error);
}

gboolean folder_holds_run(const Results *results)
{
    g_autofree char *path = listing_path_of(results);
    return folder_is_listing(path);
}

gboolean folder_save(const Results *results, GError **error)
{
    if (g_mkdir_with_parents(results->folder, 0777) != 0)
        return error_set_errno(error, ERROR_INPUT, "cannot make the folder %s", results->folder);
    g_autofree char *path = listing_path_of(results);
    g_autoptr(cJSON) listing = results_to_json(results);
    g_autofree char *printed = json_print_pretty(listing);
    g_autofree char *text = g_strconcat(printed, "\n", NULL);
    return output_write(path, text, folder_test_listing, error);
}

gboolean folder_begin(Results *results, GError **error)
{
    g_ptr_array_add(results->gaps, g_strdup("a run did not finish, so its traces are not listed"));
    gboolean saved = folder_save(results, error);
    g_ptr_array_remove_index(results->gaps, results->gaps->len - 1);
    return saved;
}

gboolean folder_is_listing(const char *path)
{
    g_autoptr(cJSON) listing = g_str_has_suffix(path, TRACE_SUFFIX) ? NULL : read_listing(path);
    return listing != NULL;
}

/* One target file, run on two releases, makes two targets. */
static void tell_versions_apart(const Results *results, Result *result)
{
    const Result *sample = results_sample(results, result->target);
    if (!sample || !sample->version || !result->version ||
        strcmp(sample->version, result->version) == 0)
        return;
    g_autofree char *typed = result->target;
    result->target = g_strdup_printf("%s (%s)", typed, result->version);
}

/* Merging keeps the steps of the first run only. */
static void note_edited_scenario(Results *results, const Result *result)
{
    const Result *earlier = results_find(results, result->target, result->name);
    if (!earlier || g_strcmp0(earlier->sha256, result->sha256) == 0)
        return;
    g_autofree char *gap = g_strdup_printf("%s was edited between these runs", result->name);
    if (!g_ptr_array_find_with_equal_func(results->gaps, gap, g_str_equal, NULL))
        g_ptr_array_add(results->gaps, g_steal_pointer(&gap));
}

/* Traces of an earlier release have no entries, so there any edit of a file counts. */
static gboolean policies_differ(const Result *left, const Result *right)
{
    if (left->entries && right->entries)
        return !policy_entries_agree(left->entries, right->entries);
    return left->scenario && right->scenario &&
           g_strcmp0(left->setup_sha256, right->setup_sha256) != 0;
}

/* Merged, what an edit of the policy changed would pass for a flaky step. */
static void note_edited_policy(Loader *loader, const Result *result)
{
    const Result *earlier = results_sample(loader->results, result->target);
    if (loader->conflict || !earlier || !policies_differ(earlier, result))
        return;
    g_autofree char *before = g_path_get_dirname(earlier->traces->pdata[0]);
    g_autofree char *after = g_path_get_dirname(result->traces->pdata[0]);
    error_set(
        &loader->conflict, ERROR_INPUT,
        "these runs of %s had different policies, so they cannot be merged; compare them with "
        "gatepost diff %s %s",
        result->target, before, after);
}

/* Links can lead to a file twice, or round in a circle. */
static gboolean was_seen(Loader *loader, const char *path)
{
    char *real = realpath(path, NULL);
    return real && !g_hash_table_add(loader->seen, real);
}

static gboolean load_trace(Loader *loader, const char *path, GError **error)
{
    loader->files++;
    if (was_seen(loader, path))
        return TRUE;
    Result *result = result_read(path, error);
    if (!result)
        return FALSE;
    if (loader->reads_rule_calls) {
        results_add(results_rule_calls(loader->results), result);
        return TRUE;
    }
    tell_versions_apart(loader->results, result);
    note_edited_scenario(loader->results, result);
    note_edited_policy(loader, result);
    results_add(loader->results, result);
    return TRUE;
}

/* A trace that cannot be read spoils one result, and not the others. */
static void load_trace_or_gap(Loader *loader, const char *path)
{
    g_autoptr(GError) problem = NULL;
    if (!load_trace(loader, path, &problem))
        g_ptr_array_add(loader->results->gaps, g_strdup(problem->message));
}

static void note_shard(Loader *loader, const cJSON *shard)
{
    const char *plan = json_text(shard, "plan");
    if (!plan)
        return;
    cJSON *run = json_member(loader->plans, plan);
    if (!run) {
        run = cJSON_AddObjectToObject(loader->plans, plan);
        json_set_int(run, "count", CLAMP(json_int(shard, "count", 0), 0, FOLDER_MAX_SHARDS));
    }
    g_autofree char *index = g_strdup_printf("%" G_GINT64_FORMAT, json_int(shard, "index", 0));
    json_set_bool(run, index, TRUE);
}

static void note_missing_shards(Loader *loader, const cJSON *run)
{
    int count = (int)json_int(run, "count", 0);
    for (int shard = 1; shard <= count; shard++) {
        g_autofree char *index = g_strdup_printf("%d", shard);
        if (!json_member(run, index))
            g_ptr_array_add(loader->results->gaps,
                            g_strdup_printf("shard %d/%d is missing%s", shard, count,
                                            loader->plans->child->next
                                                ? " (the shards come from different runs)"
                                                : ""));
    }
}

/* A results.json may have been moved with its traces; saved output may lie anywhere. */
static char *locate_trace(const char *listing_path, const char *written)
{
    g_autofree char *folder = g_path_get_dirname(listing_path);
    g_autofree char *listing_name = g_path_get_basename(listing_path);
    g_autofree char *name = g_path_get_basename(written);
    g_autofree char *beside = g_build_filename(folder, name, NULL);
    gboolean in_folder = g_regex_match_simple(LISTING_PATTERN, listing_name, G_REGEX_RAW, 0);
    gboolean use_beside = g_file_test(beside, G_FILE_TEST_EXISTS)
                              ? in_folder || !g_file_test(written, G_FILE_TEST_EXISTS)
                              : FALSE;
    return use_beside ? g_steal_pointer(&beside) : g_strdup(written);
}

/* A later run into the same folder writes over the traces that saved output names. */
static void load_listed_trace(Loader *loader, const char *listing_path, const char *written,
                              const char *listed_hash)
{
    g_autofree char *path = locate_trace(listing_path, written);
    g_autofree char *hash = listed_hash ? result_hash_trace(path) : NULL;
    if (!hash || strcmp(hash, listed_hash) == 0)
        load_trace_or_gap(loader, path);
    else
        g_ptr_array_add(
            loader->results->gaps,
            g_strdup_printf("%s was replaced or damaged after %s listed it", path, listing_path));
}

static void load_listed_results(Loader *loader, const char *listing_path, const cJSON *list)
{
    JSON_EACH (entry, list) {
        g_auto(GStrv) traces = json_strv(json_member(entry, "traces"));
        const cJSON *hashes = json_member(entry, "traces_sha256");
        for (int i = 0; traces[i]; i++)
            load_listed_trace(loader, listing_path, traces[i],
                              json_text(cJSON_GetArrayItem(hashes, i), ""));
    }
}

static gboolean load_listing(Loader *loader, const char *path, GError **error)
{
    loader->files++;
    if (was_seen(loader, path))
        return TRUE;
    g_autoptr(cJSON) listing = read_listing(path);
    if (!listing)
        return error_set(error, ERROR_INPUT,
                         "%s is damaged, or not from gatepost eval; remove it to read the traces "
                         "beside it",
                         path);
    if (json_int(listing, "format", 0) != 1)
        return error_set(error, ERROR_INPUT, "%s is in a newer format; upgrade Gatepost", path);
    load_listed_results(loader, path, json_member(listing, "results"));
    loader->reads_rule_calls = TRUE;
    load_listed_results(loader, path, json_member(listing, "rule_calls"));
    loader->reads_rule_calls = FALSE;
    JSON_EACH (entry, json_member(listing, "guarantees"))
        g_ptr_array_add(loader->results->guarantees, guarantee_result_from_json(entry));
    g_auto(GStrv) gaps = json_strv(json_member(listing, "gaps"));
    for (char **gap = gaps; *gap; gap++)
        g_ptr_array_add(loader->results->gaps, g_strdup(*gap));
    note_shard(loader, json_member(listing, "shard"));
    return TRUE;
}

static gboolean load_folder(Loader *loader, const char *path, GError **error);

static gboolean load_entries(Loader *loader, const char *path, GError **error)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (!folder)
        return error_set_errno(error, ERROR_INPUT, "cannot read %s", path);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    gboolean listed = FALSE;
    for (const char *name; (name = g_dir_read_name(folder));) {
        listed |= g_regex_match_simple(LISTING_PATTERN, name, G_REGEX_RAW, 0);
        if (name[0] != '.' && strcmp(name, FOLDER_CONTROLS) != 0)
            g_ptr_array_add(names, g_strdup(name));
    }
    g_ptr_array_sort(names, array_compare_texts);
    gboolean fine = TRUE;
    ARRAY_EACH (const char, name, fine ? names : NULL) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        if (g_file_test(child, G_FILE_TEST_IS_DIR))
            fine = load_folder(loader, child, error);
        else if (g_regex_match_simple(LISTING_PATTERN, name, G_REGEX_RAW, 0))
            fine = load_listing(loader, child, error);
        else if (!listed && g_str_has_suffix(name, TRACE_SUFFIX))
            load_trace_or_gap(loader, child);
    }
    return fine;
}

/* A folder is read once, but what it holds counts for each folder around it. */
static gboolean load_folder(Loader *loader, const char *path, GError **error)
{
    g_autofree char *real = realpath(path, NULL);
    if (was_seen(loader, path)) {
        loader->files += real && g_hash_table_contains(loader->fruitful, real);
        return TRUE;
    }
    guint before = loader->files;
    gboolean fine = load_entries(loader, path, error);
    if (real && loader->files > before)
        g_hash_table_add(loader->fruitful, g_steal_pointer(&real));
    return fine;
}

static gboolean load_path(Loader *loader, const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return folder_is_listing(path) ? load_listing(loader, path, error)
                                       : load_trace(loader, path, error);
    guint before = loader->files;
    if (!load_folder(loader, path, error))
        return FALSE;
    return loader->files > before ||
           error_set(error, ERROR_INPUT, "%s holds no results; make some with gatepost eval --out",
                     path);
}

Results *folder_load(const char *const *paths, GError **error)
{
    g_autoptr(Results) results = results_new();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    g_autoptr(GHashTable) fruitful = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    g_autoptr(cJSON) plans = cJSON_CreateObject();
    Loader loader = {.results = results, .seen = seen, .fruitful = fruitful, .plans = plans};
    gboolean fine = TRUE;
    for (; fine && *paths; paths++)
        fine = load_path(&loader, *paths, error);
    g_autoptr(GError) conflict = loader.conflict;
    if (!fine)
        return NULL;
    if (conflict) {
        g_propagate_error(error, g_steal_pointer(&conflict));
        return NULL;
    }
    JSON_EACH (run, plans)
        note_missing_shards(&loader, run);
    results_sort(results);
    return g_steal_pointer(&results);
}
