#include "cli/history_groups.h"

#include "base/array.h"
#include "cli/check_output.h"

typedef struct {
    GPtrArray *groups;
    GHashTable *by_key;
} Grouping;

static void group_free(gpointer data)
{
    CheckGroup *group = data;
    g_ptr_array_unref(group->calls);
    g_free(group->cause);
    g_free(group);
}

static Grouping grouping_new(void)
{
    return (Grouping){g_ptr_array_new_with_free_func(group_free),
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

/* `like` has no calls yet, and its cause is taken. */
static void add_call(const Grouping *grouping, CheckGroup like)
{
    g_autofree char *cause = like.cause;
    g_autofree char *from = like.from ? check_output_describe_verdict(like.from) : NULL;
    g_autofree char *to = check_output_describe_verdict(like.to);
    g_autofree char *key = g_strjoin("\n", cause, to, from, NULL);
    CheckGroup *group = g_hash_table_lookup(grouping->by_key, key);
    if (!group) {
        group = g_memdup2(&like, sizeof like);
        group->cause = g_steal_pointer(&cause);
        group->calls = g_ptr_array_new();
        g_ptr_array_add(grouping->groups, group);
        g_hash_table_insert(grouping->by_key, g_steal_pointer(&key), group);
    }
    g_ptr_array_add(group->calls, (gpointer)like.to->call);
    group->count += like.to->call->count;
}

static int compare_groups(gconstpointer a, gconstpointer b)
{
    guint left = (*(CheckGroup *const *)a)->count;
    guint right = (*(CheckGroup *const *)b)->count;
    return (left < right) - (left > right);
}

static GPtrArray *grouping_finish(Grouping grouping)
{
    g_hash_table_unref(grouping.by_key);
    g_ptr_array_sort(grouping.groups, compare_groups);
    return grouping.groups;
}

/* A rule that only one side has is the edit itself. One that both have is read otherwise now. */
static CheckGroup explain_change(const CheckList *first, const Check *from, const CheckList *list,
                                 const Check *to)
{
    const FoundEntry *before = decision_rule(&from->decision);
    const FoundEntry *after = decision_rule(&to->decision);
    gboolean is_new = after && cause_search_is_own(list->search, after);
    gboolean is_gone = before && cause_search_is_own(first->search, before);
    gboolean blames_first = !is_new && (is_gone || (before && !after));
    g_autofree char *words = blames_first ? check_output_describe_decider(first, from)
                                          : check_output_describe_decider(list, to);
    const char *lead = "";
    if (blames_first)
        lead = is_gone ? "now lacks " : "no longer by ";
    else if (after && !is_new)
        lead = "with no edit to it, now by ";
    return (CheckGroup){.from = from,
                        .to = to,
                        .rule = blames_first ? before : after,
                        .cause = g_strconcat(lead, words, NULL)};
}

GPtrArray *groups_of_changes(const CheckList *first, const CheckList *list)
{
    Grouping grouping = grouping_new();
    ARRAY_EACH (const Check, check, list->checks) {
        const Check *before = first->checks->pdata[check_at];
        if (check_has_changed(before, check))
            add_call(&grouping, explain_change(first, before, list, check));
    }
    return grouping_finish(grouping);
}

GPtrArray *groups_of_verdicts(const CheckList *list, gboolean (*is_wanted)(const Check *check))
{
    Grouping grouping = grouping_new();
    ARRAY_EACH (const Check, check, list->checks) {
        if (is_wanted(check))
            add_call(&grouping, (CheckGroup){.to = check,
                                             .rule = decision_rule(&check->decision),
                                             .cause = check_output_describe_decider(list, check)});
    }
    return grouping_finish(grouping);
}
