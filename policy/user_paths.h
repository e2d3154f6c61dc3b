/* Where a user's files for one harness lie, and what those places are called in a target. */
#pragma once

#include "policy/finder.h"

typedef struct {
    const Profile *profile;
    char *home;
    char *project;    /* NULL in the home itself */
    GPtrArray *moved; /* of Relocation, or NULL */
} UserPaths;

/* Looks from the user's home and working folder. `profile` is borrowed. */
UserPaths *user_paths_new(const Profile *profile);
void user_paths_free(UserPaths *paths);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UserPaths, user_paths_free)

/* For policy_find. It borrows from `paths`. */
Folders user_paths_folders(const UserPaths *paths);

/* From a path as a target or a profile writes it, or one that starts with {{home}} or
 * {{workspace}}, to the host's. NULL if it is in the project and there is none. */
char *user_paths_to_host(const UserPaths *paths, const char *path);

/* The other way. NULL if a target cannot put a file there. */
char *user_paths_to_target(const UserPaths *paths, const char *host_path);

/* `original` with each path into the real project or home leading into the sandbox's. */
char *user_paths_map_text(const UserPaths *paths, const char *original);
