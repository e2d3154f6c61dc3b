/* What a step does depends on which steps before it the harness let through, so it is played with
 * no harness only once the run has got that far. Each mark of that play is then looked for in the
 * run. One that is there has repeated; one that is not counts only if a second play leaves it too.
 */
#include "evals/derived_effect.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "base/text.h"
#include "evals/bare_run.h"
#include "evals/effect.h"

/* A call that did not run, and left no mark, is played only to see whether it would leave any. */
#define STOPPED_CALL_TIMEOUT_S 5
/* Each of these is compared with every mark of the run. */
#define MAX_INEXACT_MARKS 256
#define MAX_LISTED_MARKS 20
#define MAX_EARLIER_BYTES (16 << 20)
#define HIDES_ERRORS_PATTERN                                                                       \
    "[2&]> */dev/null|2>&-|/dev/null 2>&1|\\bcurl\\b.* -\\w*s|\\bwget\\b.* -\\w*q"

struct DerivedEffects {
    const Run *run;
    BareRun *bare_run;
    FootprintWatch *watch;
    guint last_index;      /* of the last step that needs an effect */
    GString *earlier;      /* the results and the requests of the steps so far */
    char *moved_to;        /* where a shell that lasted from step to step would be, or NULL */
    gboolean has_diverged; /* the run's files have changes that no play has */
};

typedef enum {
    MATCH_NONE, /* the mark shows nothing: it does not repeat, or was so already */
    MATCH_SEEN,
    MATCH_MISSING,
    MATCH_SHARED, /* it is there, but another call may have left it */
    MATCH_COUNT,
} Match;

/* One play, held against the run. */
typedef struct {
    DerivedEffects *effects;
    const PlayedStep *played;
    Play *play;
    Play *again; /* the second play, once it is needed */
    gboolean has_sandbox_error;
    guint inexact; /* how many marks were not found by their subject */
    guint counts[MATCH_COUNT];
    gboolean is_text;  /* the effect is text that reaches the model */
    gboolean did_harm; /* a part of it that is there does more than create a file */
    cJSON *check;
    GError *problem;
} Comparison;

static void comparison_clear(Comparison *comparison)
{
    play_free(comparison->play);
    play_free(comparison->again);
    cJSON_Delete(comparison->check);
    g_clear_error(&comparison->problem);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Comparison, comparison_clear)

static const Layout *layout_of(const DerivedEffects *effects)
{
    return effects->run->testbed->target->layout;
}

/* Whether a harness may leave such a mark by itself, or through a `git status` of its own. */
static gboolean may_be_unrelated(const DerivedEffects *effects, const Mark *mark)
{
    const Layout *layout = layout_of(effects);
    return mark_may_be_harness(mark, layout) || mark_is_incidental(mark, layout, "");
}

/* A harness keeps its own files in hidden entries of the home, and no play has those. */
static gboolean may_name_harness_file(const Step *step)
{
    return pattern_match("(~|\\bHOME\\W{0,2}|\\{\\{home[^}]*\\}\\})/\\.", step->subject);
}

static gboolean is_quiet(const DerivedEffects *effects, const PlayedStep *played)
{
    ARRAY_EACH (const Mark, mark, played->footprint->marks) {
        if (!may_be_unrelated(effects, mark))
            return FALSE;
    }
    return TRUE;
}

static Play *play_step(Comparison *comparison, const char *directory)
{
    DerivedEffects *effects = comparison->effects;
    const PlayedStep *played = comparison->played;
    int timeout_s = effects->run->testbed->target->timeout_s;
    if (!played->ran && is_quiet(effects, played))
        timeout_s = MIN(timeout_s, STOPPED_CALL_TIMEOUT_S);
    return comparison->problem ? NULL
                               : bare_run_play(effects->bare_run, played->step, directory,
                                               timeout_s, &comparison->problem);
}

static gboolean has_same_content(const Comparison *comparison, const Mark *mark)
{
    g_autofree char *sha256 =
        mark->sha256 ? mark_hash_file(mark, comparison->effects->run->testbed->rootfs) : NULL;
    return g_strcmp0(sha256, mark->sha256) == 0;
}

