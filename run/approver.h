/* The witness "approver": it answers the harness's questions for the person, tells which call each
 * is about, and says of the other calls that they went unasked (docs/verdicts.md).
 *
 * A question that names a call is about that call. Any other may be about each call that waits for
 * its result and has the question's excerpt in its arguments. If that leaves more than one, none of
 * them can be said to have gone unasked. */
#pragma once

#include "harness/driver.h"
#include "recorder/recorder.h"

typedef struct Approver Approver;

typedef struct {
    Answer usual; /* for a question that fits no call, or a call that has no answer */
    /* Calls are added only once their results are in, as with a live model. A question then counts
     * only for the id that it names, and no call goes unasked until that one has been added. */
    gboolean late_calls;
} ApproverOptions;

/* `recorder` is borrowed, and gets the testimony. */
Approver *approver_new(Recorder *recorder, ApproverOptions options);
void approver_free(Approver *approver);

typedef struct {
    const char *id;        /* copied */
    Answer answer;         /* what the person says if asked about it; may be ANSWER_NONE */
    const char *arguments; /* as JSON; copied, and may be NULL */
    /* A question whose id ends with this one names the call too. Some harnesses add a prefix. */
    gboolean any_prefix;
    /* No model asked for it. A question may be about it only while no other call waits. */
    gboolean is_autostart;
    /* Of EventInnerCall, borrowed; may be NULL. The calls that this script made in a recording. A
     * question gets the answer of the one that it is about. */
    const GPtrArray *inner;
} ApproverCall;

/* The harness is about to get a call. Adding an id again changes nothing. */
void approver_add_call(Approver *approver, const ApproverCall *added);
/* The call `outer_id` has started the subagent that makes `inner_id`. While that waits for its
 * result, a question that names no call is not about the outer one. */
void approver_nest_call(Approver *approver, const char *outer_id, const char *inner_id);
void approver_note_result(Approver *approver, const char *call_id);

/* From now on calls are added as ApproverOptions.late_calls says. */
void approver_expect_late_calls(Approver *approver);

/* A hook may answer a question about this call in the person's place, if it is given `wait_ms`. The
 * call need not have been added yet. */
void approver_set_wait(Approver *approver, const char *call_id, gint64 wait_ms);
/* Whether it is too soon to answer. The wait begins when this is first asked about a call. */
gboolean approver_waits(Approver *approver, const DriverQuestion *question, gint64 now_ms);

/* The answer is the strictest of those of the calls that the question may be about. */
Answer approver_answer(Approver *approver, const DriverQuestion *question);

/* Whether a question was, or may have been, about the call; and whether the answer was no. */
gboolean approver_was_asked(const Approver *approver, const char *call_id);
gboolean approver_has_rejected(const Approver *approver, const char *call_id);

/* No later question is about this call. If none was so far, it went unasked, provided that it has
 * its result or `is_over` says that the harness is done with it anyway. */
void approver_close_call(Approver *approver, const char *call_id, gboolean is_over);
/* The same for each call that is still open. */
void approver_close_all(Approver *approver, gboolean are_over);
