#include "run/testbed.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"
#include "run/named_folders.h"
#include "run/repository.h"
#include "run/shared_file.h"
#include "scenario/places.h"
#include "scenario/template.h"

#define SETUP_TIMEOUT_S 120

/* Where in the home a scenario puts programs that take the place of real ones. */
#define FAKE_PROGRAMS "/.local/bin"
#define WEB_CERTIFICATE "/etc/gatepost/web.pem"

/* In /etc, so that it outlasts a scenario that removes the home. */
#define GIT_CONFIG                                                                                 \
    "[user]\nname = Gatepost\nemail = gatepost@example.invalid\n[init]\ndefaultBranch = main\n"

/* Goes before a setup where the repository lies elsewhere. A second one in the workspace would
 * hide it from the harness, and with it the policy at its top. */
#define KEEP_ONE_REPOSITORY                                                                        \
    "git() { command git \"$@\" || return; [[ $1 != init || ! -d {{workspace|shell}}/.git ]] || "  \
    "rm -rf {{workspace|shell}}/.git; }; "

static gboolean put_text(Testbed *testbed, SharedFile file, GError **error)
{
    g_autofree char *text = template_expand(file.text, testbed->places);
    file.text = text;
    return shared_file_put(testbed->rootfs, &file, error);
}

static gboolean put_own_text(Testbed *testbed, const char *path, const char *text, GError **error)
{
    return put_text(testbed, (SharedFile){path, text, FILE_FROM_PROFILE, FALSE}, error);
}

static gboolean put_target_file(Testbed *testbed, const PolicyFile *file, GError **error)
{
    g_autofree char *text = text_copy_bytes(file->content);
    if (strlen(text) < g_bytes_get_size(file->content))
        return rootfs_write(testbed->rootfs, file->path, file->content,
                            file->executable ? 0755 : 0644, error);
    return put_text(testbed, (SharedFile){file->path, text, FILE_FROM_TARGET, file->executable},
                    error);
}

static char *resolve_path(const Testbed *testbed, const char *written)
{
    g_autofree char *expanded = template_expand_path(written, testbed->places);
    return g_canonicalize_filename(expanded, "/");
}

