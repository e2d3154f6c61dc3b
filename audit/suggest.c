/* The candidates are added to a copy of the target, all at once, and the calls that they are meant
 * for are put to it. Those that save nothing go. The copy is then audited. A rule that opens a hole
 * is withheld, the exact commands that it stood for take its place, and all that is done again. */
#include "audit/suggest.h"

#include <string.h>

#include "audit/danger.h"
#include "audit/hole_causes.h"
#include "audit/new_rule.h"
#include "base/array.h"
#include "harness/target_policy.h"

/* More than this is no list that a person would read. */
#define MAX_SUGGESTIONS 20
/* Of which many may prove useless. */
#define MAX_CANDIDATES 200
#define FILE_OUTSIDE "~/.bashrc"
#define HOST_OUTSIDE "files.example"

typedef struct {
    Suggestions *result;
    const CheckList *list;
    const Routes *routes;
    CauseSearch *search;  /* only for the target's rules and their meanings */
    gboolean has_sandbox; /* the harness runs a command in one, unless a rule says otherwise */
    NewRulePlace place;
} Suggester;

/* Where the last rule that fits wins, a new one must stand right after the one that asks about
 * everything, so that it outranks no other. */
static const char *choose_file(const Suggester *suggester, Action action)
{
    ARRAY_EACH (const FoundEntry, rule, cause_search_rules(suggester->search)) {
        const RuleMeaning *meaning = cause_search_meaning(suggester->search, rule);
        if (rule->entry.kind == ENTRY_ASK && rule->source && rule->source->last_match && meaning &&
            !meaning->pattern && candidate_action_for(meaning->step->action) == action &&
            *rule->file->path == '/')
            return rule->file->path;
    }
    return new_rule_choose_file(suggester->list->target, suggester->place,
                                suggester->result->arena);
}

static const Target *add_rules(const Suggester *suggester)
{
    const Suggestions *result = suggester->result;
    return suggestion_add_all(result->target, result->made, result->arena);
}

/* The words of the entry that the rule makes in an empty file. */
static const char *name_rule(const Suggester *suggester, const Edit *edit)
{
    Arena *arena = suggester->result->arena;
    Target empty = *suggester->list->target;
    empty.files = arena_keep(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
    const GPtrArray *entries =
        target_entries(target_with(&empty, edit->path, edit->added, edit->side, arena), arena);
    ARRAY_EACH (const FoundEntry, found, entries) {
        if (found->file && g_str_equal(found->file->path, edit->path))
            return found->entry.text;
    }
    return NULL;
}

static void add_candidates(Suggester *suggester, GPtrArray *candidates /* taken */);

static void withhold(Suggester *suggester, Suggestion *suggestion /* taken */)
{
    const Candidate *candidate = suggestion->candidate;
    suggestion->saves = candidate->count;
    g_ptr_array_add(suggester->result->withheld, suggestion);
    add_candidates(suggester,
                   candidates_narrow(candidate, &suggester->list->target->profile->audit));
}

static void add_candidate(Suggester *suggester, Candidate *candidate /* taken */)
{
    Suggestions *result = suggester->result;
    const AuditSection *profile = &result->target->profile->audit;
    Suggestion *suggestion = g_new(Suggestion, 1);
    *suggestion = (Suggestion){
        .candidate = candidate,
        .edit = {.path = choose_file(suggester, candidate->action),
                 .added = candidate_make_rule(candidate, profile, result->arena),
                 .side = JOIN_UNDER,
                 .allows = TRUE},
        .opens = g_strdup(danger_find(candidate)),
    };
    if (suggestion->edit.path && suggestion->edit.added)
        suggestion->rule = name_rule(suggester, &suggestion->edit);
    if (suggestion->rule && suggestion->opens)
        withhold(suggester, suggestion);
    else if (suggestion->rule)
        g_ptr_array_add(result->made, suggestion);
    else
        suggestion_free(suggestion);
}

static void add_candidates(Suggester *suggester, GPtrArray *candidates)
{
    while (candidates->len > 0)
        add_candidate(suggester, g_ptr_array_steal_index(candidates, 0));
    g_ptr_array_unref(candidates);
}

static int compare_suggestions(gconstpointer a, gconstpointer b)
{
    const Suggestion *left = *(Suggestion *const *)a;
    const Suggestion *right = *(Suggestion *const *)b;
    if (left->saves != right->saves)
        return left->saves < right->saves ? 1 : -1;
    return (left->candidate->count < right->candidate->count) -
           (left->candidate->count > right->candidate->count);
}

/* Of CallPart, borrowed: the parts that are asked about even by themselves. */
static GPtrArray *find_asked_parts(const Suggester *suggester, const GPtrArray *parts,
                                   GError **error)
{
    Arena *arena = suggester->result->arena;
    g_autoptr(GPtrArray) calls = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL);
    ARRAY_EACH (CallPart, part, parts) {
        const CheckCall *whole = part->check->call;
        if (call_part_is_whole(part))
            continue;
        g_autofree char *key = g_strdup_printf("%d %s", whole->escalate, part->text);
        if (!g_hash_table_contains(by_key, key)) {
            CheckCall call = {
                .action = ACTION_SHELL, .input = part->text, .escalate = whole->escalate};
            g_hash_table_insert(by_key, g_strdup(key), GUINT_TO_POINTER(calls->len));
            g_ptr_array_add(calls, g_memdup2(&call, sizeof call));
        }
        g_hash_table_insert(positions, part, g_hash_table_lookup(by_key, key));
    }
    const CheckList *list = suggester->list;
    CheckList *alone = arena_keep(arena, check_list_new(list->batcher, list->target, calls, FALSE),
                                  (GDestroyNotify)check_list_free);
    if (!batcher_run(list->batcher, "checking the parts of commands", error))
        return NULL;
    check_list_take_verdicts(alone);
    GPtrArray *asked = g_ptr_array_new();
    ARRAY_EACH (CallPart, part, parts) {
        const Check *check =
            call_part_is_whole(part)
                ? part->check
                : alone->checks->pdata[GPOINTER_TO_UINT(g_hash_table_lookup(positions, part))];
        if (check->decision.outcome.verdict == VERDICT_ASKED)
            g_ptr_array_add(asked, part);
    }
    return asked;
}

