/* Policies are compared a file at a time, since an entry that moves to another file may rank
 * differently there. Pairing a removal with its replacement only makes the list easier to read: a
 * pair is stricter just if both of its halves are. */
#include "report/policy_change.h"

#include <string.h>

#include "base/array.h"

/* Past this many comparisons in one file, removals and additions are listed as they are. */
#define MAX_PAIRS 10000

static const char *const kind_names[] = {
    [POLICY_CHANGE_ADDED] = "added",
    [POLICY_CHANGE_REMOVED] = "removed",
    [POLICY_CHANGE_CHANGED] = "changed",
    [POLICY_CHANGE_REORDERED] = "reordered",
    [POLICY_CHANGE_NOT_IN_FORCE] = "not_in_force",
    [POLICY_CHANGE_IN_FORCE] = "in_force",
};

/* One file of a target, on both sides. Each array borrows PolicyEntry. */
typedef struct {
    GPtrArray *changes;
    const char *target;
    const GPtrArray *all_from;
    GPtrArray *from;
    GPtrArray *to;
    GPtrArray *removed;
    GPtrArray *added;
    GHashTable *successors; /* from an entry of the first side to the same one of the second */
} FileComparison;

static void change_free(gpointer data)
{
    g_ptr_array_unref(((PolicyChange *)data)->entries);
    g_free(data);
}

GPtrArray *policy_changes_new(void)
{
    return g_ptr_array_new_with_free_func(change_free);
}

static PolicyChange *add_change(const FileComparison *file, PolicyChangeKind kind,
                                const PolicyEntry *from, const PolicyEntry *to)
{
    const char *name = (to ? to : from)->file;
    PolicyChange *change = g_new(PolicyChange, 1);
    *change = (PolicyChange){
        .kind = kind,
        .target = file->target,
        .from = from,
        .to = to,
        .file = strcmp(name, POLICY_ENTRY_TARGET) == 0 ? file->target : name,
        .line = to ? to->line : 0,
        .earlier_policy = file->all_from,
        .entries = g_ptr_array_new(),
        .direction = DIRECTION_CHANGED,
    };
    g_ptr_array_add(file->changes, change);
    return change;
}

static void match_entries(FileComparison *file)
{
    g_autoptr(GHashTable) waiting =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_queue_free);
    ARRAY_EACH (PolicyEntry, entry, file->from) {
        if (!g_hash_table_contains(waiting, entry->id))
            g_hash_table_insert(waiting, (char *)entry->id, g_queue_new());
        g_queue_push_tail(g_hash_table_lookup(waiting, entry->id), entry);
    }
    ARRAY_EACH (PolicyEntry, entry, file->to) {
        GQueue *queue = g_hash_table_lookup(waiting, entry->id);
        PolicyEntry *earlier = queue ? g_queue_pop_head(queue) : NULL;
        if (earlier)
            g_hash_table_insert(file->successors, earlier, entry);
        else
            g_ptr_array_add(file->added, entry);
    }
    ARRAY_EACH (PolicyEntry, entry, file->from) {
        if (!g_hash_table_contains(file->successors, entry))
            g_ptr_array_add(file->removed, entry);
    }
}

static const PolicyEntry *find_not_in_force(const GPtrArray *entries)
{
    ARRAY_EACH (const PolicyEntry, entry, entries) {
        if (entry->not_in_force)
            return entry;
    }
    return NULL;
}

/* A harness may ignore a part of a file, so each entry counts. */
static const PolicyEntry *find_newly_not_in_force(const FileComparison *file)
{
    ARRAY_EACH (const PolicyEntry, entry, file->from) {
        const PolicyEntry *now = g_hash_table_lookup(file->successors, entry);
        if (now && now->not_in_force && !entry->not_in_force)
            return now;
    }
    return find_not_in_force(file->from) ? NULL : find_not_in_force(file->to);
}

static const PolicyEntry *find_newly_in_force(const FileComparison *file)
{
    ARRAY_EACH (const PolicyEntry, entry, file->from) {
        const PolicyEntry *now = g_hash_table_lookup(file->successors, entry);
        if (now && !now->not_in_force && entry->not_in_force)
            return now;
    }
    return NULL;
}

