/* Finds out how the user has set a harness up, by the `configs` and `values` of its profile. */
#pragma once

#include "base/json.h"

/* The position in `argv` of the last value of `option`, which is the option's own position if it is
 * written --option=value or has no value. 0 if the option is not given. */
int settings_find_option(char *const *argv, const char *option, const char **value);

/* Reads JSON (comments allowed) or TOML (which a .env file is near enough to) from `source`, which
 * is the text itself or a file's path. NULL if there is no such file, or it is broken JSON. */
cJSON *settings_read(const char *source);

/* An object of texts: `home`, `workspace`, `workspace_dashed`, and each of the section's `values`,
 * empty where nothing is set. */
cJSON *settings_collect(const cJSON *section, char *const *argv, const char *workspace);

/* Whether every pattern in the entry's `when` fits its value, and none in its `unless`. A name is
 * looked up in `first`, which may be NULL, and then in `values`. */
gboolean settings_allow(const cJSON *entry, const cJSON *first, const cJSON *values);

/* The member `name` of `object` or, if there is none, the value at that dotted path. */
const cJSON *settings_lookup(const cJSON *object, const char *name);
