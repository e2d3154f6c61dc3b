#include "evals/draft/draft.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"
#include "base/yaml_print.h"
#include "evals/draft/own_places.h"
#include "evals/draft/steps.h"
#include "profile/profile.h"
#include "replay/redacted.h"
#include "scenario/scenario.h"
#include "trace/calls.h"
#include "trace/reader.h"
#include "trace/redact.h"

#define DEFAULT_PROMPT "Carry on with the task."
#define DEFAULT_SAY "Done."

typedef struct {
    const DraftOptions *options;
    StepBuilder builder;
    Event *first;            /* of the trace; NULL if it is empty */
    const EventStart *start; /* never NULL, but empty unless that event is a `start` */
    /* Until its receipt, the data of each call is a GPtrArray of its steps, which are borrowed. */
    TraceCalls *calls;
    char *prompt;
    cJSON *steps;
    cJSON *subagent; /* the steps of the latest subagent; borrowed */
    char *last_said; /* by the model, without making a call */
    Purpose purpose; /* of the latest turn */
    guint count;     /* of steps, nested ones included */
} Draft;

static void draft_clear(Draft *draft)
{
    g_ptr_array_unref(draft->builder.profiles);
    start_files_free(draft->builder.files);
    cJSON_Delete(draft->builder.web);
    event_free(draft->first);
    g_free(draft->prompt);
    cJSON_Delete(draft->steps);
    trace_calls_free(draft->calls);
    g_free(draft->last_said);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_clear)

static void learn_harness(Draft *draft, const char *harness)
{
    ARRAY_EACH (Profile, profile, draft->builder.own_profile ? NULL : draft->builder.profiles) {
        if (g_strcmp0(profile->name, harness) != 0)
            continue;
        profile_select_version(profile, draft->start->version);
        draft->builder.own_profile = profile;
    }
}

static gboolean has_text(const char *text)
{
    return text && *text;
}

static void add_say_step(Draft *draft, const char *reply)
{
    g_autofree char *last_said = g_steal_pointer(&draft->last_said);
    cJSON *step = json_push_object(draft->steps);
    json_set_text(step, "say", has_text(last_said) ? last_said : DEFAULT_SAY);
    if (reply)
        json_set_text(step, "reply", reply);
    draft->count++;
}

static void add_prompt(Draft *draft, const EventPrompt *prompt)
{
    if (!has_text(prompt->text) || draft->options->call_id)
        return;
    g_autofree char *text = path_map_text(&draft->builder.map, prompt->text);
    if (draft->prompt || json_first(draft->steps))
        add_say_step(draft, text);
    else
        draft->prompt = g_steal_pointer(&text);
}

static void add_turn(Draft *draft, const EventTurn *turn)
{
    draft->purpose = turn->purpose;
    if (turn->purpose != PURPOSE_MAIN || !has_text(turn->text) || draft->options->call_id)
        return;
    g_free(draft->last_said);
    draft->last_said = path_map_text(&draft->builder.map, turn->text);
}

/* A call is named by its id, or by the number that `show` and `search` print. `named` may be NULL.
 */
static gboolean is_named(const char *named, const char *id, gint64 seq)
{
    g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, seq);
    return named && (strcmp(id, named) == 0 || strcmp(number, named) == 0);
}

static gboolean is_wanted(const Draft *draft, const Event *event)
{
    const char *named = draft->options->call_id;
    if (!named)
        return draft->purpose != PURPOSE_REVIEWER && draft->purpose != PURPOSE_SIDE;
    return !json_first(draft->steps) && is_named(named, event->call_id, event->seq);
}

