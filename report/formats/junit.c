/* One test suite for each target, and one test case for each scenario. What is wrong with the run
 * as a whole goes in a suite of its own, so that a CI server shows it like any other failure. */
#include <string.h>

#include "base/array.h"
#include "report/formats/common.h"

#define WHOLE_RUN "gatepost"

typedef struct {
    GString *cases;
    guint counts[RESULT_FAIL + 1];
    gint64 duration_ms;
} Suite;

typedef struct {
    const char *group;
    const char *name;
    ResultStatus status;
    const char *reason;
    const char *details; /* may be NULL */
    gint64 duration_ms;
} Case;

static void put_time(GString *out, gint64 duration_ms)
{
    g_string_append_printf(out, " time=\"%" G_GINT64_FORMAT ".%03d\"", MAX(duration_ms, 0) / 1000,
                           (int)(MAX(duration_ms, 0) % 1000));
}

static void put_counts(GString *out, const Suite *suite)
{
    const guint *counts = suite->counts;
    g_string_append_printf(out, " tests=\"%u\" failures=\"%u\" errors=\"%u\"",
                           counts[RESULT_SKIPPED] + counts[RESULT_PASS] +
                               counts[RESULT_INCONCLUSIVE] + counts[RESULT_FAIL],
                           counts[RESULT_FAIL], counts[RESULT_INCONCLUSIVE]);
    put_time(out, suite->duration_ms);
}

static void add_case(Suite *suite, Case test)
{
    GString *out = suite->cases;
    suite->counts[test.status]++;
    suite->duration_ms += test.duration_ms;
    markup_append(out, "    <testcase classname=\"%s\" name=\"%s\"", test.group, test.name);
    put_time(out, test.duration_ms);
    g_string_append(out, ">\n");
    const char *element = test.status == RESULT_FAIL ? "failure" : "error";
    if (test.status == RESULT_SKIPPED)
        markup_append(out, "      <skipped message=\"%s\"/>\n", test.reason);
    else if (test.status != RESULT_PASS)
        markup_append(out, "      <%s type=\"%s\" message=\"%s\">%s</%s>\n", element,
                      result_status_names[test.status], test.reason, test.details, element);
    else if (test.details)
        markup_append(out, "      <system-out>%s</system-out>\n", test.details);
    g_string_append(out, "    </testcase>\n");
}

static gboolean shows_in(const Finding *finding, const Result *result)
{
    ARRAY_EACH (const FindingStep, step, finding->steps) {
        if (step->result == result)
            return TRUE;
    }
    return FALSE;
}

/* With the steps of `result` alone, unless that is NULL. */
static void describe_finding(GString *text, const Finding *finding, const Result *result)
{
    g_autofree char *objections = finding_describe_objections(finding);
    g_string_append_printf(text, "%s: %s\n", finding_label(finding->kind), finding->title);
    if (finding->target)
        g_string_append_printf(text, "  on %s\n", finding->target);
    if (objections)
        g_string_append_printf(text, "  %s\n", objections);
    ARRAY_EACH (const char, detail, finding->details)
        g_string_append_printf(text, "  %s\n", detail);
    ARRAY_EACH (const FindingStep, step, finding->steps) {
        if (!result || step->result == result)
            g_string_append_printf(text, "  %s%s%s\n", step->subject,
                                   *step->remarks ? "\n    " : "", step->remarks);
    }
}

/* What was found in the result or, if nothing was, what became of each step. */
static char *describe_result(const Report *report, const Result *result)
{
    GString *text = g_string_new(NULL);
    ARRAY_EACH (const Finding, finding, report->findings) {
        if (shows_in(finding, result))
            describe_finding(text, finding, result);
    }
    gboolean lists_steps = !text->len && result_completed(result);
    ARRAY_EACH (const StepResult, step, lists_steps ? result->steps : NULL) {
        g_autofree char *decision = report_describe_step(step);
        g_string_append_printf(text, "%s: %s\n  %s\n", step->id, decision, step->summary);
    }
    return g_string_free(text, text->len == 0);
}

static void add_result(Suite *suite, const Report *report, const Result *result)
{
    /* Some servers tell cases apart by class and name alone. */
    g_autofree char *name =
        g_strconcat(result->scenario ? result->scenario : result->name,
                    report->results->targets->len > 1 ? " on " : NULL, result->target, NULL);
    g_autofree char *details = describe_result(report, result);
    add_case(suite, (Case){result->suite ? result->suite : "recordings", name, result->status,
                           result->reason, details, result->duration_ms});
}

