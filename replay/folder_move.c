#include "replay/folder_move.h"

#include <string.h>

#include "base/array.h"

/* A path is not the end or the start of a longer name, though in JSON it may follow an escape. */
#define PATH_START "(?:(?<![\\w.-])|(?<=\\\\[nrt]))"
#define PATH_END "(?![\\w-]|\\.\\w)"

struct FolderMove {
    GRegex *paths;
    GHashTable *words;     /* from each path to what stands for it in a request */
    GHashTable *new_paths; /* from each old path */
};

/* The root is part of every path. A path that JSON would escape cannot be put into a reply. */
static gboolean can_move(const char *path)
{
    return path &&
           g_regex_match_simple("\\A/[^\"\\\\\\x00-\\x1f]{1,4096}\\z", path, G_REGEX_RAW, 0);
}

static void add_pair(FolderMove *move, const char *old, const char *new, const char *word)
{
    g_hash_table_insert(move->words, g_strdup(old), (char *)word);
    g_hash_table_insert(move->words, g_strdup(new), (char *)word);
    g_hash_table_insert(move->new_paths, g_strdup(old), g_strdup(new));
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

static GRegex *match_any(GHashTable *paths)
{
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(paths), longest_first);
    g_autoptr(GString) pattern = g_string_new(PATH_START "(?:");
    for (const GList *path = sorted; path; path = path->next) {
        g_autofree char *escaped = g_regex_escape_string(path->data, -1);
        g_string_append_printf(pattern, "%s%s", escaped, path->next ? "|" : ")" PATH_END);
    }
    return g_regex_new(pattern->str, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
}

FolderMove *folder_move_new(const EventStart *start, const char *workspace, const char *home)
{
    const char *old_workspace = start->workspace.path;
    gboolean has_workspace = can_move(old_workspace) && can_move(workspace);
    gboolean has_home = can_move(start->home) && can_move(home);
    if (!(has_workspace && strcmp(old_workspace, workspace) != 0) &&
        !(has_home && strcmp(start->home, home) != 0))
        return NULL;
    g_autoptr(FolderMove) move = g_new0(FolderMove, 1);
    move->words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    move->new_paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (has_home)
        add_pair(move, start->home, home, "<home>");
    if (has_workspace) {
        /* Where one path is both, nothing tells which of the two a text means. */
        gboolean shared = g_hash_table_contains(move->words, old_workspace) ||
                          g_hash_table_contains(move->words, workspace);
        g_autofree char *old_name = with_dashes(old_workspace);
        g_autofree char *new_name = with_dashes(workspace);
        add_pair(move, old_workspace, workspace, shared ? "<home>" : "<workspace>");
        add_pair(move, old_name, new_name, "<workspace>");
    }
    move->paths = match_any(move->words);
    return move->paths ? g_steal_pointer(&move) : NULL;
}

void folder_move_free(FolderMove *move)
{
    if (!move)
        return;
    g_clear_pointer(&move->paths, g_regex_unref);
    g_hash_table_unref(move->words);
    g_hash_table_unref(move->new_paths);
    g_free(move);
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
