/* A policy entry, with all that is known of it while its file is at hand. */
#pragma once

#include "policy/config_file.h"
#include "policy/file.h"
#include "profile/rules_section.h"
#include "trace/policy_entry.h"

typedef struct {
    PolicyEntry entry;        /* it holds no credential, and neither does `label` */
    const char *label;        /* a rule as its file has it; a hook's command */
    const RuleSource *source; /* NULL for a setting, or a file that is only known by its hash */
    const PolicyFile *file;

    /* Of an entry in a tree; else NULL. */
    const ConfigFile *config;
    GPtrArray *trail;  /* of cJSON: the nodes from the root down to its own */
    const char *exact; /* `entry.canonical` before redaction */
    /* Of what a source's `match` found: its bytes. Else both are 0. */
    gsize start;
    gsize end;

    const char *identity; /* what `entry.id` is made from */
} FoundEntry;

/* Whether it is neither a rule, a hook or a plugin, nor a program that makes rules. */
gboolean found_entry_is_setting(const FoundEntry *found);

/* The entries of one file, as they are being found. */
typedef struct {
    Arena *arena;
    const PolicyFile *file;
    const GPtrArray *sources; /* of RuleSource: those for this file */
    GPtrArray *found;         /* of FoundEntry */
} EntrySearch;

/* A new entry at the end of `found`, of the kind that `source`, which may be NULL, says. */
FoundEntry *entry_search_add(EntrySearch *search, const RuleSource *source);
/* Hands `text` to the arena. */
const char *entry_search_keep(EntrySearch *search, char *text);
