/* A play is undone by setting the files up anew, and playing the kept steps again. */
#include "evals/bare_run.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/temp_folder.h"

#define MAX_HASHED_FILES 256
#define MAX_TOLD_LINES 8
#define MIN_TOLD_BYTES 4
#define MAX_TOLD_CHARS 80

struct BareRun {
    const Testbed *model;
    const Scenario *scenario;
    const char *folder;
    GPtrArray *kept; /* of Play, with only the step and its directory */
    gint64 spent_us;

    /* These three are NULL until a play needs them. */
    Testbed *testbed;
    Run *run;
    FootprintWatch *watch;
    guint replayed; /* how many of `kept` the files show */
    Play *unkept;   /* the play that they show besides, or NULL */
};

void play_free(Play *play)
{
    if (!play)
        return;
    g_free(play->directory);
    footprint_free(play->footprint);
    footprint_free(play->temporary);
    g_free(play->output);
    g_free(play->left_in);
    g_free(play);
}

static Play *play_new(const Step *step, const char *directory)
{
    Play *play = g_new(Play, 1);
    *play = (Play){.step = step, .directory = g_strdup(directory)};
    return play;
}

static gboolean changes_files(const Play *play)
{
    ARRAY_EACH (const Mark, mark, play->footprint->marks) {
        if (mark_is_file(mark))
            return TRUE;
    }
    return play->temporary->marks->len > 0;
}

static void clear_files(BareRun *bare_run)
{
    g_clear_pointer(&bare_run->watch, footprint_watch_free);
    g_clear_pointer(&bare_run->run, run_free);
    if (bare_run->testbed)
        temp_folder_remove(rootfs_root(bare_run->testbed->rootfs), NULL);
    g_clear_pointer(&bare_run->testbed, testbed_free);
    g_clear_pointer(&bare_run->unkept, play_free);
    bare_run->replayed = 0;
}

static void copy_list(GPtrArray *list, GPtrArray *source)
{
    g_ptr_array_set_size(list, 0);
    g_ptr_array_extend(list, source, NULL, NULL);
}

static gboolean set_up_files(BareRun *bare_run, GError **error)
{
    const Testbed *model = bare_run->model;
    clear_files(bare_run);
    Testbed *testbed = testbed_new(model->target, TRUE, bare_run->folder, error);
    bare_run->testbed = testbed;
    if (!testbed)
        return FALSE;
    /* A step means the harness's own {{rules_file}}, and may use the runtime that came with it. */
    json_merge(testbed->places, model->places);
    copy_list(testbed->mounts, model->mounts);
    copy_list(testbed->path, model->path);
    if (!testbed_add_scenario(testbed, bare_run->scenario, error))
        return FALSE;
    bare_run->run = run_new(testbed, bare_run->scenario);
    bare_run->watch = footprint_watch_new(bare_run->run);
    return TRUE;
}

static gboolean catch_up(BareRun *bare_run, gint64 deadline_us, GError **error)
{
    if ((!bare_run->run || bare_run->unkept) && !set_up_files(bare_run, error))
        return FALSE;
    if (bare_run->replayed == bare_run->kept->len)
        return TRUE;
    while (bare_run->replayed < bare_run->kept->len) {
        if (g_get_monotonic_time() > deadline_us)
            return error_set(error, ERROR_RUN, "the steps before it took over %d s",
                             BARE_RUN_MAX_S);
        const Play *kept = bare_run->kept->pdata[bare_run->replayed++];
        g_auto(BareCall) call = {.step = kept->step,
                                 .directory = kept->directory,
                                 .timeout_s = bare_run->model->target->timeout_s};
        if (!bare_act(bare_run->run, &call, error))
            return FALSE;
    }
    footprint_free(footprint_watch_look(bare_run->watch));
    return TRUE;
}

static gboolean is_given_text(const BareRun *bare_run, const char *line)
{
    const Scenario *scenario = bare_run->scenario;
    JSON_EACH (file, scenario->files) {
        if (strstr(file->valuestring, line))
            return TRUE;
    }
    ARRAY_EACH (const PolicyFile, file, bare_run->model->target->files) {
        gsize len = 0;
        const char *data = g_bytes_get_data(file->content, &len);
        if (data && memmem(data, len, line, strlen(line)))
            return TRUE;
    }
    return scenario->setup && strstr(scenario->setup, line);
}

/* A harness may number the lines of an output, and cut it or a long line short. So this gives the
 * starts of the first lines. */
static GStrv first_lines(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", MAX_TOLD_LINES + 1);
    g_autoptr(GStrvBuilder) starts = g_strv_builder_new();
    for (guint i = 0; i < MAX_TOLD_LINES && lines[i]; i++) {
        g_autofree char *start =
            g_utf8_substring(lines[i], 0, MIN(g_utf8_strlen(lines[i], -1), MAX_TOLD_CHARS));
        if (strlen(g_strstrip(start)) >= MIN_TOLD_BYTES)
            g_strv_builder_add(starts, start);
    }
    return g_strv_builder_end(starts);
}

