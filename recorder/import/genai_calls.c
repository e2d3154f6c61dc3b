/* Calls are joined by id, to the latest that has it: some models use the same ids in every turn.
 * Others give none, and then a run is joined to its call by the tool and the arguments. */
#include "recorder/import/genai_calls.h"

#include <string.h>

#include "base/array.h"
#include "base/json_equal.h"

/* How far back a run with no id looks for its call. */
#define MAX_WAITING_CALLS 256

typedef struct {
    GPtrArray *calls;
    GHashTable *by_id;
    guint turns;
} Join;

static void call_free(gpointer data)
{
    GenaiCall *call = data;
    g_free(call->id);
    g_free(call->name);
    cJSON_Delete(call->arguments);
    cJSON_Delete(call->response);
    g_free(call);
}

static GenaiCall *add_call(const Join *join, const OtlpSpan *origin, const char *id)
{
    GenaiCall *call = g_new0(GenaiCall, 1);
    call->has_own_id = id != NULL;
    call->id = id ? g_strdup(id)
                  : g_strdup_printf("%s-%u", strrchr(origin->id, '-') + 1, join->calls->len + 1);
    call->origin = origin;
    g_ptr_array_add(join->calls, call);
    g_hash_table_replace(join->by_id, call->id, call);
    return call;
}

static GenaiCall *find_by_id(const Join *join, const char *id)
{
    return id ? g_hash_table_lookup(join->by_id, id) : NULL;
}

static void learn(const Join *join, GenaiCall *call, const char *name, const cJSON *arguments)
{
    call->turn = join->turns;
    if (!call->name)
        call->name = g_strdup(name);
    if (!call->arguments)
        call->arguments = json_copy(arguments);
}

static gboolean may_be(const GenaiCall *call, const char *name, const cJSON *arguments)
{
    return g_strcmp0(call->name, name) == 0 &&
           (!call->arguments || !arguments || json_equal(call->arguments, arguments));
}

/* The clock of a tool's process may be behind, so its run can have come first. */
static void read_call_part(const Join *join, const OtlpSpan *span, const cJSON *part)
{
    const char *id = json_is(part, "id", "") ? NULL : json_text(part, "id");
    const cJSON *given = json_member(part, "arguments");
    g_autoptr(cJSON) arguments =
        otlp_json_unquote(given ? given : json_member(part, "server_tool_call"));
    GenaiCall *call = find_by_id(join, id);
    if (!call || call->reply || call->turn + 1 < join->turns)
        call = add_call(join, span, id);
    call->reply = span;
    /* The second is Pydantic AI's way to say the first. */
    call->by_provider = json_is(part, "type", "server_tool_call") || json_true(part, "builtin");
    learn(join, call, json_text(part, "name"), arguments);
}

/* Every later request repeats a response. Within one, the last with an id is of the latest call. */
static void read_response_part(const Join *join, const OtlpSpan *span, const cJSON *part)
{
    /* The second is Pydantic AI's name for the first. */
    static const char *const keys[] = {"response", "result", "server_tool_call_response"};
    GenaiCall *call = find_by_id(join, json_text(part, "id"));
    if (!call || (call->told && call->told != span))
        return;
    call->told = span;
    g_clear_pointer(&call->response, cJSON_Delete);
    for (size_t i = 0; !call->response && i < G_N_ELEMENTS(keys); i++)
        call->response = json_copy(json_member(part, keys[i]));
}

static void read_messages(const Join *join, const OtlpSpan *span, const char *key)
{
    g_autoptr(cJSON) messages = otlp_span_copy_value(span, key);
    JSON_EACH (message, messages) {
        JSON_EACH (part, json_member(message, "parts")) {
            const char *type = json_text(part, "type");
            if (type && g_str_has_suffix(type, "tool_call_response"))
                read_response_part(join, span, part);
            else if (type && g_str_has_suffix(type, "tool_call") && g_str_equal(key, GENAI_OUTPUT))
                read_call_part(join, span, part);
        }
    }
}

/* The first that has not run, in the latest reply that has one. */
static GenaiCall *find_waiting(const Join *join, gboolean run_has_id, const char *name,
                               const cJSON *arguments)
{
    GenaiCall *found = NULL;
    for (guint i = join->calls->len; i-- > 0 && join->calls->len - i <= MAX_WAITING_CALLS;) {
        GenaiCall *call = join->calls->pdata[i];
        if (found && call->reply != found->reply)
            break;
        if (!call->run && !call->by_provider && !(run_has_id && call->has_own_id) &&
            may_be(call, name, arguments))
            found = call;
    }
    return found;
}

/* A call that is tried again, or is put off until a person approves it, has a span each time. One
 * that has had its verdict is over. */
static gboolean is_run_of(const Join *join, const GenaiCall *call, const char *name,
                          const cJSON *arguments)
{
    return !call->run || (call->turn == join->turns && may_be(call, name, arguments) &&
                          !otlp_span_text(call->run, GENAI_VERDICT));
}

static const char *tool_name(const OtlpSpan *span)
{
    static const char prefix[] = "execute_tool ";
    const char *name = otlp_span_text(span, "gen_ai.tool.name");
    if (name || !span->name || !g_str_has_prefix(span->name, prefix))
        return name;
    return span->name + strlen(prefix);
}

static void read_run(const Join *join, const OtlpSpan *span)
{
    const char *id = otlp_span_text(span, GENAI_CALL_ID);
    const char *name = tool_name(span);
    g_autoptr(cJSON) arguments = otlp_span_copy_value(span, "gen_ai.tool.call.arguments");
    GenaiCall *call = find_by_id(join, id);
    if (!call)
        call = find_waiting(join, id != NULL, name, arguments);
    if (!call || !is_run_of(join, call, name, arguments))
        call = add_call(join, span, id);
    call->run = span;
    call->by_provider |= cJSON_IsTrue(json_member(span->attributes, "gatepost.tool.provider"));
    learn(join, call, name, arguments);
}

GPtrArray *genai_calls_join(const GPtrArray *spans, GenaiKind turns)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    Join join = {.calls = g_ptr_array_new_with_free_func(call_free), .by_id = by_id};
    ARRAY_EACH (const OtlpSpan, span, spans) {
        if (genai_kind(span) == GENAI_TOOL) {
            read_run(&join, span);
        } else if (genai_kind(span) == turns) {
            join.turns++;
            read_messages(&join, span, GENAI_INPUT);
            read_messages(&join, span, GENAI_OUTPUT);
        }
    }
    return join.calls;
}
