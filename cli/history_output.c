#include "cli/history_output.h"

#include <math.h>

#include "base/array.h"
#include "cli/check_output.h"
#include "cli/history_groups.h"
#include "trace/event_text.h"

#define MAX_EXAMPLES 5
#define COUNT_WIDTH 8

static gboolean is_unknown(const Check *check)
{
    return check->decision.outcome.verdict == VERDICT_UNKNOWN;
}

static gboolean is_asked(const Check *check)
{
    return check->decision.outcome.verdict == VERDICT_ASKED;
}

static gboolean is_allowed(const Check *check)
{
    return check->decision.outcome.verdict == VERDICT_ALLOWED;
}

static gboolean is_not_allowed(const Check *check)
{
    return !is_allowed(check);
}

void history_output_choose_deciders(const GPtrArray *lists, gboolean compares)
{
    const CheckList *first = lists->pdata[0];
    ARRAY_EACH (Check, check, first->checks) {
        gboolean is_changed = FALSE;
        ARRAY_EACH (const CheckList, list, lists)
            is_changed |= check_has_changed(check, list->checks->pdata[check_at]);
        ARRAY_EACH (const CheckList, list, lists) {
            Check *own = list->checks->pdata[check_at];
            own->wants_decider &= compares ? is_changed : is_not_allowed(own);
        }
    }
}

void history_output_summary(Page *page, const History *history)
{
    g_autofree char *first = event_format_time(history->first, "%F");
    g_autofree char *last = event_format_time(history->last, "%F");
    g_autofree char *when =
        history->days > 1 ? g_strdup_printf(" on %u days from %s to %s", history->days, first, last)
                          : g_strconcat(" on ", first, NULL);
    page_wrap(page, PAGE_PLAIN, "The history has %u call%s (%u different) in %u session%s%s.",
              history->count, page_plural(history->count), history->calls->len, history->sessions,
              page_plural(history->sessions), history->days ? when : "");
}

static void put_count(Page *page, guint count)
{
    g_autofree char *number = g_strdup_printf("%*u", COUNT_WIDTH, count);
    page_put(page, PAGE_PLAIN, PAGE_COLUMNS, number);
}

/* What follows its heading. */
static void put_group(Page *page, const CheckGroup *group)
{
    if (*group->cause) {
        page_tab(page, CHECK_INPUT_COLUMN);
        page_wrap(page, PAGE_DIM, "%s", group->cause);
    }
    guint shown = page->lists_all ? group->calls->len : MIN(group->calls->len, MAX_EXAMPLES);
    guint left = group->count;
    for (guint i = 0; i < shown; i++) {
        const CheckCall *call = group->calls->pdata[i];
        put_count(page, call->count);
        check_output_call(page, CHECK_INPUT_COLUMN, call);
        page_end_line(page);
        left -= call->count;
    }
    if (left == 0)
        return;
    put_count(page, left);
    page_tab(page, CHECK_INPUT_COLUMN);
    page_wrap(page, PAGE_DIM, "other call%s; --all lists them", page_plural(left));
}

static void put_verdicts(Page *page, const CheckList *list, gboolean (*is_wanted)(const Check *))
{
    g_autoptr(GPtrArray) groups = groups_of_verdicts(list, is_wanted);
    ARRAY_EACH (const CheckGroup, group, groups) {
        g_autofree char *verdict = check_output_describe_verdict(group->to);
        page_gap(page);
        page_put(page, is_unknown(group->to) ? PAGE_YELLOW : PAGE_BOLD, PAGE_COLUMNS, verdict);
        page_tab(page, CHECK_INPUT_COLUMN);
        page_wrap(page, PAGE_PLAIN, "%u call%s on %s", group->count, page_plural(group->count),
                  list->target->name);
        put_group(page, group);
    }
}

/* "12 that were asked about would run unasked, and 310 would start asking" */
static char *describe_changes(const GPtrArray *groups)
{
    guint freed = 0;
    guint asking = 0;
    guint others = 0;
    ARRAY_EACH (const CheckGroup, group, groups) {
        if (is_asked(group->from) && is_allowed(group->to) &&
            !group->to->decision.outcome.up_to_reviewer)
            freed += group->count;
        else
            *(is_asked(group->to) ? &asking : &others) += group->count;
    }
    if (groups->len == 0)
        return g_strdup("none is known to be decided otherwise");
    g_autofree char *rest = g_strdup_printf(", and %u would change in another way", others);
    return g_strdup_printf("%u that %s asked about would run unasked, %s%u would start asking%s",
                           freed, freed == 1 ? "was" : "were", others ? "" : "and ", asking,
                           others ? rest : "");
}

/* A call with no verdict may be a question too. */
static char *describe_questions(const History *history, const CheckList *list)
{
    guint unknown = check_list_count(list, VERDICT_UNKNOWN);
    if (unknown == history->count)
        return g_strdup("not known");
    return g_strdup_printf("%s%.1f", unknown ? "at least " : "",
                           history_per_day(history, check_list_count(list, VERDICT_ASKED)));
}

