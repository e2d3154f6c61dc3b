/* The matrix of an eval: a row for each step of each scenario, and a column for each target. */
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"
#include "report/folder.h"
#include "report/page.h"
#include "viewer/step.h"
#include "viewer/views.h"

#define MIN_LEFT_COLUMNS 34
#define MAX_LEFT_COLUMNS 100
#define MAX_SHOWN_TARGETS 8

typedef struct {
    const Result *sample;   /* the result of the scenario on any one target */
    const StepResult *step; /* or NULL, if the scenario has none */
    gboolean first;
} MatrixRow;

typedef struct {
    View view;
    Results *results;
    GArray *rows; /* of MatrixRow */
    int column;
    int first_column; /* these are set by lay_out */
    int shown_columns;
    int left_width;
    int name_width;
} Matrix;

static const MatrixRow *row_of(View *view, int row)
{
    return &g_array_index(((Matrix *)view)->rows, MatrixRow, row);
}

static int target_count(const Matrix *matrix)
{
    return (int)matrix->results->targets->len;
}

static const Result *cell_of(View *view, int index, int column, const StepResult **step)
{
    const Results *results = ((Matrix *)view)->results;
    const MatrixRow *row = row_of(view, index);
    const Result *result =
        results_find(results, results->targets->pdata[column], row->sample->name);
    *step = result && row->step ? result_step(result, row->step->id) : NULL;
    return result;
}

static int results_count(View *view)
{
    return (int)((Matrix *)view)->rows->len;
}

static void results_title(View *view, GString *out)
{
    const Results *results = ((Matrix *)view)->results;
    guint counts[RESULT_FAIL + 1] = {0};
    ARRAY_EACH (const Result, result, results->all)
        counts[result->status]++;
    g_string_append_printf(out,
                           "Results%s  %u target%s:", results->gaps->len ? " [incomplete]" : "",
                           results->targets->len, page_plural(results->targets->len));
    for (int status = RESULT_FAIL; status >= RESULT_SKIPPED; status--) {
        if (counts[status])
            g_string_append_printf(out, " %u %s,", counts[status], result_status_names[status]);
    }
    g_string_truncate(out, out->len - 1);
}

static void results_lay_out(View *view, int width)
{
    Matrix *matrix = (Matrix *)view;
    int shown = CLAMP((width - MIN_LEFT_COLUMNS) / STEP_CELL_COLUMNS, 1,
                      MIN(target_count(matrix), MAX_SHOWN_TARGETS));
    matrix->shown_columns = shown;
    matrix->first_column = CLAMP(matrix->first_column, matrix->column + 1 - shown, matrix->column);
    matrix->first_column = MIN(matrix->first_column, target_count(matrix) - shown);
    matrix->left_width = MIN(width - shown * STEP_CELL_COLUMNS, MAX_LEFT_COLUMNS);
    view->heading_lines = shown;
}

/* A target's name is wider than its column, so it hangs over it on a line of its own. */
static void results_draw_heading(View *view, int line, LineWriter *writer)
{
    const Matrix *matrix = (Matrix *)view;
    int column = matrix->first_column + line;
    g_autofree char *label =
        results_label(matrix->results, matrix->results->targets->pdata[column]);
    g_autofree char *name = screen_fit_label(label, matrix->left_width - 2);
    line_tab(writer, matrix->left_width - 1 - text_width(name));
    line_put(writer, column == matrix->column ? STYLE_BOLD : STYLE_PLAIN, name);
    line_tab(writer, matrix->left_width);
    for (int at = 0; at <= line * STEP_CELL_COLUMNS; at++)
        line_put(writer, STYLE_DIM, at % STEP_CELL_COLUMNS == 1 ? "│" : "─");
    line_put(writer, STYLE_DIM, "┐");
    if (line == matrix->shown_columns - 1 && column < target_count(matrix) - 1)
        line_put(writer, STYLE_DIM, " more →");
}

static void results_draw(View *view, int index, LineWriter *writer)
{
    const Matrix *matrix = (Matrix *)view;
    const MatrixRow *row = row_of(view, index);
    int name_width = MIN(matrix->name_width, matrix->left_width * 3 / 5);
    const char *name = matrix->name_width > name_width && row->sample->scenario
                           ? row->sample->scenario
                           : row->sample->name;
    line_put_within(writer, index == view->cursor ? STYLE_BOLD : STYLE_PLAIN, name_width,
                    row->first ? name : "");
    line_tab(writer, name_width + 2);
    line_put_within(writer, STYLE_DIM, matrix->left_width - name_width - 3,
                    row->step ? row->step->summary : "");
    for (int shown = 0; shown < matrix->shown_columns; shown++) {
        const StepResult *step = NULL;
        const Result *result = cell_of(view, index, matrix->first_column + shown, &step);
        gboolean current = index == view->cursor && matrix->first_column + shown == matrix->column;
        LineWriter cell =
            line_start(writer->y, writer->left + matrix->left_width + shown * STEP_CELL_COLUMNS,
                       STEP_CELL_COLUMNS - 1, current);
        cell.highlight = writer->highlight;
        line_put(&cell, STYLE_BOLD, current ? ">" : " ");
        step_draw(&cell, result, step);
    }
}

