/* A trace stores a request as ranges of an earlier one, so it says which messages the two share
 * without a look at them. Those are left out of the body that is rebuilt and parsed, and the rest
 * goes on from a checkpoint, which holds what they amount to.
 *
 *     {"messages":[ SYSTEM…, FIRST, …, CHECKPOINT, …NEW ],"tools":…}
 *                            └ left out ┘
 *
 * System messages at the start stay, since they may be new in each request. */
#include "replay/recorded_keys.h"

#include "base/array.h"
#include "base/delta.h"
#include "wire/message_places.h"

/* A client seldom changes a message that is further from the end than this. */
#define CHECKPOINTED_MESSAGES 64

/* A message of the model's, which is read in the same way whatever comes before it. Lengths count
 * from the start of the first message that is left out. */
typedef struct Checkpoint Checkpoint;
struct Checkpoint {
    const Checkpoint *earlier;
    size_t skipped_len;
    size_t shared_len; /* to the end of its own message, which a request has to repeat too */
    const ConversationNode *node;
    const char *attachments; /* of the messages that are left out */
    /* The messages before it that offer tools, which are put back. Each ends with a comma. */
    const char *kept;
    guint kept_count;
};

/* What is known of one request. */
typedef struct {
    WireApi api;
    size_t first;           /* the offset of the first message that may be left out */
    const Checkpoint *last; /* may be NULL */
} Checkpoints;

struct RecordedKeys {
    const Recording *recording;
    RequestTree *tree;
    WireReader *reader;      /* for whole requests */
    WireRequest *shortened;  /* the last that was not, or NULL */
    GHashTable *by_exchange; /* number to Checkpoints */
    GPtrArray *owned;        /* every Checkpoint, and its `kept` */
};

/* A request that has been followed. */
typedef struct {
    const KeyedRequest *read;
    const GArray *places;    /* of MessagePlace */
    const GArray *positions; /* as from request_tree_follow */
    guint next;              /* the first message that its last checkpoint does not cover */
} Followed;

RecordedKeys *recorded_keys_new(const Recording *recording, RequestTree *tree)
{
    RecordedKeys *keys = g_new(RecordedKeys, 1);
    *keys = (RecordedKeys){
        .recording = recording,
        .tree = tree,
        .reader = wire_reader_new(),
        .by_exchange = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .owned = g_ptr_array_new_with_free_func(g_free),
    };
    return keys;
}

void recorded_keys_free(RecordedKeys *keys)
{
    if (!keys)
        return;
    wire_reader_free(keys->reader);
    wire_request_free(keys->shortened);
    g_hash_table_unref(keys->by_exchange);
    g_ptr_array_unref(keys->owned);
    g_free(keys);
}

static void *own(RecordedKeys *keys, void *memory)
{
    g_ptr_array_add(keys->owned, memory);
    return memory;
}

/* The checkpoints of its base that a request repeats. */
static Checkpoints inherit(const RecordedKeys *keys, gint64 exchange)
{
    gint64 base = 0;
    g_autoptr(GArray) copies =
        trace_reader_request_copies(keys->recording->reader, exchange, &base);
    const Checkpoints *known = g_hash_table_lookup(keys->by_exchange, GSIZE_TO_POINTER(base));
    if (!copies || !known)
        return (Checkpoints){0};
    Checkpoints inherited = *known;
    size_t shared_len = 0;
    for (guint i = 0; i < copies->len; i++) {
        Copy copy = g_array_index(copies, Copy, i);
        if (copy.from > known->first || copy.from + copy.len <= known->first + shared_len)
            continue;
        shared_len = copy.from + copy.len - known->first;
        inherited.first = copy.to + known->first - copy.from;
    }
    while (inherited.last && inherited.last->shared_len > shared_len)
        inherited.last = inherited.last->earlier;
    return inherited;
}

static gboolean holds_tool(const cJSON *value, const WireRequest *request)
{
    if (!json_first(value))
        return FALSE;
    ARRAY_EACH (const WireTool, tool, request->tools) {
        if (tool->definition == value)
            return TRUE;
    }
    JSON_EACH (child, value) {
        if (holds_tool(child, request))
            return TRUE;
    }
    return FALSE;
}

