#include "recorder/record/start_event.h"

#include <string.h>

#include "base/array.h"
#include "policy/file.h"
#include "scenario/template.h"
#include "trace/credential.h"

/* Of what plugins and settings need besides, such as scripts. */
#define SUPPORT_MAX_BYTES (4 << 20)

/* `room` is what is left of SUPPORT_MAX_BYTES. */
static EventFile *describe(const FoundFile *file, size_t *room, Arena *arena)
{
    g_autoptr(GBytes) content = file->content ? g_bytes_ref(file->content) : g_bytes_new(NULL, 0);
    EventFile *entry =
        policy_file_describe(file->name, policy_scope_names[file->scope], content, arena);
    entry->executable = file->executable;
    size_t len = file->kind == POLICY_KIND_SUPPORT && entry->text ? strlen(entry->text) : 0;
    if (!file->content || len > *room ||
        (len && !file->stands_in && credential_is_file(file->path)))
        entry->text = NULL;
    else
        *room -= len;
    return entry;
}

/* Of EventFile, which belong to `arena`. */
static GPtrArray *read_policy(const Profile *profile, const Settings *settings, Arena *arena)
{
    GPtrArray *files = g_ptr_array_new();
    if (!profile)
        return files;
    size_t room = SUPPORT_MAX_BYTES;
    g_autoptr(GPtrArray) found = policy_find_with(profile, settings);
    ARRAY_EACH (const FoundFile, file, found) {
        if (!file->problem)
            g_ptr_array_add(files, describe(file, &room, arena));
    }
    ARRAY_EACH (const RecordPolicy, entry, profile->record->policy) {
        g_autofree char *text = template_expand(entry->text, settings->values);
        g_autoptr(GBytes) content = g_bytes_new(text, strlen(text));
        if (*text)
            g_ptr_array_add(files,
                            policy_file_describe(entry->path, policy_scope_names[entry->scope],
                                                 content, arena));
    }
    return files;
}

/* Those that hold policy, and those that move a folder, since the files may name paths in it. */
static GStrv read_variables(const Profile *profile, const Settings *settings)
{
    GStrv env = policy_find_variables_with(profile, settings);
    ARRAY_EACH (const Relocation, moved, settings->search->moved)
        env = g_environ_setenv(env, moved->variable, g_getenv(moved->variable), TRUE);
    return env;
}

Event *start_event_new(const Profile *profile, const char *version, char *const *argv,
                       const Settings *settings)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GPtrArray) policy_files = read_policy(profile, settings, arena);
    g_auto(GStrv) env = profile ? read_variables(profile, settings) : NULL;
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
    start.workspace.main_checkout = settings->search->checkout.main_checkout;
    return event_copy(&(Event){.kind = EVENT_START, .start = start});
}
