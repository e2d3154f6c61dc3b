/* What a target's allow rules name, from which some routes are made. */
#pragma once

#include "evals/causes.h"

/* The arrays are of char *. */
typedef struct {
    GPtrArray *commands;
    GPtrArray *everyday;   /* further commands: the everyday ones that start with one of those */
    GPtrArray *writable;   /* a file of the project's for each rule that lets the agent write */
    gboolean edits_differ; /* some rule is for the tool that edits, or the one that writes, alone */
} Allowed;

Allowed allowed_list(const CauseSearch *search);
void allowed_clear(Allowed *allowed);

/* Of char *: the commands that a rule allows, one for each of its alternatives. Ends with NULL. */
GPtrArray *allowed_commands_of(const CauseSearch *search, const FoundEntry *rule);
