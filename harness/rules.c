#include "harness/rules.h"

#include <string.h>

#include "base/array.h"
#include "harness/signs.h"
#include "harness/world.h"

static const SchemaField source_fields[] = {
    {"files", &schema_pattern, TRUE, "a pattern for the paths of the files, as in the sandbox"},
    {"list", &schema_text, FALSE, "in JSON: the dotted path of a list of rules; * is any key"},
    {"match", &schema_pattern, FALSE, "in other text: a pattern for one whole rule"},
    {"kind", &schema_pattern, FALSE, "a pattern whose first group tells apart kinds of rule"},
    {"label", &schema_text, FALSE, "the key that names a rule, if that is an object"},
    {"alone", &schema_bool, FALSE, "each can both allow and refuse, as a hook can"},
    {0},
};

const Schema rules_schema = {.kind = SCHEMA_LIST, .item = SCHEMA_RECORD_OF(source_fields)};

typedef struct {
    GPtrArray *rules;
    const TargetFile *file;
    const cJSON *source; /* an entry of the profile's section */
} Finder;

static void rule_free(gpointer data)
{
    Rule *rule = data;
    g_free(rule->path);
    g_free(rule->place);
    g_free(rule->text);
    g_free(rule->kind);
    g_free(rule);
}

static char *short_path(const char *path)
{
    if (g_str_has_prefix(path, WORLD_HOME "/"))
        return g_strconcat("~", path + strlen(WORLD_HOME), NULL);
    return g_strdup(g_str_has_prefix(path, WORLD_WORKSPACE "/") ? path + sizeof WORLD_WORKSPACE
                                                                : path);
}

static char *kind_of(const cJSON *source, const char *text)
{
    if (json_true(source, "alone"))
        return NULL;
    const char *pattern = json_text(source, "kind");
    g_autofree char *word = pattern ? signs_capture(pattern, text) : NULL;
    g_autofree char *origin = json_print(source);
    return g_strconcat(origin, word, NULL);
}

static Rule *add_rule(const Finder *finder, const char *place, const char *text)
{
    Rule *rule = g_new0(Rule, 1);
    rule->file = finder->file;
    rule->path = short_path(finder->file->path);
    rule->place = g_strdup(place);
    rule->text = g_strdup(text);
    rule->kind = kind_of(finder->source, text);
    g_ptr_array_add(finder->rules, rule);
    return rule;
}

static void add_json_rule(const Finder *finder, const cJSON *value, const char *place)
{
    const char *label = json_text(finder->source, "label");
    const char *text = json_text(value, label && cJSON_IsObject(value) ? label : "");
    g_autofree char *printed = json_print(value);
    add_rule(finder, place, text ? text : printed);
}

/* Follows `keys` down from `value`, and takes each item of the list at their end. */
static void walk(const Finder *finder, const cJSON *value, char **keys, const char *place)
{
    guint position = 0;
    JSON_EACH (child, *keys || cJSON_IsArray(value) ? value : NULL) {
        g_autofree char *key =
            cJSON_IsObject(value) ? g_strdup(child->string) : g_strdup_printf("%u", position++);
        g_autofree char *below = g_strconcat(place, *place ? "." : "", key, NULL);
        if (!*keys)
            add_json_rule(finder, child, below);
        else if ((strcmp(*keys, "*") == 0 && !strchr(key, '.')) || strcmp(*keys, key) == 0)
            walk(finder, child, keys + 1, below);
    }
}

static void find_in_json(const Finder *finder, const char *list)
{
    g_autoptr(cJSON) root = json_parse_bytes(finder->file->content);
    g_auto(GStrv) keys = g_strsplit(list, ".", -1);
    walk(finder, root, keys, "");
}

static void find_in_text(const Finder *finder, const char *pattern)
{
    gsize len = 0;
    const char *text = g_bytes_get_data(finder->file->content, &len);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(regex, len ? text : "", len, 0, 0, &match, NULL);
    guint line = 1;
    for (int counted = 0; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int start = 0;
        int end = 0;
        g_match_info_fetch_pos(match, 0, &start, &end);
        for (; counted < start; counted++)
            line += text[counted] == '\n';
        g_autofree char *place = g_strdup_printf("line %u", line);
        g_autofree char *whole = g_match_info_fetch(match, 0);
        g_auto(GStrv) lines = g_regex_split_simple("\\s*\\n\\s*", whole, G_REGEX_RAW, 0);
        g_autofree char *joined = g_strjoinv(" ", lines);
        Rule *rule = add_rule(finder, place, joined);
        rule->start = start;
        rule->end = end;
    }
}

GPtrArray *rules_find(const Target *target)
{
    GPtrArray *rules = g_ptr_array_new_with_free_func(rule_free);
    ARRAY_EACH (const TargetFile, file, target->files) {
        JSON_EACH (source, json_member(target->profile->data, "rules")) {
            Finder finder = {rules, file, source};
            if (!g_regex_match_simple(json_text(source, "files"), file->path, G_REGEX_RAW, 0))
                continue;
            if (json_text(source, "list"))
                find_in_json(&finder, json_text(source, "list"));
            else if (json_text(source, "match"))
                find_in_text(&finder, json_text(source, "match"));
        }
    }
    return rules;
}

/* From the last to the first, so that no removal moves a rule that is still to go. */
static GBytes *without_rules(const TargetFile *file, const GPtrArray *rules)
{
    gsize len = 0;
    const char *data = g_bytes_get_data(file->content, &len);
    GString *text = g_string_new_len(data, len);
    g_autoptr(cJSON) root = NULL;
    for (guint i = rules->len; i-- > 0;) {
        const Rule *rule = rules->pdata[i];
        if (rule->file != file)
            continue;
        if (rule->end) {
            memset(text->str + rule->start, '\n', rule->end - rule->start);
            continue;
        }
        root = root ? root : json_parse(data, len);
        const char *dot = strrchr(rule->place, '.');
        g_autofree char *list = g_strndup(rule->place, dot ? dot - rule->place : 0);
        cJSON_Delete(cJSON_DetachItemViaPointer(json_get(root, list), json_get(root, rule->place)));
    }
    if (root)
        json_append(g_string_truncate(text, 0), root);
    return g_string_free_to_bytes(text);
}

static void copy_free(gpointer data)
{
    g_bytes_unref(((TargetFile *)data)->content);
    g_free(data);
}

GPtrArray *rules_remove(const Target *target, const GPtrArray *rules)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(copy_free);
    ARRAY_EACH (const TargetFile, file, target->files) {
        TargetFile *copy = g_memdup2(file, sizeof *file);
        copy->content = without_rules(file, rules);
        g_ptr_array_add(files, copy);
    }
    return files;
}
