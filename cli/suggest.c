#include "audit/suggest.h"
#include "audit/formats/formats.h"
#include "audit/source.h"
#include "base/array.h"
#include "base/text.h"
#include "cli/history_options.h"
#include "cli/history_output.h"
#include "cli/running.h"
#include "run/in_force.h"

#define RULE_COLUMN 10

static char **target_names;

static const GOptionEntry options[] = {
    {"target", 't', 0, G_OPTION_ARG_FILENAME_ARRAY, &target_names,
     "whose policy to add to (default: mine)", "T"},
    HISTORY_OPTIONS,
    VERSION_OPTION,
    JOBS_OPTION,
    JSON_OPTION,
    {0},
};

typedef struct {
    History *history;
    GPtrArray *targets;
    Batcher *batcher;
    /* These have one for each target. */
    GPtrArray *routes;  /* of Routes */
    GPtrArray *lists;   /* of CheckList */
    GPtrArray *results; /* of Suggestions */
} Suggesting;

static void suggesting_clear(Suggesting *suggesting)
{
    g_ptr_array_unref(suggesting->results);
    g_ptr_array_unref(suggesting->lists);
    batcher_free(suggesting->batcher);
    g_ptr_array_unref(suggesting->routes);
    g_clear_pointer(&suggesting->targets, g_ptr_array_unref);
    history_free(suggesting->history);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Suggesting, suggesting_clear)

static gboolean prepare(Suggesting *suggesting, GError **error)
{
    suggesting->batcher = running_batcher(TRUE, NULL, error);
    suggesting->history = suggesting->batcher ? history_options_gather(error) : NULL;
    suggesting->targets = suggesting->history ? running_gated_targets(target_names, error) : NULL;
    ARRAY_EACH (Target, target, suggesting->targets) {
        running_warn_of_copy(target);
        Routes *routes = routes_load(target->guarantees ? target->guarantees->routes : NULL, error);
        g_ptr_array_add(suggesting->routes, routes);
        if (!routes || !target_install(target, error) || !in_force_check(target, error))
            return FALSE;
        g_ptr_array_add(suggesting->lists, check_list_new(suggesting->batcher, target,
                                                          suggesting->history->calls, FALSE));
    }
    return suggesting->targets != NULL;
}

static char *name_file(const Suggestions *result, const Suggestion *suggestion)
{
    g_autofree char *source = source_find(result->target, suggestion->edit.path);
    return source_shorten(source, "~");
}

static void describe_all(cJSON *entries, const Suggestions *result, const GPtrArray *suggestions)
{
    ARRAY_EACH (const Suggestion, suggestion, suggestions) {
        g_autofree char *file = name_file(result, suggestion);
        cJSON *entry = json_push_object(entries);
        json_set_text(entry, "rule", suggestion->rule);
        json_set_text(entry, "file", file);
        json_set_int(entry, "saves", suggestion->saves);
        json_set_text(entry, "target", result->target->name);
        json_set_bool(entry, "leaves_sandbox", suggestion->leaves_sandbox);
        if (!suggestion->opens)
            continue;
        json_set_text(entry, "opens", suggestion->opens);
        json_set_text(entry, "route", suggestion->route);
    }
}

static cJSON *describe(const Suggesting *suggesting)
{
    cJSON *root = cJSON_CreateObject();
    json_set_int(root, "format", 1);
    cJSON *made = cJSON_AddArrayToObject(root, "suggestions");
    cJSON *withheld = cJSON_AddArrayToObject(root, "withheld");
    cJSON *edits = cJSON_AddArrayToObject(root, "edits");
    cJSON *targets = cJSON_AddArrayToObject(root, "targets");
    ARRAY_EACH (const Suggestions, result, suggesting->results) {
        describe_all(made, result, result->made);
        describe_all(withheld, result, result->withheld);
        ARRAY_EACH (const FileFix, file, result->files) {
            cJSON *edit = json_push_object(edits);
            json_set_text(edit, "target", result->target->name);
            json_set_text(edit, "file", file->file);
            json_set_text(edit, "diff", file->diff);
        }
        cJSON *entry = json_push_object(targets);
        json_set_text(entry, "target", result->target->name);
        json_set_int(entry, "questions", result->questions);
        json_set_int(entry, "guarantees", result->guarantees);
        json_set_int(entry, "routes", result->routes);
    }
    json_set(root, "history", history_output_describe(suggesting->history));
    return root;
}

static char *explain(const Suggestion *suggestion)
{
    if (suggestion->route)
        return g_strdup_printf(
            "%s %s \"never %s\"%s: %s", suggestion->is_joint ? "With the other rules, it" : "It",
            suggestion->is_doubt ? "may break" : "breaks", suggestion->opens,
            suggestion->leaves_sandbox ? " from outside the harness's sandbox" : "",
            suggestion->route);
    if (suggestion->opens)
        return g_strdup_printf("It %s.", suggestion->opens);
    return g_strconcat(
        suggestion->saves ? "" : "Some commands need it together with a rule above. ",
        suggestion->leaves_sandbox ? "Its commands run outside the harness's sandbox." : "", NULL);
}

