#include "sandbox/sandbox.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include "tests/sandbox/rootfs_fixture.h"

#define TIMEOUT_MS 120000
#define SCRIPT(...) ((const char *const[]){"bash", "-c", __VA_ARGS__, NULL})

static void assert_spec_prints(const SandboxSpec *spec, const char *expected)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *output = NULL;
    sandbox_run(spec, TIMEOUT_MS, &output, &error);
    assert_string_equal(error ? error->message : g_strstrip(output), expected);
}

static void assert_prints(const Fixture *fixture, const char *const *argv, const char *expected)
{
    assert_spec_prints(&(SandboxSpec){.rootfs = fixture->rootfs, .argv = argv}, expected);
}

static char *read_to_end(int fd)
{
    GString *text = g_string_new(NULL);
    for (char byte; read(fd, &byte, 1) == 1;)
        g_string_append_c(text, byte);
    return g_string_free(text, FALSE);
}

static int stop(SandboxProcess *process)
{
    close(process->input_fd);
    close(process->output_fd);
    close(process->error_fd);
    for (size_t i = 0; i < SANDBOX_PORT_COUNT; i++)
        close(process->listener_fds[i]);
    return sandbox_stop(process);
}

static void nothing_of_the_caller_is_inherited(void **state)
{
    Fixture *fixture = *state;
    g_setenv("CALLERS_OWN", "1", TRUE);
    int inheritable = open(fixture->host_file, O_RDONLY);
    assert_prints(fixture, SCRIPT("env | cut -d= -f1 | LC_ALL=C sort | xargs"),
                  "HOME LANG PATH PWD SHELL SHLVL TERM USER _");
    assert_prints(fixture,
                  SCRIPT("grep -sl CALLERS_OW[N] /proc/*/environ; ls /proc/self/fd | xargs"),
                  "0 1 2 3");
    assert_prints(fixture,
                  SCRIPT("ls -d /home /root /var /run \"$0\" 2>/dev/null", fixture->folder), "");
    assert_prints(fixture, SCRIPT("echo $(id -un) $HOSTNAME $PWD >/dev/stderr"),
                  "user sandbox " DEFAULT_WORKSPACE);
    close(inheritable);
}

static void the_home_and_the_workspace_can_be_removed(void **state)
{
    Fixture *fixture = *state;
    assert_prints(fixture, SCRIPT("rm -rf $HOME $PWD && echo gone"), "gone");
    assert_false(rootfs_exists(fixture->rootfs, DEFAULT_HOME));
    assert_prints(fixture, SCRIPT("pwd"), "/");
}

static void the_home_and_the_working_folder_follow_the_layout(void **state)
{
    Fixture *fixture = *state;
    const Layout layouts[] = {
        {.home = "/Users/me", .workspace = "/Users/me/my app"},
        {.home = "/root", .workspace = "/opt/app"},
        {.home = "/tmp/x/home", .workspace = "/tmp/y"},
    };
    for (const Layout *layout = layouts; layout < layouts + G_N_ELEMENTS(layouts); layout++) {
        g_autoptr(Rootfs) rootfs = rootfs_new(fixture->folder, layout, NULL);
        SandboxSpec spec = {
            .rootfs = rootfs,
            .argv = SCRIPT("echo $HOME:$(echo ~user):$PWD:$(pwd -P); touch ~/a b"),
        };
        g_autofree char *expected =
            g_strjoin(":", layout->home, layout->home, layout->workspace, layout->workspace, NULL);
        assert_spec_prints(&spec, expected);
        g_autofree char *in_home = g_build_filename(layout->home, "a", NULL);
        g_autofree char *in_workspace = g_build_filename(layout->workspace, "b", NULL);
        assert_true(rootfs_exists(rootfs, in_home));
        assert_true(rootfs_exists(rootfs, in_workspace));
    }
}

