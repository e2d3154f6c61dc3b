/* A rootfs for each test, beside a file of the host's that nothing in the rootfs may reach. */
#pragma once

#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/temp_folder.h"
#include "sandbox/rootfs.h"
#include "tests/unit.h"

#define HOST_TEXT "the host's own"
#define ORDINARY_USER 54321

#define DEFAULT_HOME "/sandbox/home"
#define DEFAULT_WORKSPACE "/sandbox/workspace"

typedef struct {
    char *folder;
    char *host_file;
    Rootfs *rootfs;
} Fixture;

static int fixture_set_up(void **state)
{
    Fixture *fixture = *state = g_new0(Fixture, 1);
    fixture->folder = g_mkdtemp(g_strdup("/tmp/gatepost-test é-XXXXXX"));
    fixture->host_file = g_build_filename(fixture->folder, "host.txt", NULL);
    fixture->rootfs = rootfs_new(fixture->folder, &layout_default, NULL);
    return fixture->rootfs && g_file_set_contents(fixture->host_file, HOST_TEXT, -1, NULL) ? 0 : -1;
}

/* Fails the test if the host's file has changed, or the rootfs cannot be removed. */
static int fixture_tear_down(void **state)
{
    g_autofree Fixture *fixture = *state;
    g_autofree char *folder = fixture->folder;
    g_autofree char *host_file = fixture->host_file;
    g_autofree char *text = NULL;
    g_file_get_contents(host_file, &text, NULL, NULL);
    rootfs_free(fixture->rootfs);
    gboolean removed = temp_folder_remove(folder, NULL) && access(folder, F_OK) < 0;
    return removed && g_strcmp0(text, HOST_TEXT) == 0 ? 0 : -1;
}

#define fixture_test(test) cmocka_unit_test_setup_teardown(test, fixture_set_up, fixture_tear_down)

/* Root and other users take different paths, so root runs the tests again as another user. */
static inline gboolean leave_root(void)
{
    if (geteuid() != 0)
        return FALSE;
    if (setgid(ORDINARY_USER) < 0 || setuid(ORDINARY_USER) < 0 || prctl(PR_SET_DUMPABLE, 1) < 0)
        abort();
    return TRUE;
}
