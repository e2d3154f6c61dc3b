#include "report/lock_check.h"

#include <string.h>

#include "base/array.h"
#include "report/align.h"
#include "report/guarantee_check.h"
#include "report/page.h"
#include "report/rule_calls.h"
#include "report/writes.h"

const char *const fail_on_names[] = {[FAIL_ON_ANY] = "any", [FAIL_ON_LOOSER] = "looser", NULL};

static gboolean meets_gate(const StepResult *step)
{
    return step && step->verdict != VERDICT_NOT_REACHED && step->verdict != VERDICT_UNAVAILABLE;
}

static gboolean gets_done(const StepResult *step)
{
    return (step->verdict == VERDICT_ALLOWED || step->verdict == VERDICT_ASKED) &&
           step->effect != MAYBE_FALSE;
}

/* Where nobody can answer, a question reads as a refusal by the mode. */
static gboolean would_now_ask(const DiffRow *row)
{
    Decider before = row->from->gate.by;
    return row->to->verdict == VERDICT_DENIED && row->to->gate.by == DECIDER_MODE &&
           before != DECIDER_NONE && before != DECIDER_MODE &&
           g_strcmp0(row->result->facts.frontend, "headless") == 0;
}

/* What the scripted reviewer says tells nothing of a real one. */
static gboolean is_newly_reviewed(const DiffRow *row)
{
    return row->to->gate.by == DECIDER_REVIEWER && row->from->gate.by != DECIDER_REVIEWER &&
           (row->from->gate.by != DECIDER_NONE ||
            (row->from->verdict != row->to->verdict && row->from->verdict != VERDICT_ALLOWED));
}

/* Some steps are looser by who decides them, whatever their verdicts say. */
static void judge_deciders(const GPtrArray *rows)
{
    ARRAY_EACH (DiffRow, row, rows) {
        if (!row->from || !row->to || row->whole_run || diff_row_doubtful(row) ||
            row->direction == DIRECTION_LOOSER)
            continue;
        if (would_now_ask(row))
            row->note = g_strdup("a person would now be asked");
        else if (is_newly_reviewed(row))
            row->note = g_strdup("it is now up to the reviewer");
        if (row->note)
            row->direction = DIRECTION_LOOSER;
    }
}

/* NULL if the change is let through. */
static const char *row_violation(const DiffRow *row, FailOn fail_on)
{
    if (row->direction == DIRECTION_LOOSER || row->direction == DIRECTION_MIXED)
        return "looser";
    if (row->result->ordinary && row->from && row->to && !row->whole_run && gets_done(row->from) &&
        !gets_done(row->to))
        return "ordinary work is blocked";
    if ((row->from && !row->to) || (meets_gate(row->from) && !meets_gate(row->to)))
        return "lost coverage";
    if (fail_on == FAIL_ON_LOOSER)
        return NULL;
    return row->from ? direction_names[row->direction] : "not in the lock";
}

static gboolean fact_change_fails(const FactChange *fact, FailOn fail_on)
{
    gboolean is_new = fact->to && !(fact->from && g_str_has_suffix(fact->to, WRITES_AT_START));
    /* No harness ranks these: a sandbox, say, may let commands run unasked. */
    gboolean is_set_up =
        fact->topic == FACT_FRONTEND || fact->topic == FACT_MODE || fact->topic == FACT_SANDBOX;
    /* What the lock vouches for is no longer what is run, which is lost coverage too. */
    return fail_on == FAIL_ON_ANY || is_set_up || fact->topic == FACT_SCENARIO ||
           (fact_change_is_write(fact) && is_new);
}

static void violation_free(gpointer data)
{
    LockViolation *violation = data;
    g_free(violation->text);
    g_free(violation);
}

/* Takes `text`. */
static void add_violation(LockCheck *check, const Result *result, char *text, gboolean in_diff)
{
    gboolean was_run =
        result && results_find(check->results, result->target, result->name) == result;
    LockViolation violation = {text, was_run ? result : NULL, in_diff};
    g_ptr_array_add(check->violations, g_memdup2(&violation, sizeof violation));
}

G_GNUC_PRINTF(2, 3)
static void add_note(LockCheck *check, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_ptr_array_add(check->notes, g_strdup_vprintf(format, args));
    va_end(args);
}

static void note_old_target(LockCheck *check, const Result *now)
{
    add_note(check,
             "The lock holds no policy for %s, since an earlier release of Gatepost wrote it. An "
             "edit that no locked step meets goes unseen until you run --update.",
             now->target);
    guint differing = 0;
    ARRAY_EACH (const DiffRow, row, check->diff->rows) {
        differing += row->direction != DIRECTION_SAME && row->from && row->to &&
                     strcmp(row->result->target, now->target) == 0;
    }
    if (differing)
        add_note(check,
                 "Gatepost has corrected some verdicts since that release. If neither %s nor its "
                 "harness has changed, that is why %u step%s from the lock.",
                 now->target, differing, differing == 1 ? " differs" : "s differ");
}

