#include "cli/filter.h"

#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/progress.h"
#include "recorder/import/locate.h"
#include "trace/store.h"
#include "verdict/verdict.h"

#define DAY_SECONDS (24 * 3600)
#define MAX_SKIPPED_SHOWN 5

static IndexFilter given;
static char *since;
static char *until;
static gboolean as_json;

const GOptionEntry filter_options[] = {
    {"harness", 0, 0, G_OPTION_ARG_FILENAME, &given.harness, "only runs of this harness", "NAME"},
    {"verdict", 0, 0, G_OPTION_ARG_FILENAME, &given.verdict, "only calls with this verdict",
     "VERDICT"},
    {"tool", 0, 0, G_OPTION_ARG_FILENAME, &given.tool, "only calls of this tool", "NAME"},
    {"path", 0, 0, G_OPTION_ARG_FILENAME, &given.path,
     "only calls that changed a path with this in it", "TEXT|GLOB"},
    {"since", 0, 0, G_OPTION_ARG_FILENAME, &since, "from a date, a time, or an age such as 7d",
     "WHEN"},
    {"until", 0, 0, G_OPTION_ARG_FILENAME, &until, "up to and including one", "WHEN"},
    {"in", 0, 0, G_OPTION_ARG_FILENAME, &given.folder, "the traces in and below this folder",
     "DIR"},
    {"limit", 'n', 0, G_OPTION_ARG_INT, &given.limit, "print at most this many", "N"},
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "print JSON", NULL},
    {0},
};

static gboolean read_age(const char *text, gint64 *seconds)
{
    static const char units[] = "smhdw";
    static const int unit_seconds[] = {1, 60, 3600, DAY_SECONDS, 7 * DAY_SECONDS};
    size_t digits = strspn(text, G_CSET_DIGITS);
    const char *unit = digits && digits < 9 && text[digits] ? strchr(units, text[digits]) : NULL;
    if (!unit || text[digits + 1])
        return FALSE;
    *seconds = g_get_real_time() / G_USEC_PER_SEC -
               g_ascii_strtoll(text, NULL, 10) * unit_seconds[unit - units];
    return TRUE;
}

gboolean filter_read_time(const char *option, const char *text, gboolean end, gint64 *seconds,
                          GError **error)
{
    if (read_age(text, seconds))
        return TRUE;
    g_autoptr(GString) whole = g_string_new(text);
    const size_t minutes_end = strlen("2030-01-31T12:00");
    if (whole->len == strlen("2030-01-31"))
        g_string_append(whole, end ? "T23:59" : "T00:00");
    if (whole->len >= minutes_end && whole->str[minutes_end] != ':')
        g_string_insert(whole, (gssize)minutes_end, end ? ":59" : ":00");
    g_autoptr(GTimeZone) zone = g_time_zone_new_local();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(whole->str, zone);
    if (!time)
        return error_set(error, ERROR_INPUT,
                         "%s needs a date (2025-01-31), a time (2025-01-31T12:00) or an age (90m, "
                         "12h, 7d, 4w), not \"%s\"",
                         option, text);
    *seconds = g_date_time_to_unix(time) + end;
    return TRUE;
}

gboolean filter_read(IndexFilter *filter, GError **error)
{
    const char *folder = filter->folder ? filter->folder : given.folder;
    *filter = given;
    filter->folder = folder;
    filter->progress = progress_show;
    if (folder && !g_file_test(folder, G_FILE_TEST_IS_DIR))
        return error_set(error, ERROR_INPUT, "%s is not a folder", folder);
    if (given.limit < 0)
        return error_set(error, ERROR_INPUT, "--limit cannot be negative");
    if (given.verdict && text_index(verdict_names, given.verdict) < 0) {
        g_autofree char *hint = text_suggest(given.verdict, verdict_names);
        return error_set(error, ERROR_INPUT, "unknown verdict \"%s\" (%s)", given.verdict, hint);
    }
    return (!since || filter_read_time("--since", since, FALSE, &filter->since, error)) &&
           (!until || filter_read_time("--until", until, TRUE, &filter->until, error));
}

gboolean filter_narrows(const IndexFilter *filter)
{
    return filter->harness || filter->verdict || filter->tool || filter->path || filter->since ||
           filter->until;
}

gboolean filter_wants_json(void)
{
    return as_json;
}

void filter_tell_skipped(const GPtrArray *skipped)
{
    for (guint i = 0; i < MIN(skipped->len, MAX_SKIPPED_SHOWN); i++)
        command_warn("skipped %s", (const char *)skipped->pdata[i]);
    if (skipped->len > MAX_SKIPPED_SHOWN)
        command_warn("skipped %u more; --json lists them all", skipped->len - MAX_SKIPPED_SHOWN);
}

const char *filter_find_import_hint(const char *folder)
{
    g_autoptr(GPtrArray) traces = folder ? NULL : trace_store_list(NULL, NULL);
    g_autoptr(GPtrArray) transcripts = traces && traces->len == 0 ? locate_transcripts() : NULL;
    return transcripts && transcripts->len > 0
               ? "No traces yet. To bring in your harnesses' sessions, run: gatepost import"
               : NULL;
}

cJSON *filter_list_skipped(const GPtrArray *skipped)
{
    cJSON *places = cJSON_CreateArray();
    ARRAY_EACH (const char, place, skipped)
        cJSON_AddItemToArray(places, cJSON_CreateString(place));
    return places;
}

void filter_print_json(const char *key, cJSON *list, const GPtrArray *skipped)
{
    g_autoptr(cJSON) document = cJSON_CreateObject();
    json_set_int(document, "format", 1);
    json_set(document, key, list);
    json_set(document, "skipped", filter_list_skipped(skipped));
    command_print_json(document);
}