/* The calls that wait for results, much as wire/conversation.c sees them. It never has more. */
typedef struct {
    GPtrArray *ids;
    gboolean answered;
} OpenCalls;

/* Returns whether the message and those after it pair up without any call from before it. */
static gboolean track_calls(OpenCalls *open, const WireMessage *message)
{
    if (open->answered && message->calls->len > 0) {
        g_ptr_array_set_size(open->ids, 0);
        open->answered = FALSE;
    }
    gboolean stands_alone = open->ids->len == 0;
    ARRAY_EACH (const WireCall, call, message->calls)
        g_ptr_array_add(open->ids, call->id);
    ARRAY_EACH (const WireResult, result, message->results) {
        guint at = 0;
        if (g_ptr_array_find_with_equal_func(open->ids, result->call_id, g_str_equal, &at))
            g_ptr_array_remove_index(open->ids, at);
    }
    open->answered |= message->role == WIRE_ROLE_USER;
    return stands_alone;
}

/* Where the items before the first of this message lead; NULL if it has none. Results are sorted
 * across messages, but not past any other item. */
static const ConversationNode *node_before(const Followed *followed, guint message)
{
    const ConversationNode *node = followed->read->key.node;
    const ConversationNode *found = NULL;
    for (guint i = followed->positions->len; i-- > 0;) {
        guint position = g_array_index(followed->positions, guint, i);
        if (position < message)
            break;
        node = node->parent;
        found = position == message ? node : found;
    }
    return found;
}

/* Moves `state` past a message. FALSE if no later checkpoint can leave it out or put it back. */
static gboolean pass_message(RecordedKeys *keys, const Followed *followed, guint index,
                             Checkpoint *state)
{
    const WireRequest *request = followed->read->request;
    const WireMessage *message = request->messages->pdata[index];
    MessagePlace place = g_array_index(followed->places, MessagePlace, index);
    if (!holds_tool(place.json, request)) {
        state->attachments =
            request_tree_add_attachments(keys->tree, state->attachments, place.json);
        return TRUE;
    }
    if (message->calls->len > 0 || (message->role == WIRE_ROLE_SYSTEM && message->texts->len > 0))
        return FALSE;
    state->kept =
        own(keys, g_strdup_printf("%s%.*s,", state->kept, (int)(place.end - place.start),
                                  slice_of_bytes(followed->read->body).data + place.start));
    state->kept_count++;
    return TRUE;
}

static void add_checkpoints(RecordedKeys *keys, const Followed *followed, Checkpoints *checkpoints)
{
    const GPtrArray *messages = followed->read->request->messages;
    Checkpoint state = checkpoints->last ? *checkpoints->last : (Checkpoint){.kept = ""};
    size_t skipped_before = state.skipped_len;
    size_t start = g_array_index(followed->places, MessagePlace, followed->next).start;
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    OpenCalls open = {ids, FALSE};
    for (guint i = followed->next; i < messages->len; i++) {
        const WireMessage *message = messages->pdata[i];
        gboolean fits = track_calls(&open, message) && message->role == WIRE_ROLE_ASSISTANT &&
                        message->results->len == 0 && i > followed->next &&
                        messages->len - i <= CHECKPOINTED_MESSAGES;
        state.node = fits ? node_before(followed, i) : NULL;
        if (state.node) {
            MessagePlace place = g_array_index(followed->places, MessagePlace, i);
            state.earlier = checkpoints->last;
            state.skipped_len = skipped_before + place.start - start;
            state.shared_len = skipped_before + place.end - start;
            checkpoints->last = own(keys, g_memdup2(&state, sizeof state));
        }
        if (!pass_message(keys, followed, i, &state))
            return;
    }
}

/* How many messages the request opens with that are only part of its system prompt. */
static guint count_opening(const WireRequest *request)
{
    guint count = 0;
    ARRAY_EACH (const WireMessage, message, request->messages) {
        if (message->role != WIRE_ROLE_SYSTEM || message->calls->len || message->results->len)
            break;
        count++;
    }
    return count;
}

/* NULL for a request that cannot be shortened. One that names an earlier turn starts from there. */
static GArray *find_places(const KeyedRequest *read)
{
    return read->request && !read->request->previous_id
               ? message_places_find(read->request, slice_of_bytes(read->body))
               : NULL;
}

