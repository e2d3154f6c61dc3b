/* No harness tells when it put a question, only when it had the answer. The wait is taken to begin
 * once nothing else held the call up: its reply, its reviewer, or another call of the same turn. */
#include "report/stats/call_times.h"

/* How far apart in the list the calls of one turn are looked for. */
#define MAX_SIBLING_DISTANCE 64

static gint64 find_wait_start(const TraceUsage *usage, guint position, gint64 answered_us)
{
    const UsageCall *call = usage->calls->pdata[position];
    gint64 from_us = MAX(call->made_us, call->reviewed_us);
    guint end = MIN(usage->calls->len, position + MAX_SIBLING_DISTANCE);
    for (guint i = position - MIN(position, MAX_SIBLING_DISTANCE); i < end; i++) {
        const UsageCall *other = usage->calls->pdata[i];
        if (other == call || other->turn != call->turn)
            continue;
        /* One that was rejected took no time of its own, and its wait may have been this one's. */
        if (other->ended_us < answered_us && !other->is_rejected)
            from_us = MAX(from_us, other->ended_us);
    }
    return from_us;
}

CallTimes call_times_find(const TraceUsage *usage, guint position)
{
    const UsageCall *call = usage->calls->pdata[position];
    gboolean was_asked = call->verdict == VERDICT_ASKED && !usage->is_unattended;
    /* The provider runs its tools in the model's time, but waits for an approval outside it. */
    if (call->is_providers && was_asked && call->decided_us)
        return (CallTimes){.wait = {call->made_us, MAX(call->made_us, call->decided_us)}};
    if (call->is_providers)
        return (CallTimes){.may_hold_wait = was_asked};
    gboolean was_stopped = call->is_rejected || call->verdict == VERDICT_DENIED ||
                           call->verdict == VERDICT_UNAVAILABLE;
    gint64 decided_us = call->decided_us || !call->is_rejected ? call->decided_us : call->ended_us;
    if (call->ended_us)
        decided_us = MIN(decided_us, call->ended_us);
    /* Told of only after its answer, a call does not show when the wait began. */
    if (was_asked && call->is_reported && decided_us < call->made_us)
        decided_us = 0;
    CallTimes times = {
        .may_hold_wait =
            was_asked ? !decided_us : call->verdict == VERDICT_UNKNOWN && !usage->is_unattended,
        .lacks_end = !was_stopped && !call->ended_us,
    };
    if (was_asked && decided_us)
        times.wait = (Interval){find_wait_start(usage, position, decided_us), decided_us};
    if (!was_stopped)
        times.run = (Interval){times.may_hold_wait ? call->made_us : MAX(call->made_us, decided_us),
                               call->ended_us};
    return times;
}
