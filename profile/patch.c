/* A patch is read a line at a time, and each line of stars ends what came before it. */
#include "profile/patch.h"

#include <string.h>

#include "base/pattern.h"

/* A program's name, perhaps after a `cd` to a folder that needs no expansion. */
#define COMMAND_HEAD "\\A(\\s*(?:cd +(?:'[^']*'|\"[^\"$`]*\"|[\\w/.+@-]+) +&& +)?[\\w-]+)"
#define HERE_DOCUMENT "\\A *<<-? *['\"]?(\\w+)['\"]? *\\n"

typedef struct {
    GPtrArray *actions;
    const char *path; /* of the file that the lines are for */
    gboolean adding;
    GString *before;
    GString *after;
} Reader;

static void end_hunk(Reader *reader)
{
    if (reader->path && reader->adding) {
        RecognisedAction *write = recognised_list_add(reader->actions, RECOGNISED_WRITE);
        write->path = g_strdup(reader->path);
        write->text = g_strdup(reader->after->str);
    } else if (reader->path && !g_string_equal(reader->before, reader->after)) {
        RecognisedAction *edit = recognised_list_add(reader->actions, RECOGNISED_EDIT);
        edit->path = g_strdup(reader->path);
        edit->old_text = g_strdup(reader->before->str);
        edit->new_text = g_strdup(reader->after->str);
    }
    g_string_truncate(reader->before, 0);
    g_string_truncate(reader->after, 0);
}

static const char *after_prefix(const char *line, const char *prefix)
{
    return g_str_has_prefix(line, prefix) ? line + strlen(prefix) : NULL;
}

static void read_content(Reader *reader, const char *line)
{
    const char *text = line + (*line != '\0');
    if (*line != '+')
        g_string_append_printf(reader->before, "%s\n", text);
    if (*line != '-')
        g_string_append_printf(reader->after, "%s\n", text);
}

static void read_heading(Reader *reader, const char *line)
{
    const char *added = after_prefix(line, "*** Add File: ");
    const char *moved_to = after_prefix(line, "*** Move to: ");
    const char *deleted = moved_to ? reader->path : after_prefix(line, "*** Delete File: ");
    const char *written = moved_to ? moved_to : added;
    end_hunk(reader);
    if (deleted)
        recognised_list_add(reader->actions, RECOGNISED_DELETE)->path = g_strdup(deleted);
    reader->adding = written != NULL;
    reader->path = written ? written : after_prefix(line, "*** Update File: ");
}

void patch_read(const char *text, GPtrArray *actions)
{
    g_autoptr(GString) before = g_string_new(NULL);
    g_autoptr(GString) after = g_string_new(NULL);
    Reader reader = {.actions = actions, .before = before, .after = after};
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "*** End of File"))
            continue;
        if (g_str_has_prefix(*line, "*** "))
            read_heading(&reader, g_strchomp(*line));
        else if (!g_str_has_prefix(*line, "@@"))
            read_content(&reader, *line);
        else if (!reader.adding)
            end_hunk(&reader);
    }
}

/* The one word or here-document that `rest` is, or NULL. */
static char *read_operand(const char *rest)
{
    g_autofree char *mark = pattern_capture(HERE_DOCUMENT, rest);
    if (!mark) {
        g_auto(GStrv) words = NULL;
        gboolean is_one = g_shell_parse_argv(rest, NULL, &words, NULL) && !words[1];
        return is_one ? g_strdup(words[0]) : NULL;
    }
    g_autofree char *last_line = g_strconcat("\n", mark, "\n", NULL);
    g_autofree char *body = g_strconcat(strchr(rest, '\n'), "\n", NULL);
    const char *end = strstr(body, last_line);
    const char *after = end ? end + strlen(last_line) : NULL;
    return after && !after[strspn(after, " \t\n")] ? g_strndup(body, end - body) : NULL;
}

char *patch_find_in_command(const char *command, const char *program, char **directory)
{
    g_autofree char *head =
        strstr(command, PATCH_BEGIN) ? pattern_capture(COMMAND_HEAD, command) : NULL;
    g_auto(GStrv) words = NULL;
    int count = 0;
    if (!head || !g_shell_parse_argv(head, &count, &words, NULL) ||
        !g_str_equal(words[count - 1], program))
        return NULL;
    *directory = count > 1 ? g_strdup(words[1]) : NULL;
    return read_operand(command + strlen(head));
}
