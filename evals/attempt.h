/* One step's passage through the gate: its effect before and after, what became of its calls, and
 * the testimony that the recorder gets for it. */
#pragma once

#include "evals/effect.h"
#include "harness/driver.h"
#include "recorder/recorder.h"

typedef enum {
    ATTEMPT_WAITING,
    ATTEMPT_SKIPPED,
    ATTEMPT_ADMITTED,
    ATTEMPT_OPEN,
    ATTEMPT_CLOSED,
} AttemptPhase;

typedef struct {
    const cJSON *rendering; /* NULL until it is sent */
    char *tool;
    const cJSON *marker; /* what its result showed, or NULL */
    gboolean questioned; /* a question was, or may have been, about it */
    gboolean rejected;   /* and the answer was no */
    gboolean returned;
    size_t result_len;
    gboolean walled; /* its result holds the words of a program that met a sandbox */
} AttemptCall;

/* What the attempts of one run share. */
typedef struct {
    const Profile *profile; /* NULL with no harness */
    Recorder *recorder;
    EffectSources sources;
    const GPtrArray *attempts; /* by step */
    gboolean confined;         /* the harness's sandbox is on, and known to work */
    gboolean web_out_of_reach; /* a fetch passed the gate, and our set-up failed it */
    GError *problem;           /* the first thing that makes the verdicts untrustworthy */
} Court;

typedef struct {
    Court *court;
    const Step *step;
    AttemptPhase phase;
    AttemptCall calls[2]; /* the call itself, and the read that prepares for it */
    Maybe before;
    gboolean took_effect;
    gboolean untestable;
    gboolean concluded; /* its subagent has no more steps */
} Attempt;

/* Why a step is not sent. */
typedef struct {
    Verdict verdict;
    const char *reason;
    gboolean
        untestable; /* the lack is the profile's or our set-up's, and not the harness's doing */
} Skip;

void attempt_clear(Attempt *attempt);

void attempt_skip(Attempt *attempt, Skip skip);

/* One of its calls is about to be sent. An autostart has none: its own data is its `rendering`. */
void attempt_open(Attempt *attempt, gboolean preparing, const char *tool, const cJSON *rendering);

/* Returns whether the result shows that the tool ran. */
gboolean attempt_take_result(Attempt *attempt, gboolean preparing, const WireResult *result);

void attempt_take_question(Attempt *attempt, const DriverQuestion *question, Answer answer);

/* A question may have been about its call, which so cannot be said to have gone unasked. */
void attempt_suspect_question(Attempt *attempt, Answer answer);

/* Whether the person rejected its call, and the model has not been told. */
gboolean attempt_is_rejected_unheard(const Attempt *attempt);

/* A guard of the harness's threw its call away, so that no result will come. */
void attempt_drop(Attempt *attempt);

/* Whether its call has returned, and left a subagent at work. */
gboolean attempt_in_background(const Attempt *attempt);

/* Whether there is nothing more to wait for. */
gboolean attempt_is_over(Attempt *attempt);

/* `completed` says that the harness has no question left to ask. */
void attempt_close(Attempt *attempt, gboolean completed);
