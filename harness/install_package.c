/* A package is put together in FOLDER.partial under a lock, and renamed to FOLDER when it is whole.
 * So a folder that exists is finished, and finding it takes no lock and no network. */
#include "harness/install_package.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/temp_folder.h"
#include "base/text.h"
#include "sandbox/sandbox.h"

/* A virtual environment links to its Python, which must therefore be one that sandboxes have. */
#define SYSTEM_PYTHON "/usr/bin/python3"
#define VARIANT_DIGITS 8
#define MAX_MESSAGE_BYTES 1500

#define NAME_PATTERN "\\A(@[\\w.-]+/)?\\w[\\w.-]*(\\[[\\w,-]+\\])?\\z"
#define UNPUBLISHED_PATTERN "code (ETARGET|E404)|\\(from versions: \\d"

typedef gboolean Fetch(const Package *package, const char *folder, GError **error);

/* What is installed must be readable to the user that root's sandboxes run as. */
static void prepare_child(gpointer unused)
{
    umask(022);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* Runs a package manager with the user's own registry settings, away from those of any project. */
static gboolean run_manager(GStrvBuilder *words, char **output, GError **error)
{
    g_auto(GStrv) argv = g_strv_builder_end(words);
    g_autofree char *program = g_find_program_in_path(argv[0]);
    if (!program)
        return error_set(error, ERROR_RUN, "%s is not installed" SANDBOX_DOCTOR_HINT, argv[0]);
    g_autofree char *out = NULL;
    g_autofree char *errors = NULL;
    int status = 0;
    if (!g_spawn_sync("/", argv, NULL, G_SPAWN_SEARCH_PATH, prepare_child, NULL, &out, &errors,
                      &status, error))
        return FALSE;
    if (status == 0) {
        if (output)
            *output = g_steal_pointer(&out);
        return TRUE;
    }
    const char *said = g_strstrip(*errors ? errors : out);
    gboolean unpublished = g_regex_match_simple(UNPUBLISHED_PATTERN, said, G_REGEX_RAW, 0);
    return error_set(error, unpublished ? ERROR_INPUT : ERROR_RUN, "%s says: %.*s", argv[0],
                     MAX_MESSAGE_BYTES, said);
}

static void add_packages(GStrvBuilder *argv, const Package *package, const char *separator)
{
    g_autofree char *exact = g_strconcat(package->name, separator, package->version, NULL);
    g_strv_builder_add(argv, exact);
    if (package->with)
        g_strv_builder_addv(argv, (const char **)package->with);
}

static gboolean fetch_npm(const Package *package, const char *folder, GError **error)
{
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_strv_builder_add_many(
        argv, "npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund",
        "--no-package-lock", "--no-update-notifier", "--loglevel=error", "--umask=022",
        package->omit_optional ? "--omit=optional" : "--include=optional", "--", NULL);
    add_packages(argv, package, "@");
    return run_manager(argv, NULL, error);
}

/* Wheels only: building anything else would run its code. */
static gboolean fetch_pypi(const Package *package, const char *folder, GError **error)
{
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_strv_builder_add_many(argv, SYSTEM_PYTHON, "-I", "-m", "venv", folder, NULL);
    if (!run_manager(argv, NULL, error))
        return FALSE;
    g_autofree char *python = g_build_filename(folder, "bin", "python", NULL);
    g_strv_builder_add_many(argv, python, "-I", "-m", "pip", "install", "--quiet", "--no-input",
                            "--disable-pip-version-check", "--only-binary=:all:", "--", NULL);
    add_packages(argv, package, "==");
    return run_manager(argv, NULL, error);
}

static gboolean fetch_conda(const Package *package, const char *folder, GError **error)
{
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_strv_builder_add_many(argv, "micromamba", "create", "--yes", "--quiet", "--prefix", folder,
                            "--override-channels", "--channel", "conda-forge", NULL);
    add_packages(argv, package, "=");
    return run_manager(argv, NULL, error);
}

static const struct {
    const char *name;
    Fetch *fetch;
} registries[] = {
    [REGISTRY_NPM] = {"npm", fetch_npm},
    [REGISTRY_PYPI] = {"pypi", fetch_pypi},
    [REGISTRY_CONDA] = {"conda", fetch_conda},
};

/* A URL or a path in place of a name would have the package manager run what it finds there. */
static gboolean check_name(const char *name, GError **error)
{
    return g_regex_match_simple(NAME_PATTERN, name, G_REGEX_RAW, 0) ||
           error_set(error, ERROR_INPUT, "\"%s\" is not the name of a package", name);
}

/* Named by what goes into it, since two profiles may have one name, or share a package. */
static char *cache_folder(const Package *package)
{
    g_autoptr(GString) name = g_string_new(NULL);
    g_string_printf(name, "%s@%s", package->name, package->version);
    g_strdelimit(name->str, "/[],", '+');
    g_autoptr(GString) recipe = g_string_new(package->variant);
    for (const char *const *other = package->with; other && *other; other++)
        g_string_append_printf(recipe, "\n%s", *other);
    if (package->omit_optional)
        g_string_append(recipe, "\nomit optional");
    if (recipe->len > 0) {
        g_autofree char *hash = text_sha256(recipe->str, recipe->len);
        g_string_append_printf(name, "-%.*s", VARIANT_DIGITS, hash);
    }
    g_autofree char *cache = g_canonicalize_filename(g_get_user_cache_dir(), NULL);
    return g_build_filename(cache, "gatepost", registries[package->registry].name, name->str, NULL);
}

static gboolean install_into(const Package *package, const char *folder, GError **error)
{
    g_autofree char *partial = g_strconcat(folder, ".partial", NULL);
    gboolean installed =
        temp_folder_remove(partial, error) &&
        registries[package->registry].fetch(package, partial, error) &&
        (!package->finish || package->finish(package, partial, error)) &&
        (rename(partial, folder) == 0 || error_set_errno(error, ERROR_RUN, "%s", folder));
    if (!installed)
        temp_folder_remove(partial, NULL);
    return installed;
}

static gboolean install_under_lock(const Package *package, const char *folder, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(folder);
    g_autofree char *lock = g_strconcat(folder, ".lock", NULL);
    int fd = g_mkdir_with_parents(parent, 0755) < 0
                 ? -1
                 : open(lock, O_RDWR | O_CREAT | O_CLOEXEC, 0644);
    if (fd < 0)
        return error_set_errno(error, ERROR_RUN, "cannot write in %s (XDG_CACHE_HOME moves it)",
                               parent);
    gboolean installed =
        TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) == 0
            ? g_file_test(folder, G_FILE_TEST_IS_DIR) || install_into(package, folder, error)
            : error_set_errno(error, ERROR_RUN, "cannot lock %s", lock);
    close(fd);
    return installed;
}

