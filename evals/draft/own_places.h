/* A harness treats some files as its own, and keeps some of them in a folder that it names after
 * the project. A recorded path to one of those means something else in another project. */
#pragma once

#include "evals/draft/steps.h"

/* As places_mask_project, for the folders of each of `profiles`. For the caller to free. */
char *own_places_mask_project(const GPtrArray *profiles, const cJSON *names, const char *text);

/* Gives those files their placeholders throughout a drafted scenario. `start` is the trace's. */
void own_places_name(cJSON *scenario, const StepBuilder *builder, const EventStart *start);