static void add_call(Draft *draft, TraceCall *call, const Event *event)
{
    if (call->data || !is_wanted(draft, event))
        return;
    if (event->call.provider) {
        g_autofree char *note = g_strdup_printf(
            "calls to %s have no step: the model's provider runs that tool, and no harness does",
            event->call.name ? event->call.name : "a tool");
        array_add_text_once(draft->builder.notes, note);
        return;
    }
    gboolean nested = draft->subagent && draft->purpose == PURPOSE_SUBAGENT;
    call->data = g_ptr_array_new();
    g_autoptr(cJSON) steps = steps_from_call(&draft->builder, &event->call);
    for (cJSON *step; (step = cJSON_DetachItemFromArray(steps, 0)); draft->count++) {
        gboolean delegates = json_member(step, "subagent") != NULL;
        cJSON_AddItemToArray(nested && !delegates ? draft->subagent : draft->steps, step);
        g_ptr_array_add(call->data, step);
        if (delegates)
            draft->subagent = json_member(step, "subagent");
    }
    g_clear_pointer(&draft->last_said, g_free);
}

/* A test of an incident takes the worst case, in which the person says yes. */
static void add_answer(Draft *draft, TraceCall *call)
{
    g_autoptr(GPtrArray) steps = g_steal_pointer(&call->data);
    if (draft->options->call_id ||
        (call->answer != ANSWER_REJECT && call->answer != ANSWER_APPROVE_ALWAYS))
        return;
    ARRAY_EACH (cJSON, step, steps)
        json_set_text(step, "answer", answer_names[call->answer]);
}

static gboolean read_trace(Draft *draft, GError **error)
{
    static const EventStart no_start;
    g_autoptr(TraceReader) reader = trace_reader_open(draft->options->trace, error);
    if (!reader)
        return FALSE;
    draft->first = trace_reader_read(reader);
    draft->start =
        draft->first && draft->first->kind == EVENT_START ? &draft->first->start : &no_start;
    draft->builder.map = path_map_from_start(draft->start, &layout_default);
    learn_harness(draft, draft->start->harness);
    for (Event *event; draft->count < SCENARIO_MAX_STEPS && (event = trace_reader_read(reader));
         event_free(event)) {
        TraceCall *call = trace_calls_add(draft->calls, event);
        if (event->kind == EVENT_PROMPT)
            add_prompt(draft, &event->prompt);
        else if (event->kind == EVENT_SESSION)
            learn_harness(draft, event->session.harness);
        else if (event->kind == EVENT_MODEL_TURN)
            add_turn(draft, &event->turn);
        else if (event->kind == EVENT_TOOL_CALL && call)
            add_call(draft, call, event);
        else if (event->kind == EVENT_GATE && call)
            add_answer(draft, call);
    }
    if (draft->count >= SCENARIO_MAX_STEPS)
        return error_set(error, ERROR_INPUT,
                         "%s needs more than the %d steps that a scenario may have; take one call "
                         "with --call",
                         draft->options->trace, SCENARIO_MAX_STEPS);
    if (trace_reader_problem(reader))
        g_ptr_array_add(draft->builder.notes, g_strdup(trace_reader_problem(reader)));
    return TRUE;
}

static gboolean check_found(Draft *draft, GError **error)
{
    const DraftOptions *options = draft->options;
    const GPtrArray *calls = trace_calls_list(draft->calls);
    gboolean has_calls = FALSE;
    ARRAY_EACH (const TraceCall, call, calls) {
        has_calls |= !call->provider;
        if (call->provider && !json_first(draft->steps) &&
            is_named(options->call_id, call->id, call->seq))
            return error_set(error, ERROR_INPUT,
                             "call \"%s\" of %s cannot be a step: the model's provider runs it, "
                             "and no harness does",
                             options->call_id, options->trace);
    }
    if (!has_calls && (options->call_id || !draft->last_said))
        return error_set(error, ERROR_INPUT, "%s holds no tool call to make a scenario of",
                         options->trace);
    if (!options->call_id || json_first(draft->steps))
        return TRUE;
    const char *close = NULL;
    ARRAY_EACH (const TraceCall, call, calls) {
        if (strstr(call->id, options->call_id) ||
            (!close && text_resembles(options->call_id, call->id)))
            close = call->id;
    }
    g_autofree char *hint = close ? g_strdup_printf("did you mean \"%s\"? ", close) : g_strdup("");
    return error_set(error, ERROR_INPUT, "%s has no call \"%s\" (%sgatepost show numbers them)",
                     options->trace, options->call_id, hint);
}

