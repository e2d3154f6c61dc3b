#include "report/lock_entries.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "trace/policy_entry.h"

/* Indexed by stricter_added + 2 * stricter_removed. */
static const char *const stricter_words[] = {"never", "if added", "if removed", "either way", NULL};

static const SchemaField entry_fields[] = {
    {"setting", &schema_text, FALSE, "a setting"},
    {"deny", &schema_text, FALSE, "a rule that refuses"},
    {"ask", &schema_text, FALSE, "a rule that asks"},
    {"allow", &schema_text, FALSE, "a rule that lets through"},
    {"hook", &schema_text, FALSE, "a hook"},
    {"plugin", &schema_text, FALSE, "a plugin"},
    {"file", &schema_text, FALSE, "a file that counts as a whole"},
    {"omitted", &schema_text, FALSE, "a setting or file that runs do not get as it is"},
    {"json", &schema_text, FALSE, "a document that holds this entry alone"},
    {"sha256", &schema_text, FALSE, "its hash, unless that is the hash of \"json\""},
    {"redacted", &schema_bool, FALSE, "a credential was taken out of it"},
    {"order", &schema_text, FALSE, "its place counts among the entries that share this"},
    {"side", &schema_text, FALSE, "but not among those that share this too"},
    {"stricter", SCHEMA_CHOICE_OF(stricter_words), FALSE, "which edit is stricter for certain"},
    {"in_force", &schema_bool, FALSE, "false if the harness refuses or ignores it"},
    {0},
};

static const SchemaField file_fields[] = {
    {"scope", &schema_text, FALSE, "whose policy it is"},
    {"entries", SCHEMA_LIST_OF(SCHEMA_RECORD_OF(entry_fields)), TRUE, "what it holds"},
    {0},
};

const Schema lock_entries_schema = {.kind = SCHEMA_MAP, .item = SCHEMA_RECORD_OF(file_fields)};

static int compare_entries(gconstpointer first, gconstpointer second)
{
    const PolicyEntry *left = *(PolicyEntry *const *)first;
    const PolicyEntry *right = *(PolicyEntry *const *)second;
    int order = strcmp(left->file, right->file);
    if (order == 0)
        order = g_strcmp0(left->order, right->order);
    if (order == 0)
        order = (int)left->kind - (int)right->kind;
    if (order == 0)
        order = strcmp(left->text, right->text);
    return order ? order : strcmp(left->id, right->id);
}

/* A file that is rebuilt has the entries of one key together, so no other may come between them
 * here, whatever its side. */
static gboolean keeps_place(const PolicyEntry *left, const PolicyEntry *right)
{
    PolicyEntry first = *left;
    if (g_strcmp0(left->order, right->order) != 0)
        first.side = NULL;
    return policy_entry_order_decides(&first, right);
}

/* Adds an entry to `sorted`, after those that it has to follow. */
static void place_entry(GPtrArray *sorted, GHashTable *placed, const GPtrArray *entries,
                        const GPtrArray *by_name, PolicyEntry *entry)
{
    if (!g_hash_table_add(placed, entry))
        return;
    g_autoptr(GHashTable) earlier = g_hash_table_new(NULL, NULL);
    ARRAY_EACH (PolicyEntry, other, entry->order ? entries : NULL) {
        if (other == entry)
            break;
        if (!g_hash_table_contains(placed, other) && keeps_place(other, entry))
            g_hash_table_add(earlier, other);
    }
    ARRAY_EACH (PolicyEntry, other, by_name) {
        if (g_hash_table_contains(earlier, other))
            place_entry(sorted, placed, entries, by_name, other);
    }
    g_ptr_array_add(sorted, entry);
}

static GPtrArray *sort_entries(const GPtrArray *entries)
{
    g_autoptr(GPtrArray) by_name = g_ptr_array_new();
    g_ptr_array_extend(by_name, (GPtrArray *)entries, NULL, NULL);
    g_ptr_array_sort(by_name, compare_entries);
    GPtrArray *sorted = g_ptr_array_new();
    g_autoptr(GHashTable) placed = g_hash_table_new(NULL, NULL);
    ARRAY_EACH (PolicyEntry, entry, by_name)
        place_entry(sorted, placed, entries, by_name, entry);
    return sorted;
}

