#include "viewer/sheet.h"

#include <string.h>

#include "base/text.h"

#define INDENT 2
#define FIELD_COLUMNS 11
#define MIN_TEXT_COLUMNS 8
#define MAX_UNFOLDED_LINES 16
#define MAX_SHEET_TEXT_BYTES (32 << 20)

Sheet *sheet_new(int width)
{
    Sheet *sheet = g_new(Sheet, 1);
    *sheet = (Sheet){.lines = g_array_new(FALSE, FALSE, sizeof(SheetLine)),
                     .width = width,
                     .parent = -1,
                     .texts = g_string_chunk_new(1 << 14)};
    return sheet;
}

void sheet_free(Sheet *sheet)
{
    if (!sheet)
        return;
    g_string_chunk_free(sheet->texts);
    g_array_unref(sheet->lines);
    g_free(sheet);
}

SheetLine *sheet_line(const Sheet *sheet, int index)
{
    return &g_array_index(sheet->lines, SheetLine, index);
}

static gboolean is_full(const Sheet *sheet)
{
    return sheet->width != SHEET_UNWRAPPED && sheet->lines->len > SHEET_MAX_LINES;
}

/* Deep trees stop moving right while there is still room for their text. */
static int indent_within(const Sheet *sheet, int extra)
{
    return MAX(0, MIN(sheet->indent + extra, sheet->width / 2));
}

static void add_line(Sheet *sheet, SheetLine line, const char *text, size_t len)
{
    line.parent = sheet->parent;
    line.text = g_string_chunk_insert_len(sheet->texts, text, (gssize)len);
    g_array_append_val(sheet->lines, line);
    if (is_full(sheet))
        *sheet_line(sheet, SHEET_MAX_LINES) =
            (SheetLine){.text = "The rest is too long for the pane; p opens it all.", .parent = -1};
}

/* How many bytes of one line of safe text fit in `room` cells, breaking after a blank if one is
 * near.
 */
static size_t fitting_len(const char *text, size_t len, int room)
{
    size_t at = 0, after_blank = 0;
    for (int used = 0; at < len;) {
        gboolean ascii = (guchar)text[at] < 0x80;
        used += ascii ? 1 : text_char_width(g_utf8_get_char(text + at));
        if (used > room)
            return after_blank > at / 2 ? after_blank : at;
        at += ascii ? 1 : g_utf8_skip[(guchar)text[at]];
        after_blank = text[at - 1] == ' ' ? at : after_blank;
    }
    return len;
}

/* Lines after the first hang by `hang`. */
static void add_wrapped(Sheet *sheet, SheetLine line, int hang, const char *text, size_t len)
{
    do {
        size_t part = fitting_len(text, len, MAX(sheet->width - line.indent, MIN_TEXT_COLUMNS));
        line.key_len = MIN((size_t)line.key_len, part);
        line.wrapped = part < len;
        add_line(sheet, line, text, part);
        text += part;
        len -= part;
        line.key_len = 0;
        line.indent = indent_within(sheet, hang);
    } while (len && !is_full(sheet));
}

static gboolean is_printable_ascii(const char *text, size_t len)
{
    gboolean printable = TRUE;
    for (size_t i = 0; i < len; i++)
        printable &= (guchar)(text[i] - ' ') < 0x7f - ' ';
    return printable;
}

static void add_recorded_line(Sheet *sheet, SheetLine line, int hang, const char *text, size_t len)
{
    if (is_printable_ascii(text, len)) {
        add_wrapped(sheet, line, hang, text, len);
        return;
    }
    g_autofree char *safe = text_safe(text, (gssize)len);
    g_auto(GStrv) parts = g_strsplit(safe, "\t", -1);
    g_autofree char *spaced = g_strjoinv("    ", parts);
    line.key_len = strncmp(spaced, text, line.key_len) == 0 ? line.key_len : 0;
    add_wrapped(sheet, line, hang, spaced, strlen(spaced));
}

static Style diff_style(const char *line)
{
    if (g_str_has_prefix(line, "+++ ") || g_str_has_prefix(line, "--- ") ||
        g_str_has_prefix(line, "*** "))
        return STYLE_BOLD;
    if (*line == '+' || *line == '-')
        return *line == '+' ? STYLE_GOOD : STYLE_REMOVED;
    return *line == '@' ? STYLE_MEMORY : STYLE_PLAIN;
}

typedef struct {
    Style style;
    gboolean as_diff;
    int key_len;
    int hang;
} Manner;

