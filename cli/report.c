#include <stdio.h>

#include "base/array.h"
#include "base/output.h"
#include "cli/running.h"
#include "report/folder.h"
#include "report/formats/formats.h"
#include "report/lock.h"

static struct {
    char *format;
    char *lock;
    char *fail_on;
    char *out;
} given;

static const GOptionEntry options[] = {
    {"format", 'f', 0, G_OPTION_ARG_FILENAME, &given.format,
     "junit, markdown (default), html, text or json", "F"},
    {"lock", 0, 0, G_OPTION_ARG_FILENAME, &given.lock, "judge the run by FILE, as eval does",
     "FILE"},
    {"fail-on", 0, 0, G_OPTION_ARG_FILENAME, &given.fail_on,
     "the changes that fail --lock (default: any)", "any|looser"},
    {"out", 'o', 0, G_OPTION_ARG_FILENAME, &given.out,
     "write report.md, report.html and junit.xml in DIR", "DIR"},
    ALL_OPTION,
    {0},
};

#define DEFAULT_FORMAT "markdown"

static char *text_print(const Report *report)
{
    Page page = running_page();
    if (report->check)
        table_lock(&page, report->check, given.lock);
    else
        table_results(&page, report->results);
    return page_finish(&page);
}

static const struct {
    const char *name;
    char *(*print)(const Report *report); /* NULL for JSON */
    const char *file;                     /* its name for --out, or NULL */
} formats[] = {
    {"junit", junit_print, "junit.xml"},
    {"markdown", markdown_print, "report.md"},
    {"html", html_print, "report.html"},
    {"text", text_print, NULL},
    {"json", NULL, NULL},
};

static gboolean write_files(const Report *report, GError **error)
{
    if (g_mkdir_with_parents(given.out, 0777) != 0)
        return error_set_errno(error, ERROR_INPUT, "cannot make the folder %s", given.out);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (!formats[i].file)
            continue;
        g_autofree char *path = g_build_filename(given.out, formats[i].file, NULL);
        g_autofree char *text = formats[i].print(report);
        if (!output_write(path, text, report_test_file, error))
            return FALSE;
    }
    return TRUE;
}

/* `format` is -1 if nothing is to be printed. */
static gboolean give_report(int format, Results *results, const LockCheck *check, GError **error)
{
    /* JSON keeps each status as it is by the expectations. */
    if (format >= 0 && !formats[format].print)
        running_print_json(check ? lock_check_to_json(check) : results_to_json(results));
    ARRAY_EACH (Result, result, check ? results->all : NULL)
        lock_check_rejudge(check, result);
    g_autoptr(GPtrArray) findings = check ? findings_of_check(check) : findings_of_results(results);
    Report report = {results, check, findings, running.all};
    if (format >= 0 && formats[format].print) {
        g_autofree char *text = formats[format].print(&report);
        fputs(text, stdout);
    }
    return !given.out || write_files(&report, error);
}

/* A document is seldom read where it is printed, so this says why the command does not exit with 0.
 */
static void tell_outcome(const Results *results, const LockCheck *check)
{
    fflush(stdout);
    ARRAY_EACH (const char, gap, results->gaps)
        command_warn("%s", gap);
    if (check && check->status != RESULT_PASS)
        command_warn("the run %s against %s; the report says why",
                     check->status == RESULT_FAIL ? "fails" : "is inconclusive", given.lock);
}

static int run(char **args, GError **error)
{
    const char *names[G_N_ELEMENTS(formats) + 1] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        names[i] = formats[i].name;
    int format =
        command_choose("--format", given.format ? given.format : DEFAULT_FORMAT, names, error);
    if (format < 0)
        return STATUS_USAGE;
    int fail_on = given.fail_on ? command_choose("--fail-on", given.fail_on, fail_on_names, error)
                                : FAIL_ON_ANY;
    if (fail_on < 0)
        return STATUS_USAGE;
    if (given.fail_on && !given.lock)
        return error_set(error, ERROR_INPUT, "--fail-on needs --lock FILE");
    g_autoptr(Results) locked = given.lock ? lock_load(given.lock, error) : NULL;
    g_autoptr(Results) results = *error ? NULL : folder_load((const char *const *)args, error);
    if (!results)
        return STATUS_USAGE;
    g_autoptr(LockCheck) check = locked ? lock_check_new(locked, results, fail_on) : NULL;
    gboolean prints = given.format || !given.out;
    if (!give_report(prints ? format : -1, results, check, error))
        return STATUS_USAGE;
    if (prints && formats[format].print != text_print)
        tell_outcome(results, check);
    if (check)
        return running_exit_status(check->status);
    return results->gaps->len ? STATUS_INCONCLUSIVE : STATUS_OK;
}

const Command command_report = {
    .name = "report",
    .arguments = "DIR... [--format F] [--lock FILE]",
    .summary = "print results as JUnit, Markdown, HTML, text or JSON",
    .description = "Merges result folders, such as the shards of one run, into one document.\n"
                   "Runs of one target with different policies are refused: use diff for those.\n\n"
                   "Exits with 3 if a shard or a trace is missing, and else with 0, whatever the\n"
                   "results say. With --lock it exits as eval --lock does.",
    .example = "gatepost report results --format html >report.html",
    .options = options,
    .min_args = 1,
    .max_args = COMMAND_ANY_NUMBER,
    .run = run,
};
