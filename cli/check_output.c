#include "cli/check_output.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"

#define DECIDER_COLUMN 38

static const char *verdict_words(const Check *check)
{
    const StepOutcome *outcome = &check->decision.outcome;
    return outcome->up_to_reviewer ? RESULT_UP_TO_REVIEWER : verdict_names[outcome->verdict];
}

static void describe_outcome(cJSON *entry, const CheckList *list, const Check *check)
{
    const StepOutcome *outcome = &check->decision.outcome;
    const FoundEntry *rule = decision_rule(&check->decision);
    json_set_text(entry, "target", list->target->name);
    json_set_text(entry, "verdict", verdict_names[outcome->verdict]);
    json_set_text(entry, "by", check->by ? decider_names[check->by] : NULL);
    json_set_text(entry, "rule", rule ? rule->label : NULL);
    json_set_text(entry, "file", rule ? rule->entry.file : NULL);
    json_set(entry, "line", rule && rule->entry.line ? cJSON_CreateNumber(rule->entry.line) : NULL);
    json_set_bool(entry, "sandboxed", outcome->sandboxed);
}

static cJSON *push_call(cJSON *entries, const CheckCall *call)
{
    cJSON *entry = json_push_object(entries);
    json_set_text(entry, "action", action_names[call->action]);
    json_set_text(entry, "input", call->input);
    json_set_int(entry, "count", call->count);
    if (call->folder)
        json_set_text(entry, "folder", call->folder);
    if (call->escalate)
        json_set_bool(entry, "escalate", TRUE);
    return entry;
}

guint check_output_count_changes(const GPtrArray *lists)
{
    const CheckList *first = lists->pdata[0];
    guint count = 0;
    ARRAY_EACH (const CheckList, list, lists) {
        ARRAY_EACH (const Check, check, list->checks)
            count += check_has_changed(first->checks->pdata[check_at], check);
    }
    return count;
}

cJSON *check_output_json(const GPtrArray *lists, gboolean compares)
{
    cJSON *root = cJSON_CreateObject();
    json_set_int(root, "format", 1);
    cJSON *checks = cJSON_AddArrayToObject(root, "checks");
    cJSON *changes = cJSON_AddArrayToObject(root, "changes");
    const CheckList *first = lists->pdata[0];
    ARRAY_EACH (const CheckList, list, lists) {
        ARRAY_EACH (const Check, check, list->checks) {
            cJSON *entry = push_call(checks, check->call);
            describe_outcome(entry, list, check);
            json_set_text(entry, "mode", list->facts->mode);
            json_set_text(entry, "frontend", frontend_names[list->target->frontend]);
            json_set_text(entry, "version", list->target->installed->version);
            if (check->decision.doubt)
                json_set_text(entry, "inconclusive", check->decision.doubt);
            const Check *before = first->checks->pdata[check_at];
            if (!compares || !check_has_changed(before, check))
                continue;
            cJSON *change = push_call(changes, check->call);
            json_set_text(change, "direction", direction_names[check_direction(before, check)]);
            describe_outcome(cJSON_AddObjectToObject(change, "from"), first, before);
            describe_outcome(cJSON_AddObjectToObject(change, "to"), list, check);
        }
    }
    return root;
}

void check_output_call(Page *page, int column, const CheckCall *call)
{
    g_autofree char *words = call->action == ACTION_SHELL
                                 ? g_strdup(call->input)
                                 : g_strconcat(action_names[call->action], " ", call->input, NULL);
    g_autofree char *folder = call->folder ? g_strconcat(" (in ", call->folder, ")", NULL) : NULL;
    g_autofree char *details =
        g_strconcat(call->escalate ? " (outside the sandbox)" : "", folder, NULL);
    g_autofree char *shown = text_line(details, PAGE_COLUMNS / 2);
    page_tab(page, column);
    page_put(page, PAGE_PLAIN, PAGE_COLUMNS - page->column - text_width(shown), words);
    page_put(page, PAGE_DIM, PAGE_COLUMNS, shown);
}

static int find_input_column(const CheckList *list)
{
    int column = CHECK_INPUT_COLUMN;
    ARRAY_EACH (const Check, check, list->checks) {
        int width = (int)strlen(verdict_words(check)) + 2;
        column = MAX(column, width);
    }
    return column;
}

static void put_verdict(Page *page, int column, const Check *check)
{
    gboolean is_known = check->decision.outcome.verdict != VERDICT_UNKNOWN;
    page_put(page, is_known ? PAGE_BOLD : PAGE_YELLOW, PAGE_COLUMNS, verdict_words(check));
    check_output_call(page, column, check->call);
}

void check_output_verdict(Page *page, const CheckList *list, const Check *check)
{
    put_verdict(page, find_input_column(list), check);
}

