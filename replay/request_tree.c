#include "replay/request_tree.h"

#include <string.h>

#include "base/array.h"
#include "replay/attachments.h"
#include "replay/request_details.h"
#include "wire/codec.h"

struct RequestTree {
    Mask *mask;
    MatchRules rules;
    gboolean minds_all; /* strict, and no harness adds or drops things as it sees fit */
    ConversationNode root;
    GHashTable *nodes;    /* every other ConversationNode, by its parent and item */
    GHashTable *replies;  /* from a turn's id to the RequestKey after it */
    GHashTable *issued;   /* the ids that the provider gave to calls */
    gboolean ids_missing; /* it left some calls without, so the client may have made theirs up */
    gboolean issued_like_made; /* one of `issued` could be taken for an id that was made */
    AttachmentRules counted;
    LastSchemas schemas;
    GArray *items;          /* of PlacedItem: those of the last request */
    GPtrArray *attachments; /* for each of its messages, those up to there; or empty */
};

typedef struct {
    ConversationItem item;
    guint position;
    const ConversationNode *node; /* that it leads to, once it has been walked */
} PlacedItem;

static guint hash_node(gconstpointer data)
{
    const ConversationNode *node = data;
    return (g_direct_hash(node->parent) * 31 + g_direct_hash(node->item.text)) * 31 +
           g_direct_hash(node->item.id);
}

static gboolean same_node(gconstpointer left, gconstpointer right)
{
    const ConversationNode *first = left;
    const ConversationNode *second = right;
    return first->parent == second->parent && first->item.kind == second->item.kind &&
           first->item.id == second->item.id && first->item.name == second->item.name &&
           first->item.text == second->item.text;
}

RequestTree *request_tree_new(const Recording *recording, const MatchRules *rules)
{
    RequestTree *tree = g_new0(RequestTree, 1);
    tree->mask = mask_new(recording->profile);
    const Event *first = recording->events->pdata[0];
    g_autoptr(GDateTime) began = g_date_time_new_from_iso8601(first->time, NULL);
    if (began)
        mask_add_time(tree->mask, g_date_time_to_unix(began));
    mask_set_move(tree->mask, rules->move);
    tree->rules = *rules;
    tree->minds_all = rules->strict && !recording->profile;
    tree->counted = (AttachmentRules){.in_results = !rules->loose, .reasoning = tree->minds_all};
    tree->items = g_array_new(FALSE, FALSE, sizeof(PlacedItem));
    tree->attachments = g_ptr_array_new();
    tree->nodes = g_hash_table_new_full(hash_node, same_node, g_free, NULL);
    tree->replies = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    tree->issued = g_hash_table_new(NULL, NULL);
    ARRAY_EACH (const RecordedExchange, exchange, recording->exchanges) {
        ARRAY_EACH (const WireCall, call, exchange->turn ? exchange->turn->calls : NULL) {
            tree->ids_missing |= call->id_made;
            tree->issued_like_made |= !call->id_made && g_str_has_prefix(call->id, "call-");
            if (!call->id_made)
                g_hash_table_add(tree->issued, (char *)mask_intern(tree->mask, call->id));
        }
    }
    return tree;
}

void request_tree_free(RequestTree *tree)
{
    mask_free(tree->mask);
    cJSON_Delete(tree->schemas.tools);
    g_array_unref(tree->items);
    g_ptr_array_unref(tree->attachments);
    g_hash_table_unref(tree->nodes);
    g_hash_table_unref(tree->replies);
    g_hash_table_unref(tree->issued);
    g_free(tree);
}

static const ConversationNode *child_node(RequestTree *tree, const ConversationNode *from,
                                          ConversationItem item)
{
    ConversationNode wanted = {.parent = from, .item = item, .depth = from->depth + 1};
    ConversationNode *node = g_hash_table_lookup(tree->nodes, &wanted);
    if (!node) {
        node = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(tree->nodes, node);
    }
    return node;
}

/* `text` is already masked. */
static ConversationItem item_of(RequestTree *tree, ItemKind kind, const char *id, const char *name,
                                const char *text)
{
    id = mask_intern(tree->mask, id);
    if (tree->ids_missing && !g_hash_table_contains(tree->issued, id))
        id = mask_intern(tree->mask, NULL);
    return (ConversationItem){kind, id, mask_intern(tree->mask, name), text};
}

static void add_text(RequestTree *tree, GArray *items, ItemKind kind, const char *text,
                     guint position)
{
    const char *masked = mask_text(tree->mask, text);
    if (*masked)
        g_array_append_val(items,
                           ((PlacedItem){item_of(tree, kind, NULL, NULL, masked), position, NULL}));
}

static void add_calls(RequestTree *tree, GArray *items, const GPtrArray *calls, guint position)
{
    ARRAY_EACH (const WireCall, call, calls) {
        const char *arguments = mask_json(tree->mask, call->arguments);
        g_array_append_val(items,
                           ((PlacedItem){item_of(tree, ITEM_CALL, call->id, call->name, arguments),
                                         position, NULL}));
    }
}

