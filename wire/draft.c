#include "wire/draft.h"

#include "base/array.h"
#include "wire/conversation.h"
#include "wire/partial_args.h"
#include "wire/usage.h"

Draft draft_begin(void)
{
    return (Draft){
        .turn = wire_turn_new(),
        .text = g_string_new(NULL),
        .reasoning = g_string_new(NULL),
        .calls = g_ptr_array_new_with_free_func(g_free),
        .streams = g_hash_table_new(NULL, NULL),
        .marks = g_hash_table_new(NULL, NULL),
    };
}

static void finish_call(DraftCall *draft, WireTurn *turn)
{
    g_autoptr(WireCall) call = draft->call;
    draft_set(&call->arguments, draft->arguments->str);
    g_string_free(draft->arguments, TRUE);
    if (draft->partial_args) {
        g_free(call->arguments);
        call->arguments = partial_args_join(draft->partial_args);
        cJSON_Delete(draft->partial_args);
    }
    if (!draft->finished && !draft->outlives_cut && !turn->complete)
        return;
    if (!call->arguments || !*call->arguments) {
        g_free(call->arguments);
        call->arguments = g_strdup(call->freeform ? "" : "{}");
    }
    call->name = call->name ? call->name : g_strdup("");
    call->id_made = !call->id || !*call->id;
    GPtrArray *calls = call->by_provider ? turn->provider_calls : turn->calls;
    g_ptr_array_add(calls, g_steal_pointer(&call));
}

WireTurn *draft_finish(Draft *draft)
{
    WireTurn *turn = draft->turn;
    turn->text = g_string_free(draft->text, draft->text->len == 0);
    turn->reasoning = g_string_free(draft->reasoning, draft->reasoning->len == 0);
    ARRAY_EACH (DraftCall, call, draft->calls)
        finish_call(call, turn);
    WireUsage usage = turn->main_usage;
    usage_update(&usage, turn->usage);
    turn->usage = usage;
    g_ptr_array_unref(draft->calls);
    g_hash_table_unref(draft->streams);
    g_hash_table_unref(draft->marks);
    return turn;
}

void draft_set(char **member, const char *text)
{
    if (!text || !*text || g_strcmp0(*member, text) == 0)
        return;
    g_free(*member);
    *member = g_strdup(text);
}

void draft_append(GString *to, const char *text)
{
    if (text)
        g_string_append(to, text);
}

DraftCall *draft_add_call(Draft *draft, gint64 index, WireCall *call)
{
    if (call->by_provider && (!call->id || !*call->id)) {
        const char *turn_id = draft->turn->id;
        g_free(call->id);
        call->id = g_strdup_printf("provider-%08x-%u", turn_id ? g_str_hash(turn_id) : 0,
                                   draft->calls->len + 1);
    }
    DraftCall *added = g_new0(DraftCall, 1);
    added->call = call;
    added->arguments = g_string_new(NULL);
    g_ptr_array_add(draft->calls, added);
    g_hash_table_insert(draft->streams, GINT_TO_POINTER(index), added);
    return added;
}

DraftCall *draft_add_provider_call(Draft *draft, gint64 index, const char *id, const char *name,
                                   const cJSON *arguments)
{
    g_autofree char *text = conversation_arguments(arguments);
    WireCall *call = wire_call_new(id, name, text);
    call->by_provider = TRUE;
    DraftCall *added = draft_add_call(draft, index, call);
    added->finished = TRUE;
    return added;
}

DraftCall *draft_call_at(const Draft *draft, gint64 index)
{
    return g_hash_table_lookup(draft->streams, GINT_TO_POINTER(index));
}

DraftCall *draft_call_named(const Draft *draft, const char *id)
{
    ARRAY_EACH (DraftCall, call, id && *id ? draft->calls : NULL) {
        if (g_strcmp0(call->call->id, id) == 0)
            return call;
    }
    return NULL;
}

void draft_add_result(Draft *draft, WireResult *result)
{
    DraftCall *call = draft_call_named(draft, result->call_id);
    if (call)
        call->call->by_provider = TRUE;
    GPtrArray *results = draft->turn->provider_results;
    for (guint i = results->len; i-- > 0;) {
        if (g_str_equal(((const WireResult *)results->pdata[i])->call_id, result->call_id))
            g_ptr_array_remove_index(results, i);
    }
    g_ptr_array_add(results, result);
}

static gpointer mark_of(DraftText kind, gint64 index)
{
    return GSIZE_TO_POINTER((gsize)index * 2 + kind);
}

void draft_mark(Draft *draft, DraftText kind, gint64 index)
{
    g_hash_table_add(draft->marks, mark_of(kind, index));
}

gboolean draft_take_mark(Draft *draft, DraftText kind, gint64 index)
{
    return g_hash_table_remove(draft->marks, mark_of(kind, index));
}

void draft_clear_marks(Draft *draft)
{
    g_hash_table_remove_all(draft->marks);
}