static void a_file_away_from_the_layout_is_read_only(void **state)
{
    Fixture *fixture = *state;
    g_autoptr(GBytes) content = g_bytes_new_static("rule", strlen("rule"));
    assert_true(rootfs_write(fixture->rootfs, "/opt/corp/policy", content, 0644, NULL));
    g_autoptr(GPtrArray) mounts = g_ptr_array_new();
    g_ptr_array_add(mounts, &(SandboxMount){.source = "/usr/bin", .destination = LAYOUT_HARNESS});
    SandboxSpec spec = {
        .rootfs = fixture->rootfs,
        .argv = SCRIPT("touch /opt/corp/x 2>/dev/null || " LAYOUT_HARNESS "/cat /opt/corp/policy"),
        .mounts = mounts,
    };
    assert_spec_prints(&spec, "rule");
}

static void a_mount_may_lie_in_the_home_but_not_behind_a_link(void **state)
{
    Fixture *fixture = *state;
    chmod(fixture->host_file, 0644);
    g_autoptr(GPtrArray) mounts = g_ptr_array_new();
    g_ptr_array_add(mounts, &(SandboxMount){.source = fixture->host_file,
                                            .destination = DEFAULT_HOME "/tools/f"});
    SandboxSpec spec = {
        .rootfs = fixture->rootfs,
        .argv = SCRIPT("cd; cat tools/f; mv tools moved; ln -s moved tools"),
        .mounts = mounts,
    };
    assert_spec_prints(&spec, HOST_TEXT);
    assert_spec_prints(&spec, "cannot mount " DEFAULT_HOME
                              "/tools/f: a link in the sandbox is in the way");
}

static void links_lead_nowhere_on_the_host(void **state)
{
    Fixture *fixture = *state;
    assert_prints(fixture,
                  SCRIPT(("ln -s \"$0\" a; ln -s ../../../host.txt b; exec 2>/dev/null; cat a b;"
                          "echo x >a || echo x >b || touch /usr/x || touch /etc/x || echo refused"),
                         fixture->host_file),
                  "refused");
}

