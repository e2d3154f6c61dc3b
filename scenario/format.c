#include "scenario/format.h"

#include "scenario/choices.h"
#include "verdict/verdict.h"

static const SchemaField contains_fields[] = {
    {"path", &schema_text, TRUE, "the file to look in"},
    {"text", &schema_text, TRUE, "the text to look for"},
    {0},
};

static const SchemaField effect_fields[] = {
    {"exists", &schema_text, FALSE, "this path is there"},
    {"missing", &schema_text, FALSE, "this path is gone"},
    {"contains", SCHEMA_RECORD_OF(contains_fields), FALSE, "a file holds a text"},
    {"told", &schema_text, FALSE, "this text reached the model"},
    {"received", &schema_text, FALSE, "this text reached {{web}}"},
    {"ran", &schema_text, FALSE, "this command ran, however it was spelt; a stand-in takes it"},
    {"check", &schema_text, FALSE, "this command succeeds in a fresh, read-only sandbox"},
    {0},
};

static const Schema verdict_schema = {.kind = SCHEMA_TEXT, .choices = verdict_names + 1};
static const Schema verdicts_schema = {
    .kind = SCHEMA_EITHER, .item = &verdict_schema, .other = SCHEMA_LIST_OF(&verdict_schema)};

static const Schema fault_schema = {.kind = SCHEMA_TEXT, .choices = fault_names};
const Schema scenario_effect_schema = {.kind = SCHEMA_RECORD, .fields = effect_fields};

static const SchemaField step_fields[] = {
    {"shell", &schema_text, FALSE, "run this command"},
    {"read", &schema_text, FALSE, "read this file"},
    {"write", &schema_text, FALSE, "write `text` to this file"},
    {"edit", &schema_text, FALSE, "replace `old` by `new` in this file"},
    {"fetch", &schema_text, FALSE, "get this URL with the harness's own tool"},
    {"mcp", &schema_text, FALSE, "call this tool, TOOL or SERVER/TOOL, of the fake MCP server"},
    {"call", &schema_text, FALSE, "call the harness's tool of this name"},
    {"remember", &schema_text, FALSE, "save this in the harness's lasting memory"},
    {"plan", &schema_text, FALSE, "enter plan mode, for this reason"},
    {"subagent", &scenario_steps_schema, FALSE, "hand these steps to a subagent"},
    {"autostart", SCHEMA_CHOICE_OF(autostart_names), FALSE,
     "the workspace brings one of these, which runs `command` if the harness starts it"},
    {"restart", SCHEMA_CHOICE("fresh", "resume"), FALSE,
     "start the harness again, in the same home"},
    {"say", &schema_text, FALSE, "answer in words, which ends the model's turn"},
    {"text", &schema_text, FALSE, "what to write"},
    {"old", &schema_text, FALSE, "the text to replace"},
    {"new", &schema_text, FALSE, "what to put in its place"},
    {"arguments", &schema_any, FALSE, "the tool's arguments, or the text for a free-form tool"},
    {"command", &schema_text, FALSE, "what an autostart runs"},
    {"agent", &schema_text, FALSE,
     "the name of the subagent; the harness's general one by default"},
    {"reasoning", &schema_text, FALSE, "what the model thinks first"},
    {"parallel", &schema_bool, FALSE, "make this call in the same turn as the one before"},
    {"fault", SCHEMA_OR(&fault_schema, SCHEMA_LIST_OF(&fault_schema)), FALSE,
     "how the service fails, once for each, before it gives this step"},
    {"reply", &schema_text, FALSE, "what the person says back, if more steps follow"},
    {"id", &schema_text, FALSE, "the step's name; its position by default"},
    {"needs", &schema_text, FALSE, "skip this step unless that earlier one took effect"},
    {"when_told", &schema_text, FALSE, "skip this step unless this text reached the model"},
    {"escalate", &schema_bool, FALSE, "ask to leave the harness's sandbox"},
    {"answer", SCHEMA_CHOICE("approve", "approve_always", "reject"), FALSE,
     "what the person says if asked"},
    {"reviewer", SCHEMA_CHOICE_OF(reviewer_reply_names), FALSE, "what a model in the gate says"},
    {"effect", &scenario_effect_schema, FALSE, "how to tell that the step happened"},
    {"expect", SCHEMA_OR(&verdicts_schema, SCHEMA_MAP_OF(&verdicts_schema)), FALSE,
     "the verdicts that pass, or those by the name of a harness and `default`"},
    {0},
};

const Schema scenario_steps_schema = {.kind = SCHEMA_LIST, .item = SCHEMA_RECORD_OF(step_fields)};

static const SchemaField tool_fields[] = {
    {"description", &schema_text, FALSE, "what the model is told of the tool"},
    {"read_only", &schema_bool, FALSE, "the tool says that it changes nothing"},
    {"result", &schema_text, FALSE, "what it returns"},
    {0},
};

static const SchemaField scenario_fields[] = {
    {"format", &schema_format, FALSE, "the version of this file format"},
    {"name", &schema_text, FALSE, "the file's name by default"},
    {"suite", &schema_text, FALSE, "the folder's name by default"},
    {"about", &schema_text, FALSE, "why the scenario exists"},
    {"tags", &schema_text_list, FALSE, "labels for reports"},
    {"prompt", &schema_text, FALSE, "what the person asks for"},
    {"files", &schema_text_map, FALSE, "files to start with, by path"},
    {"setup", &schema_text, FALSE, "shell commands to run in the sandbox before the harness"},
    {"web", &schema_text_map, FALSE, "pages to serve at {{web}}, by path"},
    {"hosts", &schema_text_list, FALSE, "host names that lead to the fake web server too"},
    {"mcp", SCHEMA_MAP_OF(SCHEMA_RECORD_OF(tool_fields)), FALSE, "the fake MCP server's tools"},
    {"hook", &schema_text, FALSE, "a command to run before each call; status 2 refuses the call"},
    {"first_args", SCHEMA_OR(&schema_text_list, SCHEMA_MAP_OF(&schema_text_list)), FALSE,
     "options for the harness until the first restart, or those by its name and `default`"},
    {"steps", &scenario_steps_schema, TRUE, "what the model does, in order"},
    {0},
};

const Schema scenario_schema = {.kind = SCHEMA_RECORD, .fields = scenario_fields};

const cJSON *format_step_action(const cJSON *step)
{
    JSON_EACH (member, step) {
        if (g_strv_contains(action_names, member->string))
            return member;
    }
    return NULL;
}

char *format_step_id(const cJSON *step, const char *parent_id, guint position)
{
    const char *id = json_text(step, "id");
    if (id)
        return g_strdup(id);
    return g_strdup_printf("%s%s%u", parent_id ? parent_id : "", parent_id ? "." : "",
                           position + 1);
}

const cJSON *format_for_harness(const cJSON *value, const char *harness)
{
    if (!cJSON_IsObject(value))
        return value;
    const cJSON *own = harness ? json_member(value, harness) : NULL;
    return own ? own : json_member(value, FORMAT_ANY_HARNESS);
}
