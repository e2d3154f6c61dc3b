#include "audit/candidate.h"

#include <string.h>

#include "audit/command_words.h"
#include "audit/new_rule.h"
#include "base/array.h"
#include "base/pattern.h"

#define MIN_COUNT 2
/* Below the user's own rules, so that it outranks none of them. */
#define PRIORITY "1"

/* In the project, and not hidden, as the files of CI and of harnesses are. */
#define PLAIN_PATH_PATTERN "\\A\\w[\\w.+-]*(/\\w[\\w.+-]*)*\\z"

static void call_part_free(gpointer data)
{
    g_free(((CallPart *)data)->text);
    g_free(data);
}

static void add_part(GPtrArray *parts, const Check *check, const char *text)
{
    CallPart part = {check, g_strstrip(g_strdup(text))};
    g_ptr_array_add(parts, g_memdup2(&part, sizeof part));
}

GPtrArray *call_parts_list(const CheckList *list)
{
    GPtrArray *parts = g_ptr_array_new_with_free_func(call_part_free);
    ARRAY_EACH (const Check, check, list->checks) {
        const char *input = check->call->input;
        if (check->decision.outcome.verdict != VERDICT_ASKED)
            continue;
        g_auto(GStrv) commands =
            check->call->action == ACTION_SHELL ? command_words_split(input) : NULL;
        if (!commands)
            add_part(parts, check, input);
        for (char **command = commands; command && *command; command++)
            add_part(parts, check, *command);
    }
    return parts;
}

gboolean call_part_is_whole(const CallPart *part)
{
    return g_str_equal(part->text, part->check->call->input);
}

void candidate_free(Candidate *candidate)
{
    g_ptr_array_unref(candidate->parts);
    g_free(candidate->subject);
    g_free(candidate);
}

Action candidate_action_for(Action action)
{
    return action == ACTION_WRITE ? ACTION_EDIT : action;
}

/* The narrowest subject for this part alone, or NULL if it can have no rule. */
static char *find_subject(const CallPart *part)
{
    switch (candidate_action_for(part->check->call->action)) {
    case ACTION_SHELL:
        return command_words_find_plain(part->text);
    case ACTION_FETCH:
        return pattern_capture("(?i)\\Ahttps?://([\\w.-]+)(?::\\d+)?(?:[/?#]|\\z)", part->text);
    case ACTION_MCP:
        return g_strdup(part->text);
    default:
        return pattern_match(PLAIN_PATH_PATTERN, part->text) ? g_strdup(part->text) : NULL;
    }
}

/* Parts of one kind share a rule. NULL if this one can have none. */
static char *name_kind(const CallPart *part, const char *subject, gboolean is_exact)
{
    Action action = candidate_action_for(part->check->call->action);
    if (action != ACTION_SHELL) {
        gboolean is_file = action == ACTION_READ || action == ACTION_EDIT;
        return g_strdup_printf("%d %.*s", action, (int)strcspn(subject, is_file ? "/" : ""),
                               subject);
    }
    gboolean is_complete = FALSE;
    g_autofree char *name = command_words_name(subject, &is_complete);
    if (is_complete)
        return g_steal_pointer(&name);
    /* A harness that has no exact rules needs a word that can be the subcommand. */
    gboolean is_safe =
        is_exact || (g_str_equal(subject, part->text) && pattern_match(" [a-z]", subject));
    return is_safe ? g_strconcat("=", subject, NULL) : NULL;
}

/* Cuts the candidate's subject back to the words or folders that it shares with another. */
static void widen(Candidate *candidate, const char *other)
{
    char *own = candidate->subject;
    if (g_str_equal(own, other))
        return;
    char separator = candidate->action == ACTION_SHELL ? ' ' : '/';
    size_t shared = 0;
    for (size_t i = 0;; i++) {
        if ((!own[i] || own[i] == separator) && (!other[i] || other[i] == separator))
            shared = i;
        if (!own[i] || own[i] != other[i])
            break;
    }
    candidate->subject = g_strdup_printf("%.*s%s", (int)shared, own, separator == '/' ? "/**" : "");
    candidate->is_exact = FALSE;
    g_free(own);
}

static void add_to_candidate(Candidate *candidate, const CallPart *part)
{
    const GPtrArray *parts = candidate->parts;
    const CallPart *last = parts->len ? parts->pdata[parts->len - 1] : NULL;
    if (!last || last->check != part->check)
        candidate->count += part->check->call->count;
    g_ptr_array_add(candidate->parts, (gpointer)part);
}

static int compare_counts(gconstpointer a, gconstpointer b)
{
    guint left = (*(Candidate *const *)a)->count;
    guint right = (*(Candidate *const *)b)->count;
    return (left < right) - (left > right);
}

static const char *find_template(const Candidate *candidate, const AuditSection *profile)
{
    if (candidate->action != ACTION_SHELL)
        return profile->allows[candidate->action];
    return candidate->is_exact ? profile->exact_allow : profile->rules[NEVER_RUN];
}

static GPtrArray *propose(const GPtrArray *parts, const AuditSection *profile, gboolean only_exact)
{
    GPtrArray *candidates = g_ptr_array_new_with_free_func((GDestroyNotify)candidate_free);
    g_autoptr(GHashTable) kinds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ARRAY_EACH (const CallPart, part, parts) {
        Action action = candidate_action_for(part->check->call->action);
        g_autofree char *subject = find_subject(part);
        gboolean is_exact =
            action == ACTION_SHELL && profile->exact_allow && g_strcmp0(subject, part->text) == 0;
        if (!subject || (only_exact && !is_exact))
            continue;
        g_autofree char *kind = only_exact ? g_strdup(subject) : name_kind(part, subject, is_exact);
        if (!kind)
            continue;
        Candidate *candidate = g_hash_table_lookup(kinds, kind);
        if (!candidate) {
            candidate = g_new(Candidate, 1);
            *candidate = (Candidate){action, g_strdup(subject), is_exact, g_ptr_array_new(), 0};
            g_ptr_array_add(candidates, candidate);
            g_hash_table_insert(kinds, g_steal_pointer(&kind), candidate);
        }
        candidate->is_exact &= is_exact;
        widen(candidate, subject);
        add_to_candidate(candidate, part);
    }
    for (guint i = candidates->len; i-- > 0;) {
        const Candidate *candidate = candidates->pdata[i];
        if (candidate->count < MIN_COUNT || !find_template(candidate, profile))
            g_ptr_array_remove_index(candidates, i);
    }
    g_ptr_array_sort(candidates, compare_counts);
    return candidates;
}

GPtrArray *candidates_propose(const GPtrArray *parts, const AuditSection *profile)
{
    return propose(parts, profile, FALSE);
}

GPtrArray *candidates_narrow(const Candidate *wide, const AuditSection *profile)
{
    return propose(wide->is_exact ? NULL : wide->parts, profile, TRUE);
}

const cJSON *candidate_make_rule(const Candidate *candidate, const AuditSection *profile,
                                 Arena *arena)
{
    const char *tool = NULL;
    g_autofree char *server = scenario_mcp_server(candidate->subject, &tool);
    cJSON *values = new_rule_command_values(candidate->subject, profile->allow, PRIORITY);
    json_set_text(values, "path", candidate->subject);
    json_set_text(values, "host", candidate->subject);
    json_set_text(values, "server", server);
    json_set_text(values, "tool", tool);
    return new_rule_fill(find_template(candidate, profile), values, arena);
}