static void put_changes(Page *page, const History *history, const CheckList *first,
                        const CheckList *list)
{
    g_autoptr(GPtrArray) groups = groups_of_changes(first, list);
    ARRAY_EACH (const CheckGroup, group, groups) {
        g_autofree char *from = check_output_describe_verdict(group->from);
        g_autofree char *to = check_output_describe_verdict(group->to);
        page_gap(page);
        check_output_direction(page, check_direction(group->from, group->to));
        page_tab(page, CHECK_INPUT_COLUMN);
        page_wrap(page, PAGE_PLAIN, "%u call%s: %s → %s", group->count, page_plural(group->count),
                  from, to);
        put_group(page, group);
    }
    g_autofree char *changes = describe_changes(groups);
    page_gap(page);
    page_wrap(page, PAGE_BOLD, "Of your %u call%s, %s.", history->count,
              page_plural(history->count), changes);
    g_autofree char *asked_before = describe_questions(history, first);
    g_autofree char *asked_after = describe_questions(history, list);
    page_wrap(page, PAGE_PLAIN, "Questions a day: %s before, and %s after.", asked_before,
              asked_after);
    g_autofree char *before = batcher_describe_target(first->batcher, first->target);
    g_autofree char *after = batcher_describe_target(list->batcher, list->target);
    page_wrap(page, PAGE_DIM, "Before: %s.", before);
    page_wrap(page, PAGE_DIM, "After: %s.", after);
}

static void put_totals(Page *page, const History *history, const CheckList *list)
{
    page_gap(page);
    check_output_counts(page, list);
    g_autofree char *asked = describe_questions(history, list);
    page_wrap(page, PAGE_PLAIN, "Questions a day: %s.", asked);
    check_output_setup(page, list);
}

static void put_other_tools(Page *page, const History *history)
{
    guint count = 0;
    g_autoptr(GString) names = g_string_new(NULL);
    ARRAY_EACH (const OtherTool, tool, history->others) {
        count += tool->count;
        g_string_append_printf(names, "%s%s (%u)", tool_at ? ", " : "", tool->name, tool->count);
    }
    if (count == 0)
        return;
    page_gap(page);
    page_wrap(page, PAGE_PLAIN,
              "Not checked: %u more call%s, whose tool or arguments check cannot use: %s.", count,
              page_plural(count), names->str);
}

void history_output_table(Page *page, const History *history, const GPtrArray *lists,
                          gboolean compares)
{
    history_output_summary(page, history);
    put_other_tools(page, history);
    ARRAY_EACH (const CheckList, list, lists) {
        put_verdicts(page, list, compares ? is_unknown : is_not_allowed);
        if (!compares)
            put_totals(page, history, list);
    }
    for (guint i = 1; compares && i < lists->len; i++)
        put_changes(page, history, lists->pdata[0], lists->pdata[i]);
}

static void set_time(cJSON *object, const char *key, gint64 seconds)
{
    g_autofree char *time = seconds ? event_print_time(seconds * G_USEC_PER_SEC) : NULL;
    json_set_text(object, key, time);
}

cJSON *history_output_describe(const History *history)
{
    cJSON *entry = cJSON_CreateObject();
    json_set_int(entry, "calls", history->count);
    json_set_int(entry, "distinct", history->calls->len);
    json_set_int(entry, "sessions", history->sessions);
    json_set_int(entry, "days", history->days);
    set_time(entry, "first", history->first);
    set_time(entry, "last", history->last);
    cJSON *others = cJSON_AddArrayToObject(entry, "not_checked");
    ARRAY_EACH (const OtherTool, tool, history->others) {
        cJSON *other = json_push_object(others);
        json_set_text(other, "tool", tool->name);
        json_set_int(other, "count", tool->count);
    }
    cJSON *problems = cJSON_AddArrayToObject(entry, "problems");
    ARRAY_EACH (const char, problem, history->problems)
        cJSON_AddItemToArray(problems, cJSON_CreateString(problem));
    return entry;
}

static void describe_group(cJSON *entry, const CheckList *list, const CheckGroup *group)
{
    const FoundEntry *rule = group->rule;
    json_set_text(entry, "target", list->target->name);
    json_set_text(entry, "direction", direction_names[check_direction(group->from, group->to)]);
    json_set_text(entry, "from", verdict_names[group->from->decision.outcome.verdict]);
    json_set_text(entry, "to", verdict_names[group->to->decision.outcome.verdict]);
    json_set_text(entry, "rule", rule ? rule->label : NULL);
    json_set_text(entry, "file", rule ? rule->entry.file : NULL);
    json_set_text(entry, "cause", group->cause);
    json_set_int(entry, "count", group->count);
    json_set_int(entry, "distinct", group->calls->len);
}

void history_output_json(cJSON *root, const History *history, const GPtrArray *lists,
                         gboolean compares)
{
    json_set(root, "history", history_output_describe(history));
    cJSON *questions = cJSON_AddArrayToObject(root, "questions");
    cJSON *entries = cJSON_AddArrayToObject(root, "groups");
    ARRAY_EACH (const CheckList, list, lists) {
        guint count = check_list_count(list, VERDICT_ASKED);
        cJSON *asked = json_push_object(questions);
        json_set_text(asked, "target", list->target->name);
        json_set_int(asked, "count", count);
        json_set_int(asked, "unknown", check_list_count(list, VERDICT_UNKNOWN));
        json_set(asked, "per_day",
                 cJSON_CreateNumber(round(history_per_day(history, count) * 100) / 100));
        g_autoptr(GPtrArray) groups = compares ? groups_of_changes(lists->pdata[0], list) : NULL;
        ARRAY_EACH (const CheckGroup, group, groups)
            describe_group(json_push_object(entries), list, group);
    }
}
