#include "harness/launch.h"

#include <string.h>

#include "base/array.h"
#include "scenario/template.h"

/* A layer, with the values that are filled in before all others: those of its extra, or NULL. */
typedef struct {
    const LaunchLayer *layer;
    const cJSON *own_values;
} LayerUse;

static void extra_free(gpointer data)
{
    LaunchExtra *extra = data;
    cJSON_Delete(extra->values);
    g_free(extra);
}

GPtrArray *launch_extras_new(void)
{
    return g_ptr_array_new_with_free_func(extra_free);
}

const LaunchExtra *launch_extras_add(GPtrArray *extras, ExtraKind kind, const cJSON *values)
{
    LaunchExtra *extra = g_new(LaunchExtra, 1);
    *extra = (LaunchExtra){.kind = kind, .values = json_copy(values)};
    g_ptr_array_add(extras, extra);
    return extra;
}

static void use_layer(GPtrArray *uses, const LaunchLayer *layer, const cJSON *own_values)
{
    LayerUse *use = g_new(LayerUse, 1);
    *use = (LayerUse){layer, own_values};
    g_ptr_array_add(uses, use);
}

/* Of LayerUse, in order. */
static GPtrArray *list_layers(const Profile *profile, const FrontendEntry *frontend,
                              const Preset *preset, const GPtrArray *extras)
{
    GPtrArray *uses = g_ptr_array_new_with_free_func(g_free);
    use_layer(uses, &profile->launch, NULL);
    ARRAY_EACH (const LaunchExtra, extra, extras) {
        const Preset *entry = profile->extras[extra->kind];
        if (entry)
            use_layer(uses, &entry->layer, extra->values);
    }
    use_layer(uses, &frontend->layer, NULL);
    if (preset) {
        use_layer(uses, &preset->layer, NULL);
        use_layer(uses, &preset->frontends[frontend->kind], NULL);
    }
    ARRAY_EACH (const LaunchExtra, extra, extras) {
        const Preset *entry = profile->extras[extra->kind];
        if (entry)
            use_layer(uses, &entry->frontends[frontend->kind], extra->values);
    }
    return uses;
}

static char *expand(const char *text, const cJSON *own_values, const cJSON *values)
{
    g_autofree char *partial = template_expand(text, own_values);
    return template_expand(partial, values);
}

static cJSON *expand_tree(const cJSON *tree, const cJSON *own_values, const cJSON *values)
{
    g_autoptr(cJSON) partial = template_expand_tree(tree, own_values);
    return template_expand_tree(partial, values);
}

static LaunchFiles collect_files(const GPtrArray *uses, const cJSON *values)
{
    LaunchFiles files = {cJSON_CreateArray(), cJSON_CreateArray(), cJSON_CreateArray(),
                         cJSON_CreateArray()};
    ARRAY_EACH (const LayerUse, use, uses) {
        const LaunchLayer *layer = use->layer;
        const struct {
            cJSON *list;
            const cJSON *map;
        } parts[] = {
            {files.base, layer->files},
            {files.defaults, layer->default_files},
            {files.overrides, layer->overrides.files},
            {files.without, layer->overrides.without},
        };
        for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
            if (parts[i].map)
                cJSON_AddItemToArray(parts[i].list,
                                     expand_tree(parts[i].map, use->own_values, values));
        }
    }
    return files;
}

void launch_files_clear(LaunchFiles *files)
{
    cJSON_Delete(files->base);
    cJSON_Delete(files->defaults);
    cJSON_Delete(files->overrides);
    cJSON_Delete(files->without);
}

LaunchFiles launch_extra_files(const Target *target, const LaunchExtra *extra)
{
    g_autoptr(GPtrArray) uses = g_ptr_array_new_with_free_func(g_free);
    const Preset *entry = target->profile->extras[extra->kind];
    if (entry) {
        use_layer(uses, &entry->layer, extra->values);
        use_layer(uses, &entry->frontends[target->frontend], extra->values);
    }
    return collect_files(uses, NULL);
}

static GStrv build_env(const Target *target, const GPtrArray *uses, const cJSON *values)
{
    GStrv env = NULL;
    ARRAY_EACH (const LayerUse, use, uses) {
        ARRAY_EACH (const NamedText, variable, use->layer->env) {
            g_autofree char *name = expand(variable->name, use->own_values, values);
            g_autofree char *text = expand(variable->text, use->own_values, values);
            env = g_environ_setenv(env, name, text, TRUE);
        }
    }
    env = launch_target_env(target, values, env);
    ARRAY_EACH (const LayerUse, use, uses) {
        ARRAY_EACH (const NamedText, variable, use->layer->overrides.env) {
            g_autofree char *text = expand(variable->text, use->own_values, values);
            env = *text ? g_environ_setenv(env, variable->name, text, TRUE)
                        : g_environ_unsetenv(env, variable->name);
        }
    }
    return env;
}

static void add_words(GStrvBuilder *argv, char **words, const cJSON *own_values,
                      const cJSON *values)
{
    for (; *words; words++) {
        g_autofree char *word = expand(*words, own_values, values);
        g_strv_builder_add(argv, word);
    }
}

static GStrv build_argv(const Target *target, const GPtrArray *uses, const cJSON *values)
{
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    ARRAY_EACH (const LayerUse, use, uses)
        add_words(argv, use->layer->prefix, use->own_values, values);
    g_strv_builder_addv(argv, (const char **)target->installed->command);
    ARRAY_EACH (const LayerUse, use, uses)
        add_words(argv, use->layer->subcommand, use->own_values, values);
    ARRAY_EACH (const LayerUse, use, uses)
        add_words(argv, use->layer->args, use->own_values, values);
    add_words(argv, target->args, NULL, values);
    return g_strv_builder_end(argv);
}

Launch *launch_build(const Target *target, const cJSON *values, const GPtrArray *extras)
{
    const Profile *profile = target->profile;
    const FrontendEntry *frontend = profile_find_frontend(profile, target->frontend);
    g_autoptr(GPtrArray) uses =
        list_layers(profile, frontend, profile_find_preset(profile, target->preset), extras);
    Launch *launch = g_new0(Launch, 1);
    launch->arena = arena_new();
    launch->driver = driver_find(frontend->driver);
    launch->argv = build_argv(target, uses, values);
    launch->env = build_env(target, uses, values);
    launch->files = collect_files(uses, values);
    cJSON *settings = arena_keep_json(launch->arena, cJSON_CreateObject());
    ARRAY_EACH (const LayerUse, use, uses) {
        g_autoptr(cJSON) more = expand_tree(use->layer->settings, use->own_values, values);
        json_merge(settings, more);
    }
    launch->settings =
        arena_read(launch->arena, settings, sizeof(DriverSettings), driver_settings_read);
    return launch;
}

void launch_free(Launch *launch)
{
    if (!launch)
        return;
    g_strfreev(launch->argv);
    g_strfreev(launch->env);
    launch_files_clear(&launch->files);
    arena_free(launch->arena);
    g_free(launch);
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
