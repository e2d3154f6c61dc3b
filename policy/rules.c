#include "policy/rules.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"

typedef struct {
    GPtrArray *rules;
    const PolicyFile *file;
    const RuleSource *source;
    guint source_index;
    const Folders *folders;
} RuleSearch;

static void rule_free(gpointer data)
{
    Rule *rule = data;
    g_free(rule->path);
    g_free(rule->place);
    g_free(rule->text);
    g_free(rule->kind);
    g_free(rule);
}

static Rule *add_rule(const RuleSearch *search, const char *place, const char *text)
{
    Rule *rule = g_new0(Rule, 1);
    rule->file = search->file;
    rule->path = folders_shorten(search->folders, search->file->path);
    rule->place = g_strdup(place);
    rule->text = g_strdup(text);
    if (!search->source->alone) {
        const char *pattern = search->source->kind;
        g_autofree char *word = pattern ? pattern_capture(pattern, text) : NULL;
        rule->kind = g_strdup_printf("%u %s", search->source_index, word ? word : "");
    }
    g_ptr_array_add(search->rules, rule);
    return rule;
}

/* Follows `keys` down from `value`, and takes each item of the list at their end. */
static void find_in_json(const RuleSearch *search, const cJSON *value, char **keys,
                         const char *place)
{
    guint position = 0;
    JSON_EACH (child, *keys || cJSON_IsArray(value) ? value : NULL) {
        g_autofree char *key =
            cJSON_IsObject(value) ? g_strdup(child->string) : g_strdup_printf("%u", position++);
        g_autofree char *below = g_strconcat(place, *place ? "." : "", key, NULL);
        if (!*keys) {
            const char *label = search->source->label;
            const char *text = json_text(child, label && cJSON_IsObject(child) ? label : "");
            g_autofree char *printed = json_print(child);
            add_rule(search, below, text ? text : printed);
        } else if ((strcmp(*keys, "*") == 0 && !strchr(key, '.')) || strcmp(*keys, key) == 0) {
            find_in_json(search, child, keys + 1, below);
        }
    }
}

static void find_in_text(const RuleSearch *search)
{
    gsize len = 0;
    const char *text = g_bytes_get_data(search->file->content, &len);
    g_autoptr(GRegex) regex = g_regex_new(search->source->match, G_REGEX_RAW, 0, NULL);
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
        Rule *rule = add_rule(search, place, joined);
        rule->start = start;
        rule->end = end;
    }
}

GPtrArray *rules_find(const Profile *profile, const GPtrArray *files, const Folders *folders)
{
    GPtrArray *rules = g_ptr_array_new_with_free_func(rule_free);
    ARRAY_EACH (const PolicyFile, file, files) {
        ARRAY_EACH (const RuleSource, source, profile->rules) {
            if (!g_regex_match_simple(source->files, file->path, G_REGEX_RAW, 0))
                continue;
            RuleSearch search = {rules, file, source, source_at, folders};
            if (source->list) {
                g_autoptr(cJSON) root = json_parse_bytes(file->content);
                g_auto(GStrv) keys = g_strsplit(source->list, ".", -1);
                find_in_json(&search, root, keys, "");
            } else if (source->match) {
                find_in_text(&search);
            }
        }
    }
    return rules;
}

/* From the last to the first, so that no removal moves a rule that is still to go. */
static GBytes *without_rules(const PolicyFile *file, const GPtrArray *rules)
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
    g_bytes_unref(((PolicyFile *)data)->content);
    g_free(data);
}

GPtrArray *rules_remove(const GPtrArray *files, const GPtrArray *rules)
{
    GPtrArray *copies = g_ptr_array_new_with_free_func(copy_free);
    ARRAY_EACH (const PolicyFile, file, files) {
        PolicyFile *copy = g_memdup2(file, sizeof *file);
        copy->content = without_rules(file, rules);
        g_ptr_array_add(copies, copy);
    }
    return copies;
}