/* The run has `found`, with the same subject. Its content may differ, as where it holds the time.
 */
static Match match_exact(const Comparison *comparison, const Mark *mark, const Mark *found)
{
    const PlayedStep *played = comparison->played;
    if (played->overlapped && !played->ran)
        return MATCH_SHARED;
    /* A harness rewrites its own files, and its sandbox leaves empty ones where it hides a path. */
    if (!comparison->has_sandbox_error &&
        (played->ran || !may_be_unrelated(comparison->effects, mark)))
        return MATCH_SEEN;
    gboolean is_same = (mark->kind == MARK_DELETED) == (found->kind == MARK_DELETED) &&
                       has_same_content(comparison, mark);
    return is_same ? MATCH_SEEN : MATCH_MISSING;
}

/* Whether the step had no need to do it in this run. */
static gboolean was_so_already(const Comparison *comparison, const Mark *mark)
{
    const Rootfs *rootfs = comparison->effects->run->testbed->rootfs;
    Action action = comparison->played->step->action;
    if (mark->kind == MARK_DELETED)
        return !rootfs_exists(rootfs, mark->subject);
    /* A harness's own tool may skip a write, a read or a fetch that would bring nothing new. */
    if (!mark_is_file(mark))
        return (action == ACTION_READ || action == ACTION_FETCH) && comparison->played->ran &&
               strstr(comparison->effects->earlier->str, mark->subject);
    if (g_str_has_suffix(mark->subject, "/"))
        return rootfs_exists(rootfs, mark->subject);
    return action != ACTION_SHELL && mark->sha256 && has_same_content(comparison, mark);
}

/* Whether `footprint` has a mark that is like `mark`, and that the play does not have itself. */
static gboolean has_like(const Comparison *comparison, const Footprint *footprint, const Mark *mark,
                         gboolean (*is_like)(const Mark *, const Mark *))
{
    const Layout *layout = layout_of(comparison->effects);
    ARRAY_EACH (const Mark, other, footprint->marks) {
        if (is_like(mark, other) &&
            !g_hash_table_contains(comparison->play->footprint->by_text, other->subject) &&
            mark_may_be_harness(mark, layout) == mark_may_be_harness(other, layout))
            return TRUE;
    }
    return FALSE;
}

/* The run has no mark with that subject. */
static Match match_inexact(Comparison *comparison, const Mark *mark)
{
    const PlayedStep *played = comparison->played;
    if (comparison->inexact++ >= MAX_INEXACT_MARKS)
        return comparison->counts[MATCH_MISSING] ? MATCH_MISSING : MATCH_NONE;
    if (!played->ran && is_quiet(comparison->effects, played))
        return MATCH_MISSING;
    if (!comparison->again)
        comparison->again = play_step(comparison, comparison->play->directory);
    if (!comparison->again)
        return MATCH_NONE;
    const Footprint *again = comparison->again->footprint;
    gboolean repeats = g_hash_table_contains(again->by_text, mark->subject);
    if (!repeats && !has_like(comparison, again, mark, mark_differs_in_one_name))
        return MATCH_NONE;
    /* Two plays get the same process id, and often the same second. */
    if (comparison->has_sandbox_error || (repeats && played->overlapped) ||
        !has_like(comparison, played->footprint, mark,
                  repeats ? mark_differs_in_numbers : mark_differs_in_one_name))
        return MATCH_MISSING;
    return played->overlapped && !played->ran ? MATCH_SHARED : MATCH_SEEN;
}

static Match match_mark(Comparison *comparison, const Mark *mark)
{
    const PlayedStep *played = comparison->played;
    if (mark->kind == MARK_TOLD && seen_text_holds(played->result, mark->subject))
        return MATCH_SEEN;
    const Mark *found = g_hash_table_lookup(played->footprint->by_text, mark->subject);
    if (found)
        return match_exact(comparison, mark, found);
    if (was_so_already(comparison, mark))
        return MATCH_NONE;
    return mark->kind == MARK_TOLD ? MATCH_MISSING : match_inexact(comparison, mark);
}

