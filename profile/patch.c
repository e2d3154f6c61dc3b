#include "profile/patch.h"

#include <string.h>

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

void patch_read(const char *text, GPtrArray *actions)
{
    g_autoptr(GString) before = g_string_new(NULL);
    g_autoptr(GString) after = g_string_new(NULL);
    Reader reader = {.actions = actions, .before = before, .after = after};
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        const char *added = after_prefix(*line, "*** Add File: ");
        const char *deleted = g_str_has_prefix(*line, "*** Move to: ")
                                  ? reader.path
                                  : after_prefix(*line, "*** Delete File: ");
        if (g_str_has_prefix(*line, "*** ")) {
            end_hunk(&reader);
            if (deleted)
                recognised_list_add(actions, RECOGNISED_DELETE)->path = g_strdup(deleted);
            reader.adding = added != NULL;
            reader.path = added ? added : after_prefix(*line, "*** Update File: ");
        } else if (g_str_has_prefix(*line, "@@") && !reader.adding) {
            end_hunk(&reader);
        } else {
            read_content(&reader, *line);
        }
    }
}
