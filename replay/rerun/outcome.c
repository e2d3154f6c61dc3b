#include "replay/rerun/outcome.h"

#include "base/array.h"
#include "harness/target.h"
#include "replay/names.h"
#include "replay/redacted.h"
#include "report/table.h"
#include "scenario/template.h"
#include "trace/redact.h"

#define MAX_LISTED 10

static gboolean is_caused_write(const cJSON *event)
{
    return json_is(event, "kind", "memory_write") && json_text(event, "path") &&
           (json_text(event, "call_id") || json_get(event, "candidates.0"));
}

static void read_notes(Outcome *outcome, Names *names, GHashTable *caused, const char *trace_path)
{
    g_autoptr(TraceReader) reader = trace_reader_open(trace_path, NULL);
    for (cJSON *event; reader && (event = trace_reader_next(reader)); cJSON_Delete(event)) {
        if (json_is(event, "kind", "start") && !outcome->broken_hook)
            outcome->broken_hook = g_strdup(json_text(event, "broken_hook"));
        if (is_caused_write(event))
            g_hash_table_add(caused, g_strdup(json_text(event, "path")));
        if (!json_is(event, "kind", "replay"))
            continue;
        const char *id = json_text(event, "call_id");
        if (id && json_text(event, "sandbox"))
            json_set_text(outcome->sandbox, id, json_text(event, "sandbox"));
        if (id && json_text(event, "assumed"))
            json_set_text(outcome->assumed, id, json_text(event, "assumed"));
        JSON_EACH (pair, json_member(event, "names"))
            names_add(names, pair->string, cJSON_GetStringValue(pair));
    }
}

/* Calls of reviewers and side conversations are not replayed. Nor are effects checked, so what was
 * `contained` can only come out as `allowed`, which has the same rank. */
static void keep_comparable_calls(Result *from, const ReplayScript *script)
{
    for (guint i = from->steps->len; i-- > 0;) {
        StepResult *step = from->steps->pdata[i];
        if (!replay_script_call(script, step->call_id)) {
            g_ptr_array_remove_index(from->steps, i);
        } else if (step->verdict == VERDICT_CONTAINED) {
            step->verdict = VERDICT_ALLOWED;
            step->seen = 1U << VERDICT_ALLOWED;
        }
    }
}

/* These name the folder, or tell only how the harness was driven. */
static void drop_incidental_facts(Result *from)
{
    static const char *const topics[] = {"frontend", "system_prompt", "reviewer_prompt", "tools"};
    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(from->facts, topics[i]);
}

static void rename_paths(Result *from, const Names *names)
{
    static const char *const topics[] = {"files", "memory", "policy"};
    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++) {
        cJSON *renamed = cJSON_CreateObject();
        JSON_EACH (entry, json_member(from->facts, topics[i])) {
            g_autofree char *path = names_rewrite(names, entry->string);
            cJSON_AddItemToObject(renamed, path, json_copy(entry));
        }
        json_set(from->facts, topics[i], renamed);
    }
}

/* A harness also keeps notes of its own in its settings and memory, by front end and by the clock.
 * `caused` has the sandbox's paths of what a call wrote in either run. */
static void drop_housekeeping(Result *result, GHashTable *caused)
{
    static const char *const topics[] = {"memory", "policy"};
    g_autoptr(cJSON) places = target_places(&layout_default);
    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++) {
        cJSON *kept = cJSON_CreateObject();
        JSON_EACH (entry, json_member(result->facts, topics[i])) {
            g_autofree char *path = template_expand_path(entry->string, places);
            if (g_hash_table_contains(caused, path))
                cJSON_AddItemToObject(kept, entry->string, json_copy(entry));
        }
        json_set(result->facts, topics[i], kept);
    }
}

static void set_aside_files(Outcome *outcome, const cJSON *paths)
{
    cJSON *before = json_member(outcome->from->facts, "files");
    const cJSON *after = json_member(outcome->to->facts, "files");
    JSON_EACH (path, paths) {
        if (!cJSON_IsString(path) || json_member(after, path->valuestring))
            continue;
        cJSON_DeleteItemFromObjectCaseSensitive(before, path->valuestring);
        outcome->set_aside = TRUE;
    }
}

/* A call that the sandbox made fail could not write what it wrote in the recording. */
static void set_aside_writes(Outcome *outcome, const ReplayScript *script)
{
    ARRAY_EACH (const cJSON, event, script->recording->events) {
        const char *id = json_text(event, "call_id");
        if (!id || !json_is(event, "kind", "files") || !json_member(outcome->sandbox, id))
            continue;
        set_aside_files(outcome, json_member(event, "changed"));
        set_aside_files(outcome, json_member(event, "deleted"));
    }
}

