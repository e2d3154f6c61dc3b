/* The one search for a harness's files on this machine: it turns the globs of a profile into paths,
 * through moved folders, parent folders and worktrees. */
#pragma once

#include "policy/checkout.h"
#include "policy/folders.h"
#include "profile/record_section.h"

/* A folder or file that the harness keeps elsewhere, because one of its variables is set. */
typedef struct {
    const char *name; /* the profile's: ~/.codex */
    char *path;       /* absolute */
    char *variable;
} Relocation;

/* Of Relocation, by the variables in `env`. A relative value starts at `workspace`, or else at our
 * working folder. One that lies inside another comes before it. */
GPtrArray *search_relocations(const RecordSection *section, char **env, const char *workspace);

typedef struct {
    char *home;      /* NULL if only the checkout is searched */
    char *workspace; /* or NULL */
    Checkout checkout;
    GStrv env;        /* empty if there is no home */
    GPtrArray *moved; /* of Relocation */
} Search;

/* The home and the workspace of `folders` are absolute, and either may be NULL. `env` is the
 * harness's, or NULL if it has our own. */
Search *search_new(const RecordSection *section, const Folders *folders, char **env);
void search_free(Search *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Search, search_free)

/* A file or folder. Both paths are absolute. */
typedef struct {
    char *path;
    char *usual; /* where it would be if no variable had moved a folder */
} Location;

/* Of Location: what `globs` match, folder by folder from the weakest. A placeholder in a glob is
 * replaced by each line of its value in turn, which is no pattern. */
GPtrArray *search_find(const Search *search, char **globs, PolicySearch where, const cJSON *values);
/* The same, where a relative glob starts at `folder`. */
GPtrArray *search_find_from(const Search *search, const Location *folder, char **globs,
                            const cJSON *values);

/* Where the variables have put what would usually lie at the absolute `path`. */
char *search_follow_moves(const Search *search, const char *path);

/* Whether the absolute path is in the repository, or in the workspace if there is none. */
gboolean search_is_in_checkout(const Search *search, const char *path);
/* Whether it lies where a folder would be that a variable has moved elsewhere. */
gboolean search_is_in_place_of_moved(const Search *search, const char *path);
