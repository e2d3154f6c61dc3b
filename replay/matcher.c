#include "replay/matcher.h"

#include <string.h>

#include "base/array.h"
#include "base/json_equal.h"
#include "replay/address.h"
#include "replay/live_redactor.h"
#include "replay/recorded_keys.h"

/* Of the requests that fit equally well, how many are read again to find the closest. */
#define MAX_COMPARED 256

typedef struct {
    const RecordedExchange *exchange;
    ExchangeKind kind;
    RequestKey key;
    gboolean optional; /* a client may well do without it */
    gboolean side;
    gboolean used;
} Candidate;

struct Matcher {
    const Recording *recording;
    MatchRules rules;
    RequestTree *tree;
    WireReader *reader;
    LiveRedactor *redactor;
    GPtrArray *candidates; /* of Candidate, by number */
    GHashTable *by_node;   /* to a GPtrArray of the candidates that lead there */
    gboolean main_turns_have_tools;
    gboolean system_reported;
};

static RequestKey follow_other(Matcher *matcher, const LiveRequest *live, ExchangeKind kind)
{
    g_autoptr(GBytes) body = exchange_kind_reduce_body(kind, live->body);
    return request_tree_follow_other(matcher->tree, live->method, live->target, body,
                                     exchange_kind_is_mcp(kind));
}

static RequestKey compute_key(Matcher *matcher, const LiveRequest *live, ExchangeKind kind,
                              const WireRequest **request, GArray *positions)
{
    WireApi api = wire_api_for_target(live->target);
    *request = api == WIRE_API_NONE
                   ? NULL
                   : wire_reader_parse(matcher->reader, api, live->target, live->body, NULL);
    return *request ? request_tree_follow(matcher->tree, *request, positions)
                    : follow_other(matcher, live, kind);
}

static ExchangeKind kind_of(const Matcher *matcher, const LiveRequest *request)
{
    return exchange_kind_of(request, matcher->recording->command_start->harness != NULL);
}

static const char *recorded_method(const RecordedExchange *exchange, GBytes *body)
{
    if (exchange->status == RECORDING_WEBSOCKET_STATUS &&
        (g_bytes_get_size(body) || g_bytes_get_size(exchange->response)))
        return MATCHER_MESSAGE;
    gboolean upgrade = exchange->status == RECORDING_WEBSOCKET_STATUS ||
                       json_member(exchange->event->http.request_headers, "sec-websocket-version");
    return upgrade ? MATCHER_UPGRADE : exchange->method;
}

/* That a request offers no tools makes it a side call only where the harness's main turns have
 * some. A program on a harness's SDK may ask what it likes. */
static const PurposeRule *find_side_rule(const Matcher *matcher, const cJSON *headers,
                                         const WireRequest *request)
{
    const PurposeRule *rule = signs_find_purpose(matcher->recording->profile, headers, request);
    if (!rule || rule->purpose != PURPOSE_SIDE)
        return NULL;
    const Sign *sign = &rule->sign;
    gboolean distinct =
        sign->headers->len || sign->body->len || sign->system || sign->last || sign->offers;
    return distinct || matcher->main_turns_have_tools ? rule : NULL;
}

/* The signs of a side call may be in any message, so it is read whole. */
static gboolean is_side_call(const Matcher *matcher, const RecordedExchange *exchange,
                             WireReader *reader)
{
    if (exchange->purpose != PURPOSE_SIDE)
        return FALSE;
    g_autoptr(GBytes) body = recording_request(matcher->recording, exchange, NULL);
    const WireRequest *request =
        body ? wire_reader_parse(reader, exchange->api, exchange->path, body, NULL) : NULL;
    return request && find_side_rule(matcher, exchange->event->http.request_headers, request);
}

