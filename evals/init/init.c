#include "evals/init/init.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/temp_folder.h"
#include "evals/init/gather.h"
#include "harness/driver.h"
#include "harness/install_host.h"
#include "policy/scrub.h"
#include "run/hook_check.h"
#include "scenario/template.h"

#define BOM "\xef\xbb\xbf"

gboolean init_is_in_use(const Survey *survey)
{
    JSON_EACH (policy, json_member(survey->profile->data, "policy")) {
        g_auto(GStrv) found = survey_glob(survey, json_text(policy, "path"));
        if (*found)
            return TRUE;
    }
    const char *name = json_text(survey->profile->data, "install.program");
    g_autofree char *program = name ? host_find_program(name) : NULL;
    return program != NULL;
}

static char *read_policy(const Survey *survey, const char *path, GError **error)
{
    g_autofree char *file = survey_host_path(survey, path);
    g_autoptr(GBytes) content = document_read_file(file, error);
    if (!content)
        return NULL;
    gsize len = 0;
    const char *data = g_bytes_get_data(content, &len);
    if (!g_utf8_validate(data, len, NULL)) {
        error_set(error, ERROR_INPUT, "%s is not UTF-8 text; save it as that", file);
        return NULL;
    }
    GString *text = g_string_new(g_str_has_prefix(data, BOM) ? data + strlen(BOM) : data);
    g_string_replace(text, "\r\n", "\n", 0);
    return g_string_free(text, FALSE);
}

/* `unmapped` gets each file with its hooks still as the user wrote them. */
static gboolean take_policy(Survey *survey, cJSON *unmapped, GError **error)
{
    JSON_EACH (policy, json_member(survey->profile->data, "policy")) {
        g_auto(GStrv) paths = survey_glob(survey, json_text(policy, "path"));
        g_autofree char *why = g_strconcat(json_text(policy, "scope"), " policy", NULL);
        for (char **path = paths; *path; path++) {
            g_autofree char *text = read_policy(survey, *path, error);
            g_autofree char *kept = text ? scrub_settings(survey, *path, text, error) : NULL;
            if (!kept)
                return FALSE;
            /* A credential that one file names, even in a setting that is dropped, may stand bare
             * in another. */
            scrub_learn(survey, text);
            json_set_text(unmapped, *path, kept);
            survey_note(survey, "took", *path, why);
        }
    }
    JSON_EACH (file, unmapped) {
        g_autofree char *clean = scrub_text(survey, file->string, file->valuestring);
        g_autofree char *mapped = survey_map_paths(survey, clean);
        json_set_text(survey->files, file->string, mapped);
    }
    return TRUE;
}

static void note_left_files(Survey *survey)
{
    JSON_EACH (entry, json_get(survey->profile->data, "init.leave")) {
        g_auto(GStrv) paths = survey_glob(survey, entry->string);
        for (char **path = paths; *path; path++)
            survey_note(survey, "left", *path, entry->valuestring);
    }
}

static char *find_version(Survey *survey, const char *earlier_version)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(Installed) installed = install_find_on_path(survey->profile, &problem);
    if (installed && installed->version)
        return g_strdup(installed->version);
    survey_note(survey, earlier_version ? "kept" : "left", "the version",
                "no release on PATH tells it; give --harness-version");
    return NULL;
}

/* Asks a release of the harness which hooks it finds in `files`. */
static GPtrArray *ask_for_hooks(const Survey *survey, const char *version, const cJSON *files,
                                GError **error)
{
    const char *release = version ? version : json_text(survey->profile->data, "install.oldest");
    g_autoptr(Target) target = target_load(survey->profile->name, release, error);
    if (!target)
        return NULL;
    g_autoptr(cJSON) places = target_places(&layout_default);
    JSON_EACH (file, files) {
        g_autofree char *path = template_expand_path(file->string, places);
        g_autoptr(GBytes) content = g_bytes_new(file->valuestring, strlen(file->valuestring));
        target_add_file(target, path, content, FALSE);
    }
    if (!hook_check_is_needed(target))
        return hook_list_new();
    g_autofree char *folder = target_install(target, error) ? temp_folder_new(error) : NULL;
    if (!folder)
        return NULL;
    GPtrArray *hooks = hook_check_list(target, folder, error);
    temp_folder_remove(folder, NULL);
    return hooks;
}

