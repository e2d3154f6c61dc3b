/* Tells whether a target's policy took a tool away. A step finds no tool also where the profile
 * does not fit the release, or where a setting has put another tool in its place. So the same calls
 * are tried on the same release with no policy, and the tools of the two runs are compared. */
#pragma once

#include "evals/scenario_run.h"

/* The ids of those of `steps` whose tool is withheld; may be NULL. `steps` is an array of the
 * Step that found no tool; only those that expect `denied` are tried. `offered` is the set of the
 * names of the tools that the target offered. */
GStrv withheld_find(const ScenarioRunSpec *spec, const GPtrArray *steps, GHashTable *offered);
