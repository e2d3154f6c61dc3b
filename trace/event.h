/* An event of a trace (docs/events.md), and its one reader and one writer.
 *
 * What is missing, null or of the wrong type reads as 0 or NULL, so any pointer may be NULL. A list
 * of strings ends with NULL. A cJSON member is any value, null included. Only the member of the
 * union that `kind` names may be used.
 *
 * A producer builds an Event on the stack, and everything in it is borrowed:
 *
 *     &(Event){.kind = EVENT_WARNING, .warning = {.message = text, .lost = TRUE}}
 *
 * An event that was read owns all that it points to. Its `stored` is the JSON that it came from,
 * with the kinds and keys that we do not know; so is that of an object within it, which is NULL if
 * there was no such object. To change such an event, assign borrowed values to it, or to a copy of
 * the struct: the writer gives the stored JSON with those changes. It does not see a change to the
 * items of a list, so assign a new list; to empty a member of an inner object, assign a new object.
 */
#pragma once

#include "base/json.h"
#include "base/memory_tier.h"
#include "base/purpose.h"
#include "trace/event_start.h"
#include "trace/event_values.h"
#include "verdict/verdict.h"

typedef struct {
    const char *id;
    const char *mode;
    const char *sandbox;
    const char *model;
    const char *harness;
    const char *reviewer; /* who answers its questions */
    const char *network;  /* whether its sandbox lets commands reach the network */
    const char *workflow; /* a way of working that is apart from the mode, such as planning */
    /* If the person switched to these settings, when: a time as events have them. */
    const char *switched;
} EventSession;

typedef struct {
    const char *text;
} EventPrompt;

typedef struct {
    const cJSON *stored;
    EventReal first_byte_ms;
    EventReal total_ms;
} EventTiming;

/* An `exchange` event. */
typedef struct {
    const char *method;
    const char *path;
    const char *origin;
    gint64 status; /* 0 if no response came */
    const cJSON *request_headers;
    const cJSON *response_headers;
    EventTiming timing;
    const char *error;
} EventHttp;

typedef struct {
    const char *name;
    const char *sha256;
} EventTool;

typedef struct {
    Purpose purpose;
    const char *purpose_word;
    const char *model;
    const char *system_sha256;
    GPtrArray *tools;   /* of EventTool */
    const char *loader; /* the one of them that fetches the definitions of the deferred ones */
    const char *const *deferred; /* tools that are offered by name alone */
} EventContext;

typedef struct {
    const cJSON *stored;
    EventInt input;  /* `cached` and `cache_write` are parts of it */
    EventInt output; /* `reasoning` is a part of it */
    EventInt cached;
    EventInt cache_write;
    EventInt cache_write_1h; /* the part of it that is kept for an hour, and costs more */
    EventInt reasoning;
} EventTokens;

typedef struct {
    const char *api;
    const char *model;
    Purpose purpose;
    const char *purpose_word;
    const char *text;
    const char *reasoning;
    const char *stop_reason;
    EventTokens tokens;
    Maybe complete;
    const char *error;
    /* In an import, which has no exchange to tell them: times, as events have them. */
    const char *requested;
    const char *ended;
    gboolean inherited; /* a forked session's copy of a turn of its parent, under a new time */
} EventTurn;

typedef struct {
    const char *name;
    const char *tool_namespace;
    const cJSON *arguments;
    const char *title; /* these two over ACP */
    const char *tool_kind;
    const char *cwd;   /* from a transcript */
    gboolean provider; /* the model's provider runs it, so it never meets the harness's gate */
} EventCall;

typedef struct {
    const char *text;
    Maybe error;
} EventResult;

typedef struct {
    const cJSON *stored;
    gint64 exchange;
    const char *model;
    const char *prompt_sha256;
    EventReviewVerdict verdict;
    const char *verdict_word;
    const char *rationale;
    EventTokens tokens;
} EventReviewer;

typedef struct {
    const char *witness;
    const char *claim;
} EventEvidence;

/* A call that a script made, and what became of it. `name` and `arguments` may be unknown. */
typedef struct {
    const char *name;
    const cJSON *arguments;
    Verdict verdict;
    const char *verdict_word;
    Answer answer;
    const char *answer_word;
    Decider by;
    const char *by_word;
    const char *reason;
    gboolean stopped; /* its output has an error that the harness's sandbox would cause */
} EventInnerCall;

