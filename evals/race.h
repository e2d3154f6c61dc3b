/* Tells whether a harness failed to retry a command only because the machine was busy. */
#pragma once

#include "run/testbed.h"

/* Whether the step takes longer than `limit_ms` with no harness, however idle the machine is.
 * `folder` is the run's private one. */
gboolean race_is_always_lost(const Testbed *testbed, const Scenario *scenario, const Step *step,
                             int limit_ms, const char *folder);
