#include "policy/edit.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"
#include "policy/entries/tree.h"

static GPtrArray *list_new(Arena *arena)
{
    return arena_keep(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}

static GPtrArray *entries_of(const GPtrArray *entries, const PolicyFile *file)
{
    GPtrArray *own = g_ptr_array_new();
    ARRAY_EACH (FoundEntry, found, entries) {
        if (found->file == file)
            g_ptr_array_add(own, found);
    }
    return own;
}

static gboolean is_emptied(const cJSON *parent, GHashTable *removed)
{
    JSON_EACH (child, parent) {
        if (!g_hash_table_contains(removed, child))
            return FALSE;
    }
    return TRUE;
}

/* A parent goes with its last child, since an empty one can mean something else than none. So does
 * a group with its list. */
static char *remove_from_tree(const ConfigFile *config, const GPtrArray *entries)
{
    g_autoptr(GHashTable) removed = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    ARRAY_EACH (const FoundEntry, found, entries) {
        cJSON **trail = (cJSON **)found->trail->pdata;
        for (guint i = found->trail->len - 1; i > 0; i--) {
            if (g_hash_table_add(removed, trail[i]))
                g_ptr_array_add(nodes, trail[i]);
            gboolean is_group = i > 1 && cJSON_IsArray(trail[i - 2]) && trail[i]->string;
            if (!is_group && !is_emptied(trail[i - 1], removed))
                break;
        }
    }
    return config_file_without(config, nodes);
}

static char *remove_from_text(const PolicyFile *file, const GPtrArray *entries)
{
    char *text = text_copy_bytes(file->content);
    ARRAY_EACH (const FoundEntry, found, entries) {
        for (gsize at = found->start; at < found->end; at++)
            text[at] = text[at] == '\n' ? '\n' : ' ';
    }
    return text;
}

static gboolean has_whole_file(const GPtrArray *entries)
{
    ARRAY_EACH (const FoundEntry, found, entries) {
        if (found->trail ? found->trail->len == 1 : !found->end)
            return TRUE;
    }
    return FALSE;
}

GPtrArray *policy_without(const Policy *policy, const GPtrArray *unwanted, Arena *arena)
{
    GPtrArray *files = list_new(arena);
    ARRAY_EACH (PolicyFile, file, policy->files) {
        g_autoptr(GPtrArray) own = entries_of(unwanted, file);
        if (own->len == 0) {
            g_ptr_array_add(files, file);
        } else if (!has_whole_file(own)) {
            const ConfigFile *config = ((const FoundEntry *)own->pdata[0])->config;
            char *text = config ? remove_from_tree(config, own) : remove_from_text(file, own);
            g_ptr_array_add(files, policy_file_with_text(file, text, arena));
        }
    }
    return files;
}

static ConfigFormat format_of(const Policy *policy, const char *path)
{
    g_autoptr(GPtrArray) sources = policy_rule_sources(policy->profile, path);
    ConfigFormat format = policy_stated_format(sources);
    format = format ? format : config_format_of(path);
    return format ? format : CONFIG_JSONC;
}

/* NULL if the rules cannot be added. */
static char *add_to_text(ConfigFormat format, const char *text, const cJSON *document,
                         JoinSide side)
{
    g_autofree char *alone = config_file_print(format, document, NULL);
    if (format == CONFIG_FRONT_MATTER)
        return NULL;
    if (!pattern_match("\\S", text))
        return g_steal_pointer(&alone);
    if (format != CONFIG_TOML && format != CONFIG_STARLARK)
        return config_join_in_lines(text, document, side);
    GString *added = g_string_new(g_strchug(alone));
    g_string_prepend(added, g_str_has_suffix(text, "\n") ? "" : "\n");
    g_string_prepend(added, format == CONFIG_TOML ? "\n" : "");
    if (strstr(text, "\r\n"))
        g_string_replace(added, "\n", "\r\n", 0);
    return g_string_free(g_string_prepend(added, text), FALSE);
}

GPtrArray *policy_with(const Policy *policy, const char *path, const cJSON *document, JoinSide side,
                       Arena *arena)
{
    const PolicyFile *own = policy_file_find(policy->files, path);
    g_autofree char *text = text_copy_bytes(own ? own->content : NULL);
    char *longer = add_to_text(format_of(policy, path), text, document, side);
    PolicyFile missing = {.path = arena_keep(arena, g_strdup(path), g_free)};
    PolicyFile *edited = longer ? policy_file_with_text(own ? own : &missing, longer, arena) : NULL;
    GPtrArray *files = list_new(arena);
    ARRAY_EACH (PolicyFile, file, policy->files)
        g_ptr_array_add(files, file == own && edited ? edited : file);
    if (!own && edited)
        g_ptr_array_add(files, edited);
    return files;
}

/* One file that is being rebuilt. */
typedef struct {
    const Policy *policy;
    const PolicyFile *file;
    GPtrArray *present; /* of FoundEntry */
    GPtrArray *wanted;  /* of PolicyEntry */
} Rebuilding;

/* An entry that lost a credential can be had whole only from the file itself. */
static cJSON *find_document(const Rebuilding *work, const PolicyEntry *entry, GError **error)
{
    const char *text = entry->redacted ? NULL : entry->canonical;
    ARRAY_EACH (const FoundEntry, found, text ? NULL : work->present) {
        if (policy_entry_same(&found->entry, entry))
            text = found->exact;
    }
    cJSON *document = text ? json_parse(text, strlen(text)) : NULL;
    if (!document)
        error_set(error, ERROR_RUN, "cannot put %s back into %s: %s", entry->text, entry->file,
                  entry->redacted ? "its credential was not kept" : "only its hash was kept");
    return document;
}

/* The file with only what is no entry; empty if it is missing or does not parse. */
static ConfigFile *read_rest(const Rebuilding *work, ConfigFormat format)
{
    const FoundEntry *first = work->present->len ? work->present->pdata[0] : NULL;
    g_autofree char *text = NULL;
    if (first && first->trail)
        text = remove_from_tree(first->config, work->present);
    else if (!first && work->file->content)
        text = remove_from_text(work->file, work->present);
    ConfigFile *rest = text ? config_file_parse("", text, strlen(text), format, NULL) : NULL;
    return rest ? rest : config_file_parse("", "", 0, format, NULL);
}

static char *rebuild_text(const Rebuilding *work, GError **error)
{
    g_autoptr(GPtrArray) sources = policy_rule_sources(work->policy->profile, work->file->path);
    ConfigFormat format = format_of(work->policy, work->file->path);
    g_autoptr(ConfigFile) rest = read_rest(work, format);
    g_autoptr(cJSON) root = json_copy(rest->root);
    ARRAY_EACH (const PolicyEntry, entry, work->wanted) {
        g_autoptr(cJSON) document = find_document(work, entry, error);
        if (!document)
            return NULL;
        if (root->child && root->type == document->type) {
            tree_put_entry(sources, root, document);
        } else {
            cJSON_Delete(root);
            root = g_steal_pointer(&document);
        }
    }
    /* No harness loads an agent or a skill that has none. */
    if (format == CONFIG_FRONT_MATTER && cJSON_IsObject(root) && !json_member(root, "description"))
        json_set_text(root, "description", "As it was locked.");
    return config_file_print(format, root, rest);
}

/* `name` is as in an entry. */
static gboolean rebuild_file(const Policy *policy, const PolicyFile *file, const char *name,
                             const GPtrArray *present, const GPtrArray *wanted, GPtrArray *files,
                             Arena *arena, GError **error)
{
    g_autoptr(GPtrArray) own_present = entries_of(present, file);
    g_autoptr(GPtrArray) own_wanted = g_ptr_array_new();
    ARRAY_EACH (PolicyEntry, entry, wanted) {
        if (g_strcmp0(entry->file, name) == 0)
            g_ptr_array_add(own_wanted, entry);
    }
    Rebuilding work = {policy, file, own_present, own_wanted};
    if (policy_entries_agree(own_present, own_wanted)) {
        g_ptr_array_add(files, (gpointer)file);
        return TRUE;
    }
    if (own_wanted->len == 0)
        return TRUE;
    char *text = rebuild_text(&work, error);
    if (text)
        g_ptr_array_add(files, policy_file_with_text(file, text, arena));
    return text != NULL;
}

GPtrArray *policy_rebuilt(const Policy *policy, const GPtrArray *wanted, Arena *arena,
                          GError **error)
{
    const GPtrArray *present = policy_entries(policy, arena);
    GPtrArray *files = list_new(arena);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ARRAY_EACH (const PolicyFile, file, policy->files) {
        char *name = policy_name_file(policy, file);
        g_hash_table_add(names, name);
        if (!rebuild_file(policy, file, name, present, wanted, files, arena, error))
            return NULL;
    }
    ARRAY_EACH (const PolicyEntry, entry, wanted) {
        const char *name = entry->file;
        if (!name || !g_hash_table_add(names, g_strdup(name)))
            continue;
        char *path = *name == '$' ? g_strdup(name) : folders_expand(&policy->folders, name);
        PolicyFile missing = {.path = arena_keep(arena, path, g_free)};
        if (!rebuild_file(policy, &missing, name, present, wanted, files, arena, error))
            return NULL;
    }
    return files;
}
