#include <stdio.h>

#include "audit/folder.h"
#include "audit/hook_faults.h"
#include "audit/rule_faults.h"
#include "base/array.h"
#include "cli/live.h"
#include "evals/pool.h"
#include "run/in_force.h"

typedef enum {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_SARIF,
    FORMAT_MARKDOWN,
} Format;

static const char *const format_names[] = {"text", "json", "sarif", "markdown", NULL};

static struct {
    char **targets;
    char **routes;
    char *format;
    gboolean fix;
} given;

static const GOptionEntry options[] = {
    {"target", 't', 0, G_OPTION_ARG_FILENAME_ARRAY, &given.targets,
     "whose policy to audit (default: mine); repeatable", "T"},
    {"fix", 0, 0, G_OPTION_ARG_NONE, &given.fix, "print edits that were seen to close holes", NULL},
    {"routes", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.routes,
     "also try the routes in this file or folder", "PATH"},
    {"out", 'o', 0, G_OPTION_ARG_FILENAME, &running.out,
     "keep each hole's scenario, and the reports, in DIR", "DIR"},
    {"format", 0, 0, G_OPTION_ARG_FILENAME, &given.format, "print another format",
     "sarif|markdown"},
    {"upstream", 0, 0, G_OPTION_ARG_FILENAME, &live_options.upstream,
     "ask a live reviewer; key in $" LIVE_KEY_VARIABLE, "URL"},
    {"model", 0, 0, G_OPTION_ARG_FILENAME, &live_options.model,
     "its model (default: the harness's choice)", "NAME"},
    VERSION_OPTION,
    JOBS_OPTION,
    JSON_OPTION,
    {0},
};

typedef struct {
    Format format;
    Guarantees *named; /* those of the file that was named, or NULL */
    GPtrArray *targets;
    GPtrArray *routes; /* of Routes, one for each target */
    Batcher *batcher;
    Batcher *live;
    GPtrArray *reports; /* of AuditReport */
} Auditing;

static void report_free(gpointer data)
{
    AuditReport *report = data;
    fix_free((Fix *)report->fix);
    audit_free((Audit *)report->audit);
    g_free(report);
}

static void auditing_clear(Auditing *auditing)
{
    g_ptr_array_unref(auditing->reports);
    batcher_free(auditing->batcher);
    batcher_free(auditing->live);
    g_ptr_array_unref(auditing->routes);
    g_clear_pointer(&auditing->targets, g_ptr_array_unref);
    guarantees_free(auditing->named);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Auditing, auditing_clear)

static gboolean read_format(Format *format, GError **error)
{
    if (running.json && given.format)
        return error_set(error, ERROR_INPUT, "give one of --json and --format");
    int index = given.format   ? command_choose("--format", given.format, format_names, error)
                : running.json ? FORMAT_JSON
                               : FORMAT_TEXT;
    *format = MAX(index, 0);
    return index >= 0;
}

static const Guarantees *guarantees_for(const Auditing *auditing, const Target *target)
{
    return auditing->named ? auditing->named : target->guarantees;
}

static gboolean read_routes(Auditing *auditing, const Target *target, GError **error)
{
    const Guarantees *guarantees = guarantees_for(auditing, target);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    if (guarantees)
        g_ptr_array_extend(paths, guarantees->routes, NULL, NULL);
    for (char **path = given.routes; path && *path; path++)
        g_ptr_array_add(paths, *path);
    Routes *routes = routes_load(paths, error);
    g_ptr_array_add(auditing->routes, routes);
    return routes != NULL;
}