static void put_rules(Page *page, const char *heading, const GPtrArray *suggestions)
{
    if (suggestions->len == 0)
        return;
    page_gap(page);
    page_wrap(page, PAGE_BOLD, "%s", heading);
    ARRAY_EACH (const Suggestion, suggestion, suggestions) {
        g_autofree char *count = g_strdup_printf("%*u", RULE_COLUMN - 2, suggestion->saves);
        g_autofree char *words = explain(suggestion);
        page_put(page, PAGE_PLAIN, PAGE_COLUMNS, count);
        page_tab(page, RULE_COLUMN);
        page_put_whole(page, PAGE_PLAIN, suggestion->rule);
        page_end_line(page);
        if (!*words)
            continue;
        page_tab(page, RULE_COLUMN + 2);
        page_wrap(page, suggestion->opens ? PAGE_DIM : PAGE_YELLOW, "%s", words);
    }
}

static void put_conclusion(Page *page, const History *history, const Suggestions *result)
{
    guint saved = 0;
    ARRAY_EACH (const Suggestion, suggestion, result->made)
        saved += suggestion->saves;
    if (result->unknown == history->count) {
        page_wrap(page, PAGE_YELLOW, "No call got a verdict, so no rule can be suggested.");
        return;
    }
    if (result->reviewed)
        page_wrap(
            page, PAGE_PLAIN,
            "In this mode a model reviews %u of the calls, and you are not asked about those.",
            result->reviewed);
    if (saved == 0) {
        page_wrap(page, PAGE_PLAIN, "You would get %u question%s, and %s.", result->questions,
                  page_plural(result->questions),
                  result->questions < 2 ? "so there is no rule to suggest"
                                        : "no safe allow rule was found that saves two or more");
        return;
    }
    page_wrap(page, PAGE_PLAIN,
              "This saves %u of %u questions. Questions a day: %.1f before, and %.1f after.", saved,
              result->questions, history_per_day(history, result->questions),
              history_per_day(history, result->questions - saved));
    const Suggestion *first = result->made->pdata[0];
    if (!text_path_is_within(first->edit.path, result->target->layout->workspace))
        page_wrap(page, PAGE_YELLOW,
                  "These rules are for your own settings, where they hold in every project.");
    if (result->guarantees)
        page_wrap(page, PAGE_PLAIN, "An audit of %u guarantee%s found no new hole in %u routes.",
                  result->guarantees, page_plural(result->guarantees), result->routes);
    else
        page_wrap(
            page, PAGE_YELLOW,
            "The rules were not audited, since the target has no guarantee, and no deny or ask "
            "rule that one can be made from.");
}

static void print_table(const Suggesting *suggesting)
{
    Page page = running_page();
    history_output_summary(&page, suggesting->history);
    ARRAY_EACH (const Suggestions, result, suggesting->results) {
        put_rules(&page, "Suggested, with the questions that each saves:", result->made);
        put_rules(&page, "Withheld, with the questions that each is about:", result->withheld);
        ARRAY_EACH (const FileFix, file, result->files)
            audit_table_put_diff(&page, file);
        page_gap(&page);
        put_conclusion(&page, suggesting->history, result);
        g_autofree char *setup = batcher_describe_target(suggesting->batcher, result->target);
        page_wrap(&page, PAGE_DIM, "On %s.", setup);
    }
    running_print_page(&page);
}

/* Returns whether some verdicts are unknown. */
static gboolean warn_of_unknown(const CheckList *list)
{
    ARRAY_EACH (const Check, check, list->checks) {
        if (check->decision.outcome.verdict != VERDICT_UNKNOWN)
            continue;
        guint count = check_list_count(list, VERDICT_UNKNOWN);
        command_warn("%s: %u call%s got no verdict (%s); gatepost check --history lists them",
                     list->target->name, count, page_plural(count),
                     check->decision.doubt ? check->decision.doubt : "nothing shows why");
        return TRUE;
    }
    return FALSE;
}

static int run(char **args, GError **error)
{
    g_auto(Suggesting) suggesting = {
        .routes = g_ptr_array_new_with_free_func((GDestroyNotify)routes_free),
        .lists = g_ptr_array_new_with_free_func((GDestroyNotify)check_list_free),
        .results = g_ptr_array_new_with_free_func((GDestroyNotify)suggestions_free),
    };
    if (!prepare(&suggesting, error) || !batcher_run(suggesting.batcher, "checking", error))
        return STATUS_USAGE;
    gboolean has_unknown = FALSE;
    ARRAY_EACH (CheckList, list, suggesting.lists) {
        check_list_take_verdicts(list);
        has_unknown |= warn_of_unknown(list);
        Suggestions *result = suggestions_find(list, suggesting.routes->pdata[list_at], error);
        if (!result)
            return STATUS_INCONCLUSIVE;
        g_ptr_array_add(suggesting.results, result);
    }
    if (running.json)
        running_print_json(describe(&suggesting));
    else
        print_table(&suggesting);
    return has_unknown ? STATUS_INCONCLUSIVE : STATUS_OK;
}

const Command command_suggest = {
    .name = "suggest",
    .arguments = "[OPTIONS]",
    .summary = "propose allow rules that save questions and open no hole",
    .description =
        "Takes the calls that your agents made in this project from their transcripts,\n"
        "and asks the real harness which of them it would ask about now. Prints the\n"
        "narrowest allow rules that save the most of those questions, as a diff. A rule\n"
        "that runs any code, or opens a hole in an audit, is withheld. None of your files\n"
        "is changed.\n\n"
        "Exits with 3 if a call got no verdict.",
    .example = "gatepost suggest --since 30d",
    .options = options,
    .run = run,
};
