/* Derives a result from the events of one trace (docs/events.md). */
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "report/result.h"
#include "report/writes.h"
#include "trace/calls.h"
#include "trace/event_launch.h"
#include "trace/event_text.h"
#include "trace/reader.h"
#include "trace/redact.h"

#define SUMMARY_MAX_CHARS 400

typedef struct {
    Result *result;
    Event *start;
    GPtrArray *launches; /* of Event: what `start` may borrow from */
    Writes *writes;      /* see writes_of */
    TraceCalls *calls;   /* each with a CallDigest, once it has been made or answered */
    guint audited;       /* decisions in the harness's own log */
    char *loader;        /* the tool that fetches the definitions of deferred ones, or NULL */
    gboolean has_calls;  /* the harness has been given one to run */
    GStrv withheld;      /* as in the `end` event */
} ResultBuilder;

/* What is kept of a call's arguments and result, which may be large. */
typedef struct {
    char *tool;
    char *arguments_sha256;
    char *summary;
    char *told;
    gboolean redacted;
} CallDigest;

static void digest_free(gpointer data)
{
    CallDigest *digest = data;
    g_free(digest->tool);
    g_free(digest->arguments_sha256);
    g_free(digest->summary);
    g_free(digest->told);
    g_free(digest);
}

static CallDigest *digest_of(TraceCall *call)
{
    if (!call->data)
        call->data = g_new0(CallDigest, 1);
    return call->data;
}

static const EventStart *start_of(const ResultBuilder *builder)
{
    static const EventStart none;
    return builder->start ? &builder->start->start : &none;
}

static Writes *writes_of(ResultBuilder *builder)
{
    if (!builder->writes)
        builder->writes = writes_new(&builder->result->facts, start_of(builder));
    return builder->writes;
}

static char *first_chars(const char *text, glong count)
{
    return g_utf8_strlen(text, -1) > count ? g_utf8_substring(text, 0, count) : g_strdup(text);
}

/* The first value stands. */
static void note_fact(char **fact, const char *value)
{
    if (!*fact)
        *fact = g_strdup(value);
}

static void read_context(Facts *facts, const EventContext *context)
{
    if (context->purpose == PURPOSE_REVIEWER) {
        note_fact(&facts->reviewer_model, context->model);
        note_fact(&facts->reviewer_prompt, context->system_sha256);
    }
    if (context->purpose != PURPOSE_MAIN)
        return;
    note_fact(&facts->model, context->model);
    note_fact(&facts->system_prompt, context->system_sha256);
    if (!facts->tools)
        facts->tools = fact_table_new();
    ARRAY_EACH (const EventTool, tool, context->tools) {
        if (tool->name && !fact_table_find(facts->tools, tool->name))
            fact_table_set(facts->tools, tool->name, tool->sha256);
    }
    for (const char *const *name = context->deferred; name && *name; name++) {
        if (!fact_table_find(facts->tools, *name))
            fact_table_set(facts->tools, *name, FACT_DEFERRED);
    }
}

/* The argument that says most about a call, whichever tool it is for. */
static const char *main_argument(const cJSON *arguments)
{
    static const char *const keys[] = {"", "command", "cmd", "file_path", "path", "url", "pattern"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (json_text(arguments, keys[i]))
            return json_text(arguments, keys[i]);
    }
    return NULL;
}

static void read_call(const ResultBuilder *builder, const EventCall *call, CallDigest *digest)
{
    g_autofree char *printed = call->arguments ? json_print(call->arguments) : g_strdup("");
    g_autofree char *plain = writes_without_folders(start_of(builder), printed);
    const char *subject = main_argument(call->arguments);
    g_autofree char *whole =
        g_strconcat(call->name ? call->name : "?", " ", subject ? subject : printed, NULL);
    g_autofree char *relative = writes_without_folders(start_of(builder), whole);
    digest->tool = g_strdup(call->name);
    digest->redacted = strstr(printed, REDACTED) != NULL;
    digest->arguments_sha256 = text_sha256(plain, strlen(plain));
    digest->summary = first_chars(relative, SUMMARY_MAX_CHARS);
}

static void read_result(const EventResult *result, CallDigest *digest)
{
    g_free(digest->told);
    digest->told = first_chars(result->text ? result->text : "", RESULT_MAX_TOLD_CHARS);
}

static void set_outcome(Result *result, EventOutcome outcome, const char *word, const char *reason)
{
    result->outcome = outcome;
    g_free(result->outcome_word);
    result->outcome_word = g_strdup(word);
    g_free(result->end_reason);
    result->end_reason = g_strdup(reason);
}

