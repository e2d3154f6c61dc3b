/* A prompt is put at the start of its request, and a turn with its calls at the end. The
 * conventions have no word for a decision, and a tool's span may enclose its gate, so a verdict is
 * known only from Gatepost's own attributes. */
#include "recorder/import/genai_session.h"

#include "base/array.h"
#include "base/text.h"
#include "recorder/import/genai_calls.h"
#include "recorder/import/genai_prompts.h"

static const char *keep(Transcript *transcript, const OtlpSpan *span, const char *key)
{
    return transcript_keep(transcript, otlp_span_text(span, key));
}

/* `key` is the name in the conventions, and `older_key` the one before it, or NULL. */
static EventInt read_count(const OtlpSpan *span, const char *key, const char *older_key)
{
    const char *digits = otlp_span_text(span, key);
    const cJSON *number = json_member(span->attributes, key);
    gint64 count = json_int(number, "", 0);
    if (cJSON_IsNumber(number) ||
        (digits && g_ascii_string_to_signed(digits, 10, 0, G_MAXINT64, &count, NULL)))
        return EVENT_INT(count);
    return older_key ? read_count(span, older_key, NULL) : (EventInt){0};
}

/* By the conventions, input includes the cache. Some SDKs pass on Anthropic's count, which does
 * not, and that shows where the parts are more than the whole. */
static EventTokens read_tokens(const OtlpSpan *span)
{
    EventTokens tokens = {
        .input = read_count(span, "gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens"),
        .output = read_count(span, "gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens"),
        .cached = read_count(span, "gen_ai.usage.cache_read.input_tokens",
                             "gen_ai.usage.cache_read_input_tokens"),
        .cache_write = read_count(span, "gen_ai.usage.cache_creation.input_tokens",
                                  "gen_ai.usage.cache_creation_input_tokens"),
        .cache_write_1h = read_count(span, "gatepost.usage.cache_creation_1h.input_tokens", NULL),
        .reasoning = read_count(span, "gen_ai.usage.reasoning.output_tokens", NULL),
    };
    if (!tokens.cache_write.known)
        tokens.cache_write = read_count(span, "gen_ai.usage.cache_write.input_tokens", NULL);
    gint64 cache = CLAMP(tokens.cached.value, 0, G_MAXUINT32) +
                   CLAMP(tokens.cache_write.value, 0, G_MAXUINT32);
    if (tokens.input.known && cache > tokens.input.value)
        tokens.input.value += cache;
    return tokens;
}

static Purpose read_purpose(const OtlpSpan *span)
{
    Purpose stated = text_choice(purpose_names, otlp_span_text(span, "gatepost.purpose"));
    Purpose implied = span->is_within_tool ? PURPOSE_SUBAGENT : PURPOSE_MAIN;
    return stated ? stated : implied;
}

/* A second message is another choice, or more of what an agent said. */
static void read_reply(Transcript *transcript, const OtlpSpan *span, EventTurn *turn)
{
    /* The last is Pydantic AI's name for the one before. */
    const struct {
        const char *type;
        const char **member;
    } parts[] = {
        {"text", &turn->text}, {"reasoning", &turn->reasoning}, {"thinking", &turn->reasoning}};
    g_autoptr(cJSON) messages = otlp_span_copy_value(span, GENAI_OUTPUT);
    g_autoptr(cJSON) reasons = otlp_span_copy_value(span, "gen_ai.response.finish_reasons");
    transcript_learn(transcript, &turn->stop_reason, json_text(reasons, "0"));
    if (!span->is_ours)
        transcript_learn(transcript, &turn->stop_reason, json_text(messages, "0.finish_reason"));
    JSON_EACH (message, messages) {
        for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
            g_autofree char *text = genai_join_parts(message, parts[i].type);
            transcript_extend_turn(parts[i].member, text);
        }
    }
}

static void read_turn(Transcript *transcript, const OtlpSpan *span, GenaiPrompts *prompts)
{
    Purpose purpose = read_purpose(span);
    const char *answered = otlp_span_text(span, "gen_ai.response.model");
    const char *model = answered ? answered : otlp_span_text(span, "gen_ai.request.model");
    if (purpose == PURPOSE_MAIN) {
        transcript_note_session(transcript, &transcript->session.model, model);
        genai_prompts_read(prompts, span, transcript);
    }
    transcript->time_us = span->end_us;
    EventTurn *turn = transcript_add_turn(transcript, NULL, model, purpose, span->start_us);
    turn->tokens = read_tokens(span);
    read_reply(transcript, span, turn);
    if (!span->failed)
        return;
    transcript_learn(transcript, &turn->error, span->status_message);
    transcript_learn(transcript, &turn->error, otlp_span_text(span, "error.type"));
    transcript_learn(transcript, &turn->error, "failed");
}

