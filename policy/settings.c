#include "policy/settings.h"

#include <unistd.h>

#include "base/array.h"
#include "base/pattern.h"
#include "policy/dotted_path.h"
#include "policy/layers.h"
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

static cJSON *load_config(const Settings *settings, const RecordConfig *config, char *const *argv)
{
    cJSON *merged = cJSON_CreateObject();
    ARRAY_EACH (const ConfigLayer, layer, config->layers) {
        if (layer->kind == CONFIG_LAYER_OPTION) {
            for (int at = 1; has_options_left(argv, at); at++)
                layers_add(merged, take_option(argv, &at, layer->name));
        } else if (layer->kind == CONFIG_LAYER_VARIABLE) {
            layers_add(merged, g_environ_getenv(settings->search->env, layer->name));
        } else if (settings_match(&layer->condition, NULL, settings->values)) {
            layers_add_files(merged, layer, settings->search, settings->values);
        }
    }
    return merged;
}

static gboolean append_variable(const GMatchInfo *match, GString *out, gpointer env)
{
    g_autofree char *name = g_match_info_fetch(match, 1);
    const char *value = name ? g_environ_getenv(env, name) : NULL;
    g_string_append(out, value ? value : "");
    return FALSE;
}

/* Replaces each match of `pattern`, which may be NULL, with the variable that its group names. */
static char *expand_variables(const char *pattern, const char *text, char **env)
{
    g_autoptr(GRegex) regex = pattern ? g_regex_new(pattern, G_REGEX_RAW, 0, NULL) : NULL;
    return regex ? g_regex_replace_eval(regex, text, -1, 0, 0, append_variable, env, NULL)
                 : g_strdup(text);
}

static void find_environment(Settings *settings, const RecordSection *section, const cJSON *configs)
{
    g_strfreev(settings->env);
    settings->env = g_strdupv(settings->search->env);
    g_hash_table_remove_all(settings->overrides);
    ARRAY_EACH (EnvironmentSource, source, section->environment) {
        JSON_EACH (variable, json_get(configs, source->from)) {
            const char *name = variable->string;
            g_autofree char *written = dotted_path_text(variable);
            if (!written || !name || strchr(name, '=') ||
                (source->except && pattern_match(source->except, name)))
                continue;
            g_autofree char *value = expand_variables(source->expand, written, settings->env);
            settings->env = g_environ_setenv(settings->env, name, value, source->overrides);
            if (source->overrides)
                g_hash_table_insert(settings->overrides, g_strdup(name), source);
        }
    }
}

/* The values of an option that takes several, and may be given again; a line each. */
static char *list_values(char *const *argv, const char *option)
{
    GString *lines = g_string_new(NULL);
    for (int at = 1; has_options_left(argv, at); at++) {
        const char *value = take_option(argv, &at, option);
        for (; value; value = argv[at + 1] && *argv[at + 1] != '-' ? argv[++at] : NULL)
            g_string_append_printf(lines, "%s%s", lines->len ? "\n" : "", value);
    }
    return g_string_free(lines, FALSE);
}

/* `source` is an option, one with ... after it for all its values, a +word, a $VARIABLE, a config's
 * name and a dotted path, or =TEXT. */
static char *read_source(const Settings *settings, const char *source, char *const *argv,
                         const cJSON *configs)
{
    const char *value = NULL;
    if (*source == '-' && g_str_has_suffix(source, "...")) {
        g_autofree char *option = g_strndup(source, strlen(source) - strlen("..."));
        return list_values(argv, option);
    }
    if (*source == '-') {
        if (settings_find_option(argv, source, &value) && !*value)
            value = source;
    } else if (*source == '+') {
        value = g_strv_contains((const char *const *)argv, source + 1) ? source + 1 : NULL;
    } else if (*source == '$') {
        value = g_environ_getenv(settings->env, source + 1);
    } else if (*source == '=') {
        value = source + 1;
    } else {
        g_auto(GStrv) lines = dotted_path_texts(configs, source, settings->values);
        return g_strjoinv("\n", lines);
    }
    return g_strdup(value);
}

GStrv settings_each_match(const char *pattern, const char *as, const char *text)
{
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *line = g_match_info_expand_references(match, as, NULL);
        if (line)
            g_strv_builder_add(texts, line);
    }
    return g_strv_builder_end(texts);
}

