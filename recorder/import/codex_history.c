/* A rollout is found by its name: rollout-TIME-ID.jsonl, or rollout-TIME-THREAD_ID.jsonl after a
 * revert. Codex moves it when its thread is archived, and compresses it when it is old. */
#include "recorder/import/codex_history.h"

#include "base/array.h"
#include "base/error.h"
#include "base/pattern.h"
#include "policy/glob.h"

static void base_free(gpointer data)
{
    CodexBase *base = data;
    g_free(base->path);
    cJSON_Delete(base->first_row);
    rows_free(base->rows);
    g_free(base);
}

static char *find_below(const char *folder, const char *subfolders, const char *id)
{
    g_autofree char *glob = g_strdup_printf("%srollout-*%s.jsonl*", subfolders, id);
    g_auto(GStrv) paths = glob_find(folder, glob);
    for (char **path = paths; *path; path++) {
        if (pattern_match("\\.jsonl(\\.zst|\\.gz)?\\z", *path) &&
            g_file_test(*path, G_FILE_TEST_IS_REGULAR))
            return g_strdup(*path);
    }
    return NULL;
}

/* Copies that were taken out of Codex's folders find each other if they lie side by side. */
static char *find_rollout(const char *fork, const char *id)
{
    if (!pattern_match("\\A[\\w-]+\\z", id))
        return NULL;
    g_autofree char *beside = g_path_get_dirname(fork);
    g_autofree char *home = pattern_capture("\\A(.*/)(archived_)?sessions/", fork);
    char *found = find_below(beside, "", id);
    return found || !home ? found : find_below(home, "*sessions/**/", id);
}

static gboolean is_in_chain(const char *path, const char *fork, const GPtrArray *bases)
{
    ARRAY_EACH (const CodexBase, base, bases) {
        if (g_str_equal(base->path, path))
            return TRUE;
    }
    return g_str_equal(fork, path);
}

static CodexBase *open_base(const char *fork, const char *id, const GPtrArray *bases,
                            GError **error)
{
    g_autofree char *path = find_rollout(fork, id);
    if (!path) {
        error_set(error, ERROR_INPUT, "cannot find the rollout %.100s; put it beside this one",
                  id ? id : "that holds it");
        return NULL;
    }
    if (is_in_chain(path, fork, bases)) {
        error_set(error, ERROR_INPUT, "%s continues from itself", path);
        return NULL;
    }
    Rows *rows = rows_open(path, error);
    if (!rows)
        return NULL;
    CodexBase *base = g_new(CodexBase, 1);
    *base = (CodexBase){.path = g_steal_pointer(&path), .first_row = rows_next(rows), .rows = rows};
    return base;
}

GPtrArray *codex_history_open(Transcript *transcript, const char *path, const cJSON *meta)
{
    GPtrArray *bases = g_ptr_array_new_with_free_func(base_free);
    g_autofree char *fork = g_canonicalize_filename(path, NULL);
    gint64 end_ordinal = G_MAXINT64;
    for (const cJSON *link; cJSON_IsObject(link = json_member(meta, "history_base"));) {
        g_autoptr(GError) error = NULL;
        CodexBase *base = open_base(fork, json_text(link, "thread_id"), bases, &error);
        if (!base) {
            g_autofree char *warning = g_strdup_printf(
                "%s: left out history from before a fork: %s", path, error->message);
            transcript_add_warning(transcript, warning);
            break;
        }
        end_ordinal = MIN(end_ordinal, json_int(link, "end_ordinal_exclusive", 0));
        base->end_ordinal = end_ordinal;
        g_ptr_array_add(bases, base);
        meta = json_member(base->first_row, "payload");
    }
    return bases;
}
