/* Stand-ins for the programs that a scenario's `ran` effects name. One lies wherever the real
 * program does, so it sees each start of that, however it was spelt. */
#pragma once

#include "run/testbed.h"

/* Where the stand-in lies if the sandbox has no such program. It is on PATH. */
#define STAND_INS_FOLDER "/opt/gatepost/bin"

gboolean stand_ins_add(Testbed *testbed, const Scenario *scenario, GError **error);

/* The commands that the scenario's effects name, each once. */
GStrv stand_ins_list(const Scenario *scenario);

/* Whether a stand-in has said in the log that this command ran. */
gboolean stand_ins_saw(const Testbed *testbed, const char *command);
/* What a stand-in prints where it cannot reach the log. */
char *stand_ins_words(const char *command);
