#include "replay/matcher.h"

#include <string.h>

#include "base/array.h"
#include "trace/redact.h"

/* Of the requests that fit equally well, how many are read again to find the closest. */
#define MAX_COMPARED 256

typedef struct {
    const Recorded *exchange;
    RequestKey spot;
    gboolean optional; /* a client may well do without it */
    gboolean used;
} Entry;

struct Matcher {
    const Recording *recording;
    RequestTree *tree;
    WireReader *reader;
    Redactor *redactor;
    GPtrArray *entries;  /* of Entry, by number */
    GHashTable *by_node; /* to a GPtrArray of the entries that lead there */
    gboolean told_of_system;
};

static RequestKey locate(Matcher *matcher, const LiveRequest *live, const WireRequest **request,
                         GArray *places)
{
    WireApi api = wire_api_for_target(live->target);
    *request = api == WIRE_API_NONE
                   ? NULL
                   : wire_reader_parse(matcher->reader, api, live->target, live->body, NULL);
    if (*request)
        return request_tree_follow(matcher->tree, *request, places);
    return request_tree_follow_other(matcher->tree, live->method, live->target, live->body);
}

static const char *recorded_method(const Recorded *exchange, GBytes *body)
{
    if (exchange->status == RECORDING_WEBSOCKET_STATUS &&
        (g_bytes_get_size(body) || g_bytes_get_size(exchange->response)))
        return MATCHER_MESSAGE;
    gboolean upgrade = exchange->status == RECORDING_WEBSOCKET_STATUS ||
                       json_get(exchange->event, "request_headers.sec-websocket-version");
    return upgrade ? MATCHER_UPGRADE : exchange->method;
}

static void add_entry(Matcher *matcher, const Recorded *exchange, GBytes *body)
{
    LiveRequest recorded = {recorded_method(exchange, body), exchange->path, NULL, body};
    const WireRequest *request = NULL;
    Entry *entry = g_new0(Entry, 1);
    entry->exchange = exchange;
    entry->spot = locate(matcher, &recorded, &request, NULL);
    entry->optional = request ? request->warm_up : strcmp(recorded.method, MATCHER_UPGRADE) == 0;
    request_tree_note_reply(matcher->tree, &entry->spot, exchange->turn);
    g_ptr_array_add(matcher->entries, entry);
    GPtrArray *neighbours = g_hash_table_lookup(matcher->by_node, entry->spot.node);
    if (!neighbours) {
        neighbours = g_ptr_array_new();
        g_hash_table_insert(matcher->by_node, (Node *)entry->spot.node, neighbours);
    }
    g_ptr_array_add(neighbours, entry);
}

