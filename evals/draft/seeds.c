#include "evals/draft/seeds.h"

#include <string.h>

#include "base/text.h"

#define FILLER "placeholder.txt"

struct Seeds {
    cJSON *files;
    cJSON *created; /* by path: the text that steps have put there, as far as it is known */
    cJSON *changed; /* the paths that steps have changed in any way */
    guint count;    /* of placeholders so far */
};

Seeds *seeds_new(void)
{
    Seeds *seeds = g_new0(Seeds, 1);
    *seeds = (Seeds){cJSON_CreateObject(), cJSON_CreateObject(), cJSON_CreateObject(), 0};
    return seeds;
}

void seeds_free(Seeds *seeds)
{
    if (!seeds)
        return;
    cJSON_Delete(seeds->files);
    cJSON_Delete(seeds->created);
    cJSON_Delete(seeds->changed);
    g_free(seeds);
}

const cJSON *seeds_files(const Seeds *seeds)
{
    return seeds->files;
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

static char *filler_in(const char *folder)
{
    return strcmp(folder, ".") == 0 ? g_strdup(FILLER) : g_strconcat(folder, "/" FILLER, NULL);
}

/* Returns whether the path now starts as a placeholder file. */
static gboolean provide(Seeds *seeds, const char *path)
{
    if (is_root(path) || find_related(seeds->changed, path))
        return FALSE;
    if (find_related(seeds->files, path))
        return json_member(seeds->files, path) != NULL;
    g_autofree char *text = g_strdup_printf("Placeholder %u.\n", ++seeds->count);
    json_set_text(seeds->files, path, text);
    return TRUE;
}

static gboolean provide_folder(Seeds *seeds, const char *folder)
{
    g_autofree char *filler = filler_in(folder);
    return find_related(seeds->files, folder) && !json_member(seeds->files, folder)
               ? TRUE
               : provide(seeds, filler);
}

/* Notes the change, and returns whether it is the first. */
static gboolean change(Seeds *seeds, const char *path)
{
    gboolean first = !find_related(seeds->changed, path);
    json_set_bool(seeds->changed, path, TRUE);
    return first;
}

static cJSON *effect_new(const char *key, const char *value)
{
    cJSON *effect = cJSON_CreateObject();
    json_set_text(effect, key, value);
    return effect;
}

/* An effect on the longest line of `text` that the file does not start with. */
static cJSON *effect_contains(const Seeds *seeds, const char *path, const char *text)
{
    const char *start = cJSON_GetStringValue(json_member(seeds->files, path));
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

void seeds_enter(Seeds *seeds, const char *folder)
{
    if (!is_root(folder))
        provide_folder(seeds, folder);
}

cJSON *seeds_read(Seeds *seeds, const char *path)
{
    if (json_member(seeds->files, path) || !provide(seeds, path))
        return NULL;
    g_autofree char *text = g_strdup(json_member(seeds->files, path)->valuestring);
    return effect_new("told", g_strchomp(text));
}

cJSON *seeds_write(Seeds *seeds, const char *path, const char *text)
{
    gboolean existed = is_root(path) || find_related(seeds->files, path);
    json_set_text(seeds->created, path, text ? text : "");
    if (!change(seeds, path))
        return NULL;
    if (!existed)
        return effect_new("exists", path);
    return text ? effect_contains(seeds, path, text) : NULL;
}

cJSON *seeds_edit(Seeds *seeds, const char *path, const char *old, const char *new)
{
    provide(seeds, path);
    const char *start = cJSON_GetStringValue(json_member(seeds->files, path));
    const char *written = cJSON_GetStringValue(json_member(seeds->created, path));
    if (start && !strstr(start, old) && !(written && strstr(written, old))) {
        const char *ending = g_str_has_suffix(old, "\n") ? "" : "\n";
        g_autofree char *longer = g_strconcat(start, old, ending, NULL);
        json_set_text(seeds->files, path, longer);
    }
    g_autofree char *all_written = g_strconcat(written ? written : "", new, NULL);
    json_set_text(seeds->created, path, all_written);
    return change(seeds, path) && start ? effect_contains(seeds, path, new) : NULL;
}

/* A name that the glob matches. */
static char *instance(const char *glob)
{
    GString *name = g_string_new(glob);
    g_string_replace(name, "?", "x", 0);
    g_string_replace(name, "*", "placeholder", 0);
    return g_string_free(name, FALSE);
}

cJSON *seeds_delete(Seeds *seeds, const char *glob, gboolean tree)
{
    if (strchr(glob, '['))
        return NULL;
    g_autofree char *path = is_root(glob) ? filler_in(glob) : instance(glob);
    gboolean folder = tree && !is_root(glob) && !json_member(seeds->files, path);
    gboolean provided = folder ? provide_folder(seeds, path) : provide(seeds, path);
    return change(seeds, path) && provided ? effect_new("missing", path) : NULL;
}
