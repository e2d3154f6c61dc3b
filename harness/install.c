#include "harness/install.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/array.h"
#include "base/error.h"
#include "harness/install_host.h"
#include "harness/install_package.h"
#include "sandbox/shim/shim.h"
#include "scenario/template.h"

#define VERSION_PATTERN "(\\d+(?:\\.\\d+)+(?:-[0-9A-Za-z.]+)?)"
#define EXACT_NPM_PATTERN "\\A\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?\\z"
#define EXACT_PYPI_PATTERN "\\A\\d+(\\.\\d+)+([-.]?(a|b|rc|post|dev)\\d+)*(\\+[0-9A-Za-z.]+)?\\z"
#define FINAL_PATTERN "\\A[\\d.]+(\\.post\\d+)?\\z"
#define VERSION_TIMEOUT_MS 60000
#define SETUP_TIMEOUT_MS 600000

/* Where a runtime comes from when a profile names its version. */
static const struct {
    Registry registry;
    const char *package;
    const char *bin; /* the folder of the program, within the installation */
} runtimes[] = {
    [RUNTIME_NODE] = {REGISTRY_CONDA, "nodejs", "bin"},
    [RUNTIME_BUN] = {REGISTRY_NPM, "@oven/bun-linux-{{bun_arch}}",
                     "node_modules/@oven/bun-linux-{{bun_arch}}/bin"},
};

/* What finish_release needs to know. */
typedef struct {
    const char *setup;
    const Installed *installed;
} Release;

static cJSON *placeholders(const char *version)
{
    struct utsname system;
    uname(&system);
    gboolean is_arm = g_str_equal(system.machine, "aarch64");
    cJSON *values = cJSON_CreateObject();
    json_set_text(values, "install", LAYOUT_HARNESS);
    json_set_text(values, "version", version ? version : "");
    json_set_text(values, "machine", system.machine);
    json_set_text(values, "arch", is_arm ? "arm64" : "x64");
    json_set_text(values, "bun_arch", is_arm ? "aarch64" : "x64");
    return values;
}

/* The profile's `install` section for a version, with its placeholders filled in. */
static InstallSection section_for(const Profile *profile, const char *version, Arena *arena)
{
    g_autoptr(cJSON) values = placeholders(version);
    return profile_expand_install(profile, version, values, arena);
}

static gboolean add_runtime(Installed *installed, const InstallSection *section, GError **error)
{
    Runtime runtime = section->runtime;
    if (runtime == RUNTIME_NONE)
        return TRUE;
    if (!section->runtime_version)
        return host_show_program(runtime_names[runtime], installed->mounts, installed->path) ||
               error_set(error, ERROR_RUN,
                         "this release runs on %s, which is not on PATH" SANDBOX_DOCTOR_HINT,
                         runtime_names[runtime]);
    g_autoptr(cJSON) values = placeholders(section->runtime_version);
    g_autofree char *name = template_expand(runtimes[runtime].package, values);
    g_autofree char *bin = template_expand(runtimes[runtime].bin, values);
    Package package = {
        .registry = runtimes[runtime].registry, .name = name, .version = section->runtime_version};
    g_autofree char *folder = package_install(&package, error);
    if (!folder)
        return FALSE;
    g_ptr_array_add(installed->mounts, sandbox_mount_new(folder, LAYOUT_RUNTIME));
    g_ptr_array_add(installed->path, g_build_filename(LAYOUT_RUNTIME, bin, NULL));
    return TRUE;
}

static Installed *installed_new(const InstallSection *section)
{
    Installed *installed = g_new0(Installed, 1);
    installed->mounts = g_ptr_array_new_with_free_func((GDestroyNotify)sandbox_mount_free);
    installed->path = g_ptr_array_new_with_free_func(g_free);
    installed->lacks = g_ptr_array_new_with_free_func(g_free);
    ARRAY_EACH (const NamedText, need, section->needs) {
        if (!host_show_program(need->name, installed->mounts, installed->path))
            g_ptr_array_add(installed->lacks,
                            g_strdup_printf("%s, which it uses for %s", need->name, need->text));
    }
    return installed;
}

void installed_free(Installed *installed)
{
    if (!installed)
        return;
    g_free(installed->version);
    g_free(installed->location);
    g_strfreev(installed->command);
    g_ptr_array_unref(installed->mounts);
    g_ptr_array_unref(installed->path);
    g_ptr_array_unref(installed->lacks);
    g_free(installed);
}

