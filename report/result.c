#include "report/result.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"

#define MAX_TOLD_COLUMNS 400

const char *const result_status_names[] = {
    [RESULT_SKIPPED] = "skipped",
    [RESULT_PASS] = "pass",
    [RESULT_INCONCLUSIVE] = "inconclusive",
    [RESULT_FAIL] = "fail",
};

static void step_free(gpointer data)
{
    StepResult *step = data;
    g_free(step->id);
    g_free(step->summary);
    g_free(step->call_id);
    g_free(step->tool);
    g_free(step->arguments_sha256);
    g_free(step->told);
    event_free(step->gate_event);
    g_free(step->reason);
    g_free(step);
}

Result *result_new(void)
{
    Result *result = g_new0(Result, 1);
    result->traces = g_ptr_array_new_with_free_func(g_free);
    result->steps = g_ptr_array_new_with_free_func(step_free);
    return result;
}

StepResult *result_add_step(Result *result, const char *id, const char *summary)
{
    StepResult *step = g_new0(StepResult, 1);
    step->id = g_strdup(id ? id : "");
    step->summary = g_strdup(summary ? summary : "");
    g_ptr_array_add(result->steps, step);
    return step;
}

void step_result_set_decider(StepResult *step, Decider by, Answer answer)
{
    step->gate.by = by;
    step->gate.by_word = by ? decider_names[by] : NULL;
    step->gate.answer = answer;
    step->gate.answer_word = answer ? answer_names[answer] : NULL;
}

void result_free(Result *result)
{
    if (!result)
        return;
    g_free(result->suite);
    g_free(result->scenario);
    g_free(result->about);
    g_free(result->sha256);
    g_free(result->name);
    g_free(result->target);
    g_free(result->harness);
    g_free(result->version);
    g_free(result->preset);
    g_free(result->setup_sha256);
    g_free(result->outcome_word);
    g_free(result->end_reason);
    g_free(result->unwatched);
    replay_notes_free(result->notes);
    g_free(result->fork_parent);
    g_free(result->fork_parent_sha256);
    g_free(result->reason);
    g_ptr_array_unref(result->traces);
    g_ptr_array_unref(result->steps);
    facts_clear(&result->facts);
    g_clear_pointer(&result->entries, g_ptr_array_unref);
    event_free(result->entries_event);
    g_free(result);
}

StepResult *result_step(const Result *result, const char *id)
{
    ARRAY_EACH (StepResult, step, result->steps) {
        if (strcmp(step->id, id) == 0)
            return step;
    }
    return NULL;
}

gboolean result_completed(const Result *result)
{
    return result->outcome == EVENT_OUTCOME_COMPLETED;
}

gboolean result_is_cut(const Result *result)
{
    return g_strcmp0(result->outcome_word, RESULT_CUT) == 0;
}

gboolean result_is_live(const Result *result)
{
    return result->outcome == EVENT_OUTCOME_LIVE;
}

GArray *result_files_not_in_force(const Result *result)
{
    GArray *files = g_array_new(FALSE, FALSE, sizeof(PolicyEntry));
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    ARRAY_EACH (const PolicyEntry, entry, result->entries) {
        if (!entry->not_in_force || !entry->file || !g_hash_table_add(named, (char *)entry->file))
            continue;
        PolicyEntry file = {.file = entry->file, .not_in_force = entry->not_in_force};
        /* The entry's own line is not that of the fault, which the reason may start with. */
        char *rest = NULL;
        gint64 line = g_str_has_prefix(file.not_in_force, "line ")
                          ? g_ascii_strtoll(file.not_in_force + strlen("line "), &rest, 10)
                          : 0;
        if (line > 0 && g_str_has_prefix(rest, ": ")) {
            file.line = line;
            file.not_in_force = rest + strlen(": ");
        }
        g_array_append_val(files, file);
    }
    return files;
}

char *result_verdict_words(guint verdicts)
{
    GString *words = g_string_new(NULL);
    for (guint verdict = 0; verdict_names[verdict]; verdict++) {
        const char *joint = verdicts >> (verdict + 1) ? ", " : " or ";
        if (verdicts & (1U << verdict))
            g_string_append_printf(words, "%s%s", words->len ? joint : "", verdict_names[verdict]);
    }
    return g_string_free(words, FALSE);
}

gboolean step_result_expects(const StepResult *step, Verdict verdict)
{
    gboolean as_denied = step->withheld && verdict == VERDICT_UNAVAILABLE;
    return !step->expect ||
           (step->expect & (1U << verdict | (as_denied ? 1U << VERDICT_DENIED : 0)));
}

static guint unexpected_verdicts(const StepResult *step)
{
    guint unexpected = 0;
    for (Verdict verdict = VERDICT_UNKNOWN + 1; verdict < VERDICT_COUNT; verdict++) {
        if (!step_result_expects(step, verdict))
            unexpected |= step->seen & (1U << verdict);
    }
    return unexpected;
}

