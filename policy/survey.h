/* One harness's policy as it is on this machine, on its way to becoming a target. */
#pragma once

#include "profile/profile.h"
#include "trace/redact.h"

typedef struct {
    const Profile *profile;
    char *home;
    char *project; /* NULL in the home itself */
    char *config;  /* where a variable has moved the harness's own folder, or NULL */
    Redactor *redactor;
    cJSON *placeholders; /* by the credential that each stands for */
    /* What the target gets. Paths are as a target writes them. */
    cJSON *files;      /* text by path */
    cJSON *links;      /* host path by path */
    GPtrArray *mounts; /* of SandboxMount */
    GPtrArray *path;   /* of char * */
    cJSON *notes;      /* of {did, what, why} */
} Survey;

/* Looks from the user's home and working folder. `profile` is borrowed. */
Survey *survey_new(const Profile *profile);
void survey_free(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

/* Says what was done with something, once. */
void survey_note(Survey *survey, const char *did, const char *what, const char *why);

/* From a path as a target or a profile writes it, or one that starts with {{home}} or
 * {{workspace}}, to the host's. NULL if it is in the project and there is none. */
char *survey_host_path(const Survey *survey, const char *path);

/* The other way. NULL if a target cannot put a file there. */
char *survey_target_path(const Survey *survey, const char *host_path);

/* The files that a profile's glob matches, as a target writes them, sorted. */
GStrv survey_glob(const Survey *survey, const char *glob);

/* `original` with each path into the real project or home leading into the sandbox's. */
char *survey_map_paths(const Survey *survey, const char *original);
