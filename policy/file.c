#include "policy/file.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"

EventFile *policy_file_describe(const char *path, const char *scope, GBytes *content, Arena *arena)
{
    gsize len = 0;
    const char *data = g_bytes_get_data(content, &len);
    EventFile *file = arena_keep(arena, g_new0(EventFile, 1), g_free);
    file->path = arena_keep(arena, g_strdup(path), g_free);
    file->scope = scope;
    file->sha256 = arena_keep(arena, text_sha256(data, len), g_free);
    if (len <= EVENT_FILE_MAX_BYTES && g_utf8_validate_len(data, len, NULL))
        file->text = len ? arena_keep(arena, g_strndup(data, len), g_free) : "";
    return file;
}

PolicyFile *policy_file_with_text(const PolicyFile *file, char *text, Arena *arena)
{
    PolicyFile *copy = arena_keep(arena, g_memdup2(file, sizeof *file), g_free);
    copy->content =
        arena_keep(arena, g_bytes_new_take(text, strlen(text)), (GDestroyNotify)g_bytes_unref);
    copy->not_in_force = NULL;
    return copy;
}

const PolicyFile *policy_file_find(const GPtrArray *files, const char *path)
{
    ARRAY_EACH (const PolicyFile, file, files) {
        if (g_str_equal(file->path, path))
            return file;
    }
    return NULL;
}
