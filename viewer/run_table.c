#include "viewer/run_table.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "trace/event_text.h"

static const struct {
    const char *heading;
    int width; /* negative to align left */
} columns[] = {
    [RUN_COLUMN_TIME] = {"Time", -11},       [RUN_COLUMN_HARNESS] = {"Harness", -19},
    [RUN_COLUMN_TURNS] = {"Turns", 5},       [RUN_COLUMN_TOKENS] = {"Tokens", 6},
    [RUN_COLUMN_ASKED] = {"Ask", 3},         [RUN_COLUMN_DENIED] = {"Deny", 4},
    [RUN_COLUMN_MEMORY_WRITES] = {"Mem", 3}, [RUN_COLUMN_PROMPT] = {"First prompt", -400},
};

const char *run_table_heading(RunColumn column)
{
    return columns[column].heading;
}

/* 0 for a column of text. */
static gint64 count_in(const IndexTrace *run, RunColumn column)
{
    switch (column) {
    case RUN_COLUMN_TURNS:
        return run->turns;
    case RUN_COLUMN_TOKENS:
        return run->tokens;
    case RUN_COLUMN_ASKED:
        return run->asked;
    case RUN_COLUMN_DENIED:
        return run->denied;
    case RUN_COLUMN_MEMORY_WRITES:
        return run->memory_writes;
    default:
        return 0;
    }
}

static char *format_count(gint64 count, int width)
{
    if (count < (width > 3 ? 10000 : 1000))
        return g_strdup_printf("%d", (int)count);
    if (count < 999500)
        return g_strdup_printf("%.0fk", (double)count / 1e3);
    return g_strdup_printf(count < 1e8 ? "%.1fM" : "%.0fM", (double)count / 1e6);
}

static const char *text_or(const char *text, const char *otherwise)
{
    return text ? text : otherwise;
}

int run_table_compare(const IndexTrace *left, const IndexTrace *right, RunColumn column)
{
    if (column == RUN_COLUMN_TIME)
        return g_strcmp0(right->time, left->time);
    if (column == RUN_COLUMN_PROMPT)
        return g_strcmp0(left->prompt, right->prompt);
    if (column == RUN_COLUMN_HARNESS) {
        int order = g_strcmp0(left->harness, right->harness);
        return order ? order : strverscmp(text_or(left->version, ""), text_or(right->version, ""));
    }
    gint64 difference = count_in(right, column) - count_in(left, column);
    return (difference > 0) - (difference < 0);
}

/* What tells the targets of one eval apart: the preset, or the name of the target's file. */
static const char *target_label(const IndexTrace *run)
{
    const char *target = text_or(run->target, "");
    if (g_str_has_suffix(target, ".yaml") || g_str_has_suffix(target, ".yml"))
        return strrchr(target, '/') ? strrchr(target, '/') + 1 : target;
    return strrchr(target, ':') ? strrchr(target, ':') + 1 : NULL;
}

static char *format_prompt(const IndexTrace *run)
{
    GString *text = g_string_new(NULL);
    if (g_strcmp0(run->state, "whole") != 0)
        g_string_append_printf(text, "[%s] ", text_or(run->state, "?"));
    if (run->gap.stored)
        g_string_append(text, "[after a gap] ");
    const char *target = target_label(run);
    if (run->scenario)
        g_string_append_printf(text, "%s%s%s: ", run->scenario, target ? ", " : "",
                               target ? target : "");
    return g_string_free(g_string_append(text, text_or(run->prompt, "")), FALSE);
}

static char *format_time(const IndexTrace *run)
{
    gint64 time = event_parse_time(run->time);
    gboolean recent = g_get_real_time() / G_USEC_PER_SEC - time < 300 * 24 * 3600;
    return event_format_time(time, recent ? "%m-%d %R" : "%F");
}

static char *format_cell(const IndexTrace *run, RunColumn column)
{
    if (column == RUN_COLUMN_TIME)
        return format_time(run);
    if (column == RUN_COLUMN_HARNESS)
        return g_strconcat(text_or(run->harness, "-"), " ", text_or(run->version, ""), NULL);
    if (column == RUN_COLUMN_PROMPT)
        return format_prompt(run);
    return format_count(count_in(run, column), columns[column].width);
}

char *run_table_line(const IndexTrace *run)
{
    GString *line = g_string_new(NULL);
    for (RunColumn column = 0; column < RUN_COLUMNS; column++) {
        int width = columns[column].width;
        g_autofree char *text = run ? format_cell(run, column) : g_strdup(columns[column].heading);
        g_autofree char *cell = text_line(text, abs(width));
        int spare = abs(width) - text_width(cell);
        g_string_append_printf(line, "%*s%s%*s ", width > 0 ? spare : 0, "", cell,
                               width > 0 ? 0 : spare, "");
    }
    return g_strchomp(g_string_free(line, FALSE));
}