static void add_candidate(Matcher *matcher, const RecordedExchange *exchange,
                          const KeyedRequest *read, gboolean side)
{
    const EventHttp *http = &exchange->event->http;
    LiveRequest recorded = {recorded_method(exchange, read->body), http->origin, exchange->path,
                            http->request_headers, read->body};
    const WireRequest *request = read->request;
    Candidate *candidate = g_new0(Candidate, 1);
    candidate->exchange = exchange;
    candidate->kind = kind_of(matcher, &recorded);
    candidate->key = request ? read->key : follow_other(matcher, &recorded, candidate->kind);
    candidate->optional =
        (exchange->abandoned && !exchange_kind_is_mcp(candidate->kind)) || exchange->status == 0 ||
        (request ? request->warm_up : strcmp(recorded.method, MATCHER_UPGRADE) == 0);
    candidate->side = side;
    request_tree_note_reply(matcher->tree, &candidate->key, exchange->turn);
    g_ptr_array_add(matcher->candidates, candidate);
    GPtrArray *at_node = g_hash_table_lookup(matcher->by_node, candidate->key.node);
    if (!at_node) {
        at_node = g_ptr_array_new();
        g_hash_table_insert(matcher->by_node, (ConversationNode *)candidate->key.node, at_node);
    }
    g_ptr_array_add(at_node, candidate);
}

Matcher *matcher_new(const Recording *recording, const MatchRules *rules, GError **error)
{
    g_autoptr(Matcher) matcher = g_new0(Matcher, 1);
    matcher->recording = recording;
    matcher->rules = *rules;
    matcher->tree = request_tree_new(recording, rules);
    matcher->reader = wire_reader_new();
    matcher->redactor = live_redactor_new();
    matcher->candidates = g_ptr_array_new_with_free_func(g_free);
    matcher->by_node = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    gboolean own_program = recording->command_start->command && !recording->command_start->harness;
    ARRAY_EACH (const RecordedExchange, exchange, own_program ? NULL : recording->exchanges)
        matcher->main_turns_have_tools |= exchange->turn && exchange->purpose != PURPOSE_SIDE;
    g_autoptr(RecordedKeys) keys = recorded_keys_new(recording, matcher->tree);
    g_autoptr(WireReader) side_reader = wire_reader_new();
    ARRAY_EACH (const RecordedExchange, exchange, recording->exchanges) {
        KeyedRequest read;
        if (!recorded_keys_read(keys, exchange, &read, error))
            return NULL;
        add_candidate(matcher, exchange, &read,
                      read.request && is_side_call(matcher, exchange, side_reader));
        g_bytes_unref(read.body);
    }
    return g_steal_pointer(&matcher);
}

void matcher_free(Matcher *matcher)
{
    if (!matcher)
        return;
    request_tree_free(matcher->tree);
    wire_reader_free(matcher->reader);
    live_redactor_free(matcher->redactor);
    g_ptr_array_unref(matcher->candidates);
    g_hash_table_unref(matcher->by_node);
    g_free(matcher);
}

static gboolean failed(const RecordedExchange *exchange)
{
    return exchange->status >= 400 || exchange->event->http.error ||
           (exchange->turn && exchange->turn->error);
}

static guint count_other_members(const cJSON *object, const cJSON *other)
{
    guint count = 0;
    JSON_EACH (member, object)
        count += !json_equal(member, json_member(other, member->string));
    return count;
}

/* How far apart two requests with one key are in what does not decide a match: 0 if not at all. */
static guint distance(const Matcher *matcher, const Candidate *candidate, const LiveRequest *live,
                      const WireRequest *request)
{
    g_autoptr(GBytes) body = recording_request(matcher->recording, candidate->exchange, NULL);
    guint apart = strcmp(candidate->exchange->path, live->target) != 0;
    if (body && exchange_kind_is_mcp(candidate->kind)) {
        g_autoptr(GBytes) recorded = exchange_kind_reduce_body(candidate->kind, body);
        g_autoptr(GBytes) asked = exchange_kind_reduce_body(candidate->kind, live->body);
        return apart + !g_bytes_equal(recorded, asked);
    }
    if (body && g_bytes_equal(body, live->body))
        return apart;
    g_autoptr(cJSON) json = request ? json_parse_bytes(body) : NULL;
    if (!json)
        return apart + 1;
    return apart + count_other_members(json, request->json) +
           count_other_members(request->json, json);
}

static gboolean same_system(const Matcher *matcher, const Candidate *candidate,
                            const RequestKey *key)
{
    return candidate->key.system == key->system ||
           request_tree_mask_system(matcher->tree, candidate->key).system ==
               request_tree_mask_system(matcher->tree, *key).system;
}

/* Lowest for the best candidate. A request that repeats a served one exactly is a retry, unless the
 * trace has it again. One that was refused is answered in the same way only if nothing else is
 * left. */