/* Calls that run side by side may finish in any order, so a run of results is kept in that of ids.
 */
static void add_result(RequestTree *tree, GArray *items, const WireResult *result, guint position)
{
    const char *text = mask_json(tree->mask, tree->rules.loose ? "" : result->text);
    gboolean flagged = tree->rules.strict && !tree->rules.loose && result->error == MAYBE_TRUE;
    PlacedItem added = {
        item_of(tree, ITEM_RESULT, result->call_id, flagged ? "(an error)" : NULL, text), position,
        NULL};
    guint at = items->len;
    for (; at > 0; at--) {
        const ConversationItem *before = &g_array_index(items, PlacedItem, at - 1).item;
        if (before->kind != ITEM_RESULT || strcmp(before->id, added.item.id) <= 0)
            break;
    }
    g_array_insert_val(items, at, added);
}

/* Keeps the last request's items as far as this one repeats them, ending on a call, since results
 * are sorted across messages. Returns how many messages that covers. */
static guint keep_repeated(GArray *items, const WireRequest *request)
{
    for (guint len = items->len; len > 0; len--) {
        const PlacedItem *last = &g_array_index(items, PlacedItem, len - 1);
        if (last->item.kind == ITEM_CALL && last->position < request->repeated) {
            guint covered = last->position + 1;
            g_array_set_size(items, len);
            return covered;
        }
    }
    g_array_set_size(items, 0);
    return 0;
}

/* A harness's system messages further on are reminders, which come and go with the clock. */
static void list_items(RequestTree *tree, const WireRequest *request, guint position)
{
    GArray *items = tree->items;
    for (; position < request->messages->len; position++) {
        const WireMessage *message = request->messages->pdata[position];
        ItemKind kind = message->role == WIRE_ROLE_USER ? ITEM_USER : ITEM_ASSISTANT;
        gboolean is_system = message->role == WIRE_ROLE_SYSTEM;
        gboolean has_text = !is_system || (tree->minds_all && items->len > 0);
        ARRAY_EACH (const WireResult, result, message->results)
            add_result(tree, items, result, position);
        ARRAY_EACH (const char, text, has_text ? message->texts : NULL)
            add_text(tree, items, is_system ? ITEM_SYSTEM : kind, text, position);
        add_calls(tree, items, message->calls, position);
    }
}

static const ConversationNode *walk(RequestTree *tree, const ConversationNode *node, GArray *items,
                                    GArray *positions)
{
    for (guint i = 0; i < items->len; i++) {
        PlacedItem *placed = &g_array_index(items, PlacedItem, i);
        node = placed->node = placed->node ? placed->node : child_node(tree, node, placed->item);
        if (positions)
            g_array_append_val(positions, placed->position);
    }
    return node;
}

static const char *name_tools(RequestTree *tree, const WireRequest *request)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    ARRAY_EACH (const WireTool, tool, request->tools)
        g_ptr_array_add(names, tool->name);
    g_ptr_array_sort(names, array_compare_texts);
    g_ptr_array_add(names, NULL);
    g_autofree char *list = g_strjoinv(", ", (char **)names->pdata);
    return mask_intern(tree->mask, list);
}

static const char *gather_system(RequestTree *tree, const WireRequest *request)
{
    g_autoptr(GString) text = g_string_new(request->system);
    ARRAY_EACH (const WireMessage, message, request->messages) {
        if (message->role != WIRE_ROLE_SYSTEM)
            break;
        ARRAY_EACH (const char, part, message->texts)
            g_string_append(g_string_append_c(text, '\n'), part);
    }
    return mask_intern(tree->mask, text->str);
}

static const char *form_of(const WireRequest *request)
{
    if (request->warm_up)
        return "a warm-up";
    if (request->as_array)
        return "a JSON array";
    return request->stream ? "true" : "false";
}

/* A turn that was never seen here stands for its history by its id alone. */
static RequestKey find_start(RequestTree *tree, const WireRequest *request)
{
    if (!request->previous_id)
        return (RequestKey){.node = &tree->root};
    const char *id = mask_intern(tree->mask, request->previous_id);
    const RequestKey *known = g_hash_table_lookup(tree->replies, id);
    if (known)
        return *known;
    return (RequestKey){
        .node = child_node(tree, &tree->root, item_of(tree, ITEM_ASSISTANT, NULL, NULL, id))};
}

/* The messages that the request repeats are not searched again, unless there are `earlier` ones. */
static const char *list_attachments(RequestTree *tree, const WireRequest *request,
                                    const char *earlier)
{
    const cJSON *messages = wire_conversation(request);
    GPtrArray *known = tree->attachments;
    if (earlier || !cJSON_IsArray(messages) || !messages->child) {
        g_ptr_array_set_size(known, 0);
        return request_tree_add_attachments(tree, earlier, messages);
    }
    g_ptr_array_set_size(known, (int)MIN(known->len, request->repeated));
    const char *all = NULL;
    guint position = 0;
    JSON_EACH (message, messages) {
        if (position == known->len)
            g_ptr_array_add(known, (char *)request_tree_add_attachments(tree, all, message));
        all = known->pdata[position++];
    }
    return all;
}

