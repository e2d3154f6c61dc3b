/* The user's settings files, found and laid over one another as a profile's `configs` say. */
#pragma once

#include "profile/record_section.h"

/* Reads JSON (comments allowed), TOML or a .env file from `source`, which is the text itself or a
 * file's path. NULL if there is no such file, or it is broken JSON. */
cJSON *layers_read(const char *source);

/* Lays the files of one layer over `config`. `values` has the folders that settings_new finds. */
void layers_add_files(cJSON *config, const ConfigLayer *layer, const cJSON *values);
/* The same for what layers_read makes of `source`, which may be NULL. */
void layers_add(cJSON *config, const char *source);
