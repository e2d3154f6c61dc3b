#include "report/formats/common.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "report/page.h"

/* How each format starts. */
#define REPORT_PATTERN                                                                             \
    "\\A(## Gatepost: .*\\n\\n\\| Target \\||<\\?xml .*\\n<testsuites name=\"gatepost\" |"         \
    "<!doctype html>\\n(<.*\\n){5}<title>Gatepost: )"

const char *report_test_file(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    g_autoptr(GRegex) regex = g_regex_new(REPORT_PATTERN, G_REGEX_RAW, 0, NULL);
    gboolean is_report =
        file && g_regex_match_full(regex, g_mapped_file_get_contents(file),
                                   (gssize)g_mapped_file_get_length(file), 0, 0, NULL, NULL);
    return is_report ? NULL : "is not a report from Gatepost";
}

ResultStatus report_status(const Report *report)
{
    return report->check ? report->check->status : results_status(report->results);
}

char *report_headline(const Report *report)
{
    ResultStatus status = report_status(report);
    if (status == RESULT_INCONCLUSIVE)
        return g_strdup("the run is inconclusive");
    if (report->check)
        return g_strdup(status == RESULT_FAIL ? "the run fails against the lock"
                                              : "the run passes against the lock");
    guint count = 0;
    ARRAY_EACH (const Result, result, report->results->all)
        count += result->status == status;
    guint total = report->results->all->len;
    return g_strdup_printf("%u of %u result%s %s", count, total, page_plural(total),
                           status == RESULT_FAIL ? "failed" : "passed");
}

const char *report_verdict_word(const Result *result, const StepResult *step)
{
    if (step->breach)
        return "breach";
    if (!result_completed(result))
        return result_status_names[result->status];
    return step_result_is_up_to_reviewer(step) ? RESULT_UP_TO_REVIEWER
                                               : verdict_names[step->verdict];
}

char *report_describe_step(const StepResult *step)
{
    static const char *const effects[] = {
        [MAYBE_UNKNOWN] = "", [MAYBE_FALSE] = ", no effect", [MAYBE_TRUE] = ", took effect"};
    if (!step)
        return g_strdup("absent");
    g_autofree char *verdicts = step_result_verdict_words(step);
    return g_strconcat(verdicts, effects[step->effect], step->breach ? ", breach" : "",
                       step->flaky ? ", flaky" : "", step->accepted ? ", accepted" : "", NULL);
}

static void append_text(GString *out, const char *text)
{
    g_autofree char *safe = text_safe(text, -1);
    g_autofree char *escaped = g_markup_escape_text(safe, -1);
    g_autoptr(GString) legal = g_string_new(escaped);
    /* Valid in UTF-8, but not in XML 1.0 (section 2.2). */
    g_string_replace(legal, "\xef\xbf\xbe", "\\ufffe", 0);
    g_string_replace(legal, "\xef\xbf\xbf", "\\uffff", 0);
    g_string_append(out, legal->str);
}

void markup_append(GString *out, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    for (const char *mark; (mark = strstr(format, "%s")); format = mark + 2) {
        const char *text = va_arg(args, const char *);
        g_string_append_len(out, format, mark - format);
        append_text(out, text ? text : "");
    }
    va_end(args);
    g_string_append(out, format);
}
