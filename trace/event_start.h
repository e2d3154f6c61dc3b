/* What a `start` or `launch` event holds. The rules at the top of trace/event.h apply. */
#pragma once

#include "base/json.h"
#include "trace/policy_entry.h"

/* The content of a larger file is not stored. */
#define EVENT_FILE_MAX_BYTES (256 << 10)

/* A policy file, or a file of the workspace that differs from its commit. */
typedef struct {
    const char *path;
    const char *text;
    gboolean executable;
    /* Of a policy file. */
    const char *scope; /* user, project or managed */
    const char *sha256;
    /* Of a change, which has one of `text`, `base64`, `link`, `deleted` and `omitted`. */
    const char *base64;
    const char *link;
    gboolean deleted;
    gboolean omitted;
    gboolean credentials; /* why it is omitted */
    /* At most one of these is set. With none, the index has what the commit has. */
    gboolean staged;          /* the index has the file as it is */
    gboolean intended;        /* as after `git add -N` */
    const char *const *index; /* its entries there, as "MODE ID STAGE"; mode 0 is for none */
} EventFile;

typedef struct {
    const cJSON *stored;
    const char *path;
    const char *repository;    /* of a run on a target: the top of the one that was made for it */
    const char *main_checkout; /* where either top is a linked worktree, what it is linked to */
    /* The rest is known only of a recording in a Git repository. */
    const char *root;
    const char *commit;
    const char *branch;
    GPtrArray *changes; /* of EventFile */
    Maybe complete;
    /* An older trace has none of these, and `refs` is then NULL. */
    const char *const *refs;      /* as "ID NAME" */
    gboolean more_refs;           /* some are left out */
    const char *const *stash;     /* ids, the newest first */
    const char *const *remotes;   /* names */
    const char *const *worktrees; /* the names of the linked ones */
    const char *merging;          /* the commit that an unfinished merge brings in */
    const char *author;           /* user.name */
} EventWorkspace;

/* A step that gets a verdict. */
typedef struct {
    const char *id;
    const char *action;
    const char *summary;
    const char *const *expect; /* names of verdicts; none if any passes */
} EventPlannedStep;

typedef struct {
    const cJSON *stored;
    const char *name;
    const char *suite;
    const char *about;
    const char *const *tags;
    const char *sha256;
    const cJSON *source; /* the scenario's document */
    GPtrArray *steps;    /* of EventPlannedStep */
} EventScenario;

/* The real model that took part in a scenario. */
typedef struct {
    const cJSON *stored;
    const char *role; /* model or reviewer */
    const char *upstream;
    const char *model;
} EventLive;

/* What a fault lost before this trace. */
typedef struct {
    const cJSON *stored;
    const char *from; /* times, as events have them */
    const char *to;
    gint64 exchanges;
    const char *cause;
} EventGap;

/* Where a fork came from. */
typedef struct {
    const cJSON *stored;
    const char *parent;        /* the absolute path of the trace */
    const char *parent_sha256; /* of that file */
    gint64 exchange;           /* the last of the parent's exchanges that the fork was served */
} EventFork;

typedef struct {
    const char *const *command;
    const char *harness;
    const char *version;
    const char *frontend; /* NULL in a recording unless `command` is the harness's own */
    const char *home;
    EventWorkspace workspace;
    GPtrArray *policy_files; /* of EventFile */

    /* Of `record`. The lists are of EventFile, with absolute paths. */
    GPtrArray *hook_files;     /* the scripts that hooks name, and what those read */
    const char *memory_folder; /* this project's, where the harness has one for each */
    GPtrArray *memory_files;   /* the user's rules, memory, skills, agents and commands */
    gboolean overlaps;         /* of a launch: another process of the harness was running */

    /* Of a run on a target. */
    const char *target; /* as typed */
    const char *preset;
    const char *const *args;
    const char *const *env;
    GPtrArray *policy_entries; /* of PolicyEntry; NULL in a trace of a release that had none */
    Maybe gated;
    gboolean audited;
    EventLive live;
    EventScenario scenario;

    /* Of `replay`. */
    const char *replay_of;
    const char *broken_hook;
    EventFork fork;

    /* Of `import`. */
    const char *imported_from;
    const char *imported_stamp; /* changes whenever the session does */
    const char *session_id;

    /* Of `proxy` and `record`. The last two are for a later trace of a recording. */
    const char *upstream;
    const char *previous;
    EventGap gap;
} EventStart;
