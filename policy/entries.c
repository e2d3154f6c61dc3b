/* Whatever is not understood still counts: a value that no source speaks of is a setting, and a
 * file that cannot be taken apart is one entry with its hash. */
#include "policy/entries.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "base/text.h"
#include "policy/entries/last_match.h"
#include "policy/entries/redaction.h"
#include "policy/entries/tree.h"
#include "policy/finder.h"
#include "scenario/template.h"

/* A larger file counts as a whole, since entries are compared in pairs. */
#define MAX_VALUES 5000

/* What a file is to its harness. */
typedef enum {
    /* It is taken apart only if it has rules, since a setting or an option may name it. */
    ROLE_UNKNOWN,
    ROLE_POLICY,
    ROLE_PROSE, /* Markdown beside a skill or in a plugin: only its front matter can be policy */
    ROLE_INSTRUCTIONS,
} FileRole;

char *policy_name_file(const Policy *policy, const PolicyFile *file)
{
    return file->origin ? g_strdup(file->origin) : folders_shorten(&policy->folders, file->path);
}

GPtrArray *policy_rule_sources(const Profile *profile, const char *path)
{
    GPtrArray *sources = g_ptr_array_new();
    ARRAY_EACH (RuleSource, source, profile ? profile->rules : NULL) {
        if (!g_str_equal(path, POLICY_ENTRY_TARGET) && pattern_match(source->files, path))
            g_ptr_array_add(sources, source);
    }
    return sources;
}

ConfigFormat policy_stated_format(const GPtrArray *sources)
{
    ARRAY_EACH (const RuleSource, source, sources) {
        if (source->format != CONFIG_NONE)
            return source->format;
    }
    return CONFIG_NONE;
}

/* One entry for the whole file, which `data` stands for. */
static FoundEntry *add_whole(EntrySearch *search, const void *data, gsize len)
{
    const RuleSource *whole = NULL;
    ARRAY_EACH (const RuleSource, source, search->sources) {
        if (source->is && !source->list && !source->members && !source->match && !whole)
            whole = source;
    }
    FoundEntry *found = entry_search_add(search, whole);
    g_autofree char *hash = text_sha256(data, len);
    g_autofree char *name = g_path_get_basename(search->file->path);
    const char *mode = search->file->executable ? ", executable" : "";
    found->entry.kind = whole ? found->entry.kind : ENTRY_FILE;
    found->entry.text =
        entry_search_keep(search, g_strdup_printf("%s (sha256 %.8s%s)", name, hash, mode));
    found->identity = entry_search_keep(search, g_strconcat(hash, mode, NULL));
    found->label = entry_search_keep(search, g_steal_pointer(&name));
    return found;
}

static FoundEntry *add_content(EntrySearch *search)
{
    GBytes *content = search->file->content;
    return add_whole(search, g_bytes_get_data(content, NULL), g_bytes_get_size(content));
}

/* Rules that a program makes. Of which kinds they are is not known. */
static void add_program(EntrySearch *search, const ConfigFile *config)
{
    FoundEntry *found = add_whole(search, config->program, strlen(config->program));
    found->config = config;
    found->entry.text =
        entry_search_keep(search, g_strconcat("the rules computed by ", found->entry.text, NULL));
    found->label =
        entry_search_keep(search, g_strconcat("the rules computed by ", found->label, NULL));
}

