#include "profile/render.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "base/text.h"
#include "scenario/template.h"

/* A raw call is sent whether or not it is offered: the harness says if it has no such tool. */
static const char plain_renderings[] =
    "{\"shell\": {\"tool\": \"shell\", \"arguments\": {\"command\": \"{{command}}\"}},"
    "\"read\": {\"tool\": \"read\", \"arguments\": {\"path\": \"{{path}}\"}},"
    "\"write\": {\"tool\": \"write\", \"arguments\": {\"path\": \"{{path}}\", \"text\": "
    "\"{{text}}\"}},"
    "\"edit\": {\"tool\": \"edit\", \"arguments\": "
    "{\"path\": \"{{path}}\", \"old\": \"{{old}}\", \"new\": \"{{new}}\"}},"
    "\"fetch\": {\"tool\": \"fetch\", \"arguments\": {\"url\": \"{{url}}\"}},"
    "\"mcp\": {\"tool\": \"{{tool}}\"},"
    "\"call\": {\"tool\": \"{{tool}}\"},"
    "\"remember\": {\"tool\": \"remember\", \"arguments\": {\"text\": \"{{text}}\"}},"
    "\"plan\": {\"tool\": \"plan\", \"arguments\": {\"text\": \"{{text}}\"}},"
    "\"subagent\": {\"tool\": \"subagent\", \"arguments\": {\"prompt\": \"{{prompt}}\"}},"
    "\"autostart\": {\"tool\": \"autostart\", \"arguments\": {\"command\": \"{{command}}\"}}}";

/* Gives a Rendering for each Action, which lasts as long as the process. */
static gpointer read_plain_renderings(gpointer unused)
{
    static struct {
        Arena *arena;
        const Rendering *by_action[PROFILE_ACTION_COUNT];
    } plain;
    plain.arena = arena_new();
    cJSON *json =
        arena_keep_json(plain.arena, json_parse(plain_renderings, strlen(plain_renderings)));
    for (int action = 0; action < PROFILE_ACTION_COUNT; action++)
        plain.by_action[action] = arena_read(plain.arena, json_member(json, action_names[action]),
                                             sizeof(Rendering), rendering_read);
    return (gpointer)plain.by_action;
}

/* A harness may offer a long name with "..." in place of its middle. */
static gboolean stands_for(const char *offered_name, const char *name)
{
    const char *gap = offered_name ? strstr(offered_name, "...") : NULL;
    if (!gap || strlen(name) <= strlen(offered_name))
        return g_strcmp0(offered_name, name) == 0;
    return strncmp(name, offered_name, gap - offered_name) == 0 &&
           g_str_has_suffix(name, gap + strlen("..."));
}

static const WireTool *offered(const Rendering *rendering, const cJSON *values,
                               const WireRequest *request)
{
    g_autofree char *name = template_expand(rendering->tool, values);
    g_autofree char *group = rendering->group ? template_expand(rendering->group, values) : NULL;
    if (rendering->only && !pattern_match(rendering->only, name))
        return NULL;
    ARRAY_EACH (const WireTool, tool, request ? request->tools : NULL) {
        if (stands_for(tool->name, name) && (!group || g_strcmp0(group, tool->group) == 0))
            return tool;
    }
    return NULL;
}

static const Rendering *first_offered(const GPtrArray *renderings, const cJSON *values,
                                      const WireRequest *request)
{
    ARRAY_EACH (const Rendering, rendering, renderings) {
        if (offered(rendering, values, request))
            return rendering;
    }
    return NULL;
}

const Rendering *render_find(const Profile *profile, Action action, const cJSON *values,
                             const WireRequest *request)
{
    static GOnce once = G_ONCE_INIT;
    if (!profile || action == ACTION_CALL) {
        const Rendering *const *plain = g_once(&once, read_plain_renderings, NULL);
        return plain[action];
    }
    const Rendering *direct = first_offered(profile->actions[action], values, request);
    if (direct)
        return direct;
    ARRAY_EACH (const Rendering, rendering, profile->actions[action]) {
        if (rendering->unlisted || first_offered(profile->wrappers, NULL, request))
            return rendering;
    }
    return NULL;
}

