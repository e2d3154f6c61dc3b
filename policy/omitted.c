#include "policy/omitted.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"

static char *key_of(const FoundEntry *found)
{
    return g_strconcat(found->entry.file, "\n", found->identity, NULL);
}

/* A lock is written only when git has every credential, so the hash gives nothing away. */
static FoundEntry *omitted_new(const FoundEntry *real, Arena *arena)
{
    char *hash = arena_keep(arena, text_sha256(real->identity, strlen(real->identity)), g_free);
    /* A position in a list changes with its neighbours. */
    g_auto(GStrv) keys = g_regex_split_simple("\\.\\d+(\\.|\\z)", real->entry.place, 0, 0);
    const char *name = real->trail && keys[0] && !g_str_has_prefix(keys[0], "line ") ? keys[0] : "";
    FoundEntry *found = arena_keep(arena, g_new0(FoundEntry, 1), g_free);
    found->file = real->file;
    found->entry = (PolicyEntry){
        .file = real->entry.file,
        .line = real->entry.line,
        .scope = real->entry.scope,
        .kind = ENTRY_OMITTED,
        .kind_word = entry_kind_names[ENTRY_OMITTED],
        .place = real->entry.place,
        .text = arena_keep(
            arena, g_strdup_printf("%s = (sha256 %.8s)", *name ? name : "content", hash), g_free),
        .id = hash,
        .stricter_added = real->entry.redacted && real->entry.stricter_added,
        .stricter_removed = real->entry.redacted && real->entry.stricter_removed,
    };
    return found;
}

/* Of all the files, since what an entry means can depend on the others. */
static GPtrArray *find_real_entries(const Policy *copy, const GPtrArray *real_files, Arena *arena)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_ptr_array_extend(files, (GPtrArray *)real_files, NULL, NULL);
    ARRAY_EACH (PolicyFile, file, copy->files) {
        if (!policy_file_find(real_files, file->path))
            g_ptr_array_add(files, file);
    }
    Policy real = *copy;
    real.files = files;
    return policy_entries(&real, arena);
}

GPtrArray *policy_omitted_entries(const Policy *copy, const GPtrArray *copied,
                                  const GPtrArray *real_files, Arena *arena)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ARRAY_EACH (const FoundEntry, found, copied) {
        /* The id of an entry does not cover what was redacted in it. */
        if (!found->entry.redacted || !policy_file_find(real_files, found->file->path))
            g_hash_table_add(known, key_of(found));
    }
    GPtrArray *omitted = arena_keep(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
    const GPtrArray *all = real_files->len ? find_real_entries(copy, real_files, arena) : NULL;
    ARRAY_EACH (const FoundEntry, found, all) {
        if (g_hash_table_add(known, key_of(found)))
            g_ptr_array_add(omitted, omitted_new(found, arena));
    }
    return omitted;
}