static void replace_in_files(cJSON *files, const char *old, const char *new)
{
    JSON_EACH (file, files) {
        g_autoptr(GString) text = g_string_new(file->valuestring);
        if (g_string_replace(text, old, new, 0) > 0)
            cJSON_SetValuestring(file, text->str);
    }
}

/* Trust is in the hash of a hook, which mapping its paths changes. Wherever the hash of the hook as
 * it was is trusted, so is the new one; a hook that had changed since it was trusted stays out. */
static gboolean carry_trust(Survey *survey, const char *version, const GPtrArray *before,
                            GError **error)
{
    g_autoptr(GPtrArray) after = ask_for_hooks(survey, version, survey->files, error);
    ARRAY_EACH (const Hook, old, before) {
        ARRAY_EACH (const Hook, new, after) {
            if (old->hash && new->hash && g_strcmp0(old->key, new->key) == 0)
                replace_in_files(survey->files, old->hash, new->hash);
        }
    }
    return after != NULL;
}

static gboolean take_hooks(Survey *survey, const char *version, const cJSON *unmapped,
                           GError **error)
{
    gboolean asks = hook_lister(json_member(survey->profile->data, "hooks")) != NULL;
    g_autoptr(GPtrArray) hooks =
        asks ? ask_for_hooks(survey, version, unmapped, error) : hook_list_new();
    if (!hooks || (hooks->len > 0 && !carry_trust(survey, version, hooks, error)))
        return FALSE;
    JSON_EACH (file, asks ? NULL : unmapped) {
        g_autoptr(cJSON) settings = json_parse(file->valuestring, strlen(file->valuestring));
        hook_list_read(hooks, settings);
    }
    ARRAY_EACH (const Hook, hook, hooks) {
        if (hook->command)
            gather_hook(survey, hook->command);
    }
    return TRUE;
}

/* From the target's folder or the home where it can be, so that the target fits other machines. */
static char *portable_path(const Survey *survey, const char *path, const char *folder)
{
    const struct {
        const char *folder;
        const char *name;
    } starts[] = {{g_strcmp0(folder, survey->project) == 0 ? folder : NULL, "."},
                  {survey->home, "~"}};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        const char *start = starts[i].folder;
        if (start && g_str_has_prefix(path, start) && path[strlen(start)] == '/')
            return g_strconcat(starts[i].name, path + strlen(start), NULL);
    }
    return g_strdup(path);
}

static void append_text(cJSON *target, const char *key, const char *text)
{
    if (!json_member(target, key))
        cJSON_AddArrayToObject(target, key);
    cJSON_AddItemToArray(json_member(target, key), cJSON_CreateString(text));
}

static void describe_mounts(Survey *survey, const char *folder, cJSON *target)
{
    ARRAY_EACH (const SandboxMount, mount, survey->mounts) {
        g_autofree char *path = portable_path(survey, mount->source, folder);
        append_text(target, "mounts", path);
        survey_note(survey, "mounted", path, "a hook needs it; so does any machine that runs this");
    }
    ARRAY_EACH (const char, entry, survey->path) {
        g_autofree char *path = portable_path(survey, entry, folder);
        append_text(target, "path", path);
    }
    cJSON *links = json_first(survey->links) ? cJSON_AddObjectToObject(target, "links") : NULL;
    JSON_EACH (link, survey->links) {
        g_autofree char *path = portable_path(survey, link->valuestring, folder);
        json_set_text(links, link->string, path);
    }
}

cJSON *init_make_target(Survey *survey, const char *version, const char *earlier_version,
                        const char *folder, GError **error)
{
    g_autoptr(cJSON) unmapped = cJSON_CreateObject();
    if (!take_policy(survey, unmapped, error))
        return NULL;
    g_autofree char *release = version ? g_strdup(version) : find_version(survey, earlier_version);
    if (!take_hooks(survey, release ? release : earlier_version, unmapped, error))
        return NULL;
    note_left_files(survey);
    const char *preset = json_text(survey->profile->data, "init.preset");
    cJSON *target = cJSON_CreateObject();
    json_set_int(target, "format", 1);
    json_set_text(target, "harness", survey->profile->name);
    if (release)
        json_set_text(target, "version", release);
    if (preset)
        json_set_text(target, "preset", preset);
    describe_mounts(survey, folder, target);
    return target;
}
