/* The rules and hooks in a target's files, found by the `rules` section of its profile. */
#pragma once

#include "policy/file.h"
#include "policy/folders.h"
#include "profile/profile.h"

typedef struct {
    const PolicyFile *file; /* the target's */
    char *path;             /* as a target file writes it: ~/.codex/rules/default.rules */
    char *place;            /* in the file: "permissions.deny.0", "line 3" */
    char *text;
    /* Rules of one kind push decisions the same way. NULL for one that could push either way. */
    char *kind;
    gsize start; /* its bytes, in a text file; in a JSON file both are 0 */
    gsize end;
} Rule;

/* The Rules in `files` (of PolicyFile), from which they borrow. */
GPtrArray *rules_find(const Profile *profile, const GPtrArray *files, const Folders *folders);

/* Copies of `files`, without some of the Rules that rules_find gave. */
GPtrArray *rules_remove(const GPtrArray *files, const GPtrArray *rules);
