/* Where a user's files for one harness lie, and what those places are called in a target. */
#pragma once

#include "policy/checkout.h"
#include "policy/finder.h"

typedef struct {
    char *home;
    char *real_home; /* with no link in its path; NULL if that is not known */
    char *workspace; /* where the harness starts */
    Checkout checkout;
    GPtrArray *moved; /* private */
} UserPaths;

/* The user's home, working folder and checkout, and what their environment has moved. */
UserPaths *user_paths_find(const Profile *profile, GError **error);
/* The same as a search has them. */
UserPaths *user_paths_of_search(const Search *search);
/* The same places as they are given, and nothing moved. The last two may be NULL. */
UserPaths *user_paths_new(const char *home, const char *workspace, const char *top,
                          const char *main_checkout);
void user_paths_free(UserPaths *paths);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UserPaths, user_paths_free)

/* For policy_find. It borrows from `paths`. */
Folders user_paths_folders(const UserPaths *paths);
/* The top of the checkout or, outside one, the workspace. */
const char *user_paths_project(const UserPaths *paths);

/* The absolute path for one as a target writes it, or that starts as user_paths_map_text has it. */
char *user_paths_to_host(const UserPaths *paths, const char *path);

/* The other way. */
char *user_paths_to_target(const UserPaths *paths, const char *host_path);

/* A raw regular expression for `path`, as it is or with the escapes of JSON or a shell. */
char *user_paths_pattern(const char *path);

/* `original` with each path into these places starting at {{home}}, {{workspace}}, {{repository}}
 * or {{main_checkout}}. */
char *user_paths_map_text(const UserPaths *paths, const char *original);
