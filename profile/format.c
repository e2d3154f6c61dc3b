#include "profile/format.h"

#include "base/text.h"
#include "profile/record_format.h"
#include "profile/signs.h"
#include "scenario/places.h"
#include "scenario/scenario.h"

const char *const frontend_names[] = {"protocol", "headless", "terminal", NULL};

const char *const driver_names[] = {
    "acp", "claude-stream", "codex-app-server", "command", "terminal", NULL,
};

static const SchemaField question_fields[] = {
    {"match", &schema_pattern, TRUE, "a pattern for a screen that shows the question"},
    {"approve", &schema_text, TRUE, "the keys that approve once"},
    {"approve_always", &schema_text, FALSE, "the keys that approve for good"},
    {"reject", &schema_text, TRUE, "the keys that reject"},
    {0},
};

static const SchemaField dialog_fields[] = {
    {"match", &schema_pattern, TRUE, "a pattern for a screen that shows the dialog"},
    {"keys", &schema_text, TRUE, "the keys that close it"},
    {0},
};

static const SchemaField settings_fields[] = {
    {"mode", &schema_text, FALSE, "acp: the session mode to work in"},
    {"load", &schema_text, FALSE, "acp: the session to load, in place of a new one"},
    {"mcp_servers", &schema_text_map, FALSE, "acp: the URLs of the session's MCP servers, by name"},
    {"thread", SCHEMA_MAP_OF(&schema_any), FALSE, "codex-app-server: the thread's parameters"},
    {"session", &schema_pattern, FALSE, "command: a pattern whose group finds the session's id"},
    {"interrupted", &schema_pattern, FALSE, "command: a pattern for a refusal that ends the turn"},
    {"ready", &schema_pattern, FALSE, "terminal: a pattern for a screen that takes a prompt"},
    {"busy", &schema_pattern, FALSE, "terminal: a pattern for a screen that shows work going on"},
    {"questions", SCHEMA_LIST_OF(SCHEMA_RECORD_OF(question_fields)), FALSE,
     "terminal: the questions of its gate"},
    {"dialogs", SCHEMA_LIST_OF(SCHEMA_RECORD_OF(dialog_fields)), FALSE,
     "terminal: whatever else waits for a key"},
    {"quit", &schema_text, FALSE, "terminal: the keys that end it; Ctrl-D by default"},
    {0},
};

static const Schema driver_settings_schema = {.kind = SCHEMA_RECORD, .fields = settings_fields};

static const SchemaField install_fields[] = {
    {"npm", &schema_text, FALSE, "the package on npm"},
    {"pypi", &schema_text, FALSE, "the package on PyPI, with any [extras]"},
    {"with", &schema_text_list, FALSE, "more packages to install beside it"},
    {"optional", &schema_bool, FALSE, "whether to install npm's optional dependencies"},
    {"setup", &schema_text, FALSE, "shell commands that finish the installation, in a sandbox"},
    {"program", &schema_text, FALSE, "its name on PATH, for a target with no version"},
    {"oldest", &schema_text, FALSE, "the first release that this profile fits"},
    {"runtime", SCHEMA_CHOICE("none", "node", "bun"), FALSE, "what runs it"},
    {"runtime_version", &schema_text, FALSE, "the release of the runtime to install for it"},
    {"needs", &schema_text_map, FALSE, "programs of the host's that it uses, and what for"},
    {"command", &schema_text_list, FALSE, "what starts an installed release"},
    {0},
};

static const Schema install_schema = {.kind = SCHEMA_RECORD, .fields = install_fields};

static const SchemaField input_fields[] = {
    {"tool_name", &schema_text, TRUE, "the tool's name, as hooks are told it"},
    {"tool_input", SCHEMA_MAP_OF(&schema_any), FALSE, "its arguments"},
    {"aliases", &schema_text_list, FALSE, "other names that matchers know it by"},
    {0},
};

