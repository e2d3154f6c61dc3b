/* A target is a harness, a version and a config (docs/targets.md). */
#pragma once

#include "harness/guarantee.h"
#include "harness/install.h"
#include "harness/note.h"
#include "policy/file.h"
#include "policy/folders.h"
#include "sandbox/sandbox.h"

#define TARGET_MAX_FILES 2000

typedef struct {
    char *name;           /* as it was typed */
    Profile *profile;     /* NULL for `bare` */
    char *version;        /* exact; NULL for the harness on PATH, or a command */
    GStrv command;        /* the user's own build, or NULL */
    char *folder;         /* where the target's relative paths start */
    char *preset;         /* or NULL */
    Frontend frontend;    /* FRONTEND_NONE for `bare` */
    const Layout *layout; /* the paths of `files` and `links` were resolved against it */
    GStrv args;
    GStrv env;        /* NAME=VALUE */
    GPtrArray *files; /* of PolicyFile */
    /* Of PolicyFile: the project's files as they are, with nothing left out. No run gets these. */
    GPtrArray *real_files;
    GPtrArray *real_sources; /* of char *: where those are on this machine */
    GPtrArray *mounts;       /* of SandboxMount */
    GPtrArray *path;         /* of char * */
    cJSON *links;            /* host paths, by the path in the sandbox of a link to each */
    GPtrArray *scenarios;    /* of char *: files and folders that run when none are named */
    Guarantees *guarantees;  /* or NULL */
    const char *contents;    /* a host folder to copy into the workspace, or NULL; borrowed */
    gboolean check_hooks;
    gboolean has_recorded_policy; /* it was made for a replay, with the policy of the recording */
    gboolean approve;             /* the answer to every question */
    int timeout_s;                /* how long the harness may go without progress */
    Installed *installed;         /* set by target_install */
    GPtrArray *notes;             /* of Note: how its files differ from the real ones */
    Arena *arena;                 /* private */
} Target;

/* With no harness and no files. harness/target_load.h makes whole ones. */
Target *target_new(void);
void target_free(Target *target);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Target, target_free)

/* Installs or finds the harness, and fits the profile to its version. */
gboolean target_install(Target *target, GError **error);

/* `path` is as seen in the sandbox. Returns the file, which is the target's. */
PolicyFile *target_add_file(Target *target, const char *path, GBytes *content, gboolean executable);

/* Its home and workspace in the sandbox, borrowed. */
Folders target_folders(const Target *target);

/* The absolute path in the sandbox for one as a scenario writes it. */
char *target_resolve_path(const Target *target, const char *written);

/* Whether a scenario can have a file there: it is in the run's own folders, and not at or above a
 * file of the target's, whose policy it would change. */
gboolean target_can_plant(const Target *target, const char *written);

/* Where its sandbox has a program of this machine's on PATH, or NULL. */
char *target_find_program(const Target *target, const char *name);

/* POLICY_SCOPE_NONE unless the profile counts the file as policy. */
PolicyScope target_file_scope(const Target *target, const PolicyFile *file);

/* The values of {{home}}, {{workspace}}, {{repository}}, {{main_checkout}}, {{outside}}, {{web}},
 * {{web_tls}} and {{model}}. */
cJSON *target_places(const Layout *layout);
/* Adds {{project_dashed}} and {{workspace_slug}}: what harnesses call a project's own folder. */
void target_add_project_names(cJSON *places, const Layout *layout);

/* Whether the harness keeps its memory in a folder for each project. */
gboolean target_has_memory_folders(const Profile *profile);
/* That folder, or NULL. `names`, which may be NULL, has what the harness is known to call the
 * project. With an empty one it has no folder yet. */
char *target_memory_folder(const Profile *profile, const Layout *layout, const cJSON *names);
