/* What a scenario needs besides tools: pages, MCP servers, stand-ins, hooks, a way to resume. */
#pragma once

#include "run/testbed.h"
#include "scenario/scenario.h"

/* Adds the profile's extras that the scenario calls for. */
gboolean fixtures_add(Testbed *testbed, const Scenario *scenario, GError **error);

/* If the profile lacks something without which the step would mean nothing, a sentence that says
 * so. */
char *fixtures_find_lack(const Profile *profile, const Scenario *scenario, const Step *step);
