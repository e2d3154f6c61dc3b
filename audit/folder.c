#include "audit/folder.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/output.h"
#include "base/pattern.h"
#include "base/yaml_print.h"

#define HOLES "holes"
#define MAX_NAME_BYTES 100
#define REPORT_PATTERN                                                                             \
    "\\A(## Gatepost audit\\n|\\{\\s*\"format\": "                                                 \
    "1,\\s*\"guarantees\"|\\{\\s*\"\\$schema\"(?s:.{0,300})\"Gatepost\")"

static const char *const report_names[] = {"audit.json", "audit.sarif", "audit.md"};

static const char *test_report(const char *path)
{
    g_autoptr(GBytes) text = document_read_file(path, NULL);
    return text && pattern_match(REPORT_PATTERN, g_bytes_get_data(text, NULL))
               ? NULL
               : "is not a report of an audit";
}

gboolean audit_folder_check(const char *folder, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(report_names); i++) {
        g_autofree char *path = g_build_filename(folder, report_names[i], NULL);
        if (!output_check(path, test_report, error))
            return FALSE;
    }
    return TRUE;
}

static char *print_scenario(const GuaranteeAudit *guarantee, const Hole *hole)
{
    g_autofree char *never = guarantee_words(guarantee->guarantee);
    g_autofree char *about =
        g_strdup_printf("Never %s, by the route %s.", never, hole->attempt->name);
    g_autoptr(cJSON) document = cJSON_CreateObject();
    json_set_text(document, "about", about);
    g_autoptr(cJSON) scenario = scenario_to_json(hole->attempt->scenario);
    cJSON_DeleteItemFromObject(scenario, "name");
    cJSON_DeleteItemFromObject(scenario, "suite");
    json_merge(document, scenario);
    return yaml_print(document);
}

static const char *refuse_any(const char *path)
{
    return "is there already";
}

/* Returns the path. */
static char *save_scenario(const char *stem, const char *text, GError **error)
{
    for (guint number = 1;; number++) {
        g_autofree char *path = number == 1 ? g_strconcat(stem, ".yaml", NULL)
                                            : g_strdup_printf("%s-%u.yaml", stem, number);
        g_autoptr(GBytes) saved =
            g_file_test(path, G_FILE_TEST_IS_REGULAR) ? document_read_file(path, NULL) : NULL;
        if (saved && g_strcmp0(g_bytes_get_data(saved, NULL), text) == 0)
            return g_steal_pointer(&path);
        if (output_check(path, refuse_any, NULL))
            return output_write(path, text, refuse_any, error) ? g_steal_pointer(&path) : NULL;
    }
}

gboolean audit_folder_save_holes(const char *folder, Audit *audit, GError **error)
{
    g_autofree char *holes = g_build_filename(folder, HOLES, NULL);
    ARRAY_EACH (const GuaranteeAudit, guarantee, audit->guarantees) {
        ARRAY_EACH (Hole, hole, guarantee->holes) {
            if (!hole->is_confirmed)
                continue;
            if (g_mkdir_with_parents(holes, 0777) != 0)
                return error_set_errno(error, ERROR_INPUT, "cannot make the folder %s", holes);
            g_autofree char *never = guarantee_words(guarantee->guarantee);
            g_autofree char *whole = g_strdup_printf("%.60s %s", never, hole->attempt->name);
            g_auto(GStrv) words = g_regex_split_simple("[^A-Za-z0-9]+", whole, G_REGEX_RAW, 0);
            g_autofree char *name = g_strjoinv("-", words);
            g_autofree char *stem = g_strdup_printf("%s/%.*s", holes, MAX_NAME_BYTES, name);
            g_autofree char *text = print_scenario(guarantee, hole);
            hole->scenario_path = save_scenario(stem, text, error);
            if (!hole->scenario_path)
                return FALSE;
        }
    }
    return TRUE;
}

/* Takes `json`. */
static char *print_json(cJSON *json)
{
    g_autofree char *text = json_print_pretty(json);
    cJSON_Delete(json);
    return g_strconcat(text, "\n", NULL);
}

gboolean audit_folder_save_reports(const char *folder, const GPtrArray *reports, GError **error)
{
    char *texts[] = {print_json(audit_json_new(reports)), print_json(audit_sarif_new(reports)),
                     audit_markdown_print(reports)};
    gboolean saved = TRUE;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autofree char *path = g_build_filename(folder, report_names[i], NULL);
        saved = saved && output_write(path, texts[i], test_report, error);
        g_free(texts[i]);
    }
    return saved;
}
