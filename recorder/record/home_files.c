#include "recorder/record/home_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/array.h"
#include "base/pattern.h"
#include "base/text.h"
#include "harness/hook_files.h"
#include "harness/target.h"
#include "recorder/skill_data.h"
#include "trace/credential.h"

/* What defines a skill, an agent or a command, by its name. Gemini CLI's commands are TOML. */
#define DEFINITION_PATTERN                                                                         \
    "(?i)(\\.(mdx?|markdown|sh|bash|zsh|py|[cm]?[jt]s|rb|pl|lua|jq|awk)|/commands/.*\\.toml)\\z"

/* A list of EventFile in the making. */
typedef struct {
    GPtrArray *files;
    size_t bytes;
    Arena *arena;
} FileList;

static FileList file_list_new(Arena *arena)
{
    GPtrArray *files = arena_keep(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
    return (FileList){files, 0, arena};
}

static void add_file(FileList *list, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    struct stat status;
    if (!real || stat(real, &status) < 0 || !S_ISREG(status.st_mode) ||
        status.st_size > EVENT_FILE_MAX_BYTES || credential_is_file(path) ||
        credential_is_file(real) || list->files->len == HOME_FILES_MAX_COUNT ||
        list->bytes + status.st_size > HOME_FILES_MAX_BYTES)
        return;
    g_autoptr(GBytes) content = document_read_file(real, NULL);
    EventFile *file = content ? policy_file_describe(path, NULL, content, list->arena) : NULL;
    if (!file || !file->text)
        return;
    file->executable = (status.st_mode & S_IXUSR) != 0;
    list->bytes += status.st_size;
    g_ptr_array_add(list->files, file);
}

static gboolean has_shebang(const char *path)
{
    char start[2] = {0};
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    if (!file)
        return FALSE;
    size_t len = fread(start, 1, sizeof start, file);
    fclose(file);
    return len == sizeof start && memcmp(start, "#!", sizeof start) == 0;
}

static gboolean is_definition(const char *path)
{
    return !pattern_match(SKILL_DATA_PATTERN, path) &&
           (pattern_match(DEFINITION_PATTERN, path) || has_shebang(path));
}

gboolean home_files_is_skill_data(const GPtrArray *policy, const FoundFile *file)
{
    if (file->kind != POLICY_KIND_SUPPORT || !file->plugin || !strstr(file->path, "/skills/") ||
        is_definition(file->path))
        return FALSE;
    const char *name = strrchr(file->path, '/') + 1;
    ARRAY_EACH (const FoundFile, other, policy) {
        if (!other->content || strstr(other->path, "/skills/") ||
            g_str_has_suffix(other->path, ".md"))
            continue;
        Slice text = slice_of_bytes(other->content);
        if (text.len > 0 && memmem(text.data, text.len, name, strlen(name)))
            return FALSE;
    }
    return TRUE;
}

/* Where the harness keeps its notes on this project, if it has a folder for each; or NULL. */
static char *find_memory_folder(const Profile *profile, const Settings *settings)
{
    const Search *search = settings->search;
    Layout layout = {search->home, search->workspace, search->checkout.top,
                     search->checkout.main_checkout};
    g_autofree char *usual = target_memory_folder(profile, &layout, settings->values);
    return usual ? search_follow_moves(search, usual) : NULL;
}

static gboolean is_in_plugin(const GPtrArray *policy, const char *path)
{
    ARRAY_EACH (const FoundFile, file, policy) {
        if (file->plugin && g_str_equal(file->path, path))
            return TRUE;
    }
    return FALSE;
}

static guint count_folders(const char *path)
{
    guint count = 0;
    for (; *path; path++)
        count += *path == '/';
    return count;
}

static int compare_depths(gconstpointer left, gconstpointer right)
{
    return (int)count_folders(*(char *const *)left) - (int)count_folders(*(char *const *)right);
}

/* If a bound is reached, what lies deepest is left out: a skill's own file comes before those that
 * it refers to. `folder` is as find_memory_folder gives it. */
static GPtrArray *read_memory(const Profile *profile, const Search *search, const char *folder,
                              const GPtrArray *policy, Arena *arena)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    ARRAY_EACH (const MemoryGlob, glob, profile->memory) {
        if (glob->tier == MEMORY_TIER_POLICY || !strchr("~/", *glob->path))
            continue;
        g_autoptr(GPtrArray) matches =
            search_find_from(search, NULL, (char *[]){(char *)glob->path, NULL}, NULL);
        ARRAY_EACH (const Location, match, matches) {
            /* Memory that is not kept by project may be about any. */
            gboolean is_others =
                glob->tier == MEMORY_TIER_MEMORY && !(folder && folders_below(folder, match->path));
            gboolean is_data = glob->tier == MEMORY_TIER_SKILL && !is_definition(match->path);
            if (!is_others && !is_data && !is_in_plugin(policy, match->path))
                g_ptr_array_add(paths, g_strdup(match->path));
        }
    }
    g_ptr_array_sort(paths, compare_depths);
    FileList list = file_list_new(arena);
    ARRAY_EACH (const char, path, paths)
        add_file(&list, path);
    return list.files;
}

/* By name: the texts that may name a hook. */
static cJSON *list_settings(const EventStart *start, const GPtrArray *policy)
{
    cJSON *texts = cJSON_CreateObject();
    ARRAY_EACH (const FoundFile, file, policy) {
        g_autofree char *text = file->content ? text_copy_bytes(file->content) : NULL;
        if (text && (file->kind == POLICY_KIND_PLUGIN || strstr(text, "hooks")))
            json_set_text(texts, file->name, text);
    }
    for (const char *const *word = start->command; word && *word; word++) {
        g_autofree char *name = g_strdup_printf("argument-%td.json", word - start->command);
        if (strchr(*word, '{') && strstr(*word, "hooks"))
            json_set_text(texts, name, strchr(*word, '{'));
    }
    return texts;
}

static GPtrArray *read_hook_files(const EventStart *start, const Profile *profile,
                                  const Search *search, const GPtrArray *policy, Arena *arena)
{
    FileList list = file_list_new(arena);
    g_autoptr(cJSON) texts = list_settings(start, policy);
    if (!json_first(texts))
        return list.files;
    g_autoptr(PolicyCopy) copy = policy_copy_new(profile, user_paths_of_search(search), NULL);
    /* What the policy holds already is not taken again. */
    ARRAY_EACH (const FoundFile, file, policy)
        json_set_text(copy->files, file->name, "");
    hook_files_add(copy, texts);
    JSON_EACH (file, copy->originals) {
        g_autofree char *path = user_paths_to_host(copy->user, file->string);
        add_file(&list, path);
    }
    return list.files;
}

void home_files_read(EventStart *start, const Profile *profile, const Settings *settings,
                     const GPtrArray *policy, Arena *arena)
{
    const char *folder = arena_keep(arena, find_memory_folder(profile, settings), g_free);
    GPtrArray *memory = read_memory(profile, settings->search, folder, policy, arena);
    GPtrArray *hooks = read_hook_files(start, profile, settings->search, policy, arena);
    start->memory_folder = folder;
    start->memory_files = memory->len ? memory : NULL;
    start->hook_files = hooks->len ? hooks : NULL;
}