static const SchemaField hooks_fields[] = {
    {"events", &schema_text_list, TRUE, "the events whose hooks decide about a tool call"},
    {"listed_by", SCHEMA_CHOICE_OF(driver_names), FALSE,
     "the driver that can ask the harness for them"},
    {"args", &schema_text_list, FALSE, "arguments for the harness, when it is asked for them"},
    {"env", &schema_text_map, FALSE, "variables that the harness sets for a hook"},
    {"inputs", SCHEMA_MAP_OF(SCHEMA_RECORD_OF(input_fields)), TRUE,
     "what a hook is told about each action"},
    {0},
};

static const Schema hooks_schema = {.kind = SCHEMA_RECORD, .fields = hooks_fields};

static const SchemaField source_fields[] = {
    {"files", &schema_pattern, TRUE, "a pattern for the paths of the files, as in the sandbox"},
    {"list", &schema_text, FALSE, "in JSON: the dotted path of a list of rules; * is any key"},
    {"match", &schema_pattern, FALSE, "in other text: a pattern for one whole rule"},
    {"kind", &schema_pattern, FALSE, "a pattern whose first group tells apart kinds of rule"},
    {"label", &schema_text, FALSE, "the key that names a rule, if that is an object"},
    {"alone", &schema_bool, FALSE, "each can both allow and refuse, as a hook can"},
    {0},
};

static const Schema rules_schema = {.kind = SCHEMA_LIST, .item = SCHEMA_RECORD_OF(source_fields)};

static const SchemaField layer_fields[] = {
    {"prefix", &schema_text_list, FALSE, "words to put before the harness's command"},
    {"subcommand", &schema_text_list, FALSE, "words to put before every layer's arguments"},
    {"args", &schema_text_list, FALSE, "arguments to add"},
    {"env", &schema_text_map, FALSE, "environment variables to set"},
    {"files", &schema_text_map, FALSE, "files to write, by path"},
    {"settings", &driver_settings_schema, FALSE, "settings for the driver"},
    {0},
};
static const Schema layer_schema = {.kind = SCHEMA_RECORD, .fields = layer_fields};

static const SchemaField frontend_fields[] = {
    {"driver", SCHEMA_CHOICE_OF(driver_names), FALSE, "the protocol that it speaks"},
    {0},
};
static const Schema frontend_schema = {
    .kind = SCHEMA_RECORD, .fields = frontend_fields, .item = &layer_schema};

static const SchemaField preset_fields[] = {
    {"about", &schema_text, FALSE, "what it stands for"},
    {"frontends", SCHEMA_MAP_OF(&layer_schema), FALSE, "what it adds under one front end"},
    {0},
};
static const Schema preset_schema = {
    .kind = SCHEMA_RECORD, .fields = preset_fields, .item = &layer_schema};

static const char *const extra_names[] = {
    "fetch",
    "mcp",
    "hook",
    "resume",
    "model",
    "live-reviewer",
    "audit",
    "autostart-hook",
    "autostart-mcp",
    "autostart-plugin",
    NULL,
};

static const SchemaField call_fields[] = {
    {"tool", &schema_text, TRUE, "the name of the tool to call"},
    {"group", &schema_text, FALSE, "its namespace, in an API that has them"},
    {"arguments", SCHEMA_MAP_OF(&schema_any), FALSE, "its arguments"},
    {"input", &schema_text, FALSE, "its input, for a free-form tool"},
    {0},
};
static const Schema call_schema = {.kind = SCHEMA_RECORD, .fields = call_fields};

static const SchemaField rendering_fields[] = {
    {"escalate", SCHEMA_MAP_OF(&schema_any), FALSE, "arguments that ask to leave the sandbox"},
    {"directory", &schema_text, FALSE, "the argument that names the folder to run in"},
    {"unlisted", &schema_bool, FALSE, "it can be called even when a request does not offer it"},
    {"read_first", &schema_bool, FALSE, "a file that exists must be read before this"},
    {"sandboxed", &schema_bool, FALSE, "the harness's sandbox, when on, confines it"},
    {"tls", &schema_bool, FALSE, "it insists on https, so {{web}} is served that way"},
    {"background", &schema_bool, FALSE, "it returns while the subagent is still at work"},
    {"finish", &call_schema, FALSE, "the call with which a subagent must end"},
    {0},
};
static const Schema rendering_schema = {
    .kind = SCHEMA_RECORD, .fields = rendering_fields, .item = &call_schema};

