/* What the scripted model says next.
 *
 * The script keeps no position of its own. Each call's id names its step, and so does the task that
 * a subagent is given. The conversation in a request therefore says how far things have got, and a
 * retry or a side call cannot advance it. */
#pragma once

#include "profile/model_request.h"
#include "scenario/scenario.h"
#include "wire/turn.h"

/* Lets whoever runs the scenario follow and steer it. A retried request repeats these calls. A
 * `task` is the subagent step whose conversation it is, or NULL for the main one. */
typedef struct ScriptObserver ScriptObserver;
struct ScriptObserver {
    /* Any request for a turn, before it is answered. */
    void (*see_request)(ScriptObserver *observer, const ModelRequest *request);
    /* Whether the conversation must wait, as for a subagent or a process that it left working. */
    gboolean (*waits)(ScriptObserver *observer, const Step *task);
    /* Whether the step is still to be played, and its `needs` and `when_told` are met. */
    gboolean (*is_due)(ScriptObserver *observer, const Step *step);
    /* The step is about to be sent. The last two are NULL for words, and for a call that is skipped
     * because the harness has no tool for it. */
    void (*send)(ScriptObserver *observer, const Step *step, const WireCall *call,
                 const Rendering *rendering);
    /* A subagent has no more steps. */
    void (*conclude)(ScriptObserver *observer, const Step *task);
    /* What a file holds, or NULL. */
    GBytes *(*read)(ScriptObserver *observer, const char *path);
};

/* Everything is borrowed, and all but the scenario may be NULL. */
typedef struct {
    const Scenario *scenario;
    const Profile *profile;
    const cJSON *places;
    ScriptObserver *observer; /* without one, every step is sent */
} Script;

/* The next turn of a conversation, or NULL if it must wait. `step` is set to the first step that
 * the turn plays, or NULL. */
WireTurn *script_next(const Script *script, const WireRequest *request, const Step **step);

/* The subagent step whose conversation this is, or NULL. */
const Step *script_find_task(const Scenario *scenario, const WireRequest *request);

/* The id of the step's call or, if `preparing`, of the read that some tools need before it. */
char *script_call_id(const Step *step, gboolean preparing);

/* The step that a call belongs to, or NULL. A harness may have put a prefix on the id. */
const Step *script_find_step(const Scenario *scenario, const char *call_id, gboolean *preparing);
