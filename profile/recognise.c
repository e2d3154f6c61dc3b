#include "profile/recognise.h"

#include <string.h>

#include "profile/patch.h"
#include "profile/wrapped.h"

/* The first that fits wins, so those that a harness may do through its shell come before `shell`.
 * Other actions are special cases of these. */
static const char *const actions[] = {"write", "edit", "read", "fetch", "subagent", "shell", "mcp"};

/* What a placeholder matches, by how it ends. A path is rendered absolute, so only such a word can
 * have come from one. */
static const struct {
    const char *ending;
    const char *pattern;
} filters[] = {
    {"}}", "(?<%s>.*?)"},
    {"|shell}}", "(?<quote>'?)(?<%s>(?<=')/[^']*|/[\\w/.+,:@-]*)\\k<quote>"},
};

static void append_literal(GString *pattern, const char *text, size_t len)
{
    g_autofree char *escaped = g_regex_escape_string(text, (int)len);
    g_string_append(pattern, escaped);
}

/* Returns the end of the placeholder, or NULL if it cannot be read backwards. */
static const char *append_placeholder(GString *pattern, const char *open, GPtrArray *names)
{
    char *name = g_strndup(open + 2, strcspn(open + 2, "|}"));
    g_ptr_array_add(names, name);
    const char *ending = open + 2 + strlen(name);
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
        if (!g_str_has_prefix(ending, filters[i].ending))
            continue;
        g_string_append(pattern, filters[i].pattern);
        g_string_replace(pattern, "%s", name, 1);
        return ending + strlen(filters[i].ending);
    }
    return NULL;
}

/* Whether `form` can expand to `text`. If so, `values` gets what its placeholders stood for. */
static gboolean match_form(const char *form, const char *text, cJSON *values)
{
    g_autoptr(GString) pattern = g_string_new("\\A");
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *open; form && (open = strstr(form, "{{"));) {
        append_literal(pattern, form, open - form);
        form = append_placeholder(pattern, open, names);
    }
    if (!form || !text)
        return FALSE;
    append_literal(pattern, form, strlen(form));
    g_string_append(pattern, "\\z");
    /* A placeholder by itself takes text of any size, which would pass the matcher's limits. */
    if (names->len == 1 && g_str_has_prefix(pattern->str, "\\A(?<") &&
        g_str_has_suffix(pattern->str, ">.*?)\\z")) {
        json_set_text(values, names->pdata[0], text);
        return TRUE;
    }
    g_autoptr(GRegex) regex = g_regex_new(pattern->str, G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!regex || !g_regex_match(regex, text, 0, &match))
        return FALSE;
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *value = g_match_info_fetch_named(match, names->pdata[i]);
        json_set_text(values, names->pdata[i], value);
    }
    return TRUE;
}

/* Arguments without a placeholder, such as a time limit, are the caller's to choose. */
static gboolean match_arguments(const cJSON *rendering, const cJSON *arguments, cJSON *values)
{
    if (json_text(rendering, "input"))
        return match_form(json_text(rendering, "input"), cJSON_GetStringValue(arguments), values);
    JSON_EACH (form, json_member(rendering, "arguments")) {
        const char *text = cJSON_GetStringValue(json_member(arguments, form->string));
        if (cJSON_IsString(form) && strstr(form->valuestring, "{{") &&
            !match_form(form->valuestring, text, values))
            return FALSE;
    }
    return TRUE;
}

static gboolean match_name(const cJSON *rendering, const cJSON *call, cJSON *values)
{
    const char *group = json_text(rendering, "group");
    const char *name = json_text(call, "name");
    if (!group || json_text(call, "namespace"))
        return match_form(json_text(rendering, "tool"), name, values) &&
               (!group || match_form(group, json_text(call, "namespace"), values));
    g_autofree char *joined = g_strconcat(group, "__", json_text(rendering, "tool"), NULL);
    return match_form(joined, name, values);
}

/* Real patches have context lines, hunks and several files, which no form covers. Returns the
 * call's patch if it stands where the rendering puts one, and begins with the same word. */
static const char *find_patch(const cJSON *rendering, const cJSON *arguments)
{
    const char *form = json_text(rendering, "input");
    const char *text = cJSON_GetStringValue(arguments);
    JSON_EACH (argument, json_member(rendering, "arguments")) {
        if (cJSON_IsString(argument) && strstr(argument->valuestring, PATCH_BEGIN)) {
            form = argument->valuestring;
            text = cJSON_GetStringValue(json_member(arguments, argument->string));
        }
    }
    if (!form || !text || !strstr(form, PATCH_BEGIN) ||
        strncmp(form, text, strcspn(form, " ")) != 0)
        return NULL;
    return strstr(text, PATCH_BEGIN);
}

static void add_options(cJSON *values, const cJSON *rendering, const cJSON *arguments)
{
    const cJSON *flag = json_first(json_member(rendering, "escalate"));
    const char *directory = json_text(rendering, "directory");
    if (flag && cJSON_Compare(flag, json_member(arguments, flag->string), TRUE))
        json_set_bool(values, "escalate", TRUE);
    if (directory && json_text(arguments, directory))
        json_set_text(values, "directory", json_text(arguments, directory));
    if (json_is(values, "action", "mcp"))
        json_set(values, "arguments", json_copy(arguments));
}

static gboolean match_rendering(const char *action, const cJSON *rendering, const cJSON *call,
                                cJSON *found)
{
    const cJSON *arguments = json_member(call, "arguments");
    g_autoptr(cJSON) values = cJSON_CreateObject();
    if (!match_name(rendering, call, values))
        return FALSE;
    const char *patch = find_patch(rendering, arguments);
    if (patch) {
        patch_read(patch, found);
        return TRUE;
    }
    if (!match_arguments(rendering, arguments, values))
        return FALSE;
    json_set_text(values, "action", action);
    add_options(values, rendering, arguments);
    cJSON_AddItemToArray(found, g_steal_pointer(&values));
    return TRUE;
}

static gboolean match_direct(const Profile *profile, const cJSON *call, cJSON *found)
{
    const cJSON *section = json_member(profile->data, "actions");
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++) {
        JSON_EACH (rendering, json_member(section, actions[i])) {
            if (match_rendering(actions[i], rendering, call, found))
                return TRUE;
        }
    }
    return FALSE;
}

static gboolean match_wrapped(const Profile *profile, const cJSON *call, cJSON *found)
{
    const char *script = json_text(call, "arguments");
    JSON_EACH (wrapper, json_member(profile->data, "wrappers")) {
        const char *form = json_text(wrapper, "input");
        if (!script || !form || !json_is(call, "name", json_text(wrapper, "tool")))
            continue;
        g_autoptr(cJSON) inner_calls = wrapped_calls(form, script);
        JSON_EACH (inner, inner_calls) {
            if (!match_direct(profile, inner, found))
                return FALSE;
        }
        return TRUE;
    }
    return FALSE;
}

cJSON *recognise_call(const Profile *profile, const cJSON *call)
{
    g_autoptr(cJSON) found = cJSON_CreateArray();
    gboolean matched = match_direct(profile, call, found) || match_wrapped(profile, call, found);
    return matched && json_first(found) ? g_steal_pointer(&found) : NULL;
}