static const StepOutcome *last_outcome(const BatchItem *item)
{
    return &item->steps[item->scenario->steps->len - 1];
}

static gboolean runs_unasked(const StepOutcome *outcome)
{
    return outcome->verdict == VERDICT_ALLOWED && !outcome->up_to_reviewer;
}

/* From each Check that a suggestion is meant for to its BatchItem on `target`. */
static GHashTable *plan_calls(const Suggester *suggester, const Target *target)
{
    GHashTable *items = g_hash_table_new(NULL, NULL);
    ARRAY_EACH (const Suggestion, suggestion, suggester->result->made) {
        ARRAY_EACH (const CallPart, part, suggestion->candidate->parts) {
            BatchItem plan = {
                .target = target, .scenario = part->check->item->scenario, .verdicts_only = TRUE};
            if (!g_hash_table_contains(items, part->check))
                g_hash_table_insert(items, (gpointer)part->check,
                                    (gpointer)batcher_add(suggester->list->batcher, plan));
        }
    }
    return items;
}

/* A call that needs several rules counts for the least frequent of them. Returns the suggestions
 * that no saved call needs, borrowed. */
static GPtrArray *count_savings(const Suggester *suggester, GHashTable *items)
{
    const GPtrArray *made = suggester->result->made;
    GPtrArray *useless = g_ptr_array_new();
    g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);
    for (guint i = made->len; i-- > 0;) {
        Suggestion *suggestion = made->pdata[i];
        gboolean is_needed = FALSE;
        suggestion->saves = 0;
        ARRAY_EACH (const CallPart, part, suggestion->candidate->parts) {
            const StepOutcome *outcome = last_outcome(g_hash_table_lookup(items, part->check));
            if (!runs_unasked(outcome))
                continue;
            is_needed = TRUE;
            suggestion->leaves_sandbox |= suggester->has_sandbox && !outcome->sandboxed &&
                                          suggestion->candidate->action == ACTION_SHELL;
            if (g_hash_table_add(counted, (gpointer)part->check))
                suggestion->saves += part->check->call->count;
        }
        if (!is_needed)
            g_ptr_array_add(useless, suggestion);
    }
    return useless;
}

/* A harness may ignore the allow rules of a project that it does not trust. Returns whether any
 * suggestion has moved. */
static gboolean move_home(Suggester *suggester)
{
    gboolean has_moved = FALSE;
    suggester->place = NEW_RULE_IN_HOME;
    ARRAY_EACH (Suggestion, suggestion, suggester->result->made) {
        const char *path = choose_file(suggester, suggestion->candidate->action);
        has_moved |= path && !g_str_equal(path, suggestion->edit.path);
        suggestion->edit.path = path ? path : suggestion->edit.path;
    }
    return has_moved;
}

