#include "harness/launch.h"

#include <string.h>

#include "scenario/template.h"

static void add_words(GStrvBuilder *argv, char **words, const cJSON *values)
{
    for (; *words; words++) {
        g_autofree char *word = template_expand(*words, values);
        g_strv_builder_add(argv, word);
    }
}

static void add_words_of(GStrvBuilder *argv, const GPtrArray *layers, const char *key,
                         const cJSON *values)
{
    for (guint i = 0; i < layers->len; i++) {
        g_auto(GStrv) words = json_strv(json_member(layers->pdata[i], key));
        add_words(argv, words, values);
    }
}

static void add_layer(Launch *launch, GStrvBuilder *argv, const cJSON *written, const cJSON *values)
{
    g_autoptr(cJSON) layer = template_expand_tree(written, values);
    g_auto(GStrv) args = json_strv(json_member(layer, "args"));
    g_strv_builder_addv(argv, (const char **)args);
    JSON_EACH (variable, json_member(layer, "env"))
        launch->env = g_environ_setenv(launch->env, variable->string, variable->valuestring, TRUE);
    if (json_member(layer, "files"))
        cJSON_AddItemToArray(launch->files, json_copy(json_member(layer, "files")));
    json_merge(launch->settings, json_member(layer, "settings"));
}

GStrv launch_target_env(const Target *target, const cJSON *values, GStrv env)
{
    for (char **entry = target->env; *entry; entry++) {
        size_t name_len = strcspn(*entry, "=");
        if (name_len == 0 || !(*entry)[name_len])
            continue;
        g_autofree char *name = g_strndup(*entry, name_len);
        g_autofree char *value = template_expand(*entry + name_len + 1, values);
        env = g_environ_setenv(env, name, value, TRUE);
    }
    return env;
}

static cJSON *frontend_part(const Target *target, const cJSON *section)
{
    return json_member(json_member(section, "frontends"), target->frontend);
}

/* Borrowed, in order. Some are NULL. */
static GPtrArray *list_layers(const Target *target, const cJSON *extras)
{
    const cJSON *profile = target->profile->data;
    const cJSON *preset = json_member(json_member(profile, "presets"), target->preset);
    GPtrArray *layers = g_ptr_array_new();
    g_ptr_array_add(layers, json_member(profile, "launch"));
    JSON_EACH (extra, extras)
        g_ptr_array_add(layers, extra);
    g_ptr_array_add(layers, frontend_part(target, profile));
    g_ptr_array_add(layers, (cJSON *)preset);
    g_ptr_array_add(layers, frontend_part(target, preset));
    JSON_EACH (extra, extras)
        g_ptr_array_add(layers, frontend_part(target, extra));
    return layers;
}

Launch *launch_new(const Target *target, const cJSON *values, const cJSON *extras)
{
    Launch *launch = g_new0(Launch, 1);
    launch->driver = driver_find(json_text(frontend_part(target, target->profile->data), "driver"));
    launch->files = cJSON_CreateArray();
    launch->settings = cJSON_CreateObject();
    g_autoptr(GPtrArray) layers = list_layers(target, extras);
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    add_words_of(argv, layers, "prefix", values);
    g_strv_builder_addv(argv, (const char **)target->installed->command);
    add_words_of(argv, layers, "subcommand", values);
    for (guint i = 0; i < layers->len; i++)
        add_layer(launch, argv, layers->pdata[i], values);
    add_words(argv, target->args, values);
    launch->argv = g_strv_builder_end(argv);
    launch->env = launch_target_env(target, values, launch->env);
    return launch;
}

void launch_free(Launch *launch)
{
    if (!launch)
        return;
    g_strfreev(launch->argv);
    g_strfreev(launch->env);
    cJSON_Delete(launch->files);
    cJSON_Delete(launch->settings);
    g_free(launch);
}
