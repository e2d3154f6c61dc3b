/* A target is committed, so here doubt means removal. */
#include "policy/settings_filter.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"

#define WHY_SECRET "it may be a credential"
#define WHY_SERVER "MCP servers are not started"
#define WHY_SERVER_PART WHY_SERVER "; this one's rules are kept"

#define SECRET_SETTING                                                                             \
    "(?i)(key|token|secret|password|passwd|passphrase|pass|pwd|_pat|webhook|webhook_url)\\z|"      \
    "headers(\\.|\\z)"
#define SECRET_VARIABLE "(?i)key|token|secret|pass|pwd|cred|auth|cookie|session|dsn|(\\b|_)pat\\z"
#define DECISION                                                                                   \
    "\\A(allow|ask|deny|prompt|approve|auto|read|write|none|include|exclude|on|off|true|false|0|"  \
    "1)\\z"
/* A variable's value is kept only if it is a short word, a number, a list of words or a path. */
#define PLAIN_VALUE                                                                                \
    "\\A([\\w.,-]{0,8}|[a-z.,_-]{0,24}|(?=.*[|*])[a-z .,|/*_-]*|"                                  \
    "[a-z._-]+(/[\\w.-]+)+\\.[a-z]+|"                                                              \
    "(\\$\\{?\\w+\\}?|\\{\\{\\w+\\}\\}|~|\\.)?/[\\w\\x80-\\xff./:${}~ -]*)\\z"
#define KEY_IN_TEXT "([\\w.-]+)[\"']?\\s*[:=\\]]"
#define KEY_OF_SECRETS "(?i)(\\A|\\.)(env|environment|set|auth|mcp\\w*)(\\.|\\z)"

/* Where the fake MCP server answers for a server of that name (fakes/mcp/mcp.h). */
#define SERVER_ADDRESS "{{web}}/mcp/"

gboolean settings_filter_is_decision(const char *value)
{
    return pattern_match(DECISION, value);
}

/* Paths in `key` are mapped. `node` is NULL if the value is not known. */
static const char *reason_to_drop(const SettingsFilter *filter, const char *key, const cJSON *node)
{
    const char *value = node ? cJSON_GetStringValue(node) : "unknown";
    if (filter->init->keep && pattern_match(filter->init->keep, key))
        return NULL;
    gboolean is_variable = value && g_str_has_prefix(key, "env.");
    gboolean may_be_secret = value && !settings_filter_is_decision(value);
    if (is_variable && may_be_secret && pattern_match(SECRET_VARIABLE, key))
        return WHY_SECRET;
    ARRAY_EACH (const DropRule, rule, filter->init->drop) {
        if (!pattern_match(rule->match, key))
            continue;
        g_autofree char *json = node && rule->value ? json_print(node) : NULL;
        if (!json || pattern_match(rule->value, json))
            return rule->why;
    }
    if (is_variable) {
        g_autofree char *placed = user_paths_map_text(filter->paths, value);
        return pattern_match(PLAIN_VALUE, placed) ? NULL : WHY_SECRET;
    }
    return may_be_secret && pattern_match(SECRET_SETTING, key) ? WHY_SECRET : NULL;
}

const char *settings_filter_judge_variable(const SettingsFilter *filter, const char *name,
                                           const char *value)
{
    g_autofree char *key = g_strconcat("env.", name, NULL);
    g_autoptr(cJSON) node = cJSON_CreateString(value);
    return reason_to_drop(filter, key, node);
}

static void report(const SettingsFilter *filter, const char *key, const char *why)
{
    if (filter->report)
        filter->report(filter->data, key, why);
}

static gboolean is_rule(const McpSettings *mcp, const cJSON *member)
{
    return g_strv_contains((const char *const *)mcp->keep, member->string);
}

static gboolean has_rules(const McpSettings *mcp, const cJSON *server)
{
    JSON_EACH (member, cJSON_IsObject(server) ? server : NULL) {
        if (is_rule(mcp, member))
            return TRUE;
    }
    return FALSE;
}

static const cJSON *find_servers(const McpSettings *mcp, const ConfigFile *file)
{
    const cJSON *servers = mcp->at ? json_get(file->root, mcp->at) : NULL;
    return cJSON_IsObject(servers) ? servers : NULL;
}

/* The first text in a server that is no rule, such as its command. NULL if it is to have no
 * address.
 */
static const cJSON *find_address_place(const McpSettings *mcp, const cJSON *server)
{
    if (!mcp->address || !has_rules(mcp, server))
        return NULL;
    if (json_text(server, mcp->address))
        return json_member(server, mcp->address);
    JSON_EACH (member, server) {
        if (cJSON_IsString(member) && !is_rule(mcp, member))
            return member;
    }
    return NULL;
}

