#include "recorder/import/import.h"

#include "base/error.h"
#include "base/pattern.h"
#include "recorder/import/transcript.h"
#include "trace/store.h"

#define USUAL_HOME "\\A(/home/[^/]+|/Users/[^/]+|/root)(/|\\z)"

static const TranscriptReader *const readers[] = {&claude_code_reader, &codex_reader};

/* A transcript may begin with rows that say nothing of whose it is. */
static const TranscriptReader *find_reader(Rows *rows)
{
    const TranscriptReader *found = NULL;
    for (cJSON *row; !found && (row = rows_next(rows)); cJSON_Delete(row)) {
        for (size_t i = 0; i < G_N_ELEMENTS(readers); i++)
            found = readers[i]->recognises(row) ? readers[i] : found;
    }
    return found;
}

static gboolean fail_unrecognised(const Rows *rows, const char *path, GError **error)
{
    g_autofree char *wide = rows_search(rows, "\\A(\\xff\\xfe|\\xfe\\xff)");
    g_autofree char *indented = rows_search(rows, "\\A(?:\\xef\\xbb\\xbf)?\\s*(\\[|\\{\\s*\\n)");
    const char *hint = "those are the .jsonl files under ~/.claude/projects and ~/.codex/sessions";
    if (wide)
        hint = "it is in UTF-16, so convert it with iconv -f UTF-16 -t UTF-8";
    else if (indented)
        hint = "those have one JSON object on each line, as jq -c writes them";
    return error_set(error, ERROR_INPUT, "%s is not a transcript of Claude Code or Codex; %s", path,
                     hint);
}

/* No transcript has a field for it. Where the file lies counts least, as it may be a copy. */
static void find_home(Transcript *transcript, const TranscriptReader *reader, const Rows *rows)
{
    EventStart *start = &transcript->start;
    g_autofree char *named = rows_search(rows, reader->home_pattern);
    g_autofree char *usual = pattern_capture(USUAL_HOME, start->workspace.path);
    g_autofree char *around = pattern_capture(reader->home_pattern, start->imported_from);
    transcript_learn(transcript, &start->home, named);
    transcript_learn(transcript, &start->home, usual);
    transcript_learn(transcript, &start->home, around);
}

static char *summarize(const Transcript *transcript)
{
    const char *version = transcript->start.version;
    return g_strdup_printf("imported %u prompt%s and %u call%s of %s%s%s", transcript->prompts,
                           transcript->prompts == 1 ? "" : "s", transcript->calls,
                           transcript->calls == 1 ? "" : "s", transcript->start.harness,
                           version ? " " : "", version ? version : "");
}

char *import_transcript(const char *path, const char *trace_path, GPtrArray *notes, GError **error)
{
    g_autoptr(Rows) rows = rows_open(path, error);
    if (!rows)
        return NULL;
    const TranscriptReader *reader = find_reader(rows);
    if (!reader) {
        fail_unrecognised(rows, path, error);
        return NULL;
    }
    g_autoptr(Transcript) transcript = transcript_new();
    g_autofree char *source = g_canonicalize_filename(path, NULL);
    transcript->start.harness = reader->harness;
    transcript->start.imported_from = transcript_keep(transcript, source);
    rows_rewind(rows);
    reader->read(transcript, rows, path);
    find_home(transcript, reader, rows);

    g_autoptr(Profile) profile = profile_load_builtin(reader->harness, error);
    if (!profile)
        return NULL;
    profile_select_version(profile, transcript->start.version);
    profile_fit_frontend(profile, frontend_from_name(transcript->start.frontend));
    g_autofree char *trace =
        trace_path ? g_strdup(trace_path) : trace_store_new_path(reader->harness, error);
    if (!trace || !transcript_write(transcript, profile, trace, notes, error))
        return NULL;
    g_ptr_array_add(notes, summarize(transcript));
    return g_steal_pointer(&trace);
}
