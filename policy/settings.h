/* How the user has set a harness up, found by the `configs`, `environment` and `values` of its
 * profile. */
#pragma once

#include "policy/search.h"

typedef struct {
    Search *search;
    /* Texts: `home`, `workspace`, `workspace_dashed`, `repository`, `main_repository`, and each of
     * the section's `values`, empty where nothing is set. */
    cJSON *values;
    /* The variables as the harness will have them, once it has read its files. */
    GStrv env;
    GHashTable *overrides; /* private: variable to EnvironmentSource */
} Settings;

/* How the harness is started. Everything is borrowed. */
typedef struct {
    char *const *argv;
    char **env; /* NULL for our own */
    /* Each is no terminal. It is among the values then, under the same name. */
    gboolean piped_input;
    gboolean piped_output;
} SettingsCommand;

/* With our own environment, input and output. */
SettingsCommand settings_own_command(char *const *argv);

/* `section` is borrowed. `folders` is as for search_new. */
Settings *settings_new_for(const RecordSection *section, const SettingsCommand *command,
                           const Folders *folders);
/* The same for a harness at a terminal, with our own environment. */
Settings *settings_new(const RecordSection *section, char *const *argv, const Folders *folders);
void settings_free(Settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)

/* The settings that outrank the environment for that variable, or NULL. */
const EnvironmentSource *settings_find_override(const Settings *settings, const char *variable);
/* Whether the harness can be given another value of it. */
gboolean settings_can_change(const Settings *settings, const char *variable);

/* The position in `argv` of the last value of `option`, which is the option's own position if it is
 * written --option=value or has no value. 0 if the option is not given. */
int settings_find_option(char *const *argv, const char *option, const char **value);

/* A name in the condition is looked up in `record`, which may be NULL, and then in `values`. */
gboolean settings_match(const RecordCondition *condition, const cJSON *record, const cJSON *values);

/* For each match of `pattern` in `text`, `as` with \1 and the like replaced by its groups. */
GStrv settings_each_match(const char *pattern, const char *as, const char *text);

/* The member `name` of `object` or, if there is none, the value at that dotted path. */
const cJSON *settings_lookup(const cJSON *object, const char *name);
