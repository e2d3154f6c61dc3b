/* A profile's `rules`: what is in a user's policy files. */
#pragma once

#include "base/arena.h"
#include "base/schema.h"
#include "profile/config_format.h"

/* The keys that lead to a value in a file. Each is a name, a list's position, `a|b` for either,
 * or `*` for any. */
typedef const char *const *KeyPath;

typedef enum {
    RULE_IS_UNSAID,
    RULE_IS_DENY,
    RULE_IS_ASK,
    RULE_IS_ALLOW,
    RULE_IS_HOOK,
    RULE_IS_PLUGIN,
} RuleKind;

/* How to have the harness list the rules that a file computes. */
typedef struct {
    GStrv functions;     /* those that make rules */
    const char *wrapper; /* stands for each use of {{function}}, on {{line}} */
    const char *before;  /* these two go round the file */
    const char *after;
    GStrv args;        /* the harness's; {{file}} is the file */
    const char *match; /* its group is a JSON string, with "LINE RULE" on each line */
} RuleListing;

/* What is known of some policy files. Of a value, the first source that fits it counts. */
typedef struct {
    const char *files;    /* a pattern for their paths, as in the sandbox, or for "$VARIABLE" */
    ConfigFormat format;  /* CONFIG_NONE if it is not said here */
    GPtrArray *ignore;    /* of KeyPath: settings with no bearing on the gate */
    GPtrArray *sets;      /* of KeyPath: lists whose order means nothing */
    const char *deciding; /* a pattern for the places of settings that decide single calls */
    const char *folders;  /* a pattern for "PLACE = VALUE", whose group is a folder that is named */
    KeyPath exists;       /* objects that count even if they hold no entry */

    /* Where the rules are: at most one of these. With none, `is` is said of the whole file. */
    KeyPath list;
    KeyPath members;
    KeyPath last_match; /* {TOOL: {PATTERN: DECISION}}, of which the last that fits a call wins */
    const char *match;  /* in other text: a pattern for one whole rule */

    GStrv arguments;       /* the keys to show first; in a call, its positional arguments */
    const cJSON *defaults; /* the values of keys that a rule leaves out, or NULL */
    GPtrArray *when;       /* of NamedText: a pattern for each of a rule's keys; "" is the rule */
    RuleKind is;
    const char *label; /* the key that names a rule, if that is an object */

    gboolean certain;   /* adding a deny or ask, or removing an allow, cannot loosen */
    const char *unless; /* but it can, if "FILE CANONICAL" of any entry matches this */
    GStrv order;        /* NULL if order means nothing; else the keys that keep two rules apart */
    const char *side;   /* rules of one side may change places */

    /* For `explain`. */
    gboolean explained;
    const char *kind;           /* a pattern whose first group tells apart kinds of rule */
    gboolean alone;             /* each can both allow and refuse, as a hook can */
    const RuleListing *listing; /* for a file that computes its rules; may be NULL */
} RuleSource;

extern const Schema rule_source_schema;
ItemReader rule_source_read;

/* How `path`, which may be NULL, stands to the keys of a value (of char *). */
gboolean key_path_is(KeyPath path, const GPtrArray *keys);
gboolean key_path_is_below(KeyPath path, const GPtrArray *keys);
