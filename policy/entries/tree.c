/* A group is an object in a list that lies on the way to rules, such as a matcher with its hooks.
 * Its other members are no entries: they are a part of each rule in the group. */
#include "policy/entries/tree.h"

#include <string.h>

#include "base/array.h"
#include "base/json_equal.h"
#include "base/pattern.h"

typedef struct {
    const GPtrArray *sources;
    GPtrArray *keys; /* of char *: those that lead to the node at hand */
    /* Only for finding. */
    EntrySearch *search;
    const ConfigFile *config;
    GPtrArray *trail; /* of cJSON: from the root to that node, so one more than `keys` */
} Walk;

static void push_key(Walk *walk, const cJSON *child, guint position)
{
    g_ptr_array_add(walk->keys,
                    child->string ? g_strdup(child->string) : g_strdup_printf("%u", position));
}

static void pop_key(Walk *walk)
{
    g_ptr_array_set_size(walk->keys, walk->keys->len - 1);
}

static gboolean is_among(const Walk *walk, const GPtrArray *paths)
{
    ARRAY_EACH (const char *const, path, paths) {
        if (key_path_is(path, walk->keys))
            return TRUE;
    }
    return FALSE;
}

static gboolean is_ignored(const Walk *walk)
{
    ARRAY_EACH (const RuleSource, source, walk->sources) {
        if (is_among(walk, source->ignore))
            return TRUE;
    }
    return FALSE;
}

static gboolean is_set(const Walk *walk)
{
    ARRAY_EACH (const RuleSource, source, walk->sources) {
        if (is_among(walk, source->sets))
            return TRUE;
    }
    return FALSE;
}

static gboolean is_above_list(const Walk *walk)
{
    ARRAY_EACH (const RuleSource, source, walk->sources) {
        if (key_path_is_below(source->list, walk->keys))
            return TRUE;
    }
    return FALSE;
}

static gboolean holds_rules(const Walk *walk, const RuleSource *source, const cJSON *node)
{
    if (cJSON_IsArray(node))
        return key_path_is(source->list, walk->keys);
    return cJSON_IsObject(node) && key_path_is(source->members, walk->keys);
}

/* The first source for which the node at hand holds rules, or NULL. */
static const RuleSource *find_holder(const Walk *walk, const cJSON *node)
{
    ARRAY_EACH (const RuleSource, source, walk->sources) {
        if (holds_rules(walk, source, node))
            return source;
    }
    return NULL;
}

static int compare_children(gconstpointer left_item, gconstpointer right_item)
{
    const cJSON *left = *(cJSON *const *)left_item;
    const cJSON *right = *(cJSON *const *)right_item;
    if (left->string && right->string)
        return strcmp(left->string, right->string);
    g_autofree char *left_text = json_print(left);
    g_autofree char *right_text = json_print(right);
    return strcmp(left_text, right_text);
}

static void sort_children(cJSON *parent)
{
    g_autoptr(GPtrArray) children = g_ptr_array_new();
    while (parent->child)
        g_ptr_array_add(children, cJSON_DetachItemViaPointer(parent, parent->child));
    g_ptr_array_sort(children, compare_children);
    ARRAY_EACH (cJSON, child, children)
        cJSON_AddItemToArray(parent, child);
}

/* Drops what is ignored from `value`, a copy of the node at hand, and sorts whatever is in an order
 * that means nothing. */
static void tidy(Walk *walk, cJSON *value)
{
    guint position = 0;
    for (cJSON *child = value->child, *next = NULL; child; child = next) {
        next = child->next;
        push_key(walk, child, position++);
        if (is_ignored(walk))
            cJSON_Delete(cJSON_DetachItemViaPointer(value, child));
        else
            tidy(walk, child);
        pop_key(walk);
    }
    if (cJSON_IsObject(value) || is_set(walk))
        sort_children(value);
}

/* A copy of the node at hand, inside copies of its parents that hold only it and its group's
 * members. Takes `value`. */
static cJSON *wrap(const Walk *walk, cJSON *value)
{
    for (guint i = walk->trail->len - 1; i > 0; i--) {
        const cJSON *child = walk->trail->pdata[i];
        const cJSON *parent = walk->trail->pdata[i - 1];
        gboolean is_group = i > 1 && cJSON_IsArray(walk->trail->pdata[i - 2]);
        cJSON *outer = cJSON_IsArray(parent) ? cJSON_CreateArray() : cJSON_CreateObject();
        JSON_EACH (member, is_group && cJSON_IsObject(parent) ? parent : NULL) {
            if (member != child)
                cJSON_AddItemToObject(outer, member->string, json_copy(member));
        }
        if (cJSON_IsArray(parent))
            cJSON_AddItemToArray(outer, value);
        else
            cJSON_AddItemToObject(outer, child->string, value);
        value = outer;
    }
    return value;
}

