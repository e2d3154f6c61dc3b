#include "recorder/record/start_event.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "scenario/template.h"

/* Its text is left out if it is too long, or is not UTF-8. */
static EventFile *policy_file_new(const char *name, const char *scope, const char *data, size_t len,
                                  Arena *arena)
{
    EventFile *file = arena_keep(arena, g_new0(EventFile, 1), g_free);
    file->path = arena_keep(arena, g_strdup(name), g_free);
    file->scope = scope;
    file->sha256 = arena_keep(arena, text_sha256(data, len), g_free);
    if (len <= EVENT_FILE_MAX_BYTES && g_utf8_validate_len(data, len, NULL))
        file->text = len ? arena_keep(arena, g_strndup(data, len), g_free) : "";
    return file;
}

/* Of EventFile, which belong to `arena`. */
static GPtrArray *read_policy(const Profile *profile, const Settings *settings, Arena *arena)
{
    GPtrArray *files = g_ptr_array_new();
    if (!profile)
        return files;
    g_autoptr(GPtrArray) found = policy_find_with(profile, settings);
    ARRAY_EACH (const FoundFile, file, found) {
        if (!file->content)
            continue;
        gsize len = 0;
        const char *data = g_bytes_get_data(file->content, &len);
        EventFile *entry =
            policy_file_new(file->name, policy_scope_names[file->scope], data, len, arena);
        entry->executable = file->executable;
        g_ptr_array_add(files, entry);
    }
    ARRAY_EACH (const RecordPolicy, entry, profile->record->policy) {
        g_autofree char *text = template_expand(entry->text, settings->values);
        if (*text)
            g_ptr_array_add(files, policy_file_new(entry->path, policy_scope_names[entry->scope],
                                                   text, strlen(text), arena));
    }
    return files;
}

Event *start_event_new(const Profile *profile, const char *version, char *const *argv,
                       const Settings *settings)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GPtrArray) policy_files = read_policy(profile, settings, arena);
    g_auto(GStrv) env = profile ? policy_find_variables_with(profile, settings) : NULL;
    EventStart start = {
        .command = (const char *const *)argv,
        .harness = profile ? profile->name : NULL,
        .version = version,
        .frontend = json_text(settings->values, "frontend"),
        .home = settings->search->home,
        .workspace = git_state_read(settings->search->workspace, arena),
        .policy_files = policy_files,
        .env = env && *env ? (const char *const *)env : NULL,
    };
    return event_copy(&(Event){.kind = EVENT_START, .start = start});
}
