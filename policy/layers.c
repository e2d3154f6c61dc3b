#include "policy/layers.h"

#include "base/array.h"
#include "base/document.h"
#include "base/pattern.h"
#include "policy/config_file.h"

ConfigFormat layers_format_of(const char *path)
{
    ConfigFormat format = config_format_of(path);
    return format == CONFIG_NONE ? CONFIG_JSONC : format;
}

cJSON *layers_parse(const char *text, ConfigFormat format)
{
    g_autoptr(ConfigFile) file = config_file_parse("", text, strlen(text), format, NULL);
    return file ? json_copy(file->root) : NULL;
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

/* On a command line, a value that is no TOML is text without its quotes. */
static cJSON *parse_assignment(const char *assignment)
{
    cJSON *parsed = layers_parse(assignment, CONFIG_TOML);
    if (parsed)
        return parsed;
    const char *value = strchr(assignment, '=') + 1;
    g_autoptr(GString) quoted = g_string_new_len(assignment, value - assignment);
    g_autofree char *text = g_strstrip(g_strdup(value));
    json_append_text(quoted, text, strlen(text));
    return layers_parse(quoted->str, CONFIG_TOML);
}

cJSON *layers_read(const char *source)
{
    if (pattern_match("\\A\\s*\\{", source))
        return layers_parse(source, CONFIG_JSONC);
    if (pattern_match("\\A[\\w.\"-]+\\s*=", source))
        return parse_assignment(source);
    gboolean is_regular = g_file_test(source, G_FILE_TEST_IS_REGULAR);
    g_autoptr(GBytes) file = is_regular ? document_read_file(source, NULL) : NULL;
    const char *text = file ? g_bytes_get_data(file, NULL) : NULL;
    if (!text)
        return NULL;
    if (g_str_has_suffix(source, ".env"))
        return parse_dotenv(text);
    return layers_parse(text, layers_format_of(source));
}

void layers_add(cJSON *config, const char *source)
{
    g_autoptr(cJSON) layer = source && *source ? layers_read(source) : NULL;
    if (cJSON_IsObject(layer))
        json_merge(config, layer);
}

void layers_add_files(cJSON *config, const ConfigLayer *layer, const Search *search,
                      const cJSON *values)
{
    g_autoptr(GPtrArray) files = search_find(search, layer->files, layer->search, values);
    ARRAY_EACH (const Location, file, files)
        layers_add(config, file->path);
}
