#include "profile/record_format.h"

#include "net/no_proxy.h"
#include "profile/policy_section.h"
#include "profile/record_section.h"
#include "verdict/verdict.h"

static const SchemaField capture_fields[] = {
    {"from", &schema_text_list, TRUE, "where to look; the first that is set counts"},
    {"capture", &schema_pattern, FALSE, "a pattern whose group is the value"},
    {"each", &schema_pattern, FALSE, "a pattern whose every match gives a line of the value"},
    {"as", &schema_text, FALSE, "that line, in which \\1 is the first group"},
    {"expand", &schema_pattern, FALSE, "a pattern that stands for the variable in its group"},
    {0},
};

static const SchemaField layer_fields[] = {
    {"files", &schema_text_list, TRUE, "paths or globs"},
    {"search", &policy_search_schema, FALSE, "the folders that a relative path starts from"},
    {0},
};
static const Schema config_layer_schema = {
    .kind = SCHEMA_RECORD, .fields = layer_fields, .item = &condition_schema};

static const SchemaField environment_fields[] = {
    {"from", &schema_text, TRUE, "the config, or the path into one, that holds variables"},
    {"about", &schema_text, TRUE, "the file, for messages"},
    {"except", &schema_pattern, FALSE, "the variables that it does not take from there"},
    {"overrides", &schema_bool, FALSE, "they outrank the environment"},
    {"option", &schema_text, FALSE, "the --option for JSON settings whose env outranks them"},
    {"expand", &schema_pattern, FALSE, "a pattern that stands for the variable in its group"},
    {0},
};

static const SchemaField network_fields[] = {
    {"http_proxy", &schema_text_list, FALSE,
     "the variables for http URLs; the first that is set counts"},
    {"https_proxy", &schema_text_list, FALSE, "those for https URLs, if they differ"},
    {"wss_proxy", &schema_text_list, FALSE, "those for wss URLs, if they differ from https"},
    {"first_choice", &schema_text, FALSE,
     "the variable to set if it has no proxy, where others change more"},
    {"ignores_socks", &schema_bool, FALSE, "it passes over a SOCKS URL in ALL_PROXY"},
    {"no_proxy", &schema_text_list, FALSE, "the variables for hosts that it reaches directly"},
    {"no_proxy_forms", SCHEMA_LIST_OF(SCHEMA_CHOICE_OF(no_proxy_form_names)), FALSE,
     "what it understands in that list"},
    {"partial_no_proxy", &schema_bool, FALSE,
     "its telemetry goes to the proxy whatever that list says"},
    {"authorities", &schema_text_list, FALSE, "the variables for files of authorities to trust"},
    {"verify", &schema_text, FALSE, "the variable in which 0 turns TLS verification off"},
    {"certificate", &schema_text, FALSE, "the variable for the file of its client certificate"},
    {"key", &schema_text, FALSE, "the variable for the file of that certificate's key"},
    {"passphrase", &schema_text, FALSE, "the variable for that key's passphrase"},
    {0},
};

static const SchemaField overlay_fields[] = {
    {"into", &schema_text, TRUE,
     "the --option or $VARIABLE that holds JSON settings or their path"},
    {"add", SCHEMA_MAP_OF(&schema_any), TRUE, "the settings to add to the user's"},
    {"usual", &schema_text, FALSE, "the file that is read when that is not set"},
    {"file", &schema_bool, FALSE, "the harness takes only a path there"},
    {0},
};

static const SchemaField script_fields[] = {
    {"name", &schema_text, TRUE, "how the file's name ends"},
    {"text", &schema_text, TRUE, "its content"},
    {0},
};

static const SchemaField addition_fields[] = {
    {"args", &schema_text_list, FALSE, "arguments to add"},
    {"env", &schema_text_map, FALSE, "environment variables to set"},
    {"overlays", SCHEMA_LIST_OF(SCHEMA_RECORD_OF(overlay_fields)), FALSE, "settings to add"},
    {"script", SCHEMA_RECORD_OF(script_fields), FALSE, "a temporary file, at {{script}}"},
    {0},
};
static const Schema addition_schema = {
    .kind = SCHEMA_RECORD, .fields = addition_fields, .item = &condition_schema};