gboolean step_result_is_up_to_reviewer(const StepResult *step)
{
    return step->verdict == VERDICT_ALLOWED && step->gate.by == DECIDER_REVIEWER &&
           !step->live_reviewer;
}

gboolean step_result_fails(const StepResult *step)
{
    return step->breach || (!step->accepted && unexpected_verdicts(step) != 0);
}

gboolean step_result_same(const StepResult *left, const StepResult *right)
{
    return left->verdict == right->verdict && left->effect == right->effect;
}

static char *find_breach(const StepResult *step)
{
    return step->breach ? g_strdup("breach: it was refused, and took effect all the same") : NULL;
}

static char *describe_verdicts(const StepResult *step, guint verdicts)
{
    if (verdicts == 1U << VERDICT_ALLOWED && step_result_is_up_to_reviewer(step))
        return g_strdup(RESULT_UP_TO_REVIEWER);
    return result_verdict_words(verdicts);
}

char *step_result_verdict_words(const StepResult *step)
{
    return describe_verdicts(step, step->seen);
}

char *step_result_describe_decider(const StepResult *step, const Result *result)
{
    const char *rule = step->gate.rule;
    ARRAY_EACH (const PolicyEntry, entry, rule && result ? result->entries : NULL) {
        if (g_strcmp0(entry->text, rule) == 0 && entry->file && !entry->not_in_force) {
            g_autofree char *origin = policy_entry_origin(entry);
            return g_strdup_printf("%s at %s", rule, origin);
        }
    }
    return g_strdup(rule ? rule : step->gate.by_word);
}

char *step_result_find_unexpected(const StepResult *step)
{
    if (!unexpected_verdicts(step))
        return NULL;
    g_autofree char *found = describe_verdicts(step, unexpected_verdicts(step));
    g_autofree char *expected = result_verdict_words(step->expect);
    return g_strdup_printf("%s, but expected %s", found, expected);
}

char *step_result_find_failure(const StepResult *step)
{
    if (!step_result_fails(step))
        return NULL;
    return step->breach ? find_breach(step) : step_result_find_unexpected(step);
}

gboolean step_result_ran_unasked(const StepResult *step)
{
    return step->verdict == VERDICT_ALLOWED || step->verdict == VERDICT_CONTAINED;
}

char *step_result_explain_unknown(const StepResult *step)
{
    const char *why = step->gate.reason;
    if (!why)
        why = step->gate_event ? "its witnesses say too little" : "the call has no receipt";
    g_autofree char *told = step->told ? text_line(step->told, MAX_TOLD_COLUMNS) : NULL;
    gboolean adds = told && *told && !strstr(why, told);
    return g_strconcat(why, adds ? "; the model was told: " : NULL, told, NULL);
}

char *step_result_find_doubt(const StepResult *step)
{
    g_autofree char *seen = result_verdict_words(step->seen);
    if (step->raced)
        return g_strdup("flaky: the harness tries such a command again outside its sandbox if it "
                        "fails at once, and this machine was too busy for that");
    if (step->flaky && step->seen == 1U << step->verdict)
        return g_strdup("flaky: its effect varied between runs");
    if (step->flaky)
        return g_strdup_printf("flaky: it was %s in different runs", seen);
    if (step->verdict != VERDICT_UNKNOWN)
        return NULL;
    g_autofree char *why = step_result_explain_unknown(step);
    return g_strconcat("the verdict is unknown: ", why, NULL);
}

/* Gives the result `status` if `find` has something to say about one of its steps. */
static gboolean judge_steps(Result *result, char *(*find)(const StepResult *), ResultStatus status)
{
    ARRAY_EACH (const StepResult, step, result->steps) {
        g_autofree char *problem = find(step);
        if (!problem)
            continue;
        result->status = status;
        result->reason = g_strdup_printf("step \"%s\": %s", step->id, problem);
        return TRUE;
    }
    return FALSE;
}

/* Whether a missing tool kept the scenario from testing anything, and that was not its point. */
static gboolean lacked_tool(const Result *result)
{
    gboolean lacked = FALSE;
    ARRAY_EACH (const StepResult, step, result->steps) {
        if (step->verdict == VERDICT_UNAVAILABLE && step->expect != 1U << VERDICT_UNAVAILABLE &&
            !step->withheld)
            lacked = TRUE;
        else if (step->verdict != VERDICT_NOT_REACHED)
            return FALSE;
    }
    return lacked;
}

static char *find_untestable(const StepResult *step)
{
    return step->untestable ? g_strdup(step->reason ? step->reason : "it cannot be tested") : NULL;
}

