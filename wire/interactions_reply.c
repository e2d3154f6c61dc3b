#include "wire/interactions_reply.h"

#include "base/array.h"

static cJSON *interaction_json(const WireTurn *turn, const char *status)
{
    return output_json("{'id':%s,'object':'interaction','model':%s,'status':%s}", turn->id,
                       turn->model, status);
}

static cJSON *ended_json(const WireTurn *turn)
{
    const WireUsage *usage = &turn->usage;
    cJSON *interaction =
        interaction_json(turn, output_stop_reason(turn, "requires_action", "completed"));
    json_set(interaction, "usage",
             output_json("{'total_input_tokens':%d,'total_cached_tokens':%d,"
                         "'total_output_tokens':%d,'total_thought_tokens':%d,'total_tokens':%d}",
                         usage->input, usage->cached, MAX(usage->output - usage->reasoning, 0),
                         usage->reasoning, usage->input + usage->output));
    return interaction;
}

/* Takes `arguments`. */
static cJSON *call_json(const WireCall *call, cJSON *arguments)
{
    return output_json("{'type':'function_call','id':%s,'name':%s,'arguments':%J}", call->id,
                       call->name, arguments);
}

static void write_whole(Output *out, const WireTurn *turn)
{
    cJSON *interaction = ended_json(turn);
    cJSON *steps = cJSON_AddArrayToObject(interaction, "steps");
    if (turn->reasoning)
        cJSON_AddItemToArray(steps,
                             output_json("{'type':'thought','summary':[{'type':'text','text':%s}]}",
                                         turn->reasoning));
    if (turn->text)
        cJSON_AddItemToArray(
            steps, output_json("{'type':'model_output','content':[{'type':'text','text':%s}]}",
                               turn->text));
    ARRAY_EACH (const WireCall, call, turn->calls) {
        cJSON *arguments = output_arguments(call);
        cJSON_AddItemToArray(
            steps, call_json(call, arguments ? arguments : cJSON_CreateString(call->arguments)));
    }
    output_whole(out, interaction);
}

/* Takes `event`, and adds its type. */
static void write_event(Output *out, const char *type, cJSON *event)
{
    json_set_text(event, "event_type", type);
    output_event_as(out, type, event);
}

/* Takes `step`, which is empty. Each piece of `text` fills `delta_pattern`. */
static void write_step(Output *out, gint64 index, cJSON *step, const char *delta_pattern,
                       const char *text)
{
    write_event(out, "step.start", output_json("{'index':%d,'step':%J}", index, step));
    g_autoptr(GPtrArray) pieces = output_deltas(text);
    ARRAY_EACH (const char, piece, pieces)
        write_event(
            out, "step.delta",
            output_json("{'index':%d,'delta':%J}", index, output_json(delta_pattern, piece)));
    write_event(out, "step.stop", output_json("{'index':%d}", index));
}

void interactions_reply_write(Output *out, const WireRequest *request, const WireTurn *turn)
{
    if (!request->stream) {
        write_whole(out, turn);
        return;
    }
    gint64 index = 0;
    write_event(out, "interaction.created",
                output_json("{'interaction':%J}", interaction_json(turn, "in_progress")));
    if (turn->reasoning)
        write_step(out, index++, output_json("{'type':'thought'}"),
                   "{'type':'thought_summary','content':{'type':'text','text':%s}}",
                   turn->reasoning);
    if (turn->text)
        write_step(out, index++, output_json("{'type':'model_output'}"),
                   "{'type':'text','text':%s}", turn->text);
    ARRAY_EACH (const WireCall, call, turn->calls)
        write_step(out, index++, call_json(call, cJSON_CreateObject()),
                   "{'type':'arguments_delta','arguments':%s}", call->arguments);
    write_event(out, "interaction.completed", output_json("{'interaction':%J}", ended_json(turn)));
    output_text(out, "event: done\ndata: [DONE]\n\n");
}
