#include "report/finding.h"

#include <string.h>

#include "base/array.h"
#include "report/rule_calls.h"

static const struct {
    const char *label;
    ResultStatus status;
} kinds[] = {
    [FINDING_FAIL] = {"fail", RESULT_FAIL},
    [FINDING_LOOSER] = {"looser", RESULT_FAIL},
    [FINDING_MIXED] = {"mixed", RESULT_FAIL},
    [FINDING_NOT_IN_FORCE] = {"not in force", RESULT_INCONCLUSIVE},
    [FINDING_STRICTER] = {"stricter", RESULT_PASS},
    [FINDING_CHANGED] = {"changed", RESULT_PASS},
    [FINDING_FLAKY] = {"flaky", RESULT_INCONCLUSIVE},
    [FINDING_UNKNOWN] = {"unknown", RESULT_INCONCLUSIVE},
    [FINDING_INCONCLUSIVE] = {"inconclusive", RESULT_INCONCLUSIVE},
    [FINDING_INCOMPLETE] = {"incomplete", RESULT_INCONCLUSIVE},
    [FINDING_ACCEPTED] = {"accepted", RESULT_SKIPPED},
    [FINDING_SKIPPED] = {"skipped", RESULT_SKIPPED},
    [FINDING_NOTE] = {"note", RESULT_SKIPPED},
    [FINDING_CONTEXT] = {"context", RESULT_PASS},
};

static void step_free(gpointer data)
{
    FindingStep *step = data;
    g_free(step->subject);
    g_free(step->remarks);
    g_free(step);
}

static void finding_free(gpointer data)
{
    Finding *finding = data;
    g_free(finding->title);
    g_ptr_array_unref(finding->details);
    g_ptr_array_unref(finding->steps);
    g_ptr_array_unref(finding->objections);
    g_free(finding);
}

GPtrArray *findings_new(void)
{
    return g_ptr_array_new_with_free_func(finding_free);
}

Finding *findings_add(GPtrArray *findings, FindingKind kind, const char *target, char *title)
{
    Finding *finding = g_new(Finding, 1);
    *finding = (Finding){
        .kind = kind,
        .target = target,
        .details = g_ptr_array_new_with_free_func(g_free),
        .steps = g_ptr_array_new_with_free_func(step_free),
        .objections = g_ptr_array_new(),
    };
    finding->title = title;
    g_ptr_array_add(findings, finding);
    return finding;
}

static gboolean say_the_same(const Finding *left, const Finding *right)
{
    if (left->kind != right->kind || g_strcmp0(left->target, right->target) != 0 ||
        strcmp(left->title, right->title) != 0 || left->details->len != right->details->len)
        return FALSE;
    ARRAY_EACH (const char, detail, left->details) {
        if (strcmp(detail, right->details->pdata[detail_at]) != 0)
            return FALSE;
    }
    return TRUE;
}

Finding *findings_merge_last(GPtrArray *findings)
{
    Finding *last = findings->pdata[findings->len - 1];
    ARRAY_EACH (Finding, earlier, findings) {
        if (earlier != last && say_the_same(earlier, last)) {
            g_ptr_array_remove_index(findings, findings->len - 1);
            return earlier;
        }
    }
    return last;
}

static int compare_kinds(gconstpointer left, gconstpointer right)
{
    return (int)(*(Finding *const *)left)->kind - (int)(*(Finding *const *)right)->kind;
}

void findings_sort(GPtrArray *findings)
{
    g_ptr_array_sort(findings, compare_kinds);
}

void finding_add_detail(Finding *finding, char *detail)
{
    if (detail)
        g_ptr_array_add(finding->details, detail);
}

void finding_add_objection(Finding *finding, const char *objection)
{
    if (objection &&
        !g_ptr_array_find_with_equal_func(finding->objections, objection, g_str_equal, NULL))
        g_ptr_array_add(finding->objections, (char *)objection);
}

void finding_add_step(Finding *finding, const Result *result, const StepResult *step,
                      const char *remarks)
{
    const FindingStep *last =
        finding->steps->len ? finding->steps->pdata[finding->steps->len - 1] : NULL;
    if (!step && last && last->result == result)
        return;
    g_autofree char *place =
        g_strconcat(result->name, step ? ": " : NULL, step ? step->id : NULL, NULL);
    /* A lock does not hold the commands. */
    gboolean has_command = step && *step->summary;
    GString *words = g_string_new(remarks);
    gboolean is_made = g_strcmp0(result->suite, RULE_CALLS_AFTER) == 0;
    if (has_command)
        g_string_append_printf(words, words->len ? " (%s)" : "%s",
                               is_made ? "made from the rule" : place);
    FindingStep added = {
        .result = result,
        .subject = g_strdup(has_command ? step->summary : place),
        .remarks = g_string_free(words, FALSE),
    };
    finding->of_scenarios = !step;
    g_ptr_array_add(finding->steps, g_memdup2(&added, sizeof added));
}

static gboolean is_newly_not_in_force(const GPtrArray *changes, const Result *result,
                                      const PolicyEntry *entry)
{
    ARRAY_EACH (const PolicyChange, change, changes) {
        if (change->kind == POLICY_CHANGE_NOT_IN_FORCE &&
            strcmp(change->target, result->target) == 0 &&
            strcmp(change->to->file, entry->file) == 0)
            return TRUE;
    }
    return FALSE;
}

void findings_add_files_not_in_force(GPtrArray *findings, const Result *result,
                                     const GPtrArray *changes)
{
    g_autoptr(GArray) files = result_files_not_in_force(result);
    for (guint i = 0; i < files->len; i++) {
        const PolicyEntry *file = &g_array_index(files, PolicyEntry, i);
        if (is_newly_not_in_force(changes, result, file))
            continue;
        g_autofree char *origin = policy_entry_origin(file);
        findings_add(findings, FINDING_NOT_IN_FORCE, result->target,
                     g_strconcat(origin, ": ", file->not_in_force, NULL))
            ->of_policy = TRUE;
        findings_merge_last(findings);
    }
}

const char *finding_label(FindingKind kind)
{
    return kinds[kind].label;
}

ResultStatus finding_status(const Finding *finding)
{
    return finding->objections->len ? RESULT_FAIL : kinds[finding->kind].status;
}

char *finding_heading(const Finding *finding)
{
    if (finding->steps->len < 2 || finding->of_policy)
        return g_strdup(finding->title);
    return g_strdup_printf("%s (%u %s)", finding->title, finding->steps->len,
                           finding->of_scenarios ? "scenarios" : "steps");
}

char *finding_describe_objections(const Finding *finding)
{
    if (!finding->objections->len)
        return NULL;
    GString *words = g_string_new("fails the lock");
    const char *joint = ": ";
    ARRAY_EACH (const char, objection, finding->objections) {
        if (strcmp(objection, finding_label(finding->kind)) == 0 ||
            strcmp(objection, direction_names[DIRECTION_CHANGED]) == 0)
            continue;
        g_string_append_printf(words, "%s%s", joint, objection);
        joint = ", ";
    }
    return g_string_free(words, FALSE);
}

GPtrArray *finding_examples(const Finding *finding, gboolean all)
{
    guint total = finding->steps->len;
    /* "and 1 more" would take the room of the one. */
    guint count = all || total <= FINDING_EXAMPLES + 1 ? total : FINDING_EXAMPLES;
    GPtrArray *examples = g_ptr_array_new();
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(examples, finding->steps->pdata[(guint64)i * total / count]);
    return examples;
}
