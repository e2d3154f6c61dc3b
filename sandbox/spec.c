#include "sandbox/spec.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"
#include "sandbox/shim/shim.h"

#define ID G_STRINGIFY(ROOTFS_USER_ID)

/* What the programs in /usr need from the host, where it has them. None of it is a user's choice of
 * policy, or a secret. */
static const char *const system_paths[] = {
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/etc/os-release",
    "/etc/ssl/certs",
    "/etc/ssl/openssl.cnf",
    "/etc/terminfo",
};

static const char *const default_env[] = {
    ("USER=" ROOTFS_USER), "SHELL=/bin/bash", "LANG=C.UTF-8", "TERM=xterm-256color", NULL,
};

SandboxMount *sandbox_mount_new(const char *source, const char *destination)
{
    SandboxMount *mount = g_new0(SandboxMount, 1);
    mount->source = g_strdup(source);
    mount->destination = g_strdup(destination);
    return mount;
}

void sandbox_mount_free(SandboxMount *mount)
{
    if (!mount)
        return;
    g_free(mount->source);
    g_free(mount->destination);
    g_free(mount);
}

gboolean sandbox_shows(const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(system_paths); i++) {
        if (text_path_is_within(path, system_paths[i]))
            return TRUE;
    }
    return FALSE;
}

static void add_system(GStrvBuilder *argv, const Rootfs *rootfs)
{
    for (size_t i = 0; i < G_N_ELEMENTS(system_paths); i++) {
        const char *path = system_paths[i];
        if (!g_file_test(path, G_FILE_TEST_EXISTS) || rootfs_exists(rootfs, path))
            continue;
        g_autofree char *link = g_file_read_link(path, NULL);
        if (link && strstr(link, "usr/"))
            g_strv_builder_add_many(argv, "--symlink", link, path, NULL);
        else
            g_strv_builder_add_many(argv, "--ro-bind", path, path, NULL);
    }
    g_strv_builder_add_many(argv, "--proc", "/proc", "--dev", "/dev", "--perms", "1777", "--tmpfs",
                            "/tmp", NULL);
}

/* Folders that hold other things too are filled entry by entry. The home and the workspace are no
 * mounts of their own, since a mount point cannot be removed and they can. */
static void add_rootfs_files(GStrvBuilder *argv, const Rootfs *rootfs, const char *path,
                             const char *const *writable)
{
    static const char *const shared[] = {"/", "/etc", "/etc/ssl", "/tmp", NULL};
    g_autofree char *source = g_build_filename(rootfs_root(rootfs), path, NULL);
    g_autoptr(GDir) folder = g_strv_contains(shared, path) ? g_dir_open(source, 0, NULL) : NULL;
    g_autofree char *link = g_file_read_link(source, NULL);
    const char *option = writable && g_strv_contains(writable, path) ? "--bind" : "--ro-bind";
    if (link)
        g_strv_builder_add_many(argv, "--symlink", link, path, NULL);
    else if (!folder)
        g_strv_builder_add_many(argv, option, source, path, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        add_rootfs_files(argv, rootfs, child, writable);
    }
}

static gboolean is_in_place(const SandboxMount *mount)
{
    return !mount->layered && g_str_equal(mount->source, mount->destination);
}

/* Whether the system's folders or another mount show it already. Of two that are the same, the
 * first counts. */
static gboolean is_redundant(const SandboxMount *mount, const GPtrArray *mounts, guint position)
{
    if (!is_in_place(mount))
        return FALSE;
    ARRAY_EACH (const SandboxMount, other, mounts) {
        if (is_in_place(other) && text_path_is_within(mount->source, other->source) &&
            (other_at < position || !g_str_equal(mount->source, other->source)))
            return TRUE;
    }
    return sandbox_shows(mount->source);
}

