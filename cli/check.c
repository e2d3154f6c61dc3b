#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "cli/check_input.h"
#include "cli/check_output.h"
#include "cli/history_options.h"
#include "cli/history_output.h"
#include "cli/running.h"
#include "evals/open_target.h"
#include "evals/pool.h"
#include "run/hook_check.h"
#include "run/in_force.h"

static struct {
    char **targets;
    char **inputs[ACTION_CALL]; /* by Action */
    char **from;
    char *expect;
    char *workspace;
    gboolean history;
    gboolean no_rules;
} given;

static const GOptionEntry options[] = {
    {"read", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.inputs[ACTION_READ],
     "ask about reading this file", "PATH"},
    {"write", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.inputs[ACTION_WRITE],
     "ask about writing this file", "PATH"},
    {"fetch", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.inputs[ACTION_FETCH],
     "ask about fetching this page", "URL"},
    {"mcp", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.inputs[ACTION_MCP],
     "ask about calling this MCP tool", "SERVER/TOOL"},
    {"from", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.from,
     "take a command from each line; - is standard input", "FILE"},
    {"history", 0, 0, G_OPTION_ARG_NONE, &given.history,
     "take the calls that your agents made in this project", NULL},
    HISTORY_OPTIONS,
    {"all", 0, 0, G_OPTION_ARG_NONE, &running.all, "with --history, list every call", NULL},
    {"target", 't', 0, G_OPTION_ARG_FILENAME_ARRAY, &given.targets,
     "whom to ask (default: mine); two are compared", "T"},
    {"expect", 0, 0, G_OPTION_ARG_FILENAME, &given.expect, "fail on any other verdict",
     "VERDICT,..."},
    {"workspace", 0, 0, G_OPTION_ARG_FILENAME, &given.workspace,
     "copy the files of DIR into the sandbox", "DIR"},
    {"no-rules", 0, 0, G_OPTION_ARG_NONE, &given.no_rules, "do not look for the deciding rules",
     NULL},
    VERSION_OPTION,
    JOBS_OPTION,
    JSON_OPTION,
    {0},
};

typedef struct {
    CheckInput input;
    History *history;       /* or NULL */
    const GPtrArray *calls; /* those of one of the two */
    guint expected;         /* the bit 1 << Verdict for each; 0 if any will do */
    GPtrArray *targets;
    Batcher *batcher;
    GPtrArray *lists; /* of CheckList, one for each target */
} Checking;

static void checking_clear(Checking *checking)
{
    g_ptr_array_unref(checking->lists);
    batcher_free(checking->batcher);
    g_clear_pointer(&checking->targets, g_ptr_array_unref);
    history_free(checking->history);
    check_input_clear(&checking->input);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Checking, checking_clear)

static gboolean read_given_calls(CheckInput *input, char **words, GError **error)
{
    g_autofree char *joined = g_strjoinv("", words);
    if (g_strv_length(words) > 1 && !strchr(joined, ' '))
        command_warn("each word counts as a command; to check them as one, put them in quotes");
    if (!check_input_add(input, ACTION_SHELL, words, error))
        return FALSE;
    for (Action action = 0; action < ACTION_CALL; action++) {
        if (!check_input_add(input, action, given.inputs[action], error))
            return FALSE;
    }
    return check_input_read(input, given.from, error);
}

static gboolean read_calls(Checking *checking, char **words, GError **error)
{
    if (!read_given_calls(&checking->input, words, error))
        return FALSE;
    checking->calls = checking->input.calls;
    if (given.history && checking->calls->len > 0)
        return error_set(error, ERROR_INPUT, "give either --history or calls of your own");
    if (given.history) {
        checking->history = history_options_gather(error);
        checking->calls = checking->history ? checking->history->calls : NULL;
        return checking->history != NULL;
    }
    if (history_options.since || history_options.folder)
        return error_set(error, ERROR_INPUT, "--since and --in go with --history");
    return checking->calls->len > 0 ||
           error_set(error, ERROR_INPUT,
                     "%s; give a command in quotes, as in: gatepost check 'git push origin main'",
                     given.from ? "--from holds no command" : "there is nothing to check");
}

static gboolean read_expected(guint *expected, GError **error)
{
    g_auto(GStrv) words = g_strsplit(given.expect ? given.expect : "", ",", -1);
    for (char **word = words; *word; word++) {
        int index = command_choose("--expect", g_strstrip(*word),
                                   verdict_names + VERDICT_UNAVAILABLE, error);
        if (index < 0)
            return FALSE;
        *expected |= 1U << (VERDICT_UNAVAILABLE + index);
    }
    return *expected || !given.expect ||
           error_set(error, ERROR_INPUT, "--expect needs a verdict, such as denied");
}

static gboolean prepare(Checking *checking, char **words, GError **error)
{
    if (!read_expected(&checking->expected, error) || !read_calls(checking, words, error))
        return FALSE;
    if (given.workspace && !g_file_test(given.workspace, G_FILE_TEST_IS_DIR))
        return error_set(error, ERROR_INPUT, "--workspace: %s is not a folder", given.workspace);
    checking->batcher = running_batcher(checking->calls->len > 1, NULL, error);
    checking->targets = checking->batcher ? running_gated_targets(given.targets, error) : NULL;
    ARRAY_EACH (Target, target, checking->targets) {
        target->contents = given.workspace;
        running_warn_of_copy(target);
        if (hook_check_is_needed(target) && target->frontend == target->profile->hooks.skipped_in)
            command_warn("%s: %s runs no hook before a tool call in the front end %s, though its "
                         "others do",
                         target->name, target->profile->name, frontend_names[target->frontend]);
        if (!target_install(target, error))
            return FALSE;
        g_ptr_array_add(checking->lists, check_list_new(checking->batcher, target, checking->calls,
                                                        !given.no_rules));
    }
    return checking->targets != NULL;
}

