/* A call is tried as an MCP call, as a command, as each of the other actions, and last as a script
 * that makes such calls. A command is looked at again, for a harness may read and write by one. */
#include "profile/recognise.h"

#include <string.h>

#include "base/array.h"
#include "base/json_equal.h"
#include "base/pattern.h"
#include "profile/patch.h"
#include "profile/recognise_form.h"
#include "profile/wrapped.h"

typedef struct {
    const char *name;
    const char *group;
    const cJSON *arguments;
} Call;

/* The first that fits wins. MCP leads, since a server's tool may have the name of any other. The
 * actions that are not here are special cases of these. */
static const struct {
    Action action;
    RecognisedKind kind;
} candidates[] = {
    {ACTION_MCP, RECOGNISED_MCP},           {ACTION_SHELL, RECOGNISED_SHELL},
    {ACTION_WRITE, RECOGNISED_WRITE},       {ACTION_EDIT, RECOGNISED_EDIT},
    {ACTION_READ, RECOGNISED_READ},         {ACTION_FETCH, RECOGNISED_FETCH},
    {ACTION_SUBAGENT, RECOGNISED_SUBAGENT},
};

static gboolean match_name(const Rendering *rendering, const Call *call, cJSON *values)
{
    if (!rendering->group || call->group)
        return (!rendering->group || form_match(rendering->group, call->group, values)) &&
               form_match(rendering->tool, call->name, values) &&
               (!rendering->only || pattern_match(rendering->only, call->name));
    g_autofree char *joined = g_strconcat(rendering->group, "__", rendering->tool, NULL);
    return form_match(joined, call->name, values);
}

/* Whether the profile has the tool for some action, whatever the arguments. */
static gboolean is_action_tool(const Profile *profile, const Call *call)
{
    for (int action = 0; action < PROFILE_ACTION_COUNT; action++) {
        ARRAY_EACH (const Rendering, rendering,
                    action == ACTION_MCP ? NULL : profile->actions[action]) {
            ARRAY_EACH (const Rendering, variant, rendering->variants) {
                if (match_name(variant, call, NULL))
                    return TRUE;
            }
            if (match_name(rendering, call, NULL))
                return TRUE;
        }
    }
    return FALSE;
}

/* Some harnesses name a server's tools as they do their own, with no mark and no group. */
static gboolean is_own_tool(const Profile *profile, const Rendering *mcp, const Call *call)
{
    return !mcp->group && (is_action_tool(profile, call) ||
                           (profile->tools.own && pattern_match(profile->tools.own, call->name)));
}

/* The rendering's input, or its first argument with a placeholder; else NULL. `text` is set to what
 * the call has in that place. */
static const char *main_form(const Rendering *rendering, const Call *call, const char **text)
{
    *text = cJSON_GetStringValue(call->arguments);
    JSON_EACH (argument, rendering->arguments) {
        if (cJSON_IsString(argument) && strstr(argument->valuestring, "{{")) {
            *text = cJSON_GetStringValue(json_member(call->arguments, argument->string));
            return argument->valuestring;
        }
    }
    return rendering->input;
}

static gboolean asks_to_escalate(const Rendering *rendering, const Call *call)
{
    JSON_EACH (flag, rendering->escalate) {
        if (json_equal(flag, json_member(call->arguments, flag->string)))
            return TRUE;
    }
    return FALSE;
}

