/* The target for the settings files that people write. The first byte picks the format. */
#include <string.h>

#include "base/array.h"
#include "harness/target_load.h"
#include "harness/target_policy.h"
#include "tests/fuzz/fuzz.h"

typedef struct {
    char letter;
    ConfigFormat format;
    const char *harness;
    const char *path;
} Kind;

static const Kind kinds[] = {
    {'j', CONFIG_JSON, "claude-code", "~/.claude/settings.json"},
    {'c', CONFIG_JSONC, "opencode", "opencode.json"},
    {'t', CONFIG_TOML, "gemini-cli", "~/.gemini/policies/a.toml"},
    {'m', CONFIG_FRONT_MATTER, "opencode", ".opencode/agents/a.md"},
    {'s', CONFIG_STARLARK, "codex", "~/.codex/rules/a.rules"},
};

static guint count_lines(const char *text)
{
    guint count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

/* An edited file still parses, with as many lines. In YAML an edit may take away an anchor. */
static void check_edited(const ConfigFile *file, char *edited)
{
    g_assert_cmpuint(count_lines(edited), ==, count_lines(file->text->str));
    g_autoptr(GError) error = NULL;
    config_file_free(config_file_parse("", edited, strlen(edited), file->format, &error));
    if (file->format != CONFIG_FRONT_MATTER)
        g_assert_no_error(error);
    g_free(edited);
}

static void remove_each(const ConfigFile *file, const cJSON *parent, guint *budget)
{
    for (cJSON *node = parent->child; node && *budget; node = node->next) {
        --*budget;
        g_assert_cmpuint(config_file_line(file, node), >, 0);
        g_autoptr(GPtrArray) nodes = g_ptr_array_new();
        g_ptr_array_add(nodes, node);
        check_edited(file, config_file_without(file, nodes));
        remove_each(file, node, budget);
    }
}

static void use_entries(const Kind *kind, GBytes *content)
{
    static Target *targets[G_N_ELEMENTS(kinds)];
    Target **target = &targets[kind - kinds];
    if (!*target)
        *target = target_load(kind->harness, NULL, NULL);
    Folders folders = target_folders(*target);
    g_autofree char *path = folders_expand(&folders, kind->path);
    g_ptr_array_set_size((*target)->files, 0);
    target_add_file(*target, path, content, FALSE);
    g_autoptr(Arena) arena = arena_new();
    const GPtrArray *entries = target_entries(*target, arena);
    g_autoptr(GError) error = NULL;
    const Target *again =
        target_rebuilt(target_without(*target, entries, arena), entries, arena, &error);
    g_assert_true(!again != !error);
}

void fuzz_policy(GBytes *input)
{
    gsize len = 0;
    const char *data = g_bytes_get_data(input, &len);
    const Kind *kind = kinds;
    while (len && kind < kinds + G_N_ELEMENTS(kinds) && kind->letter != *data)
        kind++;
    if (!len || kind == kinds + G_N_ELEMENTS(kinds))
        return;
    g_autoptr(GBytes) content = g_bytes_new(data + 1, len - 1);
    use_entries(kind, content);
    g_autoptr(GError) error = NULL;
    g_autoptr(ConfigFile) file = config_file_parse("", data + 1, len - 1, kind->format, &error);
    g_assert_true(!file != !error);
    if (!file)
        return;
    check_edited(file, config_file_without_comments(file));
    remove_each(file, file->root, &(guint){40});
}