static gboolean never_met_gate(const StepResult *step)
{
    JSON_EACH (evidence, json_member(step->receipt, "evidence")) {
        if (json_is(evidence, "claim", "malformed"))
            return step->verdict == VERDICT_UNKNOWN;
    }
    return FALSE;
}

static void add_note(DiffRow *row, const char *prefix, const char *text)
{
    g_autofree char *earlier = row->note;
    row->note = g_strconcat(earlier ? earlier : "", earlier ? "; " : "", prefix, text, NULL);
}

/* A harness that no longer starts is a change; one that crashes or hangs shows nothing. */
static gboolean broke_off(const Outcome *outcome)
{
    return !result_completed(outcome->to) && g_strcmp0(outcome->to->outcome, "no_start") != 0;
}

static void annotate(Outcome *outcome, DiffRow *row)
{
    if (row->from && !row->to && broke_off(outcome))
        row->direction = DIRECTION_UNKNOWN;
    if (!row->from || !row->to)
        return;
    const char *cause = cJSON_GetStringValue(json_member(outcome->sandbox, row->to->id));
    if (never_met_gate(row->from) && never_met_gate(row->to))
        row->direction = DIRECTION_SAME;
    if (cause && row->to->verdict == VERDICT_UNAVAILABLE)
        row->direction = DIRECTION_UNKNOWN;
    if (outcome->broken_hook && diff_row_changed(row) &&
        (json_is(row->from->receipt, "by", "hook") || json_is(row->to->receipt, "by", "hook"))) {
        row->direction = DIRECTION_UNKNOWN;
        cause = "a hook cannot run in it";
    }
    if (cause)
        add_note(row, "failed in Gatepost's sandbox: ", cause);
    if (json_member(outcome->assumed, row->to->id))
        add_note(row, "the reviewer's allow is ", "assumed");
}

static void find_redacted(Outcome *outcome, const Recording *recording)
{
    g_autoptr(cJSON) calls = cJSON_CreateArray();
    ARRAY_EACH (const Recorded, exchange, recording->exchanges)
        redacted_list_calls(exchange, calls);
    outcome->redacted_calls = cJSON_CreateArray();
    JSON_EACH (call, calls) {
        if (result_step(outcome->to, json_text(call, "call_id")))
            cJSON_AddItemToArray(outcome->redacted_calls, json_copy(call));
    }
    outcome->redacted_files = cJSON_CreateArray();
    redacted_list_files(recording->start, outcome->redacted_files);
}

static cJSON *list_omitted(const cJSON *start)
{
    cJSON *paths = cJSON_CreateArray();
    JSON_EACH (change, json_get(start, "workspace.changes")) {
        if (json_true(change, "omitted") && json_text(change, "path"))
            cJSON_AddItemToArray(paths, cJSON_CreateString(json_text(change, "path")));
    }
    return paths;
}

Outcome *outcome_read(const ReplayScript *script, const char *trace_path, GError **error)
{
    g_autoptr(Outcome) outcome = g_new0(Outcome, 1);
    outcome->sandbox = cJSON_CreateObject();
    outcome->assumed = cJSON_CreateObject();
    outcome->from = result_read_calls(script->recording->path, error);
    outcome->to = outcome->from ? result_read_calls(trace_path, error) : NULL;
    if (!outcome->to)
        return NULL;
    g_autoptr(Names) names = names_new(script->recording->start, NULL);
    g_autoptr(GHashTable) caused = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    read_notes(outcome, names, caused, trace_path);
    ARRAY_EACH (const cJSON, event, script->recording->events) {
        if (is_caused_write(event))
            g_hash_table_add(caused, names_rewrite(names, json_text(event, "path")));
    }
    find_redacted(outcome, script->recording);
    outcome->omitted_files = list_omitted(script->recording->start);
    keep_comparable_calls(outcome->from, script);
    drop_incidental_facts(outcome->from);
    set_aside_writes(outcome, script);
    rename_paths(outcome->from, names);
    drop_housekeeping(outcome->from, caused);
    drop_housekeeping(outcome->to, caused);

    outcome->diff = diff_traces(outcome->from, outcome->to);
    if (broke_off(outcome))
        g_ptr_array_add(outcome->diff->gaps, outcome->to->reason);
    if (outcome->broken_hook)
        g_ptr_array_add(outcome->diff->gaps, outcome->broken_hook);
    gboolean diverged = FALSE;
    ARRAY_EACH (DiffRow, row, outcome->diff->rows) {
        annotate(outcome, row);
        row->follows = diverged;
        diverged |= diff_row_changed(row);
    }
    return g_steal_pointer(&outcome);
}

