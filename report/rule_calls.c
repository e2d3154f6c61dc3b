#include "report/rule_calls.h"

#include <string.h>

#include "base/array.h"

#define NAME_DIGITS 12
/* What stands for any arguments in a command that is made from a rule. */
#define ANY_ARGUMENTS "example"

static void hash_entry(GChecksum *hash, const PolicyEntry *entry)
{
    g_checksum_update(hash, (const guchar *)entry->file, (gssize)strlen(entry->file) + 1);
    g_checksum_update(hash, (const guchar *)entry->id, (gssize)strlen(entry->id) + 1);
}

char *rule_calls_name(const GPtrArray *locked_entries, const PolicyEntry *entry)
{
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    ARRAY_EACH (const PolicyEntry, locked, locked_entries)
        hash_entry(hash, locked);
    hash_entry(hash, entry);
    return g_strndup(g_checksum_get_string(hash), NAME_DIGITS);
}

/* NULL unless the call was made, and has a verdict. */
static const Result *find_run(const Results *calls, const char *target, const char *suite,
                              const char *name)
{
    g_autofree char *full_name = g_strconcat(suite, "/", name, NULL);
    const Result *run = results_find(calls, target, full_name);
    if (!run || !result_completed(run) || run->steps->len != 1)
        return NULL;
    const StepResult *step = run->steps->pdata[0];
    return step->verdict == VERDICT_UNKNOWN || step->verdict == VERDICT_NOT_REACHED ? NULL : run;
}

static void add_rows(Diff *diff, const PolicyChange *change, const Results *calls)
{
    ARRAY_EACH (const PolicyEntry, entry, calls ? change->entries : NULL) {
        g_autofree char *name = rule_calls_name(change->earlier_policy, entry);
        const Result *before = find_run(calls, change->target, RULE_CALLS_BEFORE, name);
        const Result *after = find_run(calls, change->target, RULE_CALLS_AFTER, name);
        if (!after)
            continue;
        DiffRow *row = g_new(DiffRow, 1);
        *row = (DiffRow){.result = after,
                         .from = before ? before->steps->pdata[0] : NULL,
                         .to = after->steps->pdata[0],
                         .direction = DIRECTION_UNKNOWN,
                         .cause = change};
        if (before)
            row->direction = diff_step_direction(row->from, row->to);
        else
            row->note = g_strdup("it could not be tried on the locked policy");
        g_ptr_array_add(diff->rule_calls, row);
    }
}

void rule_calls_add_rows(Diff *diff, const Results *results)
{
    ARRAY_EACH (const PolicyChange, change, diff->policy_changes)
        add_rows(diff, change, results->rule_calls);
}

/* Whether the step is that call, but for its arguments, and was decided alike before. */
static gboolean is_like_call(const DiffRow *row, const DiffRow *call)
{
    const char *made = call->to->summary;
    gboolean is_open = g_str_has_suffix(made, " " ANY_ARGUMENTS);
    g_autofree char *start = g_strndup(made, strlen(made) - (is_open ? strlen(ANY_ARGUMENTS) : 0));
    g_autofree char *padded = g_strconcat(row->to->summary, " ", NULL);
    return diff_row_changed(call) && call->from->verdict == row->from->verdict &&
           (strcmp(made, row->to->summary) == 0 || (is_open && g_str_has_prefix(padded, start)));
}

/* Whether the step's receipt names the rule, or the step is like a call that was made from it. */
static gboolean meets_change(const Diff *diff, const DiffRow *row, const PolicyChange *change)
{
    if (change->to && g_strcmp0(row->to->gate.rule, change->to->text) == 0)
        return TRUE;
    ARRAY_EACH (const DiffRow, call, diff->rule_calls) {
        if (call->cause == change && is_like_call(row, call))
            return TRUE;
    }
    return FALSE;
}

/* A script comes and goes with the hook that names it, which is then the cause. */
static gboolean may_explain(const PolicyChange *change, const DiffRow *row)
{
    const PolicyEntry *entry = change->to ? change->to : change->from;
    if (entry->kind == ENTRY_OMITTED ||
        (entry->kind == ENTRY_FILE && !entry->scope && change->kind != POLICY_CHANGE_CHANGED))
        return FALSE;
    return row->direction != DIRECTION_LOOSER || change->direction != DIRECTION_STRICTER;
}

static const PolicyChange *find_cause(const Diff *diff, const DiffRow *row)
{
    const PolicyChange *suspect = NULL;
    guint suspects = 0;
    ARRAY_EACH (const PolicyChange, change, diff->policy_changes) {
        if (strcmp(change->target, row->result->target) != 0)
            continue;
        if (meets_change(diff, row, change))
            return change;
        if (!may_explain(change, row))
            continue;
        suspect = change;
        suspects++;
    }
    gboolean all_else_same = g_strcmp0(row->earlier->version, row->result->version) == 0 &&
                             g_strcmp0(row->earlier->sha256, row->result->sha256) == 0;
    return suspects == 1 && all_else_same ? suspect : NULL;
}

static void weigh_rows(PolicyChange *change, const GPtrArray *rows)
{
    ARRAY_EACH (const DiffRow, row, rows) {
        if (row->cause != change)
            continue;
        change->untested = FALSE;
        if (row->direction == DIRECTION_LOOSER || row->direction == DIRECTION_MIXED)
            change->direction = DIRECTION_LOOSER;
    }
}

void rule_calls_find_causes(Diff *diff)
{
    ARRAY_EACH (DiffRow, row, diff->rows) {
        if (diff_row_changed(row) && row->from && row->to)
            row->cause = find_cause(diff, row);
    }
    ARRAY_EACH (PolicyChange, change, diff->policy_changes) {
        change->untested = TRUE;
        weigh_rows(change, diff->rule_calls);
        weigh_rows(change, diff->rows);
    }
}