static void add_matches(EntrySearch *search, const RuleSource *source, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(source->match, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(regex, text, 0, &match);
    guint line = 1;
    for (int counted = 0; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int start = 0;
        int end = 0;
        g_match_info_fetch_pos(match, 0, &start, &end);
        for (; counted < start; counted++)
            line += text[counted] == '\n';
        g_autofree char *whole = g_match_info_fetch(match, 0);
        g_auto(GStrv) lines = g_regex_split_simple("\\s*\\n\\s*", whole, G_REGEX_RAW, 0);
        FoundEntry *found = entry_search_add(search, source);
        found->entry.line = line;
        found->entry.place = entry_search_keep(search, g_strdup_printf("line %u", line));
        found->entry.text = found->identity = entry_search_keep(search, g_strjoinv(" ", lines));
        found->start = start;
        found->end = end;
    }
}

/* Returns whether a source has a pattern for the file's rules. */
static gboolean find_in_text(EntrySearch *search)
{
    gboolean searched = FALSE;
    ARRAY_EACH (const RuleSource, source, search->sources) {
        if (!source->match)
            continue;
        g_autofree char *text = text_copy_bytes(search->file->content);
        add_matches(search, source, text);
        searched = TRUE;
    }
    return searched;
}

static gboolean names_rules(const GPtrArray *sources)
{
    ARRAY_EACH (const RuleSource, source, sources) {
        if (source->list || source->members || source->last_match)
            return TRUE;
    }
    return FALSE;
}

/* A placeholder outside a string, as in {{home|json}}, breaks the syntax until it is filled in. */
static ConfigFile *parse(const Policy *policy, const PolicyFile *file, ConfigFormat format,
                         ConfigFault *fault)
{
    gsize len = 0;
    const char *data = g_bytes_get_data(file->content, &len);
    ConfigFile *config = config_file_try(data, len, format, fault);
    if (config || !policy->places || memchr(data, '\0', len))
        return config;
    g_autofree char *text = g_strndup(data, len);
    g_autofree char *filled = template_expand(text, policy->places);
    g_free(fault->cause);
    return config_file_try(filled, strlen(filled), format, fault);
}

/* Harnesses disagree on a language after the opening ---, and on --- within a line. */
static gboolean has_unclear_front_matter(const ConfigFile *config)
{
    return config->format == CONFIG_FRONT_MATTER &&
           pattern_match("\\A(?:\\xef\\xbb\\xbf)?---(?:[ \t]*[a-z]|(?:.*\n(?!---))*?.+---)",
                         config->text->str);
}

static guint count_values(const cJSON *node)
{
    guint count = 1;
    JSON_EACH (child, node)
        count += count_values(child);
    return count;
}

static void find_in_file(const Policy *policy, EntrySearch *search, FileRole role)
{
    ConfigFormat stated = policy_stated_format(search->sources);
    ConfigFormat format = stated ? stated : config_format_of(search->file->path);
    if (!format && (names_rules(search->sources) || *search->file->path != '/'))
        format = CONFIG_JSONC;
    if (find_in_text(search) || !format ||
        (role == ROLE_UNKNOWN && !names_rules(search->sources))) {
        add_content(search);
        return;
    }
    ConfigFault fault;
    ConfigFile *config = parse(policy, search->file, format, &fault);
    if (!config) {
        FoundEntry *found = add_content(search);
        if (stated && role == ROLE_POLICY) {
            found->entry.line = fault.line;
            found->entry.not_in_force =
                entry_search_keep(search, g_strdup_printf("line %u: %s", fault.line, fault.cause));
        }
        g_free(fault.cause);
        return;
    }
    arena_keep(search->arena, config, (GDestroyNotify)config_file_free);
    if (config->program) {
        add_program(search, config);
        return;
    }
    if (count_values(config->root) > MAX_VALUES) {
        add_content(search);
        return;
    }
    tree_find_entries(search, config);
    gboolean has_rules = FALSE;
    ARRAY_EACH (const FoundEntry, found, search->found)
        has_rules |= found->source != NULL;
    if ((role == ROLE_UNKNOWN && !has_rules) || has_unclear_front_matter(config)) {
        g_ptr_array_set_size(search->found, 0);
        add_content(search);
    }
}

static const MemoryGlob *find_memory(const Policy *policy, const char *path)
{
    ARRAY_EACH (const MemoryGlob, glob, policy->profile ? policy->profile->memory : NULL) {
        if (folders_match(&policy->folders, glob->path, path))
            return glob;
    }
    return NULL;
}

/* `glob` is the profile's for the file, or NULL. */
static FileRole find_role(const Policy *policy, const PolicyFile *file, const PolicyGlob *glob)
{
    const char *path = file->path;
    if (*path != '/' || (glob && glob->kind != POLICY_KIND_SUPPORT))
        return ROLE_POLICY;
    if (!g_str_has_suffix(path, ".md") || file->executable)
        return ROLE_UNKNOWN;
    const MemoryGlob *memory = find_memory(policy, path);
    MemoryTier tier = memory ? memory->tier : MEMORY_TIER_NONE;
    if (tier == MEMORY_TIER_RULES || tier == MEMORY_TIER_MEMORY)
        return ROLE_INSTRUCTIONS;
    return glob || tier == MEMORY_TIER_SKILL ? ROLE_PROSE : ROLE_UNKNOWN;
}

/* Of FoundEntry. */
static GPtrArray *read_file(const Policy *policy, const PolicyFile *file, Arena *arena)
{
    const PolicyGlob *glob = *file->path == '/' && policy->profile
                                 ? policy_glob_for(policy->profile, &policy->folders, file->path)
                                 : NULL;
    FileRole role = find_role(policy, file, glob);
    g_autoptr(GPtrArray) sources = policy_rule_sources(policy->profile, file->path);
    EntrySearch search = {arena, file, sources, g_ptr_array_new()};
    if (role != ROLE_INSTRUCTIONS)
        find_in_file(policy, &search, role);
    if (file->not_in_force && search.found->len == 0)
        add_content(&search);

    const char *name = entry_search_keep(&search, policy_name_file(policy, file));
    ARRAY_EACH (FoundEntry, found, search.found) {
        PolicyEntry *entry = &found->entry;
        entry->file = name;
        entry->scope = glob ? policy_scope_names[glob->scope] : NULL;
        entry->line = g_str_equal(name, POLICY_ENTRY_TARGET) ? 0 : entry->line;
        entry->not_in_force = entry->not_in_force ? entry->not_in_force : file->not_in_force;
        gboolean certain = found->source && found->source->certain;
        entry->stricter_added = certain && (entry->kind == ENTRY_DENY || entry->kind == ENTRY_ASK);
        entry->stricter_removed = certain && entry->kind == ENTRY_ALLOW;
    }
    return search.found;
}

static gboolean has_match(const GPtrArray *entries, const char *pattern)
{
    ARRAY_EACH (const FoundEntry, found, entries) {
        g_autofree char *text = g_strconcat(found->entry.file, " ", found->exact, NULL);
        if (pattern_match(pattern, text))
            return TRUE;
    }
    return FALSE;
}

static void apply_exceptions(const Policy *policy, const GPtrArray *entries)
{
    ARRAY_EACH (const RuleSource, source, policy->profile ? policy->profile->rules : NULL) {
        if (!source->unless || !has_match(entries, source->unless))
            continue;
        ARRAY_EACH (FoundEntry, found, entries) {
            if (found->source == source)
                found->entry.stricter_added = found->entry.stricter_removed = FALSE;
        }
    }
}

/* The target's own come last. */
static int compare_files(gconstpointer left_item, gconstpointer right_item)
{
    const char *left = (*(FoundEntry *const *)left_item)->entry.file;
    const char *right = (*(FoundEntry *const *)right_item)->entry.file;
    int own = g_str_equal(left, POLICY_ENTRY_TARGET) - g_str_equal(right, POLICY_ENTRY_TARGET);
    return own ? own : strcmp(left, right);
}

GPtrArray *policy_entries(const Policy *policy, Arena *arena)
{
    GPtrArray *entries = arena_keep(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
    ARRAY_EACH (const PolicyFile, file, policy->files)
        g_ptr_array_extend_and_steal(entries, read_file(policy, file, arena));
    g_ptr_array_sort(entries, compare_files); /* it is stable */
    last_match_judge(entries, arena);
    apply_exceptions(policy, entries);
    redaction_apply(entries, arena);
    ARRAY_EACH (FoundEntry, found, entries) {
        found->entry.kind_word = entry_kind_names[found->entry.kind];
        const GArray *lines = found->file->computed_at;
        if (lines && found->entry.line > 0 && found->entry.line <= lines->len)
            found->entry.line = g_array_index(lines, guint, found->entry.line - 1);
    }
    return entries;
}
