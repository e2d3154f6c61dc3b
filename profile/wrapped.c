/* The script is scanned once, past its strings and comments, for constants and for calls. Scopes
 * are not followed: a constant is forgotten as soon as code that is not understood names it, since
 * that code may change it, or declare another of the same name. */
#include "profile/wrapped.h"

#include <string.h>

#include "profile/wrapped_value.h"

typedef struct {
    Script script;
    const char *prefix; /* of the name of each tool */
    GPtrArray *calls;
} Scanner;

static void scan_block(Scanner *scanner);

/* What stands before a tool's name: "tools." in `await tools.{{tool}}(`. */
static char *call_prefix(const char *form)
{
    const char *end = strstr(form, "{{tool}}");
    const char *start = end;
    while (start && start > form && strchr(SCRIPT_WORD ".", start[-1]))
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

/* A value counts only if its statement ends after it. Otherwise it is left to be scanned. */
static void scan_constant(Script *script)
{
    g_autofree char *name = script_take_word(script);
    if (!name)
        return;
    const char *start = script->at;
    g_autoptr(cJSON) value = script_take(script, "=") ? script_take_value(script) : NULL;
    script_skip_space(script);
    if (value && strchr(";,}" SCRIPT_WORD, *script->at)) {
        g_hash_table_insert(script->constants, g_steal_pointer(&name), json_print(value));
        return;
    }
    g_hash_table_remove(script->constants, name);
    script->at = start;
}

static cJSON *take_arguments(Script *script)
{
    if (!script_take(script, "("))
        return NULL;
    if (script_take(script, ")"))
        return cJSON_CreateObject();
    g_autoptr(cJSON) value = script_take_value(script);
    script_take(script, ",");
    return script_take(script, ")") ? g_steal_pointer(&value) : NULL;
}

static void scan_call(Scanner *scanner, const char *name)
{
    const char *start = scanner->script.at;
    WrappedCall *call = g_new(WrappedCall, 1);
    *call = (WrappedCall){g_strdup(name), take_arguments(&scanner->script)};
    g_ptr_array_add(scanner->calls, call);
    if (!call->arguments)
        scanner->script.at = start;
}

/* A name with its members, as in `result.output`. */
static void scan_name(Scanner *scanner)
{
    Script *script = &scanner->script;
    g_autofree char *path = g_strndup(script->at, strspn(script->at, SCRIPT_WORD "."));
    script->at += strlen(path);
    if (g_str_equal(path, "const")) {
        scan_constant(script);
    } else if (g_str_has_prefix(path, scanner->prefix)) {
        scan_call(scanner, path + strlen(scanner->prefix));
    } else {
        path[strcspn(path, ".")] = '\0';
        g_hash_table_remove(script->constants, path);
    }
}

/* A string or a regular expression. Only a template spans lines, and it may hold code. */
static void scan_quoted(Scanner *scanner)
{
    Script *script = &scanner->script;
    char quote = *script->at++;
    gboolean in_class = FALSE;
    for (char next; (next = *script->at);) {
        script->at++;
        if ((next == quote && !in_class) || (next == '\n' && quote != '`'))
            return;
        if (next == '\\' && *script->at) {
            script->at++;
        } else if (quote == '/' && strchr("[]", next)) {
            in_class = next == '[';
        } else if (quote == '`' && next == '$' && *script->at == '{' &&
                   script->depth < SCRIPT_MAX_DEPTH) {
            script->at++;
            script->depth++;
            scan_block(scanner);
            script->depth--;
        }
    }
}

/* To the end of the script or, within a template, past the brace that ends the code. */
static void scan_block(Scanner *scanner)
{
    Script *script = &scanner->script;
    int braces = 0;
    char previous = ';';
    for (script_skip_space(script); *script->at; script_skip_space(script)) {
        char next = *script->at;
        if (strchr("\"'`", next) || (next == '/' && strchr("(,=:[!&|?;>", previous)))
            scan_quoted(scanner);
        else if (strchr(SCRIPT_WORD, next))
            scan_name(scanner);
        else
            script->at++;
        braces += (next == '{') - (next == '}');
        if (braces < 0 && script->depth > 0)
            return;
        previous = next;
    }
}

GPtrArray *wrapped_calls(const char *form, const char *script)
{
    g_autofree char *prefix = call_prefix(form);
    g_autoptr(GHashTable) constants =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Scanner scanner = {.script = {.at = script, .constants = constants},
                       .prefix = prefix,
                       .calls = g_ptr_array_new_with_free_func(wrapped_call_free)};
    if (prefix)
        scan_block(&scanner);
    return scanner.calls;
}