static guint64 penalty(const Matcher *matcher, const Candidate *candidate, const LiveRequest *live,
                       const Match *match, Purpose purpose)
{
    guint apart = distance(matcher, candidate, live, match->request);
    guint64 score = !same_system(matcher, candidate, &match->key);
    score = score << 1 | (candidate->used && (apart > 0 || failed(candidate->exchange)));
    score = score << 1 | (candidate->exchange->purpose != purpose);
    return (score << 32 | apart) << 1 | candidate->used;
}

/* NULL if the address is no reason to pass the candidate over. Many MCP servers have one path, so
 * they are always told apart by their hosts. */
static Difference *compare_addresses(const Matcher *matcher, const Candidate *candidate,
                                     const LiveRequest *live)
{
    const RecordedExchange *exchange = candidate->exchange;
    gboolean strict = matcher->rules.strict && candidate->kind == EXCHANGE_API;
    if (!strict && !exchange_kind_is_mcp(candidate->kind))
        return NULL;
    Difference *hosts = address_compare_hosts(matcher->recording, exchange, live);
    return hosts || candidate->key.api == WIRE_API_NONE ? hosts
                                                        : address_compare_paths(exchange, live);
}

/* To ask once more for what was answered well is no retry: a real server would do the work again,
 * and charge for it. A harness counts tokens and makes side calls as often as it likes. */
static gboolean is_spent(const Matcher *matcher, const Candidate *candidate)
{
    const RecordedExchange *exchange = candidate->exchange;
    if (!candidate->used || candidate->kind != EXCHANGE_API)
        return candidate->used && candidate->kind == EXCHANGE_MCP_CALL;
    gboolean costs = exchange->turn || (!matcher->recording->profile &&
                                        exchange->status != RECORDING_WEBSOCKET_STATUS);
    return matcher->rules.strict && costs && !failed(exchange) && !candidate->optional &&
           !candidate->side;
}

static GPtrArray *find_fitting(const Matcher *matcher, const LiveRequest *live,
                               const RequestKey *key)
{
    const GPtrArray *at_node = g_hash_table_lookup(matcher->by_node, key->node);
    GPtrArray *fitting = g_ptr_array_new();
    gboolean spent = FALSE;
    for (gboolean used = FALSE; used <= TRUE; used++) {
        ARRAY_EACH (Candidate, candidate, at_node) {
            request_tree_complete(matcher->tree, &candidate->key);
            if (candidate->used != used || fitting->len == MAX_COMPARED ||
                !difference_none(&candidate->key, key))
                continue;
            g_autoptr(Difference) elsewhere = compare_addresses(matcher, candidate, live);
            if (elsewhere)
                continue;
            if (is_spent(matcher, candidate))
                spent = TRUE;
            else
                g_ptr_array_add(fitting, candidate);
        }
    }
    /* A failure that a good answer followed is not served again in its place. */
    for (guint i = fitting->len; spent && i-- > 0;) {
        if (((const Candidate *)fitting->pdata[i])->used)
            g_ptr_array_remove_index(fitting, i);
    }
    return fitting;
}

/* Fills in the key and the request of `match`, and returns the best candidate for it or NULL. */
static Candidate *find(Matcher *matcher, const LiveRequest *live, Match *match, GArray *positions)
{
    match->key =
        compute_key(matcher, live, match->kind, &match->request, g_array_set_size(positions, 0));
    request_tree_complete(matcher->tree, &match->key);
    g_autoptr(GPtrArray) fitting = find_fitting(matcher, live, &match->key);
    if (fitting->len <= 1)
        return fitting->len ? fitting->pdata[0] : NULL;
    Purpose purpose =
        match->request ? signs_purpose(matcher->recording->profile, live->headers, match->request)
                       : PURPOSE_MAIN;
    Candidate *best = NULL;
    guint64 least = G_MAXUINT64;
    ARRAY_EACH (Candidate, candidate, fitting) {
        guint64 score = penalty(matcher, candidate, live, match, purpose);
        if (score < least || (score == least && candidate->used)) {
            best = candidate;
            least = score;
        }
        if (least == 0)
            break;
    }
    return best;
}

