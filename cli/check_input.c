#include "cli/check_input.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"

CheckInput check_input_new(void)
{
    return (CheckInput){g_ptr_array_new_with_free_func((GDestroyNotify)check_call_free),
                        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

void check_input_clear(CheckInput *input)
{
    g_hash_table_unref(input->by_text);
    g_ptr_array_unref(input->calls);
}

/* `what` says where the text comes from. */
static gboolean add_call(CheckInput *input, Action action, const char *text, const char *what,
                         GError **error)
{
    const char *fault = check_call_find_fault(action, text);
    if (fault)
        return error_set(error, ERROR_INPUT, "%s %s", what, fault);
    g_autofree char *key = g_strdup_printf("%d %s", action, text);
    CheckCall *call = g_hash_table_lookup(input->by_text, key);
    if (!call && input->calls->len == CHECK_MAX_CALLS)
        return error_set(error, ERROR_INPUT, "check takes at most %d different calls",
                         CHECK_MAX_CALLS);
    if (!call) {
        call = g_new(CheckCall, 1);
        *call = (CheckCall){.action = action, .input = g_strdup(text)};
        g_ptr_array_add(input->calls, call);
        g_hash_table_insert(input->by_text, g_steal_pointer(&key), call);
    }
    call->count++;
    return TRUE;
}

gboolean check_input_add(CheckInput *input, Action action, char **texts, GError **error)
{
    g_autofree char *what = action == ACTION_SHELL
                                ? g_strdup("a command")
                                : g_strconcat("the value of --", action_names[action], NULL);
    for (; texts && *texts; texts++) {
        if (!add_call(input, action, *texts, what, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_commands(CheckInput *input, const char *path, GError **error)
{
    gboolean is_piped = g_str_equal(path, "-");
    g_autoptr(GBytes) bytes = document_read_file(is_piped ? "/dev/stdin" : path, error);
    if (!bytes)
        return FALSE;
    g_autofree char *text = text_copy_bytes(bytes);
    const char *name = is_piped ? "standard input" : path;
    if (strlen(text) < g_bytes_get_size(bytes))
        return error_set(error, ERROR_INPUT, "%s has a zero byte; save it as UTF-8 text", name);
    g_auto(GStrv) lines = g_regex_split_simple("\\r\\n?|\\n", text_skip_mark(text), G_REGEX_RAW, 0);
    for (guint i = 0; lines[i]; i++) {
        g_autofree char *what = g_strdup_printf("%s:%u: the command", name, i + 1);
        const char *command = g_strstrip(lines[i]);
        if (*command && *command != '#' && !add_call(input, ACTION_SHELL, command, what, error))
            return FALSE;
    }
    return TRUE;
}

gboolean check_input_read(CheckInput *input, char **paths, GError **error)
{
    for (; paths && *paths; paths++) {
        if (!read_commands(input, *paths, error))
            return FALSE;
    }
    return TRUE;
}
