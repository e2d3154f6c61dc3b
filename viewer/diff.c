/* Two runs side by side, a row for each step or call, and then what changed around them. */
#include "report/diff.h"

#include "base/array.h"
#include "report/fact_change.h"
#include "report/folder.h"
#include "report/page.h"
#include "trace/fork.h"
#include "viewer/step.h"
#include "viewer/views.h"

#define MIDDLE_COLUMNS 10

static const struct {
    const char *label;
    Style style;
} direction_labels[] = {
    [DIRECTION_SAME] = {"   │", STYLE_DIM},          [DIRECTION_LOOSER] = {"LOOSER", STYLE_BAD},
    [DIRECTION_STRICTER] = {"stricter", STYLE_GOOD}, [DIRECTION_MIXED] = {"MIXED", STYLE_BAD},
    [DIRECTION_CHANGED] = {"changed", STYLE_BOLD},   [DIRECTION_UNKNOWN] = {"unknown", STYLE_DIM},
    [DIRECTION_FLAKY] = {"flaky", STYLE_QUESTION},
};

typedef struct {
    View view;
    Results *sides[2];
    char *labels[2];
    Diff *diff;
    int side;
    gboolean names_scenarios; /* there is more than one */
} Comparison;

static const DiffRow *row_of(View *view, int row)
{
    const Diff *diff = ((Comparison *)view)->diff;
    return row < (int)diff->rows->len ? diff->rows->pdata[row] : NULL;
}

static char *describe_fact_change(View *view, int row)
{
    const Diff *diff = ((Comparison *)view)->diff;
    return fact_change_describe(diff->fact_changes->pdata[row - diff->rows->len]);
}

static const StepResult *step_of(const DiffRow *row, int side)
{
    return side ? row->to : row->from;
}

static const Result *result_of(const Comparison *comparison, const DiffRow *row, int side)
{
    const GPtrArray *all = comparison->sides[side]->all;
    const Result *alike = all->len == 1 ? all->pdata[0] : NULL;
    ARRAY_EACH (const Result, result, all) {
        if (g_strcmp0(result->name, row->result->name) != 0)
            continue;
        if (g_ptr_array_find(result->steps, step_of(row, side), NULL))
            return result;
        alike = comparison->diff->several_targets ? alike : result;
    }
    return alike;
}

static int diff_count(View *view)
{
    const Diff *diff = ((Comparison *)view)->diff;
    return (int)(diff->rows->len + diff->fact_changes->len);
}

static void diff_title(View *view, GString *out)
{
    const Diff *diff = ((Comparison *)view)->diff;
    guint counts[DIRECTION_FLAKY + 1] = {0};
    ARRAY_EACH (const DiffRow, row, diff->rows)
        counts[row->direction]++;
    g_string_append_printf(out, "Diff%s  %u %s%s: ", diff->gaps->len ? " [incomplete]" : "",
                           diff->rows->len, diff->of_calls ? "call" : "step",
                           page_plural(diff->rows->len));
    for (Direction direction = DIRECTION_LOOSER; direction <= DIRECTION_FLAKY; direction++) {
        if (counts[direction])
            g_string_append_printf(out, "%u %s, ", counts[direction], direction_names[direction]);
    }
    g_string_append_printf(out, "%u the same", counts[DIRECTION_SAME]);
}

static LineWriter half_of(const LineWriter *writer, int side)
{
    int width = (line_width(writer) - MIDDLE_COLUMNS - 1) / 2;
    LineWriter half = *writer;
    half.x = half.left = writer->left + 1 + side * (width + MIDDLE_COLUMNS);
    half.right = half.left + width;
    return half;
}

