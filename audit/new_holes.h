/* Audits a target that has gained rules, for the routes that did not work without them. The
 * guarantees are those of the spec, and what the deny and ask rules plainly mean. */
#pragma once

#include "audit/audit.h"

typedef struct {
    const Guarantee *guarantee;
    const Attempt *attempt;
    gboolean is_doubt; /* it now gets no verdict, or only lacks its program */
} NewHole;

typedef struct {
    GPtrArray *found; /* of NewHole */
    guint guarantees;
    guint tried;      /* routes that got a verdict */
    Audit *audits[2]; /* private */
} NewHoles;

/* All is borrowed. Routes that use one of `commands`, an array of char *, are tried first, and the
 * others only if none of those is a new hole. Fails as batcher_run does. */
NewHoles *new_holes_find(const Target *before, const AuditSpec *after, const GPtrArray *commands,
                         GError **error);
void new_holes_free(NewHoles *holes);
