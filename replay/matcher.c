#include "replay/matcher.h"

#include <string.h>

#include "base/array.h"
#include "trace/redact.h"

/* Of the requests that fit equally well, how many are read again to find the closest. */
#define MAX_COMPARED 256

typedef struct {
    const RecordedExchange *exchange;
    RequestKey key;
    gboolean optional; /* a client may well do without it */
    gboolean used;
} Candidate;

struct Matcher {
    const Recording *recording;
    RequestTree *tree;
    WireReader *reader;
    Redactor *redactor;
    GPtrArray *candidates; /* of Candidate, by number */
    GHashTable *by_node;   /* to a GPtrArray of the candidates that lead there */
    gboolean system_reported;
};

static RequestKey compute_key(Matcher *matcher, const LiveRequest *live,
                              const WireRequest **request, GArray *positions)
{
    WireApi api = wire_api_for_target(live->target);
    *request = api == WIRE_API_NONE
                   ? NULL
                   : wire_reader_parse(matcher->reader, api, live->target, live->body, NULL);
    if (*request)
        return request_tree_follow(matcher->tree, *request, positions);
    return request_tree_follow_other(matcher->tree, live->method, live->target, live->body);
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

static void add_candidate(Matcher *matcher, const RecordedExchange *exchange, GBytes *body)
{
    LiveRequest recorded = {recorded_method(exchange, body), exchange->path, NULL, body};
    const WireRequest *request = NULL;
    Candidate *candidate = g_new0(Candidate, 1);
    candidate->exchange = exchange;
    candidate->key = compute_key(matcher, &recorded, &request, NULL);
    candidate->optional =
        request ? request->warm_up : strcmp(recorded.method, MATCHER_UPGRADE) == 0;
    request_tree_note_reply(matcher->tree, &candidate->key, exchange->turn);
    g_ptr_array_add(matcher->candidates, candidate);
    GPtrArray *at_node = g_hash_table_lookup(matcher->by_node, candidate->key.node);
    if (!at_node) {
        at_node = g_ptr_array_new();
        g_hash_table_insert(matcher->by_node, (ConversationNode *)candidate->key.node, at_node);
    }
    g_ptr_array_add(at_node, candidate);
}

Matcher *matcher_new(const Recording *recording, gboolean loose, GError **error)
{
    g_autoptr(Matcher) matcher = g_new0(Matcher, 1);
    matcher->recording = recording;
    matcher->tree = request_tree_new(recording, loose);
    matcher->reader = wire_reader_new();
    matcher->redactor = redactor_new();
    matcher->candidates = g_ptr_array_new_with_free_func(g_free);
    matcher->by_node = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    ARRAY_EACH (const RecordedExchange, exchange, recording->exchanges) {
        g_autoptr(GBytes) body = recording_request(recording, exchange, error);
        if (!body)
            return NULL;
        add_candidate(matcher, exchange, body);
    }
    return g_steal_pointer(&matcher);
}

void matcher_free(Matcher *matcher)
{
    if (!matcher)
        return;
    request_tree_free(matcher->tree);
    wire_reader_free(matcher->reader);
    redactor_free(matcher->redactor);
    g_ptr_array_unref(matcher->candidates);
    g_hash_table_unref(matcher->by_node);
    g_free(matcher);
}

static gboolean failed(const RecordedExchange *exchange)
{
    return exchange->status >= 400 || exchange->event->http.error;
}

static guint count_other_members(const cJSON *object, const cJSON *other)
{
    guint count = 0;
    JSON_EACH (member, object)
        count += !cJSON_Compare(member, json_member(other, member->string), TRUE);
    return count;
}

/* How far apart two requests with one key are in what does not decide a match: 0 if not at all. */
static guint distance(const Matcher *matcher, const Candidate *candidate, const LiveRequest *live,
                      const WireRequest *request)
{
    g_autoptr(GBytes) body = recording_request(matcher->recording, candidate->exchange, NULL);
    guint apart = strcmp(candidate->exchange->path, live->target) != 0;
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

static GPtrArray *find_fitting(const Matcher *matcher, const RequestKey *key)
{
    const GPtrArray *at_node = g_hash_table_lookup(matcher->by_node, key->node);
    GPtrArray *fitting = g_ptr_array_new();
    for (gboolean used = FALSE; used <= TRUE; used++) {
        ARRAY_EACH (Candidate, candidate, at_node) {
            if (candidate->used == used && fitting->len < MAX_COMPARED &&
                difference_none(&candidate->key, key))
                g_ptr_array_add(fitting, candidate);
        }
    }
    return fitting;
}

/* Fills in the key and the request of `match`, and returns the best candidate for it or NULL. */
static Candidate *find(Matcher *matcher, const LiveRequest *live, Match *match, GArray *positions)
{
    match->key = compute_key(matcher, live, &match->request, g_array_set_size(positions, 0));
    g_autoptr(GPtrArray) fitting = find_fitting(matcher, &match->key);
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
    ARRAY_EACH (const Candidate, candidate, matcher->candidates) {
        guint64 nearness = difference_nearness(&candidate->key, key) << 1 | !candidate->used;
        if (!nearest || nearness > most) {
            nearest = candidate;
            most = nearness;
        }
    }
    return nearest;
}

/* The trace has placeholders where the live request has credentials. Most requests hold none, so
 * they are looked for only after a miss. That also keeps them out of the report. */
static Candidate *find_redacted(Matcher *matcher, const LiveRequest *live, Match *match,
                                GArray *positions)
{
    JSON_EACH (header, live->headers)
        redactor_learn_header(matcher->redactor, header->string, header->valuestring);
    g_autofree char *target = redactor_text(matcher->redactor, live->target);
    g_autoptr(GBytes) body = redactor_body(matcher->redactor, live->body);
    LiveRequest redacted = {live->method, target ? target : live->target, live->headers, body};
    return find(matcher, &redacted, match, positions);
}

/* Another system prompt matters for choosing among several requests, and for the one report. */
static gboolean is_settled(const Matcher *matcher, const Candidate *candidate,
                           const RequestKey *key)
{
    const GPtrArray *at_node = g_hash_table_lookup(matcher->by_node, key->node);
    return candidate && ((matcher->system_reported && at_node->len == 1) ||
                         same_system(matcher, candidate, key));
}

Match matcher_match(Matcher *matcher, const LiveRequest *live)
{
    Match match = {0};
    g_autoptr(GArray) positions = g_array_new(FALSE, FALSE, sizeof(guint));
    Candidate *candidate = find(matcher, live, &match, positions);
    if (!is_settled(matcher, candidate, &match.key)) {
        Candidate *redacted = find_redacted(matcher, live, &match, positions);
        candidate = redacted ? redacted : candidate;
    }
    const Candidate *nearest = candidate ? candidate : find_nearest(matcher, &match.key);
    gboolean reports_system =
        candidate && !matcher->system_reported && !same_system(matcher, candidate, &match.key);
    matcher->system_reported |= reports_system;
    if (!candidate || reports_system) {
        RequestKey recorded = request_tree_mask_system(matcher->tree, nearest->key);
        RequestKey asked = request_tree_mask_system(matcher->tree, match.key);
        match.difference = difference_new(nearest->exchange->number, &recorded, &asked, positions);
    }
    if (!candidate)
        return match;
    match.exchange = candidate->exchange;
    match.repeated = candidate->used;
    candidate->used = TRUE;
    matcher_note_reply(matcher, &match, candidate->exchange->turn);
    return match;
}

void matcher_note_reply(Matcher *matcher, const Match *match, const WireTurn *turn)
{
    request_tree_note_reply(matcher->tree, &match->key, turn);
}

GPtrArray *matcher_unused(const Matcher *matcher)
{
    GPtrArray *unused = g_ptr_array_new();
    ARRAY_EACH (const Candidate, candidate, matcher->candidates) {
        if (!candidate->used && !candidate->optional)
            g_ptr_array_add(unused, (RecordedExchange *)candidate->exchange);
    }
    return unused;
}
