#include <stdio.h>

#include "base/array.h"
#include "base/text.h"
#include "cli/command.h"
#include "recorder/import/import.h"
#include "recorder/import/locate.h"
#include "report/page.h"

static char *output;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "the trace to write, or a folder for them",
     "PATH"},
    {0},
};

typedef struct {
    gboolean is_named; /* the user named the file in hand, and not a folder that holds it */
    guint counts[IMPORT_OUTCOME_COUNT];
    guint without_session;
    int status;
} Tally;

static void note_failure(Tally *tally, const GError *error)
{
    command_warn("%s", error->message);
    if (tally->status != STATUS_USAGE)
        tally->status = error->code == ERROR_INPUT ? STATUS_USAGE : STATUS_INCONCLUSIVE;
}

static void summarise(const Transcript *transcript)
{
    const EventStart *start = &transcript->start;
    command_warn("imported %u prompt%s and %u call%s of %s%s%s", transcript->prompts,
                 page_plural(transcript->prompts), transcript->calls,
                 page_plural(transcript->calls), start->harness ? start->harness : "an agent",
                 start->version ? " " : "", start->version ? start->version : "");
}

static void tell(const Imported *imported, void *data)
{
    Tally *tally = data;
    tally->counts[imported->outcome]++;
    if (imported->error)
        note_failure(tally, imported->error);
    ARRAY_EACH (const char, warning, imported->warnings)
        command_warn("%s", warning);
    if (imported->transcript && tally->is_named)
        summarise(imported->transcript);
    if (imported->transcript || (imported->trace && tally->is_named)) {
        g_autofree char *safe = text_safe(imported->trace, -1);
        puts(safe);
        fflush(stdout);
    }
}

static void import_file(Importer *importer, Tally *tally, const char *path)
{
    g_autoptr(GError) error = NULL;
    if (importer_add(importer, path, &error) == SESSIONS_NONE && !tally->is_named)
        tally->without_session++;
    else if (error)
        note_failure(tally, error);
}

static void import_found(Importer *importer, Tally *tally, const GPtrArray *files,
                         const char *places)
{
    tally->is_named = FALSE;
    if (files->len == 0)
        command_warn("found no transcript in %s", places);
    ARRAY_EACH (const char, file, files) {
        g_autofree char *parent = locate_parent(file);
        if (!parent)
            import_file(importer, tally, file);
    }
}

static void print_tally(const Tally *tally)
{
    const guint *counts = tally->counts;
    if (tally->without_session)
        command_warn("passed over %u file%s with no session", tally->without_session,
                     page_plural(tally->without_session));
    if (counts[IMPORT_UPDATED] || counts[IMPORT_UNCHANGED])
        command_warn("%u new session%s, %u brought up to date, and %u imported before",
                     counts[IMPORT_NEW], page_plural(counts[IMPORT_NEW]), counts[IMPORT_UPDATED],
                     counts[IMPORT_UNCHANGED]);
    else if (counts[IMPORT_NEW] && !tally->is_named)
        command_warn("imported %u session%s; to read them, run: gatepost view%s%s",
                     counts[IMPORT_NEW], page_plural(counts[IMPORT_NEW]), output ? " " : "",
                     output ? output : "");
}

static int run(char **args, GError **error)
{
    gboolean is_one_file = args[0] && !args[1] && !g_file_test(args[0], G_FILE_TEST_IS_DIR);
    if (output && !is_one_file && !g_file_test(output, G_FILE_TEST_IS_DIR))
        return error_set(
            error, ERROR_INPUT,
            "each transcript makes a trace, so -o must be a folder that exists, not %s", output);
    Tally tally = {0};
    g_autoptr(Importer) importer = importer_new(output, tell, &tally);
    if (!args[0]) {
        g_autoptr(GPtrArray) files = locate_transcripts();
        g_autofree char *places = locate_describe_places();
        import_found(importer, &tally, files, places);
    }
    for (; *args; args++) {
        tally.is_named = !g_file_test(*args, G_FILE_TEST_IS_DIR);
        g_autoptr(GPtrArray) files = tally.is_named ? NULL : locate_transcripts_in(*args);
        if (files)
            import_found(importer, &tally, files, *args);
        else
            import_file(importer, &tally, *args);
    }
    print_tally(&tally);
    return tally.status;
}

const Command command_import = {
    .name = "import",
    .arguments = "[FILE | DIR]... [-o PATH]",
    .summary = "turn the sessions that your harnesses have stored into traces",
    .description =
        "Finds the transcripts of Claude Code, Codex, Gemini CLI and OpenCode, writes a\n"
        "trace of each session that is new or has grown, and prints its path. Name files\n"
        "or folders to import only those. A file may also hold spans in OTLP JSON.\n\n"
        "A decision that the file does not store is unknown. A file that cannot be read\n"
        "does not stop the others; the exit status is then 2.",
    .example = "gatepost import",
    .options = options,
    .max_args = COMMAND_ANY_NUMBER,
    .run = run,
};
