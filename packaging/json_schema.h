/* A schema table as a JSON Schema (draft 7), for editors. */
#pragma once

#include "base/json.h"
#include "base/schema.h"

/* It checks keys, shapes and choices. Rules between keys are checked only when the file is loaded.
 */
cJSON *json_schema_new(const Schema *schema, const char *title);