static void add_text(Sheet *sheet, Manner manner, const char *text, size_t len)
{
    const char *end = text + len;
    SheetLine line = {.indent = indent_within(sheet, 0), .key_len = manner.key_len};
    while (text < end && !is_full(sheet)) {
        const char *newline = memchr(text, '\n', end - text);
        size_t part = (newline ? newline : end) - text;
        line.style = manner.as_diff ? diff_style(text) : manner.style;
        part -= newline && part && newline[-1] == '\r';
        line.key_len = MIN((size_t)line.key_len, part);
        add_recorded_line(sheet, line, manner.hang + manner.as_diff, text,
                          sheet->width == SHEET_UNWRAPPED ? part : MIN(part, MAX_SHEET_TEXT_BYTES));
        text = newline ? newline + 1 : end;
        line = (SheetLine){.indent = indent_within(sheet, manner.hang)};
    }
}

void sheet_text(Sheet *sheet, Style style, const char *text)
{
    if (text)
        add_text(sheet, (Manner){.style = style}, text, strlen(text));
}

void sheet_bytes(Sheet *sheet, GBytes *bytes)
{
    if (bytes && g_bytes_get_size(bytes))
        add_text(sheet, (Manner){0}, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

void sheet_diff(Sheet *sheet, const char *diff)
{
    if (diff)
        add_text(sheet, (Manner){.as_diff = TRUE}, diff, strlen(diff));
}

void sheet_field(Sheet *sheet, const char *name, Style style, const char *value)
{
    if (!value)
        return;
    g_autofree char *text = g_strdup_printf("%-*s %s", FIELD_COLUMNS - 1, name, value);
    add_text(sheet, (Manner){style, FALSE, (int)strlen(name), FIELD_COLUMNS}, text, strlen(text));
}

static void open_fold(Sheet *sheet, SheetLine line, const char *heading)
{
    line.indent = indent_within(sheet, 0);
    g_autofree char *safe = text_line(heading, MAX(sheet->width - line.indent, MIN_TEXT_COLUMNS));
    line.key_len = strncmp(safe, heading, line.key_len) == 0 ? line.key_len : 0;
    if (!is_full(sheet))
        add_line(sheet, line, safe, strlen(safe));
    sheet->parent = (int)sheet->lines->len - 1;
    sheet->indent += INDENT;
}

void sheet_open(Sheet *sheet, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *heading = g_strdup_vprintf(format, args);
    va_end(args);
    open_fold(sheet, (SheetLine){.style = STYLE_BOLD}, heading);
}

void sheet_close(Sheet *sheet, gboolean folded)
{
    sheet->indent -= INDENT;
    if (sheet->parent < 0)
        return;
    SheetLine *heading = sheet_line(sheet, sheet->parent);
    heading->held = (int)sheet->lines->len - 1 - sheet->parent;
    heading->folded = folded && heading->held;
    sheet->parent = heading->parent;
}

/* What tells one folded branch from the next. */
static const char *telling_text(const cJSON *value)
{
    static const char *const keys[] = {"role", "name", "type", "path", "function.name"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (json_text(value, keys[i]))
            return json_text(value, keys[i]);
    }
    return "";
}

static void add_branch(Sheet *sheet, GString *text, const cJSON *value)
{
    SheetLine line = {.key_len = (int)text->len};
    if (cJSON_IsString(value))
        g_string_append_printf(text, " \"…\" %zu bytes", strlen(value->valuestring));
    else
        g_string_append_printf(text, cJSON_IsArray(value) ? " [%d] %s" : " {%d} %s",
                               cJSON_GetArraySize(value), telling_text(value));
    open_fold(sheet, line, text->str);
    guint first = sheet->lines->len;
    if (cJSON_IsString(value))
        sheet_text(sheet, STYLE_PLAIN, value->valuestring);
    else
        sheet_json(sheet, value);
    sheet_close(sheet, sheet->lines->len - first > MAX_UNFOLDED_LINES);
}

static void add_leaf(Sheet *sheet, GString *text, const cJSON *value)
{
    Manner manner = {.key_len = (int)text->len, .hang = INDENT};
    g_string_append_c(text, ' ');
    if (cJSON_IsString(value))
        g_string_append_c(g_string_append(g_string_append_c(text, '"'), value->valuestring), '"');
    else
        json_append(text, value);
    add_text(sheet, manner, text->str, text->len);
}

void sheet_json(Sheet *sheet, const cJSON *value)
{
    g_autoptr(GString) text = g_string_new(NULL);
    int position = 0;
    JSON_EACH (child, value) {
        if (child->string)
            g_string_append_c(g_string_assign(text, child->string), ':');
        else
            g_string_printf(text, "%d:", position++);
        gboolean long_text = cJSON_IsString(child) &&
                             (strchr(child->valuestring, '\n') || strlen(child->valuestring) > 400);
        (child->child || long_text ? add_branch : add_leaf)(sheet, text, child);
    }
}

char *sheet_print(const Sheet *sheet)
{
    GString *out = g_string_new(NULL);
    for (int i = 0; i < (int)sheet->lines->len; i++)
        g_string_append_printf(out, "%*s%s\n", sheet_line(sheet, i)->indent, "",
                               sheet_line(sheet, i)->text);
    return g_string_free(out, FALSE);
}