Matcher *matcher_new(const Recording *recording, gboolean loose, GError **error)
{
    g_autoptr(Matcher) matcher = g_new0(Matcher, 1);
    matcher->recording = recording;
    matcher->tree = request_tree_new(recording, loose);
    matcher->reader = wire_reader_new();
    matcher->redactor = redactor_new();
    matcher->entries = g_ptr_array_new_with_free_func(g_free);
    matcher->by_node = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    ARRAY_EACH (const Recorded, exchange, recording->exchanges) {
        g_autoptr(GBytes) body = recording_request(recording, exchange, error);
        if (!body)
            return NULL;
        add_entry(matcher, exchange, body);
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
    g_ptr_array_unref(matcher->entries);
    g_hash_table_unref(matcher->by_node);
    g_free(matcher);
}

static gboolean failed(const Recorded *exchange)
{
    return exchange->status >= 400 || json_text(exchange->event, "error");
}

static guint count_other_members(const cJSON *object, const cJSON *other)
{
    guint count = 0;
    JSON_EACH (member, object)
        count += !cJSON_Compare(member, json_member(other, member->string), TRUE);
    return count;
}

/* How far apart two requests at one spot are in what does not decide a match: 0 if not at all. */
static guint distance(const Matcher *matcher, const Entry *entry, const LiveRequest *live,
                      const WireRequest *request)
{
    g_autoptr(GBytes) body = recording_request(matcher->recording, entry->exchange, NULL);
    guint apart = strcmp(entry->exchange->path, live->target) != 0;
    if (body && g_bytes_equal(body, live->body))
        return apart;
    g_autoptr(cJSON) json = request ? json_parse_bytes(body) : NULL;
    if (!json)
        return apart + 1;
    return apart + count_other_members(json, request->json) +
           count_other_members(request->json, json);
}

static gboolean same_system(const Matcher *matcher, const Entry *entry, const RequestKey *spot)
{
    return entry->spot.system == spot->system ||
           request_tree_mask_system(matcher->tree, entry->spot).system ==
               request_tree_mask_system(matcher->tree, *spot).system;
}

/* A request that repeats a served one exactly is a retry, unless the trace has it again. One that
 * was refused is answered in the same way only if nothing else is left. */
static guint64 demerits(const Matcher *matcher, const Entry *entry, const LiveRequest *live,
                        const Match *match, Purpose purpose)
{
    guint apart = distance(matcher, entry, live, match->request);
    guint64 score = !same_system(matcher, entry, &match->spot);
    score = score << 1 | (entry->used && (apart > 0 || failed(entry->exchange)));
    score = score << 1 | (entry->exchange->purpose != purpose);
    return (score << 32 | apart) << 1 | entry->used;
}

static GPtrArray *find_fitting(const Matcher *matcher, const RequestKey *spot)
{
    const GPtrArray *neighbours = g_hash_table_lookup(matcher->by_node, spot->node);
    GPtrArray *fitting = g_ptr_array_new();
    for (gboolean used = FALSE; used <= TRUE; used++) {
        ARRAY_EACH (Entry, entry, neighbours) {
            if (entry->used == used && fitting->len < MAX_COMPARED &&
                difference_none(&entry->spot, spot))
                g_ptr_array_add(fitting, entry);
        }
    }
    return fitting;
}

static Entry *choose(const Matcher *matcher, const LiveRequest *live, const Match *match)
{
    g_autoptr(GPtrArray) fitting = find_fitting(matcher, &match->spot);
    if (fitting->len <= 1)
        return fitting->len ? fitting->pdata[0] : NULL;
    Purpose purpose =
        match->request ? signs_purpose(matcher->recording->profile, live->headers, match->request)
                       : PURPOSE_MAIN;
    Entry *best = NULL;
    guint64 least = G_MAXUINT64;
    ARRAY_EACH (Entry, entry, fitting) {
        guint64 score = demerits(matcher, entry, live, match, purpose);
        if (score < least || (score == least && entry->used)) {
            best = entry;
            least = score;
        }
        if (least == 0)
            break;
    }
    return best;
}

static const Entry *find_nearest(const Matcher *matcher, const RequestKey *spot)
{
    const Entry *nearest = NULL;
    guint64 most = 0;
    ARRAY_EACH (const Entry, entry, matcher->entries) {
        guint64 nearness = difference_nearness(&entry->spot, spot) << 1 | !entry->used;
        if (!nearest || nearness > most) {
            nearest = entry;
            most = nearness;
        }
    }
    return nearest;
}

static Entry *find(Matcher *matcher, const LiveRequest *live, Match *match, GArray *places)
{
    match->spot = locate(matcher, live, &match->request, g_array_set_size(places, 0));
    return choose(matcher, live, match);
}

/* The trace has placeholders where the live request has credentials. Most requests hold none, so
 * they are looked for only after a miss. That also keeps them out of the report. */
static Entry *find_redacted(Matcher *matcher, const LiveRequest *live, Match *match, GArray *places)
{
    JSON_EACH (header, live->headers)
        redactor_learn_header(matcher->redactor, header->string, header->valuestring);
    g_autofree char *target = redactor_text(matcher->redactor, live->target);
    g_autoptr(GBytes) body = redactor_body(matcher->redactor, live->body);
    LiveRequest redacted = {live->method, target ? target : live->target, live->headers, body};
    return find(matcher, &redacted, match, places);
}

/* Another system prompt matters for choosing among several requests, and for the one report. */
static gboolean is_settled(const Matcher *matcher, const Entry *entry, const RequestKey *spot)
{
    const GPtrArray *neighbours = g_hash_table_lookup(matcher->by_node, spot->node);
    return entry &&
           ((matcher->told_of_system && neighbours->len == 1) || same_system(matcher, entry, spot));
}

Match matcher_match(Matcher *matcher, const LiveRequest *live)
{
    Match match = {0};
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(guint));
    Entry *entry = find(matcher, live, &match, places);
    if (!is_settled(matcher, entry, &match.spot)) {
        Entry *redacted = find_redacted(matcher, live, &match, places);
        entry = redacted ? redacted : entry;
    }
    const Entry *nearest = entry ? entry : find_nearest(matcher, &match.spot);
    gboolean tells = entry && !matcher->told_of_system && !same_system(matcher, entry, &match.spot);
    matcher->told_of_system |= tells;
    if (!entry || tells) {
        RequestKey recorded = request_tree_mask_system(matcher->tree, nearest->spot);
        RequestKey asked = request_tree_mask_system(matcher->tree, match.spot);
        match.difference = difference_new(nearest->exchange->number, &recorded, &asked, places);
    }
    if (!entry)
        return match;
    match.exchange = entry->exchange;
    match.repeated = entry->used;
    entry->used = TRUE;
    matcher_note_reply(matcher, &match, entry->exchange->turn);
    return match;
}

void matcher_note_reply(Matcher *matcher, const Match *match, const WireTurn *turn)
{
    request_tree_note_reply(matcher->tree, &match->spot, turn);
}

GPtrArray *matcher_unused(const Matcher *matcher)
{
    GPtrArray *unused = g_ptr_array_new();
    ARRAY_EACH (const Entry, entry, matcher->entries) {
        if (!entry->used && !entry->optional)
            g_ptr_array_add(unused, (Recorded *)entry->exchange);
    }
    return unused;
}
