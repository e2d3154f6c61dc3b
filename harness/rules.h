/* The rules and hooks in a target's files, found by the `rules` section of its profile. */
#pragma once

#include "harness/target.h"

extern const Schema rules_schema;

typedef struct {
    const TargetFile *file; /* the target's */
    char *path;             /* as a target file writes it: ~/.codex/rules/default.rules */
    char *place;            /* in the file: "permissions.deny.0", "line 3" */
    char *text;
    /* Rules of one kind push decisions the same way. NULL for one that could push either way. */
    char *kind;
    gsize start; /* its bytes, in a text file; in a JSON file both are 0 */
    gsize end;
} Rule;

/* Of Rule. They borrow from the target. */
GPtrArray *rules_find(const Target *target);

/* The target's files, as TargetFile, without some of the Rules that rules_find gave. */
GPtrArray *rules_remove(const Target *target, const GPtrArray *rules);
