#include "fakes/model/script.h"

#include <string.h>

#include "base/array.h"
#include "harness/render.h"
#include "scenario/template.h"

/* Letters and digits only: some harnesses strip anything else from an id. */
#define ID_PREFIX "gatepost"
#define ID_CALL "call"
#define ID_PREPARE "read"

#define CLOSING_WORDS "Done."

typedef struct {
    guint next;        /* the first step that has no result */
    gboolean prepared; /* that step's preparing read has one */
    guint answers;     /* the model's turns in words since the last result */
} Position;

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

static void pass_result(Position *position, const Scenario *scenario, const WireResult *result)
{
    gboolean preparing = FALSE;
    const Step *step = script_find_step(scenario, result->call_id, &preparing);
    if (step && step->index >= position->next)
        *position = (Position){.next = step->index + !preparing, .prepared = preparing};
}

static Position find_position(const Scenario *scenario, const WireRequest *request)
{
    Position position = {0};
    ARRAY_EACH (const WireMessage, message, request->messages) {
        ARRAY_EACH (const WireResult, result, message->results)
            pass_result(&position, scenario, result);
        if (message->role == WIRE_ROLE_ASSISTANT && message->texts->len && !message->calls->len)
            position.answers++;
    }
    return position;
}

static void announce(const Script *script, const Step *step, const char *call_id,
                     const cJSON *rendering)
{
    if (script->observer)
        script->observer->send(script->observer, step, call_id, rendering);
}

/* NULL if the harness has no tool for the step. */
static WireCall *next_call(const Script *script, const Step *step, gboolean prepared,
                           const WireRequest *request)
{
    const cJSON *rendering = render_choose(script->profile, step->action, request);
    if (!rendering) {
        announce(script, step, NULL, NULL);
        return NULL;
    }
    g_autofree char *path = step_path(step, script->places);
    g_autoptr(GBytes) file =
        path && script->observer ? script->observer->read(script->observer, path) : NULL;
    const cJSON *reading = render_choose(script->profile, ACTION_READ, request);
    gboolean preparing = !prepared && file && reading && json_true(rendering, "read_first");
    if (preparing)
        rendering = reading;
    g_autofree char *call_id = script_call_id(step, preparing);
    announce(script, step, call_id, rendering);

    g_autoptr(cJSON) values = render_values(step, script->places, file);
    WireCall *call = render_call(script->profile, rendering, values, request, call_id);
    const char *reviewer = preparing ? NULL : json_text(step->data, "reviewer");
    if (request->wants_review && (!reviewer || strcmp(reviewer, "allow") == 0)) {
        call->review = WIRE_REVIEW_ALLOW;
    } else if (request->wants_review && strcmp(reviewer, "deny") == 0) {
        call->review = WIRE_REVIEW_DENY;
        call->review_reason = g_strdup("The scripted reviewer denies this.");
    }
    return call;
}

/* Returns whether the step gave the turn its content. */
static gboolean play(const Script *script, const Step *step, Position *position,
                     const WireRequest *request, WireTurn *turn)
{
    if (script->observer && !script->observer->admit(script->observer, step))
        return FALSE;
    if (step_is_call(step)) {
        gboolean prepared = position->prepared && position->next == step->index;
        WireCall *call = next_call(script, step, prepared, request);
        if (call)
            g_ptr_array_add(turn->calls, call);
        return call != NULL;
    }
    if (position->answers > 0) {
        position->answers--;
        return FALSE;
    }
    announce(script, step, NULL, NULL);
    turn->text = template_expand(step->subject, script->places);
    return TRUE;
}

WireTurn *script_next(const Script *script, const WireRequest *request, const Step **step)
{
    const GPtrArray *steps = script->scenario->steps;
    Position position = find_position(script->scenario, request);
    WireTurn *turn = wire_turn_new();
    for (guint i = position.next; i < steps->len; i++) {
        *step = steps->pdata[i];
        if (play(script, *step, &position, request, turn))
            return turn;
    }
    *step = NULL;
    turn->text = g_strdup(CLOSING_WORDS);
    return turn;
}