/* A span that took no time and says nothing may be of a call that never returned. */
static void add_result(Transcript *transcript, const GenaiCall *call)
{
    const OtlpSpan *run = call->run;
    const cJSON *value = run ? json_member(run->attributes, "gen_ai.tool.call.result") : NULL;
    value = value ? value : call->response;
    gboolean failed = run && run->failed;
    if (!value && !failed && !call->told && !(run && run->end_us > run->start_us))
        return;
    g_autofree char *printed = value && !cJSON_IsString(value) ? json_print(value) : NULL;
    EventResult *result = &transcript_add_event(transcript, EVENT_TOOL_RESULT, call->id)->result;
    result->text = transcript_keep(transcript, printed ? printed : cJSON_GetStringValue(value));
    result->error = failed ? MAYBE_TRUE : MAYBE_UNKNOWN;
    transcript_learn(transcript, &result->text, failed ? run->status_message : NULL);
}

static EventGate read_receipt(Transcript *transcript, const OtlpSpan *run)
{
    return (EventGate){
        .verdict = verdict_from_name(otlp_span_text(run, GENAI_VERDICT)),
        .answer = text_choice(answer_names, otlp_span_text(run, "gatepost.gate.answer")),
        .by = text_choice(decider_names, otlp_span_text(run, "gatepost.gate.by")),
        .rule = keep(transcript, run, "gatepost.gate.rule"),
        .reason = keep(transcript, run, "gatepost.gate.reason"),
        .reviewer.model = keep(transcript, run, "gatepost.gate.reviewer.model"),
        .reviewer.rationale = keep(transcript, run, "gatepost.gate.reviewer.rationale"),
    };
}

static void add_call(Transcript *transcript, const GenaiCall *call)
{
    const OtlpSpan *run = call->run;
    transcript->time_us = call->reply ? call->reply->end_us : call->origin->start_us;
    Event *event =
        transcript_add_call(transcript, call->id, call->name, json_copy(call->arguments), NULL);
    event->call.provider = call->by_provider;
    if (run)
        event->call.tool_namespace =
            transcript_keep(transcript, otlp_span_text(run, "gatepost.tool.namespace"));
    if (run)
        transcript->time_us = MAX(transcript->time_us, run->end_us);
    else if (call->told)
        transcript->time_us = MAX(transcript->time_us, call->told->start_us);
    add_result(transcript, call);
    transcript_add_event(transcript, EVENT_GATE, call->id)->gate =
        run ? read_receipt(transcript, run) : (EventGate){0};
}

/* Any other agent may have the name of a harness, and not be it. */
static void read_own_root(Transcript *transcript, const OtlpSpan *root)
{
    EventStart *start = &transcript->start;
    EventSession *session = &transcript->session;
    transcript_learn(transcript, &start->harness, otlp_span_text(root, "gen_ai.agent.name"));
    transcript_learn(transcript, &start->version, otlp_span_text(root, "gen_ai.agent.version"));
    transcript_learn(transcript, &start->frontend, otlp_span_text(root, "gatepost.frontend"));
    transcript_note_session(transcript, &session->mode, otlp_span_text(root, "gatepost.mode"));
    transcript_note_session(transcript, &session->sandbox,
                            otlp_span_text(root, "gatepost.sandbox"));
    transcript->end = (EventEnd){
        .outcome = text_choice(event_outcome_words, otlp_span_text(root, "gatepost.outcome")),
        .reason = transcript_keep(transcript, root->status_message),
        .exit_status = read_count(root, "process.exit.code", NULL),
    };
}

/* An agent that runs at its provider has no spans of its model. */
static GenaiKind find_kind_of_turns(const GPtrArray *spans)
{
    ARRAY_EACH (const OtlpSpan, span, spans) {
        if (genai_kind(span) == GENAI_MODEL || span->is_ours)
            return GENAI_MODEL;
    }
    return GENAI_AGENT;
}

void genai_session_read(Transcript *transcript, const GPtrArray *spans)
{
    GenaiKind turns = find_kind_of_turns(spans);
    g_autoptr(GPtrArray) calls = genai_calls_join(spans, turns);
    g_autoptr(GenaiPrompts) prompts = genai_prompts_new();
    guint next_call = 0;
    transcript->has_receipts = TRUE;
    ARRAY_EACH (const OtlpSpan, span, spans) {
        transcript->time_us = span->start_us;
        if (genai_kind(span) == turns)
            read_turn(transcript, span, prompts);
        else if (genai_kind(span) == GENAI_AGENT && span->is_ours)
            read_own_root(transcript, span);
        while (next_call < calls->len && ((GenaiCall *)calls->pdata[next_call])->origin == span)
            add_call(transcript, calls->pdata[next_call++]);
    }
}
