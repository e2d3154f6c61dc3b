#include "report/lock_check.h"

#include <string.h>

#include "base/array.h"
#include "report/align.h"
#include "report/fact_change.h"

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
    gboolean is_new = fact->to && !(fact->from && g_str_has_suffix(fact->to, RESULT_AT_START));
    /* What the lock vouches for is no longer what is run, which is lost coverage too. */
    return fail_on == FAIL_ON_ANY || fact->topic == FACT_SCENARIO ||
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

/* Nothing of such a target is compared, so it cannot be said to be no looser. */
static void check_new_targets(LockCheck *check, const Results *locked)
{
    g_autoptr(GArray) pairs = align_targets(locked, check->results);
    for (guint i = 0; i < pairs->len; i++) {
        Pair targets = g_array_index(pairs, Pair, i);
        if (!targets.from)
            add_violation(check, NULL, g_strconcat("target not in the lock: ", targets.to, NULL),
                          FALSE);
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

LockCheck *lock_check_new(const Results *locked, const Results *results, FailOn fail_on)
{
    LockCheck *check = g_new0(LockCheck, 1);
    check->results = results;
    check->diff = diff_results(locked, results);
    check->violations = g_ptr_array_new_with_free_func(violation_free);
    check->notes = g_ptr_array_new_with_free_func(g_free);
    check_new_targets(check, locked);
    find_violations(check, fail_on);
    check->status = is_in_doubt(check) ? RESULT_INCONCLUSIVE : RESULT_PASS;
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
        step->expect = 0;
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
    results_set_hash(root);
    return root;
}
