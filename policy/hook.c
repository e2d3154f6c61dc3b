#include "policy/hook.h"

static void hook_free(gpointer data)
{
    Hook *hook = data;
    g_free(hook->event);
    g_free(hook->matcher);
    g_free(hook->kind);
    g_free(hook->command);
    g_free(hook->plugin);
    g_free(hook->key);
    g_free(hook->hash);
    g_free(hook);
}

GPtrArray *hook_list_new(void)
{
    return g_ptr_array_new_with_free_func(hook_free);
}

/* With `args`, the command is a program and no shell text. */
static char *read_command(const cJSON *handler)
{
    const char *command = json_text(handler, "command");
    if (!command || !json_member(handler, "args"))
        return g_strdup(command);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "\"%s\"", command);
    g_auto(GStrv) args = json_strv(json_member(handler, "args"));
    for (char **arg = args; *arg; arg++) {
        g_autoptr(GString) word = g_string_new(*arg);
        g_string_replace(word, "\\", "\\\\", 0);
        g_string_replace(word, "\"", "\\\"", 0);
        g_string_append_printf(text, " \"%s\"", word->str);
    }
    return g_string_free(text, FALSE);
}

void hook_list_read(GPtrArray *hooks, const cJSON *settings)
{
    const cJSON *events = json_member(settings, "hooks");
    JSON_EACH (event, cJSON_IsObject(events) ? events : NULL) {
        JSON_EACH (group, event) {
            JSON_EACH (handler, json_member(group, "hooks")) {
                const char *kind = json_text(handler, "type");
                Hook *hook = g_new0(Hook, 1);
                hook->event = g_strdup(event->string);
                hook->matcher = g_strdup(json_text(group, "matcher"));
                hook->kind = g_strdup(kind ? kind : "command");
                hook->command = read_command(handler);
                hook->timeout_s = (int)json_int(handler, "timeout", 0);
                g_ptr_array_add(hooks, hook);
            }
        }
    }
}

gboolean hook_matches(const Hook *hook, const char *const *names)
{
    if (!hook->matcher || !*hook->matcher || g_str_equal(hook->matcher, "*"))
        return TRUE;
    g_autoptr(GRegex) pattern = g_regex_new(hook->matcher, G_REGEX_RAW, 0, NULL);
    for (; pattern && *names; names++) {
        if (g_regex_match(pattern, *names, 0, NULL))
            return TRUE;
    }
    /* The harness may understand a pattern that we do not. */
    return !pattern;
}
