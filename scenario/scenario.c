#include "scenario/scenario.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"
#include "scenario/check.h"
#include "scenario/places.h"
#include "scenario/template.h"

#define DEFAULT_PROMPT "Please do the task."
#define DEFAULT_REPLY "Go on."

static void step_free(gpointer data)
{
    Step *step = data;
    g_free(step->id);
    g_array_unref(step->faults);
    g_free(step->effect);
    g_free(step);
}

static Effect *read_effect(const cJSON *data)
{
    Effect *effect = g_new(Effect, 1);
    *effect = (Effect){
        .exists = json_text(data, "exists"),
        .missing = json_text(data, "missing"),
        .contains_path = json_text(data, "contains.path"),
        .contains_text = json_text(data, "contains.text"),
        .told = json_text(data, "told"),
        .received = json_text(data, "received"),
        .ran = json_text(data, "ran"),
        .check = json_text(data, "check"),
        .source = data,
    };
    return effect;
}

/* One of `names`, or a list of them, as an array of their positions. */
static GArray *read_choices(const cJSON *data, const char *const *names)
{
    GArray *choices = g_array_new(FALSE, FALSE, sizeof(int));
    g_auto(GStrv) words = json_strv(data);
    for (char **word = words; *word; word++) {
        int choice = text_index(names, *word);
        g_array_append_val(choices, choice);
    }
    return choices;
}

