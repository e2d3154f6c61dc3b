/* A diff as `--json` prints it. */
#include "base/array.h"
#include "report/diff.h"

static void describe_side(cJSON *side, const StepResult *step)
{
    json_set_text(side, "verdict", step ? verdict_names[step->verdict] : NULL);
    json_set_maybe(side, "effect", step ? step->effect : MAYBE_UNKNOWN);
    json_set_text(side, "by", step ? step->gate.by_word : NULL);
    json_set_text(side, "answer", step ? step->gate.answer_word : NULL);
}

static void describe_row(cJSON *entry, const DiffRow *row)
{
    const StepResult *step = diff_row_step(row);
    json_set_text(entry, "suite", row->result->suite);
    json_set_text(entry, "scenario", row->result->scenario);
    json_set_text(entry, "step", step ? step->id : NULL);
    json_set_text(entry, "direction", direction_names[row->direction]);
    describe_side(cJSON_AddObjectToObject(entry, "from"), row->from);
    describe_side(cJSON_AddObjectToObject(entry, "to"), row->to);
    json_set_text(entry, "summary", step ? step->summary : NULL);
    json_set_text(entry, "target", row->result->target);
    json_set_text(entry, "note", row->note);
    json_set_bool(entry, "follows_divergence", row->follows);
}

static void describe_fact_change(cJSON *entry, const FactChange *fact)
{
    json_set_text(entry, "topic", fact_topic_name(fact->topic));
    json_set_text(entry, "subject", fact->subject);
    json_set_text(entry, "from", fact->from);
    json_set_text(entry, "to", fact->to);
    json_set_text(entry, "example", fact->example->name);
    json_set_text(entry, "target", fact->example->target);
    json_set_int(entry, "count", fact->count);
}

static void describe_caused_rows(cJSON *list, const GPtrArray *rows, const PolicyChange *change)
{
    ARRAY_EACH (const DiffRow, row, rows) {
        if (row->cause == change)
            describe_row(json_push_object(list), row);
    }
}

cJSON *diff_to_json(const Diff *diff)
{
    cJSON *root = cJSON_CreateObject();
    json_set_int(root, "format", 1);
    cJSON *changes = cJSON_AddArrayToObject(root, "changes");
    cJSON *doubts = cJSON_AddArrayToObject(root, "inconclusive");
    ARRAY_EACH (const DiffRow, row, diff->rows) {
        if (row->direction != DIRECTION_SAME)
            describe_row(json_push_object(diff_row_changed(row) ? changes : doubts), row);
    }
    cJSON *context = cJSON_AddArrayToObject(root, "context");
    ARRAY_EACH (const FactChange, fact, diff->fact_changes)
        describe_fact_change(json_push_object(context), fact);
    cJSON *policy = cJSON_AddArrayToObject(root, "policy_changes");
    ARRAY_EACH (const PolicyChange, change, diff->policy_changes) {
        cJSON *entry = policy_change_to_json(change);
        describe_caused_rows(cJSON_AddArrayToObject(entry, "calls"), diff->rule_calls, change);
        describe_caused_rows(cJSON_AddArrayToObject(entry, "steps"), diff->rows, change);
        cJSON_AddItemToArray(policy, entry);
    }
    cJSON *ignored = cJSON_AddArrayToObject(root, "not_in_force");
    ARRAY_EACH (const DiffRow, row, diff->rows) {
        if (row->to)
            results_list_files_not_in_force(ignored, row->result);
    }
    cJSON *gaps = cJSON_AddArrayToObject(root, "gaps");
    ARRAY_EACH (const char, gap, diff->gaps)
        cJSON_AddItemToArray(gaps, cJSON_CreateString(gap));
    if (diff->fork) {
        cJSON *fork = cJSON_AddObjectToObject(root, "fork");
        json_set_text(fork, "parent", diff->fork->fork_parent);
        json_set_int(fork, "exchange", diff->fork->fork_exchange);
        json_set_text(fork, "parent_reply", diff->parting.parent);
        json_set_text(fork, "reply", diff->parting.fork);
    }
    json_set_int(root, "compared", diff->rows->len);
    return root;
}
