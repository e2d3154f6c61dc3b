/* What a scenario needs besides tools: pages, MCP servers, hooks, a way to resume. */
#pragma once

#include "evals/stage.h"
#include "fakes/web/web.h"
#include "scenario/scenario.h"

/* Adds the profile's extras that the scenario calls for. */
gboolean props_set(Stage *stage, const Scenario *scenario, GError **error);

/* The web server with its pages and MCP tools; an empty one if `scenario` is NULL. */
FakeWeb *props_web_new(const Stage *stage, const Scenario *scenario);

/* If the profile lacks something without which the step would mean nothing, a sentence that says
 * so. */
char *props_find_lack(const Profile *profile, const Scenario *scenario, const Step *step);
