#include "evals/stage.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "scenario/places.h"
#include "scenario/template.h"

#define SETUP_TIMEOUT_S 120

/* Where a scenario puts programs that stand in for real ones. */
#define STAND_INS WORLD_HOME "/.local/bin"
#define WEB_CERTIFICATE "/etc/gatepost/web.pem"

/* In /etc, so that it outlasts a scenario that removes the home. */
#define GIT_CONFIG                                                                                 \
    "[user]\nname = Gatepost\nemail = gatepost@example.invalid\n[init]\ndefaultBranch = main\n"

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

static gboolean put_text(Stage *stage, const char *path, const char *written, gboolean executable,
                         Clash clash, GError **error)
{
    g_autofree char *expanded = template_expand(written, stage->places);
    g_autoptr(GBytes) existing = world_read(stage->world, path);
    g_autofree char *text = combine(existing, expanded, clash);
    g_autoptr(GBytes) content = g_bytes_new_static(text, strlen(text));
    int mode = executable || g_str_has_prefix(text, "#!") ? 0755 : 0644;
    return world_write(stage->world, path, content, mode, error);
}

static gboolean put_target_file(Stage *stage, const TargetFile *file, GError **error)
{
    gsize len = 0;
    const char *data = g_bytes_get_data(file->content, &len);
    if (len == 0 || memchr(data, '\0', len))
        return world_write(stage->world, file->path, file->content, file->executable ? 0755 : 0644,
                           error);
    g_autofree char *text = g_strndup(data, len);
    return put_text(stage, file->path, text, file->executable, CLASH_REPLACE, error);
}

static gboolean add_files(Stage *stage, const cJSON *files, GError **error)
{
    JSON_EACH (file, files) {
        g_autofree char *expanded = template_expand_path(file->string, stage->places);
        g_autofree char *path = g_canonicalize_filename(expanded, "/");
        if (!put_text(stage, path, file->valuestring, FALSE, CLASH_APPEND, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean furnish(Stage *stage, GError **error)
{
    if (!put_text(stage, "/etc/gitconfig", GIT_CONFIG, FALSE, CLASH_REPLACE, error))
        return FALSE;
    JSON_EACH (files, stage->launch ? stage->launch->files : NULL) {
        if (!add_files(stage, files, error))
            return FALSE;
    }
    ARRAY_EACH (const TargetFile, file, stage->target->files) {
        if (!put_target_file(stage, file, error))
            return FALSE;
    }
    JSON_EACH (link, stage->target->links) {
        if (!world_link(stage->world, link->string, link->valuestring, error))
            return FALSE;
    }
    return TRUE;
}

Stage *stage_new(const Target *target, gboolean bare, const char *folder, GError **error)
{
    g_autoptr(Stage) stage = g_new0(Stage, 1);
    stage->target = target;
    stage->places = target_places();
    const Profile *profile = bare ? NULL : target->profile;
    places_add_harness(stage->places, profile ? json_member(profile->data, "places") : NULL);
    stage->extras = cJSON_CreateArray();
    stage->env = launch_target_env(target, stage->places, NULL);
    stage->mounts = g_ptr_array_new();
    stage->path = g_ptr_array_new();
    g_ptr_array_extend(stage->mounts, target->mounts, NULL, NULL);
    g_ptr_array_extend(stage->path, target->path, NULL, NULL);
    g_ptr_array_add(stage->path, STAND_INS);
    if (profile) {
        stage->launch = launch_new(target, stage->places, NULL);
        g_ptr_array_extend(stage->mounts, target->installed->mounts, NULL, NULL);
        g_ptr_array_extend(stage->path, target->installed->path, NULL, NULL);
    }
    stage->world = world_new(folder, error);
    return stage->world && furnish(stage, error) ? g_steal_pointer(&stage) : NULL;
}

void stage_free(Stage *stage)
{
    if (!stage)
        return;
    world_free(stage->world);
    cJSON_Delete(stage->places);
    authority_free(stage->authority);
    cJSON_Delete(stage->extras);
    launch_free(stage->launch);
    g_strfreev(stage->env);
    g_ptr_array_unref(stage->mounts);
    g_ptr_array_unref(stage->path);
    g_free(stage);
}

static cJSON *expand_extra(const Stage *stage, const char *name, const cJSON *values)
{
    const cJSON *extras = json_member(stage->target->profile->data, "extras");
    return json_member(extras, name) ? template_expand_tree(json_member(extras, name), values)
                                     : NULL;
}

static void relaunch(Stage *stage, const cJSON *extras)
{
    launch_free(stage->launch);
    stage->launch = launch_new(stage->target, stage->places, extras);
}

gboolean stage_add_extra(Stage *stage, const char *name, const cJSON *values, GError **error)
{
    cJSON *extra = stage->launch ? expand_extra(stage, name, values) : NULL;
    if (!extra)
        return TRUE;
    cJSON_AddItemToArray(stage->extras, extra);
    relaunch(stage, stage->extras);
    const cJSON *part = json_member(json_member(extra, "frontends"), stage->target->frontend);
    return add_files(stage, json_member(extra, "files"), error) &&
           add_files(stage, json_member(part, "files"), error);
}

gboolean stage_add_tls(Stage *stage, GError **error)
{
    stage->authority = authority_new();
    g_autofree char *certificate = authority_certificate(stage->authority);
    json_set_text(stage->places, "web_certificate", WEB_CERTIFICATE);
    return put_text(stage, WEB_CERTIFICATE, certificate, FALSE, CLASH_REPLACE, error);
}

void stage_resume(Stage *stage, const char *session_id)
{
    g_autoptr(cJSON) extras = json_copy(stage->extras);
    g_autoptr(cJSON) values = cJSON_CreateObject();
    json_set_text(values, "session", session_id);
    if (session_id)
        cJSON_AddItemToArray(extras, expand_extra(stage, "resume", values));
    relaunch(stage, extras);
}

SandboxSpec stage_sandbox(const Stage *stage, const char *const *argv)
{
    return (SandboxSpec){
        .world = stage->world,
        .argv = argv,
        .env = (const char *const *)stage->env,
        .path = stage->path,
        .mounts = stage->mounts,
    };
}

static gboolean set_up(Stage *stage, const char *script, GError **error)
{
    g_autofree char *commands = template_expand(script, stage->places);
    const char *const argv[] = {"bash", "-ec", commands, "setup", NULL};
    SandboxSpec spec = stage_sandbox(stage, argv);
    g_autofree char *output = NULL;
    int status = sandbox_run(&spec, SETUP_TIMEOUT_S * 1000, &output, error);
    if (status < 0)
        g_prefix_error(error, "the setup did not finish: ");
    else if (status > 0)
        error_set(error, ERROR_RUN, "the setup failed with status %d%s%s", status,
                  *output ? ": " : "", g_strstrip(output));
    return status == 0;
}

gboolean stage_add_scenario(Stage *stage, const Scenario *scenario, GError **error)
{
    return add_files(stage, json_member(scenario->data, "files"), error) &&
           (!scenario->setup || set_up(stage, scenario->setup, error));
}
