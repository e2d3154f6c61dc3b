#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/text.h"
#include "cli/command.h"
#include "evals/init/target_check.h"
#include "evals/open_target.h"
#include "harness/install_host.h"

#define PROBE_TIMEOUT_MS 60000
#define OLDEST_NODE 20

static char **target_names;
static CheckStatus worst;

static const GOptionEntry options[] = {
    {"target", 't', 0, G_OPTION_ARG_FILENAME_ARRAY, &target_names,
     "also check this target; may be repeated", "TARGET"},
    {0},
};

static const struct {
    const char *name;
    CheckStatus if_missing;
    const char *use;
    const char *fix;
} programs[] = {
    {"bwrap", CHECK_FAILED, "every harness runs in bubblewrap", "sudo apt install bubblewrap"},
    {"node", CHECK_FAILED, "npm and some harnesses run on it", "sudo apt install nodejs"},
    {"npm", CHECK_FAILED, "it installs harness releases", "sudo apt install npm"},
    {"git", CHECK_FAILED, "built-in scenarios use it", "sudo apt install git"},
    {"curl", CHECK_FAILED, "built-in scenarios use it", "sudo apt install curl"},
    {"socat", CHECK_NOTE, "some harnesses' own sandboxes use it", "sudo apt install socat"},
    {"micromamba", CHECK_NOTE, "it installs the Node.js release that a profile pins",
     "install micromamba, from conda-forge"},
};

/* Settings of the kernel that forbid user namespaces, and the value that lets them be. */
static const struct {
    const char *name;
    const char *forbids;
    const char *allows;
} namespace_sysctls[] = {
    {"kernel.apparmor_restrict_unprivileged_userns", "1", "0"},
    {"kernel.unprivileged_userns_clone", "0", "1"},
    {"user.max_user_namespaces", "0", "15000"},
};

static void report(CheckStatus status, const char *subject, const char *finding, const char *fix)
{
    static const char *const words[] = {"ok", "note", "FAIL"};
    g_autofree char *safe_subject = text_safe(subject, -1);
    g_autofree char *safe_finding = text_safe(finding, -1);
    printf("%-5s %-15s %s\n", words[status], safe_subject, safe_finding);
    if (fix)
        printf("%-5s %-15s %s\n", "", "  fix:", fix);
    worst = MAX(worst, status);
}

static void check_programs(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++) {
        g_autofree char *file = host_find_program(programs[i].name);
        g_autofree char *lack = g_strconcat("not on PATH; ", programs[i].use, NULL);
        if (file)
            report(CHECK_OK, programs[i].name, file, NULL);
        else
            report(programs[i].if_missing, programs[i].name, lack, programs[i].fix);
    }
}

static void check_node_release(void)
{
    g_autofree char *node = host_find_program("node");
    g_autofree char *said = NULL;
    char *argv[] = {node, "--version", NULL};
    if (!node || !g_spawn_sync(NULL, argv, NULL, 0, NULL, NULL, &said, NULL, NULL, NULL) ||
        *said != 'v' || g_ascii_strtoll(said + 1, NULL, 10) >= OLDEST_NODE)
        return;
    g_autofree char *finding =
        g_strdup_printf("%s; some harnesses need %d or later", g_strstrip(said), OLDEST_NODE);
    report(CHECK_NOTE, "node", finding, "put a later Node.js first on PATH");
}

static char *namespace_fix(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(namespace_sysctls); i++) {
        g_autofree char *path = g_strconcat("/proc/sys/", namespace_sysctls[i].name, NULL);
        g_autofree char *value = NULL;
        if (g_file_get_contents(g_strdelimit(path, ".", '/'), &value, NULL, NULL) &&
            g_str_equal(g_strstrip(value), namespace_sysctls[i].forbids))
            return g_strdup_printf("allow user namespaces: sudo sysctl -w %s=%s",
                                   namespace_sysctls[i].name, namespace_sysctls[i].allows);
    }
    return g_strdup("allow user namespaces; in Docker, give --security-opt for each of "
                    "seccomp=unconfined, apparmor=unconfined and systempaths=unconfined");
}

static gboolean check_command(const char *subject, const char *const *argv, const char *success)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *output = NULL;
    g_autoptr(GPtrArray) mounts =
        g_ptr_array_new_with_free_func((GDestroyNotify)sandbox_mount_free);
    g_autoptr(GPtrArray) path = g_ptr_array_new_with_free_func(g_free);
    host_show_program(argv[0], mounts, path);
    SandboxSpec spec = {.argv = argv, .mounts = mounts, .path = path, .listen = TRUE};
    if (sandbox_run_alone(&spec, PROBE_TIMEOUT_MS, &output, &error) == 0) {
        report(CHECK_OK, subject, success, NULL);
        return TRUE;
    }
    g_autoptr(GString) finding = g_string_new(error ? error->message : g_strstrip(output));
    g_string_replace(finding, SANDBOX_DOCTOR_HINT, "", 0);
    g_autofree char *fix =
        strstr(finding->str, "namespace") || strstr(finding->str, "bwrap") ? namespace_fix() : NULL;
    report(CHECK_FAILED, subject, finding->str, fix);
    return FALSE;
}

static void check_sandbox(void)
{
    const char *const plain[] = {"true", NULL};
    const char *const nested[] = {"bwrap", "--unshare-all", "--ro-bind", "/",    "/", "--proc",
                                  "/proc", "--dev",         "/dev",      "true", NULL};
    g_autofree char *bwrap = host_find_program("bwrap");
    if (bwrap && check_command("sandbox", plain, "starts"))
        check_command("nested sandbox", nested, "a harness's own sandbox can start inside");
}

static int run(char **args, GError **error)
{
    g_autoptr(GPtrArray) targets = open_targets((const char *const *)target_names, NULL, error);
    if (!targets)
        return STATUS_USAGE;
    setvbuf(stdout, NULL, _IOLBF, 0);
    check_programs();
    check_node_release();
    check_sandbox();
    ARRAY_EACH (Target, target, targets) {
        putchar('\n');
        target_check(target, report);
    }
    return worst == CHECK_FAILED ? STATUS_INCONCLUSIVE : STATUS_OK;
}

const Command command_doctor = {
    .name = "doctor",
    .arguments = "[--target TARGET]...",
    .summary = "check that this machine can run harnesses, and name the fix",
    .description =
        "Looks for the programs that Gatepost uses, and starts a sandbox and another\n"
        "inside it. For a target, it also names each policy file that is not in force,\n"
        "looks for credentials and for paths into your real home, tries each hook, starts\n"
        "the harness and names its mode, and runs the target's own scenarios. Exits with 3\n"
        "if something that is needed fails.",
    .example = "gatepost doctor --target mine",
    .options = options,
    .run = run,
};
