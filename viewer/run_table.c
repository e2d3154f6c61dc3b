#include "viewer/run_table.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "trace/event_text.h"

const RunColumn run_columns[] = {
    {"time", "Time", -11},
    {"harness", "Harness", -19},
    {"turns", "Turns", 5},
    {"tokens", "Tokens", 6},
    {"asked", "Ask", 3},
    {"denied", "Deny", 4},
    {"memory_writes", "Mem", 3},
    {"prompt", "First prompt", -400},
    {0},
};

static char *format_count(gint64 count, int width)
{
    if (count < (width > 3 ? 10000 : 1000))
        return g_strdup_printf("%d", (int)count);
    if (count < 999500)
        return g_strdup_printf("%.0fk", (double)count / 1e3);
    return g_strdup_printf(count < 1e8 ? "%.1fM" : "%.0fM", (double)count / 1e6);
}

static const char *text_or(const cJSON *run, const char *key, const char *otherwise)
{
    return json_text(run, key) ? json_text(run, key) : otherwise;
}

/* What tells the targets of one eval apart: the preset, or the name of the target's file. */
static const char *target_label(const cJSON *run)
{
    const char *target = text_or(run, "target", "");
    if (g_str_has_suffix(target, ".yaml") || g_str_has_suffix(target, ".yml"))
        return strrchr(target, '/') ? strrchr(target, '/') + 1 : target;
    return strrchr(target, ':') ? strrchr(target, ':') + 1 : NULL;
}

static char *format_prompt(const cJSON *run)
{
    GString *text = g_string_new(NULL);
    if (!json_is(run, "state", "whole"))
        g_string_append_printf(text, "[%s] ", text_or(run, "state", "?"));
    if (cJSON_IsObject(json_member(run, "gap")))
        g_string_append(text, "[after a gap] ");
    const char *target = target_label(run);
    if (json_text(run, "scenario"))
        g_string_append_printf(text, "%s%s%s: ", json_text(run, "scenario"), target ? ", " : "",
                               target ? target : "");
    return g_string_free(g_string_append(text, text_or(run, "prompt", "")), FALSE);
}

static char *format_time(const cJSON *run)
{
    gint64 time = event_time(&(Event){.time = json_text(run, "time")});
    gboolean recent = g_get_real_time() / G_USEC_PER_SEC - time < 300 * 24 * 3600;
    return event_format_time(time, recent ? "%m-%d %R" : "%F");
}

static char *format_cell(const cJSON *run, const RunColumn *column)
{
    if (column->width > 0)
        return format_count(json_int(run, column->key, 0), column->width);
    if (strcmp(column->key, "time") == 0)
        return format_time(run);
    if (strcmp(column->key, "harness") == 0)
        return g_strconcat(text_or(run, "harness", "-"), " ", text_or(run, "version", ""), NULL);
    return format_prompt(run);
}

char *run_table_line(const cJSON *run)
{
    GString *line = g_string_new(NULL);
    for (const RunColumn *column = run_columns; column->key; column++) {
        g_autofree char *text = run ? format_cell(run, column) : g_strdup(column->heading);
        g_autofree char *cell = text_line(text, abs(column->width));
        int spare = abs(column->width) - text_width(cell);
        g_string_append_printf(line, "%*s%s%*s ", column->width > 0 ? spare : 0, "", cell,
                               column->width > 0 ? 0 : spare, "");
    }
    return g_strchomp(g_string_free(line, FALSE));
}