static gboolean make_mount_point(const Rootfs *rootfs, const SandboxMount *mount, GError **error)
{
    g_autofree char *first = layout_first_folder(mount->destination);
    if (g_str_equal(first, "/etc") || !rootfs_exists(rootfs, first))
        return TRUE;
    return rootfs_make_mount_point(rootfs, mount->destination,
                                   g_file_test(mount->source, G_FILE_TEST_IS_DIR), error);
}

static gboolean add_mounts(GStrvBuilder *argv, const SandboxSpec *spec, GError **error)
{
    const Layout *layout = rootfs_layout(spec->rootfs);
    ARRAY_EACH (const SandboxMount, mount, spec->mounts) {
        const char *place = mount->destination;
        if (layout_find_hidden(layout, place) || text_path_is_within(place, "/proc") ||
            g_str_equal(place, "/etc"))
            return error_set(error, ERROR_INPUT, "cannot mount %s: the sandbox has its own", place);
        if (is_redundant(mount, spec->mounts, mount_at))
            continue;
        if (!make_mount_point(spec->rootfs, mount, error))
            return FALSE;
        if (!mount->layered)
            g_strv_builder_add_many(argv, mount->writable ? "--bind" : "--ro-bind", mount->source,
                                    place, NULL);
    }
    return TRUE;
}

static void add_variables(GStrvBuilder *argv, const char *const *variables)
{
    for (; variables && *variables; variables++) {
        g_auto(GStrv) parts = g_strsplit(*variables, "=", 2);
        g_strv_builder_add_many(argv, "--setenv", parts[0], parts[1] ? parts[1] : "", NULL);
    }
}

static void add_environment(GStrvBuilder *argv, const SandboxSpec *spec)
{
    g_autoptr(GString) path = g_string_new(NULL);
    ARRAY_EACH (const char, folder, spec->path)
        g_string_append_printf(path, "%s:", folder);
    g_string_append(path, SANDBOX_SYSTEM_PATH);
    g_strv_builder_add_many(argv, "--setenv", "PATH", path->str, "--setenv", "HOME",
                            rootfs_layout(spec->rootfs)->home, NULL);
    add_variables(argv, default_env);
    add_variables(argv, spec->env);
}

void sandbox_spec_add_layers(GStrvBuilder *argv, const SandboxSpec *spec)
{
    const char *root = rootfs_root(spec->rootfs);
    g_autofree char *scratch = g_strconcat(root, "-layer-XXXXXX", NULL);
    guint count = 0;
    ARRAY_EACH (const SandboxMount, mount, spec->mounts) {
        if (!mount->layered)
            continue;
        if (count++ == 0)
            g_strv_builder_add_many(argv, SHIM_PATH, "layer", NULL);
        g_autofree char *upper = g_build_filename(root, mount->destination, NULL);
        g_strv_builder_add_many(argv, mount->source, upper, scratch, NULL);
    }
    if (count > 0)
        g_strv_builder_add(argv, "--");
}

gboolean sandbox_spec_add_options(GStrvBuilder *argv, const SandboxSpec *spec, GError **error)
{
    g_strv_builder_add_many(argv, "--unshare-all", "--unshare-user", "--uid", ID, "--gid", ID,
                            "--hostname", ROOTFS_HOST, "--as-pid-1", "--die-with-parent", NULL);
    add_system(argv, spec->rootfs);
    g_auto(GStrv) writable =
        spec->read_only ? NULL : layout_writable_folders(rootfs_layout(spec->rootfs));
    add_rootfs_files(argv, spec->rootfs, "/", (const char *const *)writable);
    g_autofree char *tmp = g_build_filename(rootfs_root(spec->rootfs), LAYOUT_TEMPORARY, NULL);
    if (spec->keeps_tmp)
        g_strv_builder_add_many(argv, "--bind", tmp, LAYOUT_TEMPORARY, NULL);
    if (!add_mounts(argv, spec, error))
        return FALSE;
    g_strv_builder_add_many(argv, "--remount-ro", "/", "--chdir", "/", NULL);
    add_environment(argv, spec);
    return TRUE;
}