static void diff_draw_heading(View *view, int line, LineWriter *writer)
{
    const Comparison *comparison = (Comparison *)view;
    if (line == 1) {
        g_autofree char *text =
            g_strdup_printf(" A fork: the two part after exchange %" G_GINT64_FORMAT ".",
                            comparison->diff->fork->fork_exchange);
        line_put(writer, STYLE_DIM, text);
        return;
    }
    if (line > 1) {
        const ForkReplies *parting = &comparison->diff->parting;
        const char *text = line == 2 ? parting->parent : parting->fork;
        line_put(writer, STYLE_DIM, line == 2 ? " The parent's reply: " : " The fork's reply:   ");
        line_put(writer, STYLE_PLAIN, text ? text : "(no text)");
        return;
    }
    for (int side = 0; side < 2; side++) {
        LineWriter half = half_of(writer, side);
        gboolean chosen = side == comparison->side;
        line_put(&half, STYLE_BOLD, chosen ? "▸ " : "");
        line_put_label(&half, chosen ? STYLE_BOLD : STYLE_PLAIN, comparison->labels[side]);
    }
}

/* Both sides of a scenario's row show the same step, so the left has room for the name. */
static const char *half_summary(const Comparison *comparison, const DiffRow *row, int side)
{
    if (comparison->names_scenarios && side == 0)
        return row->result->scenario ? row->result->scenario : row->result->name;
    const StepResult *step = comparison->names_scenarios ? diff_row_step(row) : step_of(row, side);
    return step ? step->summary : "";
}

static void diff_draw(View *view, int index, LineWriter *writer)
{
    const Comparison *comparison = (Comparison *)view;
    const DiffRow *row = row_of(view, index);
    if (!row) {
        g_autofree char *text = describe_fact_change(view, index);
        line_put(writer, STYLE_DIM, "also: ");
        line_put(writer, STYLE_PLAIN, text);
        return;
    }
    for (int side = 0; side < 2; side++) {
        LineWriter half = half_of(writer, side);
        step_draw(&half, result_of(comparison, row, side), step_of(row, side));
        line_tab(&half, 9);
        line_put(&half, STYLE_PLAIN, " ");
        line_put(&half, diff_row_changed(row) ? STYLE_PLAIN : STYLE_DIM,
                 half_summary(comparison, row, side));
    }
    writer->x = half_of(writer, 0).right + 1;
    line_put(writer, direction_labels[row->direction].style,
             direction_labels[row->direction].label);
}

static gboolean diff_matches(View *view, int index, SearchKind kind, const GRegex *pattern)
{
    const DiffRow *row = row_of(view, index);
    if (!row) {
        g_autofree char *text = describe_fact_change(view, index);
        return kind == SEARCH_TEXT && view_text_matches(pattern, text);
    }
    if (kind == SEARCH_GATE)
        return diff_row_changed(row);
    return step_matches(row->from, kind, pattern) || step_matches(row->to, kind, pattern) ||
           (kind == SEARCH_TEXT && view_text_matches(pattern, row->result->scenario));
}

static gboolean diff_request(View *view, Request request)
{
    if (request != REQUEST_LEFT && request != REQUEST_RIGHT)
        return FALSE;
    ((Comparison *)view)->side = request == REQUEST_RIGHT;
    return TRUE;
}

static void diff_describe(View *view, int index, Tab tab, Buffer *buffer)
{
    const Comparison *comparison = (Comparison *)view;
    const DiffRow *row = row_of(view, index);
    g_autofree char *text = row ? NULL : describe_fact_change(view, index);
    buffer_add_text(buffer, STYLE_PLAIN, text);
    if (!row)
        return;
    buffer_add_field(buffer, "scenario", STYLE_PLAIN,
                     row->result->scenario ? row->result->name : NULL);
    buffer_add_field(buffer, "note", STYLE_PLAIN, row->note);
    buffer_add_field(buffer, "note", STYLE_PLAIN, row->follows ? "follows a divergence" : NULL);
    for (int side = 0; side < 2; side++) {
        const Result *result = result_of(comparison, row, side);
        buffer_open_fold(buffer, "%s: %s", side ? "Right" : "Left",
                         result ? result->target : comparison->labels[side]);
        step_describe(buffer, result, step_of(row, side));
        buffer_close_fold(buffer, FALSE);
    }
    ARRAY_EACH (const char, gap, comparison->diff->gaps)
        buffer_add_field(buffer, "incomplete", STYLE_BAD, gap);
}

