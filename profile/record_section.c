#include "profile/record_section.h"

#include "base/text.h"

/* The libraries that agents are built on also read HTTP_PROXY, which curl does not. */
#define USUAL_HTTP_PROXY "http_proxy HTTP_PROXY all_proxy ALL_PROXY"

/* A copy of the struct `value` that lives as long as the section. */
#define KEEP(section, value) keep(section, g_memdup2(&(value), sizeof(value)))

typedef void *ItemReader(RecordSection *section, const cJSON *json);

static void *keep(RecordSection *section, void *block)
{
    g_ptr_array_add(section->blocks, block);
    return block;
}

/* Reads each element of a list, or each entry of a map. */
static GPtrArray *read_list(RecordSection *section, const cJSON *json, ItemReader *read_item)
{
    GPtrArray *list = g_ptr_array_new();
    g_ptr_array_add(section->lists, list);
    JSON_EACH (item, json)
        g_ptr_array_add(list, read_item(section, item));
    return list;
}

static void *read_text(RecordSection *section, const cJSON *json)
{
    return json->valuestring;
}

static void *read_named_text(RecordSection *section, const cJSON *json)
{
    NamedText entry = {.name = json->string, .text = json->valuestring};
    return KEEP(section, entry);
}

static RecordCondition read_condition(RecordSection *section, const cJSON *json)
{
    return (RecordCondition){
        .when = read_list(section, json_member(json, "when"), read_named_text),
        .unless = read_list(section, json_member(json, "unless"), read_named_text),
    };
}

static void *read_moved_folder(RecordSection *section, const cJSON *json)
{
    MovedFolder moved = {.folder = json->string, .variable = json->valuestring};
    return KEEP(section, moved);
}

/* A layer is written as an --option, a $VARIABLE, one path, or a record. */
static void *read_layer(RecordSection *section, const cJSON *json)
{
    ConfigLayer layer = {
        .kind = CONFIG_LAYER_FILES,
        .files = read_list(section, json_member(json, "files"), read_text),
        .condition = read_condition(section, json),
    };
    char *text = cJSON_GetStringValue(json);
    if (text && *text == '-') {
        layer.kind = CONFIG_LAYER_OPTION;
        layer.name = text;
    } else if (text && *text == '$') {
        layer.kind = CONFIG_LAYER_VARIABLE;
        layer.name = text + 1;
    } else if (text) {
        g_ptr_array_add(layer.files, text);
    } else if (json_is(json, "search", "nearest")) {
        layer.kind = CONFIG_LAYER_NEAREST;
    } else if (json_is(json, "search", "repository")) {
        layer.kind = CONFIG_LAYER_REPOSITORY;
    }
    return KEEP(section, layer);
}

static void *read_config(RecordSection *section, const cJSON *json)
{
    RecordConfig config = {.name = json->string, .layers = read_list(section, json, read_layer)};
    return KEEP(section, config);
}

static void *read_environment_source(RecordSection *section, const cJSON *json)
{
    EnvironmentSource source = {
        .from = json_text(json, "from"),
        .about = json_text(json, "about"),
        .except = json_text(json, "except"),
        .overrides = json_true(json, "overrides"),
        .option = json_text(json, "option"),
        .expand = json_text(json, "expand"),
    };
    return KEEP(section, source);
}

/* A list of variables, in the form that NetworkRules has. */
static const char *read_variables(RecordSection *section, const cJSON *network, const char *key,
                                  const char *otherwise)
{
    g_auto(GStrv) names = json_strv(json_member(network, key));
    const char *list = keep(section, g_strjoinv(" ", names));
    return *list ? list : otherwise;
}

static NetworkRules read_network(RecordSection *section, const cJSON *json)
{
    NetworkRules rules = network_usual_rules;
    rules.proxy[TRAFFIC_HTTP] = read_variables(section, json, "http_proxy", USUAL_HTTP_PROXY);
    if (!json)
        return rules;
    rules.proxy[TRAFFIC_HTTPS] =
        read_variables(section, json, "https_proxy", rules.proxy[TRAFFIC_HTTP]);
    rules.proxy[TRAFFIC_WSS] =
        read_variables(section, json, "wss_proxy", rules.proxy[TRAFFIC_HTTPS]);
    rules.first_choice = json_text(json, "first_choice");
    rules.ignores_socks = json_true(json, "ignores_socks");
    rules.no_proxy = read_variables(section, json, "no_proxy", rules.no_proxy);
    rules.no_proxy_forms = 0;
    JSON_EACH (form, json_member(json, "no_proxy_forms"))
        rules.no_proxy_forms |= 1U << text_index(no_proxy_form_names, form->valuestring);
    rules.partial_no_proxy = json_true(json, "partial_no_proxy");
    rules.authorities = read_variables(section, json, "authorities", rules.authorities);
    rules.verify = json_text(json, "verify");
    rules.certificate = json_text(json, "certificate");
    rules.key = json_text(json, "key");
    rules.passphrase = json_text(json, "passphrase");
    return rules;
}

/* A value is written as its `from` alone, or as a record. */
static void *read_value(RecordSection *section, const cJSON *json)
{
    const cJSON *from = cJSON_IsArray(json) ? json : json_member(json, "from");
    RecordValue value = {
        .name = json->string,
        .from = read_list(section, from, read_text),
        .capture = json_text(json, "capture"),
        .expand = json_text(json, "expand"),
    };
    return KEEP(section, value);
}

