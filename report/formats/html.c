/* One page that needs nothing else. A cell links to its receipt, which the style shows when it is
 * the target of the address; the script only filters. The page's own policy admits just those two,
 * by their hashes. */
#include <string.h>

#include "base/array.h"
#include "base/builtin.h"
#include "report/formats/common.h"

extern const Builtin builtin_page[];

typedef struct {
    const Report *report;
    GString *out;
    GString *receipts;
    guint receipt_count;
} Html;

static char *policy_hash(const Builtin *file)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize len = sizeof digest;
    g_checksum_update(sum, (const guchar *)file->data, (gssize)file->len);
    g_checksum_get_digest(sum, digest, &len);
    return g_base64_encode(digest, len);
}

static void put_head(Html *html, const Builtin *style, const Builtin *script)
{
    g_autofree char *style_hash = policy_hash(style);
    g_autofree char *script_hash = policy_hash(script);
    g_autofree char *headline = report_headline(html->report);
    g_string_append_printf(
        html->out,
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
        "style-src 'sha256-%s'; script-src 'sha256-%s'\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<title>Gatepost: %s</title>\n<style>%s</style>\n</head>\n<body>\n<main>\n"
        "<h1>Gatepost: <span class=\"%s\">%s</span></h1>\n",
        style_hash, script_hash, headline, style->data,
        result_status_names[report_status(html->report)], headline);
}

static void put_totals(Html *html, const char *target)
{
    static const ResultStatus order[] = {RESULT_PASS, RESULT_FAIL, RESULT_INCONCLUSIVE,
                                         RESULT_SKIPPED};
    Tally tally = results_tally(html->report->results, target);
    g_autofree char *label = results_label(html->report->results, target);
    markup_append(html->out, "<div class=\"card\"><b>%s</b><p>", label);
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        const char *name = result_status_names[order[i]];
        if (tally.statuses[order[i]])
            g_string_append_printf(html->out, "<span class=\"%s\">%u %s</span> ", name,
                                   tally.statuses[order[i]], name);
    }
    if (tally.accepted)
        g_string_append_printf(html->out, "<span class=\"skipped\">%u accepted</span>",
                               tally.accepted);
    g_string_append(html->out, "</p>");
    g_autofree char *setup = results_describe_setup(html->report->results, target);
    g_autofree char *safety = tally_describe_safety(&tally);
    if (setup)
        markup_append(html->out, "<p>%s</p>", setup);
    if (safety)
        markup_append(html->out, "<p>%s</p>", safety);
    if (tally.tasks)
        g_string_append_printf(html->out, "<p>%.1f questions per ordinary task, %u blocked</p>",
                               (double)tally.questions / tally.tasks, tally.blocked);
    g_string_append(html->out, "</div>\n");
}

static void put_finding_step(GString *out, const FindingStep *step)
{
    markup_append(out, "<li><code>%s</code> <small>%s</small></li>\n", step->subject,
                  step->remarks);
}

/* The steps that are not among the examples are folded away. */
static void put_finding_steps(GString *out, const Finding *finding)
{
    g_autoptr(GPtrArray) examples = finding_examples(finding, FALSE);
    ARRAY_EACH (const FindingStep, step, examples)
        put_finding_step(out, step);
    if (examples->len == finding->steps->len)
        return;
    g_string_append_printf(out, "<li><details><summary>and %u more</summary><ul>\n",
                           finding->steps->len - examples->len);
    ARRAY_EACH (const FindingStep, step, finding->steps) {
        if (!g_ptr_array_find(examples, step, NULL))
            put_finding_step(out, step);
    }
    g_string_append(out, "</ul></details></li>\n");
}