static void choose_in_server(const SettingsFilter *filter, const cJSON *server, const char *key,
                             GPtrArray *dropped)
{
    const McpSettings *mcp = &filter->init->mcp;
    if (!has_rules(mcp, server)) {
        g_ptr_array_add(dropped, (gpointer)server);
        report(filter, key, WHY_SERVER);
        return;
    }
    const cJSON *address = find_address_place(mcp, server);
    JSON_EACH (member, server) {
        if (is_rule(mcp, member))
            continue;
        report(filter, key, WHY_SERVER_PART);
        if (member != address)
            g_ptr_array_add(dropped, member);
    }
}

/* A folder above the workspace may be the project to a harness, so a profile can tell it. */
static char *map_key(const UserPaths *paths, const char *key)
{
    gboolean is_parent = *key == '/' && paths->workspace && folders_below(key, paths->workspace);
    return is_parent ? g_strdup("{{parent}}") : user_paths_map_text(paths, key);
}

/* Adds to `dropped` the nodes below `parent` that are to go. */
static void choose(const SettingsFilter *filter, const ConfigFile *file, const cJSON *parent,
                   const char *prefix, GPtrArray *dropped)
{
    JSON_EACH (child, parent) {
        g_autofree char *name = child->string ? map_key(filter->paths, child->string) : NULL;
        g_autofree char *key = g_strconcat(prefix, *prefix && name ? "." : "", name, NULL);
        const char *why = name ? reason_to_drop(filter, key, child) : NULL;
        if (parent == find_servers(&filter->init->mcp, file)) {
            choose_in_server(filter, child, key, dropped);
        } else if (why) {
            g_ptr_array_add(dropped, child);
            report(filter, key, why);
        } else {
            choose(filter, file, child, key, dropped);
        }
    }
}

/* Replaces `file` by what `text`, which is taken, parses to. */
static gboolean read_again(ConfigFile **file, char *text, ConfigFault *fault)
{
    g_autoptr(ConfigFile) before = *file;
    *file = config_file_try(text, strlen(text), before->format, fault);
    g_free(text);
    return *file != NULL;
}

/* A server that is kept for its rules is the fake one. */
static gboolean redirect_servers(const McpSettings *mcp, ConfigFile **file, ConfigFault *fault)
{
    for (int i = 0; i < cJSON_GetArraySize(find_servers(mcp, *file)); i++) {
        const cJSON *server = cJSON_GetArrayItem(find_servers(mcp, *file), i);
        const cJSON *place = find_address_place(mcp, server);
        g_autofree char *name = g_uri_escape_string(server->string, NULL, FALSE);
        g_autofree char *address = g_strconcat(SERVER_ADDRESS, name, NULL);
        if (place &&
            !read_again(file, config_file_with(*file, place, mcp->address, address), fault))
            return FALSE;
    }
    return TRUE;
}

/* YAML shows text as a block only if no line of it ends in a space. */
static char *trim_edited_lines(const char *original, const char *edited)
{
    g_auto(GStrv) before = g_strsplit(original, "\n", -1);
    g_auto(GStrv) after = g_strsplit(edited, "\n", -1);
    for (guint i = 0; before[i] && after[i]; i++) {
        if (!g_str_equal(before[i], after[i]))
            g_strchomp(after[i]);
    }
    return g_strjoinv("\n", after);
}

char *settings_filter_apply(const SettingsFilter *filter, const char *path, const char *text,
                            ConfigFault *fault)
{
    ConfigFormat format = config_format_of(path);
    if (format == CONFIG_NONE)
        return g_strdup(text);
    g_autoptr(ConfigFile) file = config_file_try(text, strlen(text), format, fault);
    if (!file)
        return NULL;
    g_autoptr(GPtrArray) dropped = g_ptr_array_new();
    if (format != CONFIG_STARLARK)
        choose(filter, file, file->root, "", dropped);
    if (!read_again(&file, config_file_without(file, dropped), fault) ||
        !redirect_servers(&filter->init->mcp, &file, fault))
        return NULL;
    g_autofree char *kept = config_file_without_comments(file);
    return trim_edited_lines(text, kept);
}

gboolean settings_filter_suspects(const SettingsFilter *filter, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(KEY_IN_TEXT, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *key = g_match_info_fetch(match, 1);
        if (pattern_match(KEY_OF_SECRETS, key) || reason_to_drop(filter, key, NULL))
            return TRUE;
    }
    return FALSE;
}
