#include "policy/layers.h"

#include "base/array.h"
#include "base/document.h"
#include "base/pattern.h"
#include "policy/folders.h"
#include "policy/toml.h"
#include "scenario/template.h"

static cJSON *parse_commented_json(const char *text)
{
    g_autoptr(GRegex) noise = g_regex_new(
        "(\"(?:[^\"\\\\]++|\\\\.)*+\")|//[^\n]*|/\\*.*?\\*/|,(?=(?:\\s|//[^\n]*+)*+[]}])",
        G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    g_autofree char *plain = g_regex_replace(noise, text, -1, 0, "\\1", 0, NULL);
    return plain ? json_parse(plain, strlen(plain)) : NULL;
}

/* A quoted value may span lines, and a bare one ends at a comment. */
static cJSON *parse_dotenv(const char *text)
{
    g_autoptr(GRegex) line =
        g_regex_new("(*ANYCRLF)^(?:\xef\xbb\xbf)?[ \t]*(?:export[ \t]+)?([\\w.-]+)[ \t]*[=:][ \t]*"
                    "(?|\"([^\"]*)\"|'([^']*)'|`([^`]*)`|([^#\r\n]*))",
                    G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    cJSON *variables = cJSON_CreateObject();
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(line, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_autofree char *value = g_match_info_fetch(match, 2);
        json_set_text(variables, name, g_strchomp(value));
    }
    return variables;
}

cJSON *layers_read(const char *source)
{
    if (pattern_match("\\A\\s*\\{", source))
        return parse_commented_json(source);
    if (pattern_match("\\A[\\w.\"-]+\\s*=", source))
        return toml_parse(source);
    g_autoptr(GBytes) file = document_read_file(source, NULL);
    const char *text = file ? g_bytes_get_data(file, NULL) : NULL;
    if (!text)
        return NULL;
    if (g_str_has_suffix(source, ".env"))
        return parse_dotenv(text);
    return g_str_has_suffix(source, ".toml") ? toml_parse(text) : parse_commented_json(text);
}

void layers_add(cJSON *config, const char *source)
{
    g_autoptr(cJSON) layer = source && *source ? layers_read(source) : NULL;
    if (cJSON_IsObject(layer))
        json_merge(config, layer);
}

/* Only the profile's own part of the path is a pattern. */
static void add_glob(cJSON *config, const char *written, const cJSON *values)
{
    size_t fixed_len = strcspn(written, "*");
    g_autofree char *fixed = g_strndup(written, fixed_len);
    g_autofree char *start = template_expand_path(fixed, values);
    g_auto(GStrv) paths = folders_find(start, written + fixed_len, FALSE);
    for (char **path = paths; *path; path++)
        layers_add(config, *path);
}

static char *find_nearest(const char *start, char **names)
{
    g_auto(GStrv) folders = folders_upward(start, NULL);
    for (char **folder = folders; *folder; folder++) {
        for (char **name = names; *name; name++) {
            g_autofree char *path = g_build_filename(*folder, *name, NULL);
            if (!g_path_is_absolute(*name) && g_file_test(path, G_FILE_TEST_EXISTS))
                return g_steal_pointer(&path);
        }
    }
    for (char **name = names; *name; name++) {
        if (g_path_is_absolute(*name) && g_file_test(*name, G_FILE_TEST_EXISTS))
            return g_strdup(*name);
    }
    return NULL;
}

void layers_add_files(cJSON *config, const ConfigLayer *layer, const cJSON *values)
{
    if (layer->kind == CONFIG_LAYER_FILES) {
        ARRAY_EACH (const char, file, layer->files)
            add_glob(config, file, values);
        return;
    }
    g_auto(GStrv) names = g_new0(char *, layer->files->len + 1);
    for (guint i = 0; i < layer->files->len; i++)
        names[i] = template_expand(layer->files->pdata[i], values);
    const char *workspace = json_text(values, "workspace");
    if (layer->kind == CONFIG_LAYER_NEAREST) {
        g_autofree char *path = find_nearest(workspace, names);
        layers_add(config, path);
        return;
    }
    g_auto(GStrv) folders = folders_upward(workspace, json_text(values, "repository"));
    for (guint at = g_strv_length(folders); at-- > 0;) {
        for (char **name = names; *name; name++) {
            g_autofree char *path = g_build_filename(folders[at], *name, NULL);
            layers_add(config, path);
        }
    }
}