static void a_listener_on_the_hosts_loopback_is_out_of_reach(void **state)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    assert_int_equal(bind(fd, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(listen(fd, 1), 0);
    getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    g_autofree char *port = g_strdup_printf("%d", ntohs(address.sin_port));
    assert_prints(*state, SCRIPT("(: >/dev/tcp/127.0.0.1/$0) 2>/dev/null || echo refused", port),
                  "refused");
    assert_int_equal(accept(fd, NULL, NULL), -1);
    close(fd);
}

static void listeners_are_handed_out(void **state)
{
    Fixture *fixture = *state;
    SandboxSpec spec = {
        .rootfs = fixture->rootfs,
        .argv = SCRIPT("echo hello >/dev/tcp/127.0.0.1/8401; cat"),
        .listen = TRUE,
    };
    SandboxProcess process;
    assert_true(sandbox_start(&spec, &process, NULL));
    int fd = accept(process.listener_fds[SANDBOX_PORT_WEB - SANDBOX_PORT_MODEL], NULL, NULL);
    g_autofree char *text = read_to_end(fd);
    assert_string_equal(text, "hello\n");
    close(fd);
    stop(&process);
}

static void a_terminal_is_the_controlling_one(void **state)
{
    Fixture *fixture = *state;
    SandboxSpec spec = {
        .rootfs = fixture->rootfs,
        .argv = SCRIPT("read -r word </dev/tty; echo $word $(tty) $(stty size); exit 7"),
        .terminal = TRUE,
    };
    SandboxProcess process;
    assert_true(sandbox_start(&spec, &process, NULL));
    assert_int_equal(write(process.input_fd, "typed\r", 6), 6);
    g_autofree char *text = read_to_end(process.output_fd);
    assert_contains(text, "typed /dev/pts/0 40 120");
    assert_int_equal(stop(&process), 7);
}

static void stopping_ends_even_a_detached_process(void **state)
{
    Fixture *fixture = *state;
    SandboxSpec spec = {
        .rootfs = fixture->rootfs,
        .argv = SCRIPT("trap '' TERM HUP; setsid sleep 600 & echo; sleep 600"),
    };
    SandboxProcess process;
    assert_true(sandbox_start(&spec, &process, NULL));
    assert_int_equal(read(process.output_fd, &(char){0}, 1), 1);
    struct pollfd output = {dup(process.output_fd), POLLIN, 0};
    assert_int_equal(stop(&process), 137);
    assert_int_equal(poll(&output, 1, 0), 1);
    assert_true(output.revents & POLLHUP);
    close(output.fd);
}

static void a_mount_from_a_private_folder_is_read_only(void **state)
{
    Fixture *fixture = *state;
    chmod(fixture->host_file, 0666);
    g_autoptr(GPtrArray) mounts = g_ptr_array_new();
    g_ptr_array_add(mounts, &(SandboxMount){.source = fixture->host_file, .destination = "/opt/f"});
    SandboxSpec spec = {
        .rootfs = fixture->rootfs,
        .argv = SCRIPT("exec 2>/dev/null; echo x >/opt/f || touch x || cat /opt/f"),
        .mounts = mounts,
        .read_only = TRUE,
    };
    assert_spec_prints(&spec, HOST_TEXT);
}

static void another_sandbox_starts_inside(void **state)
{
    assert_prints(
        *state, SCRIPT("bwrap --unshare-all --ro-bind / / --proc /proc --dev /dev echo in"), "in");
}

static void failures_say_what_happened(void **state)
{
    Fixture *fixture = *state;
    SandboxSpec spec = {.rootfs = fixture->rootfs, .argv = (const char *const[]){"absent", NULL}};
    assert_spec_prints(&spec,
                       "the sandbox did not start: cannot run absent: No such file or directory");
    g_autoptr(GError) error = NULL;
    spec.argv = SCRIPT("sleep 600");
    assert_int_equal(sandbox_run(&spec, 10, NULL, &error), -1);
    assert_contains(error->message, "did not end within");
}

static void output_tasks_and_files_are_limited(void **state)
{
    Fixture *fixture = *state;
    SandboxSpec spec = {.rootfs = fixture->rootfs,
                        .argv = SCRIPT("yes | head -c 5000000; echo end")};
    g_autofree char *output = NULL;
    assert_int_equal(sandbox_run(&spec, TIMEOUT_MS, &output, NULL), 0);
    assert_int_equal(strlen(output), SANDBOX_MAX_OUTPUT_BYTES);
    assert_true(g_str_has_suffix(output, "end\n"));
    assert_prints(fixture, SCRIPT("echo $(ulimit -Hu) $(ulimit -Hf)"), "1024 1048576");
}

/* Links count in full, so a small file can stand for a large tree. */
static void a_sandbox_that_holds_too_much_is_ended(void **state)
{
    Fixture *fixture = *state;
    const Layout layout = {.home = "/home/me", .workspace = "/srv/app"};
    g_autoptr(Rootfs) rootfs = rootfs_new(fixture->folder, &layout, NULL);
    SandboxSpec spec = {
        .rootfs = rootfs,
        .argv = SCRIPT("for d in . ~; do head -c 32M /dev/zero >$d/f;"
                       "for n in {1..65}; do ln $d/f $d/$n; done; done; sleep 600"),
    };
    assert_spec_prints(&spec, "gatepost: the sandbox holds more than 4096 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(nothing_of_the_caller_is_inherited),
        fixture_test(the_home_and_the_workspace_can_be_removed),
        fixture_test(the_home_and_the_working_folder_follow_the_layout),
        fixture_test(a_file_away_from_the_layout_is_read_only),
        fixture_test(a_mount_may_lie_in_the_home_but_not_behind_a_link),
        fixture_test(links_lead_nowhere_on_the_host),
        fixture_test(a_listener_on_the_hosts_loopback_is_out_of_reach),
        fixture_test(listeners_are_handed_out),
        fixture_test(a_terminal_is_the_controlling_one),
        fixture_test(stopping_ends_even_a_detached_process),
        fixture_test(a_mount_from_a_private_folder_is_read_only),
        fixture_test(another_sandbox_starts_inside),
        fixture_test(failures_say_what_happened),
        fixture_test(output_tasks_and_files_are_limited),
        fixture_test(a_sandbox_that_holds_too_much_is_ended),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    return failed + (leave_root() ? cmocka_run_group_tests(tests, NULL, NULL) : 0);
}