char *package_install(const Package *package, GError **error)
{
    if (!check_name(package->name, error))
        return NULL;
    g_autofree char *folder = cache_folder(package);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR) && !install_under_lock(package, folder, error)) {
        g_prefix_error(error, "cannot install %s %s: ", package->name, package->version);
        return NULL;
    }
    if (rootfs_is_noexec(folder)) {
        error_set(error, ERROR_RUN,
                  "%s is mounted noexec; set XDG_CACHE_HOME to a folder where programs may run",
                  folder);
        return NULL;
    }
    return g_steal_pointer(&folder);
}

static GStrv list_npm(const char *name, GError **error)
{
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_strv_builder_add_many(argv, "npm", "view", "--json", "--prefer-online",
                            "--prefer-offline=false", "--offline=false", "--no-update-notifier",
                            name, "versions", NULL);
    g_autofree char *output = NULL;
    if (!run_manager(argv, &output, error))
        return NULL;
    g_autoptr(cJSON) versions = json_parse(output, strlen(output));
    /* From npm 12 on, the list is wrapped in another. */
    return json_strv(cJSON_IsArray(json_first(versions)) ? json_first(versions) : versions);
}

/* pip prints "Available versions: 2.0, 1.9, ..." among other lines. */
static GStrv list_pypi(const char *name, GError **error)
{
    g_autofree char *project = g_strndup(name, strcspn(name, "["));
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_strv_builder_add_many(argv, "python3", "-I", "-m", "pip", "index", "versions", project, NULL);
    g_autofree char *output = NULL;
    if (!run_manager(argv, &output, error))
        return NULL;
    g_auto(GStrv) parts = g_regex_split_simple("Available versions: (.*)", output, G_REGEX_RAW, 0);
    return g_strsplit(parts[0] && parts[1] ? parts[1] : "", ", ", -1);
}

GStrv package_list_versions(Registry registry, const char *name, GError **error)
{
    if (!check_name(name, error))
        return NULL;
    GStrv versions = registry == REGISTRY_NPM ? list_npm(name, error) : list_pypi(name, error);
    if (versions && !*versions) {
        g_clear_pointer(&versions, g_strfreev);
        error_set(error, ERROR_RUN, "the registry names none");
    }
    if (!versions)
        g_prefix_error(error, "cannot list the releases of %s: ", name);
    return versions;
}