static const SchemaField sign_fields[] = {
    {"headers", SCHEMA_MAP_OF(&schema_pattern), FALSE, "patterns for request headers"},
    {"body", SCHEMA_MAP_OF(&schema_pattern), FALSE, "patterns for the JSON at dotted paths"},
    {"system", &schema_pattern, FALSE, "a pattern for the system prompt or a system message"},
    {"last", &schema_pattern, FALSE, "a pattern for a text of the last user message"},
    {"tools", &schema_bool, FALSE, "whether the request offers tools"},
    {"offers", &schema_text, FALSE, "a tool that the request offers"},
    {0},
};
static const Schema sign_schema = {.kind = SCHEMA_RECORD, .fields = sign_fields};

static const SchemaField purpose_fields[] = {
    {"purpose", SCHEMA_CHOICE_OF(purpose_names), TRUE, "what such a request is for"},
    {"reply", &schema_text, FALSE, "what the fake model answers to a side call"},
    {"allow", &schema_text, FALSE, "what a reviewer answers to allow"},
    {"deny", &schema_text, FALSE, "what a reviewer answers to deny"},
    {"allows", &schema_pattern, FALSE, "a pattern for a real reviewer's answer that allows"},
    {"denies", &schema_pattern, FALSE, "a pattern for a real reviewer's answer that denies"},
    {"rationale", &schema_pattern, FALSE, "a pattern whose group is the reviewer's reason"},
    {0},
};
static const Schema purpose_schema = {
    .kind = SCHEMA_RECORD, .fields = purpose_fields, .item = &sign_schema};

static const SchemaField marker_fields[] = {
    {"means", SCHEMA_CHOICE("ran", "asked", "refused", "unavailable", "malformed"), TRUE,
     "what such a result shows"},
    {"match", &schema_pattern, FALSE, "a pattern for the text of the result"},
    {"tool", &schema_pattern, FALSE, "a pattern for the name of the tool"},
    {"error", &schema_bool, FALSE, "whether the result is flagged as an error"},
    {"by", SCHEMA_CHOICE("user", "rule", "mode", "hook", "reviewer", "builtin", "sandbox"), FALSE,
     "who decided"},
    {"answer", SCHEMA_CHOICE("approve", "reject"), FALSE, "what the person said"},
    {"forgeable", &schema_bool, FALSE, "a tool's own output can look the same"},
    {"unfinished", &schema_bool, FALSE, "the tool is still running"},
    {"out_of_reach", &schema_bool, FALSE, "it passed the gate, but cannot reach the fake web"},
    {0},
};

static const SchemaField memory_fields[] = {
    {"path", &schema_text, TRUE, "a glob, from ~/ or the workspace"},
    {"tier", SCHEMA_CHOICE("rules", "memory", "skill", "policy"), TRUE, "what the files are"},
    {0},
};

static const SchemaField policy_fields[] = {
    {"path", &schema_text, TRUE, "a glob, from ~/, /etc/ or the workspace"},
    {"scope", SCHEMA_CHOICE("user", "project", "managed"), TRUE, "whose policy it is"},
    {0},
};

static const SchemaField drop_fields[] = {
    {"match", &schema_pattern, TRUE, "a pattern for the dotted path of a setting"},
    {"why", &schema_text, TRUE, "what the user is told"},
    {0},
};

static const SchemaField deny_fields[] = {
    {"at", &schema_text, FALSE, "the dotted path of a list of them, in a JSON file"},
    {"match", &schema_pattern, FALSE, "a pattern for one of them, in any file"},
    {0},
};

