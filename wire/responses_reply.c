#include "wire/responses_reply.h"

#include "base/array.h"
#include "wire/responses_item.h"

static cJSON *output_items(const WireTurn *turn)
{
    cJSON *items = cJSON_CreateArray();
    g_autofree char *reasoning_id = output_id("rs_");
    g_autofree char *sealed = output_id("");
    g_autofree char *message_id = output_id("msg_");
    if (turn->reasoning)
        cJSON_AddItemToArray(items,
                             output_json("{'id':%s,'type':'reasoning','encrypted_content':%s,"
                                         "'summary':[{'type':'summary_text','text':%s}]}",
                                         reasoning_id, sealed, turn->reasoning));
    if (turn->text)
        cJSON_AddItemToArray(
            items, output_json("{'id':%s,'type':'message','status':'completed','role':'assistant',"
                               "'content':[{'type':'output_text','annotations':[],'text':%s}]}",
                               message_id, turn->text));
    ARRAY_EACH (const WireCall, call, turn->calls)
        cJSON_AddItemToArray(items, responses_item_write_call(call));
    return items;
}

/* With no `items`, the response has only begun. */
static cJSON *response_json(const WireTurn *turn, const cJSON *items)
{
    cJSON *response = output_json(
        "{'id':%s,'object':'response','created_at':%d,'status':'in_progress','error':null,"
        "'incomplete_details':null,'model':%s,'output':[],'parallel_tool_calls':true,"
        "'tool_choice':'auto','tools':[],'usage':null}",
        turn->id, g_get_real_time() / G_USEC_PER_SEC, turn->model);
    if (!items)
        return response;
    const WireUsage *usage = &turn->usage;
    json_set_text(response, "status", "completed");
    json_set(response, "output", json_copy(items));
    json_set(response, "usage",
             output_json("{'input_tokens':%d,"
                         "'input_tokens_details':{'cached_tokens':%d,'cache_write_tokens':%d},"
                         "'output_tokens':%d,'output_tokens_details':{'reasoning_tokens':%d},"
                         "'total_tokens':%d}",
                         usage->input, usage->cached, usage->cache_write, usage->output,
                         usage->reasoning, usage->input + usage->output));
    return response;
}

/* Sends `response.STEM.STAGE`, with the members of `place`, if any, and of `body`, which is taken.
 */
static void write_event(Output *out, const char *stem, const char *stage, const cJSON *place,
                        cJSON *body)
{
    g_autofree char *type = g_strjoin(".", "response", stem, stage, NULL);
    cJSON *event =
        output_json("{'type':%s,'sequence_number':%d}", type, (gint64)out->reply->pieces->len);
    json_merge(event, place);
    json_merge(event, body);
    cJSON_Delete(body);
    output_named_event(out, event);
}

/* How the text of each type of item is streamed. */
typedef struct {
    const char *type;
    const char *list; /* the item's list of parts, if its text is in one */
    const char *part_stem;
    const char *text_stem;
    const char *key;
} ItemStream;

static const ItemStream item_streams[] = {
    {"reasoning", "summary", "reasoning_summary_part", "reasoning_summary_text", "text"},
    {"message", "content", "content_part", "output_text", "text"},
    {"function_call", NULL, NULL, "function_call_arguments", "arguments"},
    {"custom_tool_call", NULL, NULL, "custom_tool_call_input", "input"},
};

static void write_text(Output *out, const ItemStream *stream, const cJSON *place, const char *text)
{
    g_autoptr(GPtrArray) deltas = output_deltas(text);
    ARRAY_EACH (const char, delta, deltas)
        write_event(out, stream->text_stem, "delta", place, output_json("{'delta':%s}", delta));
    write_event(out, stream->text_stem, "done", place, output_json("{%s:%s}", stream->key, text));
}

static void write_part(Output *out, const ItemStream *stream, cJSON *place, const cJSON *part)
{
    g_autofree char *index_key = g_strconcat(stream->list, "_index", NULL);
    json_set_int(place, index_key, 0);
    cJSON *empty = json_copy(part);
    json_set_text(empty, stream->key, "");
    write_event(out, stream->part_stem, "added", place, output_json("{'part':%J}", empty));
    write_text(out, stream, place, json_text(part, stream->key));
    write_event(out, stream->part_stem, "done", place, output_json("{'part':%j}", part));
}

/* NULL for an item that is only ever sent whole. */
static const ItemStream *stream_of(const cJSON *item)
{
    for (size_t i = 0; i < G_N_ELEMENTS(item_streams); i++) {
        if (json_is(item, "type", item_streams[i].type))
            return &item_streams[i];
    }
    return NULL;
}

static void write_item(Output *out, gint64 index, const cJSON *item)
{
    const ItemStream *stream = stream_of(item);
    cJSON *empty = json_copy(item);
    if (stream && stream->list)
        json_set(empty, stream->list, cJSON_CreateArray());
    else if (stream)
        json_set_text(empty, stream->key, "");
    if (json_get(empty, "status"))
        json_set_text(empty, "status", "in_progress");
    const char *whole = "{'output_index':%d,'item':%J}";
    write_event(out, "output_item", "added", NULL, output_json(whole, index, empty));
    g_autoptr(cJSON) place =
        output_json("{'item_id':%s,'output_index':%d}", json_text(item, "id"), index);
    if (stream && stream->list)
        write_part(out, stream, place, json_first(json_get(item, stream->list)));
    else if (stream)
        write_text(out, stream, place, json_text(item, stream->key));
    write_event(out, "output_item", "done", NULL, output_json(whole, index, json_copy(item)));
}

static void write_stage(Output *out, const char *stage, const WireTurn *turn, const cJSON *items)
{
    write_event(out, stage, NULL, NULL, output_json("{'response':%J}", response_json(turn, items)));
}

void responses_reply_write(Output *out, const WireRequest *request, const WireTurn *turn)
{
    g_autoptr(cJSON) items = output_items(turn);
    if (!request->stream) {
        output_whole(out, response_json(turn, items));
        return;
    }
    write_stage(out, "created", turn, NULL);
    write_stage(out, "in_progress", turn, NULL);
    gint64 index = 0;
    JSON_EACH (item, items)
        write_item(out, index++, item);
    write_stage(out, "completed", turn, items);
}
