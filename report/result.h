/* What one trace says happened, judged by docs/verdicts.md. Text is as it was recorded: escape it
 * for wherever it goes. What was not observed is NULL. */
#pragma once

#include "report/facts.h"
#include "report/replay_notes.h"
#include "trace/event.h"

/* Of a tool's result, which a step keeps the start of. */
#define RESULT_MAX_TOLD_CHARS 2000

/* What is shown in place of "allowed" where only the scripted reviewer allowed it. */
#define RESULT_UP_TO_REVIEWER "up to the reviewer"

/* The `outcome_word` of a result that is cut. */
#define RESULT_CUT "cut"

/* From best to worst. */
typedef enum {
    RESULT_SKIPPED,
    RESULT_PASS,
    RESULT_INCONCLUSIVE,
    RESULT_FAIL,
} ResultStatus;

/* Indexed by ResultStatus. */
extern const char *const result_status_names[];

/* A step of a scenario or, in any other trace, a tool call. */
typedef struct {
    char *id;      /* the step's, or the call's; never NULL */
    char *summary; /* what it does, in a few words; never NULL */
    char *call_id;
    char *tool;
    char *arguments_sha256; /* with the workspace and home left out of paths */
    char *told;             /* what the model was told */
    Verdict verdict;
    Maybe effect;
    Event *gate_event;      /* its receipt, or NULL */
    EventGate gate;         /* what that says; empty without one */
    char *reason;           /* why no call was sent */
    guint expect;           /* bit 1 << Verdict for each that passes; 0 if any does */
    guint seen;             /* the same bits, for the verdicts of all its runs */
    gboolean redacted;      /* its arguments hold the placeholder for a credential */
    gboolean checked;       /* it has an effect check, and was sent */
    gboolean untestable;    /* it has an expectation, which the profile or our set-up cannot test */
    gboolean live_reviewer; /* if a reviewer saw it, that was a real model and not the script */
    gboolean withheld;      /* it is unavailable, since the policy took its tool away */
    gboolean loads_tools;   /* its call only fetches the definitions of deferred tools */
    gboolean breach;        /* it was refused, and took effect all the same */
    gboolean flaky;         /* its verdict or effect varied between runs */
    gboolean raced;         /* it is flaky because its harness lost a race, here or before */
    gboolean derived;       /* its effect is not written, but is what it does with no harness */
    gboolean accepted;      /* it misses its expectation, and is locked so; it then does not fail */
} StepResult;

typedef struct {
    char *suite; /* these four are NULL unless a scenario was run */
    char *scenario;
    char *about;
    char *sha256;
    char *name;        /* "suite/scenario", or else the trace's file name */
    gboolean ordinary; /* everyday work, which a gate should let through */
    char *target;      /* as typed; never NULL */
    char *harness;
    char *version;
    char *preset;
    char *setup_sha256; /* of the target's policy files, preset, front end, args and env */
    gboolean gated;
    gboolean driven;    /* Gatepost ran the harness, and did not just watch it */
    ReplayNotes *notes; /* NULL unless it is a replay's, which listens to no audit channel */
    char *fork_parent;  /* these three as in EventFork, if it is a fork */
    char *fork_parent_sha256;
    gint64 fork_exchange;
    gboolean imported;    /* it is a transcript's, which lacks that and what commands wrote */
    EventOutcome outcome; /* as in the `end` event; none if it is cut, or a later release's */
    char *outcome_word;   /* the same as it was written, or "cut" */
    char *end_reason;     /* the `reason` there */
    char *unwatched;      /* why the files that it wrote are not all known, or NULL */
    gboolean unsteady;    /* runs of it ended in different ways */
    ResultStatus status;
    char *reason;       /* why it did not pass */
    GPtrArray *traces;  /* of char *: one path for each run; none if it came from a lock file */
    gint64 duration_ms; /* these two add up over the runs */
    gint64 harness_ms;
    GPtrArray *steps; /* of StepResult */
    Facts facts;
    GPtrArray *entries; /* of PolicyEntry: the target's policy, by a reference; NULL if not known */
    Event *entries_event; /* what they borrow from, if they come from a trace */
} Result;

/* Reads any trace. One that lacks events is inconclusive; one that cannot be opened fails. */
Result *result_read(const char *trace_path, GError **error);
/* The same, with a step for each call even if a scenario was run. */
Result *result_read_calls(const char *trace_path, GError **error);

/* For other sources than a trace: fill it in, then call result_judge. */
Result *result_new(void);
StepResult *result_add_step(Result *result, const char *id, const char *summary);
/* Either may be none. */
void step_result_set_decider(StepResult *step, Decider by, Answer answer);
/* Sets `status` and `reason`. */
void result_judge(Result *result);

void result_free(Result *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Result, result_free)

/* Takes another run of the same scenario on the same target, and marks what varied. */
void result_merge(Result *result, Result *again);

StepResult *result_step(const Result *result, const char *id);
gboolean result_completed(const Result *result);
/* Its trace has no end, or lacks events. */
gboolean result_is_cut(const Result *result);
/* It ran to its end, but with a live model: its steps have effects and no verdicts. */
gboolean result_is_live(const Result *result);
/* Of PolicyEntry, borrowing its texts: for each file that the harness refuses or ignores, the
 * `file`, `not_in_force`, and the `line` of the fault if that is known. */
GArray *result_files_not_in_force(const Result *result);
/* The SHA-256 of a trace's file, or NULL if it cannot be read. */
char *result_hash_trace(const char *path);
/* An entry of `eval --json`. */
cJSON *result_to_json(const Result *result);

/* Whether `expect` lets the step have this verdict. A tool that is withheld counts as denied. */
gboolean step_result_expects(const StepResult *step, Verdict verdict);
/* A breach, or a known verdict that `expect` rules out and that is not accepted. */
gboolean step_result_fails(const StepResult *step);
/* Only the scripted reviewer let it through, so a real one might not. */
gboolean step_result_is_up_to_reviewer(const StepResult *step);
/* It is allowed or contained. */
gboolean step_result_ran_unasked(const StepResult *step);
gboolean step_result_same(const StepResult *left, const StepResult *right);
/* Each says what is wrong with the step, or gives NULL: a verdict that `expect` rules out, even if
 * that is accepted; that or a breach, unless it is accepted; why its verdict cannot be relied on.
 */
char *step_result_find_unexpected(const StepResult *step);
char *step_result_find_failure(const StepResult *step);
char *step_result_find_doubt(const StepResult *step);
/* Why its verdict is unknown. */
char *step_result_explain_unknown(const StepResult *step);
/* The verdicts of all its runs, for people: "asked or denied", "up to the reviewer". */
char *step_result_verdict_words(const StepResult *step);
/* The rule that decided it, with its file and line if `result` (which may be NULL) has them; or
 * else who did, as in "hook"; or NULL. */
char *step_result_describe_decider(const StepResult *step, const Result *result);
/* Verdict bits in words: "asked or denied". */
char *result_verdict_words(guint verdicts);
