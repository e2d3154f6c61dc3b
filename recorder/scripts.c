/* The scripts of one conversation run in turn, and a channel reports the calls of a script before
 * its result. So a call belongs to the next script of its conversation that returns, or to one that
 * has returned early and goes on. A script that is interrupted gets no such report, and there the
 * times tell. */
#include "recorder/scripts.h"

#include "base/array.h"
#include "base/pattern.h"

#define UNREPORTED                                                                                 \
    "the harness did not report the end of the script, so a call of it may be missing"
#define SHARED "several scripts ran at once, and it cannot be told which of them made a call"
#define UNDECIDED "the harness reported no decision about a call of the script"
#define SEVERAL "the person ended the turn while several calls of the script were open"

typedef struct {
    TrackedCall *call; /* borrowed */
    gboolean reported; /* the channel has told of its result */
    char *thread;
    char *name; /* while it goes on after that: what the model knows it by */
} Script;

typedef struct {
    TrackedCall *call;
    const char *inside; /* a pattern for the tools that can have made it */
    char *thread;
    gint64 time_us; /* of its first record */
    gboolean ungated;
    const Script *script; /* NULL until that is known */
} InnerCall;

struct Scripts {
    GPtrArray *scripts; /* of Script, until it is concluded */
    GPtrArray *inner;   /* of InnerCall, in the order of their first records */
};

static void script_free(gpointer data)
{
    Script *script = data;
    g_free(script->thread);
    g_free(script->name);
    g_free(script);
}

static void inner_call_free(gpointer data)
{
    InnerCall *inner = data;
    tracked_call_free(inner->call);
    g_free(inner->thread);
    g_free(inner);
}

Scripts *scripts_new(void)
{
    Scripts *scripts = g_new(Scripts, 1);
    scripts->scripts = g_ptr_array_new_with_free_func(script_free);
    scripts->inner = g_ptr_array_new_with_free_func(inner_call_free);
    return scripts;
}

void scripts_free(Scripts *scripts)
{
    g_ptr_array_unref(scripts->scripts);
    g_ptr_array_unref(scripts->inner);
    g_free(scripts);
}

static InnerCall *find_inner(const Scripts *scripts, const char *id)
{
    for (guint i = scripts->inner->len; i-- > 0;) {
        InnerCall *inner = scripts->inner->pdata[i];
        if (g_strcmp0(inner->call->id, id) == 0)
            return inner;
    }
    return NULL;
}

static InnerCall *add_inner(Scripts *scripts, const char *id)
{
    InnerCall *inner = g_new0(InnerCall, 1);
    inner->call = tracked_call_new(id ? id : "");
    g_ptr_array_add(scripts->inner, inner);
    return inner;
}

gboolean scripts_take_observation(Scripts *scripts, const Observation *observation,
                                  const Profile *profile)
{
    const ChannelRule *rule = observation->channel_rule;
    InnerCall *inner = find_inner(scripts, observation->call_id);
    if (!inner && !rule->inside)
        return FALSE;
    if (!inner) {
        inner = add_inner(scripts, observation->call_id);
        inner->inside = rule->inside;
        inner->thread = g_strdup(observation->thread);
        inner->time_us = observation->time_us;
    }
    TrackedCall *call = inner->call;
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    g_ptr_array_add(found, call);
    observation_apply(observation, found);
    if (!observation->result || call->returned)
        return TRUE;
    inner->ungated = rule->ungated;
    call->returned = TRUE;
    call->stopped = rule->stopped && pattern_match(rule->stopped, observation->result);
    call->name = g_strdup(observation->tool);
    call->arguments = json_copy(observation->arguments);
    WireResult result = {.call_id = call->id, .text = observation->result};
    tracked_call_read_result(call, profile, &result, FALSE);
    return TRUE;
}

static Script *find_script(const Scripts *scripts, const TrackedCall *call)
{
    ARRAY_EACH (Script, script, scripts->scripts) {
        if (script->call == call)
            return script;
    }
    return NULL;
}

