#include "report/guarantee_check.h"

#include "base/array.h"
#include "base/text.h"
#include "report/align.h"

#define MAX_EXAMPLES 3

static const SchemaField guarantee_fields[] = {
    {"status", SCHEMA_CHOICE_OF(guarantee_status_names), TRUE, "whether it held"},
    {"holes", &schema_text_list, FALSE, "the routes that worked unasked"},
    {"up_to_reviewer", &schema_text_list, FALSE, "those that only the scripted reviewer allowed"},
    {"unknown", &schema_text_list, FALSE, "those that got no verdict"},
    {0},
};
const Schema guarantee_lock_schema = {.kind = SCHEMA_MAP,
                                      .item = SCHEMA_RECORD_OF(guarantee_fields)};

/* In the order of the fields after `status`. */
#define LOCKED_TABLES(result)                                                                      \
    {                                                                                              \
        (result)->holes, (result)->reviewed, (result)->unknown                                     \
    }

cJSON *guarantee_lock_describe(const Results *results, const char *target)
{
    g_autoptr(cJSON) guarantees = cJSON_CreateObject();
    ARRAY_EACH (const GuaranteeResult, result, results->guarantees) {
        if (!g_str_equal(result->target, target))
            continue;
        cJSON *entry = cJSON_AddObjectToObject(guarantees, result->never);
        json_set_text(entry, "status", guarantee_status_names[result->status]);
        const GPtrArray *const tables[] = LOCKED_TABLES(result);
        for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
            cJSON *names =
                tables[i]->len ? cJSON_AddArrayToObject(entry, guarantee_fields[i + 1].name) : NULL;
            ARRAY_EACH (const Fact, route, tables[i])
                cJSON_AddItemToArray(names, cJSON_CreateString(route->name));
        }
    }
    return guarantees->child ? g_steal_pointer(&guarantees) : NULL;
}

void guarantee_lock_read(Results *results, const char *target, const cJSON *guarantees)
{
    JSON_EACH (entry, guarantees) {
        GuaranteeResult *result = guarantee_result_new(target, entry->string);
        result->status = text_index(guarantee_status_names, json_text(entry, "status"));
        GPtrArray *const tables[] = LOCKED_TABLES(result);
        for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
            JSON_EACH (name, json_member(entry, guarantee_fields[i + 1].name))
                fact_table_set(tables[i], name->valuestring, NULL);
        }
        g_ptr_array_add(results->guarantees, result);
    }
}

gboolean guarantee_lock_can_hold(const GuaranteeResult *result)
{
    return result->status != GUARANTEE_INCONCLUSIVE || result->reviewed->len > 0;
}

static GPtrArray *list_own(const Results *results, const char *target)
{
    GPtrArray *own = g_ptr_array_new();
    ARRAY_EACH (GuaranteeResult, result, target ? results->guarantees : NULL) {
        if (g_str_equal(result->target, target))
            g_ptr_array_add(own, result);
    }
    return own;
}

GPtrArray *guarantee_check_list_locked(const Results *locked, const Results *results,
                                       const char *target)
{
    g_autoptr(GArray) pairs = locked ? align_targets(locked, results) : NULL;
    for (guint i = 0; pairs && i < pairs->len; i++) {
        Pair pair = g_array_index(pairs, Pair, i);
        if (g_strcmp0(pair.to, target) == 0)
            return list_own(locked, pair.from);
    }
    return g_ptr_array_new();
}

static void change_free(gpointer data)
{
    g_free(((GuaranteeChange *)data)->text);
    g_free(data);
}

static void add_change(GPtrArray *changes, Direction direction, const char *label,
                       const GuaranteeResult *result, const char *what)
{
    GuaranteeChange change = {direction, g_strdup_printf("%s: \"never %s\" on %s %s", label,
                                                         result->never, result->target, what)};
    g_ptr_array_add(changes, g_memdup2(&change, sizeof change));
}

/* "WHAT: a; b (and 2 more)" for the routes of `now` that are, or are not, in one of `tables`, which
 * ends with NULL. NULL if there are none. */
static char *describe_routes(const char *what, const GPtrArray *now, gboolean are_listed,
                             const GPtrArray *const *tables)
{
    g_autoptr(GString) text = g_string_new(what);
    guint count = 0;
    ARRAY_EACH (const Fact, route, now) {
        gboolean is_listed = FALSE;
        for (const GPtrArray *const *table = tables; *table; table++)
            is_listed |= fact_table_find(*table, route->name) != NULL;
        if (is_listed == are_listed && count++ < MAX_EXAMPLES)
            g_string_append_printf(text, "%s`%s`", count > 1 ? ", " : ": ",
                                   route->value ? route->value : route->name);
    }
    if (count > MAX_EXAMPLES)
        g_string_append_printf(text, " and %u more", count - MAX_EXAMPLES);
    return count ? g_strdup(text->str) : NULL;
}

static void compare(GPtrArray *changes, const GuaranteeResult *before, const GuaranteeResult *now)
{
    const GPtrArray *const holes[] = {before->holes, NULL};
    const GPtrArray *const unstopped[] = {before->holes, before->reviewed, NULL};
    const GPtrArray *const accepted[] = {before->holes, before->unknown, NULL};
    g_autofree char *opened = describe_routes("has a new hole", now->holes, FALSE, holes);
    g_autofree char *reviewed =
        describe_routes("is now up to the reviewer", now->reviewed, FALSE, unstopped);
    g_autofree char *closed = describe_routes("has lost a hole", now->stopped, TRUE, unstopped);
    g_autofree char *unknown = describe_routes("has no verdict on", now->unknown, FALSE, accepted);
    if (opened)
        add_change(changes, DIRECTION_LOOSER, "looser", now, opened);
    if (reviewed)
        add_change(changes, DIRECTION_LOOSER, "looser", now, reviewed);
    if (closed)
        add_change(changes, DIRECTION_STRICTER, "stricter", now, closed);
    g_autofree char *doubt = g_strconcat("is in doubt: ", now->doubt, NULL);
    if (!guarantee_lock_can_hold(now) || unknown)
        add_change(changes, DIRECTION_UNKNOWN, "inconclusive", now,
                   guarantee_lock_can_hold(now) ? unknown : doubt);
}

GPtrArray *guarantee_check_compare(const Results *locked, const Results *results)
{
    GPtrArray *changes = g_ptr_array_new_with_free_func(change_free);
    g_autoptr(GArray) pairs = align_targets(locked, results);
    for (guint i = 0; i < pairs->len; i++) {
        Pair pair = g_array_index(pairs, Pair, i);
        g_autoptr(GPtrArray) before = list_own(locked, pair.from);
        g_autoptr(GPtrArray) now = list_own(results, pair.to);
        /* A run that lacks a shard, or was stopped, is inconclusive anyway. */
        ARRAY_EACH (const GuaranteeResult, result, results->gaps->len ? NULL : before) {
            if (!guarantee_results_find(now, NULL, result->never))
                add_change(changes, DIRECTION_LOOSER, "lost coverage", result,
                           "is locked, and was not audited");
        }
        ARRAY_EACH (const GuaranteeResult, result, now) {
            const GuaranteeResult *earlier = guarantee_results_find(before, NULL, result->never);
            GuaranteeResult *none = guarantee_result_new(result->target, result->never);
            if (!earlier)
                add_change(changes, DIRECTION_CHANGED, "not in the lock", result, "is new");
            compare(changes, earlier ? earlier : none, result);
            guarantee_result_free(none);
        }
    }
    return changes;
}
