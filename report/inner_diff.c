#include "report/inner_diff.h"

#include "base/array.h"
#include "base/json_equal.h"
#include "base/text.h"
#include "trace/calls.h"
#include "trace/event_text.h"
#include "trace/inner_calls.h"
#include "verdict/decide.h"

#define MAX_SUBJECT_COLUMNS 60

typedef struct {
    Direction direction;
    GString *note;
    gboolean stops_differ; /* a sandbox seems to have stopped a call on one side only */
} Findings;

static Direction compare_calls(const EventInnerCall *from, const EventInnerCall *to)
{
    if (from->verdict == VERDICT_UNKNOWN || to->verdict == VERDICT_UNKNOWN)
        return DIRECTION_UNKNOWN;
    if (from->verdict == to->verdict)
        return from->answer == to->answer ? DIRECTION_SAME : DIRECTION_CHANGED;
    int rise = verdict_rank(to->verdict) - verdict_rank(from->verdict);
    if (rise == 0)
        return DIRECTION_CHANGED;
    return rise > 0 ? DIRECTION_STRICTER : DIRECTION_LOOSER;
}

/* A change outweighs a doubt, and one with a direction outweighs one with none. */
static Direction join_directions(Direction one, Direction other)
{
    static const Direction weakest_first[] = {DIRECTION_SAME, DIRECTION_UNKNOWN, DIRECTION_CHANGED};
    for (size_t i = 0; i < G_N_ELEMENTS(weakest_first); i++) {
        if (one == weakest_first[i] || other == weakest_first[i])
            return one == weakest_first[i] ? other : one;
    }
    return one == other ? one : DIRECTION_MIXED;
}

static void append_side(GString *note, const EventInnerCall *call)
{
    g_string_append(note, call ? verdict_names[call->verdict] : "not reported");
    if (call && call->answer != ANSWER_NONE)
        g_string_append_printf(note, " (%s)", answer_names[call->answer]);
}

/* One of the two may be NULL. A hook may have blocked that call, or the script gone another way. */
static void add_pair(Findings *findings, const EventInnerCall *from, const EventInnerCall *to)
{
    Direction direction = from && to ? compare_calls(from, to) : DIRECTION_UNKNOWN;
    findings->stops_differ |= from && to && from->stopped != to->stopped;
    if (direction == DIRECTION_SAME)
        return;
    findings->direction = join_directions(findings->direction, direction);
    const EventInnerCall *named = from && (from->name || !to) ? from : to;
    const char *subject = event_call_subject(named->arguments);
    subject = subject ? subject : named->name;
    g_autofree char *line = text_line(subject ? subject : "a call", MAX_SUBJECT_COLUMNS);
    g_string_append_printf(findings->note, "%s%s: ", findings->note->len ? "; " : "in the script, ",
                           line);
    append_side(findings->note, from);
    g_string_append(findings->note, " → ");
    append_side(findings->note, to);
}

static gboolean is_same_call(gconstpointer left, gconstpointer right)
{
    return json_equal(((const EventInnerCall *)left)->arguments,
                      ((const EventInnerCall *)right)->arguments);
}

static gboolean was_interrupted(const EventGate *gate)
{
    return trace_receipt_has_claim(gate, CLAIM_INTERRUPTED);
}

/* Calls are paired by their arguments, and the rest in their order, as they may hold names that
 * differ from run to run. Nothing is missing from a script that the person stopped. */
static void compare_lists(Findings *findings, const EventGate *from, const EventGate *to)
{
    g_autoptr(GPtrArray) before = g_ptr_array_new();
    g_autoptr(GPtrArray) after = inner_calls_copy(to->calls);
    ARRAY_EACH (EventInnerCall, call, from->calls) {
        guint at = 0;
        if (g_ptr_array_find_with_equal_func(after, call, is_same_call, &at))
            add_pair(findings, call, g_ptr_array_steal_index(after, at));
        else
            g_ptr_array_add(before, call);
    }
    guint paired = MIN(before->len, after->len);
    for (guint i = 0; i < paired; i++)
        add_pair(findings, before->pdata[i], after->pdata[i]);
    for (guint i = paired; i < before->len && !was_interrupted(to); i++)
        add_pair(findings, before->pdata[i], NULL);
    for (guint i = paired; i < after->len && !was_interrupted(from); i++)
        add_pair(findings, NULL, after->pdata[i]);
}

/* Whether one verdict could stand for all of a script's calls. */
static gboolean is_uniform(const GPtrArray *calls)
{
    ARRAY_EACH (const EventInnerCall, call, calls) {
        if (compare_calls(calls->pdata[0], call) != DIRECTION_SAME)
            return FALSE;
    }
    return TRUE;
}

Direction inner_diff_direction(const EventGate *from, const EventGate *to, Direction direction,
                               GString *note)
{
    if (!from->calls || !to->calls) {
        const EventGate *unlisted = from->calls ? to : from;
        if (is_uniform(from->calls ? from->calls : to->calls) || direction == DIRECTION_UNKNOWN ||
            (unlisted->by == DECIDER_HOOK && direction != DIRECTION_SAME))
            return direction;
        g_string_append(
            note, "the script's calls met different decisions, and one trace does not list them");
        return DIRECTION_UNKNOWN;
    }
    Findings findings = {.direction = DIRECTION_SAME, .note = note};
    compare_lists(&findings, from, to);
    if (findings.direction != DIRECTION_SAME)
        return findings.direction;
    if ((was_interrupted(from) || was_interrupted(to)) && direction != DIRECTION_UNKNOWN)
        direction = DIRECTION_SAME;
    if (direction != DIRECTION_SAME || !findings.stops_differ)
        return direction;
    g_string_append(
        note, "the harness's sandbox seems to have stopped a call of the script on one side only");
    return DIRECTION_UNKNOWN;
}