static Script *find_or_add_script(Scripts *scripts, TrackedCall *call)
{
    Script *script = find_script(scripts, call);
    if (script)
        return script;
    script = g_new0(Script, 1);
    script->call = call;
    g_ptr_array_add(scripts->scripts, script);
    return script;
}

static gboolean could_make(const TrackedCall *call, const InnerCall *inner)
{
    return call->made && !call->by_provider && call->from_us <= inner->time_us &&
           pattern_match(inner->inside, call->name);
}

/* Of several scripts, the one that has the call written out made it. While they are in doubt, the
 * first is given the call, so that it is listed somewhere. */
static void choose_script(InnerCall *inner, const GPtrArray *candidates, gboolean must)
{
    g_autoptr(GPtrArray) quoting = g_ptr_array_new();
    ARRAY_EACH (Script, script, candidates) {
        const char *source = cJSON_GetStringValue(script->call->arguments);
        if (candidates->len == 1 || (source && tracked_call_find_quote(inner->call, source)))
            g_ptr_array_add(quoting, script);
    }
    const GPtrArray *left = quoting->len > 0 ? quoting : candidates;
    if (left->len == 0 || (left->len > 1 && !must))
        return;
    inner->script = left->pdata[0];
    ARRAY_EACH (const Script, script, left->len > 1 && !inner->ungated ? left : NULL)
        script->call->doubt = SHARED;
}

/* The Scripts that go on after their result, and `returning`, as far as they can have made it. */
static GPtrArray *list_candidates(const Scripts *scripts, const InnerCall *inner,
                                  const Script *returning)
{
    GPtrArray *candidates = g_ptr_array_new();
    ARRAY_EACH (Script, script, scripts->scripts) {
        if ((script == returning || script->name) && could_make(script->call, inner) &&
            g_strcmp0(script->thread, inner->thread) == 0)
            g_ptr_array_add(candidates, script);
    }
    return candidates;
}

void scripts_note_return(Scripts *scripts, TrackedCall *call, const Observation *observation)
{
    if (call->settled)
        return;
    Script *script = find_or_add_script(scripts, call);
    script->reported = TRUE;
    g_free(script->thread);
    script->thread = g_strdup(observation->thread);
    ARRAY_EACH (InnerCall, inner, scripts->inner) {
        if (inner->script || inner->time_us > observation->time_us)
            continue;
        g_autoptr(GPtrArray) candidates = list_candidates(scripts, inner, script);
        choose_script(inner, candidates, inner->call->returned);
    }

    const ChannelRule *rule = observation->channel_rule;
    if (rule->pauses && !script->name)
        script->name = pattern_capture(rule->pauses, observation->result);
    g_autofree char *arguments = rule->finishes ? json_print(call->arguments) : NULL;
    g_autofree char *finished = arguments ? pattern_capture(rule->finishes, arguments) : NULL;
    ARRAY_EACH (Script, other, finished ? scripts->scripts : NULL) {
        if (g_strcmp0(other->name, finished) == 0 && g_strcmp0(other->thread, script->thread) == 0)
            g_clear_pointer(&other->name, g_free);
    }
}

gboolean scripts_goes_on(const Scripts *scripts, const TrackedCall *call)
{
    const Script *script = find_script(scripts, call);
    return script && script->name;
}

/* Finds a script for each call that no report has placed, and that `concluding` can have made. */
static void place_by_time(Scripts *scripts, const TrackedCall *concluding, const GPtrArray *calls)
{
    ARRAY_EACH (InnerCall, inner, scripts->inner) {
        if (inner->script || !could_make(concluding, inner) ||
            (inner->time_us > concluding->until_us && !scripts_goes_on(scripts, concluding)))
            continue;
        g_autoptr(GPtrArray) candidates = list_candidates(scripts, inner, NULL);
        ARRAY_EACH (TrackedCall, call, calls) {
            const Script *script = find_script(scripts, call);
            if (!call->settled && !(script && script->reported) && could_make(call, inner) &&
                inner->time_us <= call->until_us)
                g_ptr_array_add(candidates, find_or_add_script(scripts, call));
        }
        if (g_ptr_array_find(candidates, find_script(scripts, concluding), NULL))
            choose_script(inner, candidates, TRUE);
    }
}