static char *find_value(const Settings *settings, const RecordValue *value, char *const *argv,
                        const cJSON *configs)
{
    ARRAY_EACH (const char, written, value->from) {
        gboolean is_path = !strchr("-+$=", *written);
        g_autofree char *source =
            is_path ? g_strdup(written) : template_expand(written, settings->values);
        g_autofree char *found = read_source(settings, source, argv, configs);
        if (!found || !*found)
            continue;
        g_autofree char *text = expand_variables(value->expand, found, settings->env);
        if (value->each) {
            g_auto(GStrv) lines = settings_each_match(value->each, value->as, text);
            return g_strjoinv("\n", lines);
        }
        return value->capture ? pattern_capture(value->capture, text) : g_steal_pointer(&text);
    }
    return NULL;
}

static void find_values(Settings *settings, const RecordSection *section, char *const *argv,
                        const cJSON *configs)
{
    find_environment(settings, section, configs);
    ARRAY_EACH (const RecordValue, value, section->values) {
        g_autofree char *text = find_value(settings, value, argv, configs);
        json_set_text(settings->values, value->name, text ? text : "");
    }
}

static cJSON *describe_folders(const Search *search)
{
    cJSON *values = cJSON_CreateObject();
    const char *workspace = search->workspace ? search->workspace : "";
    const Checkout *checkout = &search->checkout;
    const char *main_top = checkout->main_checkout ? checkout->main_checkout : checkout->top;
    g_autofree char *dashed =
        g_strcanon(g_strdup(workspace), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '-');
    json_set_text(values, "home", search->home ? search->home : "");
    json_set_text(values, "workspace", workspace);
    json_set_text(values, "workspace_dashed", dashed);
    json_set_text(values, "repository", checkout->top ? checkout->top : "");
    json_set_text(values, "main_repository", main_top ? main_top : workspace);
    return values;
}

SettingsCommand settings_own_command(char *const *argv)
{
    return (SettingsCommand){argv, NULL, !isatty(STDIN_FILENO), !isatty(STDOUT_FILENO)};
}

Settings *settings_new(const RecordSection *section, char *const *argv, const Folders *folders)
{
    return settings_new_for(section, &(SettingsCommand){.argv = argv}, folders);
}

Settings *settings_new_for(const RecordSection *section, const SettingsCommand *command,
                           const Folders *folders)
{
    char *const *argv = command->argv;
    Settings *settings = g_new0(Settings, 1);
    settings->search = search_new(section, folders, command->env);
    settings->values = describe_folders(settings->search);
    json_set_text(settings->values, "piped_input", command->piped_input ? "true" : "");
    json_set_text(settings->values, "piped_output", command->piped_output ? "true" : "");
    settings->overrides = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    /* Values say where a config is and whether it counts, so they are found anew after each. */
    g_autoptr(cJSON) configs = cJSON_CreateObject();
    find_values(settings, section, argv, configs);
    ARRAY_EACH (const RecordConfig, config, section->configs) {
        json_set(configs, config->name, load_config(settings, config, argv));
        find_values(settings, section, argv, configs);
    }
    return settings;
}

void settings_free(Settings *settings)
{
    if (!settings)
        return;
    search_free(settings->search);
    cJSON_Delete(settings->values);
    g_strfreev(settings->env);
    g_hash_table_unref(settings->overrides);
    g_free(settings);
}

const EnvironmentSource *settings_find_override(const Settings *settings, const char *variable)
{
    return g_hash_table_lookup(settings->overrides, variable);
}

gboolean settings_can_change(const Settings *settings, const char *variable)
{
    const EnvironmentSource *override = settings_find_override(settings, variable);
    return !override || override->option;
}

const cJSON *settings_lookup(const cJSON *object, const char *name)
{
    const cJSON *member = json_member(object, name);
    return member ? member : json_get(object, name);
}

static gboolean value_matches(const NamedText *pattern, const cJSON *record, const cJSON *values)
{
    const cJSON *value = settings_lookup(record, pattern->name);
    g_autofree char *text = dotted_path_text(value ? value : json_member(values, pattern->name));
    return pattern_match(pattern->text, text ? text : "");
}

gboolean settings_match(const RecordCondition *condition, const cJSON *record, const cJSON *values)
{
    ARRAY_EACH (const NamedText, pattern, condition->when) {
        if (!value_matches(pattern, record, values))
            return FALSE;
    }
    ARRAY_EACH (const NamedText, pattern, condition->unless) {
        if (value_matches(pattern, record, values))
            return FALSE;
    }
    return TRUE;
}
