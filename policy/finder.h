/* Finds all that a harness would load, as policy, if it were started in a folder of this machine
 * with our own environment (docs/policy.md). The profile says where to look.
 *
 * A `name` says where a file must lie in a sandbox to have the precedence that it has here. It
 * starts at `~/`, at `/` or at the workspace, and a folder that a variable has moved has its usual
 * name. A file above the workspace, or in the main checkout, starts with `../`: so the sandbox must
 * have the workspace, the repository and the main checkout as far from each other as they are here.
 */
#pragma once

#include "policy/settings.h"
#include "profile/profile.h"

typedef struct {
    char *name;
    char *path;        /* where it is on this machine */
    PolicyScope scope; /* POLICY_SCOPE_NONE from policy_find_glob */
    PolicyKind kind;
    /* What must lie at `name`, which may be only a part of the file at `path`. NULL for a package,
     * with a `problem`, and from policy_find_glob. Paths and credentials are as the user has them.
     */
    GBytes *content;
    gboolean executable;
    gboolean stands_in;   /* the content is made up, since the file must exist but is no policy */
    char *problem;        /* why it is not to be copied, to follow its name in a message; or NULL */
    gboolean from_server; /* an organisation's policy, which the harness has fetched and cached */
    char *plugin;         /* the name of the folder of the plugin that it is part of, or NULL */
} FoundFile;

/* Of FoundFile, with no name twice. The workspace of `folders` is the working folder itself; where
 * there is none, nothing of a project's is found. Where it has no home, only what the checkout
 * holds is found, and no variable counts. A link that leads nowhere is passed over. */
GPtrArray *policy_find(const Profile *profile, const Folders *folders);
/* The same as if no server policy were cached. Any that is has a `problem` and no content. */
GPtrArray *policy_find_local(const Profile *profile, const Folders *folders);
/* The variables that a sandbox must set for the same policy, as NAME=VALUE. A value may hold policy
 * itself, and so credentials, or the path on this machine of what policy_find finds. */
GStrv policy_find_variables(const Profile *profile, const Folders *folders);

/* As policy_find and policy_find_variables, for a command line that `settings` has read. */
GPtrArray *policy_find_with(const Profile *profile, const Settings *settings);
GStrv policy_find_variables_with(const Profile *profile, const Settings *settings);

/* Of FoundFile: what any one glob matches, unread. */
GPtrArray *policy_find_glob(const Profile *profile, const Folders *folders, const char *glob);

/* Of Relocation. */
GPtrArray *policy_relocations(const Profile *profile);
/* A name or a glob, made absolute if it is in a moved folder; else a copy. */
char *policy_move_path(const Profile *profile, const char *name);
/* Does that to the profile's `memory`, by the variables of `search`, so that it is watched there.
 */
void policy_move_memory(Profile *profile, const Search *search);

/* Whether the glob matches the file, or a folder that holds it, with no folder moved. `path` is a
 * name or is absolute, and need not exist. */
gboolean policy_glob_matches(const PolicyGlob *glob, const Folders *folders, const char *path);
/* The first of the profile's globs that does. NULL if there is none, as for a file that is policy
 * only because a setting names it. */
const PolicyGlob *policy_glob_for(const Profile *profile, const Folders *folders, const char *path);
/* Its scope, or POLICY_SCOPE_NONE. */
PolicyScope policy_scope(const Profile *profile, const Folders *folders, const char *path);
