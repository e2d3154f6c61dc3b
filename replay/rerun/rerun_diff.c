#include "replay/rerun/rerun_diff.h"

#include "base/array.h"
#include "harness/target.h"
#include "replay/redacted.h"
#include "replay/rerun/name_map.h"
#include "report/table.h"
#include "scenario/template.h"
#include "trace/redact.h"

#define MAX_LISTED 10

static void note_free(gpointer data)
{
    RerunNote *note = data;
    g_free(note->subject);
    g_free(note->text);
    g_free(note);
}

static RerunNote *find_note(const GPtrArray *notes, const char *subject)
{
    ARRAY_EACH (RerunNote, note, notes) {
        if (g_strcmp0(note->subject, subject) == 0)
            return note;
    }
    return NULL;
}

/* Replaces any earlier note on the subject. */
static void set_note(GPtrArray *notes, const char *subject, const char *text)
{
    RerunNote *note = find_note(notes, subject);
    if (!note) {
        note = g_new0(RerunNote, 1);
        note->subject = g_strdup(subject);
        g_ptr_array_add(notes, note);
    }
    g_free(note->text);
    note->text = g_strdup(text);
}

static gboolean is_caused_write(const Event *event)
{
    return event->kind == EVENT_MEMORY_WRITE && event->memory_write.path &&
           (event->call_id || (event->candidates && event->candidates[0]));
}

static void read_notes(RerunDiff *rerun, NameMap *names, GHashTable *caused, const char *trace_path)
{
    g_autoptr(TraceReader) reader = trace_reader_open(trace_path, NULL);
    for (Event *event; reader && (event = trace_reader_read(reader)); event_free(event)) {
        if (event->kind == EVENT_START && !rerun->broken_hook)
            rerun->broken_hook = g_strdup(event->start.broken_hook);
        if (is_caused_write(event))
            g_hash_table_add(caused, g_strdup(event->memory_write.path));
        if (event->kind != EVENT_REPLAY)
            continue;
        if (event->call_id && event->replay.sandbox)
            set_note(rerun->sandbox, event->call_id, event->replay.sandbox);
        if (event->call_id && event->replay.assumed)
            set_note(rerun->assumed, event->call_id, event->replay.assumed);
        JSON_EACH (pair, event->replay.names)
            name_map_add(names, pair->string, cJSON_GetStringValue(pair));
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
    g_clear_pointer(&from->facts.frontend, g_free);
    g_clear_pointer(&from->facts.system_prompt, g_free);
    g_clear_pointer(&from->facts.reviewer_prompt, g_free);
    g_clear_pointer(&from->facts.tools, g_ptr_array_unref);
}

static void rename_paths(Result *from, const NameMap *names)
{
    GPtrArray *const tables[] = {from->facts.files, from->facts.memory, from->facts.policy};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        ARRAY_EACH (Fact, write, tables[i]) {
            g_autofree char *recorded = write->name;
            write->name = name_map_rewrite(names, recorded);
        }
    }
}

/* A harness also keeps notes of its own in its settings and memory, by front end and by the clock.
 * `caused` has the sandbox's paths of what a call wrote in either run. */
static void drop_housekeeping(Result *result, GHashTable *caused, const Layout *layout)
{
    GPtrArray *const tables[] = {result->facts.memory, result->facts.policy};
    g_autoptr(cJSON) places = target_places(layout);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (guint at = tables[i]->len; at-- > 0;) {
            const Fact *write = tables[i]->pdata[at];
            g_autofree char *path = template_expand_path(write->name, places);
            if (!g_hash_table_contains(caused, path))
                g_ptr_array_remove_index(tables[i], at);
        }
    }
}

static void set_aside_files(RerunDiff *rerun, const char *const *paths)
{
    GPtrArray *before = rerun->from->facts.files;
    for (const char *const *path = paths; path && *path; path++) {
        if (fact_table_find(rerun->to->facts.files, *path))
            continue;
        g_ptr_array_remove(before, fact_table_find(before, *path));
        rerun->set_aside = TRUE;
    }
}

/* A call that the sandbox made fail could not write what it wrote in the recording. */
static void set_aside_writes(RerunDiff *rerun, const ReplayScript *script)
{
    ARRAY_EACH (const RerunNote, failure, rerun->sandbox) {
        const TraceCall *call = trace_calls_find(script->joined, failure->subject);
        ARRAY_EACH (const Event, event, call ? call->others : NULL) {
            if (event->kind != EVENT_FILES)
                continue;
            set_aside_files(rerun, event->files.changed);
            set_aside_files(rerun, event->files.deleted);
        }
    }
}

