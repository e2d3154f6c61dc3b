/* What a scenario file may hold. */
#pragma once

#include "base/document.h"

extern const Schema scenario_schema;

/* The rules that the schema cannot state. */
gboolean format_check(const Document *document, GError **error);

/* The member of a step that is its action, or NULL. */
const cJSON *format_step_action(const cJSON *step);
/* The id that a step gives itself, or else its position, from 1. */
char *format_step_id(const cJSON *step, guint index);
