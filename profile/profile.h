/* A profile says, as data, how to install, start and understand one harness (docs/profiles.md). */
#pragma once

#include "base/document.h"

/* Both end with NULL. */
extern const char *const driver_names[];
extern const char *const frontend_names[];

typedef struct {
    const char *name;
    /* The checked file, with the `versions` entries that apply laid over it. Each module reads its
     * own section. */
    cJSON *data;
    Document *document; /* the file as written */
} Profile;

/* Each gives the profile for the newest version, until profile_select_version. */
Profile *profile_load_builtin(const char *name, GError **error);
Profile *profile_load_file(const char *path, GError **error);
void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

GStrv profile_builtin_names(void);

/* Replaces `data`. NULL stands for the newest version. */
void profile_select_version(Profile *profile, const char *version);

/* Fits `data` to a front end, until the next profile_select_version. Nobody can be asked under
 * `headless`, so there a harness that words a refusal as the user's has refused by its mode. */
void profile_select_frontend(Profile *profile, const char *frontend);

/* Orders versions by their numbers, as strcmp would: 2.1.9 is before 2.1.10. */
int profile_compare_versions(const char *left, const char *right);