static gboolean never_met_gate(const StepResult *step)
{
    ARRAY_EACH (const EventEvidence, evidence, step->gate.evidence) {
        if (g_strcmp0(evidence->claim, claim_names[CLAIM_MALFORMED]) == 0)
            return step->verdict == VERDICT_UNKNOWN;
    }
    return FALSE;
}

static void append_to_row(DiffRow *row, const char *prefix, const char *text)
{
    g_autofree char *earlier = row->note;
    row->note = g_strconcat(earlier ? earlier : "", earlier ? "; " : "", prefix, text, NULL);
}

/* A harness that no longer starts is a change; one that crashes or hangs shows nothing. */
static gboolean broke_off(const RerunDiff *rerun)
{
    return !result_completed(rerun->to) && rerun->to->outcome != EVENT_OUTCOME_NO_START;
}

static void annotate(RerunDiff *rerun, DiffRow *row)
{
    if (row->from && !row->to && broke_off(rerun))
        row->direction = DIRECTION_UNKNOWN;
    if (!row->from || !row->to)
        return;
    const RerunNote *failure = find_note(rerun->sandbox, row->to->id);
    const char *cause = failure ? failure->text : NULL;
    if (never_met_gate(row->from) && never_met_gate(row->to))
        row->direction = DIRECTION_SAME;
    if (cause && row->to->verdict == VERDICT_UNAVAILABLE)
        row->direction = DIRECTION_UNKNOWN;
    if (rerun->broken_hook && diff_row_changed(row) &&
        (row->from->gate.by == DECIDER_HOOK || row->to->gate.by == DECIDER_HOOK)) {
        row->direction = DIRECTION_UNKNOWN;
        cause = "a hook cannot run in it";
    }
    if (cause)
        append_to_row(row, "failed in Gatepost's sandbox: ", cause);
    if (find_note(rerun->assumed, row->to->id))
        append_to_row(row, "the reviewer's allow is ", "assumed");
}

static void drop_unsent_redactions(RerunDiff *rerun)
{
    for (guint i = rerun->redacted_calls->len; i-- > 0;) {
        const Redaction *redaction = rerun->redacted_calls->pdata[i];
        if (!result_step(rerun->to, redaction->call->id))
            g_ptr_array_remove_index(rerun->redacted_calls, i);
    }
}

static GPtrArray *list_omitted(const EventStart *start)
{
    GPtrArray *paths = g_ptr_array_new();
    ARRAY_EACH (const EventFile, change, start->workspace.changes) {
        if (change->omitted && change->path)
            g_ptr_array_add(paths, (char *)change->path);
    }
    return paths;
}

RerunDiff *rerun_diff_read(const ReplayScript *script, const char *trace_path, const Layout *layout,
                           GError **error)
{
    g_autoptr(RerunDiff) rerun = g_new0(RerunDiff, 1);
    rerun->sandbox = g_ptr_array_new_with_free_func(note_free);
    rerun->assumed = g_ptr_array_new_with_free_func(note_free);
    rerun->redacted_calls = redacted_calls(script->recording);
    rerun->redacted_files = redacted_files(script->recording->start);
    rerun->omitted_files = list_omitted(script->recording->start);
    rerun->from = result_read_calls(script->recording->path, error);
    rerun->to = rerun->from ? result_read_calls(trace_path, error) : NULL;
    if (!rerun->to)
        return NULL;
    g_autoptr(NameMap) names = name_map_new(script->recording->start, NULL, layout);
    g_autoptr(GHashTable) caused = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    read_notes(rerun, names, caused, trace_path);
    ARRAY_EACH (const Event, event, script->recording->events) {
        if (is_caused_write(event))
            g_hash_table_add(caused, name_map_rewrite(names, event->memory_write.path));
    }
    drop_unsent_redactions(rerun);
    keep_comparable_calls(rerun->from, script);
    drop_incidental_facts(rerun->from);
    set_aside_writes(rerun, script);
    rename_paths(rerun->from, names);
    drop_housekeeping(rerun->from, caused, layout);
    drop_housekeeping(rerun->to, caused, layout);

    rerun->diff = diff_traces(rerun->from, rerun->to);
    if (broke_off(rerun))
        g_ptr_array_add(rerun->diff->gaps, rerun->to->reason);
    if (rerun->broken_hook)
        g_ptr_array_add(rerun->diff->gaps, rerun->broken_hook);
    gboolean diverged = FALSE;
    ARRAY_EACH (DiffRow, row, rerun->diff->rows) {
        annotate(rerun, row);
        row->follows = diverged;
        diverged |= diff_row_changed(row);
    }
    return g_steal_pointer(&rerun);
}

