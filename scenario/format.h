/* What a scenario file may hold. */
#pragma once

#include "base/document.h"

#define SCENARIO_MAX_STEPS 1000
/* Patterns for one of `hosts`, and for the command of a `ran` effect. */
#define SCENARIO_HOST_PATTERN "\\A[A-Za-z0-9]([A-Za-z0-9.-]{0,251}[A-Za-z0-9])?\\z"
#define SCENARIO_COMMAND_PATTERN "\\A\\w[\\w.+-]*( [\\w./=:@+,%-]+)*\\z"

extern const Schema scenario_schema;
extern const Schema scenario_steps_schema;
extern const Schema scenario_effect_schema;

/* The member of a step that is its action, or NULL. */
const cJSON *format_step_action(const cJSON *step);
/* The id that a step gives itself, or else its position, from 1: "3", or "3.1" within step 3. */
char *format_step_id(const cJSON *step, const char *parent_id, guint position);

/* In a value that is given by harness, the key for those that are not named. */
#define FORMAT_ANY_HARNESS "default"
/* What such a value is for one harness, or NULL. Both may be NULL. */
const cJSON *format_for_harness(const cJSON *value, const char *harness);
