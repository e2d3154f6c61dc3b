#include "run/shared_file.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "policy/config_file.h"
#include "policy/config_join.h"

/* NULL unless the text is an object, or blank. */
static ConfigFile *read_object(const char *text, ConfigFormat format)
{
    g_autoptr(ConfigFile) file = config_file_parse("", text, strlen(text), format, NULL);
    return file && cJSON_IsObject(file->root) ? g_steal_pointer(&file) : NULL;
}

static gboolean is_strict_json(const char *text)
{
    g_autoptr(cJSON) json = json_parse(text, strlen(text));
    return json != NULL;
}

/* Harnesses differ on a blank file. A user's is taken for an empty object, so that it gets the
 * defaults; an administrator's stays blank, for the harness to judge. */
static gboolean counts_as_empty(const Rootfs *rootfs, const char *path, const char *text)
{
    g_autoptr(ConfigFile) file = read_object(text, CONFIG_JSON);
    return file && !strchr(text, '{') && layout_holds(rootfs_layout(rootfs), path);
}

static char *put_target_over(const Rootfs *rootfs, const SharedFile *file, const char *before)
{
    g_autoptr(ConfigFile) defaults = read_object(before, CONFIG_JSONC);
    if (!defaults)
        return g_strdup(file->text);
    if (counts_as_empty(rootfs, file->path, file->text))
        return g_strdup(before);
    char *joined = config_join(file->text, defaults->root, JOIN_UNDER, NULL);
    return joined ? joined : g_strdup(file->text);
}

static char *add_to(const Rootfs *rootfs, const SharedFile *file, const char *before,
                    GError **error)
{
    g_autoptr(ConfigFile) addition = read_object(file->text, CONFIG_JSONC);
    if (!addition || !strchr(file->text, '{')) {
        gboolean ends_line = !*before || g_str_has_suffix(before, "\n");
        return g_strconcat(before, ends_line ? "" : "\n", file->text, NULL);
    }
    if (counts_as_empty(rootfs, file->path, before))
        return g_strdup(file->text);
    /* Of the two texts, the one that a harness might refuse is kept. */
    if (!is_strict_json(file->text) && is_strict_json(before))
        return put_target_over(rootfs, file, before);
    const char *clash = NULL;
    g_autofree char *joined = config_join(before, addition->root, JOIN_OVER, &clash);
    if (!clash || file->origin != FILE_FROM_SCENARIO)
        return joined ? g_steal_pointer(&joined) : g_strdup(before);
    error_set(error, ERROR_RUN,
              "the scenario and the target both have %s, with values of different types for \"%s\"",
              file->path, clash);
    return NULL;
}

static gboolean write_text(Rootfs *rootfs, const char *path, const char *text, gboolean executable,
                           GError **error)
{
    g_autoptr(GBytes) content = g_bytes_new_static(text, strlen(text));
    int mode = executable || g_str_has_prefix(text, "#!") ? 0755 : 0644;
    return rootfs_write(rootfs, path, content, mode, error);
}

gboolean shared_file_put(Rootfs *rootfs, const SharedFile *file, GError **error)
{
    g_autoptr(GBytes) existing = rootfs_read(rootfs, file->path);
    if (!existing)
        return write_text(rootfs, file->path, file->text, file->executable, error);
    g_autofree char *before = text_copy_bytes(existing);
    /* Nothing can be added to what is no text, such as settings saved as UTF-16. */
    if (strlen(before) < g_bytes_get_size(existing) && file->origin != FILE_FROM_TARGET)
        return TRUE;
    g_autofree char *text = file->origin == FILE_FROM_TARGET ? put_target_over(rootfs, file, before)
                                                             : add_to(rootfs, file, before, error);
    return text && write_text(rootfs, file->path, text, file->executable, error);
}

gboolean shared_file_remove_keys(Rootfs *rootfs, const char *path, const char *const *keys,
                                 GError **error)
{
    g_autoptr(GBytes) content = rootfs_read(rootfs, path);
    gsize len = 0;
    const char *data = content ? g_bytes_get_data(content, &len) : NULL;
    g_autoptr(ConfigFile) file =
        len ? config_file_parse(path, data, len, config_format_of(path), NULL) : NULL;
    if (!file)
        return TRUE;
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    for (; *keys; keys++) {
        cJSON *node = json_get(file->root, *keys);
        if (node)
            g_ptr_array_add(nodes, node);
    }
    g_autofree char *text = config_file_without(file, nodes);
    return write_text(rootfs, path, text, FALSE, error);
}
