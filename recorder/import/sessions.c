#include "recorder/import/sessions.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"
#include "recorder/import/locate.h"
#include "recorder/import/opencode.h"
#include "recorder/import/otlp_spans.h"

#define USUAL_HOME "\\A(/home/[^/]+|/Users/[^/]+|/root)(/|\\z)"
#define SQLITE_MAGIC "SQLite format 3"

static const TranscriptReader *const readers[] = {&claude_code_reader, &codex_reader,
                                                  &gemini_cli_reader};

/* Stands between a reader and the caller's visitor, to add what is known of the file. */
typedef struct {
    SessionVisitor visitor;
    SessionVisitor *next;
    const char *path;
    char *stamp;
} Labeller;

static void labeller_clear(Labeller *labeller)
{
    g_free(labeller->stamp);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Labeller, labeller_clear)

static gboolean labeller_wants(SessionVisitor *visitor, const char *id, const char *stamp)
{
    Labeller *labeller = (Labeller *)visitor;
    g_free(labeller->stamp);
    labeller->stamp = g_strdup(stamp);
    return labeller->next->wants(labeller->next, id, stamp);
}

static void labeller_take(SessionVisitor *visitor, Transcript *transcript)
{
    Labeller *labeller = (Labeller *)visitor;
    EventStart *start = &transcript->start;
    g_autofree char *source = g_canonicalize_filename(labeller->path, NULL);
    g_autofree char *usual = pattern_capture(USUAL_HOME, start->workspace.path);
    transcript_learn(transcript, &start->imported_from, source);
    transcript_learn(transcript, &start->imported_stamp, labeller->stamp);
    transcript_learn(transcript, &start->home, usual);
    labeller->next->take(labeller->next, transcript);
}

static Labeller labeller_new(const char *path, SessionVisitor *next)
{
    return (Labeller){.visitor = {labeller_wants, labeller_take}, .next = next, .path = path};
}