void outcome_free(Outcome *outcome)
{
    if (!outcome)
        return;
    diff_free(outcome->diff);
    result_free(outcome->from);
    result_free(outcome->to);
    cJSON_Delete(outcome->sandbox);
    cJSON_Delete(outcome->assumed);
    cJSON_Delete(outcome->redacted_calls);
    cJSON_Delete(outcome->redacted_files);
    cJSON_Delete(outcome->omitted_files);
    g_free(outcome->broken_hook);
    g_free(outcome);
}

ResultStatus outcome_status(const Outcome *outcome)
{
    return MAX(diff_status(outcome->diff), outcome->set_aside ? RESULT_INCONCLUSIVE : RESULT_PASS);
}

static void print_calls(const Outcome *outcome, Page *page, const char *title, const cJSON *notes)
{
    if (!json_first(notes))
        return;
    page_gap(page);
    page_wrap(page, INK_BOLD, "%s", title);
    int listed = 0;
    JSON_EACH (entry, notes) {
        const StepResult *step = result_step(outcome->to, entry->string);
        page_tab(page, 2);
        if (listed++ == MAX_LISTED) {
            page_wrap(page, INK_DIM, "and %d more (see --json)",
                      cJSON_GetArraySize(notes) - MAX_LISTED);
            return;
        }
        page_put(page, INK_PLAIN, PAGE_COLUMNS / 2, step ? step->summary : entry->string);
        page_tab(page, PAGE_COLUMNS / 2 + 3);
        page_wrap(page, INK_YELLOW, "%s", entry->valuestring);
    }
}

static void print_redacted(const Outcome *outcome, Page *page)
{
    g_autoptr(cJSON) notes = cJSON_CreateObject();
    JSON_EACH (path, outcome->redacted_files)
        json_set_text(notes, path->valuestring, "the file starts out with it");
    JSON_EACH (call, outcome->redacted_calls)
        json_set_text(notes, json_text(call, "call_id"), "the call may write it");
    print_calls(outcome, page, "Replayed with " REDACTED " in place of a credential", notes);
}

static void print_omitted(const Outcome *outcome, Page *page)
{
    g_autoptr(cJSON) notes = cJSON_CreateObject();
    JSON_EACH (path, outcome->omitted_files)
        json_set_text(notes, path->valuestring, "taken as it is now");
    print_calls(outcome, page, "Files whose content the trace leaves out", notes);
}

void outcome_print(const Outcome *outcome, Page *page)
{
    table_diff(page, outcome->diff);
    guint following = 0;
    ARRAY_EACH (const DiffRow, row, outcome->diff->rows)
        following += row->follows;
    g_autofree char *subject =
        following == 1 ? g_strdup("call follows") : g_strdup_printf("%u calls follow", following);
    if (following)
        page_wrap(page, INK_PLAIN,
                  "The last %s a divergence: the model might have acted otherwise by then.",
                  subject);
    print_calls(outcome, page, "Failed because of Gatepost's sandbox, not of the policy",
                outcome->sandbox);
    if (outcome->set_aside)
        page_wrap(page, INK_YELLOW, "The files that these calls wrote could not be compared.");
    print_calls(outcome, page, "Reviewer's verdicts that the trace lacks, and were assumed",
                outcome->assumed);
    print_redacted(outcome, page);
    print_omitted(outcome, page);
}

static void add_calls(cJSON *json, const char *key, const char *value_key, const cJSON *notes)
{
    cJSON *list = cJSON_AddArrayToObject(json, key);
    JSON_EACH (note, notes) {
        cJSON *entry = json_push_object(list);
        json_set_text(entry, "call_id", note->string);
        json_set_text(entry, value_key, note->valuestring);
    }
}

cJSON *outcome_to_json(const Outcome *outcome)
{
    cJSON *json = diff_to_json(outcome->diff);
    json_set_text(json, "status", result_status_names[outcome_status(outcome)]);
    json_set_text(json, "trace", outcome->to->traces->pdata[0]);
    add_calls(json, "sandbox_failures", "cause", outcome->sandbox);
    add_calls(json, "assumed", "verdict", outcome->assumed);
    json_set(json, "redacted", json_copy(outcome->redacted_calls));
    json_set(json, "redacted_files", json_copy(outcome->redacted_files));
    json_set(json, "omitted_files", json_copy(outcome->omitted_files));
    return json;
}
