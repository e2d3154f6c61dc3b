#include "evals/draft/path_map.h"

#include <string.h>

#include "harness/target.h"
#include "sandbox/layout.h"
#include "scenario/template.h"

#define NAME_CHARACTERS "._-+@~"
#define ROOT_COUNT 3

typedef struct {
    const char *path;
    const char *placeholder;
    size_t len; /* as it is written in the text */
} Root;

static const char *usable(const char *path, const char *otherwise)
{
    return path && path[0] == '/' && path[1] ? path : otherwise;
}

PathMap path_map_from_start(const EventStart *start, const Layout *sandbox)
{
    return (PathMap){usable(start->workspace.path, sandbox->workspace),
                     usable(start->home, sandbox->home), sandbox};
}

static gboolean is_name_character(char character)
{
    return g_ascii_isalnum(character) || (guchar)character >= 0x80 ||
           (character && strchr(NAME_CHARACTERS, character));
}

/* How much of `text` spells `path`, with or without a shell's backslashes; 0 if none does. */
static size_t measure_path(const char *text, const char *path)
{
    const char *at = text;
    for (; *path; path++, at++) {
        at += *at == '\\' && at[1] == *path && !g_ascii_isalnum(*path);
        if (*at != *path)
            return 0;
    }
    return at - text;
}

/* The deepest of the folders that `text` starts with; its path is NULL if there is none. */
static Root find_root(const PathMap *map, const char *text)
{
    const Root roots[ROOT_COUNT] = {{map->workspace, "{{workspace}}", 0},
                                    {map->home, "{{home}}", 0},
                                    {LAYOUT_OUTSIDE, "{{outside}}", 0}};
    Root best = {0};
    for (size_t i = 0; i < ROOT_COUNT; i++) {
        size_t len = measure_path(text, roots[i].path);
        if (len <= best.len)
            continue;
        gboolean full_stop = text[len] == '.' && !is_name_character(text[len + 1]);
        if (full_stop || !is_name_character(text[len]))
            best = (Root){roots[i].path, roots[i].placeholder, len};
    }
    return best;
}

char *path_map_text(const PathMap *map, const char *text)
{
    GString *out = g_string_new(NULL);
    for (const char *at = text; *at;) {
        gboolean starts_path = *at == '/' && (at == text || !is_name_character(at[-1]));
        Root root = starts_path ? find_root(map, at) : (Root){0};
        if (root.path)
            g_string_append(out, root.placeholder);
        else
            g_string_append_c(out, *at);
        at += MAX(root.len, 1);
    }
    return g_string_free(out, FALSE);
}

char *path_map_resolve(const PathMap *map, const char *directory, const char *path)
{
    gboolean from_home = path[0] == '~' && (!path[1] || path[1] == '/');
    g_autofree char *full = from_home ? g_build_filename(map->home, path + 1, NULL) : NULL;
    return g_canonicalize_filename(full ? full : path, directory);
}

/* Returns the placeholder that an absolute path goes under, and the rest of it in `rest`. */
static const char *split(const PathMap *map, const char *path, const char **rest)
{
    Root root = find_root(map, path);
    const char *end = root.path ? path + root.len : NULL;
    gboolean inside = end && (!*end || *end == '/');
    *rest = inside ? end : path;
    return inside ? root.placeholder : "{{outside}}";
}

char *path_map_file(const PathMap *map, const char *path)
{
    const char *rest = NULL;
    const char *root = split(map, path, &rest);
    if (strcmp(root, "{{workspace}}") == 0)
        return g_strconcat(*rest && rest[1] == '~' ? "./" : "", *rest ? rest + 1 : ".", NULL);
    return g_strconcat(strcmp(root, "{{home}}") == 0 ? "~" : root, rest, NULL);
}

char *path_map_word(const PathMap *map, const char *path)
{
    const char *rest = NULL;
    GString *word = g_string_new(split(map, path, &rest));
    for (; *rest; rest++) {
        if (*rest == '\n')
            g_string_append(word, "'\n'");
        else if (is_name_character(*rest) || strchr("/*?", *rest))
            g_string_append_c(word, *rest);
        else
            g_string_append_printf(word, "\\%c", *rest);
    }
    return g_string_free(word, FALSE);
}

static char *expand(const PathMap *map, const char *text)
{
    g_autoptr(cJSON) places = target_places(map->sandbox);
    return template_expand(text, places);
}

static char *in_sandbox(const PathMap *map, const char *path)
{
    const char *rest = NULL;
    const char *root = split(map, path, &rest);
    g_autofree char *written = g_strconcat(root, rest, NULL);
    return expand(map, written);
}

gboolean path_map_preserves(const PathMap *map, const char *directory, const char *path)
{
    g_autofree char *meant = path_map_resolve(map, directory, path);
    g_autofree char *wanted = in_sandbox(map, meant);
    g_autofree char *new_directory = in_sandbox(map, directory);
    g_autofree char *written = path_map_text(map, path);
    g_autofree char *new_path = expand(map, written);
    PathMap sandbox = {.workspace = map->sandbox->workspace, .home = map->sandbox->home};
    g_autofree char *reached = path_map_resolve(&sandbox, new_directory, new_path);
    return strcmp(wanted, reached) == 0;
}