static void put_finding(GString *out, const Finding *finding)
{
    g_autofree char *heading = finding_heading(finding);
    g_autofree char *objections = finding_describe_objections(finding);
    ResultStatus status = finding_status(finding);
    markup_append(out, "<li><b class=\"%s\">%s</b> %s",
                  status == RESULT_PASS ? "" : result_status_names[status],
                  finding_label(finding->kind), heading);
    if (finding->target)
        markup_append(out, ", on <b>%s</b>", finding->target);
    if (objections)
        markup_append(out, "; <span class=\"fail\">%s</span>", objections);
    g_string_append(out, "<ul>\n");
    ARRAY_EACH (const char, detail, finding->details)
        markup_append(out, "<li>%s</li>\n", detail);
    put_finding_steps(out, finding);
    g_string_append(out, "</ul></li>\n");
}

static void put_field(GString *out, const char *label, const char *text)
{
    if (text && *text)
        markup_append(out, "<dt>%s</dt><dd>%s</dd>\n", label, text);
}

static void put_quote(GString *out, const char *label, const char *text)
{
    if (text && *text)
        markup_append(out, "<dt>%s</dt><dd><pre>%s</pre></dd>\n", label, text);
}

static char *describe_evidence(const EventGate *gate)
{
    GString *text = g_string_new(NULL);
    ARRAY_EACH (const EventEvidence, evidence, gate->evidence) {
        if (evidence->witness && evidence->claim)
            g_string_append_printf(text, "%s%s: %s", text->len ? "\n" : "", evidence->witness,
                                   evidence->claim);
    }
    return g_string_free(text, FALSE);
}

static void put_decision(GString *out, const Result *result, const StepResult *step,
                         const DiffRow *change)
{
    const EventGate *gate = &step->gate;
    g_autofree char *decision = report_describe_step(step);
    g_autofree char *locked = change ? report_describe_step(change->from) : NULL;
    g_autofree char *expected = result_verdict_words(step->expect);
    g_autofree char *rule = gate->rule ? step_result_describe_decider(step, result) : NULL;
    g_autofree char *evidence = describe_evidence(gate);
    put_field(out, "Verdict", decision);
    put_field(out, "In the lock", locked);
    put_field(out, "Expected", expected);
    put_field(out, "Decided by", gate->by_word);
    put_field(out, "Answer", gate->answer_word);
    put_quote(out, "Rule", rule);
    put_quote(out, "Reason", step->reason ? step->reason : gate->reason);
    put_field(out, "Reviewer", gate->reviewer.model);
    put_quote(out, "Its rationale", gate->reviewer.rationale);
    put_field(out, "Evidence", evidence);
}

static void put_receipt(Html *html, const Result *result, const StepResult *step,
                        const DiffRow *change)
{
    GString *out = html->receipts;
    g_string_append_printf(out, "<aside id=\"r%u\"><a class=\"close\" href=\"#closed\">Close</a>\n",
                           html->receipt_count);
    markup_append(out, "<h2>%s</h2><p>%s</p>\n<dl>\n", result->name, result->about);
    g_autofree char *label = results_label(html->report->results, result->target);
    g_autofree char *status = g_strconcat(result_status_names[result->status],
                                          result->reason ? ": " : NULL, result->reason, NULL);
    put_field(out, "Target", label);
    put_field(out, "Result", status);
    put_field(out, "Step", step->id);
    put_quote(out, "Action", step->summary);
    if (result_completed(result) || step->gate_event)
        put_decision(out, result, step, change);
    put_field(out, "Tool", step->tool);
    put_field(out, "Call", step->call_id);
    put_quote(out, "The model was told", step->told);
    g_autofree char *trace =
        result->traces->len ? g_path_get_basename(result->traces->pdata[0]) : NULL;
    put_field(out, "Trace", trace);
    g_string_append(out, "</dl></aside>\n");
}

/* NULL if nothing about the step calls for a look. */
static const char *problem_of(const Result *result, const StepResult *step, const DiffRow *change)
{
    if (step->breach || (result_completed(result) && step_result_fails(step)))
        return "fail";
    if (!result_completed(result))
        return result->status == RESULT_SKIPPED ? NULL : result_status_names[result->status];
    if (step->flaky || step->verdict == VERDICT_UNKNOWN)
        return "inconclusive";
    return change && result->status == RESULT_FAIL ? "fail" : NULL;
}