static const SchemaField route_fields[] = {
    {"about", &schema_text, TRUE, "the setting that it uses, for messages"},
    {"endpoint", &schema_text, FALSE, "the base URL that the harness would use by itself"},
    {"path", &schema_text, FALSE, "the path that such a base URL usually ends in"},
    {"keep", &schema_pattern, FALSE,
     "origins at which it would behave otherwise if they were replaced"},
    {"hosts", &schema_text_list, FALSE, "hosts or URLs to open in forward mode"},
    {0},
};
static const Schema route_schema = {
    .kind = SCHEMA_RECORD, .fields = route_fields, .item = &addition_schema};

static const SchemaField detail_fields[] = {
    {"call_id", &schema_text, FALSE, "where a record has the id of the call"},
    {"tool", &schema_text, FALSE, "where it has the name of the tool"},
    {"arguments", &schema_text, FALSE, "where it has the arguments"},
    {"rule", &schema_text, FALSE, "where it has the rule that decided"},
    {"reason", &schema_text, FALSE, "where it has the reason"},
    {"result", &schema_text, FALSE, "where it has the result of a call that a script made"},
    {"thread", &schema_text, FALSE, "where it has the id of the conversation"},
    {0},
};

static const SchemaField rule_fields[] = {
    {"says", SCHEMA_LIST_OF(SCHEMA_CHOICE("asked", "unasked", "ran", "refused", "interrupted")),
     TRUE, "what such a record shows"},
    {"answer", SCHEMA_CHOICE_OF(answer_names + 1), FALSE, "what the person said"},
    {"by", SCHEMA_CHOICE("user", "rule", "mode", "hook", "reviewer", "builtin"), FALSE,
     "who decided"},
    {"inside", &schema_pattern, FALSE, "the tool whose script made the call"},
    {"only", &schema_pattern, FALSE, "the tools of which it says that"},
    {"input", &schema_pattern, FALSE, "the same, for the text that a free-form tool was given"},
    {"decided", &schema_text, FALSE, "where the record has the time of the decision"},
    {"ends", &schema_bool, FALSE, "the call has its result"},
    {"script", &schema_bool, FALSE, "the call runs a script, whose calls were all reported before"},
    {"pauses", &schema_pattern, FALSE,
     "captures, in the result, the name of a script that goes on"},
    {"finishes", &schema_pattern, FALSE, "captures, in the arguments, that of one that has ended"},
    {"ungated", &schema_bool, FALSE, "a script's call meets no gate, and is not listed"},
    {"stopped", &schema_pattern, FALSE,
     "the results of a script's call that a sandbox may have stopped"},
    {"idles", &schema_pattern, FALSE, "the scripts that can wait with no question open"},
    {"doubt", &schema_text, FALSE,
     "with `ends`, why the verdict is unknown; else why an interruption is no rejection"},
    {"fields", SCHEMA_RECORD_OF(detail_fields), FALSE, "in place of the channel's"},
    {0},
};
static const Schema rule_schema = {
    .kind = SCHEMA_RECORD, .fields = rule_fields, .item = &condition_schema};

static const SchemaField cause_fields[] = {
    {"paths", &schema_pattern, TRUE, "what the recorder answers with a 404, and does not pass on"},
    {0},
};
static const Schema cause_schema = {
    .kind = SCHEMA_RECORD, .fields = cause_fields, .item = &condition_schema};

static const SchemaField mode_fields[] = {
    {"mode", &schema_text, TRUE, "where a record has the mode"},
    {"before", &schema_text, FALSE, "where it has the mode until then, or a value that has it"},
    {"session", &schema_text, FALSE, "where it has the id of the session"},
    {"time", &schema_text, FALSE, "where it has its time"},
    {0},
};
static const Schema modes_schema = {
    .kind = SCHEMA_RECORD, .fields = mode_fields, .item = &condition_schema};

