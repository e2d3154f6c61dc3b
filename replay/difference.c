#include "replay/difference.h"

#include <string.h>

#include "base/text.h"

#define BYTES_BEFORE 60
#define BYTES_SHOWN 200
#define NOTHING "(nothing)"
#define SETTING_COUNT 7

static guint count_same_settings(const RequestKey *recorded, const RequestKey *live)
{
    return (recorded->model == live->model) + (recorded->form == live->form) +
           (recorded->tools == live->tools) + (recorded->schemas == live->schemas) +
           (recorded->settings == live->settings) + (recorded->attachments == live->attachments) +
           (recorded->masked_system == live->masked_system);
}

gboolean difference_none(const RequestKey *recorded, const RequestKey *live)
{
    return recorded->node == live->node && recorded->api == live->api &&
           count_same_settings(recorded, live) == SETTING_COUNT;
}

static guint shared_depth(const ConversationNode *left, const ConversationNode *right)
{
    left = request_tree_ancestor(left, MIN(left->depth, right->depth));
    right = request_tree_ancestor(right, left->depth);
    for (; left != right; right = right->parent)
        left = left->parent;
    return left->depth;
}

gboolean difference_contradicts(const RequestKey *recorded, const RequestKey *live)
{
    guint depth = shared_depth(recorded->node, live->node);
    return live->api != WIRE_API_NONE &&
           (recorded->node == live->node || (depth > 0 && depth < recorded->node->depth));
}

static size_t shared_len(const char *left, const char *right)
{
    size_t len = 0;
    while (left[len] && left[len] == right[len])
        len++;
    return len;
}

guint64 difference_nearness(const RequestKey *recorded, const RequestKey *live)
{
    guint depth = shared_depth(recorded->node, live->node);
    const ConversationNode *expected = request_tree_ancestor(recorded->node, depth + 1);
    const ConversationNode *found = request_tree_ancestor(live->node, depth + 1);
    guint64 nearness = (guint64)(recorded->api == live->api) << 32 | depth;
    nearness = nearness << 1 | (recorded->node == live->node);
    nearness = nearness << 3 | count_same_settings(recorded, live);
    nearness = nearness << 1 | (recorded->node->depth == live->node->depth);
    size_t len = expected && found ? shared_len(expected->item.text, found->item.text) + 1 : 0;
    return nearness << 16 | MIN(len, G_MAXUINT16);
}

static char *excerpt(const char *text, size_t at)
{
    size_t from = at > BYTES_BEFORE ? at - BYTES_BEFORE : 0;
    while (from > 0 && (text[from] & 0xc0) == 0x80)
        from--;
    size_t to = from + strnlen(text + from, BYTES_SHOWN);
    while ((text[to] & 0xc0) == 0x80)
        to++;
    return g_strdup_printf("%s%.*s%s", from ? "…" : "", (int)(to - from), text + from,
                           text[to] ? "…" : "");
}

/* Takes `field`. */
static void fill(Difference *difference, char *field, const char *recorded, const char *live)
{
    recorded = recorded ? recorded : NOTHING;
    live = live ? live : NOTHING;
    size_t at = shared_len(recorded, live);
    difference->field = field;
    difference->recorded = excerpt(recorded, at);
    difference->live = excerpt(live, at);
}

static const char *const kind_names[] = {
    [ITEM_USER] = "user text",     [ITEM_ASSISTANT] = "assistant text",
    [ITEM_CALL] = "tool call",     [ITEM_RESULT] = "tool result",
    [ITEM_ROUTE] = "path",         [ITEM_BODY] = "body",
    [ITEM_SYSTEM] = "system text",
};

static char *describe_item(const ConversationNode *node)
{
    if (!node)
        return NULL;
    const ConversationItem *item = &node->item;
    return g_strconcat(kind_names[item->kind], *item->id ? " " : "", item->id,
                       *item->name ? " " : "", item->name, ": ", item->text, NULL);
}

/* Such as "messages[4]"; only the key if the item is not among the live request's own. */
static char *name_position(const RequestKey *live, const GArray *positions, guint depth)
{
    const char *key = wire_conversation_key(live->api);
    guint inherited = live->node->depth - positions->len;
    if (depth <= inherited || depth > live->node->depth)
        return g_strdup(key);
    return g_strdup_printf("%s[%u]", key, g_array_index(positions, guint, depth - inherited - 1));
}

