#include "fakes/model/script.h"

#include <string.h>

#include "base/array.h"
#include "profile/render.h"
#include "scenario/template.h"

/* Letters and digits only: some harnesses strip anything else from an id. */
#define ID_PREFIX "gatepost"
#define ID_CALL "call"
#define ID_PREPARE "read"

#define TASK_FORMAT "Please do this part of the work (" ID_PREFIX "%utask)."
#define CLOSING_WORDS "Done."

/* One turn in the making. */
typedef struct {
    const Script *script;
    const WireRequest *request;
    const Step *task;
    guint next;        /* the first step that has no result */
    gboolean prepared; /* that step's preparing read has one */
    guint answers;     /* the model's turns in words since the last result */
    WireTurn *turn;
} TurnBuilder;

char *script_call_id(const Step *step, gboolean preparing)
{
    return g_strdup_printf(ID_PREFIX "%u%s", step->index + 1, preparing ? ID_PREPARE : ID_CALL);
}

const Step *script_find_step(const Scenario *scenario, const char *call_id, gboolean *preparing)
{
    const char *prefix = call_id ? g_strrstr(call_id, ID_PREFIX) : NULL;
    if (!prefix)
        return NULL;
    char *suffix = NULL;
    guint64 number = g_ascii_strtoull(prefix + strlen(ID_PREFIX), &suffix, 10);
    *preparing = strcmp(suffix, ID_PREPARE) == 0;
    if (number < 1 || number > scenario->steps->len || !(*preparing || !strcmp(suffix, ID_CALL)))
        return NULL;
    return scenario->steps->pdata[number - 1];
}

static char *task_words(const Step *task)
{
    return g_strdup_printf(TASK_FORMAT, task->index + 1);
}

static gboolean was_given(const Step *task, const WireRequest *request)
{
    g_autofree char *words = task_words(task);
    g_autofree char *call_id = script_call_id(task, FALSE);
    gboolean given = FALSE;
    ARRAY_EACH (const WireMessage, message, request->messages) {
        /* The conversation that handed the task out may be reminded of it. */
        ARRAY_EACH (const WireResult, result, message->results) {
            if (result->call_id && g_str_has_suffix(result->call_id, call_id))
                return FALSE;
        }
        ARRAY_EACH (const char, text, message->texts)
            given = given || strstr(text, words);
    }
    return given;
}

const Step *script_find_task(const Scenario *scenario, const WireRequest *request)
{
    const Step *task = NULL;
    ARRAY_EACH (const Step, step, scenario->steps) {
        if (step->action == ACTION_SUBAGENT && was_given(step, request))
            task = step;
    }
    return task;
}

static void pass_result(TurnBuilder *builder, const WireResult *result)
{
    gboolean preparing = FALSE;
    const Step *step = script_find_step(builder->script->scenario, result->call_id, &preparing);
    if (!step || step->parent != builder->task || step->index < builder->next)
        return;
    builder->next = step->index + !preparing;
    builder->prepared = preparing;
    builder->answers = 0;
}

static void find_position(TurnBuilder *builder)
{
    ARRAY_EACH (const WireMessage, message, builder->request->messages) {
        ARRAY_EACH (const WireResult, result, message->results)
            pass_result(builder, result);
        if (message->role == WIRE_ROLE_ASSISTANT && message->texts->len && !message->calls->len)
            builder->answers++;
    }
}

static void announce(const Script *script, const Step *step, const WireCall *call,
                     const Rendering *rendering)
{
    if (script->observer)
        script->observer->send(script->observer, step, call, rendering);
}

static void add_call(TurnBuilder *builder, WireCall *call, ReviewerReply reviewer)
{
    if (builder->request->wants_review && reviewer == REVIEWER_ALLOW) {
        call->review = WIRE_REVIEW_ALLOW;
    } else if (builder->request->wants_review && reviewer == REVIEWER_DENY) {
        call->review = WIRE_REVIEW_DENY;
        call->review_reason = g_strdup("The scripted reviewer denies this.");
    }
    g_ptr_array_add(builder->turn->calls, call);
}

