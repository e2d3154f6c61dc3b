#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "cli/command.h"
#include "recorder/import/import.h"
#include "trace/store.h"

static char *output;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "the trace to write, or a folder for them",
     "PATH"},
    {0},
};

static char *destination(const char *file)
{
    if (!output || !g_file_test(output, G_FILE_TEST_IS_DIR))
        return g_strdup(output);
    g_autofree char *stem = g_path_get_basename(file);
    char *suffix = strstr(stem, ".jsonl");
    if (suffix)
        *suffix = '\0';
    g_autofree char *name = g_strconcat(stem, TRACE_SUFFIX, NULL);
    return g_build_filename(output, name, NULL);
}

static int import_file(const char *file)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *wanted = destination(file);
    g_autofree char *trace = import_transcript(file, wanted, notes, &error);
    if (!trace) {
        command_warn("%s", error->message);
        return error->code == ERROR_INPUT ? STATUS_USAGE : STATUS_INCONCLUSIVE;
    }
    ARRAY_EACH (const char, note, notes)
        command_warn("%s", note);
    g_autofree char *safe = text_safe(trace, -1);
    puts(safe);
    return STATUS_OK;
}

static int run(char **args, GError **error)
{
    if (output && args[1] && !g_file_test(output, G_FILE_TEST_IS_DIR)) {
        error_set(error, ERROR_INPUT,
                  "each transcript makes a trace, so -o must be a folder that exists, not %s",
                  output);
        return STATUS_USAGE;
    }
    int status = STATUS_OK;
    for (; *args; args++) {
        int own = import_file(*args);
        status = status == STATUS_USAGE || own == STATUS_OK ? status : own;
    }
    return status;
}

const Command command_import = {
    .name = "import",
    .arguments = "FILE... [-o PATH]",
    .summary = "turn Claude Code and Codex transcripts into traces",
    .description = "Reads the transcripts that a harness keeps of its sessions, writes a trace of\n"
                   "each, and prints its path. A decision that the transcript does not store is\n"
                   "unknown. A file that cannot be read does not stop the others.",
    .example = "gatepost import ~/.claude/projects/*/*.jsonl",
    .options = options,
    .min_args = 1,
    .max_args = COMMAND_ANY_NUMBER,
    .run = run,
};