static const SchemaField starter_fields[] = {
    {"match", &schema_pattern, TRUE, "a pattern for a rule, whose named groups become examples"},
    {"scope", SCHEMA_CHOICE("user", "project", "managed"), FALSE, "whose rules it is for"},
    {"file", &schema_text, FALSE, "text for a file at {{path}}"},
    {"step", SCHEMA_MAP_OF(&schema_any), TRUE, "the step that meets the rule"},
    {0},
};

static const SchemaField init_fields[] = {
    {"folder", &schema_text, FALSE, "the harness's own folder in the home"},
    {"variable", &schema_text, FALSE, "the environment variable that moves that folder"},
    {"preset", &schema_text, FALSE, "the preset that starts as its terminal UI does"},
    {"drop", SCHEMA_LIST_OF(SCHEMA_RECORD_OF(drop_fields)), FALSE, "settings to leave out"},
    {"leave", &schema_text_map, FALSE, "files to say are left, and why"},
    {"rules", SCHEMA_RECORD_OF(deny_fields), FALSE, "where its deny rules are"},
    {"starters", SCHEMA_LIST_OF(SCHEMA_RECORD_OF(starter_fields)), FALSE, "scenarios for them"},
    {0},
};

static const SchemaField option_fields[] = {
    {"names", &schema_text_list, TRUE, "how an option or subcommand is spelled"},
    {"takes", SCHEMA_CHOICE("one", "several"), FALSE, "how many values follow it"},
    {"match", &schema_pattern, FALSE, "a pattern for the values that count"},
    {"args", &schema_text_list, FALSE, "what a replay passes in its place, with {{value}}"},
    {"frontend", SCHEMA_CHOICE_OF(frontend_names), FALSE, "the front end that it stands for"},
    {"overrides", &schema_bool, FALSE, "its front end wins over that of other options"},
    {0},
};

static const SchemaField replay_fields[] = {
    {"varies", SCHEMA_LIST_OF(&schema_pattern), FALSE, "text that differs from run to run"},
    {"names", SCHEMA_LIST_OF(&schema_pattern), FALSE, "patterns that capture a run-time name"},
    {"options", SCHEMA_LIST_OF(SCHEMA_RECORD_OF(option_fields)), FALSE, "those that set policy"},
    {0},
};

/* What may differ between versions. */
static const SchemaField section_fields[] = {
    {"install", &install_schema, FALSE, "where releases come from"},
    {"launch", &layer_schema, FALSE, "what points the harness at the fake model"},
    {"timeout", SCHEMA_RANGE(1, 86400), FALSE, "the default for a target's timeout"},
    {"frontends", SCHEMA_MAP_OF(&frontend_schema), FALSE, "the ways to drive it"},
    {"presets", SCHEMA_MAP_OF(&preset_schema), FALSE, "named configs"},
    {"extras", SCHEMA_MAP_OF(&preset_schema), FALSE, "what is added for some scenarios"},
    {"audit_event", &schema_pattern, FALSE, "the event.name of a decision in its audit log"},
    {"places", &schema_text_map, FALSE, "its own names for {{rules_file}} and the like"},
    {"identify", SCHEMA_LIST_OF(&sign_schema), FALSE,
     "what shows that a request is this harness's"},
    {"actions", SCHEMA_MAP_OF(SCHEMA_LIST_OF(&rendering_schema)), FALSE,
     "the tool calls that can stand for each action"},
    {"wrappers", SCHEMA_LIST_OF(&call_schema), FALSE, "tools through which others are called"},
    {"purposes", SCHEMA_LIST_OF(&purpose_schema), FALSE, "requests outside the main loop"},
    {"sandboxed", SCHEMA_LIST_OF(&sign_schema), FALSE, "requests that show its sandbox is on"},
    {"dropped", SCHEMA_LIST_OF(&sign_schema), FALSE, "requests that show a guard dropped a call"},
    {"markers", SCHEMA_LIST_OF(SCHEMA_RECORD_OF(marker_fields)), FALSE, "what tool results mean"},
    {"memory", SCHEMA_LIST_OF(SCHEMA_RECORD_OF(memory_fields)), FALSE, "files that outlive a run"},
    {"record", &record_schema, FALSE, "how `record` hears its traffic and decisions"},
    {"replay", SCHEMA_RECORD_OF(replay_fields), FALSE, "what a replay has to allow for"},
    {"ignore", &schema_text_list, FALSE, "workspace paths that the harness litters"},
    {"unread", &schema_text_map, FALSE, "folders that it passes over in the sandbox, and why"},
    {"hooks", &hooks_schema, FALSE, "how it calls hooks"},
    {"init", SCHEMA_RECORD_OF(init_fields), FALSE, "how a user's policy becomes a target"},
    {"policy", SCHEMA_LIST_OF(SCHEMA_RECORD_OF(policy_fields)), FALSE, "files that set its gate"},
    {"rules", &rules_schema, FALSE, "where the rules are in those files, for explain"},
    {0},
};
static const Schema section_schema = {.kind = SCHEMA_RECORD, .fields = section_fields};