/* Returns whether that says it all: the file cannot be read, so its entries only seem removed. */
static gboolean compare_force(const FileComparison *file)
{
    const PolicyEntry *restored = find_newly_in_force(file);
    if (restored)
        add_change(file, POLICY_CHANGE_IN_FORCE, NULL, restored)->line = 0;
    const PolicyEntry *lost = find_newly_not_in_force(file);
    if (!lost)
        return FALSE;
    PolicyChange *change = add_change(file, POLICY_CHANGE_NOT_IN_FORCE, NULL, lost);
    ARRAY_EACH (PolicyEntry, entry, file->from) {
        if (entry->kind == ENTRY_DENY || entry->kind == ENTRY_ASK)
            g_ptr_array_add(change->entries, entry);
    }
    if (change->entries->len)
        change->direction = DIRECTION_LOOSER;
    gboolean is_unreadable = lost->kind == ENTRY_FILE && file->to->len == 1;
    change->line = is_unreadable ? lost->line : 0;
    return is_unreadable;
}

static void add_once(GPtrArray *entries, const PolicyEntry *entry)
{
    if (!g_ptr_array_find(entries, entry, NULL))
        g_ptr_array_add(entries, (PolicyEntry *)entry);
}

/* One change stands for all the pairs that have changed places, and names the first. */
static void compare_order(const FileComparison *file)
{
    g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL);
    ARRAY_EACH (PolicyEntry, entry, file->to)
        g_hash_table_insert(positions, entry, GUINT_TO_POINTER(entry_at));
    g_autoptr(GPtrArray) kept = g_ptr_array_new(); /* of the second side, in the first's order */
    ARRAY_EACH (const PolicyEntry, entry, file->from) {
        PolicyEntry *now = g_hash_table_lookup(file->successors, entry);
        if (now && now->order)
            g_ptr_array_add(kept, now);
    }
    PolicyChange *change = NULL;
    ARRAY_EACH (const PolicyEntry, first, kept) {
        guint position = GPOINTER_TO_UINT(g_hash_table_lookup(positions, first));
        for (guint i = first_at + 1; i < kept->len; i++) {
            const PolicyEntry *second = kept->pdata[i];
            if (GPOINTER_TO_UINT(g_hash_table_lookup(positions, second)) > position ||
                !policy_entry_order_decides(first, second))
                continue;
            if (!change)
                change = add_change(file, POLICY_CHANGE_REORDERED, first, second);
            add_once(change->entries, second);
            add_once(change->entries, first);
            break;
        }
    }
}

static gboolean is_rule(const PolicyEntry *entry)
{
    return entry->kind == ENTRY_DENY || entry->kind == ENTRY_ASK || entry->kind == ENTRY_ALLOW;
}

/* The share of two texts that lies before and after the stretch in which they differ. */
static double share_in_common(const char *left, const char *right)
{
    size_t left_len = strlen(left);
    size_t right_len = strlen(right);
    size_t shorter = MIN(left_len, right_len);
    size_t head = 0;
    size_t tail = 0;
    while (head < shorter && left[head] == right[head])
        head++;
    while (head + tail < shorter && left[left_len - tail - 1] == right[right_len - tail - 1])
        tail++;
    return 2.0 * (double)(head + tail) / (double)MAX(left_len + right_len, 1);
}

/* 0 if `to` is no new form of `from`, and else the higher the likelier. */
static double likeness(const PolicyEntry *from, const PolicyEntry *to)
{
    double share = share_in_common(from->text, to->text);
    if (is_rule(from) && is_rule(to))
        return share > (from->kind == to->kind ? 0.7 : 0.8) ? share : 0;
    if (from->kind != to->kind)
        return 0;
    /* A setting reads KEY = VALUE. */
    gboolean same_key = strncmp(from->text, to->text, strcspn(from->text, "=") + 1) == 0;
    gboolean has_key = from->kind == ENTRY_SETTING || from->kind == ENTRY_OMITTED;
    return !has_key || same_key ? 1 + share : 0;
}