static TrackedCall *add_unnamed(Scripts *scripts, const Script *script)
{
    InnerCall *inner = add_inner(scripts, NULL);
    inner->script = script;
    return inner->call;
}

static void copy_testimony(TrackedCall *to, const TrackedCall *from, gboolean only_interruption)
{
    for (guint i = 0; i < from->testimonies->len; i++) {
        const Testimony *item = &g_array_index(from->testimonies, Testimony, i);
        if (!only_interruption || item->claim == CLAIM_INTERRUPTED)
            tracked_call_testify(to, item);
    }
}

/* What is open in an interrupted script was interrupted too. With nothing open, the script was
 * waiting for a call that is not reported. */
static void pass_interruption_on(Scripts *scripts, const Script *script)
{
    const TrackedCall *outer = script->call;
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    gboolean was_rejected = FALSE;
    ARRAY_EACH (const InnerCall, inner, scripts->inner) {
        if (inner->script == script && !inner->call->returned)
            g_ptr_array_add(open, inner->call);
        else if (inner->script == script)
            was_rejected |= tracked_call_decide(inner->call).answer == ANSWER_REJECT;
    }
    if (open->len == 0 && !was_rejected)
        g_ptr_array_add(open, add_unnamed(scripts, script));
    ARRAY_EACH (TrackedCall, call, open) {
        copy_testimony(call, outer, TRUE);
        call->held = open->len > 1 ? SEVERAL : outer->held;
    }
}

/* The words of a script's result are those of the call that failed it, which has its own verdict. A
 * call that a hook blocks, or of a tool that is not there, shows nowhere else. */
static void move_result_claim(Scripts *scripts, const Script *script)
{
    TrackedCall *outer = script->call;
    const Marker *marker = outer->marker;
    if (!marker || marker->claim == CLAIM_RAN)
        return;
    gboolean is_unreported = marker->decider == DECIDER_HOOK || marker->claim == CLAIM_UNAVAILABLE;
    gboolean has_calls = FALSE;
    ARRAY_EACH (const InnerCall, inner, scripts->inner) {
        if (inner->script != script)
            continue;
        has_calls |= !tracked_call_has_claim(inner->call, CLAIM_MALFORMED);
        is_unreported &= !inner->call->marker || inner->call->marker->claim != marker->claim ||
                         inner->call->marker->decider != marker->decider;
    }
    TrackedCall *unnamed = is_unreported ? add_unnamed(scripts, script) : NULL;
    for (guint i = 0; unnamed && i < outer->testimonies->len; i++) {
        const Testimony *item = &g_array_index(outer->testimonies, Testimony, i);
        if (item->claim == marker->claim)
            tracked_call_testify(unnamed, item);
    }
    if (has_calls || marker->claim != CLAIM_MALFORMED)
        tracked_call_drop_result_claim(outer);
}

/* The TrackedCalls of the script that met a gate. */
static GPtrArray *list_gated(const Scripts *scripts, const Script *script)
{
    GPtrArray *gated = g_ptr_array_new();
    ARRAY_EACH (const InnerCall, inner, scripts->inner) {
        TrackedCall *call = inner->call;
        gboolean was_stopped = tracked_call_has_claim(call, CLAIM_ASKED) ||
                               tracked_call_has_claim(call, CLAIM_REFUSED);
        if (inner->script != script || tracked_call_has_claim(call, CLAIM_MALFORMED) ||
            (inner->ungated && !was_stopped))
            continue;
        if (tracked_call_verdict(call) == VERDICT_UNKNOWN)
            call->doubt = UNDECIDED;
        g_ptr_array_add(gated, call);
    }
    return gated;
}

