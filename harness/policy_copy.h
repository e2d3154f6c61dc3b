/* A copy of a user's policy for one harness that may enter a sandbox, and what was done to make it.
 * `init`, `mine` and a target's `project` all copy through this. */
#pragma once

#include "harness/note.h"
#include "policy/sanitise.h"

#define POLICY_COPY_MAX_SCRIPT_BYTES (1 << 20)

typedef struct {
    const Profile *profile;
    /* The places that the policy's own text speaks of. */
    UserPaths *user;
    /* Unless NULL, only a project's own files are copied, and these are its workspace and top on
     * this machine. `user` is then the sandbox, so the files mean the same in every checkout. */
    UserPaths *project;
    Sanitiser *sanitiser;
    /* These become the target's keys of the same names. Paths are as a target writes them. */
    cJSON *files;      /* text by path */
    cJSON *links;      /* host path by path */
    GPtrArray *mounts; /* of SandboxMount */
    GPtrArray *path;   /* of char * */
    cJSON *originals;  /* as `files`, before paths were mapped and credentials replaced */
    cJSON *real;    /* as `files`, with nothing dropped or replaced; also for a file that is left */
    cJSON *origins; /* host path by path, for each of `files` that really lies elsewhere */
    GPtrArray *notes; /* of Note */
} PolicyCopy;

/* An empty one. `profile` is borrowed, and `user` and `project` are taken. */
PolicyCopy *policy_copy_new(const Profile *profile, UserPaths *user, UserPaths *project);
void policy_copy_free(PolicyCopy *copy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PolicyCopy, policy_copy_free)

/* Adds each of `files` (of FoundFile) without what the profile drops, or notes why not. */
void policy_copy_add_found(PolicyCopy *copy, const GPtrArray *files);

/* The top of the project on this machine, or NULL. A repository that holds the home is none. */
const char *policy_copy_top(const PolicyCopy *copy);

/* Whether the file at `source` on this machine is in the project's repository for all to read. */
gboolean policy_copy_is_shared(const PolicyCopy *copy, const char *source);

/* Adds the `text` of `source` with paths that lead into the sandbox and, unless that file is
 * shared, without its credentials. */
void policy_copy_add_text(PolicyCopy *copy, const char *path, const char *source, const char *text);

/* A file's text as it may be copied: valid UTF-8, in which nothing reads as a placeholder. */
char *policy_copy_read(const char *data, gsize len);

/* Puts what `source` on this machine holds into `real`, by its hash if it is large or no text. */
void policy_copy_add_real(PolicyCopy *copy, const char *path, const char *source);

/* The value of a variable, which may be settings in JSON, as a target is to have it. NULL if it is
 * left out. */
char *policy_copy_variable(PolicyCopy *copy, const char *name, const char *value);

/* A copy is executable if it starts with #!, so a script that is not executable loses that line. */
char *policy_copy_script(const char *text, gboolean executable);

/* Shows the host's `file` where it is, and links to it from where mapped paths lead. */
void policy_copy_mount(PolicyCopy *copy, const char *file);
