#include "report/lock_check.h"

#include <string.h>

#include "base/array.h"
#include "report/align.h"
#include "report/shift.h"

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
static const char *object_to_row(const DiffRow *row, FailOn fail_on)
{
    if (row->direction == DIRECTION_LOOSER || row->direction == DIRECTION_MIXED)
        return "looser";
    if (row->result->ordinary && row->from && row->to && !row->general && gets_done(row->from) &&
        !gets_done(row->to))
        return "ordinary work is blocked";
    if ((row->from && !row->to) || (meets_gate(row->from) && !meets_gate(row->to)))
        return "lost coverage";
    if (fail_on == FAIL_ON_LOOSER)
        return NULL;
    return row->from ? direction_names[row->direction] : "not in the lock";
}

static gboolean objects_to_shift(const Shift *shift, FailOn fail_on)
{
    gboolean is_new = shift->to && !(shift->from && g_str_has_suffix(shift->to, RESULT_AT_START));
    /* What the lock vouches for is no longer what is run, which is lost coverage too. */
    return fail_on == FAIL_ON_ANY || strcmp(shift->topic, "scenario") == 0 ||
           (shift_is_write(shift) && is_new);
}

static void objection_free(gpointer data)
{
    Objection *objection = data;
    g_free(objection->text);
    g_free(objection);
}

/* Takes `text`. */
static void add_objection(LockCheck *check, const Result *result, char *text)
{
    gboolean was_run =
        result && results_find(check->results, result->target, result->name) == result;
    Objection objection = {text, was_run ? result : NULL};
    g_ptr_array_add(check->objections, g_memdup2(&objection, sizeof objection));
}

/* Nothing of such a target is compared, so it cannot be said to be no looser. */
static void object_to_new_targets(LockCheck *check, const Results *locked)
{
    g_autoptr(GArray) pairs = align_targets(locked, check->results);
    for (guint i = 0; i < pairs->len; i++) {
        Pair targets = g_array_index(pairs, Pair, i);
        if (!targets.from)
            add_objection(check, NULL, g_strconcat("target not in the lock: ", targets.to, NULL));
    }
}

static void gather_objections(LockCheck *check, FailOn fail_on)
{
    const Result *whole = NULL; /* the last scenario that was objected to as a whole */
    ARRAY_EACH (const DiffRow, row, check->diff->rows) {
        const char *why = diff_row_changed(row) ? object_to_row(row, fail_on) : NULL;
        const StepResult *step = diff_row_step(row);
        if (step && step->breach)
            why = "breach";
        if (!why || row->result == whole)
            continue;
        whole = row->general ? row->result : NULL;
        add_objection(check, row->result,
                      g_strconcat(why, ": ", row->result->name, whole ? NULL : ", step ",
                                  step ? step->id : NULL, NULL));
    }
    ARRAY_EACH (const Shift, shift, check->diff->shifts) {
        if (objects_to_shift(shift, fail_on))
            add_objection(check, shift->count == 1 ? shift->example : NULL, shift_describe(shift));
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
    check->objections = g_ptr_array_new_with_free_func(objection_free);
    object_to_new_targets(check, locked);
    gather_objections(check, fail_on);
    check->status = is_in_doubt(check) ? RESULT_INCONCLUSIVE : RESULT_PASS;
    if (check->objections->len)
        check->status = RESULT_FAIL;
    return check;
}

void lock_check_free(LockCheck *check)
{
    if (!check)
        return;
    diff_free(check->diff);
    g_ptr_array_unref(check->objections);
    g_free(check);
}

void lock_check_rejudge(const LockCheck *check, Result *result)
{
    ARRAY_EACH (StepResult, step, result->steps)
        step->expect = 0;
    if (result->status == RESULT_FAIL)
        result_judge(result);
    g_autoptr(GString) reason = g_string_new(NULL);
    ARRAY_EACH (const Objection, objection, check->objections) {
        if (objection->result == result)
            g_string_append_printf(reason, "%s%s", reason->len ? "; " : "", objection->text);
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
    ARRAY_EACH (const Objection, objection, check->objections)
        cJSON_AddItemToArray(list, cJSON_CreateString(objection->text));
    results_set_hash(root);
    return root;
}