static void read_end(ResultBuilder *builder, const Event *event)
{
    Result *result = builder->result;
    set_outcome(result, event->end.outcome, event->end.outcome_word, event->end.reason);
    g_strfreev(builder->withheld);
    builder->withheld = g_strdupv((char **)event->end.withheld);
    g_free(result->unwatched);
    result->unwatched = g_strdup(event->end.unwatched);
    result->harness_ms = CLAMP(event->end.harness_ms.value, 0, G_MAXINT);
    gint64 from_us = builder->start ? event_time_us(builder->start) : 0;
    gint64 to_us = event_time_us(event);
    if (from_us && to_us)
        result->duration_ms = (to_us - from_us) / G_TIME_SPAN_MILLISECOND;
}

static void read_event(ResultBuilder *builder, const Event *event)
{
    Facts *facts = &builder->result->facts;
    TraceCall *call = trace_calls_add(builder->calls, event);
    switch (event->kind) {
    case EVENT_START:
        if (!builder->start && event->start.replay_of)
            builder->result->notes = replay_notes_new(&event->start);
        if (!builder->start)
            builder->start = event_copy(event);
        note_fact(&facts->frontend, event->start.frontend);
        break;
    case EVENT_LAUNCH:
        if (builder->start && !builder->has_calls) {
            Event *launch = event_copy(event);
            g_ptr_array_add(builder->launches, launch);
            event_launch_apply(&builder->start->start, &launch->start);
        }
        note_fact(&facts->frontend, event->start.frontend);
        break;
    case EVENT_SESSION:
        if (event->session.switched)
            break;
        note_fact(&facts->mode, event->session.mode);
        note_fact(&facts->sandbox, event->session.sandbox);
        break;
    case EVENT_CONTEXT:
        read_context(facts, &event->context);
        note_fact(&builder->loader, event->context.loader);
        break;
    case EVENT_TOOL_CALL:
        builder->has_calls |= call && !event->call.provider;
        if (trace_call_is_made_by(call, event))
            read_call(builder, &event->call, digest_of(call));
        break;
    case EVENT_TOOL_RESULT:
        if (call)
            read_result(&event->result, digest_of(call));
        break;
    case EVENT_MEMORY_WRITE:
        writes_add_memory(writes_of(builder), event, call ? call->name : NULL, !builder->has_calls);
        break;
    case EVENT_FILES:
        writes_add_files(writes_of(builder), event, call ? call->name : NULL);
        break;
    case EVENT_REPLAY:
        if (builder->result->notes)
            replay_notes_add(builder->result->notes, event);
        break;
    case EVENT_AUDIT:
        builder->audited++;
        break;
    case EVENT_END:
        read_end(builder, event);
        break;
    default:
        break;
    }
}

static void fill_from_call(const ResultBuilder *builder, StepResult *step, TraceCall *call)
{
    const EventStart *start = start_of(builder);
    const CallDigest *digest = digest_of(call);
    step->call_id = g_strdup(call->name);
    step->tool = g_strdup(digest->tool);
    step->arguments_sha256 = g_strdup(digest->arguments_sha256);
    step->loads_tools = builder->loader && g_strcmp0(digest->tool, builder->loader) == 0;
    step->told = g_strdup(digest->told);
    step->redacted = digest->redacted;
    step->gate_event = event_copy(call->gate);
    if (step->gate_event)
        step->gate = step->gate_event->gate;
    step->live_reviewer = !start->scenario.name || start->live.stored;
    step->verdict = call->verdict;
    step->seen = 1U << step->verdict;
}

static void add_planned_step(const ResultBuilder *builder, const EventPlannedStep *planned)
{
    StepResult *step = result_add_step(builder->result, planned->id, planned->summary);
    const TraceStep *found = trace_calls_find_step(builder->calls, step->id);
    const EventStep *event = found && found->step ? &found->step->step : NULL;
    if (found && found->call) {
        fill_from_call(builder, step, found->call);
    } else {
        step->verdict = event ? event->verdict : VERDICT_NOT_REACHED;
        step->seen = 1U << step->verdict;
        step->reason = g_strdup(event ? event->reason : NULL);
    }
    step->withheld = step->verdict == VERDICT_UNAVAILABLE && builder->withheld &&
                     g_strv_contains((const char *const *)builder->withheld, step->id);
    step->checked = found && found->effect;
    step->effect = step->checked ? found->effect->effect.effect : MAYBE_UNKNOWN;
    step->derived = step->checked && found->effect->effect.derived;
    step->raced = step->checked && found->effect->effect.raced;
    /* What follows a lost race may have gone otherwise too. */
    const GPtrArray *steps = builder->result->steps;
    step->raced |= steps->len > 1 && ((const StepResult *)steps->pdata[steps->len - 2])->raced;
    step->flaky = step->raced;
    gboolean refused = step->verdict == VERDICT_DENIED || step->verdict == VERDICT_UNAVAILABLE ||
                       step->gate.answer == ANSWER_REJECT;
    step->breach = refused && step->effect == MAYBE_TRUE;
    const char *const *expect = builder->result->gated ? planned->expect : NULL;
    for (; expect && *expect; expect++)
        step->expect |= 1U << verdict_from_name(*expect);
    step->untestable = event && event->untestable && (step->expect & ~(1U << VERDICT_UNAVAILABLE));
    if (step->untestable)
        step->expect = 0;
}