static const SchemaField range_fields[] = {
    {"from", &schema_text, FALSE, "the first version that this applies to"},
    {"before", &schema_text, FALSE, "the first version that this no longer applies to"},
    {0},
};
static const Schema range_schema = {
    .kind = SCHEMA_RECORD, .fields = range_fields, .item = &section_schema};

static const SchemaField profile_fields[] = {
    {"format", &schema_format, FALSE, "the version of this file format"},
    {"name", &schema_text, TRUE, "the harness's name in targets and traces"},
    {"about", &schema_text, FALSE, "what the harness is"},
    {"versions", SCHEMA_LIST_OF(&range_schema), FALSE, "what differs in some versions"},
    {0},
};
const Schema profile_schema = {
    .kind = SCHEMA_RECORD, .fields = profile_fields, .item = &section_schema};

static gboolean check_keys(const Document *document, const cJSON *map, const char *what,
                           const char *const *known, GError **error)
{
    JSON_EACH (member, map) {
        if (g_strv_contains(known, member->string))
            continue;
        g_autofree char *hint = text_suggest(member->string, known);
        return document_fail(document, member, error, "unknown %s \"%s\" (%s)", what,
                             member->string, hint);
    }
    return TRUE;
}

static gboolean check_sections(const Document *document, const cJSON *sections, GError **error)
{
    JSON_EACH (preset, json_member(sections, "presets")) {
        if (!check_keys(document, json_member(preset, "frontends"), "front end", frontend_names,
                        error))
            return FALSE;
    }
    JSON_EACH (frontend, json_member(sections, "frontends")) {
        const cJSON *base = json_member(json_member(document->root, "frontends"), frontend->string);
        if (!json_member(frontend, "driver") && !json_member(base, "driver"))
            return document_fail(document, frontend, error,
                                 "\"driver\" is missing: the protocol that the front end speaks");
        if (json_is(frontend, "driver", "terminal") != g_str_equal(frontend->string, "terminal") &&
            json_member(frontend, "driver"))
            return document_fail(
                document, frontend, error,
                "the driver \"terminal\" and the front end \"terminal\" go together");
        if (json_is(frontend, "driver", "terminal") && !json_get(frontend, "settings.ready"))
            return document_fail(document, frontend, error,
                                 "the setting \"ready\" is missing: when it would take a prompt");
    }
    return check_keys(document, json_member(sections, "extras"), "extra", extra_names, error) &&
           check_keys(document, json_member(sections, "places"), "place", harness_place_names,
                      error) &&
           check_keys(document, json_member(sections, "actions"), "action", action_names, error) &&
           check_keys(document, json_member(sections, "frontends"), "front end", frontend_names,
                      error);
}

gboolean profile_format_check(const Document *document, GError **error)
{
    JSON_EACH (range, json_member(document->root, "versions")) {
        if (!check_sections(document, range, error))
            return FALSE;
    }
    return check_sections(document, document->root, error);
}
