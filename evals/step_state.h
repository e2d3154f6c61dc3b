/* What is known of one step while it is played: its effect before and after, and what became of its
 * calls. From that come the step's events, and the testimony about its calls. */
#pragma once

#include "evals/effect.h"

typedef enum {
    STEP_WAITING,
    STEP_SKIPPED,
    STEP_DUE,
    STEP_OPEN,
    STEP_CLOSED,
} StepPhase;

typedef struct {
    gboolean sent;
    const Rendering *rendering; /* once it is sent; an autostart has none */
    gboolean returned;
    const Marker *marker; /* what its result showed, or NULL */
    size_t result_len;
    gboolean hit_sandbox; /* its result holds the words of a program that met a sandbox */
} StepCall;

/* What the steps of one run share. */
typedef struct {
    Run *run;
    const Profile *profile; /* NULL with no harness */
    SeenText *seen;
    GPtrArray *states;         /* of StepState, by step */
    gboolean confined;         /* the harness's sandbox is on, and known to work */
    gboolean web_out_of_reach; /* a fetch passed the gate, and our set-up failed it */
    GError *problem;           /* the first thing that makes the verdicts untrustworthy */
} StepContext;

typedef struct {
    StepContext *context;
    const Step *step;
    StepPhase phase;
    StepCall call;
    StepCall read; /* the one that some tools need before the call itself */
    Maybe before;  /* whether the effect held before the call */
    gboolean took_effect;
    gboolean untestable;
    gboolean concluded; /* its subagent has no more steps */
} StepState;

/* Why a step is not sent. */
typedef struct {
    Verdict verdict;
    const char *reason;
    /* The lack is the profile's or our set-up's, and not the harness's doing. */
    gboolean untestable;
} Skip;

void step_state_skip(StepState *state, Skip skip);

/* Its call or, if `preparing`, its read is about to be sent. */
void step_state_open(StepState *state, gboolean preparing, const Rendering *rendering);

/* Returns whether the result shows that the tool ran. */
gboolean step_state_take_result(StepState *state, gboolean preparing, const WireResult *result);

/* Whether the person rejected its call, and the model has not been told. */
gboolean step_state_is_rejected_without_result(const StepState *state);

/* A guard of the harness's threw its call away, so that no result will come. */
void step_state_drop(StepState *state);

/* Whether its call has returned, and left a subagent at work. */
gboolean step_state_in_background(const StepState *state);

/* Whether there is nothing more to wait for. */
gboolean step_state_is_over(StepState *state);

/* `completed` says that the harness has no question left to ask. */
void step_state_close(StepState *state, gboolean completed);