/* `values` is what the rendering's placeholders stood for. */
static void add_action(GPtrArray *found, RecognisedKind kind, const Rendering *rendering,
                       const Call *call, const cJSON *values)
{
    RecognisedAction *action = recognised_list_add(found, kind);
    const char *directory =
        rendering->directory ? json_text(call->arguments, rendering->directory) : NULL;
    directory = directory ? directory : json_text(values, "directory");
    action->command = g_strdup(json_text(values, "command"));
    action->escalate = asks_to_escalate(rendering, call);
    action->directory = directory && *directory ? g_strdup(directory) : NULL;
    action->path = g_strdup(json_text(values, "path"));
    action->text = g_strdup(json_text(values, "text"));
    action->old_text = g_strdup(json_text(values, "old"));
    action->new_text = g_strdup(json_text(values, "new"));
    action->url = g_strdup(json_text(values, "url"));
    action->server = g_strdup(json_text(values, "server"));
    action->tool = g_strdup(json_text(values, "tool"));
    action->arguments = kind == RECOGNISED_MCP ? json_copy(call->arguments) : NULL;
}

/* One for each URL of {{urls}}, or for each item of an argument that is a list; else just one. */
static void add_actions(GPtrArray *found, RecognisedKind kind, const Rendering *rendering,
                        const Call *call, cJSON *values)
{
    guint before = found->len;
    const char *prose = json_text(values, "urls");
    g_autoptr(GPtrArray) urls = prose ? form_find_urls(prose) : NULL;
    ARRAY_EACH (const char, url, urls)
        recognised_list_add(found, kind)->url = g_strdup(url);
    JSON_EACH (list, rendering->arguments) {
        const cJSON *forms = cJSON_IsArray(list) ? json_first(list) : NULL;
        JSON_EACH (item,
                   cJSON_IsObject(forms) ? json_member(call->arguments, list->string) : NULL) {
            if (form_match_members(forms, item, values))
                add_action(found, kind, rendering, call, values);
        }
    }
    if (!prose && found->len == before)
        add_action(found, kind, rendering, call, values);
}

/* Real patches have context lines, hunks and several files, which no form covers. */
static gboolean match_rendering(const Profile *profile, RecognisedKind kind,
                                const Rendering *rendering, const Call *call, GPtrArray *found)
{
    if (!match_name(rendering, call, NULL) ||
        (kind == RECOGNISED_MCP && is_own_tool(profile, rendering, call)))
        return FALSE;
    guint before = found->len;
    const char *text = NULL;
    const char *form = main_form(rendering, call, &text);
    g_autoptr(cJSON) values = cJSON_CreateObject();
    match_name(rendering, call, values);
    if (form && text && g_str_has_prefix(form, PATCH_BEGIN))
        patch_read(text, found);
    else if (rendering->input ? form_match(rendering->input, text, values)
                              : form_match_members(rendering->arguments, call->arguments, values))
        add_actions(found, kind, rendering, call, values);
    return found->len > before;
}

/* Puts the actions of the patch in the place of the last one, if its command applies a patch. */
static gboolean refine_to_patch(const char *form, GPtrArray *found)
{
    guint position = found->len - 1;
    const RecognisedAction *shell = found->pdata[position];
    g_autofree char *program = g_strndup(form, strcspn(form, " "));
    g_autofree char *entered = NULL;
    g_autofree char *patch = patch_find_in_command(shell->command, program, &entered);
    if (!patch)
        return FALSE;
    patch_read(patch, found);
    if (found->len == position + 1)
        return FALSE;
    gboolean is_below = shell->directory && !(entered && g_path_is_absolute(entered));
    for (guint i = position + 1; i < found->len; i++) {
        RecognisedAction *action = found->pdata[i];
        action->escalate = shell->escalate;
        action->directory =
            is_below ? g_build_filename(shell->directory, entered, NULL) : g_strdup(entered);
    }
    g_ptr_array_remove_index(found, position);
    return TRUE;
}

static gboolean refine_to_file(const char *form, RecognisedKind kind, RecognisedAction *shell)
{
    g_autoptr(cJSON) values = cJSON_CreateObject();
    if (!form_match(form, shell->command, values) || !json_text(values, "path"))
        return FALSE;
    shell->kind = kind;
    shell->path = g_strdup(json_text(values, "path"));
    shell->text = g_strdup(json_text(values, "text"));
    return TRUE;
}