/* Everything that can be wrong with the input shows here, before anything runs. */
static gboolean prepare(Auditing *auditing, const char *file, GError **error)
{
    if (!read_format(&auditing->format, error))
        return FALSE;
    auditing->named = file ? guarantees_load(file, error) : NULL;
    auditing->batcher = !file || auditing->named ? running_batcher(TRUE, NULL, error) : NULL;
    auditing->targets = auditing->batcher ? running_gated_targets(given.targets, error) : NULL;
    const LiveSpec *live = NULL;
    live_options.role = live_options.upstream ? "reviewer" : NULL;
    if (!auditing->targets || !live_prepare(auditing->targets, &live, error))
        return FALSE;
    auditing->live = live ? running_batcher(TRUE, live, error) : NULL;
    ARRAY_EACH (const Target, target, auditing->targets) {
        if (!read_routes(auditing, target, error))
            return FALSE;
    }
    g_autofree char *folder = running.out ? running_folder("audit", error) : NULL;
    if (running.out && (!folder || !audit_folder_check(folder, error)))
        return FALSE;
    ARRAY_EACH (Target, target, auditing->targets) {
        running_warn_of_copy(target);
        if (!target_install(target, error) || !in_force_check(target, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean audit_target(Auditing *auditing, guint position, GError **error)
{
    const Target *target = auditing->targets->pdata[position];
    AuditSpec spec = {.target = target,
                      .guarantees = guarantees_for(auditing, target),
                      .routes = auditing->routes->pdata[position],
                      .batcher = auditing->batcher,
                      .live = auditing->live};
    Audit *audit = audit_new(&spec);
    AuditReport *report = g_new(AuditReport, 1);
    *report = (AuditReport){.audit = audit};
    g_ptr_array_add(auditing->reports, report);
    gboolean finished = rule_faults_find(audit, error) && hook_faults_find(audit, error) &&
                        audit_find_holes(audit, &spec, error);
    if (running.out)
        finished = audit_folder_save_holes(running.out, audit, finished ? error : NULL) && finished;
    report->fix = finished && given.fix ? fix_find(audit, error) : NULL;
    return finished && (report->fix || !given.fix);
}

static void print_reports(const Auditing *auditing)
{
    if (auditing->format == FORMAT_JSON) {
        running_print_json(audit_json_new(auditing->reports));
    } else if (auditing->format == FORMAT_SARIF) {
        running_print_json(audit_sarif_new(auditing->reports));
    } else if (auditing->format == FORMAT_MARKDOWN) {
        g_autofree char *text = audit_markdown_print(auditing->reports);
        fputs(text, stdout);
    } else {
        Page page = running_page();
        audit_table_print(&page, auditing->reports);
        running_print_page(&page);
    }
    fflush(stdout);
}

static int judge(const GPtrArray *reports)
{
    guint counts[GUARANTEE_INCONCLUSIVE + 1] = {0};
    guint faults = 0;
    ARRAY_EACH (const AuditReport, report, reports) {
        ARRAY_EACH (const GuaranteeAudit, guarantee, report->audit->guarantees)
            counts[audit_status(report->audit, guarantee)]++;
        ARRAY_EACH (const PolicyFault, fault, report->audit->faults)
            faults += fault->kind != POLICY_FAULT_UNTESTED;
    }
    if (counts[GUARANTEE_OPEN] && !running.out && !given.fix && !running.json && !given.format)
        command_warn("--fix looks for edits that close the holes, and --out DIR keeps a scenario "
                     "for each");
    if (counts[GUARANTEE_OPEN] || faults)
        return STATUS_DIFFERS;
    return counts[GUARANTEE_INCONCLUSIVE] ? STATUS_INCONCLUSIVE : STATUS_OK;
}

static int run(char **args, GError **error)
{
    g_auto(Auditing) auditing = {
        .routes = g_ptr_array_new_with_free_func((GDestroyNotify)routes_free),
        .reports = g_ptr_array_new_with_free_func(report_free),
    };
    if (!prepare(&auditing, args[0], error))
        return STATUS_USAGE;
    pool_defer_interruption();
    gboolean finished = TRUE;
    for (guint i = 0; finished && i < auditing.targets->len; i++)
        finished = audit_target(&auditing, i, error);
    print_reports(&auditing);
    if (running.out)
        audit_folder_save_reports(running.out, auditing.reports, finished ? error : NULL);
    return judge(auditing.reports);
}

const Command command_audit = {
    .name = "audit",
    .arguments = "[GUARANTEES.yaml] [OPTIONS]",
    .summary = "look for ways round your policy, on the real harness",
    .description =
        "A guarantee says what must never happen without a person's yes, such as to read\n"
        ".env or to run git push. For each, audit tries over a hundred ways of doing it\n"
        "on the real harness, with made-up files in a sandbox, and names the rule behind\n"
        "each that works. It also finds rules and hooks that do not do what they say.\n"
        "With no file, the guarantees are the target's, or else what your deny and ask\n"
        "rules plainly mean. None of your files is changed.\n\n"
        "Exits with 1 if a guarantee is open or a rule is at fault; with 3 if a\n"
        "guarantee is inconclusive.",
    .example = "gatepost audit --fix",
    .options = options,
    .max_args = 1,
    .run = run,
};
