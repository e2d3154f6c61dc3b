#include "replay/folder_move.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "base/text.h"
#include "policy/checkout.h"

/* A path is not the end or the start of a longer name, though in JSON it may follow an escape. */
#define PATH_START "(?:(?<![\\w.-])|(?<=\\\\[nrt]))"
#define PATH_END "(?![\\w-]|\\.\\w)"
/* Every machine has these, so a path in one means the same wherever the command runs. */
#define SHARED_FOLDER                                                                              \
    "\\A/(tmp|var|var/tmp|dev/shm|run|usr|usr/local|etc|opt|srv|mnt|media|home)?\\z"

struct FolderMove {
    GRegex *paths;
    GHashTable *words;     /* from each path to what stands for it in a request */
    GHashTable *new_paths; /* from each old path */
    GHashTable *alone;     /* the paths that count only where nothing below them is named */
    GString *description;
};

/* The root is part of every path. A path that JSON would escape cannot be put into a reply. */
static gboolean can_move(const char *path)
{
    return path &&
           g_regex_match_simple("\\A/[^\"\\\\\\x00-\\x1f]{1,4096}\\z", path, G_REGEX_RAW, 0);
}

/* Where one path is two things, nothing tells which of them a text means, so they share a word. */
static void add_words(FolderMove *move, const char *old, const char *new, const char *word)
{
    const char *known = g_hash_table_lookup(move->words, old);
    known = known ? known : g_hash_table_lookup(move->words, new);
    g_hash_table_insert(move->words, g_strdup(old), (char *)(known ? known : word));
    g_hash_table_insert(move->words, g_strdup(new), (char *)(known ? known : word));
}

static void add_pair(FolderMove *move, const char *old, const char *new, const char *word)
{
    add_words(move, old, new, word);
    g_hash_table_insert(move->new_paths, g_strdup(old), g_strdup(new));
}

/* A folder and all that is in it. */
static void add_tree(FolderMove *move, const char *old, const char *new, const char *word)
{
    if (!can_move(old) || !can_move(new) || pattern_match(SHARED_FOLDER, old))
        return;
    add_pair(move, old, new, word);
    if (strcmp(old, new) != 0)
        g_string_append_printf(move->description, "%sfrom %s to %s",
                               move->description->len ? ", and " : "", old, new);
}

/* Claude Code names a project's memory folder so. */
static char *with_dashes(const char *path)
{
    return g_strcanon(g_strdup(path), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '-');
}

static int longest_first(gconstpointer left, gconstpointer right)
{
    return (int)strlen(right) - (int)strlen(left);
}

static GRegex *match_any(const FolderMove *move)
{
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(move->words), longest_first);
    g_autoptr(GString) pattern = g_string_new(PATH_START "(?:");
    for (const GList *path = sorted; path; path = path->next) {
        g_autofree char *escaped = g_regex_escape_string(path->data, -1);
        g_string_append_printf(pattern, "%s%s%s", escaped,
                               g_hash_table_contains(move->alone, path->data) ? "(?!/)" : "",
                               path->next ? "|" : ")" PATH_END);
    }
    return g_regex_new(pattern->str, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
}

static void add_names(FolderMove *move, const char *old, const char *new)
{
    g_autofree char *old_name = with_dashes(old);
    g_autofree char *new_name = with_dashes(new);
    add_pair(move, old_name, new_name, "<workspace>");
}

/* Lets a request say where the command runs, though the paths below that go by the top. */
static void add_working_folder(FolderMove *move, const char *folder, const char *word)
{
    if (g_hash_table_contains(move->words, folder))
        return;
    g_hash_table_insert(move->words, g_strdup(folder), (char *)word);
    g_hash_table_add(move->alone, g_strdup(folder));
}

