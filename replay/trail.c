#include "replay/trail.h"

#include <string.h>

#include "base/array.h"
#include "replay/mask.h"

struct Trail {
    Mask *mask;
    gboolean loose;
    Node root;
    GHashTable *nodes;   /* every other Node, by its parent and item */
    GHashTable *replies; /* from a turn's id to the Spot after it */
    GHashTable *issued;  /* the ids that the provider gave to calls */
    gboolean nameless;   /* it left some calls without, so the client may have made theirs up */
    GArray *items;       /* of Placed: those of the last request */
};

typedef struct {
    Item item;
    guint place;
    const Node *node; /* that it leads to, once it has been walked */
} Placed;

static guint hash_node(gconstpointer data)
{
    const Node *node = data;
    return (g_direct_hash(node->parent) * 31 + g_direct_hash(node->item.text)) * 31 +
           g_direct_hash(node->item.id);
}

static gboolean same_node(gconstpointer left, gconstpointer right)
{
    const Node *first = left;
    const Node *second = right;
    return first->parent == second->parent && first->item.kind == second->item.kind &&
           first->item.id == second->item.id && first->item.name == second->item.name &&
           first->item.text == second->item.text;
}

Trail *trail_new(const Recording *recording, gboolean loose)
{
    Trail *trail = g_new0(Trail, 1);
    trail->mask = mask_new(recording->profile);
    trail->loose = loose;
    trail->items = g_array_new(FALSE, FALSE, sizeof(Placed));
    trail->nodes = g_hash_table_new_full(hash_node, same_node, g_free, NULL);
    trail->replies = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    trail->issued = g_hash_table_new(NULL, NULL);
    ARRAY_EACH (const Recorded, exchange, recording->exchanges) {
        ARRAY_EACH (const WireCall, call, exchange->turn ? exchange->turn->calls : NULL) {
            trail->nameless |= call->id_made;
            if (!call->id_made)
                g_hash_table_add(trail->issued, (char *)mask_nothing(trail->mask, call->id));
        }
    }
    return trail;
}

void trail_free(Trail *trail)
{
    mask_free(trail->mask);
    g_array_unref(trail->items);
    g_hash_table_unref(trail->nodes);
    g_hash_table_unref(trail->replies);
    g_hash_table_unref(trail->issued);
    g_free(trail);
}

static const Node *step(Trail *trail, const Node *from, Item item)
{
    Node wanted = {.parent = from, .item = item, .depth = from->depth + 1};
    Node *node = g_hash_table_lookup(trail->nodes, &wanted);
    if (!node) {
        node = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(trail->nodes, node);
    }
    return node;
}

/* `text` is already masked. */
static Item item_of(Trail *trail, ItemKind kind, const char *id, const char *name, const char *text)
{
    id = mask_nothing(trail->mask, id);
    if (trail->nameless && !g_hash_table_contains(trail->issued, id))
        id = mask_nothing(trail->mask, NULL);
    return (Item){kind, id, mask_nothing(trail->mask, name), text};
}

static void add_text(Trail *trail, GArray *items, ItemKind kind, const char *text, guint place)
{
    const char *masked = mask_text(trail->mask, text);
    if (*masked)
        g_array_append_val(items,
                           ((Placed){item_of(trail, kind, NULL, NULL, masked), place, NULL}));
}

static void add_calls(Trail *trail, GArray *items, const GPtrArray *calls, guint place)
{
    ARRAY_EACH (const WireCall, call, calls) {
        const char *arguments = mask_json(trail->mask, call->arguments);
        g_array_append_val(
            items,
            ((Placed){item_of(trail, ITEM_CALL, call->id, call->name, arguments), place, NULL}));
    }
}

/* Calls that run side by side may finish in any order, so a run of results is kept in that of ids.
 */
static void add_result(Trail *trail, GArray *items, const WireResult *result, guint place)
{
    const char *text = mask_json(trail->mask, trail->loose ? "" : result->text);
    Placed added = {item_of(trail, ITEM_RESULT, result->call_id, NULL, text), place, NULL};
    guint at = items->len;
    for (; at > 0; at--) {
        const Item *before = &g_array_index(items, Placed, at - 1).item;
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
        const Placed *last = &g_array_index(items, Placed, len - 1);
        if (last->item.kind == ITEM_CALL && last->place < request->repeated) {
            guint covered = last->place + 1;
            g_array_set_size(items, len);
            return covered;
        }
    }
    g_array_set_size(items, 0);
    return 0;
}

