#include "profile/patch.h"

#include <string.h>

typedef struct {
    cJSON *actions;
    const char *path; /* of the file that the lines are for */
    gboolean adding;
    GString *before;
    GString *after;
} Reader;

static cJSON *add_action(Reader *reader, const char *action, const char *path)
{
    cJSON *values = json_push_object(reader->actions);
    json_set_text(values, "action", action);
    json_set_text(values, "path", path);
    return values;
}

static void end_hunk(Reader *reader)
{
    if (reader->path && reader->adding) {
        json_set_text(add_action(reader, "write", reader->path), "text", reader->after->str);
    } else if (reader->path && !g_string_equal(reader->before, reader->after)) {
        cJSON *values = add_action(reader, "edit", reader->path);
        json_set_text(values, "old", reader->before->str);
        json_set_text(values, "new", reader->after->str);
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

void patch_read(const char *text, cJSON *actions)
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
                add_action(&reader, "delete", deleted);
            reader.adding = added != NULL;
            reader.path = added ? added : after_prefix(*line, "*** Update File: ");
        } else if (g_str_has_prefix(*line, "@@") && !reader.adding) {
            end_hunk(&reader);
        } else {
            read_content(&reader, *line);
        }
    }
}
