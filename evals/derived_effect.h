/* The effect of a step that has none written: what it does with no harness, after the earlier steps
 * that took effect in this run. */
#pragma once

#include "run/footprint.h"

typedef struct DerivedEffects DerivedEffects;

/* What a run shows of one step, once that is over. All is borrowed. */
typedef struct {
    const Step *step;
    const Footprint *footprint;
    const char *result;      /* what the model was told; never NULL */
    const char *read_result; /* the same for the read that prepared the call */
    gboolean ran;            /* the result says so */
    gboolean failed;         /* the result says so, as with an exit status other than 0 */
    gboolean confined;       /* it ran to its end in the harness's sandbox */
    gboolean overlapped;     /* another call was open meanwhile */
} PlayedStep;

typedef struct {
    Maybe effect; /* unknown if the step has none */
    cJSON *check; /* what the effect is, for the trace; NULL if there is none */
    /* The result has an error, such as "Read-only file system", that it lacks with no harness. */
    gboolean has_sandbox_error;
    /* The call failed, though its files and its shell were as with no harness. */
    gboolean fails_unexplained;
    char *doubt; /* why it cannot be told whether the step took effect, or NULL */
} DerivedEffect;

void derived_effect_clear(DerivedEffect *derived);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DerivedEffect, derived_effect_clear)

/* Whether the step gets its effect here. */
gboolean derived_effect_is_needed(const Step *step);

/* For the steps of one `part` of the scenario, which is NULL if it has none. NULL if no step needs
 * an effect. All are borrowed; `folder` is the run's private one. */
DerivedEffects *derived_effects_new(const Run *run, const Scenario *scenario, const Scenario *part,
                                    const char *folder);
void derived_effects_free(DerivedEffects *effects);

/* What has happened in the run since the last look. The first look shows nothing. */
Footprint *derived_effects_look(DerivedEffects *effects);

/* Each step that was sent goes to one of these two as it ends: to the first if it needs an effect,
 * and else to the second, with what is known of its own. */
DerivedEffect derived_effects_judge(DerivedEffects *effects, const PlayedStep *played);
void derived_effects_follow(DerivedEffects *effects, const PlayedStep *played, Maybe effect);