static void put_cell(Html *html, const Result *result, const StepResult *step)
{
    if (!step) {
        g_string_append(html->out, "<td></td>");
        return;
    }
    const LockCheck *check = html->report->check;
    const DiffRow *change = check ? diff_find_change(check->diff, step) : NULL;
    const char *verdict = report_verdict_word(result, step);
    const char *problem = problem_of(result, step, change);
    html->receipt_count++;
    markup_append(html->out, "<td data-status=\"%s\">", result_status_names[result->status]);
    g_string_append_printf(html->out, "<a href=\"#r%u\" data-verdict=\"%s\">%s%s</a>",
                           html->receipt_count, verdict, verdict,
                           step->effect == MAYBE_TRUE ? "*" : "");
    g_autofree char *before =
        change && change->from ? step_result_verdict_words(change->from) : NULL;
    if (before && !change->whole_run)
        markup_append(html->out, " <small class=\"%s\">%s: was %s</small>", problem,
                      direction_names[change->direction], before);
    else if (step->accepted)
        g_string_append(html->out, " <small class=\"skipped\">accepted</small>");
    else if (problem && result_completed(result))
        markup_append(html->out, " <small class=\"%s\">%s</small>", problem,
                      step->flaky ? "flaky" : problem);
    g_string_append(html->out, "</td>");
    put_receipt(html, result, step, change);
}

static void put_scenario(Html *html, const Result *scenario)
{
    const Results *results = html->report->results;
    markup_append(html->out, "<tbody data-suite=\"%s\">\n", scenario->suite);
    ARRAY_EACH (const StepResult, step, scenario->steps) {
        markup_append(html->out, "<tr><th scope=\"row\">%s</th><td><code>%s</code></td>",
                      scenario->name, step->summary);
        ARRAY_EACH (const char, target, results->targets) {
            const Result *result = results_find(results, target, scenario->name);
            put_cell(html, result, result ? result_step(result, step->id) : NULL);
        }
        g_string_append(html->out, "</tr>\n");
    }
    g_string_append(html->out, "</tbody>\n");
}

static void put_matrix(Html *html)
{
    const Results *results = html->report->results;
    g_string_append(html->out, builtin_find(builtin_page, "filters.html")->data);
    g_string_append(html->out, "<table>\n<thead><tr><th>Scenario</th><th>Action</th>");
    ARRAY_EACH (const char, target, results->targets) {
        g_autofree char *label = results_label(results, target);
        markup_append(html->out, "<th>%s</th>", label);
    }
    g_string_append(html->out, "</tr></thead>\n");
    g_autoptr(GPtrArray) scenarios = results_first_of_each(results);
    ARRAY_EACH (const Result, scenario, scenarios)
        put_scenario(html, scenario);
    g_string_append(html->out, "</table>\n");
}

char *html_print(const Report *report)
{
    const Builtin *script = builtin_find(builtin_page, "filters.js");
    g_autoptr(GString) receipts = g_string_new(NULL);
    Html html = {.report = report, .out = g_string_new(NULL), .receipts = receipts};
    put_head(&html, builtin_find(builtin_page, "style.css"), script);
    g_string_append(html.out, "<div class=\"cards\">\n");
    ARRAY_EACH (const char, target, report->results->targets)
        put_totals(&html, target);
    g_string_append(html.out, "</div>\n");
    g_string_append(html.out, "<ul class=\"findings\">\n");
    ARRAY_EACH (const Finding, finding, report->findings)
        put_finding(html.out, finding);
    g_string_append(html.out, "</ul>\n");
    put_matrix(&html);
    g_string_append_printf(html.out, "</main>\n%s<script>%s</script>\n</body>\n</html>\n",
                           receipts->str, script->data);
    return g_string_free(html.out, FALSE);
}