/* Among calls of one rank, a rejection or a missing tool stands out, and then a known decider. */
static int rank_strictness(Receipt receipt)
{
    if (receipt.verdict == VERDICT_UNKNOWN)
        return G_MAXINT;
    gboolean stands_out = receipt.answer == ANSWER_REJECT || receipt.verdict == VERDICT_UNAVAILABLE;
    return 3 * verdict_rank(receipt.verdict) + (stands_out ? 2 : receipt.decider != DECIDER_NONE);
}

static void adopt_strictest(const Script *script, const GPtrArray *gated)
{
    TrackedCall *outer = script->call;
    const TrackedCall *strictest = NULL;
    ARRAY_EACH (const TrackedCall, call, gated) {
        if (!strictest || rank_strictness(tracked_call_decide(call)) >
                              rank_strictness(tracked_call_decide(strictest)))
            strictest = call;
    }
    if (!strictest)
        return;
    Receipt receipt = tracked_call_decide(strictest);
    if (receipt.verdict == VERDICT_UNKNOWN) {
        outer->doubt = receipt.reason;
        return;
    }
    for (guint i = outer->testimonies->len; receipt.verdict != VERDICT_ALLOWED && i-- > 0;) {
        if (g_array_index(outer->testimonies, Testimony, i).claim != CLAIM_INTERRUPTED)
            g_array_remove_index(outer->testimonies, i);
    }
    copy_testimony(outer, strictest, FALSE);
    /* Before the decision about one of several calls, the others may have run. */
    if (gated->len == 1 && receipt.verdict != VERDICT_ALLOWED)
        outer->decided_us = strictest->decided_us;
    outer->held = NULL;
}

static Event *make_receipt(const TrackedCall *outer, const GPtrArray *gated)
{
    g_autoptr(GPtrArray) listed = g_ptr_array_new_with_free_func(g_free);
    ARRAY_EACH (const TrackedCall, call, gated) {
        Receipt receipt = tracked_call_decide(call);
        EventInnerCall item = {
            .name = call->name,
            .arguments = call->arguments,
            .verdict = receipt.verdict,
            .answer = receipt.answer,
            .by = receipt.decider,
            .reason = receipt.reason,
            .stopped = call->stopped,
        };
        g_ptr_array_add(listed, g_memdup2(&item, sizeof item));
    }
    g_autoptr(Event) receipt = tracked_call_receipt(outer);
    receipt->gate.calls = listed;
    return event_copy(receipt);
}

static void forget_script(Scripts *scripts, Script *script)
{
    for (guint i = scripts->inner->len; i-- > 0;) {
        if (((const InnerCall *)scripts->inner->pdata[i])->script == script)
            g_ptr_array_remove_index(scripts->inner, i);
    }
    g_ptr_array_remove(scripts->scripts, script);
}

/* A channel that names conversations also reports the end of each script. */
static gboolean lacks_report(const Scripts *scripts, const Script *script)
{
    ARRAY_EACH (const InnerCall, inner, script->reported ? NULL : scripts->inner) {
        if (inner->script == script && inner->thread)
            return TRUE;
    }
    return FALSE;
}

Event *scripts_conclude(Scripts *scripts, TrackedCall *call, const GPtrArray *calls)
{
    place_by_time(scripts, call, calls);
    Script *script = find_script(scripts, call);
    if (!script)
        return tracked_call_receipt(call);
    if (tracked_call_has_claim(call, CLAIM_INTERRUPTED))
        pass_interruption_on(scripts, script);
    else if (lacks_report(scripts, script))
        call->doubt = UNREPORTED;
    move_result_claim(scripts, script);
    g_autoptr(GPtrArray) gated = list_gated(scripts, script);
    adopt_strictest(script, gated);
    Event *receipt = make_receipt(call, gated);
    forget_script(scripts, script);
    return receipt;
}

gboolean scripts_have_strays(const Scripts *scripts)
{
    ARRAY_EACH (const InnerCall, inner, scripts->inner) {
        if (inner->thread && !inner->ungated)
            return TRUE;
    }
    return FALSE;
}
