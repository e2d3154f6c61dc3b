#include "profile/recognise.h"

#include <string.h>

#include "base/array.h"
#include "profile/patch.h"
#include "profile/wrapped.h"

/* The first that fits wins, so those that a harness may do through its shell come before `shell`.
 * Other actions are special cases of these. */
static const struct {
    Action action;
    RecognisedKind kind;
} candidates[] = {
    {ACTION_WRITE, RECOGNISED_WRITE},       {ACTION_EDIT, RECOGNISED_EDIT},
    {ACTION_READ, RECOGNISED_READ},         {ACTION_FETCH, RECOGNISED_FETCH},
    {ACTION_SUBAGENT, RECOGNISED_SUBAGENT}, {ACTION_SHELL, RECOGNISED_SHELL},
    {ACTION_MCP, RECOGNISED_MCP},
};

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
static gboolean match_arguments(const Rendering *rendering, const cJSON *arguments, cJSON *values)
{
    if (rendering->input)
        return match_form(rendering->input, cJSON_GetStringValue(arguments), values);
    JSON_EACH (form, rendering->arguments) {
        const char *text = cJSON_GetStringValue(json_member(arguments, form->string));
        if (cJSON_IsString(form) && strstr(form->valuestring, "{{") &&
            !match_form(form->valuestring, text, values))
            return FALSE;
    }
    return TRUE;
}

static gboolean match_name(const Rendering *rendering, const char *name, const char *group,
                           cJSON *values)
{
    if (!rendering->group || group)
        return match_form(rendering->tool, name, values) &&
               (!rendering->group || match_form(rendering->group, group, values));
    g_autofree char *joined = g_strconcat(rendering->group, "__", rendering->tool, NULL);
    return match_form(joined, name, values);
}

/* Real patches have context lines, hunks and several files, which no form covers. Returns the
 * call's patch if it stands where the rendering puts one, and begins with the same word. */
static const char *find_patch(const Rendering *rendering, const cJSON *arguments)
{
    const char *form = rendering->input;
    const char *text = cJSON_GetStringValue(arguments);
    JSON_EACH (argument, rendering->arguments) {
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

/* `values` is what the rendering's placeholders stood for. */
static void fill_action(RecognisedAction *action, const Rendering *rendering,
                        const cJSON *arguments, const cJSON *values)
{
    const cJSON *flag = json_first(rendering->escalate);
    const char *directory =
        rendering->directory ? json_text(arguments, rendering->directory) : NULL;
    action->command = g_strdup(json_text(values, "command"));
    action->escalate = flag && cJSON_Compare(flag, json_member(arguments, flag->string), TRUE);
    action->directory = g_strdup(directory ? directory : json_text(values, "directory"));
    action->path = g_strdup(json_text(values, "path"));
    action->text = g_strdup(json_text(values, "text"));
    action->old_text = g_strdup(json_text(values, "old"));
    action->new_text = g_strdup(json_text(values, "new"));
    action->url = g_strdup(json_text(values, "url"));
    action->server = g_strdup(json_text(values, "server"));
    action->tool = g_strdup(json_text(values, "tool"));
    action->arguments = action->kind == RECOGNISED_MCP ? json_copy(arguments) : NULL;
}

static gboolean match_direct(const Profile *profile, const char *name, const char *group,
                             const cJSON *arguments, GPtrArray *found)
{
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        ARRAY_EACH (const Rendering, rendering, profile->actions[candidates[i].action]) {
            g_autoptr(cJSON) values = cJSON_CreateObject();
            if (!match_name(rendering, name, group, values))
                continue;
            const char *patch = find_patch(rendering, arguments);
            if (patch) {
                patch_read(patch, found);
                return TRUE;
            }
            if (match_arguments(rendering, arguments, values)) {
                fill_action(recognised_list_add(found, candidates[i].kind), rendering, arguments,
                            values);
                return TRUE;
            }
        }
    }
    return FALSE;
}

static gboolean match_wrapped(const Profile *profile, const char *name, const char *script,
                              GPtrArray *found)
{
    ARRAY_EACH (const Rendering, wrapper, profile->wrappers) {
        if (!script || !wrapper->input || g_strcmp0(name, wrapper->tool) != 0)
            continue;
        g_autoptr(GPtrArray) calls = wrapped_calls(wrapper->input, script);
        ARRAY_EACH (const WrappedCall, call, calls) {
            if (!match_direct(profile, call->name, NULL, call->arguments, found))
                return FALSE;
        }
        return TRUE;
    }
    return FALSE;
}

GPtrArray *recognise_actions(const Profile *profile, const char *name, const char *group,
                             const cJSON *arguments)
{
    g_autoptr(GPtrArray) found = recognised_list_new();
    gboolean matched = match_direct(profile, name, group, arguments, found) ||
                       match_wrapped(profile, name, cJSON_GetStringValue(arguments), found);
    return matched && found->len > 0 ? g_steal_pointer(&found) : NULL;
}