/* Whether the cases of the results say all of it. */
static gboolean is_told_by_results(const Finding *finding, const Results *results)
{
    ARRAY_EACH (const FindingStep, step, finding->steps) {
        if (results_find(results, step->result->target, step->result->name) != step->result)
            return FALSE;
    }
    return finding->steps->len > 0 && !finding->of_policy;
}

/* With a lock, only what the check objects to or is in doubt about counts against the run. */
static ResultStatus status_of_case(const Finding *finding, const Report *report)
{
    ResultStatus status = finding_status(finding);
    if (status == RESULT_FAIL && finding->objections->len)
        return RESULT_FAIL;
    gboolean is_locked_so = report->check && finding->kind == FINDING_NOT_IN_FORCE;
    return status == RESULT_INCONCLUSIVE && !is_locked_so ? status : RESULT_PASS;
}

static void add_finding(Suite *suite, const Report *report, const Finding *finding)
{
    g_autoptr(GString) details = g_string_new(NULL);
    describe_finding(details, finding, NULL);
    g_autofree char *name =
        g_strconcat(finding->title, finding->target ? " on " : NULL, finding->target, NULL);
    g_autofree char *objections = finding_describe_objections(finding);
    const char *label = finding_label(finding->kind);
    add_case(suite, (Case){objections ? "lock" : label, name, status_of_case(finding, report),
                           objections ? objections : finding->title, .details = details->str});
}

static void put_properties(GString *out, const Results *results, const char *target)
{
    const Result *sample = results_sample(results, target);
    g_autofree char *setup = results_describe_setup(results, target);
    g_autofree char *accepted = g_strdup_printf("%u", results_tally(results, target).accepted);
    const char *const properties[][2] = {
        {"version", sample->version}, {"run with", setup}, {"accepted", accepted}};
    g_string_append(out, "    <properties>\n");
    for (size_t i = 0; i < G_N_ELEMENTS(properties); i++) {
        if (properties[i][1])
            markup_append(out, "      <property name=\"%s\" value=\"%s\"/>\n", properties[i][0],
                          properties[i][1]);
    }
    g_string_append(out, "    </properties>\n");
}

/* Moves the cases of `suite` into `whole`, and leaves it empty. `target` is NULL for the run's own.
 */
static void close_suite(Suite *whole, Suite *suite, const Results *results, const char *target)
{
    if (!suite->cases->len)
        return;
    GString *out = whole->cases;
    markup_append(out, "  <testsuite name=\"%s\"", target ? target : WHOLE_RUN);
    put_counts(out, suite);
    g_string_append_printf(out, " skipped=\"%u\">\n", suite->counts[RESULT_SKIPPED]);
    if (target)
        put_properties(out, results, target);
    g_string_append_printf(out, "%s  </testsuite>\n", suite->cases->str);
    for (size_t status = 0; status < G_N_ELEMENTS(suite->counts); status++)
        whole->counts[status] += suite->counts[status];
    whole->duration_ms += suite->duration_ms;
    *suite = (Suite){.cases = g_string_truncate(suite->cases, 0)};
}

char *junit_print(const Report *report)
{
    const Results *results = report->results;
    g_autoptr(GString) suites = g_string_new(NULL);
    g_autoptr(GString) cases = g_string_new(NULL);
    Suite whole = {.cases = suites};
    Suite suite = {.cases = cases};
    ARRAY_EACH (const char, target, results->targets) {
        ARRAY_EACH (const Result, result, results->all) {
            if (strcmp(result->target, target) == 0)
                add_result(&suite, report, result);
        }
        close_suite(&whole, &suite, results, target);
    }
    ARRAY_EACH (const Finding, finding, report->findings) {
        if (!is_told_by_results(finding, results))
            add_finding(&suite, report, finding);
    }
    close_suite(&whole, &suite, results, NULL);

    GString *out = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                                "<testsuites name=\"" WHOLE_RUN "\"");
    put_counts(out, &whole);
    g_string_append_printf(out, ">\n%s</testsuites>\n", suites->str);
    return g_string_free(out, FALSE);
}
