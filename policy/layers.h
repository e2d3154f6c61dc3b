/* The user's settings files, found and laid over one another as a profile's `configs` say. */
#pragma once

#include "policy/search.h"
#include "profile/config_format.h"

/* By the end of its name. A file that a variable names may have any, and is then JSON. */
ConfigFormat layers_format_of(const char *path);
/* NULL if the text is broken. */
cJSON *layers_parse(const char *text, ConfigFormat format);

/* Reads JSON (comments allowed), TOML or a .env file from `source`, which is the text itself or a
 * file's path. NULL if there is no such file, or it is broken. */
cJSON *layers_read(const char *source);

/* Lays the files of one layer over `config`. */
void layers_add_files(cJSON *config, const ConfigLayer *layer, const Search *search,
                      const cJSON *values);
/* The same for what layers_read makes of `source`, which may be NULL. */
void layers_add(cJSON *config, const char *source);
