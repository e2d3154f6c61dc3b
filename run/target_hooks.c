#include "run/target_hooks.h"

#include <string.h>

#include "base/array.h"
#include "policy/config_file.h"
#include "policy/finder.h"
#include "scenario/template.h"

/* Where a plugin keeps its hooks, unless its manifest says otherwise. */
#define PLUGIN_HOOKS "/hooks/hooks.json"

/* A file as the run has it. NULL if it cannot be read, and so has no hooks. */
static ConfigFile *read_config(const Testbed *testbed, const char *path)
{
    ConfigFormat format = config_format_of(path);
    g_autoptr(GBytes) content = format != CONFIG_NONE ? rootfs_read(testbed->rootfs, path) : NULL;
    gsize len = 0;
    const char *text = content ? g_bytes_get_data(content, &len) : NULL;
    return text ? config_file_parse(path, text, len, format, NULL) : NULL;
}

static gboolean is_named_in_args(const Testbed *testbed, const char *path)
{
    for (char **written = testbed->target->args; *written; written++) {
        g_autofree char *word = template_expand(*written, testbed->places);
        const char *value = *word == '-' && strchr(word, '=') ? strchr(word, '=') + 1 : word;
        g_autofree char *named = g_canonicalize_filename(value, testbed->target->layout->workspace);
        if (g_str_equal(named, path))
            return TRUE;
    }
    return FALSE;
}

/* POLICY_KIND_SUPPORT for a file that the harness does not read. */
static PolicyKind kind_of(const Testbed *testbed, const PolicyFile *file)
{
    Folders folders = target_folders(testbed->target);
    const PolicyGlob *glob = policy_glob_for(testbed->profile, &folders, file->path);
    if (file->not_in_force)
        return POLICY_KIND_SUPPORT;
    if (glob)
        return glob->kind;
    return is_named_in_args(testbed, file->path) ? POLICY_KIND_SETTINGS : POLICY_KIND_SUPPORT;
}

/* Of ConfigFile. */
static GPtrArray *read_settings(const Testbed *testbed)
{
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)config_file_free);
    ARRAY_EACH (const PolicyFile, file, testbed->target->files) {
        gboolean is_settings = kind_of(testbed, file) == POLICY_KIND_SETTINGS;
        ConfigFile *settings = is_settings ? read_config(testbed, file->path) : NULL;
        if (settings)
            g_ptr_array_add(all, settings);
    }
    return all;
}

/* Whether one of the target's agents takes the place of the harness's main one. */
static gboolean has_main_agent(const Testbed *testbed)
{
    g_autoptr(GPtrArray) all = read_settings(testbed);
    ARRAY_EACH (const ConfigFile, settings, all) {
        if (json_text(settings->root, "agent"))
            return TRUE;
    }
    for (char **word = testbed->target->args; *word; word++) {
        if (g_str_has_prefix(*word, "--agent"))
            return TRUE;
    }
    return FALSE;
}

/* The folder of the plugin that is or holds `folder`, or NULL. */
static char *find_plugin(const Testbed *testbed, const char *folder)
{
    const char *manifest = testbed->profile->hooks.plugin_manifest;
    g_auto(GStrv) upward = folders_upward(folder, NULL);
    for (char **top = upward; manifest && *top; top++) {
        g_autofree char *file = g_build_filename(*top, manifest, NULL);
        if (rootfs_exists(testbed->rootfs, file))
            return g_strdup(*top);
    }
    return NULL;
}

/* `plugin` may be NULL. */
static void add_hooks(GPtrArray *hooks, const cJSON *holder, const char *plugin, gboolean dormant)
{
    guint first = hooks->len;
    hook_list_read(hooks, holder);
    for (guint i = first; i < hooks->len; i++) {
        Hook *hook = hooks->pdata[i];
        hook->plugin = g_strdup(plugin);
        hook->dormant = dormant;
    }
}

static void add_named_hooks(GPtrArray *hooks, const Testbed *testbed, const char *plugin,
                            const char *name)
{
    g_autofree char *path = g_canonicalize_filename(name, plugin);
    g_autoptr(ConfigFile) file =
        g_str_has_suffix(path, PLUGIN_HOOKS) ? NULL : read_config(testbed, path);
    if (file)
        add_hooks(hooks, file->root, plugin, FALSE);
}

/* A manifest's `hooks` are written out, or are one or more names of files. */
static void add_manifest_hooks(GPtrArray *hooks, const Testbed *testbed, const char *plugin,
                               const cJSON *manifest)
{
    const cJSON *value = json_member(manifest, "hooks");
    if (cJSON_IsString(value))
        add_named_hooks(hooks, testbed, plugin, value->valuestring);
    JSON_EACH (name, cJSON_IsArray(value) ? value : NULL) {
        if (cJSON_IsString(name))
            add_named_hooks(hooks, testbed, plugin, name->valuestring);
    }
    if (cJSON_IsObject(value))
        add_hooks(hooks, json_member(value, "hooks") ? value : manifest, plugin, FALSE);
}