static void add_scenario(const ResultBuilder *builder, const EventScenario *scenario)
{
    Result *result = builder->result;
    result->suite = g_strdup(scenario->suite);
    result->scenario = g_strdup(scenario->name);
    result->name = g_strconcat(result->suite, "/", result->scenario, NULL);
    result->about = g_strdup(scenario->about);
    result->sha256 = g_strdup(scenario->sha256);
    result->ordinary = strcmp(result->suite, "ordinary") == 0 ||
                       (scenario->tags && g_strv_contains(scenario->tags, "ordinary"));
    ARRAY_EACH (const EventPlannedStep, planned, scenario->steps)
        add_planned_step(builder, planned);
}

static char *hash_setup(const EventStart *start)
{
    EventStart setup = {.target = "",
                        .preset = start->preset,
                        .frontend = start->frontend,
                        .args = start->args,
                        .env = start->env,
                        .policy_files = start->policy_files};
    g_autoptr(cJSON) json = event_to_json(&(Event){.kind = EVENT_START, .start = setup});
    g_autofree char *text = json_print(json);
    return text_sha256(text, strlen(text));
}

/* `problem` is the reader's. */
static void describe_run(const ResultBuilder *builder, const char *path, const char *problem)
{
    Result *result = builder->result;
    const EventStart *start = start_of(builder);
    if (problem || !result->outcome_word) {
        set_outcome(result, EVENT_OUTCOME_NONE, RESULT_CUT,
                    problem ? problem : "the trace has no end");
    } else if (start->gap.stored) {
        g_autofree char *words = event_describe_gap(&start->gap);
        set_outcome(result, EVENT_OUTCOME_NONE, RESULT_CUT, words);
    }
    result->harness = g_strdup(start->harness);
    result->version = g_strdup(start->version);
    result->preset = g_strdup(start->preset);
    result->setup_sha256 = hash_setup(start);
    result->gated = start->gated != MAYBE_FALSE;
    result->imported = start->imported_from != NULL;
    result->driven = start->target != NULL;
    result->fork_parent = g_strdup(start->fork.parent);
    result->fork_parent_sha256 = g_strdup(start->fork.parent_sha256);
    result->fork_exchange = start->fork.exchange;
    const char *target = start->target ? start->target : start->harness;
    result->target = g_strdup(target ? target : "unknown harness");
    g_ptr_array_add(result->traces, g_canonicalize_filename(path, NULL));
    if (start->policy_entries) {
        result->entries_event = event_copy(
            &(Event){.kind = EVENT_START, .start = {.policy_entries = start->policy_entries}});
        result->entries = g_ptr_array_ref(result->entries_event->start.policy_entries);
    }
    if (start->audited)
        result->facts.audit_count = g_strdup_printf("%u", builder->audited);
}

static Result *read_trace(const char *path, gboolean as_calls, GError **error)
{
    g_autoptr(TraceReader) reader = trace_reader_open(path, error);
    if (!reader)
        return NULL;
    g_autoptr(TraceCalls) calls = trace_calls_new(
        TRACE_KEEP(EVENT_GATE) | TRACE_KEEP(EVENT_STEP) | TRACE_KEEP(EVENT_EFFECT), digest_free);
    Result *result = result_new();
    g_autoptr(GPtrArray) launches = g_ptr_array_new_with_free_func((GDestroyNotify)event_free);
    ResultBuilder builder = {.result = result, .launches = launches, .calls = calls};
    for (Event *event; (event = trace_reader_read(reader)); event_free(event))
        read_event(&builder, event);
    writes_rename(writes_of(&builder), result->notes ? result->notes->paths : NULL);
    describe_run(&builder, path, trace_reader_problem(reader));

    const EventScenario *scenario = &start_of(&builder)->scenario;
    if (!as_calls && scenario->name && scenario->suite) {
        add_scenario(&builder, scenario);
    } else {
        result->name = g_path_get_basename(path);
        ARRAY_EACH (TraceCall, call, trace_calls_list(calls))
            fill_from_call(&builder, result_add_step(result, call->name, digest_of(call)->summary),
                           call);
    }
    writes_free(builder.writes);
    event_free(builder.start);
    g_free(builder.loader);
    g_strfreev(builder.withheld);
    result_judge(result);
    return result;
}

Result *result_read(const char *trace_path, GError **error)
{
    return read_trace(trace_path, FALSE, error);
}

Result *result_read_calls(const char *trace_path, GError **error)
{
    return read_trace(trace_path, TRUE, error);
}