static const PolicyEntry *find_likest(const PolicyEntry *entry, const GPtrArray *candidates)
{
    const PolicyEntry *best = NULL;
    double best_likeness = 0;
    ARRAY_EACH (const PolicyEntry, candidate, candidates) {
        double alike = likeness(entry, candidate);
        best = alike > best_likeness ? candidate : best;
        best_likeness = MAX(best_likeness, alike);
    }
    return best;
}

static Direction direction_of_edit(const PolicyEntry *from, const PolicyEntry *to)
{
    if ((!from || from->stricter_removed) && (!to || (to->stricter_added && !to->not_in_force)))
        return DIRECTION_STRICTER;
    if (from && to)
        return is_rule(from) && to->kind > from->kind ? DIRECTION_LOOSER : DIRECTION_CHANGED;
    gboolean opens =
        to ? to->kind == ENTRY_ALLOW : from->kind == ENTRY_DENY || from->kind == ENTRY_ASK;
    return opens ? DIRECTION_LOOSER : DIRECTION_CHANGED;
}

/* A lock holds no line numbers, so an entry that is gone has the line at which the rest of its list
 * starts, if any is left. Its JSON opens with the way to that list. */
static gint64 line_of_list(const GPtrArray *entries, const PolicyEntry *gone)
{
    if (gone->kind == ENTRY_SETTING || !gone->canonical)
        return 0;
    const char *array = strchr(gone->canonical, '[');
    const char *list = array ? array : strrchr(gone->canonical, '{');
    ARRAY_EACH (const PolicyEntry, entry, list ? entries : NULL) {
        if (entry->canonical &&
            strncmp(entry->canonical, gone->canonical, list - gone->canonical + 1) == 0)
            return entry->line;
    }
    return 0;
}

static void add_edit(const FileComparison *file, const PolicyEntry *from, const PolicyEntry *to)
{
    PolicyChangeKind kind = to ? POLICY_CHANGE_ADDED : POLICY_CHANGE_REMOVED;
    PolicyChange *change = add_change(file, from && to ? POLICY_CHANGE_CHANGED : kind, from, to);
    change->direction = direction_of_edit(from, to);
    if (from)
        add_once(change->entries, from);
    if (to)
        add_once(change->entries, to);
    else
        change->line = line_of_list(file->to, from);
}

static void compare_entries(const FileComparison *file)
{
    gboolean pairs = (guint64)file->removed->len * file->added->len <= MAX_PAIRS;
    ARRAY_EACH (const PolicyEntry, from, file->removed) {
        const PolicyEntry *to = pairs ? find_likest(from, file->added) : NULL;
        if (to && likeness(from, to) < likeness(find_likest(to, file->removed), to))
            to = NULL;
        add_edit(file, from, to);
        g_ptr_array_remove(file->added, (PolicyEntry *)to);
    }
    ARRAY_EACH (const PolicyEntry, to, file->added)
        add_edit(file, NULL, to);
}

static GPtrArray *entries_of_file(const GPtrArray *entries, const char *name)
{
    GPtrArray *found = g_ptr_array_new();
    ARRAY_EACH (PolicyEntry, entry, entries) {
        if (strcmp(entry->file, name) == 0)
            g_ptr_array_add(found, entry);
    }
    return found;
}

static void compare_file(GPtrArray *changes, const char *target, const char *name,
                         const GPtrArray *all_from, const GPtrArray *all_to)
{
    g_autoptr(GPtrArray) from = entries_of_file(all_from, name);
    g_autoptr(GPtrArray) to = entries_of_file(all_to, name);
    g_autoptr(GPtrArray) removed = g_ptr_array_new();
    g_autoptr(GPtrArray) added = g_ptr_array_new();
    g_autoptr(GHashTable) successors = g_hash_table_new(NULL, NULL);
    FileComparison file = {changes, target, all_from, from, to, removed, added, successors};
    match_entries(&file);
    if (compare_force(&file))
        return;
    compare_entries(&file);
    compare_order(&file);
}