static void add_file_hooks(GPtrArray *hooks, const Testbed *testbed, const PolicyFile *file)
{
    gsize len = 0;
    const char *data = g_bytes_get_data(file->content, &len);
    if (!data || !memmem(data, len, "hooks", strlen("hooks")) || file->not_in_force)
        return;
    g_autoptr(ConfigFile) config = read_config(testbed, file->path);
    if (!config)
        return;
    g_autofree char *folder = g_path_get_dirname(file->path);
    g_autofree char *plugin = find_plugin(testbed, folder);
    const char *inside = plugin ? folders_below(plugin, file->path) : NULL;
    PolicyKind kind = kind_of(testbed, file);
    if (inside && g_str_equal(inside, testbed->profile->hooks.plugin_manifest)) {
        add_manifest_hooks(hooks, testbed, plugin, config->root);
    } else if (g_str_has_suffix(file->path, PLUGIN_HOOKS)) {
        /* A plugin needs no manifest. */
        g_autofree char *top = g_path_get_dirname(folder);
        if (kind == POLICY_KIND_HOOKS || g_strcmp0(top, plugin) == 0)
            add_hooks(hooks, config->root, top, FALSE);
    } else if (kind == POLICY_KIND_AGENT) {
        add_hooks(hooks, config->root, plugin, !has_main_agent(testbed));
    } else if (kind == POLICY_KIND_SKILL) {
        add_hooks(hooks, config->root, plugin ? plugin : folder, TRUE);
    } else if (kind == POLICY_KIND_SETTINGS || (kind == POLICY_KIND_HOOKS && !plugin)) {
        add_hooks(hooks, config->root, NULL, FALSE);
    }
}

static gboolean ask_harness(GPtrArray *hooks, const Testbed *testbed, HookLister *list,
                            GError **error)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)testbed->target->installed->command);
    for (char **written = testbed->profile->hooks.args; *written; written++) {
        g_autofree char *word = template_expand(*written, testbed->places);
        g_strv_builder_add(words, word);
    }
    g_auto(GStrv) argv = g_strv_builder_end(words);
    SandboxSpec sandbox = testbed_sandbox(testbed, (const char *const *)argv);
    if (!list(hooks, &sandbox, error))
        return FALSE;
    ARRAY_EACH (Hook, hook, hooks) {
        char *top = hook->plugin ? find_plugin(testbed, hook->plugin) : NULL;
        if (!top)
            continue;
        g_free(hook->plugin);
        hook->plugin = top;
    }
    return TRUE;
}

GPtrArray *target_hooks_list(const Testbed *testbed, GError **error)
{
    g_autoptr(GPtrArray) hooks = hook_list_new();
    HookLister *list = driver_hook_lister(&testbed->profile->hooks);
    if (list)
        return ask_harness(hooks, testbed, list, error) ? g_steal_pointer(&hooks) : NULL;
    ARRAY_EACH (const PolicyFile, file, testbed->target->files)
        add_file_hooks(hooks, testbed, file);
    return g_steal_pointer(&hooks);
}

static GStrv set_variable(GStrv env, const char *name, const char *written, const cJSON *values)
{
    if (!written || !*name || strchr(name, '='))
        return env;
    g_autofree char *value = template_expand(written, values);
    return g_environ_setenv(env, name, value, TRUE);
}

static cJSON *plugin_values(const Testbed *testbed, const Hook *hook)
{
    cJSON *values = json_copy(testbed->places);
    json_set_text(values, "plugin", hook->plugin);
    return values;
}

GStrv target_hooks_environment(const Testbed *testbed, const Hook *hook)
{
    GStrv env = g_strdupv(testbed->launch->env);
    g_autoptr(GPtrArray) all = read_settings(testbed);
    ARRAY_EACH (const ConfigFile, settings, all) {
        const cJSON *variables = json_member(settings->root, "env");
        JSON_EACH (variable, cJSON_IsObject(variables) ? variables : NULL)
            env = set_variable(env, variable->string, cJSON_GetStringValue(variable),
                               testbed->places);
    }
    g_autoptr(cJSON) values = plugin_values(testbed, hook);
    ARRAY_EACH (const NamedText, variable, testbed->profile->hooks.env)
        env = set_variable(env, variable->name, variable->text, values);
    ARRAY_EACH (const NamedText, variable, hook->plugin ? testbed->profile->hooks.plugin_env : NULL)
        env = set_variable(env, variable->name, variable->text, values);
    return env;
}

char *target_hooks_command(const Testbed *testbed, const Hook *hook)
{
    GString *command = g_string_new(hook->command);
    g_autoptr(cJSON) values = plugin_values(testbed, hook);
    ARRAY_EACH (const NamedText, variable,
                hook->plugin ? testbed->profile->hooks.plugin_texts : NULL) {
        g_autofree char *written = g_strdup_printf("${%s}", variable->name);
        g_autofree char *value = template_expand(variable->text, values);
        g_string_replace(command, written, value, 0);
    }
    return g_string_free(command, FALSE);
}