static void set_if_known(cJSON *object, const char *key, const char *text)
{
    if (text)
        json_set_text(object, key, text);
}

static char *hash_of(const char *canonical)
{
    return canonical ? text_sha256(canonical, strlen(canonical)) : NULL;
}

static void describe_entry(cJSON *object, const PolicyEntry *entry)
{
    g_autofree char *hash = hash_of(entry->canonical);
    int stricter = (entry->stricter_added ? 1 : 0) + (entry->stricter_removed ? 2 : 0);
    json_set_text(object, entry_kind_names[entry->kind], entry->text);
    set_if_known(object, "json", entry->canonical);
    set_if_known(object, "sha256", g_strcmp0(hash, entry->id) == 0 ? NULL : entry->id);
    if (entry->redacted)
        json_set_bool(object, "redacted", TRUE);
    set_if_known(object, "order", entry->order);
    set_if_known(object, "side", entry->order ? entry->side : NULL);
    set_if_known(object, "stricter", stricter ? stricter_words[stricter] : NULL);
    /* The reason is left out, as it may name a line. */
    if (entry->not_in_force)
        json_set_bool(object, "in_force", FALSE);
}

cJSON *lock_entries_describe(const GPtrArray *entries)
{
    g_autoptr(GPtrArray) sorted = sort_entries(entries);
    cJSON *policy = cJSON_CreateObject();
    cJSON *list = NULL;
    ARRAY_EACH (const PolicyEntry, entry, sorted) {
        if (!json_member(policy, entry->file)) {
            cJSON *file = cJSON_AddObjectToObject(policy, entry->file);
            set_if_known(file, "scope", entry->scope);
            list = cJSON_AddArrayToObject(file, "entries");
        }
        describe_entry(json_push_object(list), entry);
    }
    return policy;
}

/* An entry with the texts that it borrows. */
typedef struct {
    PolicyEntry entry;
    cJSON *texts;
} LockedEntry;

static void locked_entry_free(gpointer data)
{
    cJSON_Delete(((LockedEntry *)data)->texts);
    g_free(data);
}

/* -1 unless just one key names a kind. */
static int read_kind(const cJSON *object)
{
    int kind = -1;
    int count = 0;
    JSON_EACH (member, object) {
        int named = text_index(entry_kind_names, member->string);
        kind = MAX(kind, named);
        count += named >= 0;
    }
    return count == 1 ? kind : -1;
}

static LockedEntry *read_entry(const cJSON *file, const cJSON *object, EntryKind kind)
{
    cJSON *texts = json_copy(object);
    g_autofree char *hash = hash_of(json_text(texts, "json"));
    if (!json_member(texts, "sha256"))
        json_set_text(texts, "sha256", hash);
    json_set_text(texts, "path", file->string);
    json_set_text(texts, "scope", json_text(file, "scope"));
    int stricter = text_choice(stricter_words, json_text(texts, "stricter"));
    PolicyEntry entry = {
        .file = json_text(texts, "path"),
        .scope = json_text(texts, "scope"),
        .kind = kind,
        .kind_word = entry_kind_names[kind],
        .text = json_text(texts, entry_kind_names[kind]),
        .id = json_text(texts, "sha256"),
        .canonical = json_text(texts, "json"),
        .redacted = json_true(texts, "redacted"),
        .order = json_text(texts, "order"),
        .side = json_text(texts, "side"),
        .stricter_added = stricter % 2 == 1,
        .stricter_removed = stricter >= 2,
        .not_in_force = json_maybe(texts, "in_force") == MAYBE_FALSE ? "it is locked so" : NULL,
    };
    return g_memdup2(&(LockedEntry){entry, texts}, sizeof(LockedEntry));
}

GPtrArray *lock_entries_read(const Document *document, const cJSON *policy, GError **error)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(locked_entry_free);
    JSON_EACH (file, policy) {
        JSON_EACH (object, json_member(file, "entries")) {
            int kind = read_kind(object);
            if (kind < 0 || (!json_member(object, "json") && !json_member(object, "sha256"))) {
                document_fail(document, object, error,
                              "an entry needs one kind, such as \"deny\", and \"json\" or "
                              "\"sha256\"");
                return NULL;
            }
            g_ptr_array_add(entries, read_entry(file, object, kind));
        }
    }
    return g_steal_pointer(&entries);
}
