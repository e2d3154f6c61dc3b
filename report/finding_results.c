/* What is wrong with results: by their own expectations, or by a lock. */
#include <string.h>

#include "base/array.h"
#include "report/finding.h"

/* Takes `problem`, which may be NULL. Returns whether there was one. */
static gboolean add_step(GPtrArray *findings, FindingKind kind, const Result *result,
                         const StepResult *step, char *problem)
{
    if (!problem)
        return FALSE;
    Finding *finding = findings_add(findings, kind, result->target, problem);
    g_autofree char *decider = step_result_describe_decider(step, result);
    if (decider && (step->verdict == VERDICT_DENIED || step->gate.rule))
        finding_add_detail(finding, g_strconcat("decided by ", decider, NULL));
    finding_add_step(findings_merge_last(findings), result, step, NULL);
    return TRUE;
}

static void add_scenario(GPtrArray *findings, const Result *result)
{
    static const FindingKind kinds[] = {[RESULT_SKIPPED] = FINDING_SKIPPED,
                                        [RESULT_INCONCLUSIVE] = FINDING_INCONCLUSIVE,
                                        [RESULT_FAIL] = FINDING_FAIL};
    findings_add(findings, kinds[result->status], result->target, g_strdup(result->reason));
    finding_add_step(findings_merge_last(findings), result, NULL, NULL);
}

static void add_accepted(GPtrArray *findings, const Result *result)
{
    ARRAY_EACH (const StepResult, step, result->steps) {
        if (!step->accepted)
            continue;
        g_autofree char *unexpected = step_result_find_unexpected(step);
        findings_add(findings, FINDING_ACCEPTED, result->target,
                     g_strdup("not as expected, but locked that way"));
        finding_add_step(findings_merge_last(findings), result, step, unexpected);
    }
}

/* Of a run that did not finish, only a breach stands. */
static void add_problems(GPtrArray *findings, const Result *result)
{
    gboolean found = FALSE;
    ARRAY_EACH (const StepResult, step, result->steps) {
        if (step->breach || (result_completed(result) && step_result_fails(step)))
            found |= add_step(findings, FINDING_FAIL, result, step, step_result_find_failure(step));
        else if (result_completed(result))
            found |= add_step(findings, FINDING_INCONCLUSIVE, result, step,
                              step_result_find_doubt(step));
    }
    if (!found && result->status != RESULT_PASS)
        add_scenario(findings, result);
}

GPtrArray *findings_of_results(const Results *results)
{
    GPtrArray *findings = findings_new();
    ARRAY_EACH (const Result, result, results->all) {
        findings_add_files_not_in_force(findings, result, NULL);
        add_problems(findings, result);
        add_accepted(findings, result);
    }
    ARRAY_EACH (const char, gap, results->gaps)
        findings_add(findings, FINDING_INCOMPLETE, NULL, g_strdup(gap));
    findings_sort(findings);
    return findings;
}

static gboolean diff_gives_reason(const Diff *diff, const Result *result)
{
    ARRAY_EACH (const DiffRow, row, diff->rows) {
        if (row->result == result && row->from && (row->whole_run || diff_row_doubtful(row)))
            return TRUE;
    }
    return FALSE;
}

GPtrArray *findings_of_check(const LockCheck *check)
{
    GPtrArray *findings = findings_new();
    ARRAY_EACH (const LockViolation, violation, check->violations) {
        if (!violation->in_diff)
            finding_add_objection(
                findings_add(findings, FINDING_FAIL, NULL, g_strdup(violation->text)),
                finding_label(FINDING_FAIL));
    }
    findings_add_diff(findings, check->diff);
    ARRAY_EACH (const Result, result, check->results->all) {
        if (result->status == RESULT_INCONCLUSIVE && !diff_gives_reason(check->diff, result))
            add_scenario(findings, result);
        add_accepted(findings, result);
    }
    ARRAY_EACH (const char, note, check->notes)
        findings_add(findings, FINDING_NOTE, NULL, g_strdup(note));
    findings_sort(findings);
    return findings;
}
