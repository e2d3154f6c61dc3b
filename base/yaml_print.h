/* Writes the files that document.h reads. */
#pragma once

#include "base/json.h"

/* `value` as a YAML document in block style, with text of several lines as literal blocks. Control
 * characters are escaped, so it is safe on a terminal. Free with g_free. */
char *yaml_print(const cJSON *value);
