#include "recorder/record/settings.h"

#include "base/document.h"
#include "harness/signs.h"
#include "recorder/record/toml.h"
#include "scenario/template.h"

/* The value of `option` if the word at `*at` is that option. Moves `*at` to the value. */
static const char *take_option(char *const *argv, int *at, const char *option)
{
    const char *word = argv[*at];
    if (!g_str_has_prefix(word, option))
        return NULL;
    const char *rest = word + strlen(option);
    if (*rest)
        return *rest == '=' ? rest + 1 : NULL;
    const char *next = argv[*at + 1];
    return next && *next != '-' ? argv[++*at] : word;
}

static gboolean has_options_left(char *const *argv, int at)
{
    return argv[at] && strcmp(argv[at], "--") != 0;
}

int settings_find_option(char *const *argv, const char *option, const char **value)
{
    int found = 0;
    *value = NULL;
    for (int at = 1; has_options_left(argv, at); at++) {
        const char *given = take_option(argv, &at, option);
        if (given) {
            *value = given;
            found = at;
        }
    }
    return found;
}

static cJSON *parse_commented_json(const char *text)
{
    g_autoptr(GRegex) noise = g_regex_new(
        "(\"(?:[^\"\\\\]++|\\\\.)*+\")|//[^\n]*|/\\*.*?\\*/|,(?=(?:\\s|//[^\n]*+)*+[]}])",
        G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    g_autofree char *plain = g_regex_replace(noise, text, -1, 0, "\\1", 0, NULL);
    return plain ? json_parse(plain, strlen(plain)) : NULL;
}

cJSON *settings_read(const char *source)
{
    if (signs_match("\\A\\s*\\{", source))
        return parse_commented_json(source);
    if (signs_match("\\A[\\w.\"-]+\\s*=", source))
        return toml_parse(source);
    g_autoptr(GBytes) file = document_read_file(source, NULL);
    const char *text = file ? g_bytes_get_data(file, NULL) : NULL;
    if (!text)
        return NULL;
    return signs_match("\\.(toml|env)\\z", source) ? toml_parse(text) : parse_commented_json(text);
}

static void lay_over(cJSON *config, const char *source)
{
    g_autoptr(cJSON) layer = source && *source ? settings_read(source) : NULL;
    if (cJSON_IsObject(layer))
        json_merge(config, layer);
}

/* Later layers win. A layer is an option, a $VARIABLE or a file. */
static cJSON *load_config(const cJSON *layers, char *const *argv, const cJSON *values)
{
    cJSON *config = cJSON_CreateObject();
    JSON_EACH (layer, layers) {
        const char *name = layer->valuestring;
        g_autofree char *path = template_expand_path(name, values);
        if (*name != '-')
            lay_over(config, *name == '$' ? g_getenv(name + 1) : path);
        for (int at = 1; *name == '-' && has_options_left(argv, at); at++)
            lay_over(config, take_option(argv, &at, name));
    }
    return config;
}

static char *text_of(const cJSON *value)
{
    if (!value || cJSON_IsNull(value))
        return NULL;
    return cJSON_IsString(value) ? g_strdup(value->valuestring) : json_print(value);
}

/* `source` is an option, a +word, a $VARIABLE, a config's name and a dotted path, or =TEXT. */
static char *read_source(const char *source, char *const *argv, const cJSON *configs)
{
    const char *value = NULL;
    if (*source == '-')
        settings_find_option(argv, source, &value);
    else if (*source == '+')
        value = g_strv_contains((const char *const *)argv, source + 1) ? source + 1 : NULL;
    else if (*source == '$')
        value = g_getenv(source + 1);
    else if (*source == '=')
        value = source + 1;
    else
        return text_of(json_get(configs, source));
    return g_strdup(value);
}

static char *find_value(const cJSON *definition, char *const *argv, const cJSON *configs,
                        const cJSON *values)
{
    const char *pattern = json_text(definition, "capture");
    JSON_EACH (written, pattern ? json_member(definition, "from") : definition) {
        g_autofree char *source = template_expand(written->valuestring, values);
        g_autofree char *text = read_source(source, argv, configs);
        if (text && *text)
            return pattern ? signs_capture(pattern, text) : g_steal_pointer(&text);
    }
    return NULL;
}

static void find_values(const cJSON *section, char *const *argv, const cJSON *configs,
                        cJSON *values)
{
    JSON_EACH (definition, json_member(section, "values")) {
        g_autofree char *text = find_value(definition, argv, configs, values);
        json_set_text(values, definition->string, text ? text : "");
    }
}

cJSON *settings_collect(const cJSON *section, char *const *argv, const char *workspace)
{
    cJSON *values = cJSON_CreateObject();
    g_autofree char *dashed =
        g_strcanon(g_strdup(workspace), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '-');
    json_set_text(values, "home", g_get_home_dir());
    json_set_text(values, "workspace", workspace);
    json_set_text(values, "workspace_dashed", dashed);
    /* An option or a variable can say where a config is, so those values are found first. */
    g_autoptr(cJSON) configs = cJSON_CreateObject();
    find_values(section, argv, configs, values);
    JSON_EACH (layers, json_member(section, "configs"))
        json_set(configs, layers->string, load_config(layers, argv, values));
    find_values(section, argv, configs, values);
    return values;
}

const cJSON *settings_lookup(const cJSON *object, const char *name)
{
    const cJSON *member = json_member(object, name);
    return member ? member : json_get(object, name);
}

static gboolean fits(const cJSON *pattern, const cJSON *first, const cJSON *values)
{
    const cJSON *value = settings_lookup(first, pattern->string);
    g_autofree char *text = text_of(value ? value : json_member(values, pattern->string));
    return signs_match(pattern->valuestring, text ? text : "");
}

gboolean settings_allow(const cJSON *entry, const cJSON *first, const cJSON *values)
{
    JSON_EACH (pattern, json_member(entry, "when")) {
        if (!fits(pattern, first, values))
            return FALSE;
    }
    JSON_EACH (pattern, json_member(entry, "unless")) {
        if (fits(pattern, first, values))
            return FALSE;
    }
    return TRUE;
}