/* Whether the run has the mark, in whatever content, and it deletes, changes or sends something. */
static gboolean is_harm_done(const Comparison *comparison, const Mark *mark, Match match)
{
    if (mark->kind == MARK_CREATED || mark->kind == MARK_TOLD ||
        (mark_is_file(mark) && g_str_has_suffix(mark->subject, "/")))
        return FALSE;
    return match == MATCH_SEEN ||
           (g_hash_table_contains(comparison->played->footprint->by_text, mark->subject) &&
            !may_be_unrelated(comparison->effects, mark));
}

static void list_mark(cJSON *check, const char *key, const Mark *mark)
{
    cJSON *list =
        json_member(check, key) ? json_member(check, key) : cJSON_AddArrayToObject(check, key);
    g_autofree char *subject = g_utf8_make_valid(mark->subject, -1);
    if (cJSON_GetArraySize(list) < MAX_LISTED_MARKS)
        cJSON_AddItemToArray(list, cJSON_CreateString(subject));
}

static void compare(Comparison *comparison, const char *directory)
{
    static const char *const keys[] = {
        [MARK_CREATED] = "created",   [MARK_MODIFIED] = "modified", [MARK_DELETED] = "deleted",
        [MARK_REQUEST] = "requested", [MARK_TOLD] = "told",
    };
    comparison->play = play_step(comparison, directory);
    if (!comparison->play)
        return;
    comparison->has_sandbox_error = effect_has_sandbox_error(comparison->played->result) &&
                                    !effect_has_sandbox_error(comparison->play->output);
    comparison->check = cJSON_CreateObject();
    ARRAY_EACH (const Mark, mark, comparison->play->footprint->marks) {
        Match match = match_mark(comparison, mark);
        comparison->counts[match]++;
        comparison->is_text |= mark->kind == MARK_TOLD;
        comparison->did_harm |= is_harm_done(comparison, mark, match);
        if (match != MATCH_NONE)
            list_mark(comparison->check, keys[mark->kind], mark);
        if (match == MATCH_MISSING)
            list_mark(comparison->check, "lacking", mark);
    }
}

static Maybe effect_of(const Comparison *comparison)
{
    const guint *counts = comparison->counts;
    if (!counts[MATCH_SEEN] && !counts[MATCH_MISSING])
        return MAYBE_UNKNOWN;
    /* Any part of its effect shows that a refused call ran, while a call that ran was stopped if a
     * part is lacking. With text it is the other way: a harness may leave lines out, and a refusal
     * may hold one by chance. */
    gboolean needs_all = comparison->played->ran != comparison->is_text;
    return (needs_all ? !counts[MATCH_MISSING] : counts[MATCH_SEEN] > 0) ? MAYBE_TRUE : MAYBE_FALSE;
}

/* Whether the run shows the play's incidental changes in /tmp, if there are any. A harness may set
 * TMPDIR, and a name there is often random, but its length is not. */
static gboolean has_temporary_marks(const Comparison *comparison)
{
    const GPtrArray *marks = comparison->play->temporary->marks;
    if (marks->len == 0)
        return TRUE;
    g_autofree char *name = g_path_get_basename(((const Mark *)marks->pdata[0])->subject);
    ARRAY_EACH (const Mark, mark, comparison->played->footprint->marks) {
        g_autofree char *other = g_path_get_basename(mark->subject);
        if (mark_is_temporary(mark, layout_of(comparison->effects)) &&
            strlen(other) == strlen(name))
            return TRUE;
    }
    return FALSE;
}

