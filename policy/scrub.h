/* OLD: use sanitise_settings, and delete this file. */
#pragma once

#include "policy/sanitise.h"

typedef struct {
    const Profile *profile;
    const char *home;
    const char *project;
    cJSON *notes;
} Survey;

static inline char *scrub_settings(Survey *survey, const char *path, const char *text,
                                   GError **error)
{
    json_push_object(survey->notes);
    Folders folders = {.home = survey->home, .workspace = survey->project};
    return sanitise_settings(survey->profile, &folders, path, text);
}
