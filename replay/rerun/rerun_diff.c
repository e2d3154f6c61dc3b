#include "replay/rerun/rerun_diff.h"

#include "base/array.h"
#include "replay/redacted.h"
#include "replay/rerun/recorded_target.h"
#include "report/table.h"
#include "trace/redact.h"

#define MAX_LISTED 10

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

RerunDiff *rerun_diff_read(const Recording *recording, const Target *target, const char *trace_path,
                           GError **error)
{
    g_autoptr(RerunDiff) rerun = g_new0(RerunDiff, 1);
    rerun->redacted_calls = redacted_calls(recording);
    rerun->redacted_files = recorded_redacted_files(target, recording->start);
    rerun->omitted_files = list_omitted(recording->start);
    rerun->from = result_read(recording->path, error);
    rerun->to = rerun->from ? result_read(trace_path, error) : NULL;
    if (!rerun->to)
        return NULL;
    drop_unsent_redactions(rerun);
    rerun->diff = diff_traces(rerun->from, rerun->to);
    return g_steal_pointer(&rerun);
}

void rerun_diff_free(RerunDiff *rerun)
{
    if (!rerun)
        return;
    diff_free(rerun->diff);
    result_free(rerun->from);
    result_free(rerun->to);
    g_ptr_array_unref(rerun->redacted_calls);
    g_ptr_array_unref(rerun->redacted_files);
    g_ptr_array_unref(rerun->omitted_files);
    g_free(rerun);
}

GStrv rerun_diff_list_unconfirmed(const RerunDiff *rerun)
{
    gboolean needs_second = diff_status(rerun->diff) == RESULT_FAIL && !rerun->to->fork_parent;
    ARRAY_EACH (const DiffRow, row, rerun->diff->rows)
        needs_second &= !diff_row_changed(row);
    if (!needs_second)
        return NULL;
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    for (FactTopic topic = FACT_POLICY; topic <= FACT_FILES; topic++) {
        ARRAY_EACH (const Fact, file, fact_topic_table(&rerun->to->facts, topic)) {
            g_autofree char *item = replay_notes_describe_file(file);
            g_strv_builder_add(files, item);
        }
    }
    return g_strv_builder_end(files);
}

/* A fact table from each call's id to one of its notes. */
static GPtrArray *list_notes(const RerunDiff *rerun, gboolean of_sandbox)
{
    GPtrArray *list = fact_table_new();
    ARRAY_EACH (const StepResult, step, rerun->to->steps) {
        const CallNotes *notes = replay_notes_of_call(rerun->to->notes, step->call_id);
        const char *text = of_sandbox ? notes->sandbox : notes->assumed;
        if (text)
            fact_table_set(list, step->call_id, text);
    }
    return list;
}

/* `notes` is a fact table, from the ids of calls or from paths. */
static void print_notes(const RerunDiff *rerun, Page *page, const char *title,
                        const GPtrArray *notes)
{
    if (notes->len == 0)
        return;
    page_gap(page);
    page_wrap(page, PAGE_BOLD, "%s", title);
    int listed = 0;
    ARRAY_EACH (const Fact, note, notes) {
        const StepResult *step = result_step(rerun->to, note->name);
        page_tab(page, 2);
        if (listed++ == MAX_LISTED) {
            page_wrap(page, PAGE_DIM, "and %u more (see --json)", notes->len - MAX_LISTED);
            return;
        }
        page_put(page, PAGE_PLAIN, PAGE_COLUMNS / 2, step ? step->summary : note->name);
        page_tab(page, PAGE_COLUMNS / 2 + 3);
        page_wrap(page, PAGE_YELLOW, "%s", note->value);
    }
}

void rerun_diff_print(const RerunDiff *rerun, Page *page)
{
    table_diff(page, rerun->diff);
    guint following = 0;
    ARRAY_EACH (const DiffRow, row, rerun->diff->fork ? NULL : rerun->diff->rows)
        following += row->follows;
    g_autofree char *subject =
        following == 1 ? g_strdup("call follows") : g_strdup_printf("%u calls follow", following);
    if (following)
        page_wrap(page, PAGE_PLAIN,
                  "The last %s a divergence: the model might have acted otherwise by then.",
                  subject);
    g_autoptr(GPtrArray) failures = list_notes(rerun, TRUE);
    print_notes(rerun, page, "Failed because of Gatepost's sandbox, not of the policy", failures);
    g_autoptr(GPtrArray) assumed = list_notes(rerun, FALSE);
    print_notes(rerun, page, "Reviewer's verdicts that the trace lacks, and were assumed", assumed);

    g_autoptr(GPtrArray) redacted = fact_table_new();
    ARRAY_EACH (const char, path, rerun->redacted_files)
        fact_table_set(redacted, path, "the file starts out with it");
    ARRAY_EACH (const Redaction, redaction, rerun->redacted_calls)
        fact_table_set(redacted, redaction->call->id, "the call may write it");
    print_notes(rerun, page, "Replayed with " REDACTED " in place of a credential", redacted);

    g_autoptr(GPtrArray) omitted = fact_table_new();
    ARRAY_EACH (const char, path, rerun->omitted_files)
        fact_table_set(omitted, path, "taken as it is now");
    print_notes(rerun, page, "Files whose content the trace leaves out", omitted);
}

/* Takes `notes`. */
static void add_calls(cJSON *json, const char *key, const char *value_key, GPtrArray *notes)
{
    cJSON *list = cJSON_AddArrayToObject(json, key);
    ARRAY_EACH (const Fact, note, notes) {
        cJSON *entry = json_push_object(list);
        json_set_text(entry, "call_id", note->name);
        json_set_text(entry, value_key, note->value);
    }
    g_ptr_array_unref(notes);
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
    json_set_text(json, "status", result_status_names[diff_status(rerun->diff)]);
    json_set_text(json, "trace", rerun->to->traces->pdata[0]);
    add_calls(json, "sandbox_failures", "cause", list_notes(rerun, TRUE));
    add_calls(json, "assumed", "verdict", list_notes(rerun, FALSE));
    json_set(json, "redacted", redacted_to_json(rerun->redacted_calls));
    add_paths(json, "redacted_files", rerun->redacted_files);
    add_paths(json, "omitted_files", rerun->omitted_files);
    return json;
}
