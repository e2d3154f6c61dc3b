#include "replay/rerun/name_map.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "harness/target.h"
#include "policy/search.h"

#define WORD_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

/* A number is taken for a process id only where such things are talked of. */
#define SHOWS_PROCESSES "\\$!|\\$\\$|\\b(pgrep|pidof|ps|lsof|jobs|fuser)\\b|(?i)pid\\b"
#define USES_PROCESSES "\\b(kill|wait|ps|renice|lsof|strace|gdb)\\b|/proc/|(?i)pid\\b"
#define PROCESS_ID "\\A\\d{1,7}\\z"
/* Letters with digits, or capitals in the middle: a hash, or a name from mktemp. */
#define RANDOM_WORD "\\A(?=.{6})(?=.*[A-Za-z])(.*\\d|.+[A-Z])"

struct NameMap {
    const Layout *layout;
    GPtrArray *patterns;   /* of GRegex */
    cJSON *phrases;        /* recorded to live: any text, found wherever it stands alone */
    GHashTable *words;     /* the same for single words */
    GHashTable *processes; /* and for numbers */
    /* The words of the calls so far, which no later result can have introduced. */
    GHashTable *known_words;
};

static GHashTable *table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void name_map_add(NameMap *names, const char *recorded, const char *live)
{
    if (recorded && live && strlen(recorded) > 1)
        json_set_text(names->phrases, recorded, live);
}

/* Harnesses name a project's own folder for its path, with dashes for all else. */
static void add_dashed(NameMap *names, const char *recorded, const char *live)
{
    const char *kept = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS;
    g_autoptr(GString) from = g_string_new(NULL);
    for (const char *at = recorded; at && *at; at++) {
        if ((*at & 0xc0) != 0x80)
            g_string_append_c(from, strchr(kept, *at) ? *at : '-');
    }
    g_autofree char *to = g_strcanon(g_strdup(live), kept, '-');
    name_map_add(names, from->str, to);
}

/* The sandbox's workspace need not be in its home. */
static void add_from_home(NameMap *names, const char *home, const char *workspace)
{
    if (!home || !workspace || !g_str_has_prefix(workspace, home) || workspace[strlen(home)] != '/')
        return;
    if (g_strcmp0(folders_below(names->layout->home, names->layout->workspace),
                  folders_below(home, workspace)) == 0)
        return;
    static const char *const spellings[] = {"~", "$HOME", "${HOME}"};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        g_autofree char *recorded = g_strconcat(spellings[i], workspace + strlen(home), NULL);
        name_map_add(names, recorded, names->layout->workspace);
    }
}

GPtrArray *name_map_moved_folders(const EventStart *start, const Profile *profile)
{
    gboolean has_any = profile && start->env && !start->target;
    return has_any ? search_relocations(profile->record, (char **)start->env, "/")
                   : g_ptr_array_new();
}

NameMap *name_map_new(const EventStart *start, const Profile *profile, const Layout *layout)
{
    NameMap *names = g_new0(NameMap, 1);
    names->layout = layout;
    names->patterns = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
    for (char **pattern = profile ? profile->replay.names : NULL; pattern && *pattern; pattern++)
        g_ptr_array_add(names->patterns, g_regex_new(*pattern, G_REGEX_RAW, 0, NULL));
    names->phrases = cJSON_CreateObject();
    names->words = table_new();
    names->processes = table_new();
    names->known_words = table_new();
    name_map_add(names, start->home, layout->home);
    g_autoptr(GPtrArray) moved = name_map_moved_folders(start, profile);
    ARRAY_EACH (const Relocation, folder, moved) {
        g_autofree char *usual = folders_expand(
            &(Folders){.home = layout->home, .workspace = layout->workspace}, folder->name);
        name_map_add(names, folder->path, usual);
    }
    const char *top = layout->repository ? layout->repository : layout->workspace;
    name_map_add(names, start->workspace.main_checkout,
                 layout->main_checkout ? layout->main_checkout : top);
    name_map_add(names, start->workspace.root, top);
    name_map_add(names, start->workspace.path, layout->workspace);
    add_from_home(names, start->home, start->workspace.path);
    g_autofree char *memory = profile ? target_memory_folder(profile, layout, NULL) : NULL;
    name_map_add(names, start->memory_folder, memory);
    add_dashed(names, start->workspace.main_checkout,
               layout->main_checkout ? layout->main_checkout : top);
    add_dashed(names, start->workspace.root, top);
    add_dashed(names, start->workspace.path, layout->workspace);
    return names;
}

