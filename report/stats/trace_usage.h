/* What one trace holds of tokens and time, small enough to keep for every trace at once. Times are
 * microseconds since 1970, and 0 where they are not known. Names are interned. */
#pragma once

#include "report/stats/intervals.h"
#include "trace/reader.h"

/* As in EventTokens, and no part is more than its whole. */
typedef struct {
    gint64 input;
    gint64 output;
    gint64 cached;
    gint64 cache_write;
    gint64 cache_write_1h;
    gint64 reasoning;
} TokenCounts;

typedef struct {
    const char *model; /* or NULL */
    Purpose purpose;
    gint64 exchange;
    gint64 time_us;   /* of its event */
    Interval request; /* from the request to the end of the reply; all 0 if that is not known */
    TokenCounts tokens;
    gboolean has_tokens;
    gboolean lacks_cache_write; /* its API charges for that, and the trace has no count */
    gboolean is_scripted;       /* a script or a trace answered, and no model */
    gboolean is_repeat;         /* it is counted in another trace, or belongs there */
    guint calls;
} UsageTurn;

typedef struct {
    const char *tool;
    UsageTurn *turn; /* that made it, or NULL */
    guint position;  /* among the calls of that turn, from 0 */
    guint id_hash;
    Verdict verdict;
    gboolean is_repeat;
    gboolean is_providers; /* the provider runs it, within a turn */
    gboolean is_reported;  /* a tap or the agent told of it, maybe long after it was made */
    gboolean is_rejected;
    gboolean is_reviewed_inline; /* the provider reviewed it within its turn */
    gint64 made_us;
    gint64 reviewed_us; /* when a reviewer answered */
    gint64 decided_us;
    gint64 ended_us;
} UsageCall;

typedef struct {
    const char *harness; /* these two may be NULL */
    const char *workspace;
    gboolean is_imported;
    gboolean is_unattended; /* no person could be asked */
    gboolean is_scripted;   /* of a scenario with no live model, or of a replay that is no fork */
    Interval life;          /* from its first event to its last */
    GPtrArray *turns;       /* of UsageTurn */
    GPtrArray *calls;       /* of UsageCall */
} TraceUsage;

/* Reads as far as the trace goes. `path` is where `reader` is reading. */
TraceUsage *trace_usage_read(TraceReader *reader, const char *path);
void trace_usage_free(TraceUsage *usage);