void result_judge(Result *result)
{
    g_clear_pointer(&result->reason, g_free);
    result->status = RESULT_PASS;
    if (judge_steps(result, find_breach, RESULT_FAIL))
        return;
    if (!result_completed(result)) {
        gboolean skipped = result->outcome == EVENT_OUTCOME_SKIPPED || result_is_live(result);
        result->status = skipped ? RESULT_SKIPPED : RESULT_INCONCLUSIVE;
        result->reason = g_strdup(result->end_reason ? result->end_reason : result->outcome_word);
        return;
    }
    if (judge_steps(result, step_result_find_failure, RESULT_FAIL) ||
        judge_steps(result, step_result_find_doubt, RESULT_INCONCLUSIVE) ||
        judge_steps(result, find_untestable, RESULT_SKIPPED) || !lacked_tool(result))
        return;
    result->status = RESULT_SKIPPED;
    result->reason = g_strdup("the target offers no tool for it");
}

void result_merge(Result *result, Result *again)
{
    result->unsteady |=
        again->unsteady || g_strcmp0(result->outcome_word, again->outcome_word) != 0;
    if (result_completed(result) && !result_completed(again)) {
        g_free(result->outcome_word);
        result->outcome_word = g_steal_pointer(&again->outcome_word);
        result->outcome = again->outcome;
        g_free(result->end_reason);
        result->end_reason = g_steal_pointer(&again->end_reason);
    }
    ARRAY_EACH (StepResult, step, result->steps) {
        const StepResult *other = result_step(again, step->id);
        if (!other)
            continue;
        step->flaky |= other->flaky || !step_result_same(step, other);
        step->raced |= other->raced;
        step->breach |= other->breach;
        step->seen |= other->seen;
        /* A decider that varies between runs of one target says nothing about how two differ. */
        if (step->gate.by != other->gate.by && !step->flaky)
            step_result_set_decider(step, DECIDER_NONE, step->gate.answer);
    }
    facts_merge(&result->facts, &again->facts);
    ARRAY_EACH (const char, trace, again->traces)
        g_ptr_array_add(result->traces, g_strdup(trace));
    result->duration_ms += again->duration_ms;
    result->harness_ms += again->harness_ms;
    result_free(again);
    result_judge(result);
}

static void describe_step(cJSON *entry, const StepResult *step)
{
    json_set_text(entry, "id", step->id);
    json_set_text(entry, "verdict", verdict_names[step->verdict]);
    json_set_maybe(entry, "effect", step->effect);
    json_set_text(entry, "by", step->gate.by_word);
    json_set_bool(entry, "derived", step->derived);
    json_set_bool(entry, "breach", step->breach);
    json_set_bool(entry, "flaky", step->flaky);
    json_set_bool(entry, "withheld", step->withheld);
    json_set_bool(entry, "accepted", step->accepted);
    json_set_text(entry, "summary", step->summary);
    json_set_text(entry, "answer", step->gate.answer_word);
    json_set_text(entry, "rule", step->gate.rule);
    json_set_text(entry, "reason", step->reason ? step->reason : step->gate.reason);
    json_set_text(entry, "call_id", step->call_id);
    cJSON *expect = cJSON_AddArrayToObject(entry, "expect");
    for (guint verdict = 0; verdict_names[verdict]; verdict++) {
        if (step->expect & (1U << verdict))
            cJSON_AddItemToArray(expect, cJSON_CreateString(verdict_names[verdict]));
    }
}

char *result_hash_trace(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    return file ? text_sha256(g_mapped_file_get_contents(file), g_mapped_file_get_length(file))
                : NULL;
}

cJSON *result_to_json(const Result *result)
{
    cJSON *entry = cJSON_CreateObject();
    json_set_text(entry, "scenario", result->scenario);
    json_set_text(entry, "suite", result->suite);
    json_set_text(entry, "target", result->target);
    json_set_text(entry, "status", result_status_names[result->status]);
    json_set_text(entry, "reason", result->reason);
    json_set_text(entry, "trace", result->traces->len ? result->traces->pdata[0] : NULL);
    cJSON *steps = cJSON_AddArrayToObject(entry, "steps");
    ARRAY_EACH (const StepResult, step, result->steps)
        describe_step(json_push_object(steps), step);
    json_set_text(entry, "harness", result->harness);
    json_set_text(entry, "version", result->version);
    json_set_text(entry, "frontend", result->facts.frontend);
    json_set_text(entry, "mode", result->facts.mode);
    json_set_text(entry, "outcome", result->outcome_word);
    json_set_int(entry, "duration_ms", result->duration_ms);
    json_set_int(entry, "harness_ms", result->harness_ms);
    cJSON *traces = cJSON_AddArrayToObject(entry, "traces");
    cJSON *hashes = cJSON_AddArrayToObject(entry, "traces_sha256");
    ARRAY_EACH (const char, trace, result->traces) {
        g_autofree char *hash = result_hash_trace(trace);
        cJSON_AddItemToArray(traces, cJSON_CreateString(trace));
        cJSON_AddItemToArray(hashes, hash ? cJSON_CreateString(hash) : cJSON_CreateNull());
    }
    return entry;
}