static TracePlace diff_trace(View *view)
{
    const Comparison *comparison = (Comparison *)view;
    const DiffRow *row = row_of(view, view->cursor);
    int side = comparison->side;
    const GPtrArray *all = comparison->sides[side]->all;
    if (!row)
        return step_trace(all->len == 1 ? all->pdata[0] : NULL, NULL);
    return step_trace(result_of(comparison, row, side), step_of(row, side));
}

static void diff_clear(View *view)
{
    Comparison *comparison = (Comparison *)view;
    g_clear_pointer(&comparison->diff, diff_free);
    for (int side = 0; side < 2; side++) {
        g_clear_pointer(&comparison->sides[side], results_free);
        g_free(comparison->labels[side]);
    }
}

static gboolean load_side(Comparison *comparison, int side, const char *path, GError **error)
{
    Results *results = folder_load((const char *const[]){path, NULL}, error);
    if (!results)
        return FALSE;
    const Result *first = results->all->len ? results->all->pdata[0] : NULL;
    comparison->sides[side] = results;
    comparison->labels[side] = results->targets->len == 1 && first && first->scenario
                                   ? results_label(results, first->target)
                                   : g_path_get_basename(path);
    return TRUE;
}

/* The first call that a fork did not get from its parent, or else the last. */
static int find_parting(const Diff *diff, const char *parent)
{
    g_autoptr(GHashTable) shared = fork_shared_calls(parent, diff->fork->fork_exchange);
    for (guint row = 0; row < diff->rows->len; row++) {
        const StepResult *step = diff_row_step(diff->rows->pdata[row]);
        if (!step || !step->call_id || !g_hash_table_contains(shared, step->call_id))
            return (int)row;
    }
    return MAX((int)diff->rows->len - 1, 0);
}

View *diff_open(const char *from, const char *to, GError **error)
{
    static const ViewOps ops = {
        .hints = "Enter both receipts  ] next change  h/l side  T its timeline  ? help  q back",
        .count = diff_count,
        .title = diff_title,
        .draw = diff_draw,
        .matches = diff_matches,
        .clear = diff_clear,
        .draw_heading = diff_draw_heading,
        .request = diff_request,
        .describe = diff_describe,
        .trace = diff_trace,
    };
    Comparison *comparison = view_new(&ops, sizeof *comparison);
    View *view = &comparison->view;
    if (!load_side(comparison, 0, from, error) || !load_side(comparison, 1, to, error)) {
        view_free(view);
        return NULL;
    }
    const Results *left = comparison->sides[0], *right = comparison->sides[1];
    comparison->diff = left->all->len == 1 && right->all->len == 1
                           ? diff_traces(left->all->pdata[0], right->all->pdata[0])
                           : diff_results(left, right);
    ARRAY_EACH (const DiffRow, row, comparison->diff->rows)
        comparison->names_scenarios |=
            g_strcmp0(row->result->name, row_of(view, 0)->result->name) != 0;
    comparison->side = 1;
    view->heading_lines = 1;
    view->empty = "Neither run made a call.";
    for (int row = (int)comparison->diff->rows->len - 1; row >= 0; row--)
        view->cursor = diff_row_changed(row_of(view, row)) ? row : view->cursor;
    if (comparison->diff->fork) {
        const ForkReplies *parting = &comparison->diff->parting;
        view->heading_lines += parting->parent || parting->fork ? 3 : 1;
        view->cursor = find_parting(comparison->diff,
                                    comparison->diff->fork == right->all->pdata[0] ? from : to);
    }
    view->top = MAX(view->cursor - 3, 0);
    return view;
}
