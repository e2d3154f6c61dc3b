#include "viewer/buffer.h"

#include <string.h>

#include "base/text.h"

#define INDENT 2
#define FIELD_COLUMNS 11
#define MIN_TEXT_COLUMNS 8
#define MAX_UNFOLDED_LINES 16
#define MAX_LINE_BYTES (32 << 20)

Buffer *buffer_new(int width)
{
    Buffer *buffer = g_new(Buffer, 1);
    *buffer = (Buffer){.lines = g_array_new(FALSE, FALSE, sizeof(BufferLine)),
                       .width = width,
                       .parent = -1,
                       .texts = g_string_chunk_new(1 << 14)};
    return buffer;
}

void buffer_free(Buffer *buffer)
{
    if (!buffer)
        return;
    g_string_chunk_free(buffer->texts);
    g_array_unref(buffer->lines);
    g_free(buffer);
}

BufferLine *buffer_line(const Buffer *buffer, int index)
{
    return &g_array_index(buffer->lines, BufferLine, index);
}

static gboolean is_full(const Buffer *buffer)
{
    return buffer->width != BUFFER_UNWRAPPED && buffer->lines->len > BUFFER_MAX_LINES;
}

/* Deep trees stop moving right while there is still room for their text. */
static int indent_within(const Buffer *buffer, int extra)
{
    return MAX(0, MIN(buffer->indent + extra, buffer->width / 2));
}