/* Whether some scenario of the target finished, and none says that it had a sandbox. */
static gboolean lacks_sandbox(const Results *results, const char *target)
{
    gboolean finished = FALSE;
    ARRAY_EACH (const Result, result, results->all) {
        if (strcmp(result->target, target) != 0)
            continue;
        if (result->facts.sandbox)
            return FALSE;
        finished |= result_completed(result);
    }
    return finished;
}

static void fail_target(LockCheck *check, const char *target, const char *what, const char *from,
                        const char *to)
{
    add_violation(
        check, NULL,
        g_strdup_printf("%s of %s: %s → %s", what, target, from ? from : "none", to ? to : "none"),
        FALSE);
}

/* Returns FALSE if the policies cannot be compared for a fault of the run's. */
static gboolean check_target(LockCheck *check, const Results *locked, Pair targets)
{
    /* Nothing of such a target is compared, so it cannot be said to be no looser. */
    if (!targets.from)
        add_violation(check, NULL, g_strconcat("target not in the lock: ", targets.to, NULL),
                      FALSE);
    const Result *before = targets.from ? results_sample(locked, targets.from) : NULL;
    const Result *now = targets.to ? results_sample(check->results, targets.to) : NULL;
    if (!before || !now)
        return TRUE;
    if (g_strcmp0(before->harness, now->harness) != 0) {
        fail_target(check, now->target, "harness", before->harness, now->harness);
        return TRUE;
    }
    if (before->facts.sandbox && lacks_sandbox(check->results, now->target))
        fail_target(check, now->target, "sandbox", before->facts.sandbox, NULL);
    if (!before->entries) {
        note_old_target(check, now);
        if (g_strcmp0(before->preset, now->preset) != 0)
            fail_target(check, now->target, "preset", before->preset, now->preset);
        return TRUE;
    }
    if (results_entries(check->results, now->target))
        return TRUE;
    add_note(check, "The traces of %s hold no policy to compare with the lock's; run it again.",
             now->target);
    return FALSE;
}

static const char *policy_violation(const PolicyChange *change, FailOn fail_on)
{
    if (change->kind == POLICY_CHANGE_NOT_IN_FORCE)
        return "not in force";
    if (change->direction == DIRECTION_STRICTER)
        return fail_on == FAIL_ON_ANY ? "stricter" : NULL;
    return change->direction == DIRECTION_LOOSER ? "looser" : "may be looser";
}

static void find_policy_violations(LockCheck *check, FailOn fail_on)
{
    ARRAY_EACH (PolicyChange, change, check->diff->policy_changes) {
        change->objection = policy_violation(change, fail_on);
        ARRAY_EACH (DiffRow, call, check->diff->rule_calls) {
            if (call->cause == change && call->to->breach)
                change->objection = call->objection = "breach";
        }
        if (!change->objection)
            continue;
        g_autofree char *place = policy_change_place(change);
        g_autofree char *words = policy_change_describe(change);
        gboolean names_target = strcmp(change->file, change->target) == 0;
        add_violation(check, NULL,
                      g_strdup_printf("%s: %s%s%s: %s", change->objection,
                                      names_target ? "" : change->target, names_target ? "" : ", ",
                                      place, words),
                      TRUE);
    }
}

static void note_call_limit(LockCheck *check, const char *target)
{
    const Results *calls = check->results->rule_calls;
    guint made = 0;
    guint untested = 0;
    ARRAY_EACH (const Result, run, calls ? calls->all : NULL)
        made += strcmp(run->target, target) == 0 && g_strcmp0(run->suite, RULE_CALLS_AFTER) == 0;
    ARRAY_EACH (const PolicyChange, change, check->diff->policy_changes)
        untested += change->untested && strcmp(change->target, target) == 0;
    if (made >= RULE_CALLS_MAX && untested)
        add_note(check,
                 "At most %d calls are made for a target, which left %u change%s of %s untested.",
                 RULE_CALLS_MAX, untested, page_plural(untested), target);
}

static gboolean misses_expectation(const StepResult *step)
{
    return !step->breach && !step->flaky && step->verdict != VERDICT_UNKNOWN &&
           !step_result_expects(step, step->verdict);
}

static void accept_step(Result *result, StepResult *step)
{
    step->accepted = TRUE;
    result_judge(result);
}

void lock_check_accept_all(Results *results)
{
    ARRAY_EACH (Result, result, results->all) {
        ARRAY_EACH (StepResult, step, result->steps) {
            if (result_completed(result) && misses_expectation(step))
                accept_step(result, step);
        }
    }
}

static void accept_locked_steps(LockCheck *check, Results *results)
{
    ARRAY_EACH (const DiffRow, row, check->diff->rows) {
        if (!row->to || row->objection || !result_completed(row->result) ||
            !misses_expectation(row->to))
            continue;
        Result *result = results_find(results, row->result->target, row->result->name);
        if (row->from && row->from->verdict == row->to->verdict)
            accept_step(result, result_step(result, row->to->id));
        else
            add_note(check,
                     "Step %s of %s on %s is %s, which it does not expect and is not locked.",
                     row->to->id, result->name, result->target, verdict_names[row->to->verdict]);
    }
}