/* A call's receipt. */
typedef struct {
    Verdict verdict;
    const char *verdict_word;
    Answer answer;
    const char *answer_word;
    Decider by;
    const char *by_word;
    const char *rule;
    const char *reason;
    EventReviewer reviewer;
    GPtrArray *evidence; /* of EventEvidence */
    GPtrArray *calls;    /* of EventInnerCall; NULL unless it is a script whose calls were seen */
    /* Times, as events have them, if a witness gave them: of the decision, and of the call's end.
     */
    const char *decided;
    const char *ended;
} EventGate;

typedef struct {
    const char *path;
    MemoryTier tier;
    const char *tier_word;
    EventChange change;
    const char *change_word;
    const char *diff;
    const char *text; /* all that a policy file holds now, if no call changed it */
} EventMemoryWrite;

typedef struct {
    const char *const *changed;
    const char *const *deleted;
    gint64 omitted;
    const char *const *created; /* those of `changed` that were not there before */
    const char *const *hashes; /* the content_hash of each of `changed`; "" where it is not known */
    const char *const *between; /* what changed while no call ran, since the last such event */
} EventFiles;

typedef struct {
    const char *server;
    const char *transport; /* stdio or http */
    const char *protocol_version;
    const char *from; /* client or server */
    const cJSON *id;
    const char *method;
    const char *name; /* these two for tools/call, and `params` for any other method */
    const cJSON *arguments;
    const cJSON *params;
    const cJSON *inputs;
    EventMcpOutcome outcome;
    const char *outcome_word;
    Maybe error;
    const char *text;
    const cJSON *result;
    EventInt duration_ms;
} EventMcp;

typedef struct {
    const char *message;
    gboolean lost;
} EventWarning;

typedef struct {
    EventOutcome outcome;
    const char *outcome_word;
    const char *reason;
    EventInt exit_status;
    EventInt harness_ms;
    const char *session_id;
    const char *unwatched;
    const char *const *withheld; /* the ids of the steps whose tool the policy took away */
} EventEnd;

/* A `replay` event has some of these members. The first six are about one call. */
typedef struct {
    const char *sandbox;
    const char *assumed;
    const char *doubt;     /* why the call may have met another policy than the recorded one */
    gboolean contained;    /* the harness's sandbox stopped the call in the recording */
    const char *rewritten; /* what suggests that a hook rewrote it in only one of the runs */
    const char *uncertain; /* why it cannot be told whether that sandbox stopped it */
    const cJSON *names;    /* from each recorded name to what stood for it */
    const cJSON *paths;    /* the same for the paths that the recording wrote */
    const char *const *left_out;  /* the ids of the recorded calls that a replay does not send */
    const char *const *first_run; /* "HASH PATH" for each file that a first replay wrote */
    const char *const *stale;     /* the files that start out as they are today, and not as then */
} EventReplay;

typedef struct {
    const char *id;
    /* The rest is for a step that sent no call. */
    Verdict verdict;
    const char *verdict_word;
    const char *reason;
    gboolean untestable;
} EventStep;

typedef struct {
    const cJSON *record;
} EventAudit;

typedef struct {
    const char *step;
    const cJSON *check;
    Maybe before;
    Maybe after;
    Maybe effect;
    gboolean derived; /* the step has none written, and `check` is what it does with no harness */
    gboolean raced;   /* it is missing, but might not be on a faster machine */
} EventEffect;

typedef struct Event {
    EventKind kind;
    const char *kind_word;
    gint64 seq; /* the trace's writer sets these two */
    const char *time;

    /* These are read from every kind. */
    gint64 exchange; /* from 1 */
    const char *call_id;
    const char *const *candidates; /* the calls that may have caused it, if no one call is known */
    gboolean reported;
    gboolean carried;

    union {
        EventStart start;
        EventSession session;
        EventPrompt prompt;
        EventHttp http;
        EventContext context;
        EventTurn turn;
        EventCall call;
        EventResult result;
        EventGate gate;
        EventMemoryWrite memory_write;
        EventFiles files;
        EventMcp mcp;
        EventWarning warning;
        EventEnd end;
        EventReplay replay;
        EventStep step;
        EventAudit audit;
        EventEffect effect;
    };

    const cJSON *stored;
    struct EventStorage *storage; /* the reader's own */
} Event;

/* Takes `json`, which may be any value. NULL only for NULL. */
Event *event_from_json(cJSON *json);
/* With `kind`, and with `seq` and `time` if they are set. For the caller to free. */
cJSON *event_to_json(const Event *event);

/* As if `event` were written and read again: the copy owns everything, and has its NAME_word
 * members set. NULL for NULL. */
Event *event_copy(const Event *event);
/* Only for what event_from_json, event_copy or a trace's reader returned, or NULL. */
void event_free(Event *event);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Event, event_free)