/* The items are those of `request` that follow `start`. */
static RequestKey make_key(RequestTree *tree, const WireRequest *request, RequestKey start,
                           GArray *positions)
{
    const char *system = gather_system(tree, request);
    gboolean keeps_tools = start.tools && !request->tools->len;
    RequestKey key = {
        .node = walk(tree, start.node, tree->items, positions),
        .api = request->api,
        .model = mask_intern(tree->mask, request->model),
        .form = mask_intern(tree->mask, form_of(request)),
        .tools = keeps_tools ? start.tools : name_tools(tree, request),
        .system = start.system && !*system ? start.system : system,
        .attachments = list_attachments(tree, request, start.attachments),
    };
    if (tree->rules.strict) {
        key.schemas = keeps_tools ? start.schemas
                                  : request_details_schemas(tree->mask, request, &tree->schemas);
        key.settings = request_details_settings(tree->mask, request);
    }
    return key;
}

RequestKey request_tree_follow(RequestTree *tree, const WireRequest *request, GArray *positions)
{
    list_items(tree, request, keep_repeated(tree->items, request));
    return make_key(tree, request, find_start(tree, request), positions);
}

gboolean request_tree_can_resume(const RequestTree *tree, const WireRequest *request)
{
    if (tree->ids_missing && !tree->issued_like_made)
        return TRUE;
    ARRAY_EACH (const WireMessage, message, request->messages) {
        ARRAY_EACH (const WireCall, call, message->calls) {
            if (call->id_made)
                return FALSE;
        }
    }
    return TRUE;
}

RequestKey request_tree_resume(RequestTree *tree, const WireRequest *request, RequestStart start,
                               GArray *positions)
{
    g_array_set_size(tree->items, 0);
    list_items(tree, request, start.message);
    RequestKey key =
        make_key(tree, request, (RequestKey){.node = start.node, .attachments = start.attachments},
                 positions);
    g_array_set_size(tree->items, 0);
    g_ptr_array_set_size(tree->attachments, 0);
    return key;
}

const char *request_tree_add_attachments(RequestTree *tree, const char *attachments,
                                         const cJSON *message)
{
    return attachments_add(tree->mask, message, attachments, tree->counted);
}

/* A request to count tokens, or to compact them, holds a conversation too. */
static void drop_results(cJSON *value)
{
    JSON_EACH (child, value) {
        if (!attachments_is_result(child))
            drop_results(child);
        else
            cJSON_Delete(g_steal_pointer(&child->child));
    }
}

RequestKey request_tree_follow_other(RequestTree *tree, const char *method, const char *target,
                                     GBytes *body, gboolean exact)
{
    g_autofree char *route = g_strconcat(method, " ", target, NULL);
    g_autoptr(cJSON) json = tree->rules.loose && !exact ? json_parse_bytes(body) : NULL;
    drop_results(json);
    g_autofree char *text = json ? json_print(json) : attachments_describe_body(body);
    const char *masked = exact ? mask_exact_json(tree->mask, text) : mask_json(tree->mask, text);
    const ConversationNode *node = child_node(
        tree, &tree->root, item_of(tree, ITEM_ROUTE, NULL, NULL, mask_text(tree->mask, route)));
    node = child_node(tree, node, item_of(tree, ITEM_BODY, NULL, NULL, masked));
    const char *none = mask_intern(tree->mask, NULL);
    return (RequestKey){.node = node, .model = none, .form = none, .tools = none, .system = none};
}

void request_tree_complete(RequestTree *tree, RequestKey *key)
{
    if (tree->rules.strict && key->api != WIRE_API_NONE && !key->masked_system)
        key->masked_system = mask_text(tree->mask, key->system);
}

RequestKey request_tree_mask_system(RequestTree *tree, RequestKey key)
{
    key.system = mask_text(tree->mask, key.system);
    return key;
}

void request_tree_note_reply(RequestTree *tree, const RequestKey *key, const WireTurn *turn)
{
    if (!turn || !turn->id || key->api != WIRE_API_RESPONSES)
        return;
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(PlacedItem));
    add_text(tree, items, ITEM_ASSISTANT, turn->text ? turn->text : "", 0);
    add_calls(tree, items, turn->calls, 0);
    RequestKey after = *key;
    after.node = walk(tree, key->node, items, NULL);
    g_hash_table_insert(tree->replies, (char *)mask_intern(tree->mask, turn->id),
                        g_memdup2(&after, sizeof after));
}

const ConversationNode *request_tree_ancestor(const ConversationNode *node, guint depth)
{
    while (node->depth > depth)
        node = node->parent;
    return node->depth == depth ? node : NULL;
}