char *check_output_describe_decider(const CheckList *list, const Check *check)
{
    const Decision *decision = &check->decision;
    const FoundEntry *rule = decision_rule(decision);
    const char *harness = list->target->profile->name;
    if (rule) {
        g_autofree char *words = decision_describe_rule(rule);
        gboolean excludes =
            rule->entry.kind == ENTRY_ALLOW && decision->outcome.verdict == VERDICT_DENIED;
        return g_strconcat(words, excludes ? ", which allows that and so refuses the rest" : "",
                           NULL);
    }
    if (decision->doubt)
        return g_strconcat(decision->outcome.verdict == VERDICT_UNKNOWN ? "" : "no rule is known: ",
                           decision->doubt, NULL);
    switch (check->by) {
    case DECIDER_MODE:
        return list->facts->mode ? g_strconcat("by the mode ", list->facts->mode, NULL)
                                 : g_strconcat("the default of ", harness, NULL);
    case DECIDER_BUILTIN:
        return g_strconcat("built into ", harness, NULL);
    case DECIDER_REVIEWER:
        return g_strdup("a model decides each time");
    case DECIDER_SANDBOX:
        return g_strdup("the harness's sandbox stops it");
    case DECIDER_RULE:
    case DECIDER_HOOK:
        return g_strconcat("by a ", decider_names[check->by], NULL);
    default:
        return g_strdup("");
    }
}

void check_output_decider(Page *page, const CheckList *list, const Check *check)
{
    const StepOutcome *outcome = &check->decision.outcome;
    g_autofree char *decider = check_output_describe_decider(list, check);
    const char *place = "";
    if (outcome->verdict == VERDICT_ALLOWED &&
        (check->call->action == ACTION_SHELL || outcome->sandboxed))
        place = outcome->sandboxed ? "in the harness's sandbox" : "not sandboxed";
    g_autofree char *words = g_strconcat(decider, *decider && *place ? "; " : "", place, NULL);
    g_autofree char *safe = text_safe(words, -1);
    if (MAX(page->column + 2, DECIDER_COLUMN) + text_width(safe) <= PAGE_COLUMNS) {
        page_tab(page, MAX(page->column + 2, DECIDER_COLUMN));
    } else {
        page_end_line(page);
        page_tab(page, CHECK_INPUT_COLUMN + 2);
    }
    page_wrap(page, PAGE_DIM, "%s", words);
}

void check_output_setup(Page *page, const CheckList *list)
{
    g_autofree char *setup = batcher_describe_target(list->batcher, list->target);
    page_wrap(page, PAGE_DIM, "On %s.", setup);
}

void check_output_counts(Page *page, const CheckList *list)
{
    guint total = 0;
    g_autoptr(GString) line = g_string_new(NULL);
    for (Verdict verdict = VERDICT_COUNT; verdict-- > 0;) {
        guint counts[2] = {0};
        ARRAY_EACH (const Check, check, list->checks) {
            const StepOutcome *outcome = &check->decision.outcome;
            counts[outcome->up_to_reviewer] += outcome->verdict == verdict ? check->call->count : 0;
        }
        total += counts[0] + counts[1];
        for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
            if (counts[i])
                g_string_append_printf(line, "%s%u %s", line->len ? ", " : "", counts[i],
                                       i ? RESULT_UP_TO_REVIEWER : verdict_names[verdict]);
        }
    }
    page_wrap(page, PAGE_PLAIN, "%u call%s: %s.", total, page_plural(total), line->str);
}

char *check_output_describe_verdict(const Check *check)
{
    const StepOutcome *outcome = &check->decision.outcome;
    gboolean is_sandboxed = outcome->sandboxed && outcome->verdict == VERDICT_ALLOWED;
    return g_strconcat(verdict_words(check), is_sandboxed ? " in a sandbox" : "", NULL);
}

void check_output_direction(Page *page, Direction direction)
{
    gboolean is_looser = direction == DIRECTION_LOOSER || direction == DIRECTION_MIXED;
    page_put(page, is_looser ? PAGE_RED : PAGE_BOLD, CHECK_INPUT_COLUMN,
             is_looser ? "LOOSER" : direction_names[direction]);
}

static void put_changes(Page *page, const CheckList *first, const CheckList *list)
{
    guint count = 0;
    page_gap(page);
    ARRAY_EACH (const Check, check, list->checks) {
        const Check *before = first->checks->pdata[check_at];
        if (!check_has_changed(before, check))
            continue;
        g_autofree char *from = check_output_describe_verdict(before);
        g_autofree char *to = check_output_describe_verdict(check);
        check_output_direction(page, check_direction(before, check));
        check_output_call(page, CHECK_INPUT_COLUMN, check->call);
        page_end_line(page);
        page_tab(page, CHECK_INPUT_COLUMN + 2);
        page_wrap(page, PAGE_DIM, "%s → %s", from, to);
        count++;
    }
    page_wrap(page, PAGE_PLAIN, "%u of %u call%s differ%s from %s to %s.", count, list->checks->len,
              page_plural(list->checks->len), count == 1 ? "s" : "", first->target->name,
              list->target->name);
}

void check_output_table(Page *page, const GPtrArray *lists, gboolean compares)
{
    ARRAY_EACH (const CheckList, list, lists) {
        page_gap(page);
        int column = find_input_column(list);
        ARRAY_EACH (const Check, check, list->checks) {
            put_verdict(page, column, check);
            check_output_decider(page, list, check);
        }
        if (list->checks->len > 1)
            check_output_counts(page, list);
        check_output_setup(page, list);
    }
    for (guint i = 1; compares && i < lists->len; i++)
        put_changes(page, lists->pdata[0], lists->pdata[i]);
}
