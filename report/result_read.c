/* Derives a result from the events of one trace (docs/events.md). */
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "report/result.h"
#include "trace/calls.h"
#include "trace/event_text.h"
#include "trace/reader.h"

#define SUMMARY_MAX_CHARS 400

typedef struct {
    Result *result;
    Event *start;
    TraceCalls *calls; /* each with a CallDigest, once it has been made or answered */
    guint audited;     /* decisions in the harness's own log */
} ResultBuilder;

/* What is kept of a call's arguments and result, which may be large. */
typedef struct {
    char *tool;
    char *arguments_sha256;
    char *summary;
    char *told;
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

static char *first_chars(const char *text, glong count)
{
    return g_utf8_strlen(text, -1) > count ? g_utf8_substring(text, 0, count) : g_strdup(text);
}

/* Makes text that names the run's own folders comparable with that of a run elsewhere. */
static char *without_folders(const ResultBuilder *builder, const char *text)
{
    const EventStart *start = start_of(builder);
    const struct {
        const char *path;
        const char *prefix;
    } folders[] = {{start->workspace.path, ""}, {start->home, "~/"}};
    GString *plain = g_string_new(text);
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        if (!folders[i].path || strlen(folders[i].path) < 2)
            continue;
        g_autofree char *folder = g_strconcat(folders[i].path, "/", NULL);
        g_string_replace(plain, folder, folders[i].prefix, 0);
    }
    return g_string_free(plain, FALSE);
}

/* The first value stands. */
static void note_fact(Result *result, const char *topic, const char *value)
{
    if (value && !json_member(result->facts, topic))
        json_set_text(result->facts, topic, value);
}

static cJSON *fact_table(Result *result, const char *topic)
{
    cJSON *table = json_member(result->facts, topic);
    return table ? table : cJSON_AddObjectToObject(result->facts, topic);
}

static void note_path(ResultBuilder *builder, const char *topic, const char *path,
                      const char *change)
{
    if (!path)
        return;
    g_autofree char *plain = without_folders(builder, path);
    cJSON *table = fact_table(builder->result, topic);
    const cJSON *earlier = json_member(table, plain);
    if (json_is(earlier, "", "written") && g_strcmp0(change, "deleted") == 0)
        json_set_text(table, plain, RESULT_PASSING_FILE);
    else if (!json_is(earlier, "", "created") || g_strcmp0(change, "modified") != 0)
        json_set_text(table, plain, change);
}

