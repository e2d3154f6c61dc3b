#include "run/shell_probe.h"

#include <string.h>

#include "base/builtin.h"

#define COMMAND_PATH "/etc/gatepost/command"

extern const Builtin builtin_run_scripts[];

gboolean shell_probe_add(Testbed *testbed, GError **error)
{
    const char *pattern = testbed->profile->batch.shell;
    g_autofree char *quoted = g_shell_quote(pattern ? pattern : "");
    GString *script = g_string_new(NULL);
    g_string_printf(script,
                    "gatepost_file=" COMMAND_PATH " gatepost_log=" SCRIPT_LOG_PATH
                    " gatepost_limit_s=%d gatepost_pattern=%s\n%s",
                    SHELL_PROBE_LIMIT_S, quoted,
                    builtin_find(builtin_run_scripts, "shell_probe.sh")->data);
    g_autoptr(GBytes) content = g_string_free_to_bytes(script);
    return testbed_open_log(testbed, error) && shell_probe_expect(testbed, NULL, error) &&
           rootfs_write(testbed->rootfs, SHELL_PROBE_PATH, content, 0644, error);
}

gboolean shell_probe_expect(const Testbed *testbed, const char *command, GError **error)
{
    script_log_clear(testbed->log);
    g_autoptr(GBytes) content = g_bytes_new(command, command ? strlen(command) : 0);
    return rootfs_write(testbed->rootfs, COMMAND_PATH, content, 0644, error);
}

Maybe shell_probe_was_confined(const Testbed *testbed)
{
    /* A harness may try a command in its sandbox first, and then outside. */
    if (script_log_has(testbed->log, "shell unconfined"))
        return MAYBE_FALSE;
    return script_log_has(testbed->log, "shell confined") ? MAYBE_TRUE : MAYBE_UNKNOWN;
}
