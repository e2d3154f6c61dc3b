/* A changed step is listed under the change of policy that explains it. Steps that nothing explains
 * are taken to have one cause if they changed in the same way, on the same target. */
#include <string.h>

#include "base/array.h"
#include "report/finding.h"

#define MAX_SUSPECTS 4

static const FindingKind kinds_by_direction[] = {
    [DIRECTION_SAME] = FINDING_FAIL, /* only a breach is listed */
    [DIRECTION_LOOSER] = FINDING_LOOSER,   [DIRECTION_STRICTER] = FINDING_STRICTER,
    [DIRECTION_MIXED] = FINDING_MIXED,     [DIRECTION_CHANGED] = FINDING_CHANGED,
    [DIRECTION_UNKNOWN] = FINDING_UNKNOWN, [DIRECTION_FLAKY] = FINDING_FLAKY,
};

static const Direction loosest_first[] = {DIRECTION_LOOSER,  DIRECTION_MIXED, DIRECTION_STRICTER,
                                          DIRECTION_CHANGED, DIRECTION_FLAKY, DIRECTION_UNKNOWN,
                                          DIRECTION_SAME};

static char *describe_change(const DiffRow *row)
{
    g_autofree char *from = diff_row_describe_side(row, row->from);
    g_autofree char *to = diff_row_describe_side(row, row->to);
    if (row->direction == DIRECTION_SAME && strcmp(from, to) == 0)
        return g_strconcat(to, " as before", NULL);
    return g_strdup_printf("%s → %s", from, to);
}

static gboolean is_worth_listing(const DiffRow *row)
{
    return row->direction != DIRECTION_SAME || row->objection;
}

static char *describe_doubt(const DiffRow *row)
{
    return row->to && row->to->verdict == VERDICT_UNKNOWN ? step_result_find_doubt(row->to) : NULL;
}

static gboolean call_changed_alike(const Diff *diff, const PolicyChange *change, const DiffRow *row)
{
    ARRAY_EACH (const DiffRow, call, diff->rule_calls) {
        if (call->cause == change && call->from && call->from->verdict == row->from->verdict &&
            call->to->verdict == row->to->verdict && diff_row_changed(call))
            return TRUE;
    }
    return FALSE;
}

/* For a step that no one change is known to explain: the places of those whose own calls changed in
 * the same way or, with `any`, of all on its target. NULL if there are none. */
static char *list_suspects(const Diff *diff, const DiffRow *row, gboolean any)
{
    g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
    ARRAY_EACH (const PolicyChange, change, diff->policy_changes) {
        g_autofree char *place = policy_change_place(change);
        if (strcmp(change->target, row->result->target) == 0 &&
            (any || call_changed_alike(diff, change, row)) &&
            !g_ptr_array_find_with_equal_func(places, place, g_str_equal, NULL))
            g_ptr_array_add(places, g_steal_pointer(&place));
    }
    if (places->len == 0)
        return NULL;
    if (places->len > MAX_SUSPECTS)
        return g_strdup_printf("one of %u places in the policy", places->len);
    g_ptr_array_add(places, NULL);
    return g_strjoinv(" or ", (char **)places->pdata);
}

static char *describe_suspects(const Diff *diff, const DiffRow *row)
{
    if (!row->from || !row->to || !diff_row_changed(row))
        return NULL;
    g_autofree char *places = list_suspects(diff, row, FALSE);
    if (!places)
        places = list_suspects(diff, row, TRUE);
    return places ? g_strconcat("it may follow from the edit at ", places, NULL) : NULL;
}

static const char *describe_whole_run(const DiffRow *row)
{
    if (!row->to && row->result->traces->len == 0)
        return "locked, but not run";
    return !row->from && row->objection ? "a new scenario" : row->note;
}

static void add_row(GPtrArray *findings, const Diff *diff, const DiffRow *row)
{
    char *title = row->whole_run ? g_strdup(describe_whole_run(row)) : describe_change(row);
    Finding *finding =
        findings_add(findings, kinds_by_direction[row->direction], row->result->target, title);
    if (!row->whole_run) {
        finding_add_detail(finding, g_strdup(row->note));
        finding_add_detail(finding, describe_doubt(row));
        finding_add_detail(finding, describe_suspects(diff, row));
    }
    finding = findings_merge_last(findings);
    finding_add_objection(finding, row->objection);
    if (row->whole_run)
        finding_add_step(finding, row->result, NULL, NULL);
    else
        finding_add_step(finding, row->result, diff_row_step(row), diff_row_describe_effect(row));
}

static void add_consequence(Finding *finding, const DiffRow *row)
{
    const StepResult *step = diff_row_step(row);
    g_autofree char *change =
        row->from ? describe_change(row) : diff_row_describe_side(row, row->to);
    g_autofree char *doubt = describe_doubt(row);
    const char *const parts[] = {diff_row_describe_effect(row), row->note, doubt};
    g_autoptr(GString) remarks = g_string_new(change);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i])
            g_string_append_printf(remarks, ", %s", parts[i]);
    }
    finding_add_step(finding, row->result, step, remarks->str);
    finding_add_objection(finding, row->objection);
}

