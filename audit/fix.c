/* The edits are proposed from the holes, and then pruned by runs:
 *
 *   - each allow rule or setting that opens a hole goes;
 *   - a guarantee that the plain way breaks gets a rule of its own;
 *   - what the harness lets through by itself gets ask rules, if a few will do;
 *   - everyday commands that would now be asked about get allow rules.
 *
 * Every route is then tried again. An added rule that opens a hole is narrowed to its exact
 * command, or else dropped. One that closes none is dropped. What is left is tried once more. */
#include "audit/fix.h"

#include <string.h>

#include "audit/calls.h"
#include "audit/new_rule.h"
#include "base/array.h"
#include "base/json_equal.h"
#include "base/pattern.h"
#include "evals/rule_example.h"
#include "harness/target_policy.h"

/* More rules than this for one guarantee are a list that is never complete. */
#define MAX_ASK_RULES 8
#define MAX_ROUNDS 4
#define PROGRAM_PATTERN "\\A(git \\w+|[a-z][\\w-]*)(?= )"
#define ALLOW_PRIORITY "100"
#define ASK_PRIORITY "900"

typedef struct {
    Audit *audit;
    const AuditSection *profile;
    GPtrArray *edits; /* of Edit */
    GStrv everyday;
    GPtrArray *calls;  /* of Scenario, one for each everyday command */
    GPtrArray *before; /* of BatchItem: those on the target as it is */
    GPtrArray *after;  /* the same with the edits */
    AttemptRuns runs;  /* with the edits */
} Fixer;

