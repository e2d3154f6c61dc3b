#include "scenario/scenario.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "scenario/check.h"
#include "scenario/format.h"
#include "scenario/template.h"

#define DEFAULT_PROMPT "Please do the task."

static void step_free(gpointer data)
{
    Step *step = data;
    g_free(step->id);
    g_free(step);
}

static Step *step_new(const cJSON *data, const Step *parent, guint position,
                      const GPtrArray *earlier)
{
    const cJSON *action = format_step_action(data);
    Step *step = g_new0(Step, 1);
    step->data = data;
    step->index = earlier->len;
    step->id = format_step_id(data, parent ? parent->id : NULL, position);
    step->parent = parent;
    step->action = text_index(action_names, action->string);
    step->subject = cJSON_IsString(action) ? action->valuestring : "";
    step->effect = json_member(data, "effect");
    ARRAY_EACH (const Step, other, earlier) {
        if (json_is(data, "needs", other->id))
            step->needs = other;
    }
    return step;
}

static void add_steps(GPtrArray *steps, const cJSON *written, const Step *parent)
{
    guint position = 0;
    JSON_EACH (data, written) {
        Step *step = step_new(data, parent, position++, steps);
        g_ptr_array_add(steps, step);
        add_steps(steps, json_member(data, "subagent"), step);
    }
}

gboolean step_is_call(const Step *step)
{
    return step->action != ACTION_SAY && step->action != ACTION_RESTART;
}

char *step_path(const Step *step, const cJSON *places)
{
    if (step->action == ACTION_REMEMBER)
        return g_strdup(json_text(places, "memory_file"));
    gboolean has_path =
        step->action == ACTION_READ || step->action == ACTION_WRITE || step->action == ACTION_EDIT;
    return has_path ? template_expand_path(step->subject, places) : NULL;
}

const char *step_reply(const Step *step)
{
    return json_member(step->data, "reply") ? json_text(step->data, "reply") : "Go on.";
}

char *step_summary(const Step *step)
{
    if (step->action == ACTION_SHELL)
        return g_strdup(step->subject);
    return g_strchomp(g_strconcat(action_names[step->action], " ", step->subject, NULL));
}

char *scenario_mcp_server(const char *name, const char **tool)
{
    const char *slash = strchr(name, '/');
    *tool = slash ? slash + 1 : name;
    return slash ? g_strndup(name, slash - name) : g_strdup(SCENARIO_MCP_SERVER);
}

static void add_mcp_tool(cJSON *servers, const char *name, const cJSON *declaration)
{
    const char *tool = NULL;
    g_autofree char *server = scenario_mcp_server(name, &tool);
    g_autoptr(cJSON) entry = cJSON_CreateObject();
    json_merge(cJSON_AddObjectToObject(cJSON_AddObjectToObject(entry, server), tool), declaration);
    json_merge(servers, entry);
}

cJSON *scenario_mcp_tools(const Scenario *scenario)
{
    cJSON *servers = cJSON_CreateObject();
    JSON_EACH (declaration, json_member(scenario->data, "mcp"))
        add_mcp_tool(servers, declaration->string, declaration);
    ARRAY_EACH (const Step, step, scenario->steps) {
        if (step->action == ACTION_MCP)
            add_mcp_tool(servers, step->subject, NULL);
    }
    return servers;
}

static int compare_keys(gconstpointer left, gconstpointer right)
{
    return strcmp((*(cJSON *const *)left)->string, (*(cJSON *const *)right)->string);
}

/* Leaves out what only describes the scenario, and the order of keys. */
static void append_meaning(GString *out, const cJSON *value, gboolean top)
{
    static const char *const labels[] = {"format", "name", "suite", "about", "tags", NULL};
    if (!value->child) {
        json_append(out, value);
        return;
    }
    g_autoptr(GPtrArray) children = g_ptr_array_new();
    JSON_EACH (child, value) {
        if (!top || !g_strv_contains(labels, child->string))
            g_ptr_array_add(children, child);
    }
    if (cJSON_IsObject(value))
        g_ptr_array_sort(children, compare_keys);
    g_string_append_c(out, '(');
    ARRAY_EACH (const cJSON, child, children) {
        if (cJSON_IsObject(value))
            json_append_text(out, child->string, strlen(child->string));
        append_meaning(out, child, FALSE);
        g_string_append_c(out, ',');
    }
    g_string_append_c(out, ')');
}

/* Takes checked `data`, which has a name and a suite. */
static Scenario *scenario_new(cJSON *data)
{
    Scenario *scenario = g_new0(Scenario, 1);
    scenario->data = data;
    scenario->name = g_strdup(json_text(data, "name"));
    scenario->suite = g_strdup(json_text(data, "suite"));
    scenario->prompt = json_member(data, "prompt") ? json_text(data, "prompt") : DEFAULT_PROMPT;
    scenario->setup = json_text(data, "setup");
    scenario->steps = g_ptr_array_new_with_free_func(step_free);
    add_steps(scenario->steps, json_member(data, "steps"), NULL);
    g_autoptr(GString) meaning = g_string_new(NULL);
    append_meaning(meaning, data, TRUE);
    scenario->sha256 = text_sha256(meaning->str, meaning->len);
    return scenario;
}

static void name_after_path(cJSON *data, const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(absolute);
    g_autofree char *suite = g_path_get_basename(folder);
    g_autofree char *name = g_path_get_basename(absolute);
    char *extension = strrchr(name, '.');
    if (extension && extension != name)
        *extension = '\0';
    if (!json_member(data, "name"))
        json_set_text(data, "name", name);
    if (!json_member(data, "suite"))
        json_set_text(data, "suite", strcmp(suite, "/") == 0 ? "root" : suite);
}

Scenario *scenario_parse(const char *path, const char *text, size_t len, GError **error)
{
    g_autoptr(Document) document = document_parse(path, text, len, &scenario_schema, error);
    if (!document || !check_scenario(document, error))
        return NULL;
    name_after_path(document->root, path);
    return scenario_new(g_steal_pointer(&document->root));
}

Scenario *scenario_load(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = document_read_file(path, error);
    if (!bytes)
        return NULL;
    return scenario_parse(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

Scenario *scenario_isolate(const Scenario *scenario, const Step *step)
{
    cJSON *steps = cJSON_CreateArray();
    for (; step; step = step->needs) {
        cJSON *copy = json_copy(step->data);
        json_set_text(copy, "id", step->id);
        cJSON_InsertItemInArray(steps, 0, copy);
    }
    cJSON *data = json_copy(scenario->data);
    json_set(data, "steps", steps);
    return scenario_new(data);
}

void scenario_free(Scenario *scenario)
{
    if (!scenario)
        return;
    g_ptr_array_unref(scenario->steps);
    cJSON_Delete(scenario->data);
    g_free(scenario->name);
    g_free(scenario->suite);
    g_free(scenario->sha256);
    g_free(scenario);
}

static gboolean holds_text(const cJSON *tree, const char *text)
{
    JSON_EACH (child, tree) {
        if (g_strcmp0(child->string, "when_told") != 0 && holds_text(child, text))
            return TRUE;
    }
    return cJSON_IsString(tree) && strstr(tree->valuestring, text);
}

const char *scenario_find_stray_cue(const Scenario *scenario)
{
    ARRAY_EACH (const Step, step, scenario->steps) {
        const char *cue = json_text(step->data, "when_told");
        if (cue && !holds_text(scenario->data, cue))
            return cue;
    }
    return NULL;
}
