#include "recorder/record/start_event.h"

#include <string.h>

#include "base/array.h"
#include "policy/file.h"
#include "policy/sanitise.h"
#include "recorder/record/home_files.h"
#include "recorder/record/program.h"
#include "scenario/template.h"
#include "trace/credential.h"

/* Of what plugins and settings need besides, such as scripts. */
#define SUPPORT_MAX_BYTES (4 << 20)

/* `room` is what is left of SUPPORT_MAX_BYTES. */
static EventFile *describe(const GPtrArray *found, const FoundFile *file, size_t *room,
                           Arena *arena)
{
    g_autoptr(GBytes) content = file->content ? g_bytes_ref(file->content) : g_bytes_new(NULL, 0);
    EventFile *entry =
        policy_file_describe(file->name, policy_scope_names[file->scope], content, arena);
    entry->executable = file->executable;
    size_t len = file->kind == POLICY_KIND_SUPPORT && entry->text ? strlen(entry->text) : 0;
    if (!file->content || len > *room || home_files_is_skill_data(found, file) ||
        (len && !file->stands_in && credential_is_file(file->path)))
        entry->text = NULL;
    else
        *room -= len;
    return entry;
}

/* Of EventFile, which belong to `arena`. `found` is of FoundFile. */
static GPtrArray *read_policy(const Profile *profile, const Settings *settings,
                              const GPtrArray *found, Arena *arena)
{
    GPtrArray *files = g_ptr_array_new();
    if (!profile)
        return files;
    size_t room = SUPPORT_MAX_BYTES;
    ARRAY_EACH (const FoundFile, file, found) {
        if (!file->problem)
            g_ptr_array_add(files, describe(found, file, &room, arena));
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

/* A variable may hold a whole config, with servers and their keys that a replay leaves out. */
static void drop_unused_settings(char **entry, const Profile *profile, const Search *search)
{
    const char *value = strchr(*entry, '=');
    if (!value || value[1] != '{')
        return;
    g_autoptr(UserPaths) paths = user_paths_of_search(search);
    g_autofree char *kept = sanitise_settings(profile, paths, "variable.json", value + 1);
    g_autofree char *whole = *entry;
    *entry = g_strdup_printf("%.*s=%s", (int)(value - whole), whole, kept);
}

static gboolean uses_value(const ReplayOption *option)
{
    for (char **word = option->args; *word; word++) {
        if (strstr(*word, "{{"))
            return TRUE;
    }
    return option->match || option->files;
}

/* The program's name, and the options that a replay goes by. */
static GStrv cut_command(const Profile *profile, char *const *argv)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, argv[0]);
    int program = program_find_word(profile, argv);
    if (program > 0)
        g_strv_builder_add(words, argv[program]);
    g_autoptr(GPtrArray) options =
        replay_section_find_options(&profile->replay, (const char *const *)argv);
    ARRAY_EACH (const GivenOption, given, options) {
        g_strv_builder_add(words, given->option->names[0]);
        if (given->option->takes != TAKES_NOTHING)
            g_strv_builder_add(words, uses_value(given->option) ? given->value : "");
    }
    return g_strv_builder_end(words);
}

/* Those that hold policy, and those that move a folder, since the files may name paths in it. */
static GStrv read_variables(const Profile *profile, const Settings *settings)
{
    GStrv env = policy_find_variables_with(profile, settings);
    for (char **entry = env; entry && *entry; entry++)
        drop_unused_settings(entry, profile, settings->search);
    ARRAY_EACH (const Relocation, moved, settings->search->moved)
        env = g_environ_setenv(env, moved->variable,
                               g_environ_getenv(settings->search->env, moved->variable), TRUE);
    return env;
}

Event *start_event_new(const StartSpec *spec)
{
    const Profile *profile = spec->profile;
    const Search *search = spec->settings->search;
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GPtrArray) found = profile ? policy_find_with(profile, spec->settings) : NULL;
    g_autoptr(GPtrArray) policy_files = read_policy(profile, spec->settings, found, arena);
    g_auto(GStrv) env = profile ? read_variables(profile, spec->settings) : NULL;
    g_auto(GStrv) cut = profile && spec->is_launch && spec->argv && *spec->argv
                            ? cut_command(profile, spec->argv)
                            : NULL;
    EventStart start = {
        .command = (const char *const *)(cut ? cut : spec->argv),
        .harness = profile ? profile->name : NULL,
        .version = spec->version,
        .frontend = frontend_names[spec->frontend],
        .home = search->home,
        .workspace.path = search->workspace,
        .policy_files = policy_files,
        .env = env && *env ? (const char *const *)env : NULL,
    };
    if (!spec->policy_only)
        start.workspace =
            spec->workspace ? *spec->workspace : git_state_read(search->workspace, arena);
    if (!spec->policy_only && profile)
        home_files_read(&start, profile, spec->settings, found, arena);
    start.workspace.main_checkout = search->checkout.main_checkout;
    return event_copy(&(Event){.kind = EVENT_START, .start = start});
}

gboolean start_event_has_policy(const EventStart *start, const StartSpec *spec)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GPtrArray) found = policy_find_with(spec->profile, spec->settings);
    g_autoptr(GPtrArray) files = read_policy(spec->profile, spec->settings, found, arena);
    g_auto(GStrv) env = read_variables(spec->profile, spec->settings);
    if (files->len != start->policy_files->len ||
        (start->env ? !g_strv_equal(start->env, (const char *const *)env) : *env != NULL))
        return FALSE;
    ARRAY_EACH (const EventFile, file, files) {
        const EventFile *earlier = start->policy_files->pdata[file_at];
        if (g_strcmp0(file->path, earlier->path) != 0 ||
            g_strcmp0(file->sha256, earlier->sha256) != 0)
            return FALSE;
    }
    return TRUE;
}
