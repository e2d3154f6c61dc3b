#include "evals/init/hook_trust.h"

#include <string.h>

#include "base/array.h"
#include "base/temp_folder.h"
#include "harness/install_host.h"
#include "harness/target_load.h"
#include "run/hook_check.h"

static GPtrArray *ask_for_hooks(const Profile *profile, const cJSON *keys, const cJSON *files,
                                GError **error)
{
    g_autoptr(cJSON) data = json_copy(keys);
    json_set(data, "files", json_copy(files));
    g_autofree char *program = host_find_program(profile->install.program);
    const char *release = program || json_member(keys, "version") ? NULL : profile->install.oldest;
    g_autoptr(Target) probe = target_from_json(profile->name, ".", data, release, error);
    if (!probe)
        return NULL;
    g_autofree char *folder = target_install(probe, error) ? temp_folder_new(error) : NULL;
    if (!folder)
        return NULL;
    GPtrArray *hooks = hook_check_list(probe, folder, error);
    temp_folder_remove(folder, NULL);
    return hooks;
}

static gboolean holds_hash(const cJSON *files)
{
    JSON_EACH (file, files) {
        if (strstr(file->valuestring, "sha256:"))
            return TRUE;
    }
    return FALSE;
}

gboolean hook_trust_carry(PolicyCopy *copy, const cJSON *keys, GError **error)
{
    if (copy->profile->hooks.listed_by == DRIVER_NONE || !holds_hash(copy->files))
        return TRUE;
    g_autoptr(GPtrArray) before = ask_for_hooks(copy->profile, keys, copy->originals, error);
    g_autoptr(GPtrArray) after =
        before ? ask_for_hooks(copy->profile, keys, copy->files, error) : NULL;
    ARRAY_EACH (const Hook, old, before) {
        ARRAY_EACH (const Hook, new, after) {
            if (!old->hash || !new->hash || g_strcmp0(old->key, new->key) != 0)
                continue;
            JSON_EACH (file, copy->files) {
                g_autoptr(GString) text = g_string_new(file->valuestring);
                if (g_string_replace(text, old->hash, new->hash, 0) > 0)
                    cJSON_SetValuestring(file, text->str);
            }
        }
    }
    return after != NULL;
}