static void *read_policy(RecordSection *section, const cJSON *json)
{
    RecordPolicy policy = {
        .path = json_text(json, "path"),
        .scope = json_text(json, "scope"),
        .text = json_text(json, "text"),
    };
    return KEEP(section, policy);
}

static void *read_overlay(RecordSection *section, const cJSON *json)
{
    RecordOverlay overlay = {
        .into = json_text(json, "into"),
        .add = json_member(json, "add"),
        .usual = json_text(json, "usual"),
        .file = json_true(json, "file"),
    };
    return KEEP(section, overlay);
}

static RecordAdditions read_additions(RecordSection *section, const cJSON *json)
{
    return (RecordAdditions){
        .args = read_list(section, json_member(json, "args"), read_text),
        .env = read_list(section, json_member(json, "env"), read_named_text),
        .overlays = read_list(section, json_member(json, "overlays"), read_overlay),
        .script_name = json_text(json, "script.name"),
        .script_text = json_text(json, "script.text"),
    };
}

static void *read_route(RecordSection *section, const cJSON *json)
{
    RecordRoute route = {
        .about = json_text(json, "about"),
        .endpoint = json_text(json, "endpoint"),
        .path = json_text(json, "path"),
        .keep = json_text(json, "keep"),
        .hosts = read_list(section, json_member(json, "hosts"), read_text),
        .condition = read_condition(section, json),
        .additions = read_additions(section, json),
    };
    return KEEP(section, route);
}

static ChannelRule *read_rule(RecordSection *section, const cJSON *json, const cJSON *channel)
{
    const cJSON *own_fields = json_member(json, "fields");
    const cJSON *fields = own_fields ? own_fields : json_member(channel, "fields");
    int answer = text_index(answer_names, json_text(json, "answer"));
    ChannelRule rule = {
        .condition = read_condition(section, json),
        .says = g_array_new(FALSE, FALSE, sizeof(Claim)),
        .has_answer = answer >= 0,
        .answer = MAX(answer, 0),
        .decider = decider_from_name(json_text(json, "by")),
        .by = json_text(json, "by"),
        .inside = json_text(json, "inside"),
        .only = json_text(json, "only"),
        .input = json_text(json, "input"),
        .fields.call_id = json_text(fields, "call_id"),
        .fields.tool = json_text(fields, "tool"),
        .fields.arguments = json_text(fields, "arguments"),
        .fields.rule = json_text(fields, "rule"),
        .fields.reason = json_text(fields, "reason"),
    };
    g_ptr_array_add(section->arrays, rule.says);
    JSON_EACH (said, json_member(json, "says")) {
        Claim claim = text_index(claim_names, said->valuestring);
        g_array_append_val(rule.says, claim);
    }
    return KEEP(section, rule);
}

static void *read_channel(RecordSection *section, const cJSON *json)
{
    RecordChannel channel = {
        .witness = json_text(json, "witness"),
        .instead_of = json_text(json, "instead_of"),
        .beside = json_text(json, "beside"),
        .format = json_is(json, "format", "otlp") ? CHANNEL_FORMAT_OTLP : CHANNEL_FORMAT_JSON,
        .file = json_text(json, "file"),
        .relay = json_text(json, "relay"),
        .caused_paths = json_text(json, "causes.paths"),
        .caused_condition = read_condition(section, json_member(json, "causes")),
        .rules = g_ptr_array_new(),
        .condition = read_condition(section, json),
        .additions = read_additions(section, json),
    };
    g_ptr_array_add(section->lists, channel.rules);
    JSON_EACH (rule, json_member(json, "rules"))
        g_ptr_array_add(channel.rules, read_rule(section, rule, json));
    return KEEP(section, channel);
}

static void *read_hint(RecordSection *section, const cJSON *json)
{
    RecordHint hint = {.say = json_text(json, "say"), .condition = read_condition(section, json)};
    return KEEP(section, hint);
}

RecordSection *record_section_new(const cJSON *json)
{
    RecordSection *section = g_new0(RecordSection, 1);
    section->blocks = g_ptr_array_new_with_free_func(g_free);
    section->lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    section->arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);

    section->given = json != NULL;
    section->moved = read_list(section, json_member(json, "moved"), read_moved_folder);
    section->configs = read_list(section, json_member(json, "configs"), read_config);
    section->environment =
        read_list(section, json_member(json, "environment"), read_environment_source);
    section->has_network = json_member(json, "network") != NULL;
    section->network = read_network(section, json_member(json, "network"));
    section->values = read_list(section, json_member(json, "values"), read_value);
    section->policy = read_list(section, json_member(json, "policy"), read_policy);
    if (json_member(json, "headless")) {
        RecordCondition headless = read_condition(section, json_member(json, "headless"));
        section->headless = KEEP(section, headless);
    }
    section->after = read_list(section, json_member(json, "after"), read_text);
    section->routes = read_list(section, json_member(json, "routes"), read_route);
    section->channels = read_list(section, json_member(json, "channels"), read_channel);
    section->refusals = read_list(section, json_member(json, "refusals"), read_hint);
    section->warnings = read_list(section, json_member(json, "warnings"), read_hint);
    section->hints = read_list(section, json_member(json, "hints"), read_hint);
    return section;
}

void record_section_free(RecordSection *section)
{
    if (!section)
        return;
    g_ptr_array_unref(section->blocks);
    g_ptr_array_unref(section->lists);
    g_ptr_array_unref(section->arrays);
    g_free(section);
}