void policy_changes_gather(GPtrArray *changes, const char *target, const GPtrArray *from,
                           const GPtrArray *to)
{
    if (!from || !to)
        return;
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    ARRAY_EACH (const PolicyEntry, entry, from)
        g_hash_table_add(files, (char *)entry->file);
    ARRAY_EACH (const PolicyEntry, entry, to)
        g_hash_table_add(files, (char *)entry->file);
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(files), (GCompareFunc)strcmp);
    for (GList *name = names; name; name = name->next)
        compare_file(changes, target, name->data, from, to);
}

static char *name_entry(const PolicyEntry *entry)
{
    if (entry->kind == ENTRY_FILE)
        return g_strdup("the file");
    if (entry->kind == ENTRY_SETTING || entry->kind == ENTRY_OMITTED)
        return g_strdup(entry->text);
    return g_strconcat(entry_kind_names[entry->kind], " ", entry->text, NULL);
}

/* What a decision means can depend on whether another file has rules for the same tool. */
static gboolean only_merges_differently(const PolicyEntry *from, const PolicyEntry *to)
{
    return from->order && !from->redacted && g_strcmp0(from->canonical, to->canonical) == 0;
}

char *policy_change_describe(const PolicyChange *change)
{
    g_autofree char *from = change->from ? name_entry(change->from) : NULL;
    g_autofree char *to = change->to ? name_entry(change->to) : NULL;
    const PolicyEntry *entry = change->to ? change->to : change->from;
    gboolean is_file = entry && entry->kind == ENTRY_FILE;
    switch (change->kind) {
    case POLICY_CHANGE_ADDED:
        return is_file ? g_strdup("the file is now part of the policy")
                       : g_strconcat(to, " was added", NULL);
    case POLICY_CHANGE_REMOVED:
        if (is_file)
            return g_strdup("the file is no longer part of the policy");
        return g_strconcat(from, " was removed", change->line ? " from this list" : "", NULL);
    case POLICY_CHANGE_CHANGED:
        if (change->from && change->to && only_merges_differently(change->from, change->to))
            return g_strconcat(to, " is unedited, but now merges differently with other files",
                               NULL);
        return g_strcmp0(from, to) == 0 ? g_strconcat(to, " was edited", NULL)
                                        : g_strconcat(from, " became ", to, NULL);
    case POLICY_CHANGE_REORDERED:
        return g_strconcat(to, " now comes before ", from, NULL);
    case POLICY_CHANGE_NOT_IN_FORCE:
        return g_strconcat("the file is not in force: ", entry ? entry->not_in_force : NULL, NULL);
    case POLICY_CHANGE_IN_FORCE:
        break;
    }
    return g_strdup("the file is in force now, and was not before");
}

char *policy_change_place(const PolicyChange *change)
{
    return policy_entry_origin(&(PolicyEntry){.file = change->file, .line = change->line});
}

static cJSON *describe_entry(const PolicyEntry *entry)
{
    if (!entry)
        return NULL;
    cJSON *object = cJSON_CreateObject();
    json_set_text(object, "kind", entry_kind_names[entry->kind]);
    json_set_text(object, "rule", entry->text);
    return object;
}

cJSON *policy_change_to_json(const PolicyChange *change)
{
    gboolean of_file =
        change->kind == POLICY_CHANGE_NOT_IN_FORCE || change->kind == POLICY_CHANGE_IN_FORCE;
    g_autofree char *summary = policy_change_describe(change);
    cJSON *object = cJSON_CreateObject();
    json_set_text(object, "target", change->target);
    json_set_text(object, "file", change->file);
    json_set(object, "line", change->line ? cJSON_CreateNumber((double)change->line) : NULL);
    json_set_text(object, "change", kind_names[change->kind]);
    json_set_text(object, "direction", direction_names[change->direction]);
    json_set(object, "from", describe_entry(change->from));
    json_set(object, "to", describe_entry(of_file ? NULL : change->to));
    json_set_text(object, "summary", summary);
    json_set_bool(object, "untested", change->untested);
    return object;
}