void name_map_use_rule_paths(NameMap *names)
{
    g_autofree char *absolute = g_strconcat("/", names->layout->workspace, NULL);
    JSON_EACH (phrase, names->phrases) {
        if (*phrase->string == '~')
            cJSON_SetValuestring(phrase, absolute);
    }
}

void name_map_free(NameMap *names)
{
    if (!names)
        return;
    g_ptr_array_unref(names->patterns);
    cJSON_Delete(names->phrases);
    g_hash_table_unref(names->words);
    g_hash_table_unref(names->processes);
    g_hash_table_unref(names->known_words);
    g_free(names);
}

cJSON *name_map_to_json(const NameMap *names)
{
    cJSON *pairs = json_copy(names->phrases);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, names->words);
    for (gpointer recorded, live; g_hash_table_iter_next(&iterator, &recorded, &live);)
        cJSON_AddStringToObject(pairs, recorded, live);
    return pairs;
}

void name_map_learn_listed(NameMap *names, const char *recorded, const char *live)
{
    ARRAY_EACH (const GRegex, regex, names->patterns) {
        g_autoptr(GMatchInfo) before = NULL;
        g_autoptr(GMatchInfo) after = NULL;
        gboolean found =
            g_regex_match(regex, recorded, 0, &before) && g_regex_match(regex, live, 0, &after);
        for (; found; found = g_match_info_next(before, NULL) && g_match_info_next(after, NULL)) {
            g_autofree char *from = g_match_info_fetch(before, 1);
            g_autofree char *to = g_match_info_fetch(after, 1);
            name_map_add(names, from, to);
        }
    }
}

/* Words and what lies between them, by turns. */
static GPtrArray *split_words(const char *text)
{
    GPtrArray *parts = g_ptr_array_new_with_free_func(g_free);
    for (gboolean word = TRUE; *text; word = !word) {
        size_t len = word ? strspn(text, WORD_CHARACTERS) : strcspn(text, WORD_CHARACTERS);
        g_ptr_array_add(parts, g_strndup(text, len));
        text += len;
    }
    return parts;
}

static gboolean same_but_for_space(const char *left, const char *right)
{
    g_autofree char *first = g_strstrip(g_strdup(left));
    g_autofree char *second = g_strstrip(g_strdup(right));
    return strcmp(first, second) == 0;
}

static void learn_line(NameMap *names, const char *recorded, const char *live, gboolean processes)
{
    if (strcmp(recorded, live) == 0)
        return;
    g_autofree char *expected = name_map_rewrite(names, recorded);
    g_autoptr(GPtrArray) before = split_words(expected);
    g_autoptr(GPtrArray) after = split_words(live);
    if (before->len != after->len)
        return;
    for (guint i = 1; i < before->len; i += 2) {
        if (!same_but_for_space(before->pdata[i], after->pdata[i]))
            return;
    }
    processes |= pattern_match(SHOWS_PROCESSES, recorded);
    for (guint i = 0; i < before->len; i += 2) {
        const char *from = before->pdata[i];
        const char *to = after->pdata[i];
        if (strcmp(from, to) == 0)
            continue;
        if (processes && pattern_match(PROCESS_ID, from) && pattern_match(PROCESS_ID, to))
            g_hash_table_insert(names->processes, g_strdup(from), g_strdup(to));
        else if (strlen(from) == strlen(to) && !g_hash_table_contains(names->known_words, from) &&
                 (pattern_match(RANDOM_WORD, from) || pattern_match(RANDOM_WORD, to)))
            g_hash_table_insert(names->words, g_strdup(from), g_strdup(to));
    }
}

static void add_words(GHashTable *set, const char *text)
{
    g_autoptr(GPtrArray) parts = split_words(text);
    for (guint i = 0; i < parts->len; i += 2)
        g_hash_table_insert(set, g_strdup(parts->pdata[i]), NULL);
}

