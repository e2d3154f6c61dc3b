#include "report/page.h"

#include <string.h>

#include "base/text.h"

static const char *const style_codes[] = {
    [PAGE_BOLD] = "1",   [PAGE_DIM] = "2",     [PAGE_RED] = "1;31",
    [PAGE_GREEN] = "32", [PAGE_YELLOW] = "33",
};

Page page_start(gboolean colour)
{
    return (Page){.text = g_string_new(NULL), .colour = colour};
}

char *page_finish(Page *page)
{
    return g_string_free(g_steal_pointer(&page->text), FALSE);
}

/* Blanks are held back until text follows, so no line ends in any. */
static void append(Page *page, PageStyle style, const char *safe)
{
    if (!*safe)
        return;
    g_string_append_printf(page->text, "%*s", page->blanks, "");
    page->blanks = 0;
    if (page->colour && style != PAGE_PLAIN)
        g_string_append_printf(page->text, "\x1b[%sm%s\x1b[0m", style_codes[style], safe);
    else
        g_string_append(page->text, safe);
    page->column += text_width(safe);
}

void page_put(Page *page, PageStyle style, int width, const char *text)
{
    g_autofree char *line = text_line(text, MAX(0, MIN(width, PAGE_COLUMNS - page->column)));
    append(page, style, line);
}

void page_put_whole(Page *page, PageStyle style, const char *text)
{
    g_autofree char *safe = text_safe(text, -1);
    g_autoptr(GString) line = g_string_new(safe);
    g_string_replace(line, "\n", "\\n", 0);
    append(page, style, line->str);
}

void page_tab(Page *page, int column)
{
    int blanks = MAX(column - page->column, page->column ? 1 : 0);
    page->blanks += blanks;
    page->column += blanks;
}

void page_end_line(Page *page)
{
    g_string_append_c(page->text, '\n');
    page->column = 0;
    page->blanks = 0;
}

/* A break may have brought to the start of a line what is safe only within one. */
static void append_wrapped(Page *page, PageStyle style, const GString *line)
{
    g_autofree char *safe = text_safe(line->str, -1);
    append(page, style, safe);
    page_end_line(page);
}

/* A short rule such as Bash(git push:*) is one word, so that it can be searched for. */
#define WORD_PATTERN "\\w+\\([^()\\t\\n]{1,40}\\)[^ \\t\\n]*|[^ \\t\\n]+"

/* A word that no line could hold, such as a path, runs over, so that it can be copied whole. */
void page_wrap(Page *page, PageStyle style, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *safe = text_safe(text, -1);
    g_autoptr(GRegex) regex = g_regex_new(WORD_PATTERN, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int indent = page->column;
    g_autoptr(GString) line = g_string_new(NULL);
    for (g_regex_match(regex, safe, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *word = g_match_info_fetch(match, 0);
        if (line->len && indent + text_width(line->str) + 1 + text_width(word) > PAGE_COLUMNS) {
            append_wrapped(page, style, line);
            page_tab(page, indent);
            g_string_truncate(line, 0);
        }
        g_string_append_printf(line, "%s%s", line->len ? " " : "", word);
    }
    append_wrapped(page, style, line);
}

void page_gap(Page *page)
{
    if (page->text->len && !g_str_has_suffix(page->text->str, "\n\n"))
        page_end_line(page);
}

const char *page_plural(guint count)
{
    return count == 1 ? "" : "s";
}
