#include "profile/record_section.h"

#include "base/text.h"

/* The libraries that agents are built on also read HTTP_PROXY, which curl does not. */
#define USUAL_HTTP_PROXY "http_proxy HTTP_PROXY all_proxy ALL_PROXY"

const char *const session_setting_names[] = {
    [SESSION_MODE] = "mode",       [SESSION_SANDBOX] = "sandbox",   [SESSION_REVIEWER] = "reviewer",
    [SESSION_NETWORK] = "network", [SESSION_WORKFLOW] = "workflow", NULL,
};

/* Of const char *. */
static GPtrArray *read_texts(Arena *arena, const cJSON *json)
{
    GPtrArray *texts = arena_keep(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
    JSON_EACH (text, json)
        g_ptr_array_add(texts, text->valuestring);
    return texts;
}

static void read_headless(Arena *arena, const cJSON *json, void *item)
{
    *(RecordCondition *)item = condition_read(arena, json);
}

static void read_moved_folder(Arena *arena, const cJSON *json, void *item)
{
    *(MovedFolder *)item =
        (MovedFolder){.folder = json->string, .places = arena_read_texts(arena, json)};
}

/* A layer is written as an --option, a $VARIABLE, one path, or a record. */
static void read_layer(Arena *arena, const cJSON *json, void *item)
{
    ConfigLayer layer = {
        .kind = CONFIG_LAYER_FILES,
        .files = arena_read_texts(arena, cJSON_IsString(json) ? json : json_member(json, "files")),
        .search = policy_search_read(json),
        .condition = condition_read(arena, json),
    };
    char *text = cJSON_GetStringValue(json);
    if (text && *text == '-') {
        layer.kind = CONFIG_LAYER_OPTION;
        layer.name = text;
    } else if (text && *text == '$') {
        layer.kind = CONFIG_LAYER_VARIABLE;
        layer.name = text + 1;
    }
    *(ConfigLayer *)item = layer;
}

static void read_config(Arena *arena, const cJSON *json, void *item)
{
    *(RecordConfig *)item =
        (RecordConfig){.name = json->string,
                       .layers = arena_read_list(arena, json, sizeof(ConfigLayer), read_layer)};
}

static void read_environment_source(Arena *arena, const cJSON *json, void *item)
{
    *(EnvironmentSource *)item = (EnvironmentSource){
        .from = json_text(json, "from"),
        .about = json_text(json, "about"),
        .except = json_text(json, "except"),
        .overrides = json_true(json, "overrides"),
        .option = json_text(json, "option"),
        .expand = json_text(json, "expand"),
    };
}

/* A list of variables, in the form that NetworkRules has. */
static const char *read_variables(Arena *arena, const cJSON *network, const char *key,
                                  const char *otherwise)
{
    g_auto(GStrv) names = json_strv(json_member(network, key));
    const char *list = arena_keep(arena, g_strjoinv(" ", names), g_free);
    return *list ? list : otherwise;
}

static NetworkRules read_network(Arena *arena, const cJSON *json)
{
    NetworkRules rules = network_usual_rules;
    rules.proxy[TRAFFIC_HTTP] = read_variables(arena, json, "http_proxy", USUAL_HTTP_PROXY);
    if (!json)
        return rules;
    rules.proxy[TRAFFIC_HTTPS] =
        read_variables(arena, json, "https_proxy", rules.proxy[TRAFFIC_HTTP]);
    rules.proxy[TRAFFIC_WSS] = read_variables(arena, json, "wss_proxy", rules.proxy[TRAFFIC_HTTPS]);
    rules.first_choice = json_text(json, "first_choice");
    rules.ignores_socks = json_true(json, "ignores_socks");
    rules.no_proxy = read_variables(arena, json, "no_proxy", rules.no_proxy);
    rules.no_proxy_forms = 0;
    JSON_EACH (form, json_member(json, "no_proxy_forms"))
        rules.no_proxy_forms |= 1U << text_index(no_proxy_form_names, form->valuestring);
    rules.partial_no_proxy = json_true(json, "partial_no_proxy");
    rules.authorities = read_variables(arena, json, "authorities", rules.authorities);
    rules.verify = json_text(json, "verify");
    rules.certificate = json_text(json, "certificate");
    rules.key = json_text(json, "key");
    rules.passphrase = json_text(json, "passphrase");
    return rules;
}

/* A value is written as its `from` alone, or as a record. */
static void read_value(Arena *arena, const cJSON *json, void *item)
{
    const cJSON *from = cJSON_IsArray(json) ? json : json_member(json, "from");
    RecordValue value = {
        .name = json->string,
        .from = read_texts(arena, from),
        .capture = json_text(json, "capture"),
        .each = json_text(json, "each"),
        .as = json_member(json, "as") ? json_text(json, "as") : "\\1",
        .expand = json_text(json, "expand"),
    };
    *(RecordValue *)item = value;
}

static void read_policy(Arena *arena, const cJSON *json, void *item)
{
    *(RecordPolicy *)item = (RecordPolicy){
        .path = json_text(json, "path"),
        .scope = text_index(policy_scope_names, json_text(json, "scope")),
        .text = json_text(json, "text"),
    };
}

static void read_overlay(Arena *arena, const cJSON *json, void *item)
{
    *(RecordOverlay *)item = (RecordOverlay){
        .into = json_text(json, "into"),
        .add = json_member(json, "add"),
        .usual = json_text(json, "usual"),
        .file = json_true(json, "file"),
    };
}

static RecordAdditions read_additions(Arena *arena, const cJSON *json)
{
    return (RecordAdditions){
        .args = read_texts(arena, json_member(json, "args")),
        .env = arena_read_map(arena, json_member(json, "env")),
        .overlays = arena_read_list(arena, json_member(json, "overlays"), sizeof(RecordOverlay),
                                    read_overlay),
        .script_name = json_text(json, "script.name"),
        .script_text = json_text(json, "script.text"),
    };
}

static void read_route(Arena *arena, const cJSON *json, void *item)
{
    *(RecordRoute *)item = (RecordRoute){
        .about = json_text(json, "about"),
        .endpoint = json_text(json, "endpoint"),
        .path = json_text(json, "path"),
        .keep = json_text(json, "keep"),
        .hosts = read_texts(arena, json_member(json, "hosts")),
        .condition = condition_read(arena, json),
        .additions = read_additions(arena, json),
    };
}

static ChannelFields read_fields(const cJSON *json)
{
    return (ChannelFields){
        .call_id = json_text(json, "call_id"),
        .tool = json_text(json, "tool"),
        .arguments = json_text(json, "arguments"),
        .rule = json_text(json, "rule"),
        .reason = json_text(json, "reason"),
        .result = json_text(json, "result"),
        .thread = json_text(json, "thread"),
    };
}

static void read_rule(Arena *arena, const cJSON *json, void *item)
{
    ChannelRule rule = {
        .condition = condition_read(arena, json),
        .says = g_array_new(FALSE, FALSE, sizeof(Claim)),
        .answer = text_choice(answer_names, json_text(json, "answer")),
        .decider = text_choice(decider_names, json_text(json, "by")),
        .inside = json_text(json, "inside"),
        .only = json_text(json, "only"),
        .input = json_text(json, "input"),
        .decided = json_text(json, "decided"),
        .ends = json_true(json, "ends"),
        .script = json_true(json, "script"),
        .pauses = json_text(json, "pauses"),
        .finishes = json_text(json, "finishes"),
        .ungated = json_true(json, "ungated"),
        .stopped = json_text(json, "stopped"),
        .idles = json_text(json, "idles"),
        .doubt = json_text(json, "doubt"),
        .fields = read_fields(json_member(json, "fields")),
    };
    arena_keep(arena, rule.says, (GDestroyNotify)g_array_unref);
    JSON_EACH (said, json_member(json, "says")) {
        Claim claim = text_index(claim_names, said->valuestring);
        g_array_append_val(rule.says, claim);
    }
    *(ChannelRule *)item = rule;
}

static void read_channel(Arena *arena, const cJSON *json, void *item)
{
    RecordChannel channel = {
        .witness = json_text(json, "witness"),
        .instead_of = json_text(json, "instead_of"),
        .beside = json_text(json, "beside"),
        .format = json_is(json, "format", "otlp") ? CHANNEL_FORMAT_OTLP : CHANNEL_FORMAT_JSON,
        .file = json_text(json, "file"),
        .relay = json_text(json, "relay"),
        .modes = {.condition = condition_read(arena, json_member(json, "modes")),
                  .mode = json_text(json, "modes.mode"),
                  .before = json_text(json, "modes.before"),
                  .session = json_text(json, "modes.session"),
                  .time = json_text(json, "modes.time")},
        .caused_paths = json_text(json, "causes.paths"),
        .caused_condition = condition_read(arena, json_member(json, "causes")),
        .rules = arena_read_list(arena, json_member(json, "rules"), sizeof(ChannelRule), read_rule),
        .condition = condition_read(arena, json),
        .additions = read_additions(arena, json),
    };
    guint at = 0;
    JSON_EACH (written, json_member(json, "rules")) {
        ChannelRule *rule = channel.rules->pdata[at++];
        if (!json_member(written, "fields"))
            rule->fields = read_fields(json_member(json, "fields"));
    }
    *(RecordChannel *)item = channel;
}

static void read_session_sign(Arena *arena, const cJSON *json, void *item)
{
    *(SessionSign *)item = (SessionSign){
        .setting = (SessionSetting)text_index(session_setting_names, json_text(json, "setting")),
        .value = json_text(json, "is"),
        .system = json_text(json, "system"),
        .body = arena_read_map(arena, json_member(json, "body")),
    };
}

RecordSection *record_section_new(const cJSON *json)
{
    RecordSection *section = g_new0(RecordSection, 1);
    Arena *arena = section->arena = arena_new();
    section->given = json != NULL;
    section->moved =
        arena_read_list(arena, json_member(json, "moved"), sizeof(MovedFolder), read_moved_folder);
    section->configs =
        arena_read_list(arena, json_member(json, "configs"), sizeof(RecordConfig), read_config);
    section->environment = arena_read_list(arena, json_member(json, "environment"),
                                           sizeof(EnvironmentSource), read_environment_source);
    section->has_network = json_member(json, "network") != NULL;
    section->network = read_network(arena, json_member(json, "network"));
    section->values =
        arena_read_list(arena, json_member(json, "values"), sizeof(RecordValue), read_value);
    section->policy =
        arena_read_list(arena, json_member(json, "policy"), sizeof(RecordPolicy), read_policy);
    section->headless =
        arena_read(arena, json_member(json, "headless"), sizeof(RecordCondition), read_headless);
    section->after = read_texts(arena, json_member(json, "after"));
    section->routes =
        arena_read_list(arena, json_member(json, "routes"), sizeof(RecordRoute), read_route);
    section->channels =
        arena_read_list(arena, json_member(json, "channels"), sizeof(RecordChannel), read_channel);
    section->session = arena_read_list(arena, json_member(json, "session"), sizeof(SessionSign),
                                       read_session_sign);
    section->refusals =
        arena_read_list(arena, json_member(json, "refusals"), sizeof(RecordHint), hint_read);
    section->warnings =
        arena_read_list(arena, json_member(json, "warnings"), sizeof(RecordHint), hint_read);
    section->hints =
        arena_read_list(arena, json_member(json, "hints"), sizeof(RecordHint), hint_read);
    return section;
}

void record_section_free(RecordSection *section)
{
    if (!section)
        return;
    arena_free(section->arena);
    g_free(section);
}