void name_map_learn(NameMap *names, const WireCall *call, const char *recorded, const char *live)
{
    name_map_learn_listed(names, recorded, live);
    if (strcmp(recorded, live) == 0)
        return;
    /* A word that is in the new result too has only moved, as in a listing in another order. */
    add_words(names->known_words, live);
    g_auto(GStrv) before = g_strsplit(recorded, "\n", -1);
    g_auto(GStrv) after = g_strsplit(live, "\n", -1);
    gboolean processes = pattern_match(SHOWS_PROCESSES, call->arguments);
    for (guint i = 0; before[i] && after[i]; i++)
        learn_line(names, before[i], after[i], processes);
}

/* Whether the character at `at` carries on a name; a full stop does only if more follows. */
static gboolean continues_name(const char *at)
{
    const char *letter = at + (*at == '.');
    return *letter && (strchr(WORD_CHARACTERS, *letter) || (*letter & 0x80));
}

/* A folder's name stands alone only if it is not the start of a longer one. */
static const cJSON *longest_phrase(const NameMap *names, const char *at)
{
    const cJSON *longest = NULL;
    JSON_EACH (phrase, names->phrases) {
        size_t len = *phrase->string == *at ? strlen(phrase->string) : 0;
        if (len && strncmp(at, phrase->string, len) == 0 && !continues_name(at + len) &&
            at[len] != '-' && (!longest || len > strlen(longest->string)))
            longest = phrase;
    }
    return longest;
}

char *name_map_rewrite(const NameMap *names, const char *text)
{
    gboolean processes = g_hash_table_size(names->processes) && pattern_match(USES_PROCESSES, text);
    GString *out = g_string_new(NULL);
    for (const char *at = text; *at;) {
        gboolean escaped = at - text >= 2 && at[-2] == '\\';
        gboolean alone = at == text || escaped || !strchr(WORD_CHARACTERS, at[-1]);
        const cJSON *phrase = alone ? longest_phrase(names, at) : NULL;
        size_t len = phrase ? strlen(phrase->string) : MAX(strspn(at, WORD_CHARACTERS), 1);
        g_autofree char *word = g_strndup(at, len);
        const char *live = phrase ? phrase->valuestring : g_hash_table_lookup(names->words, word);
        /* After a dash a number is a signal, and after > or & a descriptor. */
        if (!live && processes && (at == text || !strchr("->&", at[-1])) && at[len] != '>')
            live = g_hash_table_lookup(names->processes, word);
        g_string_append(out, live ? live : word);
        at += len;
    }
    return g_string_free(out, FALSE);
}

char *name_map_path(const NameMap *names, const char *path)
{
    g_autofree char *live = name_map_rewrite(names, path);
    return g_canonicalize_filename(live, "/");
}

/* Returns whether anything changed. */
static gboolean rewrite_tree(NameMap *names, cJSON *parent)
{
    gboolean changed = FALSE;
    JSON_EACH (value, parent) {
        changed |= rewrite_tree(names, value);
        if (!value->valuestring)
            continue;
        g_autofree char *text = name_map_rewrite(names, value->valuestring);
        gboolean fits = cJSON_IsString(value) || pattern_match("\\A[1-9]\\d*\\z", text);
        if (fits && strcmp(text, value->valuestring) != 0) {
            /* A parsed number is printed from its spelling, which is here too. */
            free(value->valuestring);
            value->valuestring = strdup(text);
            changed = TRUE;
        }
    }
    return changed;
}

WireCall *name_map_rewrite_call(NameMap *names, const WireCall *call)
{
    g_autoptr(cJSON) parsed =
        call->freeform ? NULL : json_parse(call->arguments, strlen(call->arguments));
    g_autofree char *arguments = !parsed ? name_map_rewrite(names, call->arguments) : NULL;
    if (parsed && rewrite_tree(names, parsed))
        arguments = json_print(parsed);
    add_words(names->known_words, call->arguments);
    WireCall *copy = wire_call_new(call->id, call->name, arguments ? arguments : call->arguments);
    copy->group = g_strdup(call->group);
    copy->freeform = call->freeform;
    copy->builtin = call->builtin;
    return copy;
}