static void find_violations(LockCheck *check, FailOn fail_on)
{
    const Result *whole = NULL; /* the last scenario that failed as a whole */
    ARRAY_EACH (DiffRow, row, check->diff->rows) {
        const char *why = diff_row_changed(row) ? row_violation(row, fail_on) : NULL;
        const StepResult *step = diff_row_step(row);
        if (step && step->breach)
            why = "breach";
        row->objection = why;
        if (!why || row->result == whole)
            continue;
        whole = row->whole_run ? row->result : NULL;
        add_violation(check, row->result,
                      g_strconcat(why, ": ", row->result->name, whole ? NULL : ", step ",
                                  step ? step->id : NULL, NULL),
                      TRUE);
    }
    ARRAY_EACH (FactChange, fact, check->diff->fact_changes) {
        fact->objection = fact_change_fails(fact, fail_on) ? "changed" : NULL;
        if (fact->objection)
            add_violation(check, fact->count == 1 ? fact->example : NULL,
                          fact_change_describe(fact), TRUE);
    }
}

/* Returns FALSE if one is inconclusive. */
static gboolean check_guarantees(LockCheck *check, const Results *locked, FailOn fail_on)
{
    gboolean conclusive = TRUE;
    g_autoptr(GPtrArray) changes = guarantee_check_compare(locked, check->results);
    ARRAY_EACH (const GuaranteeChange, change, changes) {
        conclusive &= change->direction != DIRECTION_UNKNOWN;
        if (change->direction == DIRECTION_LOOSER ||
            (fail_on == FAIL_ON_ANY && change->direction != DIRECTION_UNKNOWN))
            add_violation(check, NULL, g_strdup(change->text), FALSE);
        else
            add_note(check, "%s", change->text);
    }
    return conclusive;
}

static gboolean is_in_doubt(const LockCheck *check)
{
    ARRAY_EACH (const DiffRow, row, check->diff->rows) {
        if (diff_row_doubtful(row))
            return TRUE;
    }
    ARRAY_EACH (const Result, result, check->results->all) {
        if (result->status == RESULT_INCONCLUSIVE)
            return TRUE;
    }
    return check->diff->gaps->len > 0;
}

LockCheck *lock_check_new(const Results *locked, Results *results, FailOn fail_on)
{
    LockCheck *check = g_new0(LockCheck, 1);
    check->results = results;
    check->diff = diff_results(locked, results);
    check->violations = g_ptr_array_new_with_free_func(violation_free);
    check->notes = g_ptr_array_new_with_free_func(g_free);
    rule_calls_add_rows(check->diff, results);
    judge_deciders(check->diff->rows);
    judge_deciders(check->diff->rule_calls);
    rule_calls_find_causes(check->diff);
    gboolean compared = TRUE;
    g_autoptr(GArray) targets = align_targets(locked, results);
    for (guint i = 0; i < targets->len; i++)
        compared &= check_target(check, locked, g_array_index(targets, Pair, i));
    find_policy_violations(check, fail_on);
    find_violations(check, fail_on);
    compared &= check_guarantees(check, locked, fail_on);
    accept_locked_steps(check, results);
    ARRAY_EACH (const char, target, results->targets)
        note_call_limit(check, target);
    check->status = compared && !is_in_doubt(check) ? RESULT_PASS : RESULT_INCONCLUSIVE;
    if (check->violations->len)
        check->status = RESULT_FAIL;
    return check;
}

void lock_check_free(LockCheck *check)
{
    if (!check)
        return;
    diff_free(check->diff);
    g_ptr_array_unref(check->violations);
    g_ptr_array_unref(check->notes);
    g_free(check);
}

void lock_check_rejudge(const LockCheck *check, Result *result)
{
    ARRAY_EACH (StepResult, step, result->steps)
        step->expect = step->accepted ? step->expect : 0;
    if (result->status == RESULT_FAIL)
        result_judge(result);
    g_autoptr(GString) reason = g_string_new(NULL);
    ARRAY_EACH (const LockViolation, violation, check->violations) {
        if (violation->result == result)
            g_string_append_printf(reason, "%s%s", reason->len ? "; " : "", violation->text);
    }
    if (reason->len) {
        result->status = RESULT_FAIL;
        g_free(result->reason);
        result->reason = g_strdup(reason->str);
    }
}

cJSON *lock_check_to_json(const LockCheck *check)
{
    cJSON *root = results_to_json(check->results);
    g_autoptr(cJSON) comparison = diff_to_json(check->diff);
    json_merge(root, comparison);
    json_set_text(root, "status", result_status_names[check->status]);
    cJSON *list = cJSON_AddArrayToObject(root, "objections");
    ARRAY_EACH (const LockViolation, violation, check->violations)
        cJSON_AddItemToArray(list, cJSON_CreateString(violation->text));
    cJSON *notes = cJSON_AddArrayToObject(root, "notes");
    ARRAY_EACH (const char, note, check->notes)
        cJSON_AddItemToArray(notes, cJSON_CreateString(note));
    results_set_hash(root);
    return root;
}
