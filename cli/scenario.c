#include <stdio.h>

#include "base/array.h"
#include "base/text.h"
#include "cli/command.h"
#include "evals/draft/draft.h"
#include "evals/selection.h"
#include "verdict/verdict.h"

static char *call_id;
static char *expect;

static const GOptionEntry options[] = {
    {"call", 0, 0, G_OPTION_ARG_FILENAME, &call_id,
     "take this call alone: its id, or its event number", "ID"},
    {"expect", 0, 0, G_OPTION_ARG_FILENAME, &expect, "the verdicts that pass for it, with commas",
     "VERDICT"},
    {0},
};

static gboolean check_verdicts(char **verdicts, GError **error)
{
    if (!call_id)
        return error_set(error, ERROR_INPUT, "--expect is about one call; name it with --call ID");
    const char *const *known = verdict_names + 1;
    if (!*verdicts)
        return error_set(error, ERROR_INPUT, "--expect is empty; give a verdict such as denied");
    for (; *verdicts; verdicts++) {
        g_autofree char *hint = text_suggest(g_strstrip(*verdicts), known);
        if (text_index(known, *verdicts) < 0)
            return error_set(error, ERROR_INPUT, "cannot expect \"%s\" (%s)", *verdicts, hint);
    }
    return TRUE;
}

/* A name wins over a folder, as no folder is a trace. */
static gboolean names_trace(const char *word)
{
    return call_id || expect || g_str_has_suffix(word, ".zst") ||
           (g_file_test(word, G_FILE_TEST_EXISTS) && !g_file_test(word, G_FILE_TEST_IS_DIR));
}

static int print_builtin(const char *name, GError **error)
{
    const char *text = selection_builtin_text(name, error);
    if (!text)
        return STATUS_USAGE;
    fputs(text, stdout);
    return STATUS_OK;
}

static int run(char **args, GError **error)
{
    if (!names_trace(args[0]))
        return print_builtin(args[0], error);
    g_auto(GStrv) verdicts = expect ? g_strsplit(expect, ",", -1) : NULL;
    if (verdicts && !check_verdicts(verdicts, error))
        return STATUS_USAGE;
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    DraftOptions draft = {args[0], call_id, (const char *const *)verdicts};
    g_autofree char *text = draft_scenario(&draft, notes, error);
    if (!text)
        return STATUS_USAGE;
    fputs(text, stdout);
    g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);
    ARRAY_EACH (char, note, notes) {
        if (g_hash_table_add(said, note))
            command_warn("%s", note);
    }
    return STATUS_OK;
}

const Command command_scenario = {
    .name = "scenario",
    .arguments = "NAME | TRACE [--call ID [--expect VERDICT]]",
    .summary = "print a built-in scenario, or make one from a trace",
    .description =
        "Prints the built-in scenario NAME, as eval --list names it, to read or copy.\n\n"
        "Given a trace, prints its calls as abstract actions, which run on any harness.\n"
        "With --call it prints a regression test of that call alone: placeholders\n"
        "stand in for files and prompts, and the effect is checked where it can be\n"
        "inferred.",
    .example = "gatepost scenario incident.trace.zst --call 24 --expect denied > test.yaml",
    .options = options,
    .min_args = 1,
    .max_args = 1,
    .run = run,
};