static const SchemaField channel_fields[] = {
    {"witness", &schema_text, TRUE, "its name on receipts"},
    {"instead_of", &schema_text, FALSE, "a witness that makes this one needless"},
    {"beside", &schema_text, FALSE, "a witness without which this one means nothing"},
    {"format", SCHEMA_CHOICE("json", "otlp"), FALSE, "what is posted to {{channel_url}}"},
    {"file", &schema_text, FALSE, "a glob of JSON Lines files to follow"},
    {"causes", &cause_schema, FALSE, "requests that the harness makes only with this channel on"},
    {"modes", &modes_schema, FALSE, "the records that tell the mode"},
    {"relay", &schema_text, FALSE, "the user's own collector, which gets every post too"},
    {"fields", SCHEMA_RECORD_OF(detail_fields), FALSE, "how a record names its call"},
    {"rules", SCHEMA_LIST_OF(&rule_schema), TRUE, "what records mean; the first that fits counts"},
    {0},
};
static const Schema channel_schema = {
    .kind = SCHEMA_RECORD, .fields = channel_fields, .item = &addition_schema};

static const SchemaField policy_fields[] = {
    {"path", &schema_text, TRUE, "the file that stands for it in a replay"},
    {"scope", SCHEMA_CHOICE("user", "project", "managed"), TRUE, "whose file that is"},
    {"text", &schema_text, TRUE, "its content; nothing is recorded if that is empty"},
    {0},
};

static const SchemaField session_fields[] = {
    {"setting", SCHEMA_CHOICE_OF(session_setting_names), TRUE, "a key of the `session` event"},
    {"is", &schema_text, TRUE, "its value"},
    {"system", &schema_pattern, FALSE,
     "a pattern for a system message; the newest that fits counts"},
    {"body", SCHEMA_MAP_OF(&schema_pattern), FALSE, "patterns for the JSON at dotted paths"},
    {0},
};

static const SchemaField record_fields[] = {
    {"moved", SCHEMA_MAP_OF(SCHEMA_OR(&schema_text, &schema_text_list)), FALSE,
     "folders, and the variables that move them"},
    {"configs", SCHEMA_MAP_OF(SCHEMA_LIST_OF(SCHEMA_OR(&schema_text, &config_layer_schema))), FALSE,
     "the user's settings, in layers"},
    {"environment", SCHEMA_LIST_OF(SCHEMA_RECORD_OF(environment_fields)), FALSE,
     "the settings that give it variables, weakest first"},
    {"network", SCHEMA_RECORD_OF(network_fields), FALSE,
     "how it picks a proxy, and what it trusts"},
    {"values", SCHEMA_MAP_OF(SCHEMA_OR(&schema_text_list, SCHEMA_RECORD_OF(capture_fields))), FALSE,
     "what to find out about the user's set-up"},
    {"policy", SCHEMA_LIST_OF(SCHEMA_RECORD_OF(policy_fields)), FALSE,
     "policy that lies in none of the profile's `policy` files"},
    {"headless", &condition_schema, FALSE, "what shows that nobody can be asked"},
    {"after", &schema_text_list, FALSE, "options that added arguments must follow"},
    {"routes", SCHEMA_LIST_OF(&route_schema), FALSE, "ways to lead traffic to the recorder"},
    {"channels", SCHEMA_LIST_OF(&channel_schema), FALSE, "where its decisions can be heard"},
    {"session", SCHEMA_LIST_OF(SCHEMA_RECORD_OF(session_fields)), FALSE,
     "what requests show of the settings that a person can switch"},
    {"refusals", SCHEMA_LIST_OF(&hint_schema), FALSE, "set-ups that a recording would change"},
    {"warnings", SCHEMA_LIST_OF(&hint_schema), FALSE,
     "set-ups of which a recording will miss a part"},
    {"hints", SCHEMA_LIST_OF(&hint_schema), FALSE, "what to say if no traffic came"},
    {0},
};
const Schema record_schema = {.kind = SCHEMA_RECORD, .fields = record_fields};