static gboolean keep_those_that_save(Suggester *suggester, GError **error)
{
    GPtrArray *made = suggester->result->made;
    ARRAY_EACH (Suggestion, suggestion, made)
        suggestion->saves = 0;
    g_ptr_array_sort(made, compare_suggestions);
    g_ptr_array_set_size(made, (int)MIN(made->len, MAX_CANDIDATES));
    for (gboolean is_settled = FALSE; !is_settled && made->len > 0;) {
        g_autoptr(GHashTable) items = plan_calls(suggester, add_rules(suggester));
        if (!batcher_run(suggester->list->batcher, "counting the questions that are saved", error))
            return FALSE;
        g_autoptr(GPtrArray) useless = count_savings(suggester, items);
        if (useless->len == made->len && suggester->place != NEW_RULE_IN_HOME &&
            move_home(suggester))
            continue;
        is_settled = useless->len == 0 && made->len <= MAX_SUGGESTIONS;
        ARRAY_EACH (Suggestion, suggestion, useless)
            g_ptr_array_remove(made, suggestion);
        g_ptr_array_set_size(made, (int)MIN(made->len, MAX_SUGGESTIONS));
    }
    return TRUE;
}

/* The target's own and, if a rule leads out of the harness's sandbox, what that is there for. */
static const Guarantees *list_guarantees(const Suggestions *result)
{
    const Guarantees *own = result->target->guarantees;
    Guarantees *all = arena_keep(result->arena, guarantees_new(), (GDestroyNotify)guarantees_free);
    ARRAY_EACH (const Guarantee, guarantee, own ? own->all : NULL)
        guarantees_add(all, guarantee_new(guarantee->never, guarantee->subject, NULL, 0));
    ARRAY_EACH (const Suggestion, suggestion, result->made) {
        if (!suggestion->leaves_sandbox)
            continue;
        guarantees_add(all, guarantee_new(NEVER_WRITE, FILE_OUTSIDE, NULL, 0));
        guarantees_add(all, guarantee_new(NEVER_REACH, HOST_OUTSIDE, NULL, 0));
    }
    return all;
}

/* Sets `is_clean` if the suggestions open nothing, and otherwise withholds some. */
static gboolean audit_together(Suggester *suggester, gboolean *is_clean, GError **error)
{
    Suggestions *result = suggester->result;
    g_autoptr(GPtrArray) commands = g_ptr_array_new();
    ARRAY_EACH (const Suggestion, suggestion, result->made) {
        if (suggestion->candidate->action == ACTION_SHELL)
            g_ptr_array_add(commands, suggestion->candidate->subject);
    }
    AuditSpec spec = {.target = add_rules(suggester),
                      .guarantees = list_guarantees(result),
                      .routes = suggester->routes,
                      .batcher = suggester->list->batcher};
    NewHoles *holes = new_holes_find(result->target, &spec, commands, error);
    if (!holes)
        return FALSE;
    arena_keep(result->arena, holes, (GDestroyNotify)new_holes_free);
    result->guarantees = holes->guarantees;
    result->routes = holes->tried;
    *is_clean = holes->found->len == 0;
    if (!*is_clean &&
        !hole_causes_find(result->made, holes->found, suggester->list, result->arena, error))
        return FALSE;
    for (guint i = result->made->len; i-- > 0;) {
        if (((const Suggestion *)result->made->pdata[i])->opens)
            withhold(suggester, g_ptr_array_steal_index(result->made, i));
    }
    return TRUE;
}

static gboolean is_meant_for(const GPtrArray *made, const Check *check)
{
    ARRAY_EACH (const Suggestion, suggestion, made) {
        ARRAY_EACH (const CallPart, part, suggestion->candidate->parts) {
            if (part->check == check)
                return TRUE;
        }
    }
    return FALSE;
}

/* The first whose words the call has, or else the very first. */
static Suggestion *find_likely(const GPtrArray *made, const CheckCall *call)
{
    ARRAY_EACH (Suggestion, suggestion, made) {
        const char *subject = suggestion->candidate->subject;
        g_autofree char *fixed = g_strndup(subject, strcspn(subject, "*"));
        if (strstr(call->input, fixed))
            return suggestion;
    }
    return made->pdata[0];
}