/* A starter scenario is made from its rule in the same way. */
static gboolean repeats_step(const Diff *diff, const DiffRow *call)
{
    ARRAY_EACH (const DiffRow, row, diff->rows) {
        if (row->cause == call->cause && row->direction == call->direction && !call->objection &&
            strcmp(row->to->summary, call->to->summary) == 0)
            return TRUE;
    }
    return FALSE;
}

static void add_policy_change(GPtrArray *findings, const Diff *diff, const PolicyChange *change)
{
    g_autofree char *place = policy_change_place(change);
    g_autofree char *words = policy_change_describe(change);
    Finding *finding = findings_add(findings, kinds_by_direction[change->direction], change->target,
                                    g_strconcat(place, ": ", words, NULL));
    finding->of_policy = TRUE;
    finding_add_objection(finding, change->objection);
    if (change->untested)
        finding_add_detail(finding, g_strdup("untested: no call shows what this does"));
    for (size_t i = 0; i < G_N_ELEMENTS(loosest_first); i++) {
        Direction wanted = loosest_first[i];
        ARRAY_EACH (const DiffRow, call, diff->rule_calls) {
            if (call->cause == change && call->direction == wanted && !repeats_step(diff, call))
                add_consequence(finding, call);
        }
        ARRAY_EACH (const DiffRow, row, diff->rows) {
            if (row->cause == change && row->direction == wanted && is_worth_listing(row))
                add_consequence(finding, row);
        }
    }
}

/* A change has said it of a file that was in force before. */
static void add_files_not_in_force(GPtrArray *findings, const Diff *diff)
{
    const Result *last = NULL;
    ARRAY_EACH (const DiffRow, row, diff->rows) {
        if (row->to && (!last || strcmp(last->target, row->result->target) != 0)) {
            last = row->result;
            findings_add_files_not_in_force(findings, last, diff->policy_changes);
        }
    }
}

/* Tools come and go by the dozen, so those with one fate share a finding. */
static void add_tools(GPtrArray *findings, const Diff *diff, gboolean before, gboolean after)
{
    Finding *finding = NULL;
    const char *target = NULL;
    ARRAY_EACH (const FactChange, fact, diff->fact_changes) {
        if (fact->topic != FACT_TOOLS || (fact->from != NULL) != before ||
            (fact->to != NULL) != after)
            continue;
        if (finding && g_strcmp0(target, fact->example->target) == 0) {
            g_autofree char *earlier = finding->title;
            finding->title = g_strconcat(earlier, ", ", fact->subject, NULL);
        } else {
            target = fact->example->target;
            finding = findings_add(findings, FINDING_CONTEXT, diff->several_targets ? target : NULL,
                                   fact_change_describe(fact));
        }
        finding_add_objection(finding, fact->objection);
    }
}

static void add_fact_change(GPtrArray *findings, const Diff *diff, const FactChange *fact)
{
    g_autofree char *words = fact_change_describe(fact);
    g_autoptr(GString) title = g_string_new(words);
    gboolean local = !diff->of_calls && (fact_change_is_write(fact) || fact->topic == FACT_AUDIT ||
                                         fact->topic == FACT_AUDIT_COUNT);
    if (local && fact->count > 1)
        g_string_append_printf(title, " (%s and %u more)", fact->example->name, fact->count - 1);
    else if (local)
        g_string_append_printf(title, " (%s)", fact->example->name);
    const char *target = diff->several_targets ? fact->example->target : NULL;
    finding_add_objection(findings_add(findings, FINDING_CONTEXT, target, g_strdup(title->str)),
                          fact->objection);
}

void findings_add_diff(GPtrArray *findings, const Diff *diff)
{
    ARRAY_EACH (const PolicyChange, change, diff->policy_changes)
        add_policy_change(findings, diff, change);
    add_files_not_in_force(findings, diff);
    ARRAY_EACH (const DiffRow, row, diff->of_calls ? NULL : diff->rows) {
        if (!row->cause && is_worth_listing(row))
            add_row(findings, diff, row);
    }
    ARRAY_EACH (const char, gap, diff->gaps)
        findings_add(findings, FINDING_INCOMPLETE, NULL, g_strdup(gap));
    ARRAY_EACH (const FactChange, fact, diff->fact_changes) {
        if (fact->topic != FACT_TOOLS)
            add_fact_change(findings, diff, fact);
    }
    add_tools(findings, diff, FALSE, TRUE);
    add_tools(findings, diff, TRUE, FALSE);
    add_tools(findings, diff, TRUE, TRUE);
}

GPtrArray *findings_of_diff(const Diff *diff)
{
    GPtrArray *findings = findings_new();
    findings_add_diff(findings, diff);
    findings_sort(findings);
    return findings;
}
