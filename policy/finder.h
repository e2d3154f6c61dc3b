/* Finds a harness's policy files on this machine, by the `policy` globs of its profile. A `name` is
 * a path as a profile writes it (policy/folders.h), even if a variable has moved the file. */
#pragma once

#include "policy/folders.h"
#include "profile/profile.h"

/* A folder that the harness keeps elsewhere, because one of its variables is set. */
typedef struct {
    const char *name; /* the profile's: ~/.codex */
    char *path;       /* absolute */
} Relocation;

typedef struct {
    char *name;
    char *path;        /* where it is; it may be a folder, or a link that leads nowhere */
    PolicyScope scope; /* POLICY_SCOPE_NONE from policy_find_glob */
} FoundFile;

/* Of Relocation, by our own environment. */
GPtrArray *policy_relocations(const Profile *profile);
/* A name or a glob, made absolute if it is in a moved folder; else a copy. */
char *policy_move_path(const Profile *profile, const char *name);

/* Of FoundFile, in the order of the globs and then by name. Where `folders` has no workspace, the
 * project's globs match nothing. */
GPtrArray *policy_find(const Profile *profile, const Folders *folders);
/* The same for any one glob. */
GPtrArray *policy_find_glob(const Profile *profile, const Folders *folders, const char *glob);

/* Whether the glob matches the file, or a folder that holds it, with no folder moved. `path` is a
 * name or is absolute, and need not exist. */
gboolean policy_glob_matches(const PolicyGlob *glob, const Folders *folders, const char *path);
/* The scope of the first of the profile's globs that does, or POLICY_SCOPE_NONE. */
PolicyScope policy_scope(const Profile *profile, const Folders *folders, const char *path);
