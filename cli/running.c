#include "cli/running.h"

#include <stdio.h>

#include "base/array.h"
#include "base/text.h"
#include "cli/progress.h"
#include "evals/open_target.h"
#include "evals/selection.h"
#include "report/folder.h"
#include "trace/store.h"

/* Off a terminal, progress is a line now and then, which shows a CI job to be alive. */

RunningOptions running;

gboolean running_read_count(const char *flag, const char *text, guint max, guint *count,
                            GError **error)
{
    guint64 number = *count;
    if (text && !g_ascii_string_to_unsigned(text, 10, 1, max, &number, NULL))
        return error_set(error, ERROR_INPUT, "%s takes a whole number from 1 to %u, not \"%s\"",
                         flag, max, text);
    *count = (guint)number;
    return TRUE;
}

static gboolean read_jobs(guint *jobs, GError **error)
{
    /* A harness spends about half of its time waiting. */
    *jobs = g_get_num_processors() * 2;
    return running_read_count("-j (--jobs)", running.jobs, RUNNING_MAX_JOBS, jobs, error);
}

Scheduler *running_scheduler(GError **error)
{
    guint jobs = 0;
    return read_jobs(&jobs, error) ? scheduler_new(jobs, progress_show) : NULL;
}

Batcher *running_batcher(gboolean shows_progress, const LiveSpec *live, GError **error)
{
    guint jobs = 0;
    return read_jobs(&jobs, error) ? batcher_new(jobs, shows_progress ? progress_show : NULL, live)
                                   : NULL;
}

GPtrArray *running_gated_targets(char **names, GError **error)
{
    static const char *const mine[] = {TARGET_MINE, NULL};
    g_autoptr(GPtrArray) targets =
        open_targets(names ? (const char *const *)names : mine, running.version, error);
    ARRAY_EACH (const Target, target, targets) {
        if (!target->profile) {
            error_set(error, ERROR_INPUT, "%s has no harness, and so no gate to ask", target->name);
            return NULL;
        }
    }
    return g_steal_pointer(&targets);
}

void running_warn_of_copy(const Target *target)
{
    ARRAY_EACH (const Note, note, target->notes) {
        if (note->kind == NOTE_LACKS || note->kind == NOTE_CHANGED)
            command_warn("%s: %s %s: %s", target->name, note_kind_names[note->kind], note->what,
                         note->why);
    }
}

gboolean running_install(Scheduler *scheduler, Target *target, GError **error)
{
    running_warn_of_copy(target);
    return scheduler_install(scheduler, target, error);
}

char *running_folder(const char *label, GError **error)
{
    if (!running.out)
        return trace_store_new_folder(label, error);
    if (g_mkdir_with_parents(running.out, 0777) != 0 || access(running.out, W_OK) != 0) {
        error_set_errno(error, ERROR_INPUT, "--out needs a folder to write in, and \"%s\" is none",
                        running.out);
        return NULL;
    }
    return g_canonicalize_filename(running.out, NULL);
}

gboolean running_begin(Results *results, GError **error)
{
    gboolean replaces = folder_holds_run(results);
    if (!folder_begin(results, error))
        return FALSE;
    if (replaces)
        command_warn("replacing the earlier run in %s", results->folder);
    return TRUE;
}

Target *running_second_target(const char *first, const char *second, GError **error)
{
    gboolean is_version = g_regex_match_simple("\\A\\d+\\.\\d", second, G_REGEX_RAW, 0) &&
                          !g_file_test(second, G_FILE_TEST_EXISTS);
    if (!is_version)
        return open_target(second, running.version, error);
    g_autoptr(GRegex) release = g_regex_new(
        "\\A[\\w-]+@\\K[^:/]+(?=(:[\\w-]+)?\\z)(?<!yaml|yml|json)", G_REGEX_RAW, 0, NULL);
    g_autofree char *name = g_regex_replace_literal(release, first, -1, 0, second, 0, NULL);
    return open_target(name, second, error);
}

GPtrArray *running_scenarios(char **words, const Target *target, GError **error)
{
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    g_ptr_array_add(targets, (gpointer)target);
    return selection_load((const char *const *)words, targets, error);
}

Page running_page(void)
{
    Page page = page_start(command_wants_colour(STDOUT_FILENO));
    page.lists_all = running.all;
    return page;
}

void running_print_page(Page *page)
{
    g_autofree char *text = page_finish(page);
    fputs(text, stdout);
}

void running_print_json(cJSON *value)
{
    command_print_json(value);
    cJSON_Delete(value);
}

void running_say_where(const char *folder)
{
    fflush(stdout);
    g_autofree char *safe = text_safe(running.out ? running.out : folder, -1);
    fprintf(stderr, "Traces are in %s\n", safe);
}

int running_exit_status(ResultStatus status)
{
    if (status == RESULT_FAIL)
        return STATUS_DIFFERS;
    return status == RESULT_INCONCLUSIVE ? STATUS_INCONCLUSIVE : STATUS_OK;
}