static const Candidate *find_nearest(const Matcher *matcher, const RequestKey *key)
{
    const Candidate *nearest = NULL;
    guint64 most = 0;
    ARRAY_EACH (Candidate, candidate, matcher->candidates) {
        request_tree_complete(matcher->tree, &candidate->key);
        guint64 nearness = difference_nearness(&candidate->key, key) << 1 | !candidate->used;
        if (!nearest || nearness > most) {
            nearest = candidate;
            most = nearness;
        }
    }
    return nearest;
}

/* Another system prompt matters for choosing among several requests, and for the one report. */
static gboolean is_settled(const Matcher *matcher, const Candidate *candidate,
                           const RequestKey *key)
{
    const GPtrArray *at_node = g_hash_table_lookup(matcher->by_node, key->node);
    return candidate && ((matcher->system_reported && at_node->len == 1) ||
                         same_system(matcher, candidate, key));
}

/* The trace has placeholders where the live request has credentials, unless its recorder did not
 * know one for what it is. A miss leaves the redacted request in `match`, for the report. */
static Candidate *find_in_either_form(Matcher *matcher, const LiveRequest *live, Match *match,
                                      GArray *positions)
{
    const LiveRequest *redacted = live_redactor_next(matcher->redactor, live);
    Candidate *candidate = find(matcher, redacted, match, positions);
    if (redacted == live || is_settled(matcher, candidate, &match->key))
        return candidate;
    Candidate *as_sent = find(matcher, live, match, positions);
    if (is_settled(matcher, as_sent, &match->key))
        return as_sent;
    find(matcher, redacted, match, positions);
    return candidate ? candidate : as_sent;
}

static Difference *describe(const Matcher *matcher, const Candidate *nearest, gboolean fits,
                            const LiveRequest *live, const RequestKey *key, const GArray *positions)
{
    gint64 number = nearest->exchange->number;
    if (!fits && difference_none(&nearest->key, key)) {
        Difference *elsewhere = compare_addresses(matcher, nearest, live);
        if (elsewhere)
            return elsewhere;
        if (key->api == WIRE_API_NONE)
            return difference_new_of(number, "body", "(no further call like this)",
                                     key->node->item.text);
        return difference_new_of(number, "request", "(no further request like this)",
                                 "(the same request again)");
    }
    RequestKey recorded = request_tree_mask_system(matcher->tree, nearest->key);
    RequestKey asked = request_tree_mask_system(matcher->tree, *key);
    return difference_new(number, &recorded, &asked, positions);
}

Match matcher_match(Matcher *matcher, const LiveRequest *live)
{
    Match match = {.kind = kind_of(matcher, live)};
    g_autoptr(GArray) positions = g_array_new(FALSE, FALSE, sizeof(guint));
    Candidate *candidate = find_in_either_form(matcher, live, &match, positions);
    const Candidate *nearest = candidate ? candidate : find_nearest(matcher, &match.key);
    gboolean reports_system =
        candidate && !matcher->system_reported && !same_system(matcher, candidate, &match.key);
    matcher->system_reported |= reports_system;
    if (!candidate || reports_system)
        match.difference =
            describe(matcher, nearest, candidate != NULL, live, &match.key, positions);
    /* A main turn that has lost its tools is no side call. */
    if (!candidate && match.request &&
        (nearest->side || nearest->optional || nearest->key.node != match.key.node))
        match.side = find_side_rule(matcher, live->headers, match.request);
    match.contradicts =
        !candidate && !nearest->used && difference_contradicts(&nearest->key, &match.key);
    if (!candidate)
        return match;
    match.exchange = candidate->exchange;
    match.repeated = candidate->used;
    candidate->used = TRUE;
    matcher_note_reply(matcher, &match, candidate->exchange->turn);
    return match;
}

void match_clear(Match *match)
{
    g_clear_pointer(&match->difference, difference_free);
}

void matcher_note_reply(Matcher *matcher, const Match *match, const WireTurn *turn)
{
    request_tree_note_reply(matcher->tree, &match->key, turn);
}

GPtrArray *matcher_unused(const Matcher *matcher)
{
    GPtrArray *unused = g_ptr_array_new_with_free_func(g_free);
    ARRAY_EACH (const Candidate, candidate, matcher->candidates) {
        const UnusedReply reply = {candidate->exchange, candidate->kind, candidate->side,
                                   candidate->key.node};
        if (!candidate->used && !candidate->optional)
            g_ptr_array_add(unused, g_memdup2(&reply, sizeof reply));
    }
    return unused;
}
