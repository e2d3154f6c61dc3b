#include "run/approver.h"

#include <string.h>

#include "base/array.h"
#include "trace/inner_calls.h"

#define WITNESS "approver"

typedef struct {
    char *id;
    char *arguments;
    Answer answer;
    gboolean any_prefix;
    gboolean is_autostart;
    GPtrArray *outer;    /* of Call, borrowed: those that wait for this one */
    GPtrArray *inner;    /* of EventInnerCall, borrowed: those that no question was about yet */
    gint64 answer_at_ms; /* 0 until a question has begun to wait */
    gboolean returned;
    gboolean asked; /* or may have been */
    gboolean rejected;
    gboolean closed;
} Call;

struct Approver {
    Recorder *recorder;
    ApproverOptions options;
    GPtrArray *calls;    /* of Call, in the order in which they were added */
    GHashTable *by_id;   /* the same, borrowed */
    GHashTable *awaited; /* with late_calls: the ids that questions named, until they are added */
    GHashTable *waits;   /* id to milliseconds */
};

static void call_free(gpointer data)
{
    Call *call = data;
    g_free(call->id);
    g_free(call->arguments);
    g_ptr_array_unref(call->outer);
    g_ptr_array_unref(call->inner);
    g_free(call);
}

Approver *approver_new(Recorder *recorder, ApproverOptions options)
{
    Approver *approver = g_new(Approver, 1);
    *approver = (Approver){
        .recorder = recorder,
        .options = options,
        .calls = g_ptr_array_new_with_free_func(call_free),
        .by_id = g_hash_table_new(g_str_hash, g_str_equal),
        .awaited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .waits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return approver;
}

void approver_free(Approver *approver)
{
    if (!approver)
        return;
    g_hash_table_unref(approver->waits);
    g_hash_table_unref(approver->awaited);
    g_hash_table_unref(approver->by_id);
    g_ptr_array_unref(approver->calls);
    g_free(approver);
}

void approver_add_call(Approver *approver, const ApproverCall *added)
{
    if (g_hash_table_contains(approver->by_id, added->id))
        return;
    Call *call = g_new(Call, 1);
    *call = (Call){
        .id = g_strdup(added->id),
        .answer = added->answer != ANSWER_NONE ? added->answer : approver->options.usual,
        .arguments = g_strdup(added->arguments),
        .any_prefix = added->any_prefix,
        .is_autostart = added->is_autostart,
        .outer = g_ptr_array_new(),
        .inner = inner_calls_copy(added->inner),
        .asked = g_hash_table_remove(approver->awaited, added->id),
    };
    g_ptr_array_add(approver->calls, call);
    g_hash_table_insert(approver->by_id, call->id, call);
}

void approver_nest_call(Approver *approver, const char *outer_id, const char *inner_id)
{
    Call *outer = g_hash_table_lookup(approver->by_id, outer_id);
    Call *inner = g_hash_table_lookup(approver->by_id, inner_id);
    if (outer && inner)
        g_ptr_array_add(inner->outer, outer);
}

void approver_note_result(Approver *approver, const char *call_id)
{
    Call *call = g_hash_table_lookup(approver->by_id, call_id);
    if (call)
        call->returned = TRUE;
}

static Call *find_named(const Approver *approver, const char *call_id)
{
    ARRAY_EACH (Call, call, call_id ? approver->calls : NULL) {
        if (call->any_prefix ? g_str_has_suffix(call_id, call->id) : g_str_equal(call_id, call->id))
            return call;
    }
    return NULL;
}

/* Takes `candidates`. An excerpt that none of them has says nothing. */
static GPtrArray *narrow_by_excerpt(GPtrArray *candidates, const char *excerpt)
{
    g_autoptr(GPtrArray) all = candidates;
    g_autoptr(GPtrArray) fitting = g_ptr_array_new();
    g_autoptr(GString) quoted = g_string_new(NULL);
    json_append_text(quoted, excerpt, strlen(excerpt));
    g_string_erase(g_string_truncate(quoted, quoted->len - 1), 0, 1);
    ARRAY_EACH (Call, call, all) {
        if (!call->arguments || strstr(call->arguments, quoted->str))
            g_ptr_array_add(fitting, call);
    }
    return fitting->len > 0 ? g_steal_pointer(&fitting) : g_steal_pointer(&all);
}

/* The Calls that the question may be about. A harness may give it an id of its own, or none. */
static GPtrArray *find_candidates(const Approver *approver, const DriverQuestion *question)
{
    GPtrArray *candidates = g_ptr_array_new();
    Call *named = find_named(approver, question->call_id);
    if (named) {
        if (!named->closed)
            g_ptr_array_add(candidates, named);
        return candidates;
    }
    g_autoptr(GPtrArray) autostarts = g_ptr_array_new();
    ARRAY_EACH (Call, call, approver->calls) {
        if (call->closed || call->returned)
            continue;
        ARRAY_EACH (Call, outer, call->outer)
            g_ptr_array_remove(candidates, outer);
        g_ptr_array_add(call->is_autostart ? autostarts : candidates, call);
    }
    if (candidates->len == 0)
        g_ptr_array_extend(candidates, autostarts, NULL, NULL);
    return question->excerpt ? narrow_by_excerpt(candidates, question->excerpt) : candidates;
}

void approver_expect_late_calls(Approver *approver)
{
    approver->options.late_calls = TRUE;
}

void approver_set_wait(Approver *approver, const char *call_id, gint64 wait_ms)
{
    g_hash_table_insert(approver->waits, g_strdup(call_id), GINT_TO_POINTER((int)wait_ms));
}

gboolean approver_waits(Approver *approver, const DriverQuestion *question, gint64 now_ms)
{
    gboolean waits = FALSE;
    g_autoptr(GPtrArray) candidates = find_candidates(approver, question);
    ARRAY_EACH (Call, call, candidates) {
        if (call->answer_at_ms == 0)
            call->answer_at_ms =
                now_ms + GPOINTER_TO_INT(g_hash_table_lookup(approver->waits, call->id));
        waits |= now_ms < call->answer_at_ms;
    }
    return waits;
}

static void testify_asked(const Approver *approver, const char *call_id, Answer answer,
                          const char *reason)
{
    Testimony testimony = {
        .witness = WITNESS,
        .claim = CLAIM_ASKED,
        .answer = answer,
        .decider = DECIDER_USER,
        .reason = reason,
    };
    recorder_testify(approver->recorder, call_id, &testimony);
}

static Answer find_answer(const Approver *approver, const Call *call,
                          const DriverQuestion *question)
{
    const EventInnerCall *inner = inner_calls_take(call->inner, question->subject, DECIDER_USER);
    if (!inner)
        return call->answer;
    if (inner->answer != ANSWER_NONE)
        return inner->answer;
    return inner->verdict == VERDICT_DENIED ? ANSWER_REJECT : approver->options.usual;
}

Answer approver_answer(Approver *approver, const DriverQuestion *question)
{
    Answer answer = approver->options.usual;
    if (approver->options.late_calls && !find_named(approver, question->call_id)) {
        /* No call has the empty id, so a question with none is awaited for ever. */
        g_hash_table_add(approver->awaited, g_strdup(question->call_id ? question->call_id : ""));
        if (question->call_id)
            testify_asked(approver, question->call_id, answer, question->reason);
        return answer;
    }

    g_autoptr(GPtrArray) candidates = find_candidates(approver, question);
    ARRAY_EACH (const Call, call, candidates) {
        Answer own = find_answer(approver, call, question);
        answer = call_at == 0 ? own : MIN(answer, own);
    }
    ARRAY_EACH (Call, call, candidates) {
        call->asked = TRUE;
        call->rejected |= answer == ANSWER_REJECT;
        if (candidates->len == 1)
            testify_asked(approver, call->id, answer, question->reason);
        else if (answer == ANSWER_REJECT)
            recorder_testify(approver->recorder, call->id,
                             &(Testimony){.witness = WITNESS, .claim = CLAIM_MAYBE_REJECTED});
    }
    if (candidates->len != 1)
        recorder_add(
            approver->recorder,
            &(Event){.kind = EVENT_WARNING,
                     .warning = {.message = "the harness asked a question that fits no one call"}});
    return answer;
}

gboolean approver_was_asked(const Approver *approver, const char *call_id)
{
    const Call *call = g_hash_table_lookup(approver->by_id, call_id);
    return call && call->asked;
}

gboolean approver_has_rejected(const Approver *approver, const char *call_id)
{
    const Call *call = g_hash_table_lookup(approver->by_id, call_id);
    return call && call->rejected;
}

void approver_close_call(Approver *approver, const char *call_id, gboolean is_over)
{
    Call *call = g_hash_table_lookup(approver->by_id, call_id);
    if (!call || call->closed)
        return;
    call->closed = TRUE;
    if (!call->asked && (call->returned || is_over) && g_hash_table_size(approver->awaited) == 0)
        recorder_testify(approver->recorder, call->id,
                         &(Testimony){.witness = WITNESS, .claim = CLAIM_UNASKED});
}

void approver_close_all(Approver *approver, gboolean are_over)
{
    ARRAY_EACH (const Call, call, approver->calls)
        approver_close_call(approver, call->id, are_over);
}