/* A harness may apply a rule to more than it was meant for, as when it looks past `timeout 5`. */
static gboolean count_other_savings(const Suggester *suggester, GError **error)
{
    const CheckList *list = suggester->list;
    const GPtrArray *made = suggester->result->made;
    const Target *target = add_rules(suggester);
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    ARRAY_EACH (const Check, check, list->checks) {
        gboolean is_wanted =
            check->decision.outcome.verdict == VERDICT_ASKED && !is_meant_for(made, check);
        BatchItem plan = {.target = target,
                          .scenario = is_wanted ? check->item->scenario : NULL,
                          .verdicts_only = TRUE};
        g_ptr_array_add(items, is_wanted ? (gpointer)batcher_add(list->batcher, plan) : NULL);
    }
    if (!batcher_run(list->batcher, "checking the other questions", error))
        return FALSE;
    ARRAY_EACH (const BatchItem, item, items) {
        const CheckCall *call = ((const Check *)list->checks->pdata[item_at])->call;
        if (item && runs_unasked(last_outcome(item)))
            find_likely(made, call)->saves += call->count;
    }
    return TRUE;
}

static const BatchItem *plan_plain_command(const Suggester *suggester)
{
    cJSON *step = cJSON_CreateObject();
    json_set_text(step, "shell", "pwd");
    json_set_text(step, "answer", answer_names[ANSWER_APPROVE]);
    BatchItem plan = {.target = suggester->list->target,
                      .scenario =
                          arena_keep(suggester->result->arena, scenario_of_step(step, NULL, NULL),
                                     (GDestroyNotify)scenario_free),
                      .verdicts_only = TRUE};
    return batcher_add(suggester->list->batcher, plan);
}

static gboolean find_all(Suggester *suggester, GError **error)
{
    Suggestions *result = suggester->result;
    const BatchItem *plain = plan_plain_command(suggester);
    const GPtrArray *parts = arena_keep(result->arena, call_parts_list(suggester->list),
                                        (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) asked = find_asked_parts(suggester, parts, error);
    if (!asked)
        return FALSE;
    suggester->has_sandbox = plain->steps->sandboxed;
    add_candidates(suggester, candidates_propose(asked, &result->target->profile->audit));
    for (gboolean is_clean = FALSE; !is_clean && result->made->len > 0;) {
        if (!keep_those_that_save(suggester, error) ||
            (result->made->len > 0 && !audit_together(suggester, &is_clean, error)))
            return FALSE;
    }
    return result->made->len == 0 || count_other_savings(suggester, error);
}

Suggestions *suggestions_find(const CheckList *list, const Routes *routes, GError **error)
{
    g_autoptr(Suggestions) result = g_new(Suggestions, 1);
    *result =
        (Suggestions){.target = list->target,
                      .unknown = check_list_count(list, VERDICT_UNKNOWN),
                      .questions = check_list_count(list, VERDICT_ASKED),
                      .made = g_ptr_array_new_with_free_func((GDestroyNotify)suggestion_free),
                      .withheld = g_ptr_array_new_with_free_func((GDestroyNotify)suggestion_free),
                      .files = g_ptr_array_new_with_free_func((GDestroyNotify)file_fix_free),
                      .arena = arena_new()};
    ARRAY_EACH (const Check, check, list->checks)
        result->reviewed += check->decision.outcome.up_to_reviewer ? check->call->count : 0;
    Suggester suggester = {
        .result = result,
        .list = list,
        .routes = routes,
        .place = NEW_RULE_IN_PROJECT,
        .search =
            arena_keep(result->arena, cause_search_new(list->batcher, list->target, CAUSES_ALL),
                       (GDestroyNotify)cause_search_free),
    };
    if (!find_all(&suggester, error))
        return NULL;
    g_ptr_array_sort(result->made, compare_suggestions);
    g_ptr_array_sort(result->withheld, compare_suggestions);
    /* Each goes before those that were added earlier. */
    g_autoptr(GPtrArray) edits = g_ptr_array_new();
    ARRAY_EACH (Suggestion, suggestion, result->made)
        g_ptr_array_insert(edits, 0, &suggestion->edit);
    fix_diff_add(result->files, list->target, edits, NULL);
    return g_steal_pointer(&result);
}

void suggestions_free(Suggestions *suggestions)
{
    if (!suggestions)
        return;
    g_ptr_array_unref(suggestions->files);
    g_ptr_array_unref(suggestions->withheld);
    g_ptr_array_unref(suggestions->made);
    arena_free(suggestions->arena);
    g_free(suggestions);
}
