#include "recorder/background_turns.h"

#include "wire/codec.h"

/* Beyond this many, the oldest is forgotten. */
#define MAX_TURNS 4096

typedef struct {
    char *id;
    TurnRequest request;
    GHashTable *call_ids; /* those shown so far; NULL once the turn has ended */
} BackgroundTurn;

struct BackgroundTurns {
    GQueue all; /* of BackgroundTurn, oldest first */
    GHashTable *by_id;
    guint unfetched; /* forgotten before their end */
};

BackgroundTurns *background_turns_new(void)
{
    BackgroundTurns *turns = g_new0(BackgroundTurns, 1);
    turns->by_id = g_hash_table_new(g_str_hash, g_str_equal);
    return turns;
}

static void forget_oldest(BackgroundTurns *turns)
{
    BackgroundTurn *turn = g_queue_pop_head(&turns->all);
    if (g_hash_table_lookup(turns->by_id, turn->id) == turn)
        g_hash_table_remove(turns->by_id, turn->id);
    turns->unfetched += turn->call_ids != NULL;
    g_clear_pointer(&turn->call_ids, g_hash_table_unref);
    g_free(turn->request.model);
    g_free(turn->id);
    g_free(turn);
}

void background_turns_finish(BackgroundTurns *turns, TraceSeries *series)
{
    while (turns->all.length > 0)
        forget_oldest(turns);
    if (turns->unfetched)
        trace_series_warn(series,
                          "the client did not fetch the end of %u background %s, whose text and "
                          "tokens are therefore not in the trace",
                          turns->unfetched, turns->unfetched == 1 ? "turn" : "turns");
    g_hash_table_unref(turns->by_id);
    g_free(turns);
}

void background_turns_start(BackgroundTurns *turns, const char *id, const TurnRequest *request)
{
    if (turns->all.length == MAX_TURNS)
        forget_oldest(turns);
    BackgroundTurn *turn = g_new(BackgroundTurn, 1);
    turn->id = g_strdup(id);
    turn->request = *request;
    turn->request.model = g_strdup(request->model);
    turn->call_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_queue_push_tail(&turns->all, turn);
    g_hash_table_replace(turns->by_id, turn->id, turn);
}

gboolean background_turns_knows(const BackgroundTurns *turns, const char *id)
{
    return g_hash_table_contains(turns->by_id, id);
}

static void keep_new_calls(GHashTable *call_ids, GPtrArray *calls)
{
    for (guint i = 0; i < calls->len;) {
        if (g_hash_table_add(call_ids, g_strdup(((const WireCall *)calls->pdata[i])->id)))
            i++;
        else
            g_ptr_array_remove_index(calls, i);
    }
}

const TurnRequest *background_turns_update(BackgroundTurns *turns, const char *id, WireTurn *turn)
{
    BackgroundTurn *known = g_hash_table_lookup(turns->by_id, id);
    if (!known || !known->call_ids)
        return NULL;
    wire_turn_follow(turn, known->request.earlier_calls);
    keep_new_calls(known->call_ids, turn->calls);
    keep_new_calls(known->call_ids, turn->provider_calls);
    if (turn->complete)
        g_clear_pointer(&known->call_ids, g_hash_table_unref);
    return &known->request;
}
