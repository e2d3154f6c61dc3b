#include "wire/draft.h"

#include "base/array.h"

Draft draft_begin(void)
{
    return (Draft){
        .turn = wire_turn_new(),
        .text = g_string_new(NULL),
        .reasoning = g_string_new(NULL),
        .calls = g_ptr_array_new_with_free_func(g_free),
        .streams = g_hash_table_new(NULL, NULL),
        .marks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
}

static void finish_call(DraftCall *draft, WireTurn *turn)
{
    g_autoptr(WireCall) call = draft->call;
    draft_set(&call->arguments, draft->arguments->str);
    g_string_free(draft->arguments, TRUE);
    if (!draft->finished && !turn->complete)
        return;
    if (!call->arguments || !*call->arguments) {
        g_free(call->arguments);
        call->arguments = g_strdup(call->freeform ? "" : "{}");
    }
    call->name = call->name ? call->name : g_strdup("");
    call->id_made = !call->id || !*call->id;
    g_ptr_array_add(turn->calls, g_steal_pointer(&call));
}

WireTurn *draft_finish(Draft *draft)
{
    WireTurn *turn = draft->turn;
    turn->text = g_string_free(draft->text, draft->text->len == 0);
    turn->reasoning = g_string_free(draft->reasoning, draft->reasoning->len == 0);
    ARRAY_EACH (DraftCall, call, draft->calls)
        finish_call(call, turn);
    g_ptr_array_unref(draft->calls);
    g_hash_table_unref(draft->streams);
    g_hash_table_unref(draft->marks);
    return turn;
}

void draft_set(char **member, const char *text)
{
    if (!text || !*text)
        return;
    g_free(*member);
    *member = g_strdup(text);
}

void draft_append(GString *to, const char *text)
{
    if (text)
        g_string_append(to, text);
}

void draft_count(Draft *draft, const cJSON *usage, const char *input, const char *output,
                 const char *cached, const char *reasoning)
{
    WireUsage *counts = &draft->turn->usage;
    counts->input = json_int(usage, input, counts->input);
    counts->output = json_int(usage, output, counts->output);
    counts->cached = json_int(usage, cached, counts->cached);
    counts->reasoning = json_int(usage, reasoning, counts->reasoning);
}

DraftCall *draft_add_call(Draft *draft, gint64 index, WireCall *call)
{
    DraftCall *added = g_new0(DraftCall, 1);
    added->call = call;
    added->arguments = g_string_new(NULL);
    g_ptr_array_add(draft->calls, added);
    g_hash_table_insert(draft->streams, GINT_TO_POINTER(index), added);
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

static char *mark_new(const char *kind, gint64 index)
{
    return g_strdup_printf("%s %" G_GINT64_FORMAT, kind, index);
}

void draft_mark(Draft *draft, const char *kind, gint64 index)
{
    g_hash_table_add(draft->marks, mark_new(kind, index));
}

gboolean draft_take_mark(Draft *draft, const char *kind, gint64 index)
{
    g_autofree char *mark = mark_new(kind, index);
    return g_hash_table_remove(draft->marks, mark);
}