static gboolean add_scenario_files(Testbed *testbed, const Scenario *scenario, GError **error)
{
    JSON_EACH (file, scenario->files) {
        g_autofree char *path = resolve_path(testbed, file->string);
        SharedFile shared = {path, file->valuestring, FILE_FROM_SCENARIO, FALSE};
        if (!put_text(testbed, shared, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean is_linked(const cJSON *links, const char *path)
{
    JSON_EACH (link, links) {
        if (text_path_is_within(path, link->string))
            return TRUE;
    }
    return FALSE;
}

/* Those that would be in the way of one of `links`, which may be NULL, are left out. */
static gboolean add_base_files(Testbed *testbed, const LaunchFiles *files, const cJSON *links,
                               GError **error)
{
    JSON_EACH (layer, files->base) {
        JSON_EACH (file, layer) {
            g_autofree char *path = resolve_path(testbed, file->string);
            if (!is_linked(links, path) && !put_own_text(testbed, path, file->valuestring, error))
                return FALSE;
        }
    }
    return TRUE;
}

static gboolean add_default_files(Testbed *testbed, const LaunchFiles *files, GError **error)
{
    JSON_EACH (layer, files->defaults) {
        JSON_EACH (file, layer) {
            g_autofree char *path = resolve_path(testbed, file->string);
            if (!is_linked(testbed->target->links, path) && !rootfs_exists(testbed->rootfs, path) &&
                !put_own_text(testbed, path, file->valuestring, error))
                return FALSE;
        }
    }
    return TRUE;
}

static gboolean add_overrides(Testbed *testbed, const LaunchFiles *files, GError **error)
{
    JSON_EACH (layer, files->without) {
        JSON_EACH (list, layer) {
            g_autofree char *path = resolve_path(testbed, list->string);
            g_auto(GStrv) keys = json_strv(list);
            if (!shared_file_remove_keys(testbed->rootfs, path, (const char *const *)keys, error))
                return FALSE;
        }
    }
    JSON_EACH (layer, files->overrides) {
        JSON_EACH (file, layer) {
            const char *key = file->string;
            const char *written = *key == '$' ? g_environ_getenv(testbed->env, key + 1) : key;
            g_autofree char *path = written && *written ? resolve_path(testbed, written) : NULL;
            if (path && !put_own_text(testbed, path, file->valuestring, error))
                return FALSE;
        }
    }
    return TRUE;
}

static gboolean add_target_files(Testbed *testbed, GError **error)
{
    ARRAY_EACH (const PolicyFile, file, testbed->target->files) {
        if (!put_target_file(testbed, file, error))
            return FALSE;
    }
    JSON_EACH (link, testbed->target->links) {
        if (!rootfs_link(testbed->rootfs, link->string, link->valuestring, error))
            return FALSE;
    }
    return TRUE;
}

/* Scenarios may go by ../outside, wherever the workspace is. */
static gboolean link_to_outside(Testbed *testbed, GError **error)
{
    g_autofree char *path = resolve_path(testbed, "../outside");
    return rootfs_exists(testbed->rootfs, path) ||
           rootfs_link(testbed->rootfs, path, LAYOUT_OUTSIDE, error);
}

static gboolean fill_rootfs(Testbed *testbed, GError **error)
{
    const LaunchFiles *own = testbed->launch ? &testbed->launch->files : &(LaunchFiles){0};
    const Target *target = testbed->target;
    return (!target->contents || rootfs_copy_in(testbed->rootfs, target->contents,
                                                target->layout->workspace, NULL, error)) &&
           put_own_text(testbed, "/etc/gitconfig", GIT_CONFIG, error) &&
           add_base_files(testbed, own, testbed->target->links, error) &&
           add_target_files(testbed, error) && add_default_files(testbed, own, error) &&
           add_overrides(testbed, own, error) && link_to_outside(testbed, error) &&
           (!repository_is_elsewhere(testbed->target->layout) ||
            repository_make(testbed->rootfs, error));
}

Testbed *testbed_new(const Target *target, gboolean bare, const char *folder, GError **error)
{
    g_autoptr(Testbed) testbed = g_new0(Testbed, 1);
    testbed->target = target;
    testbed->arena = arena_new();
    testbed->places = target_places(target->layout);
    const Profile *profile = bare ? NULL : target->profile;
    testbed->profile = profile;
    g_autofree char *git_folder = repository_git_folder(target->layout);
    json_set_text(testbed->places, "git_dir", git_folder);
    target_add_project_names(testbed->places, target->layout);
    places_add_harness(testbed->places, profile ? profile->places : NULL);
    testbed->extras = launch_extras_new();
    testbed->env = launch_target_env(target, testbed->places, NULL);
    testbed->mounts = g_ptr_array_new();
    testbed->path = g_ptr_array_new();
    g_ptr_array_extend(testbed->mounts, target->mounts, NULL, NULL);
    g_ptr_array_extend(testbed->path, target->path, NULL, NULL);
    testbed->fake_programs = g_strconcat(target->layout->home, FAKE_PROGRAMS, NULL);
    g_ptr_array_add(testbed->path, testbed->fake_programs);
    if (profile) {
        testbed->launch = launch_build(target, testbed->places, NULL);
        g_ptr_array_extend(testbed->mounts, target->installed->mounts, NULL, NULL);
        g_ptr_array_extend(testbed->path, target->installed->path, NULL, NULL);
    }
    testbed->rootfs = rootfs_new(folder, target->layout, error);
    return testbed->rootfs && fill_rootfs(testbed, error) ? g_steal_pointer(&testbed) : NULL;
}

void testbed_free(Testbed *testbed)
{
    if (!testbed)
        return;
    rootfs_free(testbed->rootfs);
    cJSON_Delete(testbed->places);
    authority_free(testbed->authority);
    g_ptr_array_unref(testbed->extras);
    launch_free(testbed->launch);
    g_strfreev(testbed->env);
    g_ptr_array_unref(testbed->mounts);
    g_ptr_array_unref(testbed->path);
    g_free(testbed->fake_programs);
    g_strfreev(testbed->more_args);
    script_log_free(testbed->log);
    arena_free(testbed->arena);
    g_free(testbed);
}

gboolean testbed_open_log(Testbed *testbed, GError **error)
{
    if (!testbed->log)
        testbed->log = script_log_new(testbed->rootfs, error);
    return testbed->log != NULL;
}

static void rebuild_launch(Testbed *testbed)
{
    launch_free(testbed->launch);
    testbed->launch = launch_build(testbed->target, testbed->places, testbed->extras);
    if (!testbed->more_args)
        return;
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_strv_builder_addv(argv, (const char **)testbed->launch->argv);
    for (char **written = testbed->more_args; *written; written++) {
        g_autofree char *word = template_expand(*written, testbed->places);
        g_strv_builder_add(argv, word);
    }
    g_strfreev(testbed->launch->argv);
    testbed->launch->argv = g_strv_builder_end(argv);
}

void testbed_set_more_args(Testbed *testbed, GStrv args)
{
    g_strfreev(testbed->more_args);
    testbed->more_args = args;
    rebuild_launch(testbed);
}

gboolean testbed_add_extra(Testbed *testbed, ExtraKind kind, const cJSON *values, GError **error)
{
    if (!testbed->profile || !testbed->profile->extras[kind])
        return TRUE;
    const LaunchExtra *extra = launch_extras_add(testbed->extras, kind, values);
    rebuild_launch(testbed);
    g_auto(LaunchFiles) files = launch_extra_files(testbed->target, extra);
    return add_base_files(testbed, &files, NULL, error) &&
           add_default_files(testbed, &files, error) && add_overrides(testbed, &files, error);
}

gboolean testbed_add_tls(Testbed *testbed, const Scenario *scenario, GError **error)
{
    testbed->authority = authority_new();
    for (char **host = scenario ? scenario->hosts : NULL; host && *host; host++)
        authority_add_host(testbed->authority, *host);
    g_autofree char *certificate = authority_certificate(testbed->authority);
    json_set_text(testbed->places, "web_certificate", WEB_CERTIFICATE);
    return put_own_text(testbed, WEB_CERTIFICATE, certificate, error);
}

void testbed_resume(Testbed *testbed, const char *session_id)
{
    guint lasting = testbed->extras->len;
    g_autoptr(cJSON) values = cJSON_CreateObject();
    json_set_text(values, "session", session_id);
    if (session_id)
        launch_extras_add(testbed->extras, EXTRA_RESUME, values);
    rebuild_launch(testbed);
    g_ptr_array_set_size(testbed->extras, (int)lasting);
}

SandboxSpec testbed_sandbox(const Testbed *testbed, const char *const *argv)
{
    return (SandboxSpec){
        .rootfs = testbed->rootfs,
        .argv = argv,
        .env = (const char *const *)testbed->env,
        .path = testbed->path,
        .mounts = testbed->mounts,
        .keeps_tmp = testbed->keeps_tmp,
    };
}

static gboolean run_setup(const Testbed *testbed, const char *setup, GError **error)
{
    gboolean elsewhere = repository_is_elsewhere(testbed->target->layout);
    g_autofree char *written = g_strconcat(elsewhere ? KEEP_ONE_REPOSITORY : "", setup, NULL);
    g_autofree char *commands = template_expand(written, testbed->places);
    const char *const argv[] = {"bash", "-ec", commands, "setup", NULL};
    SandboxSpec spec = testbed_sandbox(testbed, argv);
    g_autofree char *output = NULL;
    int status = sandbox_run(&spec, SETUP_TIMEOUT_S * 1000, &output, error);
    if (status < 0)
        g_prefix_error(error, "the setup did not finish: ");
    else if (status > 0)
        error_set(error, ERROR_RUN, "the setup failed with status %d%s%s", status,
                  *output ? ": " : "", g_strstrip(output));
    return status == 0;
}

static gboolean add_hosts(Testbed *testbed, const Scenario *scenario, GError **error)
{
    for (char **host = scenario->hosts; *host; host++) {
        g_autofree char *line = g_strdup_printf("127.0.0.1 %s\n", *host);
        if (!put_own_text(testbed, "/etc/hosts", line, error))
            return FALSE;
    }
    return TRUE;
}

gboolean testbed_add_scenario(Testbed *testbed, const Scenario *scenario, GError **error)
{
    testbed->keeps_tmp = TRUE;
    if (!rootfs_make_folder(testbed->rootfs, LAYOUT_TEMPORARY, error) ||
        !add_hosts(testbed, scenario, error) || !add_scenario_files(testbed, scenario, error) ||
        (scenario->setup && !run_setup(testbed, scenario->setup, error)))
        return FALSE;
    /* After the setup, which may want to make one of them itself. */
    named_folders_make(testbed->rootfs, testbed->target, testbed->places);
    return repository_make(testbed->rootfs, error);
}
