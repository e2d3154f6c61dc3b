/* How the user has set a harness up, found by the `configs`, `environment` and `values` of its
 * profile. */
#pragma once

#include "base/json.h"

typedef struct {
    /* Texts: `home`, `workspace`, `workspace_dashed`, `repository`, `main_repository`, and each of
     * the section's `values`, empty where nothing is set. */
    cJSON *values;
    /* The variables as the harness will have them, once it has read its files. */
    GStrv env;
    GHashTable *overrides; /* private */
} Settings;

/* A file's hold on a variable, which setting that variable for the command does not undo. */
typedef struct {
    const char *place; /* for messages */
    const char
        *option; /* takes JSON settings whose `env` outranks the file; NULL if nothing does */
} SettingsOverride;

/* `section` is the profile's `record`, and is borrowed. */
Settings *settings_new(const cJSON *section, char *const *argv, const char *workspace);
void settings_free(Settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)

/* NULL if no file outranks the environment for that variable. */
const SettingsOverride *settings_find_override(const Settings *settings, const char *variable);
/* Whether the harness can be given another value of it. */
gboolean settings_can_change(const Settings *settings, const char *variable);

/* The position in `argv` of the last value of `option`, which is the option's own position if it is
 * written --option=value or has no value. 0 if the option is not given. */
int settings_find_option(char *const *argv, const char *option, const char **value);

/* Whether every pattern in the entry's `when` fits its value, and none in its `unless`. A name is
 * looked up in `first`, which may be NULL, and then in `values`. */
gboolean settings_allow(const cJSON *entry, const cJSON *first, const cJSON *values);

/* The member `name` of `object` or, if there is none, the value at that dotted path. */
const cJSON *settings_lookup(const cJSON *object, const char *name);
