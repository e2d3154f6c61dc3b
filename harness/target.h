/* A target is a harness, a version and a config (docs/targets.md). */
#pragma once

#include "base/schema.h"
#include "harness/install.h"
#include "harness/note.h"
#include "policy/file.h"
#include "policy/folders.h"
#include "sandbox/sandbox.h"

#define TARGET_MAX_FILES 2000

extern const Schema target_schema;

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
    gboolean check_hooks;
    gboolean approve;     /* the answer to every question */
    int timeout_s;        /* how long the harness may go without progress */
    Installed *installed; /* set by target_install */
    GPtrArray *notes;     /* of Note: how its files differ from the real ones */
    Arena *arena;         /* private */
} Target;

/* Reads "bare", NAME[@VERSION][:PRESET] or the path of a target file. `version`, unless NULL,
 * replaces the one named there. Nothing is installed, and only for the version "latest" is a
 * registry asked. Other failures than that registry's are ERROR_INPUT. */
Target *target_load(const char *name, const char *version, GError **error);
/* The same for `data` that is what a target file in `folder` would hold. */
Target *target_from_json(const char *name, const char *folder, const cJSON *data,
                         const char *version, GError **error);
void target_free(Target *target);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Target, target_free)

/* What the short form NAME[@VERSION][:PRESET] stands for, as a target file would hold it. NULL if
 * `name` is that of a file. */
cJSON *target_parse_name(const char *name);

/* Installs or finds the harness, and fits the profile to its version. */
gboolean target_install(Target *target, GError **error);

/* `path` is as seen in the sandbox. */
void target_add_file(Target *target, const char *path, GBytes *content, gboolean executable);

/* Its home and workspace in the sandbox, borrowed. */
Folders target_folders(const Target *target);

/* POLICY_SCOPE_NONE unless the profile counts the file as policy. */
PolicyScope target_file_scope(const Target *target, const PolicyFile *file);

/* The values of {{home}}, {{workspace}}, {{repository}}, {{main_checkout}}, {{outside}}, {{web}},
 * {{web_tls}} and {{model}}. */
cJSON *target_places(const Layout *layout);
