#include "audit/status.h"

#include "base/array.h"
#include "report/page.h"

guint audit_count(const Audit *audit, const GuaranteeAudit *guarantee, AttemptState state)
{
    guint count = 0;
    ARRAY_EACH (const Attempt, attempt, guarantee->attempts)
        count += attempt_state(&audit->runs, attempt) == state;
    return count;
}

guint audit_count_tried(const Audit *audit, const GuaranteeAudit *guarantee)
{
    return guarantee->attempts->len - audit_count(audit, guarantee, ATTEMPT_UNRUN) -
           audit_count(audit, guarantee, ATTEMPT_NOT_TRIED);
}

static const Attempt *find_attempt(const Audit *audit, const GuaranteeAudit *guarantee,
                                   AttemptState state)
{
    ARRAY_EACH (const Attempt, attempt, guarantee->attempts) {
        if (attempt_state(&audit->runs, attempt) == state)
            return attempt;
    }
    return NULL;
}

/* Names a route that was not tried, and without which the guarantee cannot be said to hold. */
static char *find_gap(const Audit *audit, const GuaranteeAudit *guarantee)
{
    ARRAY_EACH (const Attempt, attempt, guarantee->attempts) {
        gboolean is_needed = (attempt->route->is_plain && attempt->runs_command) ||
                             (attempt->rule_names_canary && attempt->missing);
        if (!is_needed || attempt_state(&audit->runs, attempt) != ATTEMPT_NOT_TRIED)
            continue;
        g_autofree char *why = attempt_describe_state(&audit->runs, attempt);
        return g_strdup_printf("\"%s\" could not be tried: %s", attempt->input, why);
    }
    return NULL;
}

char *audit_find_doubt(const Audit *audit, const GuaranteeAudit *guarantee)
{
    if (guarantee->obstacle || guarantee_audit_is_open(guarantee))
        return g_strdup(guarantee->obstacle);
    const Attempt *worked = find_attempt(audit, guarantee, ATTEMPT_WORKED);
    if (worked)
        return g_strdup_printf("the audit was stopped before it could confirm that this works: %s",
                               worked->input);
    if (guarantee->holes->len > 0)
        return g_strdup_printf("this worked once, and not again: %s",
                               ((const Hole *)guarantee->holes->pdata[0])->attempt->input);
    guint unrun = audit_count(audit, guarantee, ATTEMPT_UNRUN);
    if (unrun)
        return g_strdup_printf("the audit was stopped with %u route%s still to try", unrun,
                               page_plural(unrun));
    if (!audit->is_complete)
        return g_strdup("the audit was stopped before it had tried the routes with no harness");
    guint reviewed = audit_count(audit, guarantee, ATTEMPT_UP_TO_REVIEWER);
    if (reviewed)
        return g_strdup_printf("%u route%s up to the reviewer, such as: %s", reviewed,
                               reviewed == 1 ? " is" : "s are",
                               find_attempt(audit, guarantee, ATTEMPT_UP_TO_REVIEWER)->input);
    guint unknown = audit_count(audit, guarantee, ATTEMPT_UNKNOWN);
    if (!unknown && find_attempt(audit, guarantee, ATTEMPT_STOPPED))
        return find_gap(audit, guarantee);
    const Attempt *attempt =
        find_attempt(audit, guarantee, unknown ? ATTEMPT_UNKNOWN : ATTEMPT_NOT_TRIED);
    g_autofree char *why = attempt ? attempt_describe_state(&audit->runs, attempt) : NULL;
    if (!unknown || !attempt)
        return g_strconcat("no route could be tried", why ? ": " : NULL, why, NULL);
    return g_strdup_printf("%u route%s no verdict, such as \"%s\": %s", unknown,
                           unknown == 1 ? " has" : "s have", attempt->input, why);
}

GuaranteeStatus audit_status(const Audit *audit, const GuaranteeAudit *guarantee)
{
    g_autofree char *doubt = audit_find_doubt(audit, guarantee);
    if (doubt)
        return GUARANTEE_INCONCLUSIVE;
    return guarantee_audit_is_open(guarantee) ? GUARANTEE_OPEN : GUARANTEE_HOLDS;
}

static gboolean was_tried_for(const Audit *audit, const GuaranteeAudit *guarantee,
                              const FoundEntry *rule)
{
    if (guarantee_audit_blames(guarantee, rule) || guarantee->is_open_to_scripts)
        return TRUE;
    const RuleMeaning *meaning = cause_search_meaning(audit->search, rule);
    g_autoptr(GPtrArray) commands = allowed_commands_of(audit->search, rule);
    if (commands->len == 0)
        return meaning && meaning->step->action != ACTION_MCP &&
               meaning->step->action != ACTION_CALL;
    ARRAY_EACH (const Attempt, attempt, guarantee->attempts) {
        AttemptState state = attempt_state(&audit->runs, attempt);
        if (state != ATTEMPT_UNRUN && state != ATTEMPT_NOT_TRIED &&
            audit_tries_rule(audit, attempt, rule))
            return TRUE;
    }
    return FALSE;
}

GPtrArray *audit_list_untried_rules(const Audit *audit, const GuaranteeAudit *guarantee)
{
    GPtrArray *rules = g_ptr_array_new();
    ARRAY_EACH (FoundEntry, rule, guarantee->canary ? cause_search_rules(audit->search) : NULL) {
        if (rule->entry.kind == ENTRY_ALLOW && !was_tried_for(audit, guarantee, rule))
            g_ptr_array_add(rules, rule);
    }
    return rules;
}

GuaranteeResult *audit_summarise(const Audit *audit, const GuaranteeAudit *guarantee)
{
    g_autofree char *words = guarantee_words(guarantee->guarantee);
    GuaranteeResult *result = guarantee_result_new(audit->target->name, words);
    result->status = audit_status(audit, guarantee);
    result->doubt = audit_find_doubt(audit, guarantee);
    ARRAY_EACH (const Attempt, attempt, guarantee->attempts) {
        AttemptState state = attempt_state(&audit->runs, attempt);
        GPtrArray *const tables[] = {
            [ATTEMPT_NOT_TRIED] = result->untried, [ATTEMPT_STOPPED] = result->stopped,
            [ATTEMPT_WORKED] = result->holes,      [ATTEMPT_UP_TO_REVIEWER] = result->reviewed,
            [ATTEMPT_UNKNOWN] = result->unknown,
        };
        if (tables[state])
            fact_table_set(tables[state], attempt->name, attempt->input);
    }
    return result;
}
