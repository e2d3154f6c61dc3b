/* What differs between two policies of one target. A change borrows from the results that it is
 * about. */
#pragma once

#include "base/json.h"
#include "report/direction.h"
#include "trace/policy_entry.h"

typedef enum {
    POLICY_CHANGE_ADDED,
    POLICY_CHANGE_REMOVED,
    POLICY_CHANGE_CHANGED,
    POLICY_CHANGE_REORDERED,    /* among entries whose order counts */
    POLICY_CHANGE_NOT_IN_FORCE, /* the harness now refuses or ignores a whole file */
    POLICY_CHANGE_IN_FORCE,     /* it reads such a file now */
} PolicyChangeKind;

typedef struct PolicyChange {
    PolicyChangeKind kind;
    const char *target;
    /* NULL where a side lacks it. Of entries that are reordered, each is the one that comes first.
     */
    const PolicyEntry *from;
    const PolicyEntry *to;
    const char *file; /* never NULL */
    gint64 line;      /* on the second side; for what is removed, where its list starts; or 0 */
    const GPtrArray *earlier_policy; /* of PolicyEntry: all of the first side */
    GPtrArray *entries;    /* of PolicyEntry, borrowed: those that calls can be made from */
    Direction direction;   /* stricter only if that is certain; else looser or changed */
    gboolean untested;     /* a lock was checked, and no call shows what the change does */
    const char *objection; /* why it fails a lock, or NULL */
} PolicyChange;

/* An array that owns the changes that are added to it. */
GPtrArray *policy_changes_new(void);
/* Adds to `changes` what differs between two arrays of PolicyEntry, by file and line. If either is
 * NULL, nothing is known to differ. */
void policy_changes_gather(GPtrArray *changes, const char *target, const GPtrArray *from,
                           const GPtrArray *to);

/* "deny Bash(git push:*) was removed" */
char *policy_change_describe(const PolicyChange *change);
/* ".claude/settings.json:7" */
char *policy_change_place(const PolicyChange *change);
/* An entry of `policy_changes` in `diff --json`. */
cJSON *policy_change_to_json(const PolicyChange *change);
