/* Whether a step's effect holds at this moment. */
#pragma once

#include "evals/seen_text.h"
#include "fakes/web/web.h"
#include "run/testbed.h"

#define EFFECT_CHECK_TIMEOUT_S 30

typedef struct {
    const Testbed *testbed;
    const FakeWeb *web;
    SeenText *seen;
} EffectSources;

/* True if all of the effect's conditions are. Unknown, with `error` set, if a check cannot run. */
Maybe effect_holds(const Effect *effect, const EffectSources *sources, GError **error);
