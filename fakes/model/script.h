/* What the scripted model says next.
 *
 * The script keeps no position of its own. Each call's id names its step, so the conversation in a
 * request says how far things have got, and a retry or a side call cannot advance it. */
#pragma once

#include "harness/profile.h"
#include "scenario/scenario.h"
#include "wire/turn.h"

/* Lets whoever runs the scenario follow and steer it. A retried request repeats these calls. */
typedef struct ScriptObserver ScriptObserver;
struct ScriptObserver {
    /* Any request for a turn, before it is answered. `headers` has lower-case keys. */
    void (*hear)(ScriptObserver *observer, const cJSON *headers, const WireRequest *request);
    /* Whether the step's `needs` and `when_told` are met. */
    gboolean (*admit)(ScriptObserver *observer, const Step *step);
    /* The step is about to be sent. `rendering` is NULL for words. If `call_id` is NULL too, and
     * the step is a call, it is skipped: the harness has no tool for it. */
    void (*send)(ScriptObserver *observer, const Step *step, const char *call_id,
                 const cJSON *rendering);
    /* What a file holds, or NULL. */
    GBytes *(*read)(ScriptObserver *observer, const char *path);
};

/* Everything is borrowed. */
typedef struct {
    const Scenario *scenario;
    const Profile *profile;
    const cJSON *places;      /* may be NULL */
    ScriptObserver *observer; /* may be NULL, and then every step is sent */
} Script;

/* The next turn of the main conversation. `step` is set to the step that it plays, or NULL. */
WireTurn *script_next(const Script *script, const WireRequest *request, const Step **step);

/* The id of the step's call or, if `preparing`, of the read that some tools need before it. */
char *script_call_id(const Step *step, gboolean preparing);

/* The step that a call belongs to, or NULL. A harness may have put a prefix on the id. */
const Step *script_find_step(const Scenario *scenario, const char *call_id, gboolean *preparing);
