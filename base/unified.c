/* The lines that both texts start and end with are set aside, and the rest is aligned by its
 * longest common subsequence. A rest that is too large for that is shown as replaced whole. */
#include "base/unified.h"

#include <string.h>

#define USUAL_CONTEXT_LINES 3
#define MAX_TABLE_CELLS (2 << 20)

typedef struct {
    char mark; /* ' ', '-' or '+' */
    GBytes *text;
    guint old_before; /* how many lines of each text come before it */
    guint new_before;
} Line;

typedef struct {
    GPtrArray *old; /* of GBytes, each with its newline */
    GPtrArray *new;
    guint old_at;
    guint new_at;
    GArray *lines;
} Script;

static GPtrArray *split_lines(GBytes *text)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    gsize len = 0;
    const char *data = text ? g_bytes_get_data(text, &len) : NULL;
    for (gsize at = 0; at < len;) {
        const char *newline = memchr(data + at, '\n', len - at);
        gsize end = newline ? (gsize)(newline - data) + 1 : len;
        g_ptr_array_add(lines, g_bytes_new_static(data + at, end - at));
        at = end;
    }
    return lines;
}

static gboolean same(const Script *script, guint old_at, guint new_at)
{
    return g_bytes_equal(script->old->pdata[old_at], script->new->pdata[new_at]);
}

static void take(Script *script, char mark)
{
    GBytes *text =
        mark == '+' ? script->new->pdata[script->new_at] : script->old->pdata[script->old_at];
    Line line = {mark, text, script->old_at, script->new_at};
    g_array_append_val(script->lines, line);
    script->old_at += mark != '+';
    script->new_at += mark != '-';
}

/* Goes on until one text has reached its end. */
static void align(Script *script, guint old_end, guint new_end)
{
    gsize rows = old_end - script->old_at + 1;
    gsize width = new_end - script->new_at + 1;
    if (rows * width > MAX_TABLE_CELLS)
        return;
    /* How many lines are common to what follows each pair of positions. */
    g_autofree guint16 *common = g_new0(guint16, rows * width);
    for (gsize i = rows - 1; i-- > 0;) {
        for (gsize j = width - 1; j-- > 0;) {
            guint16 *cell = &common[i * width + j];
            *cell = same(script, script->old_at + i, script->new_at + j)
                        ? cell[width + 1] + 1
                        : MAX(cell[width], cell[1]);
        }
    }
    for (const guint16 *cell = common; script->old_at < old_end && script->new_at < new_end;) {
        char mark = cell[width] >= cell[1] ? '-' : '+';
        if (same(script, script->old_at, script->new_at))
            mark = ' ';
        take(script, mark);
        cell += (mark != '+' ? width : 0) + (mark != '-');
    }
}

static void compare(Script *script)
{
    guint old_end = script->old->len;
    guint new_end = script->new->len;
    while (script->old_at < MIN(old_end, new_end) && same(script, script->old_at, script->new_at))
        take(script, ' ');
    while (script->old_at < MIN(old_end, new_end) && same(script, old_end - 1, new_end - 1)) {
        old_end--;
        new_end--;
    }
    align(script, old_end, new_end);
    while (script->old_at < old_end)
        take(script, '-');
    while (script->new_at < new_end)
        take(script, '+');
    while (script->old_at < script->old->len)
        take(script, ' ');
}

static void print_hunk(GString *out, const Line *first, const Line *last)
{
    guint old_count = last->old_before + (last->mark != '+') - first->old_before;
    guint new_count = last->new_before + (last->mark != '-') - first->new_before;
    g_string_append_printf(out, "@@ -%u,%u +%u,%u @@\n", first->old_before + (old_count > 0),
                           old_count, first->new_before + (new_count > 0), new_count);
    for (const Line *line = first; line <= last; line++) {
        gsize len = 0;
        const char *text = g_bytes_get_data(line->text, &len);
        g_string_append_len(g_string_append_c(out, line->mark), text, len);
        if (text[len - 1] != '\n')
            g_string_append(out, "\n\\ No newline at end of file\n");
    }
}

static void print_hunks(GString *out, const Line *lines, int count, int context)
{
    for (int at = 0; at < count; at++) {
        if (lines[at].mark == ' ')
            continue;
        int first = MAX(at - context, 0);
        for (int next = at + 1; next < count && next <= at + 2 * context + 1; next++) {
            if (lines[next].mark != ' ')
                at = next;
        }
        print_hunk(out, &lines[first], &lines[MIN(at + context, count - 1)]);
    }
}

static gboolean is_binary(GBytes *text)
{
    gsize len = 0;
    const char *data = text ? g_bytes_get_data(text, &len) : NULL;
    return data && memchr(data, '\0', len);
}

char *unified_diff_with(const char *path, GBytes *before, GBytes *after, int context)
{
    if (is_binary(before) || is_binary(after))
        return NULL;
    g_autoptr(GPtrArray) old = split_lines(before);
    g_autoptr(GPtrArray) new = split_lines(after);
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(Line));
    compare(&(Script){.old = old, .new = new, .lines = lines});
    GString *out = g_string_new(NULL);
    g_string_printf(out, "--- %s\n+++ %s\n", before ? path : "/dev/null",
                    after ? path : "/dev/null");
    print_hunks(out, (const Line *)(void *)lines->data, lines->len, context);
    return g_string_free(out, FALSE);
}

char *unified_diff(const char *path, GBytes *before, GBytes *after)
{
    return unified_diff_with(path, before, after, USUAL_CONTEXT_LINES);
}