static void compare_items(Difference *difference, const RequestKey *recorded,
                          const RequestKey *live, const GArray *positions)
{
    guint depth = shared_depth(recorded->node, live->node) + 1;
    const ConversationNode *expected = request_tree_ancestor(recorded->node, depth);
    const ConversationNode *found = request_tree_ancestor(live->node, depth);
    if (live->api == WIRE_API_NONE) {
        fill(difference, g_strdup(kind_names[found->item.kind]), expected->item.text,
             found->item.text);
        return;
    }
    /* In a turn too many, what follows the recorded reply is the news. */
    while (!expected && depth < live->node->depth &&
           (found->item.kind == ITEM_ASSISTANT || found->item.kind == ITEM_CALL))
        found = request_tree_ancestor(live->node, ++depth);
    g_autofree char *position = name_position(live, positions, depth);
    if (!expected || !found || expected->item.kind != found->item.kind ||
        expected->item.id != found->item.id || expected->item.name != found->item.name) {
        g_autofree char *expected_text = describe_item(expected);
        g_autofree char *found_text = describe_item(found);
        fill(difference, g_steal_pointer(&position), expected_text, found_text);
        return;
    }
    const ConversationItem *item = &found->item;
    fill(difference,
         g_strconcat(position, " (", kind_names[item->kind], *item->id ? " " : "", item->id, ")",
                     NULL),
         expected->item.text, item->text);
}

/* Of two texts that differ, each with the lines of request_details.h. */
static void compare_details(Difference *difference, const char *what, const char *recorded,
                            const char *live)
{
    size_t at = shared_len(recorded, live);
    gboolean lines_agree = strchr("\n", recorded[at]) && strchr("\n", live[at]);
    while (!lines_agree && at > 0 && recorded[at - 1] != '\n')
        at--;
    recorded += at + (recorded[at] == '\n');
    live += at + (live[at] == '\n');
    g_autofree char *old = g_strndup(recorded, strcspn(recorded, "\n"));
    g_autofree char *new = g_strndup(live, strcspn(live, "\n"));
    /* If the names differ, the one that comes first is the one that the other side lacks. */
    const char *first = !*old || (*new &&strcmp(new, old) < 0) ? new : old;
    int len = (int)strcspn(first, "\t");
    fill(difference, g_strdup_printf("%.*s (%s)", len, first, what),
         strncmp(old, first, len + 1) == 0 ? old + len + 1 : NULL,
         strncmp(new, first, len + 1) == 0 ? new + len + 1 : NULL);
}

Difference *difference_new_of(gint64 exchange, const char *field, const char *recorded,
                              const char *live)
{
    Difference *difference = g_new0(Difference, 1);
    difference->exchange = exchange;
    fill(difference, g_strdup(field), recorded, live);
    return difference;
}

Difference *difference_new(gint64 exchange, const RequestKey *recorded, const RequestKey *live,
                           const GArray *positions)
{
    Difference *difference = g_new0(Difference, 1);
    difference->exchange = exchange;
    if (recorded->api != live->api && live->api == WIRE_API_NONE) {
        g_autofree char *asked =
            g_strconcat(live->node->parent->item.text, " ", live->node->item.text, NULL);
        fill(difference, g_strdup("request"), NULL, asked);
        return difference;
    }
    if (recorded->api != live->api)
        fill(difference, g_strdup("API"), wire_api_name(recorded->api), wire_api_name(live->api));
    else if (recorded->node != live->node)
        compare_items(difference, recorded, live, positions);
    else if (recorded->attachments != live->attachments)
        fill(difference, g_strdup("attachments"), recorded->attachments, live->attachments);
    else if (recorded->model != live->model)
        fill(difference, g_strdup("model"), recorded->model, live->model);
    else if (recorded->tools != live->tools)
        fill(difference, g_strdup("tools"), recorded->tools, live->tools);
    else if (recorded->form != live->form)
        fill(difference, g_strdup("stream"), recorded->form, live->form);
    else if (recorded->schemas != live->schemas)
        compare_details(difference, "tool schema", recorded->schemas, live->schemas);
    else if (recorded->settings != live->settings)
        compare_details(difference, "setting", recorded->settings, live->settings);
    else
        fill(difference, g_strdup("system"), recorded->system, live->system);
    return difference;
}

void difference_free(Difference *difference)
{
    if (!difference)
        return;
    g_free(difference->field);
    g_free(difference->recorded);
    g_free(difference->live);
    g_free(difference);
}

static char *quote(const char *text)
{
    g_autoptr(GString) quoted = g_string_new(NULL);
    json_append_text(quoted, text, strlen(text));
    return text_safe(quoted->str, quoted->len);
}

char *difference_describe(const Difference *difference)
{
    g_autofree char *field = text_line(difference->field, BYTES_SHOWN);
    g_autofree char *recorded = quote(difference->recorded);
    g_autofree char *live = quote(difference->live);
    return g_strdup_printf("exchange %" G_GINT64_FORMAT
                           ", field %s\n  - recorded: %s\n  + live:     %s",
                           difference->exchange, field, recorded, live);
}

cJSON *difference_to_json(const Difference *difference)
{
    cJSON *json = cJSON_CreateObject();
    json_set_int(json, "exchange", difference->exchange);
    json_set_text(json, "field", difference->field);
    json_set_text(json, "recorded", difference->recorded);
    json_set_text(json, "live", difference->live);
    return json;
}