static GBytes *shorten(const RecordedKeys *keys, gint64 exchange, const Checkpoints *checkpoints)
{
    const Checkpoint *from = checkpoints->last;
    g_autoptr(GBytes) rest = trace_reader_request_without(
        keys->recording->reader, exchange, (ByteRange){checkpoints->first, from->skipped_len});
    if (!rest || from->kept_count == 0)
        return g_steal_pointer(&rest);
    Slice text = slice_of_bytes(rest);
    GString *body = g_string_new_len(text.data, (gssize)text.len);
    return g_string_free_to_bytes(g_string_insert(body, (gssize)checkpoints->first, from->kept));
}

/* FALSE if the bytes that are shared are not the start of this request's conversation too. */
static gboolean read_shortened(RecordedKeys *keys, const RecordedExchange *exchange,
                               Checkpoints *checkpoints, KeyedRequest *read)
{
    read->body = shorten(keys, exchange->number, checkpoints);
    g_clear_pointer(&keys->shortened, wire_request_free);
    if (read->body)
        keys->shortened = wire_request_parse(exchange->api, exchange->path, read->body, NULL);
    read->request = keys->shortened;
    g_autoptr(GArray) places = find_places(read);
    if (!places)
        return FALSE;
    guint opening = 0;
    while (opening < places->len &&
           g_array_index(places, MessagePlace, opening).start != checkpoints->first)
        opening++;
    const Checkpoint *from = checkpoints->last;
    guint next = opening + from->kept_count;
    if (next >= places->len || opening > count_opening(read->request) ||
        !request_tree_can_resume(keys->tree, read->request))
        return FALSE;
    g_autoptr(GArray) positions = g_array_new(FALSE, FALSE, sizeof(guint));
    read->key = request_tree_resume(keys->tree, read->request,
                                    (RequestStart){from->node, from->attachments, next}, positions);
    add_checkpoints(keys, &(Followed){read, places, positions, next}, checkpoints);
    return TRUE;
}

static void read_whole(RecordedKeys *keys, const RecordedExchange *exchange,
                       Checkpoints *checkpoints, KeyedRequest *read)
{
    read->request =
        wire_reader_parse(keys->reader, exchange->api, exchange->path, read->body, NULL);
    g_autoptr(GArray) places = find_places(read);
    *checkpoints = (Checkpoints){.api = exchange->api};
    if (!read->request)
        return;
    g_autoptr(GArray) positions = g_array_new(FALSE, FALSE, sizeof(guint));
    read->key = request_tree_follow(keys->tree, read->request, positions);
    guint next = count_opening(read->request);
    if (!places || next == places->len ||
        ((const WireMessage *)read->request->messages->pdata[next])->role == WIRE_ROLE_SYSTEM ||
        !request_tree_can_resume(keys->tree, read->request))
        return;
    checkpoints->first = g_array_index(places, MessagePlace, next).start;
    add_checkpoints(keys, &(Followed){read, places, positions, next}, checkpoints);
}

gboolean recorded_keys_read(RecordedKeys *keys, const RecordedExchange *exchange,
                            KeyedRequest *read, GError **error)
{
    *read = (KeyedRequest){0};
    if (!trace_reader_check_body(keys->recording->reader, exchange->number, TRACE_REQUEST, error))
        return FALSE;
    /* A request that asks for no turn, such as one to count tokens, hands them on. */
    Checkpoints checkpoints = inherit(keys, exchange->number);
    if (!checkpoints.last || checkpoints.api != exchange->api ||
        !read_shortened(keys, exchange, &checkpoints, read)) {
        g_bytes_unref(read->body);
        *read = (KeyedRequest){.body = recording_request(keys->recording, exchange, error)};
        if (!read->body)
            return FALSE;
        if (exchange->api != WIRE_API_NONE)
            read_whole(keys, exchange, &checkpoints, read);
    }
    g_hash_table_insert(keys->by_exchange, GSIZE_TO_POINTER(exchange->number),
                        g_memdup2(&checkpoints, sizeof checkpoints));
    return TRUE;
}
