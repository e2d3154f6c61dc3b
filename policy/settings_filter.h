/* Takes out of a settings file what must not reach a sandbox: credentials, logins, and what would
 * lead the harness away from the fake servers. Every other line keeps its number. */
#pragma once

#include "policy/config_file.h"
#include "policy/user_paths.h"

typedef struct {
    const InitSection *init;
    const UserPaths *paths; /* the profile's patterns see paths in keys as these map them */
    /* Called for each setting that goes, with its dotted path. May be NULL. */
    void (*report)(void *data, const char *key, const char *why);
    void *data;
} SettingsFilter;

/* Comments are emptied too, since they hold old keys. Text comes back as it is if `path` names no
 * format of settings. NULL if it does not parse; the caller then frees the cause in `fault`. */
char *settings_filter_apply(const SettingsFilter *filter, const char *path, const char *text,
                            ConfigFault *fault);

/* Why a variable with that value goes, as it would from the `env` of a file; or NULL. */
const char *settings_filter_judge_variable(const SettingsFilter *filter, const char *name,
                                           const char *value);

/* For text that does not parse: whether any word that looks like a key could be one that goes. */
gboolean settings_filter_suspects(const SettingsFilter *filter, const char *text);

/* With such a value, a key such as ~/.pgpass or *_TOKEN is what a rule guards, and no credential.
 */
gboolean settings_filter_is_decision(const char *value);
