/* What a scenario needs of a harness besides tools: MCP servers, hooks, a way to resume. */
#pragma once

#include "evals/stage.h"
#include "scenario/scenario.h"

/* Adds the profile's extras that the scenario calls for. */
gboolean props_set(Stage *stage, const Scenario *scenario, GError **error);

/* If the profile lacks something without which the step would mean nothing, a sentence that says
 * so. */
char *props_find_lack(const Profile *profile, const Scenario *scenario, const Step *step);
