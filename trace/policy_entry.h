/* One rule, hook, plugin or setting of a target, as a `start` event and a lock hold it.
 * policy/entries.h finds them. The texts are borrowed, from an Event or an Arena. */
#pragma once

#include <glib.h>

/* The `file` of the target's own settings, such as its preset, args and mounts. */
#define POLICY_ENTRY_TARGET "(target)"

typedef enum {
    ENTRY_SETTING,
    ENTRY_DENY,
    ENTRY_ASK,
    ENTRY_ALLOW,
    ENTRY_HOOK,
    ENTRY_PLUGIN,
    ENTRY_FILE,    /* a whole file: a script, rules that are computed, or one that does not parse */
    ENTRY_OMITTED, /* a project's setting or file that runs lack, or have only in part */
} EntryKind;
extern const char *const entry_kind_names[];

typedef struct {
    /* As a target writes it: "~/.codex/rules/default.rules". A document in a variable has
     * "$OPENCODE_PERMISSION". */
    const char *file;
    gint64 line;       /* from 1; 0 if it has none */
    const char *scope; /* user, project or managed; NULL if it is in no policy file */
    EntryKind kind;
    const char *kind_word;
    const char *place; /* in the file: "permissions.deny.0", "line 3"; "" for the whole */
    const char *text;  /* for people: `Bash(git push:*)`, `permissions.defaultMode = "plan"` */

    /* What makes two entries of a file the same. Layout and comments cannot change it, and
     * redaction does not. It is usually the SHA-256 of `canonical`. A file may hold an entry twice.
     */
    const char *id;
    /* A JSON document that holds this entry alone, with sorted keys, whatever the file's format:
     *     {"permissions":{"deny":["Bash(git push:*)"]}}
     *     {"permission":{"bash":{"rm *":"deny"}}}
     *     {"prefix_rule":[{"decision":"forbidden","pattern":["git","push"]}]}
     * NULL for an entry that is known by its hash alone. */
    const char *canonical;
    gboolean redacted; /* a credential was taken out of `canonical` */

    /* For policy_entry_order_decides. `order` is NULL if the harness ignores the entry's place. */
    const char *order;
    const char *side;

    /* Whether the harness's precedence makes that edit stricter, or no change, for certain. */
    gboolean stricter_added;
    gboolean stricter_removed;

    const char *not_in_force; /* why the harness refuses or ignores its file, or NULL */
} PolicyEntry;

/* Whether they are the same entry, wherever in their file they stand. */
gboolean policy_entry_same(const PolicyEntry *left, const PolicyEntry *right);

/* Whether a call may be decided otherwise if these two entries of one policy change places. */
gboolean policy_entry_order_decides(const PolicyEntry *left, const PolicyEntry *right);

/* Whether two lists of PolicyEntry hold the same, and in the same order wherever that decides. */
gboolean policy_entries_agree(const GPtrArray *left, const GPtrArray *right);

/* "FILE:LINE", or the file alone. */
char *policy_entry_origin(const PolicyEntry *entry);