/* With `quote`, a key that is no plain word is written as a JSON string. */
static char *join_keys(const Walk *walk, gboolean quote)
{
    GString *out = g_string_new(NULL);
    ARRAY_EACH (const char, key, walk->keys) {
        g_string_append(out, key_at ? "." : "");
        if (quote && !pattern_match("\\A[\\w$-]+\\z", key))
            json_append_text(out, key, strlen(key));
        else
            g_string_append(out, key);
    }
    return g_string_free(out, FALSE);
}

/* An entry for the node at hand, which is to be taken as `value`. */
static FoundEntry *add_entry(Walk *walk, const RuleSource *source, const cJSON *value)
{
    EntrySearch *search = walk->search;
    FoundEntry *found = entry_search_add(search, source);
    found->config = walk->config;
    found->trail = arena_keep(search->arena, g_ptr_array_copy(walk->trail, NULL, NULL),
                              (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(cJSON) document = wrap(walk, json_copy(value));
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    tidy(&(Walk){walk->sources, .keys = keys}, document);
    found->exact = found->identity = entry_search_keep(search, json_print(document));

    g_autofree char *name = join_keys(walk, TRUE);
    g_autoptr(cJSON) shown = json_copy(value);
    tidy(walk, shown);
    g_autofree char *printed = json_print(shown);
    found->entry.line = config_file_line(walk->config, walk->trail->pdata[walk->keys->len]);
    found->entry.place = entry_search_keep(search, join_keys(walk, FALSE));
    found->entry.text =
        entry_search_keep(search, g_strconcat(name, *name ? " = " : "", printed, NULL));
    return found;
}

/* `a = 1, b = 2`, without the member `skipped`. */
static void append_members(GString *out, const cJSON *object, const cJSON *skipped)
{
    JSON_EACH (member, cJSON_IsObject(object) ? object : NULL) {
        if (member == skipped)
            continue;
        g_string_append_printf(out, "%s%s = ", out->len ? ", " : "", member->string);
        json_append(out, member);
    }
}

/* Gives a list's item the text that people know it by. */
static void name_item(Walk *walk, FoundEntry *found, const cJSON *rule)
{
    EntrySearch *search = walk->search;
    guint depth = walk->keys->len;
    const cJSON *label = found->source->label ? json_get(rule, found->source->label) : NULL;
    g_autoptr(GString) details = g_string_new(NULL);
    if (depth >= 4 && cJSON_IsArray(walk->trail->pdata[depth - 3])) {
        g_string_append(details, walk->keys->pdata[depth - 4]);
        g_autoptr(cJSON) group = json_copy(walk->trail->pdata[depth - 2]);
        sort_children(group);
        append_members(details, group, json_member(group, walk->keys->pdata[depth - 2]));
    }
    append_members(details, rule, cJSON_IsString(label) ? label : NULL);
    const char *name = cJSON_GetStringValue(cJSON_IsString(rule) ? rule : label);
    if (name)
        found->label = entry_search_keep(search, g_strdup(name));
    if (name && details->len)
        found->entry.text =
            entry_search_keep(search, g_strdup_printf("%s (%s)", name, details->str));
    else if (name || details->len)
        found->entry.text = entry_search_keep(search, g_strdup(name ? name : details->str));
}

static void name_call(Walk *walk, FoundEntry *found, const cJSON *rule)
{
    EntrySearch *search = walk->search;
    g_autoptr(cJSON) call = wrap(walk, json_copy(rule));
    g_autofree char *written =
        config_file_source(walk->config, walk->trail->pdata[walk->keys->len]);
    g_auto(GStrv) lines = g_regex_split_simple("\\s*\\n\\s*", written, G_REGEX_RAW, 0);
    found->label = entry_search_keep(search, g_strjoinv(" ", lines));
    found->entry.text =
        entry_search_keep(search, g_strchomp(config_file_print(CONFIG_STARLARK, call, NULL)));
    found->entry.place =
        entry_search_keep(search, g_strdup_printf("line %" G_GINT64_FORMAT, found->entry.line));
}

/* The list, and then the values of the source's keys, up to one that the rule has none or many of.
 */
static char *spell_order(const Walk *walk, const RuleSource *source, const cJSON *rule)
{
    GString *order = g_string_new(NULL);
    for (guint i = 0; i + 1 < walk->keys->len && !cJSON_IsArray(walk->trail->pdata[i]); i++)
        g_string_append_printf(order, "%s/", (const char *)walk->keys->pdata[i]);
    for (char **key = source->order; *key; key++) {
        const cJSON *value = json_get(rule, *key);
        if (!value || !value->valuestring)
            break;
        g_string_append_printf(order, "%s%s", value->valuestring, key[1] ? "/" : "");
    }
    return g_string_free(order, FALSE);
}

/* A copy with a name for each positional argument, and with the defaults. */
static cJSON *complete_rule(const RuleSource *source, const cJSON *written)
{
    if (!cJSON_IsObject(written))
        return json_copy(written);
    cJSON *rule = cJSON_CreateObject();
    JSON_EACH (member, written) {
        guint64 at = 0;
        guint count = g_strv_length(source->arguments);
        gboolean has_name =
            count && g_ascii_string_to_unsigned(member->string, 10, 0, count - 1, &at, NULL) &&
            !json_member(written, source->arguments[at]);
        cJSON_AddItemToObject(rule, has_name ? source->arguments[at] : member->string,
                              json_copy(member));
    }
    JSON_EACH (usual, source->defaults) {
        if (!json_member(rule, usual->string))
            json_set(rule, usual->string, json_copy(usual));
    }
    return rule;
}

static void put_first(cJSON *rule, char **keys)
{
    for (guint i = g_strv_length(keys); i-- > 0;) {
        cJSON *member = json_member(rule, keys[i]);
        if (member && member != rule->child)
            cJSON_InsertItemInArray(rule, 0, cJSON_DetachItemViaPointer(rule, member));
    }
}

static gboolean fits_conditions(const RuleSource *source, const cJSON *rule)
{
    ARRAY_EACH (const NamedText, condition, source->when) {
        const cJSON *value = json_get(rule, condition->name);
        /* What is missing reads as empty, and what is no text fits nothing. */
        if (!pattern_match(condition->text, value ? cJSON_GetStringValue(value) : ""))
            return FALSE;
    }
    return TRUE;
}

static void descend(Walk *walk, const cJSON *child, guint position)
{
    push_key(walk, child, position);
    g_ptr_array_add(walk->trail, (gpointer)child);
}

static void ascend(Walk *walk)
{
    pop_key(walk);
    g_ptr_array_set_size(walk->trail, walk->trail->len - 1);
}

/* One that fits no source is a setting. */
static void add_rule(Walk *walk, const cJSON *holder, const cJSON *written, guint position)
{
    const RuleSource *first = find_holder(walk, holder);
    g_autoptr(cJSON) rule = complete_rule(first, written);
    const RuleSource *fitting = NULL;
    ARRAY_EACH (const RuleSource, source, walk->sources) {
        if (!fitting && holds_rules(walk, source, holder) && fits_conditions(source, rule))
            fitting = source;
    }
    descend(walk, written, position);
    tidy(walk, rule);
    put_first(rule, first->arguments);
    FoundEntry *found = add_entry(walk, fitting, rule);
    if (walk->config->format == CONFIG_STARLARK)
        name_call(walk, found, rule);
    else if (fitting && cJSON_IsArray(holder))
        name_item(walk, found, rule);
    if (fitting && fitting->order) {
        found->entry.order = entry_search_keep(walk->search, spell_order(walk, fitting, rule));
        found->entry.side = fitting->side;
    }
    ascend(walk);
}

/* policy/entries/last_match.c says what they mean, once all the files are read. */
static void add_decisions(Walk *walk, const RuleSource *source, const cJSON *node, guint depth)
{
    gboolean goes_on = cJSON_IsObject(node) && depth < 2 && (node->child || depth == 0);
    if (!goes_on) {
        add_entry(walk, source, node);
        return;
    }
    JSON_EACH (child, node) {
        descend(walk, child, 0);
        add_decisions(walk, source, child, depth + 1);
        ascend(walk);
    }
}

/* An empty list takes the place of a lower layer's, unless the layers add up, as they do for hooks
 * and wherever an edit is certain. */
static gboolean may_replace_others(const Walk *walk, const cJSON *holder)
{
    ARRAY_EACH (const RuleSource, source, walk->sources) {
        if (holds_rules(walk, source, holder) &&
            (source->certain || source->is == RULE_IS_HOOK || source->is == RULE_IS_PLUGIN))
            return FALSE;
    }
    return TRUE;
}

static void visit(Walk *walk, const cJSON *node);

/* Returns whether it is a group. */
static gboolean visit_group(Walk *walk, const cJSON *item)
{
    gboolean is_group = FALSE;
    JSON_EACH (member, cJSON_IsObject(item) ? item : NULL) {
        descend(walk, member, 0);
        if (find_holder(walk, member) || is_above_list(walk)) {
            is_group = TRUE;
            visit(walk, member);
        }
        ascend(walk);
    }
    return is_group;
}

/* A table of rules may have a further one among its members. */
static gboolean is_holder_too(Walk *walk, const cJSON *child, guint position)
{
    descend(walk, child, position);
    gboolean is_holder = find_holder(walk, child) != NULL;
    ascend(walk);
    return is_holder;
}

static void visit(Walk *walk, const cJSON *node)
{
    if (is_ignored(walk))
        return;
    ARRAY_EACH (const RuleSource, source, walk->sources) {
        if (key_path_is(source->exists, walk->keys) && cJSON_IsObject(node)) {
            g_autoptr(cJSON) empty = cJSON_CreateObject();
            FoundEntry *found = add_entry(walk, NULL, empty);
            const char *place = found->entry.place;
            found->entry.text = entry_search_keep(
                walk->search, g_strconcat(*place ? place : "the file", " exists", NULL));
        }
        if (key_path_is(source->last_match, walk->keys)) {
            add_decisions(walk, source, node, 0);
            return;
        }
    }
    gboolean is_holder = find_holder(walk, node) != NULL;
    if (is_holder && !node->child && may_replace_others(walk, node))
        add_entry(walk, NULL, node);
    if (!is_holder && !cJSON_IsObject(node) && !(cJSON_IsArray(node) && is_above_list(walk))) {
        add_entry(walk, NULL, node);
        return;
    }
    guint position = 0;
    JSON_EACH (child, node) {
        if (is_holder && !is_holder_too(walk, child, position)) {
            add_rule(walk, node, child, position++);
            continue;
        }
        descend(walk, child, position++);
        if (cJSON_IsObject(node) || find_holder(walk, child))
            visit(walk, child);
        else if (!visit_group(walk, child))
            add_entry(walk, NULL, child);
        ascend(walk);
    }
}

void tree_find_entries(EntrySearch *search, const ConfigFile *config)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) trail = g_ptr_array_new();
    g_ptr_array_add(trail, config->root);
    visit(&(Walk){search->sources, keys, search, config, trail}, config->root);
}

