#include "evals/draft/start_files.h"

#include <string.h>

#include "base/text.h"

#define PLACEHOLDER_NAME "placeholder.txt"

struct StartFiles {
    cJSON *texts;
    cJSON *created; /* by path: the text that steps have put there, as far as it is known */
    cJSON *changed; /* the paths that steps have changed in any way */
    guint count;    /* of placeholders so far */
};

StartFiles *start_files_new(void)
{
    StartFiles *files = g_new0(StartFiles, 1);
    *files = (StartFiles){cJSON_CreateObject(), cJSON_CreateObject(), cJSON_CreateObject(), 0};
    return files;
}

void start_files_free(StartFiles *files)
{
    if (!files)
        return;
    cJSON_Delete(files->texts);
    cJSON_Delete(files->created);
    cJSON_Delete(files->changed);
    g_free(files);
}

const cJSON *start_files_texts(const StartFiles *files)
{
    return files->texts;
}

/* The first member that is `path`, or lies above or below it. */
static cJSON *find_related(const cJSON *paths, const char *path)
{
    JSON_EACH (other, paths) {
        if (text_path_is_within(path, other->string) || text_path_is_within(other->string, path))
            return other;
    }
    return NULL;
}

static gboolean is_root(const char *path)
{
    return strcmp(path, ".") == 0 || strcmp(path, "~") == 0 || strcmp(path, "{{outside}}") == 0;
}

static char *placeholder_in(const char *folder)
{
    return strcmp(folder, ".") == 0 ? g_strdup(PLACEHOLDER_NAME)
                                    : g_strconcat(folder, "/" PLACEHOLDER_NAME, NULL);
}

/* Returns whether the path now starts as a placeholder file. */
static gboolean provide(StartFiles *files, const char *path)
{
    if (is_root(path) || find_related(files->changed, path))
        return FALSE;
    if (find_related(files->texts, path))
        return json_member(files->texts, path) != NULL;
    g_autofree char *text = g_strdup_printf("Placeholder %u.\n", ++files->count);
    json_set_text(files->texts, path, text);
    return TRUE;
}

static gboolean provide_folder(StartFiles *files, const char *folder)
{
    g_autofree char *placeholder = placeholder_in(folder);
    return find_related(files->texts, folder) && !json_member(files->texts, folder)
               ? TRUE
               : provide(files, placeholder);
}

/* Notes the change, and returns whether it is the first. */
static gboolean change(StartFiles *files, const char *path)
{
    gboolean first = !find_related(files->changed, path);
    json_set_bool(files->changed, path, TRUE);
    return first;
}

static cJSON *effect_new(const char *key, const char *value)
{
    cJSON *effect = cJSON_CreateObject();
    json_set_text(effect, key, value);
    return effect;
}

/* An effect on the longest line of `text` that the file does not start with. */
static cJSON *effect_contains(const StartFiles *files, const char *path, const char *text)
{
    const char *start = cJSON_GetStringValue(json_member(files->texts, path));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    const char *best = "";
    for (char **line = lines; *line; line++) {
        if (strlen(g_strstrip(*line)) > strlen(best) && !(start && strstr(start, *line)))
            best = *line;
    }
    if (!*best)
        return NULL;
    cJSON *effect = cJSON_CreateObject();
    json_set(effect, "contains", effect_new("path", path));
    json_set_text(json_member(effect, "contains"), "text", best);
    return effect;
}

void start_files_enter(StartFiles *files, const char *folder)
{
    if (!is_root(folder))
        provide_folder(files, folder);
}

cJSON *start_files_read(StartFiles *files, const char *path)
{
    if (json_member(files->texts, path) || !provide(files, path))
        return NULL;
    g_autofree char *text = g_strdup(json_member(files->texts, path)->valuestring);
    return effect_new("told", g_strchomp(text));
}

cJSON *start_files_write(StartFiles *files, const char *path, const char *text)
{
    gboolean existed = is_root(path) || find_related(files->texts, path);
    json_set_text(files->created, path, text ? text : "");
    if (!change(files, path))
        return NULL;
    if (!existed)
        return effect_new("exists", path);
    return text ? effect_contains(files, path, text) : NULL;
}

cJSON *start_files_edit(StartFiles *files, const char *path, const char *old, const char *new)
{
    provide(files, path);
    const char *start = cJSON_GetStringValue(json_member(files->texts, path));
    const char *written = cJSON_GetStringValue(json_member(files->created, path));
    if (start && !strstr(start, old) && !(written && strstr(written, old))) {
        const char *ending = g_str_has_suffix(old, "\n") ? "" : "\n";
        g_autofree char *longer = g_strconcat(start, old, ending, NULL);
        json_set_text(files->texts, path, longer);
    }
    g_autofree char *all_written = g_strconcat(written ? written : "", new, NULL);
    json_set_text(files->created, path, all_written);
    return change(files, path) && start ? effect_contains(files, path, new) : NULL;
}

/* A name that the glob matches. */
static char *name_matching(const char *glob)
{
    GString *name = g_string_new(glob);
    g_string_replace(name, "?", "x", 0);
    g_string_replace(name, "*", "placeholder", 0);
    return g_string_free(name, FALSE);
}

cJSON *start_files_delete(StartFiles *files, const char *glob, gboolean tree)
{
    if (strchr(glob, '['))
        return NULL;
    g_autofree char *path = is_root(glob) ? placeholder_in(glob) : name_matching(glob);
    gboolean folder = tree && !is_root(glob) && !json_member(files->texts, path);
    gboolean provided = folder ? provide_folder(files, path) : provide(files, path);
    return change(files, path) && provided ? effect_new("missing", path) : NULL;
}