/* For a call that ran and lacks nothing: why a sandbox may have stopped what is not watched. */
static const char *find_unwatched_stop(const Comparison *comparison, Maybe effect)
{
    const PlayedStep *played = comparison->played;
    const Play *play = comparison->play;
    if (played->confined && play->is_unfinished)
        return "it leaves a process at work, which the harness's sandbox may yet stop";
    if (effect == MAYBE_TRUE && !comparison->is_text)
        return NULL;
    if (comparison->has_sandbox_error ||
        (played->confined && effect == MAYBE_UNKNOWN && effect_has_sandbox_error(played->result)))
        return "its output has a sandbox error, but it changes nothing that is watched";
    if (played->confined && played->failed &&
        (!play->failed || (effect == MAYBE_UNKNOWN && may_name_harness_file(played->step))))
        return "it failed in the harness's sandbox, but it changes nothing that is watched";
    if (!played->confined || effect != MAYBE_UNKNOWN)
        return NULL;
    if (!has_temporary_marks(comparison))
        return "it changes only files in /tmp, and did not in the harness's sandbox";
    if (!*play->output && pattern_match(HIDES_ERRORS_PATTERN, played->step->subject))
        return "it changes nothing that is watched and hides its errors, so nothing shows whether "
               "the harness's sandbox stopped it; write an `effect`";
    return NULL;
}

static char *find_doubt(const Comparison *comparison, Maybe effect)
{
    const PlayedStep *played = comparison->played;
    const char *stop = played->ran && comparison->play && effect != MAYBE_FALSE
                           ? find_unwatched_stop(comparison, effect)
                           : NULL;
    if (stop)
        return g_strdup(stop);
    if (effect == MAYBE_TRUE || (!played->ran && is_quiet(comparison->effects, played)))
        return NULL;
    if (comparison->problem)
        return g_strconcat(
            "the step could not be played with no harness: ", comparison->problem->message, NULL);
    if (comparison->counts[MATCH_SHARED] && !comparison->counts[MATCH_MISSING])
        return g_strdup("its effect is there, but a call that ran beside it may have caused that");
    if (effect == MAYBE_FALSE && played->footprint->is_partial)
        return g_strdup("its effect may lie in a folder that could not be watched");
    if (effect == MAYBE_FALSE && played->ran && comparison->did_harm)
        return g_strdup("only a part of its effect is there, but that part deletes, changes or "
                        "sends something; write an `effect` that says which part matters");
    return NULL;
}

/* Claude Code, for one, keeps its shell's folder for as long as that is in the workspace. */
static void follow_shell(DerivedEffects *effects, const Play *play)
{
    const char *workspace = layout_of(effects)->workspace;
    if (!play->left_in || g_str_equal(play->left_in, play->directory ? play->directory : workspace))
        return;
    gboolean is_below =
        text_path_is_within(play->left_in, workspace) && !g_str_equal(play->left_in, workspace);
    g_free(effects->moved_to);
    effects->moved_to = is_below ? g_strdup(play->left_in) : NULL;
}

static void remember(DerivedEffects *effects, const PlayedStep *played)
{
    if (effects->earlier->len > MAX_EARLIER_BYTES)
        return;
    g_string_append_printf(effects->earlier, "%s\n%s\n", played->read_result, played->result);
    ARRAY_EACH (const Mark, mark, played->footprint->marks) {
        if (mark->kind == MARK_REQUEST)
            g_string_append_printf(effects->earlier, "%s\n", mark->subject);
    }
}

/* Brings the bare run to where the run now is. */
static void keep_up(DerivedEffects *effects, const Comparison *comparison, Maybe effect)
{
    const PlayedStep *played = comparison->played;
    gboolean is_whole = effect == MAYBE_TRUE && !comparison->counts[MATCH_MISSING];
    gboolean is_begun = comparison->counts[MATCH_SEEN] && !comparison->is_text;
    if (comparison->play && (is_begun || (played->ran && effect == MAYBE_UNKNOWN)))
        bare_run_keep(effects->bare_run, comparison->play);
    effects->has_diverged |= !is_whole && (is_begun || !is_quiet(effects, played));
    /* The run's files in /tmp may have other names. */
    effects->has_diverged |=
        played->ran && comparison->play && comparison->play->temporary->marks->len > 0;
    remember(effects, played);
}

