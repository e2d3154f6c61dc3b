/* Tells whether a target's policy took a tool away. A step finds no tool also where the profile
 * does not fit the release, or where a setting has put another tool in its place. So the same calls
 * are tried on the same release with no policy, and the tools of the two runs are compared. */
#pragma once

#include "harness/target.h"
#include "scenario/scenario.h"

typedef struct {
    const Target *target;
    const Scenario *scenario;
    const char *folder; /* for the files of the trials */
    /* Runs a trial in an empty folder, and returns whether it left its trace. */
    gboolean (*run)(const Target *target, const Scenario *calls, const char *folder,
                    const char *trace_path);
} WithheldSpec;

/* The ids of those of `steps` whose tool is withheld; may be NULL. `steps` is an array of the
 * Step that found no tool; only those that expect `denied` are tried. `offered` is the set of the
 * names of the tools that the target offered. */
GStrv withheld_find(const WithheldSpec *spec, const GPtrArray *steps, GHashTable *offered);