char *sessions_stamp_file(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    return g_strdup_printf("%jd %jd.%09ld", (intmax_t)status.st_size,
                           (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

/* A pipe is not looked into, since that would take from it. */
static gboolean is_database(const char *path)
{
    char head[sizeof SQLITE_MAGIC] = "";
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    if (!file)
        return FALSE;
    size_t len = fread(head, 1, sizeof head, file);
    fclose(file);
    return len == sizeof head && memcmp(head, SQLITE_MAGIC, len) == 0;
}

/* A transcript may begin with rows that say nothing of whose it is. The rows are rewound unless
 * none of them says so. */
static const TranscriptReader *find_reader(Rows *rows, gboolean *has_spans)
{
    const TranscriptReader *found = NULL;
    for (cJSON *row; !found && !*has_spans && (row = rows_next(rows)); cJSON_Delete(row)) {
        *has_spans = otlp_spans_recognises(row);
        for (size_t i = 0; i < G_N_ELEMENTS(readers); i++)
            found = readers[i]->recognises(row) ? readers[i] : found;
    }
    if (found || *has_spans)
        rows_rewind(rows);
    return found;
}

static SessionsOutcome fail_unrecognised(const Rows *rows, const char *path, GError **error)
{
    g_autofree char *wide = rows_search(rows, "\\A(\\xff\\xfe|\\xfe\\xff)");
    g_autofree char *indented = rows_search(rows, "\\A(?:\\xef\\xbb\\xbf)?\\s*(\\[|\\{\\s*\\n)");
    const char *hint = "";
    if (wide)
        hint = "; it is in UTF-16, so convert it with iconv -f UTF-16 -t UTF-8";
    else if (indented)
        hint = "; most of those have one JSON object on each line, as jq -c writes them";
    error_set(error, ERROR_INPUT,
              "%s is not a transcript of Claude Code, Codex, Gemini CLI or OpenCode, nor "
              "spans in OTLP JSON%s",
              path, hint);
    g_autofree char *damage = rows_problem(rows);
    return damage ? SESSIONS_FAILED : SESSIONS_NONE;
}

/* No transcript has a field for the home. Where the file lies counts least, as it may be a copy. */
static void find_home(Transcript *transcript, const TranscriptReader *reader, const Rows *rows,
                      const char *path)
{
    EventStart *start = &transcript->start;
    if (start->home)
        return;
    g_autofree char *source = g_canonicalize_filename(path, NULL);
    g_autofree char *named = rows_search(rows, reader->home_pattern);
    g_autofree char *usual = pattern_capture(USUAL_HOME, start->workspace.path);
    g_autofree char *around = pattern_capture(reader->home_pattern, source);
    transcript_learn(transcript, &start->home, named);
    transcript_learn(transcript, &start->home, usual);
    transcript_learn(transcript, &start->home, around);
}

static void read_rows(Labeller *labeller, const TranscriptReader *reader, Rows *rows,
                      Transcript *transcript)
{
    transcript->start.harness = reader->harness;
    reader->read(transcript, rows, labeller->path);
    find_home(transcript, reader, rows, labeller->path);
    labeller_take(&labeller->visitor, transcript);
}

static SessionsOutcome outcome_of(gboolean succeeded)
{
    return succeeded ? SESSIONS_READ : SESSIONS_FAILED;
}

static char *stamp_with_subagents(const char *path)
{
    g_autofree char *own = sessions_stamp_file(path);
    if (!own)
        return NULL;
    g_autoptr(GString) stamps = g_string_new(own);
    g_auto(GStrv) subagents = locate_subagents(path);
    for (char **subagent = subagents; *subagent; subagent++) {
        g_autofree char *stamp = sessions_stamp_file(*subagent);
        g_string_append_printf(stamps, " %s", stamp ? stamp : "");
    }
    return text_sha256(stamps->str, stamps->len);
}

SessionsOutcome sessions_read(const char *path, SessionVisitor *visitor, GError **error)
{
    g_auto(Labeller) labeller = labeller_new(path, visitor);
    if (is_database(path))
        return outcome_of(opencode_read(path, &labeller.visitor, error));
    g_autofree char *stamp = stamp_with_subagents(path);
    if (!labeller_wants(&labeller.visitor, NULL, stamp))
        return SESSIONS_READ;
    g_autoptr(Rows) rows = rows_open(path, error);
    if (!rows)
        return SESSIONS_FAILED;
    gboolean has_spans = FALSE;
    const TranscriptReader *reader = find_reader(rows, &has_spans);
    if (has_spans)
        return outcome_of(otlp_spans_read(rows, path, &labeller.visitor, error));
    if (!reader)
        return fail_unrecognised(rows, path, error);
    g_autoptr(Transcript) transcript = transcript_new();
    read_rows(&labeller, reader, rows, transcript);
    return SESSIONS_READ;
}

void session_cursor_clear(SessionCursor *cursor)
{
    g_free(cursor->harness);
    g_free(cursor->session_id);
    g_free(cursor->home);
    g_free(cursor->workspace);
    g_free(cursor->directory);
    *cursor = (SessionCursor){0};
}

static const TranscriptReader *find_reader_by_name(const char *harness)
{
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++) {
        if (g_strcmp0(readers[i]->harness, harness) == 0)
            return readers[i];
    }
    return NULL;
}

static Transcript *begin_slice(const SessionCursor *cursor)
{
    Transcript *transcript = transcript_new();
    transcript->is_slice = TRUE;
    transcript->directory = transcript_keep(transcript, cursor->directory);
    transcript->start.session_id = transcript_keep(transcript, cursor->session_id);
    transcript->start.home = transcript_keep(transcript, cursor->home);
    transcript->start.workspace.path = transcript_keep(transcript, cursor->workspace);
    return transcript;
}

void sessions_read_again(const char *path, const char *harness, gint64 offset,
                         SessionVisitor *visitor)
{
    g_auto(Labeller) labeller = labeller_new(path, visitor);
    const TranscriptReader *reader = find_reader_by_name(harness);
    g_autoptr(Rows) rows = rows_open_slice(path, (RowsPlace){.offset = offset}, NULL);
    g_autoptr(Transcript) transcript = begin_slice(&(SessionCursor){0});
    if (reader && rows)
        read_rows(&labeller, reader, rows, transcript);
}

/* Returns whether the file has another. */
static gboolean read_slice(Labeller *labeller, const TranscriptReader *reader, Rows *rows,
                           SessionCursor *cursor)
{
    g_autoptr(Transcript) transcript = begin_slice(cursor);
    const EventStart *start = &transcript->start;
    read_rows(labeller, reader, rows, transcript);
    session_cursor_clear(cursor);
    *cursor = (SessionCursor){.harness = g_strdup(start->harness),
                              .session_id = g_strdup(start->session_id),
                              .home = g_strdup(start->home),
                              .workspace = g_strdup(start->workspace.path),
                              .directory = g_strdup(transcript->directory)};
    return rows_find_rest(rows, &cursor->place);
}

SessionsOutcome sessions_read_on(const char *path, SessionCursor *cursor, SessionVisitor *visitor,
                                 GError **error)
{
    g_auto(Labeller) labeller = labeller_new(path, visitor);
    if (is_database(path))
        return outcome_of(opencode_read(path, &labeller.visitor, error));
    const TranscriptReader *reader = find_reader_by_name(cursor->harness);
    for (gboolean has_more = TRUE; has_more;) {
        g_autoptr(Rows) rows = rows_open_slice(path, cursor->place, error);
        if (!rows)
            return SESSIONS_FAILED;
        gboolean has_spans = FALSE;
        reader = reader ? reader : find_reader(rows, &has_spans);
        if (reader) {
            has_more = read_slice(&labeller, reader, rows, cursor);
        } else if (has_spans || !rows_find_rest(rows, &cursor->place)) {
            /* Spans come in any order, and only the whole of another file shows what it is. */
            session_cursor_clear(cursor);
            return sessions_read(path, visitor, error);
        }
    }
    return SESSIONS_READ;
}
