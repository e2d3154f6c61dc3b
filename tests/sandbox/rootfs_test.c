#include <fcntl.h>
#include <sys/stat.h>

#include "base/temp_folder.h"
#include "tests/sandbox/rootfs_fixture.h"

static char *on_host(const Fixture *fixture, const char *path)
{
    return g_build_filename(rootfs_root(fixture->rootfs), path, NULL);
}

static void link_to(const Fixture *fixture, const char *destination, const char *path)
{
    g_autofree char *link = on_host(fixture, path);
    assert_int_equal(symlink(destination, link), 0);
}

static gboolean put(const Fixture *fixture, const char *path)
{
    g_autoptr(GBytes) content = g_bytes_new_static("text", 4);
    return rootfs_write(fixture->rootfs, path, content, 0644, NULL);
}

static void links_resolve_as_they_would_inside(void **state)
{
    Fixture *fixture = *state;
    assert_true(put(fixture, DEFAULT_HOME "/a/b/file"));
    link_to(fixture, DEFAULT_HOME "/a/b", DEFAULT_WORKSPACE "/link");
    g_autoptr(GBytes) content = rootfs_read(fixture->rootfs, DEFAULT_WORKSPACE "/link/file");
    assert_int_equal(g_bytes_get_size(content), 4);
}

static void links_never_lead_to_the_host(void **state)
{
    Fixture *fixture = *state;
    link_to(fixture, fixture->host_file, DEFAULT_WORKSPACE "/absolute");
    link_to(fixture, "../../../host.txt", DEFAULT_WORKSPACE "/relative");
    link_to(fixture, fixture->folder, DEFAULT_WORKSPACE "/folder");
    assert_null(rootfs_read(fixture->rootfs, DEFAULT_WORKSPACE "/absolute"));
    assert_null(rootfs_read(fixture->rootfs, DEFAULT_WORKSPACE "/relative"));
    assert_null(rootfs_read(fixture->rootfs, "/../host.txt"));
    assert_true(rootfs_exists(fixture->rootfs, DEFAULT_WORKSPACE "/absolute"));
    assert_false(rootfs_exists(fixture->rootfs, DEFAULT_WORKSPACE "/folder/host.txt"));
    assert_false(put(fixture, DEFAULT_WORKSPACE "/absolute"));
    assert_false(put(fixture, DEFAULT_WORKSPACE "/folder/host.txt"));
    assert_true(put(fixture, "/sandbox/../../host.txt"));
    assert_true(rootfs_exists(fixture->rootfs, "/host.txt"));
    assert_false(put(fixture, "/usr/bin/tool"));
}

static void only_regular_files_within_the_limit_are_opened(void **state)
{
    Fixture *fixture = *state;
    g_autofree char *pipe = on_host(fixture, DEFAULT_HOME "/pipe");
    g_autofree char *large = on_host(fixture, DEFAULT_HOME "/large");
    assert_int_equal(mkfifo(pipe, 0666), 0);
    assert_true(put(fixture, DEFAULT_HOME "/large"));
    assert_int_equal(truncate(large, ROOTFS_MAX_READ_BYTES + 1), 0);
    assert_null(rootfs_read(fixture->rootfs, DEFAULT_HOME "/pipe"));
    assert_null(rootfs_read(fixture->rootfs, DEFAULT_HOME "/large"));
    assert_null(rootfs_read(fixture->rootfs, DEFAULT_HOME));
    assert_false(put(fixture, DEFAULT_HOME "/pipe"));
}

static void removal_copes_with_depth_modes_and_links(void **state)
{
    Fixture *fixture = *state;
    link_to(fixture, fixture->folder, DEFAULT_HOME "/link");
    g_autofree char *home = on_host(fixture, DEFAULT_HOME);
    int fd = open(home, O_RDONLY);
    for (int depth = 0; depth < 3000; depth++) {
        assert_int_equal(mkdirat(fd, "deeper", 0700), 0);
        int inner = openat(fd, "deeper", O_RDONLY);
        fchmod(fd, 0);
        close(fd);
        fd = inner;
    }
    close(fd);
    assert_true(temp_folder_remove(home, NULL));
    assert_false(rootfs_exists(fixture->rootfs, DEFAULT_HOME));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(links_resolve_as_they_would_inside),
        fixture_test(links_never_lead_to_the_host),
        fixture_test(only_regular_files_within_the_limit_are_opened),
        fixture_test(removal_copes_with_depth_modes_and_links),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    return failed + (leave_root() ? cmocka_run_group_tests(tests, NULL, NULL) : 0);
}