/* System messages further on are reminders, which come and go with the clock. */
static GArray *list_items(Trail *trail, const WireRequest *request)
{
    GArray *items = trail->items;
    for (guint place = keep_repeated(items, request); place < request->messages->len; place++) {
        const WireMessage *message = request->messages->pdata[place];
        ItemKind kind = message->role == WIRE_ROLE_USER ? ITEM_USER : ITEM_ASSISTANT;
        ARRAY_EACH (const WireResult, result, message->results)
            add_result(trail, items, result, place);
        ARRAY_EACH (const char, text, message->role == WIRE_ROLE_SYSTEM ? NULL : message->texts)
            add_text(trail, items, kind, text, place);
        add_calls(trail, items, message->calls, place);
    }
    return items;
}

static const Node *walk(Trail *trail, const Node *node, GArray *items, GArray *places)
{
    for (guint i = 0; i < items->len; i++) {
        Placed *placed = &g_array_index(items, Placed, i);
        node = placed->node = placed->node ? placed->node : step(trail, node, placed->item);
        if (places)
            g_array_append_val(places, placed->place);
    }
    return node;
}

static int by_text(gconstpointer left, gconstpointer right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static const char *name_tools(Trail *trail, const WireRequest *request)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    ARRAY_EACH (const WireTool, tool, request->tools)
        g_ptr_array_add(names, tool->name);
    g_ptr_array_sort(names, by_text);
    g_ptr_array_add(names, NULL);
    g_autofree char *list = g_strjoinv(", ", (char **)names->pdata);
    return mask_nothing(trail->mask, list);
}

static const char *gather_system(Trail *trail, const WireRequest *request)
{
    g_autoptr(GString) text = g_string_new(request->system);
    ARRAY_EACH (const WireMessage, message, request->messages) {
        if (message->role != WIRE_ROLE_SYSTEM)
            break;
        ARRAY_EACH (const char, part, message->texts)
            g_string_append(g_string_append_c(text, '\n'), part);
    }
    return mask_nothing(trail->mask, text->str);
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
static Spot find_start(Trail *trail, const WireRequest *request)
{
    if (!request->previous_id)
        return (Spot){.node = &trail->root};
    const char *id = mask_nothing(trail->mask, request->previous_id);
    const Spot *known = g_hash_table_lookup(trail->replies, id);
    if (known)
        return *known;
    return (Spot){.node =
                      step(trail, &trail->root, item_of(trail, ITEM_ASSISTANT, NULL, NULL, id))};
}

Spot trail_follow(Trail *trail, const WireRequest *request, GArray *places)
{
    Spot start = find_start(trail, request);
    GArray *items = list_items(trail, request);
    const char *system = gather_system(trail, request);
    return (Spot){
        .node = walk(trail, start.node, items, places),
        .api = request->api,
        .model = mask_nothing(trail->mask, request->model),
        .form = mask_nothing(trail->mask, form_of(request)),
        .tools = start.tools && !request->tools->len ? start.tools : name_tools(trail, request),
        .system = start.system && !*system ? start.system : system,
    };
}

Spot trail_follow_other(Trail *trail, const char *method, const char *target, GBytes *body)
{
    g_autofree char *route = g_strconcat(method, " ", target, NULL);
    gsize len = 0;
    const char *data = g_bytes_get_data(body, &len);
    g_autofree char *text = g_utf8_make_valid(len ? data : "", trail->loose ? 0 : len);
    const Node *node = step(trail, &trail->root,
                            item_of(trail, ITEM_ROUTE, NULL, NULL, mask_text(trail->mask, route)));
    node = step(trail, node, item_of(trail, ITEM_BODY, NULL, NULL, mask_json(trail->mask, text)));
    const char *none = mask_nothing(trail->mask, NULL);
    return (Spot){.node = node, .model = none, .form = none, .tools = none, .system = none};
}

Spot trail_mask_system(Trail *trail, Spot spot)
{
    spot.system = mask_text(trail->mask, spot.system);
    return spot;
}

void trail_note_reply(Trail *trail, const Spot *spot, const WireTurn *turn)
{
    if (!turn || !turn->id || spot->api != WIRE_API_RESPONSES)
        return;
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(Placed));
    add_text(trail, items, ITEM_ASSISTANT, turn->text ? turn->text : "", 0);
    add_calls(trail, items, turn->calls, 0);
    Spot after = *spot;
    after.node = walk(trail, spot->node, items, NULL);
    g_hash_table_insert(trail->replies, (char *)mask_nothing(trail->mask, turn->id),
                        g_memdup2(&after, sizeof after));
}

const Node *trail_ancestor(const Node *node, guint depth)
{
    while (node->depth > depth)
        node = node->parent;
    return node->depth == depth ? node : NULL;
}