static void add_workspace(FolderMove *move, const EventWorkspace *recorded, const char *folder)
{
    const char *old = recorded->path;
    const char *new = folder;
    g_auto(Checkout) checkout = checkout_find(folder);
    if (can_move(recorded->root) && can_move(checkout.top)) {
        old = recorded->root;
        new = checkout.top;
    } else if (text_path_is_within(new, old)) {
        new = old;
    } else if (text_path_is_within(old, new) && g_file_test(old, G_FILE_TEST_IS_DIR)) {
        old = new;
    }
    add_tree(move, old, new, "<workspace>");
    add_names(move, recorded->path, folder);
    add_names(move, old, new);
    const char *word = g_hash_table_lookup(move->words, old);
    if (word && text_path_is_within(recorded->path, old) && text_path_is_within(folder, new)) {
        /* Each of the two folders has a path on either side. */
        const char *const below[] = {recorded->path + strlen(old), folder + strlen(new)};
        for (size_t i = 0; i < G_N_ELEMENTS(below) && strcmp(below[0], below[1]) != 0; i++) {
            g_autofree char *was = g_strconcat(old, below[i], NULL);
            g_autofree char *is = g_strconcat(new, below[i], NULL);
            add_working_folder(move, was, word);
            add_working_folder(move, is, word);
            g_hash_table_insert(move->new_paths, g_steal_pointer(&was), g_steal_pointer(&is));
        }
        return;
    }
    add_working_folder(move, recorded->path, "<workspace>");
    add_working_folder(move, folder, "<workspace>");
}

FolderMove *folder_move_new(const EventStart *start, const char *workspace, const char *home)
{
    gboolean has_workspace = can_move(start->workspace.path) && can_move(workspace);
    g_autoptr(FolderMove) move = g_new0(FolderMove, 1);
    move->words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    move->new_paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    move->alone = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    move->description = g_string_new(NULL);
    add_tree(move, start->home, home, "<home>");
    if (has_workspace)
        add_workspace(move, &start->workspace, workspace);
    if (!move->description->len &&
        (!has_workspace || strcmp(start->workspace.path, workspace) == 0))
        return NULL;
    move->paths = match_any(move);
    return move->paths ? g_steal_pointer(&move) : NULL;
}

void folder_move_free(FolderMove *move)
{
    if (!move)
        return;
    g_clear_pointer(&move->paths, g_regex_unref);
    g_hash_table_unref(move->words);
    g_hash_table_unref(move->new_paths);
    g_hash_table_unref(move->alone);
    g_string_free(move->description, TRUE);
    g_free(move);
}

const char *folder_move_describe(const FolderMove *move)
{
    return move->description->len ? move->description->str : "to suit this folder";
}

static gboolean append_replacement(const GMatchInfo *match, GString *out, gpointer replacements)
{
    g_autofree char *path = g_match_info_fetch(match, 0);
    const char *replacement = g_hash_table_lookup(replacements, path);
    g_string_append(out, replacement ? replacement : path);
    return FALSE;
}

static char *replace(const FolderMove *move, GHashTable *replacements, const char *text, size_t len)
{
    char *replaced = g_regex_replace_eval(move->paths, text, (gssize)len, 0, 0, append_replacement,
                                          replacements, NULL);
    return replaced ? replaced : g_strndup(text, len);
}

char *folder_move_mask(const FolderMove *move, const char *text)
{
    return replace(move, move->words, text, strlen(text));
}

GBytes *folder_move_body(const FolderMove *move, GBytes *body)
{
    gsize len = 0;
    const char *text = g_bytes_get_data(body, &len);
    if (!len || memchr(text, '\0', len))
        return g_bytes_ref(body);
    char *moved = replace(move, move->new_paths, text, len);
    return g_bytes_new_take(moved, strlen(moved));
}

static void move_text(const FolderMove *move, char **text)
{
    g_autofree char *old = *text;
    *text = old ? replace(move, move->new_paths, old, strlen(old)) : NULL;
}

void folder_move_turn(const FolderMove *move, WireTurn *turn)
{
    move_text(move, &turn->text);
    ARRAY_EACH (WireCall, call, turn->calls)
        move_text(move, &call->arguments);
}