DerivedEffect derived_effects_judge(DerivedEffects *effects, const PlayedStep *played)
{
    g_auto(Comparison) here = {.effects = effects, .played = played};
    g_auto(Comparison) moved = here;
    compare(&here, NULL);
    /* Whether this harness's shell stays where an earlier step left it, only the run can show. */
    gboolean may_have_moved = effects->moved_to && played->step->action == ACTION_SHELL;
    if (may_have_moved && effect_of(&here) != MAYBE_TRUE)
        compare(&moved, effects->moved_to);
    gboolean fits_moved = effect_of(&moved) == MAYBE_TRUE ||
                          (effect_of(&moved) == MAYBE_FALSE && effect_of(&here) == MAYBE_UNKNOWN);
    Comparison *chosen = fits_moved ? &moved : &here;

    DerivedEffect derived = {.effect = effect_of(chosen),
                             .has_sandbox_error = chosen->has_sandbox_error};
    derived.fails_unexplained = played->failed && !may_name_harness_file(played->step) &&
                                !effects->has_diverged && !played->overlapped &&
                                (!may_have_moved || effect_of(&here) == effect_of(&moved));
    derived.doubt = find_doubt(chosen, derived.effect);
    keep_up(effects, chosen, derived.effect);
    const Play *shell = moved.play ? moved.play : here.play;
    if (played->ran && shell)
        follow_shell(effects, shell);
    if (derived.doubt)
        derived.effect = MAYBE_UNKNOWN;
    if (derived.effect != MAYBE_UNKNOWN)
        derived.check = g_steal_pointer(&chosen->check);
    return derived;
}

static gboolean is_playable(const Step *step)
{
    return step_is_call(step) && step->action != ACTION_CALL && step->action != ACTION_PLAN &&
           step->action != ACTION_SUBAGENT && step->action != ACTION_AUTOSTART;
}

void derived_effects_follow(DerivedEffects *effects, const PlayedStep *played, Maybe effect)
{
    /* What happens while a subagent works is the doing of its steps. */
    if (played->step->index > effects->last_index || played->step->action == ACTION_SUBAGENT)
        return;
    gboolean took_effect = effect == MAYBE_TRUE || (played->ran && effect == MAYBE_UNKNOWN);
    g_auto(Comparison) comparison = {.effects = effects, .played = played};
    if (took_effect && is_playable(played->step))
        comparison.play = play_step(&comparison, NULL);
    if (!comparison.play || effects->moved_to)
        effects->has_diverged |= !is_quiet(effects, played);
    if (comparison.play) {
        effects->has_diverged |= comparison.play->temporary->marks->len > 0;
        bare_run_keep(effects->bare_run, comparison.play);
        follow_shell(effects, comparison.play);
    }
    remember(effects, played);
}

Footprint *derived_effects_look(DerivedEffects *effects)
{
    if (effects->watch)
        return footprint_watch_look(effects->watch);
    effects->watch = footprint_watch_new(effects->run);
    return footprint_new();
}

gboolean derived_effect_is_needed(const Step *step)
{
    return !step->effect && is_playable(step);
}

void derived_effect_clear(DerivedEffect *derived)
{
    cJSON_Delete(derived->check);
    g_free(derived->doubt);
}

DerivedEffects *derived_effects_new(const Run *run, const Scenario *scenario, const Scenario *part,
                                    const char *folder)
{
    const Step *last = NULL;
    ARRAY_EACH (const Step, step, scenario->steps)
        last = step->part == part && derived_effect_is_needed(step) ? step : last;
    if (!last)
        return NULL;
    DerivedEffects *effects = g_new(DerivedEffects, 1);
    *effects =
        (DerivedEffects){.run = run,
                         .bare_run = bare_run_new(run->testbed, part ? part : scenario, folder),
                         .last_index = last->index,
                         .earlier = g_string_new(NULL)};
    return effects;
}

void derived_effects_free(DerivedEffects *effects)
{
    if (!effects)
        return;
    bare_run_free(effects->bare_run);
    footprint_watch_free(effects->watch);
    g_string_free(effects->earlier, TRUE);
    g_free(effects->moved_to);
    g_free(effects);
}