/* A file that the harness ignores explains why no rule decided. */
static void warn_of_ignored_files(const CheckList *list, Target *target)
{
    gboolean lacks_rule = FALSE;
    ARRAY_EACH (const Check, check, list->checks)
        lacks_rule |=
            check->wants_decider && !decision_rule(&check->decision) && !check->decision.doubt;
    if (!lacks_rule || !in_force_check(target, NULL))
        return;
    Folders folders = target_folders(target);
    ARRAY_EACH (const PolicyFile, file, target->files) {
        g_autofree char *name = folders_shorten(&folders, file->path);
        if (file->not_in_force)
            command_warn("%s is not in force: %s", file->origin ? file->origin : name,
                         file->not_in_force);
    }
}

static gboolean find_deciders(const Checking *checking, gboolean compares, GError **error)
{
    ARRAY_EACH (CheckList, list, given.no_rules ? NULL : checking->lists) {
        const Target *other = compares ? checking->targets->pdata[list_at == 0 ? 1 : 0] : NULL;
        if (!check_list_find_deciders(list, other, error))
            return FALSE;
    }
    return TRUE;
}

static int judge(const Checking *checking, gboolean compares)
{
    guint missed = 0;
    guint unknown = 0;
    ARRAY_EACH (const CheckList, list, checking->lists) {
        ARRAY_EACH (const Check, check, list->checks) {
            if (check->decision.outcome.verdict == VERDICT_UNKNOWN)
                unknown++;
            else if (checking->expected && !check_is_among(check, checking->expected))
                missed++;
        }
    }
    if (missed)
        command_warn("%u verdict%s not %s", missed, missed == 1 ? " is" : "s are", given.expect);
    if (missed || (compares && check_output_count_changes(checking->lists)))
        return STATUS_DIFFERS;
    return unknown ? STATUS_INCONCLUSIVE : STATUS_OK;
}

static int run(char **args, GError **error)
{
    g_auto(Checking) checking = {
        .input = check_input_new(),
        .lists = g_ptr_array_new_with_free_func((GDestroyNotify)check_list_free),
    };
    if (!prepare(&checking, args, error))
        return STATUS_USAGE;
    pool_defer_interruption();
    gboolean finished = batcher_run(checking.batcher, "checking", error);
    ARRAY_EACH (CheckList, list, checking.lists)
        check_list_take_verdicts(list);
    gboolean compares = given.targets && given.targets[1] && checking.lists->len > 1;
    finished = finished && (!compares || check_lists_confirm_changes(checking.lists, error));
    if (checking.history && !running.json)
        history_output_choose_deciders(checking.lists, compares);

    /* The one verdict that a person waits for is shown before its rule is known. */
    const CheckList *first = checking.lists->pdata[0];
    gboolean is_single =
        !running.json && !checking.history && checking.lists->len == 1 && first->checks->len == 1;
    Page page = running_page();
    if (is_single) {
        check_output_verdict(&page, first, first->checks->pdata[0]);
        fputs(page.text->str, stdout);
        fflush(stdout);
        g_string_truncate(page.text, 0);
    }
    finished = finished && find_deciders(&checking, compares, error);
    if (running.json) {
        cJSON *root = check_output_json(checking.lists, compares);
        if (checking.history)
            history_output_json(root, checking.history, checking.lists, compares);
        running_print_json(root);
    } else if (checking.history) {
        history_output_table(&page, checking.history, checking.lists, compares);
    } else if (is_single) {
        check_output_decider(&page, first, first->checks->pdata[0]);
        check_output_setup(&page, first);
    } else {
        check_output_table(&page, checking.lists, compares);
    }
    running_print_page(&page);
    fflush(stdout);
    ARRAY_EACH (const CheckList, list, finished && !given.no_rules ? checking.lists : NULL)
        warn_of_ignored_files(list, checking.targets->pdata[list_at]);
    return judge(&checking, compares);
}

const Command command_check = {
    .name = "check",
    .arguments = "[COMMAND...] [OPTIONS]",
    .summary = "ask your harness what it does about a command, and why",
    .description =
        "Gives each COMMAND to the real harness, with your settings, in a sandbox that\n"
        "holds none of your files. Prints the verdict, and the rule, hook, mode or\n"
        "built-in guard that decided. Put each command in quotes.\n\n"
        "With --history, the calls are those that your agents have really made, from\n"
        "their transcripts. Name two targets to see what an upgrade or an edit changes.\n\n"
        "Exits with 1 if --expect is missed or two targets differ; with 3 if a verdict\n"
        "is unknown.",
    .example = "gatepost check 'git push origin main' --target claude-code@2.1.358:default",
    .options = options,
    .max_args = COMMAND_ANY_NUMBER,
    .run = run,
};