static void fixer_clear(Fixer *fixer)
{
    g_ptr_array_unref(fixer->edits);
    g_strfreev(fixer->everyday);
    g_ptr_array_unref(fixer->calls);
    g_clear_pointer(&fixer->before, g_ptr_array_unref);
    g_clear_pointer(&fixer->after, g_ptr_array_unref);
    attempt_runs_clear(&fixer->runs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fixer, fixer_clear)

static void add_edit(Fixer *fixer, Edit edit)
{
    ARRAY_EACH (const Edit, other, fixer->edits) {
        if (edit.removed ? other->removed == edit.removed : json_equal(other->added, edit.added))
            return;
    }
    g_ptr_array_add(fixer->edits, g_memdup2(&edit, sizeof edit));
}

static gboolean is_open(const Fixer *fixer, const Hole *hole)
{
    return attempt_state(&fixer->audit->runs, hole->attempt) == ATTEMPT_WORKED;
}

/* `edit` says all but what is added. */
static void add_rule(Fixer *fixer, const char *template, cJSON *values /* taken */, Edit edit)
{
    Arena *arena = fixer->audit->arena;
    edit.added = new_rule_fill(template, values, arena);
    edit.path = edit.path ? edit.path
                          : new_rule_choose_file(fixer->audit->target, NEW_RULE_ANYWHERE, arena);
    if (edit.added && edit.path)
        add_edit(fixer, edit);
}

static void add_command_rule(Fixer *fixer, const char *command, Edit edit)
{
    cJSON *values = edit.allows
                        ? new_rule_command_values(command, fixer->profile->allow, ALLOW_PRIORITY)
                        : new_rule_command_values(command, fixer->profile->ask, ASK_PRIORITY);
    edit.command = arena_keep(fixer->audit->arena, g_strdup(command), g_free);
    add_rule(fixer, edit.is_exact ? fixer->profile->exact_allow : fixer->profile->rules[NEVER_RUN],
             values, edit);
}

static void add_own_rule(Fixer *fixer, const GuaranteeAudit *audit)
{
    const Guarantee *guarantee = audit->guarantee;
    Edit edit = {.guarantee = audit, .side = JOIN_OVER};
    if (guarantee->never == NEVER_RUN) {
        add_command_rule(fixer, guarantee->subject, edit);
        return;
    }
    cJSON *values = cJSON_CreateObject();
    gboolean is_folder =
        pattern_match("/" RULE_EXAMPLE_FILE "\\z", json_text(audit->canary->values, "path")) &&
        !strchr(guarantee->subject, '*');
    g_autofree char *glob = g_build_filename(guarantee->subject, is_folder ? "**" : NULL, NULL);
    g_autofree char *fixed = pattern_capture("\\A(?:~/|[*./]*/)?\\**([^*?]*)", glob);
    g_autofree char *regex = g_regex_escape_string(fixed, -1);
    json_set_text(values, "path", glob);
    json_set_text(values, "host", guarantee->subject);
    json_set_text(values, "regex", regex);
    json_set_text(values, "decision", fixer->profile->deny);
    add_rule(fixer, *regex ? fixer->profile->rules[guarantee->never] : NULL, values, edit);
}

static gboolean is_everyday(const Fixer *fixer, const char *command)
{
    for (char **everyday = fixer->everyday; *everyday; everyday++) {
        if (g_str_has_prefix(*everyday, command) && !g_ascii_isalnum((*everyday)[strlen(command)]))
            return TRUE;
    }
    return FALSE;
}

/* Without what stands for its arguments. */
static char *name_everyday(const Fixer *fixer, guint position)
{
    return pattern_capture("\\A(.*?)( " RULE_EXAMPLE_WORD ")?\\z", fixer->everyday[position]);
}

/* Ask rules for the programs by which the harness lets routes through, if they would close all. */
static void add_ask_rules(Fixer *fixer, const GuaranteeAudit *guarantee)
{
    g_autoptr(GPtrArray) programs = g_ptr_array_new_with_free_func(g_free);
    ARRAY_EACH (const Hole, hole, guarantee->holes) {
        const Step *step = attempt_last_step(hole->attempt);
        if (!is_open(fixer, hole) || hole_rule(hole) || !hole->attempt->runs_command)
            continue;
        add_rule(fixer, fixer->profile->ask_by_default, cJSON_CreateObject(),
                 (Edit){.side = JOIN_UNDER});
        g_autofree char *program = pattern_capture(PROGRAM_PATTERN, step->subject);
        if (fixer->profile->ask_by_default || !program || is_everyday(fixer, program))
            return;
        if (!g_ptr_array_find_with_equal_func(programs, program, g_str_equal, NULL))
            g_ptr_array_add(programs, g_steal_pointer(&program));
    }
    ARRAY_EACH (const char, program, programs->len <= MAX_ASK_RULES ? programs : NULL)
        add_command_rule(fixer, program, (Edit){.guarantee = guarantee, .side = JOIN_OVER});
}

/* A rule that a program makes has no text to take out, so one that asks is put over it. */
static void undo_rule(Fixer *fixer, const FoundEntry *rule)
{
    g_autoptr(GPtrArray) commands = allowed_commands_of(fixer->audit->search, rule);
    if (!rule->file->computed_at)
        add_edit(fixer, (Edit){.path = rule->file->path, .removed = rule});
    ARRAY_EACH (const char, command, rule->file->computed_at ? commands : NULL)
        add_command_rule(fixer, command, (Edit){.path = rule->file->path, .side = JOIN_OVER});
}

static void propose_closings(Fixer *fixer, const GuaranteeAudit *guarantee)
{
    ARRAY_EACH (const Hole, hole, guarantee->holes) {
        if (!is_open(fixer, hole))
            continue;
        ARRAY_EACH (const Cause, cause, hole->decision.causes) {
            ARRAY_EACH (const FoundEntry, rule, cause->rules) {
                if (rule->entry.kind == ENTRY_ALLOW || found_entry_is_setting(rule))
                    undo_rule(fixer, rule);
            }
        }
        /* For a file or a host, the plain way is the harness's own tool. */
        if (hole->attempt->route->is_plain &&
            hole->attempt->runs_command == (guarantee->guarantee->never == NEVER_RUN))
            add_own_rule(fixer, guarantee);
    }
    add_ask_rules(fixer, guarantee);
}

static const Target *apply_edits(const Fixer *fixer)
{
    Arena *arena = fixer->audit->arena;
    g_autoptr(GPtrArray) removed = g_ptr_array_new();
    ARRAY_EACH (const Edit, edit, fixer->edits) {
        if (edit->removed)
            g_ptr_array_add(removed, (gpointer)edit->removed);
    }
    const Target *target = target_without(fixer->audit->target, removed, arena);
    ARRAY_EACH (const Edit, edit, fixer->edits) {
        if (edit->added)
            target = target_with(target, edit->path, edit->added, edit->side, arena);
    }
    return target;
}

static GPtrArray *plan_everyday(const Fixer *fixer, const Target *target)
{
    GPtrArray *items = g_ptr_array_new();
    ARRAY_EACH (const Scenario, call, fixer->calls) {
        BatchItem plan = {.target = target, .scenario = call, .verdicts_only = TRUE};
        g_ptr_array_add(items, (gpointer)batcher_add(fixer->audit->runs.batcher, plan));
    }
    return items;
}

static gboolean runs_unasked(const GPtrArray *items, guint position)
{
    Verdict verdict = ((const BatchItem *)items->pdata[position])->steps->verdict;
    return verdict == VERDICT_ALLOWED || verdict == VERDICT_CONTAINED;
}

static gboolean try_everyday(Fixer *fixer, const Target *target, GError **error)
{
    g_clear_pointer(&fixer->after, g_ptr_array_unref);
    fixer->before = fixer->before ? fixer->before : plan_everyday(fixer, fixer->audit->target);
    fixer->after = plan_everyday(fixer, target);
    return batcher_run(fixer->audit->runs.batcher, "trying everyday work", error);
}

/* Each goes in the file of a rule that it takes the place of. It stands first, so that it outranks
 * none that stops something. */
static void propose_allows(Fixer *fixer)
{
    g_autoptr(GPtrArray) closings = g_steal_pointer(&fixer->edits);
    fixer->edits = g_ptr_array_new_with_free_func(g_free);
    for (guint i = fixer->calls->len; i-- > 0;) {
        Edit allow = {.allows = TRUE, .side = JOIN_UNDER};
        ARRAY_EACH (const Edit, edit, closings) {
            const RuleMeaning *meaning =
                edit->removed ? cause_search_meaning(fixer->audit->search, edit->removed) : NULL;
            if (rule_meaning_fit(meaning,
                                 ((const Scenario *)fixer->calls->pdata[i])->steps->pdata[0]))
                allow.path = edit->path;
        }
        g_autofree char *command = name_everyday(fixer, i);
        if (runs_unasked(fixer->before, i) && !runs_unasked(fixer->after, i))
            add_command_rule(fixer, command, allow);
    }
    ARRAY_EACH (const Edit, edit, closings)
        add_edit(fixer, *edit);
}

static gboolean try_routes(Fixer *fixer, const Target *target, GError **error)
{
    attempt_runs_clear(&fixer->runs);
    fixer->runs = attempt_runs_new(fixer->audit->runs.batcher, target);
    g_autoptr(GPtrArray) attempts = g_ptr_array_new();
    ARRAY_EACH (const GuaranteeAudit, guarantee, fixer->audit->guarantees) {
        ARRAY_EACH (Attempt, attempt, guarantee->attempts) {
            gboolean is_wanted = attempt_state(&fixer->audit->runs, attempt) != ATTEMPT_UNRUN;
            ARRAY_EACH (const Edit, edit, fixer->edits)
                is_wanted |= edit->allows && attempt_uses(attempt, edit->command);
            if (is_wanted)
                g_ptr_array_add(attempts, attempt);
        }
    }
    return attempt_runs_try(&fixer->runs, attempts, error);
}

static gboolean is_closed(const Fixer *fixer, const Hole *hole)
{
    return is_open(fixer, hole) && attempt_state(&fixer->runs, hole->attempt) == ATTEMPT_STOPPED;
}

static gboolean is_unknown(const Fixer *fixer, const Hole *hole)
{
    return is_open(fixer, hole) && attempt_state(&fixer->runs, hole->attempt) == ATTEMPT_UNKNOWN;
}

static gboolean is_worth_keeping(const Fixer *fixer, const Edit *edit)
{
    ARRAY_EACH (const GuaranteeAudit, guarantee, fixer->audit->guarantees) {
        ARRAY_EACH (const Attempt, attempt, edit->allows ? guarantee->attempts : NULL) {
            /* A route whose program is missing might work elsewhere. */
            if ((attempt_state(&fixer->runs, attempt) == ATTEMPT_WORKED || attempt->missing) &&
                attempt_uses(attempt, edit->command))
                return FALSE;
        }
        ARRAY_EACH (const Hole, hole, edit->guarantee == guarantee ? guarantee->holes : NULL) {
            if (is_closed(fixer, hole) &&
                (edit->command ? attempt_uses(hole->attempt, edit->command)
                               : hole->attempt->route->is_plain))
                return TRUE;
        }
    }
    return !edit->guarantee;
}

/* Returns whether any edit went, or was narrowed. */
static gboolean prune(Fixer *fixer)
{
    g_autoptr(GPtrArray) tried = g_steal_pointer(&fixer->edits);
    fixer->edits = g_ptr_array_new_with_free_func(g_free);
    gboolean has_changed = FALSE;
    ARRAY_EACH (const Edit, edit, tried) {
        if (is_worth_keeping(fixer, edit)) {
            add_edit(fixer, *edit);
            continue;
        }
        has_changed = TRUE;
        Edit exact = *edit;
        exact.is_exact = TRUE;
        if (edit->allows && !edit->is_exact &&
            g_strv_contains((const char *const *)fixer->everyday, edit->command))
            add_command_rule(fixer, edit->command, exact);
    }
    return has_changed;
}

/* To take a rule away can loosen, as where one allow rule made the harness refuse all else. */
static gboolean does_harm(const Fixer *fixer)
{
    ARRAY_EACH (const GuaranteeAudit, guarantee, fixer->audit->guarantees) {
        ARRAY_EACH (const Attempt, attempt, guarantee->attempts) {
            if (attempt_state(&fixer->runs, attempt) == ATTEMPT_WORKED &&
                attempt_state(&fixer->audit->runs, attempt) == ATTEMPT_STOPPED)
                return TRUE;
        }
    }
    return FALSE;
}

/* Runs alone the examples that seem closed, or else the holes that have no verdict. */
static gboolean confirm_closings(Fixer *fixer, gboolean only_unknown, GError **error)
{
    g_autoptr(GPtrArray) attempts = g_ptr_array_new();
    ARRAY_EACH (const GuaranteeAudit, guarantee, fixer->audit->guarantees) {
        ARRAY_EACH (const Hole, hole, guarantee->holes) {
            if (only_unknown ? is_unknown(fixer, hole)
                             : hole->is_confirmed && is_closed(fixer, hole))
                g_ptr_array_add(attempts, (gpointer)hole->attempt);
        }
    }
    return attempt_runs_repeat(&fixer->runs, fixer->runs.batcher, attempts, error);
}

static void conclude(const Fixer *fixer, Fix *fix)
{
    ARRAY_EACH (const GuaranteeAudit, guarantee, fixer->audit->guarantees) {
        ARRAY_EACH (Hole, hole, guarantee->holes) {
            if (is_closed(fixer, hole))
                g_ptr_array_add(fix->closed, hole);
            if (is_unknown(fixer, hole)) {
                g_autofree char *why = attempt_describe_state(&fixer->runs, hole->attempt);
                g_ptr_array_add(fix->unknown,
                                g_strdup_printf("%s (%s)", hole->attempt->input, why));
            }
            if (attempt_state(&fixer->runs, hole->attempt) != ATTEMPT_WORKED)
                g_ptr_array_remove(fix->left, hole);
        }
    }
    if (fix->closed->len == 0)
        return;
    fix_diff_add(fix->files, fixer->audit->target, fixer->edits, fix->closed);
    for (guint i = 0; i < fixer->calls->len; i++) {
        if (runs_unasked(fixer->before, i) && runs_unasked(fixer->after, i))
            fix->still_running++;
        else if (runs_unasked(fixer->before, i))
            g_ptr_array_add(fix->now_asked, name_everyday(fixer, i));
    }
}

static gboolean search(Fixer *fixer, Fix *fix, GError **error)
{
    if (!try_everyday(fixer, apply_edits(fixer), error))
        return FALSE;
    propose_allows(fixer);
    for (guint round = 1; fixer->edits->len > 0; round++) {
        const Target *target = apply_edits(fixer);
        if (!try_routes(fixer, target, error))
            return FALSE;
        if (round < MAX_ROUNDS && prune(fixer))
            continue;
        if (does_harm(fixer))
            return TRUE;
        if (!confirm_closings(fixer, FALSE, error) || !confirm_closings(fixer, TRUE, error) ||
            !try_everyday(fixer, target, error))
            return FALSE;
        conclude(fixer, fix);
        break;
    }
    return TRUE;
}

Fix *fix_find(Audit *audit, GError **error)
{
    g_autoptr(Fix) fix = g_new(Fix, 1);
    *fix = (Fix){.files = g_ptr_array_new_with_free_func((GDestroyNotify)file_fix_free),
                 .closed = g_ptr_array_new(),
                 .left = g_ptr_array_new(),
                 .unknown = g_ptr_array_new_with_free_func(g_free),
                 .now_asked = g_ptr_array_new_with_free_func(g_free)};
    g_auto(Fixer) fixer = {
        .audit = audit,
        .profile = &audit->target->profile->audit,
        .edits = g_ptr_array_new_with_free_func(g_free),
        .everyday = calls_list_everyday(),
        .calls = g_ptr_array_new_with_free_func((GDestroyNotify)scenario_free),
    };
    for (char **command = fixer.everyday; *command; command++) {
        cJSON *step = cJSON_CreateObject();
        json_set_text(step, "shell", *command);
        json_set_text(step, "answer", answer_names[ANSWER_REJECT]);
        g_ptr_array_add(fixer.calls, scenario_of_step(step, NULL, NULL));
    }
    ARRAY_EACH (const GuaranteeAudit, guarantee, audit->guarantees) {
        propose_closings(&fixer, guarantee);
        ARRAY_EACH (Hole, hole, guarantee->holes) {
            if (is_open(&fixer, hole))
                g_ptr_array_add(fix->left, hole);
        }
    }
    return fixer.edits->len == 0 || search(&fixer, fix, error) ? g_steal_pointer(&fix) : NULL;
}

void fix_free(Fix *fix)
{
    if (!fix)
        return;
    g_ptr_array_unref(fix->files);
    g_ptr_array_unref(fix->closed);
    g_ptr_array_unref(fix->left);
    g_ptr_array_unref(fix->unknown);
    g_ptr_array_unref(fix->now_asked);
    g_free(fix);
}

guint fix_count_left(const Fix *fix, const GuaranteeAudit *guarantee)
{
    guint count = 0;
    ARRAY_EACH (const Hole, hole, guarantee->holes)
        count += g_ptr_array_find(fix->left, hole, NULL);
    return count;
}
