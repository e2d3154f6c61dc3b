#include "run/named_folders.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "base/text.h"
#include "policy/entries.h"
#include "scenario/template.h"

/* `keys` is the dotted path of `node`. The items of a list have that of the list. */
static void find_folders(GPtrArray *found, const char *pattern, const cJSON *node, const char *keys)
{
    if (cJSON_IsString(node)) {
        g_autofree char *setting = g_strconcat(keys, " = ", node->valuestring, NULL);
        char *folder = pattern_capture(pattern, setting);
        if (folder)
            g_ptr_array_add(found, folder);
    }
    JSON_EACH (child, node) {
        const char *key = cJSON_IsObject(node) ? child->string : "";
        g_autofree char *longer = g_strconcat(keys, *keys && *key ? "." : "", key, NULL);
        find_folders(found, pattern, child, longer);
    }
}

static void find_in_file(GPtrArray *found, const Profile *profile, const PolicyFile *file,
                         const cJSON *places)
{
    g_autoptr(GPtrArray) sources = policy_rule_sources(profile, file->path);
    ARRAY_EACH (const RuleSource, source, sources) {
        if (!source->folders)
            continue;
        g_autofree char *written = text_copy_bytes(file->content);
        g_autofree char *text = template_expand(written, places);
        g_autoptr(ConfigFile) config =
            config_file_parse(file->path, text, strlen(text), policy_stated_format(sources), NULL);
        if (config)
            find_folders(found, source->folders, config->root, "");
    }
}

void named_folders_make(const Rootfs *rootfs, const Target *target, const cJSON *places)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    ARRAY_EACH (const PolicyFile, file, target->profile ? target->files : NULL)
        find_in_file(found, target->profile, file, places);
    ARRAY_EACH (const char, written, found) {
        g_autofree char *path = target_resolve_path(target, written);
        if (layout_holds(target->layout, path) || text_path_is_within(path, LAYOUT_TEMPORARY))
            rootfs_make_folder(rootfs, path, NULL);
    }
}
