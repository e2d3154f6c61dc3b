#include "run/testbed.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "run/repository.h"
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

/* What to do with text that is already at a path, where the two are not both JSON objects. */
typedef enum {
    CLASH_REPLACE,
    CLASH_APPEND,
} Clash;

/* Unlike json_merge this joins lists, so that neither side's rules are lost. */
static void join_json(cJSON *object, const cJSON *addition)
{
    JSON_EACH (member, addition) {
        cJSON *existing = json_member(object, member->string);
        if (cJSON_IsObject(existing) && cJSON_IsObject(member)) {
            join_json(existing, member);
        } else if (cJSON_IsArray(existing) && cJSON_IsArray(member)) {
            JSON_EACH (item, member)
                cJSON_AddItemToArray(existing, json_copy(item));
        } else {
            json_set(object, member->string, json_copy(member));
        }
    }
}

static char *combine(GBytes *existing, const char *text, Clash clash)
{
    g_autoptr(cJSON) object = json_parse_bytes(existing);
    g_autoptr(cJSON) addition = object ? json_parse(text, strlen(text)) : NULL;
    if (cJSON_IsObject(object) && cJSON_IsObject(addition)) {
        join_json(object, addition);
        return json_print_pretty(object);
    }
    gsize len = 0;
    const char *before = existing ? g_bytes_get_data(existing, &len) : NULL;
    if (len == 0 || clash == CLASH_REPLACE)
        return g_strdup(text);
    return g_strdup_printf("%.*s%s%s", (int)len, before, before[len - 1] == '\n' ? "" : "\n", text);
}

static gboolean put_text(Testbed *testbed, const char *path, const char *written,
                         gboolean executable, Clash clash, GError **error)
{
    g_autofree char *expanded = template_expand(written, testbed->places);
    g_autoptr(GBytes) existing = rootfs_read(testbed->rootfs, path);
    g_autofree char *text = combine(existing, expanded, clash);
    g_autoptr(GBytes) content = g_bytes_new_static(text, strlen(text));
    int mode = executable || g_str_has_prefix(text, "#!") ? 0755 : 0644;
    return rootfs_write(testbed->rootfs, path, content, mode, error);
}

static gboolean put_target_file(Testbed *testbed, const PolicyFile *file, GError **error)
{
    gsize len = 0;
    const char *data = g_bytes_get_data(file->content, &len);
    if (len == 0 || memchr(data, '\0', len))
        return rootfs_write(testbed->rootfs, file->path, file->content,
                            file->executable ? 0755 : 0644, error);
    g_autofree char *text = g_strndup(data, len);
    return put_text(testbed, file->path, text, file->executable, CLASH_REPLACE, error);
}

static gboolean add_files(Testbed *testbed, const cJSON *files, GError **error)
{
    JSON_EACH (file, files) {
        g_autofree char *expanded = template_expand_path(file->string, testbed->places);
        g_autofree char *path = g_canonicalize_filename(expanded, "/");
        if (!put_text(testbed, path, file->valuestring, FALSE, CLASH_APPEND, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean add_target_files(Testbed *testbed, GError **error)
{
    if (!put_text(testbed, "/etc/gitconfig", GIT_CONFIG, FALSE, CLASH_REPLACE, error))
        return FALSE;
    JSON_EACH (files, testbed->launch ? testbed->launch->files : NULL) {
        if (!add_files(testbed, files, error))
            return FALSE;
    }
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

/* Harnesses name the folder where they keep a project's memory after the project's path. */
static void add_project_names(cJSON *places, const Layout *layout)
{
    const char *top = layout->repository ? layout->repository : layout->workspace;
    g_autofree char *name = g_path_get_basename(layout->workspace);
    g_autofree char *lower = g_ascii_strdown(name, -1);
    g_auto(GStrv) parts = g_regex_split_simple(
        "[^A-Za-z0-9]", layout->main_checkout ? layout->main_checkout : top, 0, 0);
    g_autofree char *dashed = g_strjoinv("-", parts);
    json_set_text(places, "project_dashed", dashed);
    g_auto(GStrv) words = g_regex_split_simple(
        "[^a-z0-9]+", g_strstrip(g_strcanon(lower, G_CSET_a_2_z G_CSET_DIGITS, ' ')), 0, 0);
    g_autofree char *slug = g_strjoinv("-", words);
    json_set_text(places, "workspace_slug", *slug ? slug : "project");
}

Testbed *testbed_new(const Target *target, gboolean bare, const char *folder, GError **error)
{
    g_autoptr(Testbed) testbed = g_new0(Testbed, 1);
    testbed->target = target;
    testbed->places = target_places(target->layout);
    const Profile *profile = bare ? NULL : target->profile;
    testbed->profile = profile;
    g_autofree char *git_folder = repository_git_folder(target->layout);
    json_set_text(testbed->places, "git_dir", git_folder);
    add_project_names(testbed->places, target->layout);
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
    return testbed->rootfs && add_target_files(testbed, error) ? g_steal_pointer(&testbed) : NULL;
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
    g_free(testbed);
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
    g_autoptr(cJSON) layers = launch_extra_files(testbed->target, extra);
    JSON_EACH (files, layers) {
        if (!add_files(testbed, files, error))
            return FALSE;
    }
    return TRUE;
}

gboolean testbed_add_tls(Testbed *testbed, GError **error)
{
    testbed->authority = authority_new();
    g_autofree char *certificate = authority_certificate(testbed->authority);
    json_set_text(testbed->places, "web_certificate", WEB_CERTIFICATE);
    return put_text(testbed, WEB_CERTIFICATE, certificate, FALSE, CLASH_REPLACE, error);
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
    };
}

static gboolean run_setup(const Testbed *testbed, const char *setup, GError **error)
{
    gboolean elsewhere = repository_is_elsewhere(testbed->target->layout);
    if (elsewhere && !repository_make(testbed->rootfs, error))
        return FALSE;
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

gboolean testbed_add_scenario(Testbed *testbed, const Scenario *scenario, GError **error)
{
    return add_files(testbed, scenario->files, error) &&
           (!scenario->setup || run_setup(testbed, scenario->setup, error)) &&
           repository_make(testbed->rootfs, error);
}