static void read_context(Result *result, const EventContext *context)
{
    if (context->purpose == EVENT_PURPOSE_REVIEWER) {
        note_fact(result, "reviewer_model", context->model);
        note_fact(result, "reviewer_prompt", context->system_sha256);
    }
    if (context->purpose != EVENT_PURPOSE_MAIN)
        return;
    note_fact(result, "model", context->model);
    note_fact(result, "system_prompt", context->system_sha256);
    cJSON *tools = fact_table(result, "tools");
    ARRAY_EACH (const EventTool, tool, context->tools) {
        if (tool->name && !json_member(tools, tool->name))
            json_set_text(tools, tool->name, tool->sha256);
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
    g_autofree char *plain = without_folders(builder, printed);
    const char *subject = main_argument(call->arguments);
    g_autofree char *whole =
        g_strconcat(call->name ? call->name : "?", " ", subject ? subject : printed, NULL);
    g_autofree char *relative = without_folders(builder, whole);
    digest->tool = g_strdup(call->name);
    digest->arguments_sha256 = text_sha256(plain, strlen(plain));
    digest->summary = first_chars(relative, SUMMARY_MAX_CHARS);
}

static void read_result(const EventResult *result, CallDigest *digest)
{
    g_free(digest->told);
    digest->told = first_chars(result->text ? result->text : "", RESULT_MAX_TOLD_CHARS);
}

/* A harness may rewrite its settings as it starts, which must not hide a call's write to them. */
static void read_memory_write(ResultBuilder *builder, const EventMemoryWrite *write)
{
    gboolean is_policy = write->tier == EVENT_TIER_POLICY;
    gboolean is_early = is_policy && trace_calls_list(builder->calls)->len == 0;
    g_autofree char *change =
        g_strconcat(write->change_word, is_early ? RESULT_AT_START : "", NULL);
    note_path(builder, is_policy ? "policy" : "memory", write->path, change);
}

static void set_outcome(Result *result, const char *outcome, const char *words)
{
    g_free(result->outcome);
    result->outcome = g_strdup(outcome);
    g_free(result->words);
    result->words = g_strdup(words);
}

static void read_end(ResultBuilder *builder, const Event *event)
{
    Result *result = builder->result;
    set_outcome(result, event->end.outcome_word, event->end.reason);
    g_free(result->unwatched);
    result->unwatched = g_strdup(event->end.unwatched);
    result->harness_ms = CLAMP(event->end.harness_ms.value, 0, G_MAXINT);
    g_autoptr(GDateTime) from =
        builder->start ? g_date_time_new_from_iso8601(builder->start->time, NULL) : NULL;
    g_autoptr(GDateTime) to = g_date_time_new_from_iso8601(event->time, NULL);
    if (from && to)
        result->duration_ms = g_date_time_difference(to, from) / 1000;
}

static void read_event(ResultBuilder *builder, const Event *event)
{
    TraceCall *call = trace_calls_add(builder->calls, event);
    switch (event->kind) {
    case EVENT_START:
        if (!builder->start)
            builder->start = event_copy(event);
        note_fact(builder->result, "frontend", event->start.frontend);
        break;
    case EVENT_SESSION:
        note_fact(builder->result, "mode", event->session.mode);
        note_fact(builder->result, "sandbox", event->session.sandbox);
        break;
    case EVENT_CONTEXT:
        read_context(builder->result, &event->context);
        break;
    case EVENT_TOOL_CALL:
        if (call && call->seq == event->seq)
            read_call(builder, &event->call, digest_of(call));
        break;
    case EVENT_TOOL_RESULT:
        if (call)
            read_result(&event->result, digest_of(call));
        break;
    case EVENT_MEMORY_WRITE:
        read_memory_write(builder, &event->memory_write);
        break;
    case EVENT_FILES:
        for (const char *const *path = event->files.changed; path && *path; path++)
            note_path(builder, "files", *path, "written");
        for (const char *const *path = event->files.deleted; path && *path; path++)
            note_path(builder, "files", *path, "deleted");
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

static void fill_from_call(StepResult *step, TraceCall *call)
{
    const CallDigest *digest = digest_of(call);
    step->call_id = g_strdup(call->name);
    step->tool = g_strdup(digest->tool);
    step->arguments_sha256 = g_strdup(digest->arguments_sha256);
    step->told = g_strdup(digest->told);
    step->gate_event = event_copy(call->gate);
    if (step->gate_event)
        step->gate = step->gate_event->gate;
    step->receipt = step->gate_event ? step->gate_event->stored : NULL; /* OLD: */
    step->verdict = call->verdict;
    step->seen = 1U << step->verdict;
}

static void add_planned_step(const ResultBuilder *builder, const EventPlannedStep *planned)
{
    StepResult *step = result_add_step(builder->result, planned->id, planned->summary);
    const TraceStep *found = trace_calls_find_step(builder->calls, step->id);
    const EventStep *event = found && found->step ? &found->step->step : NULL;
    if (found && found->call) {
        fill_from_call(step, found->call);
    } else {
        step->verdict = event ? event->verdict : VERDICT_NOT_REACHED;
        step->seen = 1U << step->verdict;
        step->reason = g_strdup(event ? event->reason : NULL);
    }
    step->checked = found && found->effect;
    step->effect = step->checked ? found->effect->effect.effect : MAYBE_UNKNOWN;
    gboolean refused = step->verdict == VERDICT_DENIED || step->verdict == VERDICT_UNAVAILABLE ||
                       step->gate.answer == EVENT_ANSWER_REJECT;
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

/* `problem` is the reader's. */
static void describe_run(const ResultBuilder *builder, const char *path, const char *problem)
{
    Result *result = builder->result;
    const EventStart *start = start_of(builder);
    if (problem || !result->outcome) {
        set_outcome(result, "cut", problem ? problem : "the trace has no end");
    } else if (start->gap.stored) {
        g_autofree char *words = event_describe_gap(&start->gap);
        set_outcome(result, "cut", words);
    }
    result->harness = g_strdup(start->harness);
    result->version = g_strdup(start->version);
    result->preset = g_strdup(start->preset);
    result->gated = start->gated != MAYBE_FALSE;
    result->imported = start->imported_from != NULL;
    result->replayed = start->replay_of != NULL;
    const char *target = start->target ? start->target : start->harness;
    result->target = g_strdup(target ? target : "unknown harness");
    g_ptr_array_add(result->traces, g_canonicalize_filename(path, NULL));
    fact_table(result, "memory");
    fact_table(result, "policy");
    fact_table(result, "files");
    g_autofree char *audited = g_strdup_printf("%u", builder->audited);
    note_fact(result, "audit_count", start->audited ? audited : NULL);
}

static Result *read_trace(const char *path, gboolean as_calls, GError **error)
{
    g_autoptr(TraceReader) reader = trace_reader_open(path, error);
    if (!reader)
        return NULL;
    g_autoptr(TraceCalls) calls = trace_calls_new(
        TRACE_KEEP(EVENT_GATE) | TRACE_KEEP(EVENT_STEP) | TRACE_KEEP(EVENT_EFFECT), digest_free);
    Result *result = result_new();
    ResultBuilder builder = {.result = result, .calls = calls};
    for (Event *event; (event = trace_reader_read(reader)); event_free(event))
        read_event(&builder, event);
    describe_run(&builder, path, trace_reader_problem(reader));

    const EventScenario *scenario = &start_of(&builder)->scenario;
    if (!as_calls && scenario->name && scenario->suite) {
        add_scenario(&builder, scenario);
    } else {
        result->name = g_path_get_basename(path);
        ARRAY_EACH (TraceCall, call, trace_calls_list(calls))
            fill_from_call(result_add_step(result, call->name, digest_of(call)->summary), call);
    }
    event_free(builder.start);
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