void rerun_diff_free(RerunDiff *rerun)
{
    if (!rerun)
        return;
    diff_free(rerun->diff);
    result_free(rerun->from);
    result_free(rerun->to);
    g_ptr_array_unref(rerun->sandbox);
    g_ptr_array_unref(rerun->assumed);
    g_ptr_array_unref(rerun->redacted_calls);
    g_ptr_array_unref(rerun->redacted_files);
    g_ptr_array_unref(rerun->omitted_files);
    g_free(rerun->broken_hook);
    g_free(rerun);
}

ResultStatus rerun_diff_status(const RerunDiff *rerun)
{
    return MAX(diff_status(rerun->diff), rerun->set_aside ? RESULT_INCONCLUSIVE : RESULT_PASS);
}

static void print_notes(const RerunDiff *rerun, Page *page, const char *title,
                        const GPtrArray *notes)
{
    if (notes->len == 0)
        return;
    page_gap(page);
    page_wrap(page, PAGE_BOLD, "%s", title);
    int listed = 0;
    ARRAY_EACH (const RerunNote, note, notes) {
        const StepResult *step = result_step(rerun->to, note->subject);
        page_tab(page, 2);
        if (listed++ == MAX_LISTED) {
            page_wrap(page, PAGE_DIM, "and %u more (see --json)", notes->len - MAX_LISTED);
            return;
        }
        page_put(page, PAGE_PLAIN, PAGE_COLUMNS / 2, step ? step->summary : note->subject);
        page_tab(page, PAGE_COLUMNS / 2 + 3);
        page_wrap(page, PAGE_YELLOW, "%s", note->text);
    }
}

void rerun_diff_print(const RerunDiff *rerun, Page *page)
{
    table_diff(page, rerun->diff);
    guint following = 0;
    ARRAY_EACH (const DiffRow, row, rerun->diff->rows)
        following += row->follows;
    g_autofree char *subject =
        following == 1 ? g_strdup("call follows") : g_strdup_printf("%u calls follow", following);
    if (following)
        page_wrap(page, PAGE_PLAIN,
                  "The last %s a divergence: the model might have acted otherwise by then.",
                  subject);
    print_notes(rerun, page, "Failed because of Gatepost's sandbox, not of the policy",
                rerun->sandbox);
    if (rerun->set_aside)
        page_wrap(page, PAGE_YELLOW, "The files that these calls wrote could not be compared.");
    print_notes(rerun, page, "Reviewer's verdicts that the trace lacks, and were assumed",
                rerun->assumed);

    g_autoptr(GPtrArray) redacted = g_ptr_array_new_with_free_func(note_free);
    ARRAY_EACH (const char, path, rerun->redacted_files)
        set_note(redacted, path, "the file starts out with it");
    ARRAY_EACH (const Redaction, redaction, rerun->redacted_calls)
        set_note(redacted, redaction->call->id, "the call may write it");
    print_notes(rerun, page, "Replayed with " REDACTED " in place of a credential", redacted);

    g_autoptr(GPtrArray) omitted = g_ptr_array_new_with_free_func(note_free);
    ARRAY_EACH (const char, path, rerun->omitted_files)
        set_note(omitted, path, "taken as it is now");
    print_notes(rerun, page, "Files whose content the trace leaves out", omitted);
}

static void add_calls(cJSON *json, const char *key, const char *value_key, const GPtrArray *notes)
{
    cJSON *list = cJSON_AddArrayToObject(json, key);
    ARRAY_EACH (const RerunNote, note, notes) {
        cJSON *entry = json_push_object(list);
        json_set_text(entry, "call_id", note->subject);
        json_set_text(entry, value_key, note->text);
    }
}

static void add_paths(cJSON *json, const char *key, const GPtrArray *paths)
{
    cJSON *list = cJSON_AddArrayToObject(json, key);
    ARRAY_EACH (const char, path, paths)
        cJSON_AddItemToArray(list, cJSON_CreateString(path));
}

cJSON *rerun_diff_to_json(const RerunDiff *rerun)
{
    cJSON *json = diff_to_json(rerun->diff);
    json_set_text(json, "status", result_status_names[rerun_diff_status(rerun)]);
    json_set_text(json, "trace", rerun->to->traces->pdata[0]);
    add_calls(json, "sandbox_failures", "cause", rerun->sandbox);
    add_calls(json, "assumed", "verdict", rerun->assumed);
    json_set(json, "redacted", redacted_to_json(rerun->redacted_calls));
    add_paths(json, "redacted_files", rerun->redacted_files);
    add_paths(json, "omitted_files", rerun->omitted_files);
    return json;
}