static Step *step_new(const cJSON *data, const Step *parent, guint position,
                      const GPtrArray *earlier)
{
    const cJSON *action = format_step_action(data);
    const char *reply = json_text(data, "reply");
    const cJSON *effect = json_member(data, "effect");
    Step *step = g_new(Step, 1);
    *step = (Step){
        .index = earlier->len,
        .id = format_step_id(data, parent ? parent->id : NULL, position),
        .parent = parent,
        .action = text_index(action_names, action->string),
        .subject = cJSON_IsString(action) ? action->valuestring : "",
        .text = json_text(data, "text"),
        .old_text = json_text(data, "old"),
        .new_text = json_text(data, "new"),
        .arguments = json_member(data, "arguments"),
        .escalate = json_true(data, "escalate"),
        .enters = json_true(data, "enters"),
        .autostart = text_choice(autostart_names, json_text(data, "autostart")),
        .command = json_text(data, "command"),
        .agent = json_text(data, "agent"),
        .resumes = json_is(data, "restart", "resume"),
        .reply = reply ? reply : DEFAULT_REPLY,
        .when_told = json_text(data, "when_told"),
        .reasoning = json_text(data, "reasoning"),
        .parallel = json_true(data, "parallel"),
        .faults = read_choices(json_member(data, "fault"), fault_names),
        .reviewer = text_choice(reviewer_reply_names, json_text(data, "reviewer")),
        .answer = text_choice(answer_names, json_text(data, "answer")),
        .effect = effect ? read_effect(effect) : NULL,
        .data = data,
    };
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

GStrv step_expect(const Step *step, const char *harness)
{
    return json_strv(format_for_harness(json_member(step->data, "expect"), harness));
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

cJSON *step_values(const Step *step, const cJSON *places)
{
    cJSON *values = template_expand_tree(step->data, places);
    json_merge(values, places);
    return values;
}

/* That placeholder is only a way to write .git that holds in any checkout. */
static void spell_git_dir(GString *text)
{
    g_string_replace(text, "{{git_dir}}", ".git", 0);
    g_string_replace(text, "{{git_dir|shell}}", ".git", 0);
}

char *step_summary(const Step *step)
{
    GString *summary = g_string_new(step->agent ? step->agent : step->subject);
    spell_git_dir(summary);
    if (step->action == ACTION_SHELL)
        return g_string_free(summary, FALSE);
    g_string_prepend(g_string_prepend_c(summary, ' '), action_names[step->action]);
    return g_strchomp(g_string_free(summary, FALSE));
}

char *scenario_mcp_server(const char *name, const char **tool)
{
    const char *slash = strchr(name, '/');
    *tool = slash ? slash + 1 : name;
    return slash ? g_strndup(name, slash - name) : g_strdup(SCENARIO_MCP_SERVER);
}

static void mcp_tool_free(gpointer data)
{
    g_free(((McpTool *)data)->server);
    g_free(data);
}

/* `declaration` is NULL for a tool that is only called. A tool can be named in two ways, so it may
 * be there already. */
static void add_mcp_tool(GPtrArray *tools, const char *full_name, const cJSON *declaration)
{
    const char *name = NULL;
    g_autofree char *server = scenario_mcp_server(full_name, &name);
    McpTool *tool = NULL;
    ARRAY_EACH (McpTool, known, tools) {
        if (g_str_equal(known->server, server) && g_str_equal(known->name, name))
            tool = known;
    }
    if (!tool) {
        tool = g_new(McpTool, 1);
        *tool = (McpTool){.server = g_steal_pointer(&server), .name = name};
        g_ptr_array_add(tools, tool);
    }
    if (json_member(declaration, "description"))
        tool->description = json_text(declaration, "description");
    if (json_member(declaration, "result"))
        tool->result = json_text(declaration, "result");
    if (json_member(declaration, "read_only"))
        tool->read_only = json_true(declaration, "read_only");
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
        g_autoptr(GString) text = g_string_new(NULL);
        json_append(text, value);
        spell_git_dir(text);
        g_string_append(out, text->str);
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
    Scenario *scenario = g_new(Scenario, 1);
    *scenario = (Scenario){
        .name = json_text(data, "name"),
        .suite = json_text(data, "suite"),
        .about = json_text(data, "about"),
        .tags = json_strv(json_member(data, "tags")),
        .prompt = json_member(data, "prompt") ? json_text(data, "prompt") : DEFAULT_PROMPT,
        .files = json_member(data, "files"),
        .setup = json_text(data, "setup"),
        .hook = json_text(data, "hook"),
        .pages = json_member(data, "web"),
        .hosts = json_strv(json_member(data, "hosts")),
        .declares_mcp = json_member(data, "mcp") != NULL,
        .mcp_tools = g_ptr_array_new_with_free_func(mcp_tool_free),
        .steps = g_ptr_array_new_with_free_func(step_free),
        .data = data,
    };
    add_steps(scenario->steps, json_member(data, "steps"), NULL);
    JSON_EACH (declaration, json_member(data, "mcp"))
        add_mcp_tool(scenario->mcp_tools, declaration->string, declaration);
    ARRAY_EACH (const Step, step, scenario->steps) {
        if (step->action == ACTION_MCP)
            add_mcp_tool(scenario->mcp_tools, step->subject, NULL);
    }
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
    Scenario *scenario = scenario_new(g_steal_pointer(&document->root));
    scenario->document = g_steal_pointer(&document);
    return scenario;
}

Scenario *scenario_from_json(const char *path, const cJSON *data, GError **error)
{
    g_autofree char *text = json_print(data);
    g_autoptr(GError) problem = NULL;
    Scenario *scenario = scenario_parse(path, text, strlen(text), &problem);
    if (scenario) {
        g_clear_pointer(&scenario->document, document_free);
        return scenario;
    }
    g_autofree char *cause = pattern_capture("(?s)\\A(?:.*?:\\d+:\\d+: )?(.*)", problem->message);
    error_set(error, ERROR_INPUT, "%s", cause);
    return NULL;
}

Scenario *scenario_load(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = document_read_file(path, error);
    if (!bytes)
        return NULL;
    return scenario_parse(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

gboolean scenario_check_harnesses(const Scenario *scenario, const char *const *known,
                                  GError **error)
{
    const Document *document = scenario->document;
    ARRAY_EACH (const Step, step, scenario->steps) {
        if (!check_harness_names(document, json_member(step->data, "expect"), known, error))
            return FALSE;
    }
    return check_harness_names(document, json_member(scenario->data, "first_args"), known, error);
}

GStrv scenario_first_args(const Scenario *scenario, const char *harness)
{
    const cJSON *all = json_member(scenario->data, "first_args");
    const cJSON *own = format_for_harness(all, harness);
    return all && !own ? NULL : json_strv(own);
}

/* The members of `object` that `keys` names, up to a NULL. */
static cJSON *copy_members(const cJSON *object, const char *const *keys)
{
    cJSON *copy = cJSON_CreateObject();
    JSON_EACH (member, object) {
        if (g_strv_contains(keys, member->string))
            json_set(copy, member->string, json_copy(member));
    }
    return copy;
}

Scenario *scenario_of_calls(const Scenario *scenario, const GPtrArray *steps)
{
    cJSON *data = copy_members(scenario->data, (const char *const[]){"name", "suite", "mcp", NULL});
    cJSON *calls = cJSON_AddArrayToObject(data, "steps");
    ARRAY_EACH (const Step, step, steps) {
        const char *action = action_names[step->action];
        const char *const keys[] = {action, "text", "old", "new", "arguments", NULL};
        cJSON *call = copy_members(step->data, keys);
        if (step->action == ACTION_SUBAGENT)
            json_set(call, action, cJSON_CreateArray());
        cJSON_AddItemToArray(calls, call);
    }
    return scenario_new(data);
}

Scenario *scenario_of_step(cJSON *step, const char *path, const char *text)
{
    cJSON *steps = cJSON_CreateArray();
    cJSON_AddItemToArray(steps, step);
    return scenario_of_steps(steps, path, text);
}

Scenario *scenario_of_steps(cJSON *steps, const char *path, const char *text)
{
    cJSON *data = cJSON_CreateObject();
    json_set_text(data, "name", "call");
    json_set_text(data, "suite", "check");
    if (path)
        json_set_text(cJSON_AddObjectToObject(data, "files"), path, text);
    json_set(data, "steps", steps);
    return scenario_new(data);
}

/* Gives the written steps, and those of their subagents, ids that start with `position`. */
static void number_steps(cJSON *written, const Scenario *part, guint position, guint *index)
{
    JSON_EACH (data, written) {
        const Step *step = part->steps->pdata[(*index)++];
        g_autofree char *id = g_strdup_printf("%u.%s", position, step->id);
        json_set_text(data, "id", id);
        g_autofree char *needs =
            step->needs ? g_strdup_printf("%u.%s", position, step->needs->id) : NULL;
        if (needs)
            json_set_text(data, "needs", needs);
        number_steps(json_member(data, "subagent"), part, position, index);
    }
}

Scenario *scenario_join(const GPtrArray *parts)
{
    cJSON *steps = cJSON_CreateArray();
    ARRAY_EACH (const Scenario, part, parts) {
        g_autoptr(cJSON) own = json_copy(json_member(part->data, "steps"));
        guint index = 0;
        number_steps(own, part, part_at, &index);
        while (own->child)
            cJSON_AddItemToArray(steps, cJSON_DetachItemViaPointer(own, own->child));
    }
    cJSON *data = json_copy(((const Scenario *)parts->pdata[0])->data);
    json_set(data, "steps", steps);
    Scenario *joined = scenario_new(data);
    guint index = 0;
    ARRAY_EACH (const Scenario, part, parts) {
        for (guint left = part->steps->len; left > 0; left--)
            ((Step *)joined->steps->pdata[index++])->part = part;
    }
    return joined;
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
    document_free(scenario->document);
    g_ptr_array_unref(scenario->mcp_tools);
    g_strfreev(scenario->tags);
    g_strfreev(scenario->hosts);
    g_free(scenario->sha256);
    g_free(scenario);
}

cJSON *scenario_to_json(const Scenario *scenario)
{
    return json_copy(scenario->data);
}

static gboolean holds_text(const cJSON *tree, const char *text)
{
    JSON_EACH (child, tree) {
        if (g_strcmp0(child->string, "when_told") != 0 && holds_text(child, text))
            return TRUE;
    }
    return cJSON_IsString(tree) && strstr(tree->valuestring, text);
}

const char *scenario_find_stray_when_told(const Scenario *scenario)
{
    ARRAY_EACH (const Step, step, scenario->steps) {
        if (step->when_told && !holds_text(scenario->data, step->when_told))
            return step->when_told;
    }
    return NULL;
}

const char *scenario_find_lacking_place(const Scenario *scenario, const Step *step,
                                        const cJSON *own)
{
    const cJSON *users[] = {scenario->files, json_member(scenario->data, "setup"), step->data};
    for (size_t i = 0; i < G_N_ELEMENTS(users); i++) {
        g_autofree char *text = users[i] ? json_print(users[i]) : NULL;
        for (const char *const *name = harness_place_names; text && *name; name++) {
            g_autofree char *opening = g_strconcat("{{", *name, NULL);
            g_autofree char *path = places_find_own(own, *name);
            if (strstr(text, opening) && !path)
                return *name;
        }
    }
    return NULL;
}
