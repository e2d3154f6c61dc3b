/* Puts harness releases into $XDG_CACHE_HOME/gatepost, by the `install` section of a profile. */
#pragma once

#include "profile/profile.h"

/* What a sandbox needs to run a harness. */
typedef struct {
    char *version;     /* NULL if it is not known */
    char *location;    /* on the host: the folder of a release, or else the program */
    GStrv command;     /* as seen in the sandbox */
    GPtrArray *mounts; /* of SandboxMount: the harness and its runtime */
    GPtrArray *path;   /* of char *: where the runtime is */
    GPtrArray *lacks;  /* of char *: each of its `needs` that the host lacks, and what it is for */
} Installed;

/* Installs the release unless it is there already. Atomic, and safe to run twice at once. A release
 * that was never published is ERROR_INPUT. */
Installed *install_release(const Profile *profile, const char *version, GError **error);

/* The harness on the user's PATH. It is asked for its version in a sandbox. */
Installed *install_find_on_path(const Profile *profile, GError **error);

/* A command of the user's own, whose first word is a program on PATH or a path from `folder`.
 * Later words that start with ./ or ../ and name a file there are shown in the sandbox too. */
Installed *install_command(const Profile *profile, const char *const *command, const char *folder,
                           GError **error);

void installed_free(Installed *installed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Installed, installed_free)

/* The published releases, oldest first, without pre-releases. */
GStrv install_list_releases(const Profile *profile, GError **error);

/* The last of those. The registry is asked at every call. */
char *install_find_newest(const Profile *profile, GError **error);

/* Whether the profile's registry takes `version` for one release, and not for a range or a tag. */
gboolean install_is_exact(const Profile *profile, const char *version);