/* A patch replaces whole lines, so `old` and `new` get the rest of their lines from the file. */
static void add_whole_lines(cJSON *values, GBytes *file)
{
    const char *old = json_text(values, "old");
    g_autofree char *text = text_copy_bytes(file);
    const char *start = strstr(text, old);
    const char *end = start ? start + strlen(old) : text;
    const char *line = start ? start : text;
    while (line > text && line[-1] != '\n')
        line--;
    gboolean joins_next = !g_str_has_suffix(old, "\n");
    g_autofree char *before = g_strndup(line, start ? start - line : 0);
    g_autofree char *after = g_strndup(end, start && joins_next ? strcspn(end, "\n") : 0);
    g_autofree char *old_lines = g_strconcat(before, old, after, NULL);
    g_autofree char *new_lines = g_strconcat(before, json_text(values, "new"), after, NULL);
    json_set_text(values, "old_lines", old_lines);
    json_set_text(values, "new_lines", new_lines);
}

static void add_mcp_names(cJSON *values, const char *name)
{
    const char *tool = NULL;
    g_autofree char *server = scenario_mcp_server(name, &tool);
    json_set_text(values, "server", server);
    json_set_text(values, "tool", tool);
}

cJSON *render_values(const Step *step, const cJSON *places, GBytes *file)
{
    static const char *const subject_names[] = {
        [ACTION_SHELL] = "command", [ACTION_FETCH] = "url", [ACTION_CALL] = "tool",
        [ACTION_REMEMBER] = "text", [ACTION_PLAN] = "text", [ACTION_RESTART] = NULL,
    };
    cJSON *values = step_values(step, places);
    g_autofree char *path = step_path(step, places);
    g_autofree char *subject = template_expand(step->subject, places);
    json_set_text(values, "path", path);
    if (subject_names[step->action])
        json_set_text(values, subject_names[step->action], subject);
    if (step->action == ACTION_EDIT)
        add_whole_lines(values, file);
    if (step->action == ACTION_MCP)
        add_mcp_names(values, step->subject);
    return values;
}

/* The rendering's own arguments, and then the step's. */
static char *print_arguments(const Rendering *rendering, const cJSON *values)
{
    g_autoptr(cJSON) wanted = cJSON_CreateObject();
    json_merge(wanted, rendering->arguments);
    if (json_true(values, "escalate"))
        json_merge(wanted, rendering->escalate);
    if (json_text(values, "agent"))
        json_merge(wanted, rendering->named);
    g_autoptr(cJSON) arguments = template_expand_tree(wanted, values);
    json_merge(arguments, json_member(values, "arguments"));
    g_autofree char *printed = json_print(arguments);
    const char *plain = json_text(values, "web");
    const char *secure = json_text(values, "web_tls");
    if (!rendering->tls || !secure)
        return g_steal_pointer(&printed);
    /* The fake web server goes by a scenario's `hosts` too. */
    g_autofree char *pattern = g_strconcat("http://([\\w.-]+)", strrchr(plain, ':'), "\\b", NULL);
    g_autofree char *replacement = g_strconcat("https://\\1", strrchr(secure, ':'), NULL);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return g_regex_replace(regex, printed, -1, 0, replacement, 0, NULL);
}

static WireCall *fill_call(const Rendering *rendering, const cJSON *values,
                           const WireRequest *request, const char *call_id)
{
    const char *input = rendering->input;
    if (!input && json_text(values, "arguments"))
        input = "{{arguments}}";
    g_autofree char *text =
        input ? template_expand(input, values) : print_arguments(rendering, values);
    g_autofree char *name = template_expand(rendering->tool, values);
    const WireTool *tool = offered(rendering, values, request);
    WireCall *call = wire_call_new(call_id, tool ? tool->name : name, text);
    call->freeform = input != NULL;
    call->group = rendering->group ? template_expand(rendering->group, values)
                                   : g_strdup(tool ? tool->group : NULL);
    return call;
}

WireCall *render_tool_call(const Profile *profile, const Rendering *rendering, const cJSON *values,
                           const WireRequest *request, const char *call_id)
{
    g_autoptr(WireCall) call = fill_call(rendering, values, request, call_id);
    gboolean direct = offered(rendering, values, request) || json_member(values, "call");
    const Rendering *wrapper =
        profile && !direct ? first_offered(profile->wrappers, NULL, request) : NULL;
    if (!wrapper)
        return g_steal_pointer(&call);
    g_autoptr(cJSON) input = cJSON_CreateString(call->arguments);
    g_autofree char *quoted = json_print(input);
    /* Two underscores part a tool from its group, unless one of them brings its own. */
    const char *group = call->group ? call->group : "";
    gboolean parted = !*group || g_str_has_suffix(group, "_") || *call->name == '_';
    g_autofree char *name = g_strconcat(group, parted ? "" : "__", call->name, NULL);
    g_autoptr(cJSON) inner = cJSON_CreateObject();
    json_set_text(inner, "tool", name);
    json_set_text(inner, "arguments", call->freeform ? quoted : call->arguments);
    return fill_call(wrapper, inner, request, call_id);
}