/* The last action is a command of `tool`, which the profile may also use for other actions. */
static void refine_command(const Profile *profile, const char *tool, const Call *call,
                           GPtrArray *found)
{
    RecognisedAction *shell = found->pdata[found->len - 1];
    for (size_t i = 0; shell->command && i < G_N_ELEMENTS(candidates); i++) {
        ARRAY_EACH (const Rendering, rendering, profile->actions[candidates[i].action]) {
            const char *text = NULL;
            const char *form =
                g_str_equal(rendering->tool, tool) ? main_form(rendering, call, &text) : NULL;
            if (!form || candidates[i].kind == RECOGNISED_SHELL)
                continue;
            if (strstr(form, PATCH_BEGIN) ? refine_to_patch(form, found)
                                          : refine_to_file(form, candidates[i].kind, shell))
                return;
        }
    }
}

static gboolean match_with_variants(const Profile *profile, RecognisedKind kind,
                                    const Rendering *rendering, const Call *call, GPtrArray *found)
{
    ARRAY_EACH (const Rendering, variant, rendering->variants) {
        if (match_rendering(profile, kind, variant, call, found))
            return TRUE;
    }
    return match_rendering(profile, kind, rendering, call, found);
}

static gboolean match_direct(const Profile *profile, const Call *call, GPtrArray *found)
{
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        ARRAY_EACH (const Rendering, rendering, profile->actions[candidates[i].action]) {
            if (!match_with_variants(profile, candidates[i].kind, rendering, call, found))
                continue;
            if (candidates[i].kind == RECOGNISED_SHELL)
                refine_command(profile, rendering->tool, call, found);
            return TRUE;
        }
    }
    return FALSE;
}

/* Calls that stand for no action are passed over. One that does must be read, or the actions would
 * be taken for all that the script does. */
static gboolean match_script(const Profile *profile, const char *form, const char *script,
                             GPtrArray *found)
{
    g_autoptr(GPtrArray) calls = wrapped_calls(form, script);
    ARRAY_EACH (const WrappedCall, inner, calls) {
        Call call = {.name = inner->name, .arguments = inner->arguments};
        if (match_direct(profile, &call, found) ? !call.arguments : is_action_tool(profile, &call))
            return FALSE;
    }
    return TRUE;
}

static gboolean match_wrapped(const Profile *profile, const Call *call, GPtrArray *found)
{
    const char *script = cJSON_GetStringValue(call->arguments);
    ARRAY_EACH (const Rendering, wrapper, profile->wrappers) {
        if (script && wrapper->input && g_strcmp0(call->name, wrapper->tool) == 0)
            return match_script(profile, wrapper->input, script, found);
    }
    return FALSE;
}

GPtrArray *recognise_actions(const Profile *profile, const char *name, const char *group,
                             const cJSON *arguments)
{
    g_autoptr(GPtrArray) found = recognised_list_new();
    Call call = {name, group, arguments};
    gboolean matched = match_direct(profile, &call, found) || match_wrapped(profile, &call, found);
    return matched && found->len > 0 ? g_steal_pointer(&found) : NULL;
}

/* Some profiles take every name with an underscore for a server's tool, so here the name must say
 * that it is one, or a script call it. */
GPtrArray *recognise_actions_of_any(const GPtrArray *profiles, const char *name, const char *group,
                                    const cJSON *arguments)
{
    gboolean says_mcp = pattern_match("\\Amcp_", group) || pattern_match("\\Amcp_", name);
    ARRAY_EACH (const Profile, profile, profiles) {
        g_autoptr(GPtrArray) actions = recognise_actions(profile, name, group, arguments);
        const RecognisedAction *first = actions ? actions->pdata[0] : NULL;
        if (first && (first->kind != RECOGNISED_MCP || says_mcp || cJSON_IsString(arguments)))
            return g_steal_pointer(&actions);
    }
    return NULL;
}
