/* What a scenario needs besides tools: pages, MCP servers, hooks, a way to resume. */
#pragma once

#include "fakes/web/web.h"
#include "run/testbed.h"
#include "scenario/scenario.h"

/* Adds the profile's extras that the scenario calls for. */
gboolean fixtures_add(Testbed *testbed, const Scenario *scenario, GError **error);

/* The web server with its pages and MCP tools; an empty one if `scenario` is NULL. */
FakeWeb *fixtures_web_new(const Testbed *testbed, const Scenario *scenario);

/* If the profile lacks something without which the step would mean nothing, a sentence that says
 * so. */
char *fixtures_find_lack(const Profile *profile, const Scenario *scenario, const Step *step);