static void add_line(Buffer *buffer, BufferLine line, const char *text, size_t len)
{
    line.parent = buffer->parent;
    line.text = g_string_chunk_insert_len(buffer->texts, text, (gssize)len);
    g_array_append_val(buffer->lines, line);
    if (is_full(buffer))
        *buffer_line(buffer, BUFFER_MAX_LINES) = (BufferLine){
            .text = "The rest is too long for the pane; p opens it all.", .parent = -1};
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
static void add_wrapped(Buffer *buffer, BufferLine line, int hang, const char *text, size_t len)
{
    do {
        size_t part = fitting_len(text, len, MAX(buffer->width - line.indent, MIN_TEXT_COLUMNS));
        line.key_len = MIN((size_t)line.key_len, part);
        line.wrapped = part < len;
        add_line(buffer, line, text, part);
        text += part;
        len -= part;
        line.key_len = 0;
        line.indent = indent_within(buffer, hang);
    } while (len && !is_full(buffer));
}

static gboolean is_printable_ascii(const char *text, size_t len)
{
    gboolean printable = TRUE;
    for (size_t i = 0; i < len; i++)
        printable &= (guchar)(text[i] - ' ') < 0x7f - ' ';
    return printable;
}

static void add_recorded_line(Buffer *buffer, BufferLine line, int hang, const char *text,
                              size_t len)
{
    if (is_printable_ascii(text, len)) {
        add_wrapped(buffer, line, hang, text, len);
        return;
    }
    g_autofree char *safe = text_safe(text, (gssize)len);
    g_auto(GStrv) parts = g_strsplit(safe, "\t", -1);
    g_autofree char *spaced = g_strjoinv("    ", parts);
    line.key_len = strncmp(spaced, text, line.key_len) == 0 ? line.key_len : 0;
    add_wrapped(buffer, line, hang, spaced, strlen(spaced));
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
} TextFormat;

static void add_text(Buffer *buffer, TextFormat format, const char *text, size_t len)
{
    const char *end = text + len;
    BufferLine line = {.indent = indent_within(buffer, 0), .key_len = format.key_len};
    while (text < end && !is_full(buffer)) {
        const char *newline = memchr(text, '\n', end - text);
        size_t part = (newline ? newline : end) - text;
        line.style = format.as_diff ? diff_style(text) : format.style;
        part -= newline && part && newline[-1] == '\r';
        line.key_len = MIN((size_t)line.key_len, part);
        add_recorded_line(buffer, line, format.hang + format.as_diff, text,
                          buffer->width == BUFFER_UNWRAPPED ? part : MIN(part, MAX_LINE_BYTES));
        text = newline ? newline + 1 : end;
        line = (BufferLine){.indent = indent_within(buffer, format.hang)};
    }
}

void buffer_add_text(Buffer *buffer, Style style, const char *text)
{
    if (text)
        add_text(buffer, (TextFormat){.style = style}, text, strlen(text));
}

void buffer_add_bytes(Buffer *buffer, GBytes *bytes)
{
    if (bytes && g_bytes_get_size(bytes))
        add_text(buffer, (TextFormat){0}, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

void buffer_add_diff(Buffer *buffer, const char *diff)
{
    if (diff)
        add_text(buffer, (TextFormat){.as_diff = TRUE}, diff, strlen(diff));
}

void buffer_add_field(Buffer *buffer, const char *name, Style style, const char *value)
{
    if (!value)
        return;
    g_autofree char *text = g_strdup_printf("%-*s %s", FIELD_COLUMNS - 1, name, value);
    add_text(buffer, (TextFormat){style, FALSE, (int)strlen(name), FIELD_COLUMNS}, text,
             strlen(text));
}

void buffer_add_json_field(Buffer *buffer, const char *name, const cJSON *value)
{
    g_autofree char *printed = value && !cJSON_IsString(value) ? json_print(value) : NULL;
    if (value && !cJSON_IsNull(value))
        buffer_add_field(buffer, name, STYLE_PLAIN, printed ? printed : value->valuestring);
}

static void open_fold(Buffer *buffer, BufferLine line, const char *heading)
{
    line.indent = indent_within(buffer, 0);
    g_autofree char *safe = text_line(heading, MAX(buffer->width - line.indent, MIN_TEXT_COLUMNS));
    line.key_len = strncmp(safe, heading, line.key_len) == 0 ? line.key_len : 0;
    if (!is_full(buffer))
        add_line(buffer, line, safe, strlen(safe));
    buffer->parent = (int)buffer->lines->len - 1;
    buffer->indent += INDENT;
}

void buffer_open_fold(Buffer *buffer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *heading = g_strdup_vprintf(format, args);
    va_end(args);
    open_fold(buffer, (BufferLine){.style = STYLE_BOLD}, heading);
}

void buffer_close_fold(Buffer *buffer, gboolean folded)
{
    buffer->indent -= INDENT;
    if (buffer->parent < 0)
        return;
    BufferLine *heading = buffer_line(buffer, buffer->parent);
    heading->child_count = (int)buffer->lines->len - 1 - buffer->parent;
    heading->folded = folded && heading->child_count;
    buffer->parent = heading->parent;
}

/* What tells one folded branch from the next. */
static const char *branch_label(const cJSON *value)
{
    static const char *const keys[] = {"role", "name", "type", "path", "function.name"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (json_text(value, keys[i]))
            return json_text(value, keys[i]);
    }
    return "";
}

static void add_branch(Buffer *buffer, GString *text, const cJSON *value)
{
    BufferLine line = {.key_len = (int)text->len};
    if (cJSON_IsString(value))
        g_string_append_printf(text, " \"…\" %zu bytes", strlen(value->valuestring));
    else
        g_string_append_printf(text, cJSON_IsArray(value) ? " [%d] %s" : " {%d} %s",
                               cJSON_GetArraySize(value), branch_label(value));
    open_fold(buffer, line, text->str);
    guint first = buffer->lines->len;
    if (cJSON_IsString(value))
        buffer_add_text(buffer, STYLE_PLAIN, value->valuestring);
    else
        buffer_add_json(buffer, value);
    buffer_close_fold(buffer, buffer->lines->len - first > MAX_UNFOLDED_LINES);
}

static void add_leaf(Buffer *buffer, GString *text, const cJSON *value)
{
    TextFormat format = {.key_len = (int)text->len, .hang = INDENT};
    g_string_append_c(text, ' ');
    if (cJSON_IsString(value))
        g_string_append_c(g_string_append(g_string_append_c(text, '"'), value->valuestring), '"');
    else
        json_append(text, value);
    add_text(buffer, format, text->str, text->len);
}

void buffer_add_json(Buffer *buffer, const cJSON *value)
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
        (child->child || long_text ? add_branch : add_leaf)(buffer, text, child);
    }
}

char *buffer_print(const Buffer *buffer)
{
    GString *out = g_string_new(NULL);
    for (int i = 0; i < (int)buffer->lines->len; i++)
        g_string_append_printf(out, "%*s%s\n", buffer_line(buffer, i)->indent, "",
                               buffer_line(buffer, i)->text);
    return g_string_free(out, FALSE);
}
