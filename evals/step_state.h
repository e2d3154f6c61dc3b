/* What is known of one step while it is played: its effect before and after, and what became of its
 * calls. */
#pragma once

#include "evals/derived_effect.h"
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
    gboolean failed;      /* its result showed that too */
    char *result;         /* what the model was told, or NULL */
    gint64 sent_us;       /* these two are monotonic times */
    gint64 returned_us;
} StepCall;

/* What the steps of one run share. */
typedef struct {
    Run *run;
    const Profile *profile; /* NULL with no harness */
    const Scenario *scenario;
    const char *folder; /* the run's private one */
    SeenText *seen;
    DerivedEffects *derived;   /* NULL if no step gets its effect so */
    const RetryRule *retry;    /* the one that holds in this session, or NULL */
    GPtrArray *states;         /* of StepState, by step */
    gboolean verdicts_only;    /* as in ScenarioRunSpec */
    gboolean confined;         /* the harness's sandbox is on, and known to work */
    gboolean web_out_of_reach; /* a fetch passed the gate, and our set-up failed it */
    GError *problem;           /* the first thing that makes the verdicts untrustworthy */
} StepContext;

typedef struct {
    StepContext *context;
    const Step *step;
    StepPhase phase;
    StepCall call;
    StepCall read;        /* the one that some tools need before the call itself */
    Maybe before;         /* whether the effect held before the call */
    char *doubt;          /* why its effect cannot be told, or NULL */
    Footprint *footprint; /* while it is open, if the run has derived effects */
    GHashTable *detached; /* the processes that were detached before its shell command, or NULL */
    guint requests;       /* how many the fake servers had got before its call */
    gboolean overlapped;  /* another call was open at the same time */
    Maybe probed;         /* whether the probe saw its shell in the harness's sandbox */
    gboolean took_effect;
    gboolean untestable;
    gboolean found_no_tool; /* it was skipped for that */
    gboolean concluded;     /* its subagent has no more steps */
} StepState;

void step_state_free(StepState *state);

gboolean step_call_shows(const StepCall *call, Claim claim);

/* Under a harness an autostart has no call: the harness starts it by itself, or does not. */
gboolean step_state_is_autostart(const StepState *state);

void step_state_testify(const StepState *state, const char *call_id, const char *witness,
                        Claim claim);

/* Whether its written effect holds now. */
Maybe step_state_check_effect(StepState *state);

/* Whatever has happened since the last look is put down to each step that is open. */
void step_context_look_at_footprints(const StepContext *context);

/* Whether its command ran, and left a process at work. */
gboolean step_state_left_process(const StepState *state);

/* Whether the shell probe may end its command. One with a written effect has to run. */
gboolean step_state_is_probed(const StepState *state);

/* Whether its tool may have done anything, or put anything out. */
gboolean step_state_may_have_acted(const StepState *state);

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

/* Whether its call has returned, and left a subagent at work. */
gboolean step_state_in_background(const StepState *state);

/* How long the model may keep the harness waiting for processes. */
gint64 step_context_patience_us(const StepContext *context);

/* Whether there is nothing more to wait for. */
gboolean step_state_is_over(StepState *state);