static gboolean is_failure(const Result *result, const StepResult *step)
{
    return result && (result->status == RESULT_INCONCLUSIVE || (step && step_result_fails(step)));
}

/* Also moves to the column that matched. */
static gboolean results_matches(View *view, int row, SearchKind kind, const GRegex *pattern)
{
    Matrix *matrix = (Matrix *)view;
    if (kind == SEARCH_TEXT && view_text_matches(pattern, row_of(view, row)->sample->name))
        return row_of(view, row)->first;
    for (int tried = 0; tried < target_count(matrix); tried++) {
        int column = (matrix->column + tried) % target_count(matrix);
        const StepResult *step = NULL;
        const Result *result = cell_of(view, row, column, &step);
        if (kind == SEARCH_GATE ? is_failure(result, step) : step_matches(step, kind, pattern)) {
            matrix->column = column;
            return TRUE;
        }
    }
    return FALSE;
}

static TracePlace results_trace(View *view)
{
    const StepResult *step = NULL;
    const Result *result = cell_of(view, view->cursor, ((Matrix *)view)->column, &step);
    return step_trace(result, step);
}

static gboolean results_request(View *view, Request request)
{
    Matrix *matrix = (Matrix *)view;
    if (request != REQUEST_LEFT && request != REQUEST_RIGHT)
        return request == REQUEST_RESULTS;
    matrix->column =
        CLAMP(matrix->column + (request == REQUEST_LEFT ? -1 : 1), 0, target_count(matrix) - 1);
    return TRUE;
}

static void results_describe(View *view, int row, Tab tab, Buffer *buffer)
{
    const Matrix *matrix = (Matrix *)view;
    const StepResult *step = NULL;
    const Result *result = cell_of(view, row, matrix->column, &step);
    buffer_add_text(buffer, STYLE_BOLD, row_of(view, row)->sample->name);
    buffer_add_text(buffer, STYLE_DIM, row_of(view, row)->sample->about);
    step_describe(buffer, result, step);
    ARRAY_EACH (const char, gap, matrix->results->gaps)
        buffer_add_field(buffer, "incomplete", STYLE_BAD, gap);
}

static guint64 results_subject(View *view, int row)
{
    return (guint64)row << 32 | ((Matrix *)view)->column;
}

static void results_clear(View *view)
{
    g_array_unref(((Matrix *)view)->rows);
    results_free(((Matrix *)view)->results);
}

static void add_rows(Matrix *matrix, const Result *sample)
{
    matrix->name_width = MAX(matrix->name_width, (int)strlen(sample->name));
    for (guint i = 0; i < MAX(sample->steps->len, 1); i++) {
        MatrixRow row = {sample, sample->steps->len ? sample->steps->pdata[i] : NULL, i == 0};
        g_array_append_val(matrix->rows, row);
    }
}

View *results_open(const char *path, GError **error)
{
    static const ViewOps ops = {
        .hints = "Enter trace  1 why  ] next failure  c compare  ? help    * effect  ! unexpected",
        .count = results_count,
        .title = results_title,
        .draw = results_draw,
        .matches = results_matches,
        .clear = results_clear,
        .lay_out = results_lay_out,
        .draw_heading = results_draw_heading,
        .request = results_request,
        .describe = results_describe,
        .subject = results_subject,
        .enter_opens_trace = TRUE,
        .trace = results_trace,
    };
    if (!results_are_in(path)) {
        error_set(error, ERROR_INPUT, "There are no results of an eval in %s", path);
        return NULL;
    }
    g_autoptr(Results) results = folder_load((const char *const[]){path, NULL}, error);
    if (results && !results->all->len)
        error_set(error, ERROR_INPUT, "The eval in %s has no results", path);
    if (!results || !results->all->len)
        return NULL;
    Matrix *matrix = view_new(&ops, sizeof *matrix);
    matrix->view.own_cursor = TRUE;
    matrix->rows = g_array_new(FALSE, FALSE, sizeof(MatrixRow));
    g_autoptr(GPtrArray) samples = results_first_of_each(results);
    ARRAY_EACH (const Result, sample, samples)
        add_rows(matrix, sample);
    matrix->results = g_steal_pointer(&results);
    return &matrix->view;
}

gboolean results_are_in(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        if (g_pattern_match_simple("results*.json", name))
            return TRUE;
    }
    return !folder && folder_is_listing(path);
}
