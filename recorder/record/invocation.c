#include "recorder/record/invocation.h"

#include "base/array.h"
#include "base/error.h"
#include "base/temp_folder.h"
#include "policy/layers.h"
#include "scenario/template.h"

Invocation *invocation_new(const Settings *settings, char *const *argv, guint insert_at)
{
    Invocation *invocation = g_new0(Invocation, 1);
    invocation->settings = settings;
    invocation->outranking = cJSON_CreateObject();
    invocation->words = g_ptr_array_new_with_free_func(g_free);
    for (; *argv; argv++)
        g_ptr_array_add(invocation->words, g_strdup(*argv));
    g_ptr_array_add(invocation->words, NULL);
    invocation->env = g_get_environ();
    invocation->insert_at = insert_at;
    invocation->temporary = g_ptr_array_new_with_free_func(g_free);
    return invocation;
}

void invocation_free(Invocation *invocation)
{
    if (!invocation)
        return;
    if (invocation->folder)
        temp_folder_remove(invocation->folder, NULL);
    g_free(invocation->folder);
    g_ptr_array_unref(invocation->temporary);
    g_ptr_array_unref(invocation->words);
    g_strfreev(invocation->env);
    cJSON_Delete(invocation->outranking);
    g_free(invocation);
}

void invocation_set(Invocation *invocation, const char *variable, const char *value)
{
    invocation->env = g_environ_setenv(invocation->env, variable, value, TRUE);
    const EnvironmentSource *override = settings_find_override(invocation->settings, variable);
    if (!override || !override->option)
        return;
    cJSON *env = json_member(invocation->outranking, override->option);
    json_set_text(env ? env : cJSON_AddObjectToObject(invocation->outranking, override->option),
                  variable, value);
}

void invocation_keep_files(Invocation *invocation)
{
    g_clear_pointer(&invocation->folder, g_free);
}

static void add_word(Invocation *invocation, const char *word)
{
    g_ptr_array_insert(invocation->words, (int)invocation->insert_at++, g_strdup(word));
}

static void set_option(Invocation *invocation, const char *option, const char *value)
{
    char **words = (char **)invocation->words->pdata;
    const char *old = NULL;
    int at = settings_find_option(words, option, &old);
    if (!at) {
        add_word(invocation, option);
        add_word(invocation, value);
        return;
    }
    char *word = g_str_has_prefix(words[at], option) ? g_strconcat(option, "=", value, NULL)
                                                     : g_strdup(value);
    g_free(words[at]);
    words[at] = word;
}

/* As json_merge, but a list is added to, so that the user's own hooks and plugins stay. */
static void extend(cJSON *settings, const cJSON *addition)
{
    JSON_EACH (member, addition) {
        cJSON *old = json_member(settings, member->string);
        if (cJSON_IsObject(old) && cJSON_IsObject(member)) {
            extend(old, member);
        } else if (cJSON_IsArray(old) && cJSON_IsArray(member)) {
            JSON_EACH (item, member)
                cJSON_AddItemToArray(old, json_copy(item));
        } else {
            json_set(settings, member->string, json_copy(member));
        }
    }
}

const char *invocation_write(Invocation *invocation, const char *name, const char *text,
                             GError **error)
{
    if (!invocation->folder)
        invocation->folder = temp_folder_new(error);
    if (!invocation->folder)
        return NULL;
    char *path = g_strdup_printf("%s/%u-%s", invocation->folder, invocation->temporary->len, name);
    g_ptr_array_add(invocation->temporary, path);
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, error) ? path
                                                                                           : NULL;
}

/* The user's own settings, as a text or a path, or NULL. */
static const char *find_source(const Invocation *invocation, const RecordOverlay *overlay)
{
    const char *source = NULL;
    if (*overlay->into == '$')
        source = g_environ_getenv(invocation->env, overlay->into + 1);
    else
        settings_find_option((char **)invocation->words->pdata, overlay->into, &source);
    if (source && *source)
        return source;
    const char *usual = overlay->usual;
    return usual && g_file_test(usual, G_FILE_TEST_EXISTS) ? usual : NULL;
}

/* What came in a file goes on in one: on a command line, anyone could read it. */
static gboolean add_overlay(Invocation *invocation, const RecordOverlay *overlay, GError **error)
{
    const char *into = overlay->into;
    const char *source = find_source(invocation, overlay);
    g_autoptr(cJSON) settings = source ? layers_read(source) : cJSON_CreateObject();
    if (!cJSON_IsObject(settings))
        return error_set(error, ERROR_INPUT, "cannot read the JSON settings that %s gives", into);
    extend(settings, overlay->add);
    g_autofree char *text = json_print(settings);
    gboolean as_file = overlay->file || (source && g_file_test(source, G_FILE_TEST_EXISTS));
    const char *value = as_file ? invocation_write(invocation, "settings.json", text, error) : text;
    if (value && *into == '$')
        invocation_set(invocation, into + 1, value);
    else if (value)
        set_option(invocation, into, value);
    return value != NULL;
}

gboolean invocation_add(Invocation *invocation, const RecordAdditions *additions,
                        const cJSON *values, GError **error)
{
    g_autoptr(cJSON) known = json_copy(values);
    if (additions->script_text) {
        g_autofree char *name = template_expand(additions->script_name, values);
        g_autofree char *text = template_expand(additions->script_text, values);
        const char *path = invocation_write(invocation, name, text, error);
        if (!path)
            return FALSE;
        json_set_text(known, "script", path);
    }
    ARRAY_EACH (const char, written, additions->args) {
        g_autofree char *word = template_expand(written, known);
        add_word(invocation, word);
    }
    ARRAY_EACH (const NamedText, variable, additions->env) {
        g_autofree char *name = template_expand(variable->name, known);
        g_autofree char *value = template_expand(variable->text, known);
        invocation_set(invocation, name, value);
    }
    ARRAY_EACH (const RecordOverlay, written, additions->overlays) {
        g_autofree char *into = template_expand(written->into, known);
        g_autofree char *usual = written->usual ? template_expand(written->usual, known) : NULL;
        g_autoptr(cJSON) add = template_expand_tree(written->add, known);
        RecordOverlay overlay = {.into = into, .add = add, .usual = usual, .file = written->file};
        if (!add_overlay(invocation, &overlay, error))
            return FALSE;
    }
    return TRUE;
}

gboolean invocation_finish(Invocation *invocation, GError **error)
{
    JSON_EACH (env, invocation->outranking) {
        g_autoptr(cJSON) add = cJSON_CreateObject();
        json_set(add, "env", json_copy(env));
        if (!add_overlay(invocation, &(RecordOverlay){.into = env->string, .add = add}, error))
            return FALSE;
    }
    return TRUE;
}
