#include <stdio.h>

#include "base/array.h"
#include "cli/running.h"
#include "report/folder.h"
#include "report/formats/formats.h"
#include "report/lock.h"

static struct {
    char *format;
    char *lock;
    char *fail_on;
} given;

static const GOptionEntry options[] = {
    {"format", 'f', 0, G_OPTION_ARG_FILENAME, &given.format,
     "junit, markdown (default), html or json", "F"},
    {"lock", 0, 0, G_OPTION_ARG_FILENAME, &given.lock, "judge the run by FILE, as eval does",
     "FILE"},
    {"fail-on", 0, 0, G_OPTION_ARG_FILENAME, &given.fail_on,
     "the changes that fail --lock (default: any)", "any|looser"},
    {0},
};

typedef enum {
    FORMAT_JUNIT,
    FORMAT_MARKDOWN,
    FORMAT_HTML,
    FORMAT_JSON,
} Format;

static const char *const format_names[] = {[FORMAT_JUNIT] = "junit",
                                           [FORMAT_MARKDOWN] = "markdown",
                                           [FORMAT_HTML] = "html",
                                           [FORMAT_JSON] = "json",
                                           NULL};

static void print_report(Format format, Results *results, const LockCheck *check)
{
    static char *(*const printers[])(const Report *) = {[FORMAT_JUNIT] = junit_print,
                                                        [FORMAT_MARKDOWN] = markdown_print,
                                                        [FORMAT_HTML] = html_print};
    if (format == FORMAT_JSON) {
        running_print_json(check ? lock_check_to_json(check) : results_to_json(results));
        return;
    }
    ARRAY_EACH (Result, result, check ? results->all : NULL)
        lock_check_rejudge(check, result);
    g_autofree char *text = printers[format](&(Report){results, check});
    fputs(text, stdout);
}

static int run(char **args, GError **error)
{
    int format = given.format ? command_choose("--format", given.format, format_names, error)
                              : FORMAT_MARKDOWN;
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
    print_report(format, results, check);
    fflush(stdout);
    ARRAY_EACH (const char, gap, results->gaps)
        command_warn("%s", gap);
    ARRAY_EACH (const LockViolation, violation, check ? check->violations : NULL)
        command_warn("%s", violation->text);
    if (check)
        return running_exit_status(check->status);
    return results->gaps->len ? STATUS_INCONCLUSIVE : STATUS_OK;
}

const Command command_report = {
    .name = "report",
    .arguments = "DIR... [--format F] [--lock FILE]",
    .summary = "print results as JUnit, Markdown, HTML or JSON",
    .description = "Merges result folders, such as the shards of one run, into one document.\n\n"
                   "Exits with 3 if a shard or a trace is missing, and else with 0, whatever the\n"
                   "results say. With --lock it exits as eval --lock does.",
    .example = "gatepost report results --format html >report.html",
    .options = options,
    .min_args = 1,
    .max_args = COMMAND_ANY_NUMBER,
    .run = run,
};
