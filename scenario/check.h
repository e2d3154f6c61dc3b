/* The rules of the scenario format that its schema cannot state. */
#pragma once

#include "base/document.h"

gboolean check_scenario(const Document *document, GError **error);

/* Checks the keys of a value that may be given by harness. `value` may be NULL. */
gboolean check_harness_names(const Document *document, const cJSON *value, const char *const *known,
                             GError **error);
