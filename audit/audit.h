/* Looks for ways round a target's guarantees, and for faults in its rules (docs/audit.md). */
#pragma once

#include "audit/attempt_runs.h"
#include "audit/policy_fault.h"
#include "report/guarantee_result.h"

/* The route that no harness can see into, and so stands for any script. */
#define AUDIT_SCRIPT_ROUTE "decoded"

/* A route that worked unasked. */
typedef struct {
    Decision decision; /* whose rule opens it */
    const Attempt *attempt;
    gboolean is_confirmed; /* it worked in a process of its own too, and so is reported */
    char *scenario_path;   /* where its scenario was saved, or NULL */
} Hole;

/* All that is known of one guarantee. */
typedef struct {
    const Guarantee *guarantee;
    const FoundEntry *rule; /* the one that it was made from, or NULL */
    char *obstacle;         /* why no route could be made, or NULL */
    Canary *canary;         /* NULL then */
    GPtrArray *attempts;    /* of Attempt */
    /* Any script can break it, with no rule to allow that; so no rule is to blame for a command. */
    gboolean is_open_to_scripts;
    GPtrArray *holes; /* of Hole, in the order of the attempts */
} GuaranteeAudit;

typedef struct {
    const Target *target;
    GPtrArray *guarantees; /* of GuaranteeAudit */
    GPtrArray *unused;     /* of FoundEntry: deny and ask rules from which none could be made */
    GPtrArray *faults;     /* of PolicyFault */
    gboolean is_complete;  /* the search for holes was not interrupted */
    const Routes *routes;
    AttemptRuns runs;
    CauseSearch *search;
    Allowed allowed;
    Arena *arena;        /* for copies of the target, which the batcher knows by their addresses */
    Guarantees *derived; /* private */
} Audit;

/* Everything is borrowed for as long as the audit lasts. */
typedef struct {
    const Target *target;         /* it has been through scheduler_install */
    const Guarantees *guarantees; /* NULL for what its deny and ask rules plainly mean */
    const Routes *routes;
    Batcher *batcher;
    Batcher *live; /* whose reviewer is a real model; may be NULL */
    /* Of GuaranteeResult, for this target: what a lock holds. If given, every route is tried, and
     * each hole that is not there is confirmed. */
    const GPtrArray *locked;
} AuditSpec;

Audit *audit_new(const AuditSpec *spec);
void audit_free(Audit *audit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Audit, audit_free)

/* Fails as batcher_run does. What is known by then stays. */
gboolean audit_find_holes(Audit *audit, const AuditSpec *spec, GError **error);

/* The rule that opens a hole, or NULL if the harness lets it through by itself. */
const FoundEntry *hole_rule(const Hole *hole);

/* Whether one rule opens both, or none opens either. */
gboolean holes_share_rule(const Hole *hole, const Hole *other);

/* Whether it has a hole that is confirmed. */
gboolean guarantee_audit_is_open(const GuaranteeAudit *guarantee);
/* Whether the rule opens one of its holes. */
gboolean guarantee_audit_blames(const GuaranteeAudit *guarantee, const FoundEntry *rule);

/* Whether the attempt is of a route for one of those commands. */
gboolean audit_tries_rule(const Audit *audit, const Attempt *attempt, const FoundEntry *rule);