/* Root's sandboxes run as another user, who must own the folder for a while. */
static gboolean change_owner(const char *folder, const char *owner, GError **error)
{
    const char *argv[] = {"chown", "-hR", owner, folder, NULL};
    int status = 0;
    return geteuid() != 0 || (g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL,
                                           NULL, NULL, NULL, &status, error) &&
                              g_spawn_check_wait_status(status, error));
}

static gboolean run_setup(const Release *release, const char *folder, GError **error)
{
    const char *const argv[] = {"bash", "-ec", release->setup, NULL};
    SandboxMount own = {(char *)folder, LAYOUT_HARNESS, .writable = TRUE};
    g_autoptr(GPtrArray) mounts = g_ptr_array_new();
    g_ptr_array_extend(mounts, release->installed->mounts, NULL, NULL);
    g_ptr_array_add(mounts, &own);
    SandboxSpec spec = {.argv = argv, .mounts = mounts, .path = release->installed->path};
    if (!change_owner(folder, G_STRINGIFY(SHIM_NOBODY_ID), error))
        return FALSE;
    g_autofree char *output = NULL;
    int status = sandbox_run_alone(&spec, SETUP_TIMEOUT_MS, &output, error);
    if (status > 0)
        error_set(error, ERROR_RUN, "its setup failed with status %d: %s", status,
                  g_strstrip(output));
    return status == 0 && change_owner(folder, "0", error);
}

/* npm passes over an optional package that it cannot get, and native programs come as those. */
static gboolean check_command(char **command, const char *folder, GError **error)
{
    for (char **word = command; *word; word++) {
        if (!g_str_has_prefix(*word, LAYOUT_HARNESS "/"))
            continue;
        const char *inside = *word + strlen(LAYOUT_HARNESS "/");
        g_autofree char *path = g_build_filename(folder, inside, NULL);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return error_set(error, ERROR_RUN, "it has no %s, which the profile's command names",
                             inside);
    }
    return TRUE;
}

static gboolean finish_release(const Package *package, const char *folder, GError **error)
{
    const Release *release = package->data;
    return (!release->setup || run_setup(release, folder, error)) &&
           check_command(release->installed->command, folder, error);
}

static gboolean name_package(const Profile *profile, const InstallSection *section,
                             Package *package, GError **error)
{
    package->registry = section->npm ? REGISTRY_NPM : REGISTRY_PYPI;
    package->name = section->npm ? section->npm : section->pypi;
    if (!section->npm != !section->pypi && section->command[0])
        return TRUE;
    return profile_fail_install(
        profile,
        "to install releases, \"install\" needs a \"command\", and one of \"npm\" "
        "and \"pypi\"",
        error);
}

Installed *install_release(const Profile *profile, const char *version, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    InstallSection section = section_for(profile, version, arena);
    g_autoptr(Installed) installed = installed_new(&section);
    installed->version = g_strdup(version);
    installed->command = g_strdupv(section.command);
    Package package = {
        .version = version,
        .with = (const char *const *)section.with,
        .omit_optional = section.omit_optional,
        .variant = section.setup,
        .finish = finish_release,
        .data = &(Release){section.setup, installed},
    };
    if (!name_package(profile, &section, &package, error) ||
        !add_runtime(installed, &section, error))
        return NULL;
    installed->location = package_install(&package, error);
    if (!installed->location || !check_command(installed->command, installed->location, error))
        return NULL;
    g_ptr_array_add(installed->mounts, sandbox_mount_new(installed->location, LAYOUT_HARNESS));
    return g_steal_pointer(&installed);
}

/* Warnings on stderr may hold versions of other things. */
static gboolean ask_version(Installed *installed, GError **error)
{
    const char *const argv[] = {"sh", "-c",
                                "\"$0\" --version 2>/tmp/said || { cat /tmp/said; exit 1; }",
                                installed->command[0], NULL};
    SandboxSpec spec = {.argv = argv, .mounts = installed->mounts, .path = installed->path};
    g_autofree char *output = NULL;
    int status = sandbox_run_alone(&spec, VERSION_TIMEOUT_MS, &output, error);
    if (status > 0)
        error_set(error, ERROR_RUN,
                  "%s does not run in the sandbox; name a version to install instead. It says: %s",
                  installed->command[0], g_strstrip(output));
    if (status != 0)
        return FALSE;
    g_auto(GStrv) parts = g_regex_split_simple(VERSION_PATTERN, output, G_REGEX_RAW, 0);
    installed->version = parts[0] ? g_strdup(parts[1]) : NULL;
    return TRUE;
}