/* Whether two groups differ only in their lists. */
static gboolean is_same_group(const cJSON *left, const cJSON *right)
{
    gboolean has_list = FALSE;
    JSON_EACH (member, left) {
        const cJSON *other = member->string ? json_member(right, member->string) : NULL;
        if (cJSON_IsArray(member) && cJSON_IsArray(other) && !has_list)
            has_list = TRUE;
        else if (!json_equal(member, other))
            return FALSE;
    }
    return has_list && cJSON_GetArraySize(left) == cJSON_GetArraySize(right);
}

static void put(Walk *walk, cJSON *node, const cJSON *addition)
{
    JSON_EACH (child, addition) {
        cJSON *existing = NULL;
        if (cJSON_IsObject(node))
            existing = json_member(node, child->string);
        else if (node->child && is_above_list(walk) && is_same_group(node->child->prev, child))
            existing = node->child->prev;
        push_key(walk, child, 0);
        gboolean joins = (cJSON_IsObject(existing) && cJSON_IsObject(child)) ||
                         (cJSON_IsArray(existing) && cJSON_IsArray(child));
        if (joins)
            put(walk, existing, child);
        else if (cJSON_IsObject(node))
            json_set(node, child->string, json_copy(child));
        else
            cJSON_AddItemToArray(node, json_copy(child));
        pop_key(walk);
    }
}

void tree_put_entry(const GPtrArray *sources, cJSON *root, const cJSON *entry)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    if (cJSON_IsObject(root) ? cJSON_IsObject(entry) : cJSON_IsArray(root) && cJSON_IsArray(entry))
        put(&(Walk){sources, .keys = keys}, root, entry);
}