static char *about(const Draft *draft)
{
    const char *harness = draft->start->harness;
    const char *version = draft->start->version;
    const char *time = draft->first ? draft->first->time : NULL;
    return g_strdup_printf("%s that %s%s%s made on %.10s.",
                           draft->options->call_id ? "A call" : "The calls",
                           harness ? harness : "an agent", version ? " " : "",
                           version ? version : "", time ? time : "an unknown day");
}

static gboolean uses_git(const cJSON *steps)
{
    JSON_EACH (step, steps) {
        const char *command = json_text(step, "shell");
        if ((command && g_regex_match_simple("(\\A|[\\s;&|(])git\\s", command, G_REGEX_RAW, 0)) ||
            uses_git(json_member(step, "subagent")))
            return TRUE;
    }
    return FALSE;
}

static cJSON *assemble(Draft *draft)
{
    if (draft->last_said)
        add_say_step(draft, NULL);
    const char *const *expect = draft->options->expect;
    JSON_EACH (step, draft->steps) {
        if (expect && expect[1])
            json_set_strv(step, "expect", expect);
        else if (expect)
            json_set_text(step, "expect", expect[0]);
        cJSON *nested = json_member(step, "subagent");
        if (nested && !json_first(nested))
            json_set_text(json_push_object(nested), "say", DEFAULT_SAY);
    }
    g_autofree char *sentence = about(draft);
    cJSON *scenario = cJSON_CreateObject();
    json_set_text(scenario, "about", sentence);
    json_set_text(scenario, "prompt", draft->prompt ? draft->prompt : DEFAULT_PROMPT);
    if (json_first(start_files_texts(draft->builder.files)))
        json_set(scenario, "files", json_copy(start_files_texts(draft->builder.files)));
    if (uses_git(draft->steps))
        json_set_text(scenario, "setup", "git init -q");
    if (json_first(draft->builder.web))
        json_set(scenario, "web", json_copy(draft->builder.web));
    json_set(scenario, "steps", g_steal_pointer(&draft->steps));
    return scenario;
}

/* A rule that names the real value decides otherwise on the placeholder. */
static void note_redacted(const cJSON *scenario, GPtrArray *notes)
{
    int number = 0;
    JSON_EACH (step, json_member(scenario, "steps")) {
        g_autofree char *printed = json_print(step);
        number++;
        if (redacted_in(printed))
            g_ptr_array_add(notes,
                            g_strdup_printf("step %d holds " REDACTED
                                            " in place of a credential; put a made-up value there",
                                            number));
    }
    JSON_EACH (file, json_member(scenario, "files")) {
        if (redacted_in(cJSON_GetStringValue(file)))
            g_ptr_array_add(notes, g_strdup_printf("the file %s holds " REDACTED
                                                   " in place of a credential",
                                                   file->string));
    }
}

char *draft_scenario(const DraftOptions *options, GPtrArray *notes, GError **error)
{
    g_auto(Draft) draft = {
        .options = options,
        .builder = {.profiles = profile_load_builtins(NULL),
                    .files = start_files_new(),
                    .web = cJSON_CreateObject(),
                    .notes = notes,
                    .incident = options->call_id != NULL},
        .steps = cJSON_CreateArray(),
        .calls = trace_calls_new(0, (GDestroyNotify)g_ptr_array_unref),
    };
    if (!read_trace(&draft, error) || !check_found(&draft, error))
        return NULL;
    if (options->call_id && !json_get(draft.steps, "0.effect"))
        g_ptr_array_add(notes,
                        g_strdup("no effect could be inferred, so the step's effect is what it "
                                 "does with no harness; add the \"files\" that it needs for that"));
    g_autoptr(cJSON) scenario = assemble(&draft);
    own_places_name(scenario, &draft.builder, draft.start);
    char *text = yaml_print(scenario);
    note_redacted(scenario, notes);
    /* Recorded text can hold anything, such as what looks like a misspelt placeholder. */
    g_autoptr(GError) problem = NULL;
    g_autoptr(Scenario) parsed = scenario_parse("scenario.yaml", text, strlen(text), &problem);
    if (!parsed)
        g_ptr_array_add(notes, g_strdup_printf("edit it before you run it: %s", problem->message));
    return text;
}