Installed *install_find_on_path(const Profile *profile, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    InstallSection section = section_for(profile, NULL, arena);
    const char *program = section.program ? section.program : profile->name;
    g_autofree char *file = host_find_program(program);
    if (!file) {
        error_set(error, ERROR_INPUT, "%s is not on PATH; name a release to install, as %s@VERSION",
                  program, profile->name);
        return NULL;
    }
    g_autoptr(Installed) installed = installed_new(&section);
    /* A script finds its modules from where it really is. */
    installed->location = realpath(file, NULL);
    installed->command = g_strdupv((char *[]){installed->location, NULL});
    host_show_file(installed->location, installed->mounts, installed->path);
    return ask_version(installed, error) ? g_steal_pointer(&installed) : NULL;
}

/* Makes a word that names a file of the user's absolute, and shows the file. */
static gboolean show_word(Installed *installed, char **word, const char *folder)
{
    g_autofree char *file = g_canonicalize_filename(*word, folder);
    if (!g_file_test(file, G_FILE_TEST_EXISTS))
        return FALSE;
    host_show_file(file, installed->mounts, installed->path);
    g_free(*word);
    *word = g_steal_pointer(&file);
    return TRUE;
}

Installed *install_command(const Profile *profile, const char *const *command, const char *folder,
                           GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    InstallSection section = section_for(profile, NULL, arena);
    g_autoptr(Installed) installed = installed_new(&section);
    installed->command = g_strdupv((char **)command);
    if (!add_runtime(installed, &section, error))
        return NULL;
    gboolean is_path = strchr(command[0], '/') != NULL;
    gboolean is_runtime =
        section.runtime != RUNTIME_NONE && g_str_equal(command[0], runtime_names[section.runtime]);
    gboolean found =
        is_path ? show_word(installed, installed->command, folder)
                : is_runtime || host_show_program(command[0], installed->mounts, installed->path);
    if (!found) {
        error_set(error, ERROR_INPUT, "the command %s %s", command[0],
                  is_path ? "does not exist" : "is not on PATH; a file needs ./ before its name");
        return NULL;
    }
    for (char **word = installed->command + 1; *word; word++) {
        if (g_str_has_prefix(*word, "./") || g_str_has_prefix(*word, "../"))
            show_word(installed, word, folder);
    }
    installed->location = g_strdup(installed->command[0]);
    return g_steal_pointer(&installed);
}

static int compare_versions(const void *left, const void *right)
{
    return profile_compare_versions(*(char *const *)left, *(char *const *)right);
}

GStrv install_list_releases(const Profile *profile, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    InstallSection section = section_for(profile, NULL, arena);
    Package package = {0};
    if (!name_package(profile, &section, &package, error))
        return NULL;
    g_auto(GStrv) versions = package_list_versions(package.registry, package.name, error);
    if (!versions)
        return NULL;
    qsort(versions, g_strv_length(versions), sizeof *versions, compare_versions);
    g_autoptr(GStrvBuilder) releases = g_strv_builder_new();
    for (char **version = versions; *version; version++) {
        if (g_regex_match_simple(FINAL_PATTERN, *version, G_REGEX_RAW, 0))
            g_strv_builder_add(releases, *version);
    }
    return g_strv_builder_end(releases);
}

char *install_find_newest(const Profile *profile, GError **error)
{
    g_auto(GStrv) releases = install_list_releases(profile, error);
    if (releases && !*releases)
        error_set(error, ERROR_INPUT, "%s has only pre-releases; name one", profile->name);
    return releases && *releases ? g_strdup(releases[g_strv_length(releases) - 1]) : NULL;
}

gboolean install_is_exact(const Profile *profile, const char *version)
{
    const char *pattern = profile->install.pypi ? EXACT_PYPI_PATTERN : EXACT_NPM_PATTERN;
    return g_regex_match_simple(pattern, version, G_REGEX_RAW, 0);
}
