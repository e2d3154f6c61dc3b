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
        markup_append(out, "      <%s type=\"%s\" message=\"%s\">%s\n%s</%s>\n", element,
                      result_status_names[test.status], test.reason, test.reason, test.details,
                      element);
    else if (test.details)
        markup_append(out, "      <system-out>%s</system-out>\n", test.details);
    g_string_append(out, "    </testcase>\n");
}

static char *describe_steps(const Report *report, const Result *result)
{
    if (!result_completed(result))
        return NULL;
    GString *text = g_string_new(NULL);
    ARRAY_EACH (const StepResult, step, result->steps) {
        g_autofree char *decision = report_describe_step(step);
        g_string_append_printf(text, "%s: %s\n  %s\n", step->id, decision, step->summary);
        const DiffRow *row = report->check ? diff_find_change(report->check->diff, step) : NULL;
        g_autofree char *locked = row ? report_describe_step(row->from) : NULL;
        if (row)
            g_string_append_printf(text, "  in the lock: %s\n", locked);
    }
    return g_string_free(text, FALSE);
}

static void add_result(Suite *suite, const Report *report, const Result *result)
{
    /* Some servers tell cases apart by class and name alone. */
    g_autofree char *name =
        g_strconcat(result->scenario ? result->scenario : result->name,
                    report->results->targets->len > 1 ? " on " : NULL, result->target, NULL);
    g_autofree char *details = describe_steps(report, result);
    add_case(suite, (Case){result->suite ? result->suite : "recordings", name, result->status,
                           result->reason, details, result->duration_ms});
}

/* Moves the cases of `suite` into `whole`, and leaves it empty. */
static void close_suite(Suite *whole, Suite *suite, const char *name, const char *version)
{
    if (!suite->cases->len)
        return;
    GString *out = whole->cases;
    markup_append(out, "  <testsuite name=\"%s\"", name);
    put_counts(out, suite);
    g_string_append_printf(out, " skipped=\"%u\">\n", suite->counts[RESULT_SKIPPED]);
    if (version)
        markup_append(out,
                      "    <properties><property name=\"version\" value=\"%s\"/></properties>\n",
                      version);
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
        const Result *sample = results_sample(results, target);
        close_suite(&whole, &suite, target, sample ? sample->version : NULL);
    }
    ARRAY_EACH (const LockViolation, violation, report->check ? report->check->violations : NULL) {
        if (!violation->result)
            add_case(&suite,
                     (Case){"lock", violation->text, RESULT_FAIL, .reason = violation->text});
    }
    ARRAY_EACH (const char, gap, results->gaps)
        add_case(&suite, (Case){"incomplete", gap, RESULT_INCONCLUSIVE, .reason = gap});
    close_suite(&whole, &suite, WHOLE_RUN, NULL);

    GString *out = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                                "<testsuites name=\"" WHOLE_RUN "\"");
    put_counts(out, &whole);
    g_string_append_printf(out, ">\n%s</testsuites>\n", suites->str);
    return g_string_free(out, FALSE);
}