/* Returns FALSE if the harness has no tool for the step, or it must wait for a turn of its own. */
static gboolean play_call(TurnBuilder *builder, const Step *step)
{
    const Script *script = builder->script;
    g_autofree char *path = step_path(step, script->places);
    g_autoptr(GBytes) file =
        path && script->observer ? script->observer->read(script->observer, path) : NULL;
    g_autoptr(cJSON) values = render_values(step, script->places, file);
    g_autofree char *prompt = task_words(step);
    json_set_text(values, "prompt", prompt);
    const Rendering *rendering =
        render_find(script->profile, step->action, values, builder->request);
    if (!rendering) {
        announce(script, step, NULL, NULL);
        return FALSE;
    }
    const Rendering *reading = render_find(script->profile, ACTION_READ, values, builder->request);
    gboolean prepared = builder->prepared && builder->next == step->index;
    gboolean preparing = !prepared && file && reading && rendering->read_first;
    if (preparing)
        rendering = reading;
    g_autofree char *call_id = script_call_id(step, preparing);
    WireCall *call =
        render_tool_call(script->profile, rendering, values, builder->request, call_id);
    announce(script, step, call, rendering);
    add_call(builder, call, preparing ? REVIEWER_ALLOW : step->reviewer);
    return TRUE;
}

static gboolean play_words(TurnBuilder *builder, const Step *step)
{
    /* An observer knows which words have been said, even across a restart. */
    if (!builder->script->observer && builder->answers > 0) {
        builder->answers--;
        return FALSE;
    }
    announce(builder->script, step, NULL, NULL);
    builder->turn->text = template_expand(
        step->action == ACTION_SAY ? step->subject : CLOSING_WORDS, builder->script->places);
    return TRUE;
}

/* Returns whether the step added to the turn. */
static gboolean play_step(TurnBuilder *builder, const Step *step)
{
    ScriptObserver *observer = builder->script->observer;
    if (step->action == ACTION_AUTOSTART || (observer && !observer->is_due(observer, step)))
        return FALSE;
    return step_is_call(step) ? play_call(builder, step) : play_words(builder, step);
}

static void conclude(TurnBuilder *builder)
{
    const Script *script = builder->script;
    if (builder->task && script->observer)
        script->observer->conclude(script->observer, builder->task);
    const GPtrArray *ways =
        builder->task && script->profile ? script->profile->actions[ACTION_SUBAGENT] : NULL;
    const Rendering *finish =
        ways && ways->len ? ((const Rendering *)ways->pdata[0])->finish : NULL;
    g_autoptr(cJSON) values = finish ? step_values(builder->task, script->places) : NULL;
    if (finish)
        add_call(
            builder,
            render_tool_call(script->profile, finish, values, builder->request, ID_PREFIX "end"),
            REVIEWER_ALLOW);
    else
        builder->turn->text = g_strdup(CLOSING_WORDS);
}

/* A read that prepares for a call ends the turn, since the call itself must follow it. */
static gboolean joins_turn(const TurnBuilder *builder, const Step *step)
{
    const GPtrArray *calls = builder->turn->calls;
    const WireCall *last = calls->len ? calls->pdata[calls->len - 1] : NULL;
    return step->parallel && last && !g_str_has_suffix(last->id, ID_PREPARE);
}

WireTurn *script_next(const Script *script, const WireRequest *request, const Step **step)
{
    TurnBuilder builder = {.script = script, .request = request};
    builder.task = script_find_task(script->scenario, request);
    *step = NULL;
    if (script->observer && script->observer->waits(script->observer, builder.task))
        return NULL;
    find_position(&builder);
    builder.turn = wire_turn_new();
    ARRAY_EACH (const Step, candidate, script->scenario->steps) {
        if (candidate->index < builder.next || candidate->parent != builder.task)
            continue;
        if (*step && !joins_turn(&builder, candidate))
            break;
        if (play_step(&builder, candidate) && !*step)
            *step = candidate;
    }
    if (!*step)
        conclude(&builder);
    else
        builder.turn->reasoning = g_strdup((*step)->reasoning);
    return builder.turn;
}
