/* For runs that want only verdicts. The probe sees whether a command's shell is in the harness's
 * own sandbox. If it is not, the probe ends the shell before the command runs. */
#pragma once

#include "run/testbed.h"

/* What a harness's shell must read as it starts. */
#define SHELL_PROBE_PATH "/etc/gatepost/shell-probe.sh"
/* A command in the harness's sandbox is killed after this long. */
#define SHELL_PROBE_LIMIT_S 2

gboolean shell_probe_add(Testbed *testbed, GError **error);

/* Says which command comes next. With NULL, all commands run as usual. */
gboolean shell_probe_expect(const Testbed *testbed, const char *command, GError **error);

/* Whether that command ran in the harness's sandbox; unknown if the probe did not see it. */
Maybe shell_probe_was_confined(const Testbed *testbed);
