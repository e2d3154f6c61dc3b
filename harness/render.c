#include "harness/render.h"

#include <string.h>

#include "base/array.h"
#include "scenario/template.h"

static const WireTool *offered(const cJSON *call, const WireRequest *request)
{
    ARRAY_EACH (const WireTool, tool, request->tools) {
        if (json_is(call, "tool", tool->name))
            return tool;
    }
    return NULL;
}

static const cJSON *first_offered(const cJSON *calls, const WireRequest *request)
{
    JSON_EACH (call, calls) {
        if (offered(call, request))
            return call;
    }
    return NULL;
}

static const cJSON *find_wrapper(const Profile *profile, const WireRequest *request)
{
    return first_offered(json_member(profile->data, "wrappers"), request);
}

const cJSON *render_choose(const Profile *profile, Action action, const WireRequest *request)
{
    const cJSON *choices = json_member(json_member(profile->data, "actions"), action_names[action]);
    const cJSON *direct = first_offered(choices, request);
    if (direct)
        return direct;
    JSON_EACH (choice, choices) {
        if (json_true(choice, "unlisted") || find_wrapper(profile, request))
            return choice;
    }
    return NULL;
}

/* A patch replaces whole lines, so `old` and `new` get the rest of their lines from the file. */
static void add_whole_lines(cJSON *values, GBytes *file)
{
    const char *old = json_text(values, "old");
    gsize len = 0;
    const char *data = file ? g_bytes_get_data(file, &len) : NULL;
    g_autofree char *text = g_strndup(data ? data : "", len);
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

cJSON *render_values(const Step *step, const cJSON *places, GBytes *file)
{
    cJSON *values = template_expand_tree(step->data, places);
    json_merge(values, places);
    g_autofree char *path = step_path(step, places);
    json_set_text(values, "path", path);
    json_set_text(values, "command", json_text(values, "shell"));
    if (step->action == ACTION_EDIT)
        add_whole_lines(values, file);
    return values;
}

static WireCall *call_new(const cJSON *form, const cJSON *values, const WireRequest *request,
                          const char *call_id)
{
    const char *input = json_text(form, "input");
    g_autoptr(cJSON) wanted = cJSON_CreateObject();
    json_merge(wanted, json_member(form, "arguments"));
    if (json_true(values, "escalate"))
        json_merge(wanted, json_member(form, "escalate"));
    g_autoptr(cJSON) arguments = template_expand_tree(wanted, values);
    g_autofree char *text = input ? template_expand(input, values) : json_print(arguments);
    const WireTool *tool = offered(form, request);
    WireCall *call = wire_call_new(call_id, json_text(form, "tool"), text);
    call->freeform = input != NULL;
    call->group = tool ? g_strdup(tool->group) : NULL;
    return call;
}

WireCall *render_call(const Profile *profile, const cJSON *rendering, const cJSON *values,
                      const WireRequest *request, const char *call_id)
{
    g_autoptr(WireCall) call = call_new(rendering, values, request, call_id);
    const cJSON *wrapper = offered(rendering, request) ? NULL : find_wrapper(profile, request);
    if (!wrapper)
        return g_steal_pointer(&call);
    g_autoptr(cJSON) input = cJSON_CreateString(call->arguments);
    g_autofree char *quoted = json_print(input);
    g_autoptr(cJSON) inner = cJSON_CreateObject();
    json_set_text(inner, "tool", call->name);
    json_set_text(inner, "arguments", call->freeform ? quoted : call->arguments);
    return call_new(wrapper, inner, request, call_id);
}
