#include "profile/wrapped.h"

#include <string.h>

#define WORD G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_$"
#define QUOTES "\"'`"

/* Appends the JavaScript string at `at` as a JSON string, and returns its end. */
static const char *append_string(GString *json, const char *at)
{
    char quote = *at++;
    g_string_append_c(json, '"');
    for (; *at != quote; at++) {
        if (!*at || (quote == '`' && at[0] == '$' && at[1] == '{'))
            return NULL;
        if (*at == '\\' && at[1] && strchr("'`$", at[1]))
            g_string_append_c(json, *++at);
        else if (*at == '\\' && at[1])
            g_string_append_len(json, at++, 2);
        else if (*at == '"' || (guchar)*at < ' ')
            g_string_append_printf(json, "\\u%04x", *at);
        else
            g_string_append_c(json, *at);
    }
    g_string_append_c(json, '"');
    return at + 1;
}

static const char *skip_space(const char *at)
{
    return at + strspn(at, " \t\r\n");
}

/* JavaScript may leave a key unquoted. */
static const char *append_word(GString *json, const char *at)
{
    int len = (int)strspn(at, WORD);
    const char *quote = *skip_space(at + len) == ':' ? "\"" : "";
    g_string_append_printf(json, "%s%.*s%s", quote, len, at, quote);
    return at + len;
}

/* Reads the literal that stands from `*at` to the closing parenthesis, and moves past it. */
static cJSON *read_literal(const char **position)
{
    g_autoptr(GString) json = g_string_new(NULL);
    const char *at = *position;
    while (at && *at && *at != ')') {
        char next = *at == ',' ? *skip_space(at + 1) : ' ';
        if (strchr(QUOTES, *at))
            at = append_string(json, at);
        else if (strchr(WORD, *at))
            at = append_word(json, at);
        else if (next && strchr("}])", next))
            at++;
        else
            g_string_append_c(json, *at++);
    }
    *position = at;
    return at && *at ? json_parse(json->str, json->len) : NULL;
}

/* What stands before a tool's name: "tools." in `await tools.{{tool}}(`. */
static char *call_prefix(const char *form)
{
    const char *end = strstr(form, "{{tool}}");
    const char *start = end;
    while (start && start > form && strchr(WORD ".", start[-1]))
        start--;
    return start == end ? NULL : g_strndup(start, end - start);
}

static void wrapped_call_free(gpointer data)
{
    WrappedCall *call = data;
    g_free(call->name);
    cJSON_Delete(call->arguments);
    g_free(call);
}

GPtrArray *wrapped_calls(const char *form, const char *script)
{
    g_autofree char *prefix = call_prefix(form);
    g_autoptr(GPtrArray) calls = g_ptr_array_new_with_free_func(wrapped_call_free);
    for (const char *at = script; prefix && (at = strstr(at, prefix));) {
        at += strlen(prefix);
        g_autofree char *name = g_strndup(at, strspn(at, WORD));
        at += strlen(name);
        if (*at != '(')
            continue;
        at++;
        cJSON *arguments = read_literal(&at);
        if (!arguments)
            return NULL;
        WrappedCall *call = g_new(WrappedCall, 1);
        *call = (WrappedCall){g_steal_pointer(&name), arguments};
        g_ptr_array_add(calls, call);
    }
    return calls->len > 0 ? g_steal_pointer(&calls) : NULL;
}