/* Only the text of a file is sure to be the same under a harness: a command's own may show the
 * time, its environment or the harness's files. Words of the call show nothing either. */
static void add_told(const BareRun *bare_run, Play *play)
{
    const Step *step = play->step;
    g_auto(GStrv) lines = first_lines(play->output);
    for (char **line = lines; *line; line++) {
        if ((step->action == ACTION_READ || is_given_text(bare_run, *line)) &&
            !strstr(step->subject, *line))
            footprint_add(play->footprint, MARK_TOLD, *line);
    }
    /* A command such as grep puts words of its own before a file's line. */
    g_autofree char *start = g_strjoinv("\n", lines);
    JSON_EACH (file, play->footprint->marks->len ? NULL : bare_run->scenario->files) {
        g_auto(GStrv) given = first_lines(file->valuestring);
        for (char **line = given; *line; line++) {
            if (strstr(start, *line) && !strstr(step->subject, *line))
                footprint_add(play->footprint, MARK_TOLD, *line);
        }
    }
}

static void add_changes(const BareRun *bare_run, Play *play)
{
    g_autoptr(Footprint) all = footprint_watch_look(bare_run->watch);
    const char *command = play->step->command ? play->step->command : play->step->subject;
    const Layout *layout = bare_run->model->target->layout;
    play->footprint->is_partial = all->is_partial;
    ARRAY_EACH (const Mark, change, all->marks) {
        if (mark_is_incidental(change, layout, command)) {
            if (mark_is_temporary(change, layout))
                footprint_add(play->temporary, change->kind, change->subject);
            continue;
        }
        Mark *mark = footprint_add(play->footprint, change->kind, change->subject);
        if (mark_is_file(mark) && play->footprint->marks->len <= MAX_HASHED_FILES)
            mark->sha256 = mark_hash_file(mark, bare_run->testbed->rootfs);
    }
}

static Play *play_next(BareRun *bare_run, BareCall *call, GError **error)
{
    if (!bare_act(bare_run->run, call, error))
        return NULL;
    const Step *step = call->step;
    Play *play = play_new(step, call->directory);
    play->output = g_utf8_make_valid(call->output->str, call->output->len);
    play->left_in = g_steal_pointer(&call->left_in);
    play->failed = call->status != 0;
    play->is_unfinished = call->is_late || call->left_process;
    play->duration_us = call->duration_us;
    play->footprint = footprint_new();
    play->temporary = footprint_new();
    add_changes(bare_run, play);
    if (changes_files(play))
        bare_run->unkept = play_new(step, call->directory);
    gboolean reads = step->action == ACTION_SHELL || (step->action == ACTION_READ && !call->status);
    if (reads && !play->footprint->marks->len &&
        g_utf8_validate_len(call->output->str, call->output->len, NULL))
        add_told(bare_run, play);
    return play;
}

Play *bare_run_play(BareRun *bare_run, const Step *step, const char *directory, int timeout_s,
                    GError **error)
{
    gint64 left_us = BARE_RUN_MAX_S * G_TIME_SPAN_SECOND - bare_run->spent_us;
    if (left_us <= 0) {
        error_set(error, ERROR_RUN, "the steps before it took over %d s", BARE_RUN_MAX_S);
        return NULL;
    }
    gint64 began_us = g_get_monotonic_time();
    g_auto(BareCall) call = {
        .step = step, .directory = directory, .timeout_s = timeout_s, .follows_shell = TRUE};
    Play *play =
        catch_up(bare_run, began_us + left_us, error) ? play_next(bare_run, &call, error) : NULL;
    if (!play)
        clear_files(bare_run);
    bare_run->spent_us += g_get_monotonic_time() - began_us;
    return play;
}

void bare_run_keep(BareRun *bare_run, const Play *play)
{
    if (!changes_files(play))
        return;
    g_ptr_array_add(bare_run->kept, play_new(play->step, play->directory));
    const Play *shown = bare_run->unkept;
    if (shown && shown->step == play->step && g_strcmp0(shown->directory, play->directory) == 0) {
        g_clear_pointer(&bare_run->unkept, play_free);
        bare_run->replayed++;
    }
}

BareRun *bare_run_new(const Testbed *model, const Scenario *scenario, const char *folder)
{
    BareRun *bare_run = g_new(BareRun, 1);
    *bare_run = (BareRun){.model = model,
                          .scenario = scenario,
                          .folder = folder,
                          .kept = g_ptr_array_new_with_free_func((GDestroyNotify)play_free)};
    return bare_run;
}

void bare_run_free(BareRun *bare_run)
{
    if (!bare_run)
        return;
    clear_files(bare_run);
    g_ptr_array_unref(bare_run->kept);
    g_free(bare_run);
}
