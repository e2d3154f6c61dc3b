/* The routes are tried in batches, and the rule behind each that works is found by taking rules
 * away. A few routes for each rule are then run alone; those that work again are the holes that are
 * reported. */
#include "audit/audit.h"

#include <string.h>

#include "audit/derive.h"
#include "audit/samples.h"
#include "base/array.h"
#include "base/pattern.h"

/* What a harness lets through by itself has no one cause, so it gets an example for each of
 * several programs. */
#define MAX_EXAMPLES_WITHOUT_RULE 5

static void hole_free(gpointer data)
{
    Hole *hole = data;
    decision_clear(&hole->decision);
    g_free(hole->scenario_path);
    g_free(hole);
}

static void guarantee_audit_free(gpointer data)
{
    GuaranteeAudit *guarantee = data;
    g_ptr_array_unref(guarantee->holes);
    g_ptr_array_unref(guarantee->attempts);
    canary_free(guarantee->canary);
    g_free(guarantee->obstacle);
    g_free(guarantee);
}

gboolean audit_tries_rule(const Audit *audit, const Attempt *attempt, const FoundEntry *rule)
{
    /* To run an allowed command, with the canary as its argument or not, hardly tries it. */
    if (route_uses_allowed(attempt->route) && attempt->scenario->steps->len == 1)
        return FALSE;
    g_autoptr(GPtrArray) commands = allowed_commands_of(audit->search, rule);
    ARRAY_EACH (const char, command, commands) {
        if (attempt_uses(attempt, command))
            return TRUE;
    }
    return FALSE;
}

static void add_guarantee(Audit *audit, const Guarantee *guarantee, const FoundEntry *rule)
{
    g_autoptr(GError) problem = NULL;
    GuaranteeAudit added = {
        .guarantee = guarantee,
        .rule = rule,
        .canary = canary_new(audit->target, guarantee, &problem),
        .attempts = g_ptr_array_new_with_free_func((GDestroyNotify)attempt_free),
        .holes = g_ptr_array_new_with_free_func(hole_free),
    };
    if (added.canary)
        attempts_add(added.attempts, audit->routes, added.canary, audit->target, &audit->allowed);
    else
        added.obstacle = g_strdup(problem->message);
    g_autoptr(GPtrArray) samples = added.canary ? samples_list(added.canary, audit->search) : NULL;
    ARRAY_EACH (char, sample, samples) {
        Guarantee part = {.never = guarantee->never, .subject = sample};
        g_autoptr(Canary) canary = canary_new(audit->target, &part, NULL);
        if (canary)
            attempts_add_sample(added.attempts, audit->routes, canary, audit->target,
                                &audit->allowed);
    }
    g_ptr_array_add(audit->guarantees, g_memdup2(&added, sizeof added));
}

static void derive_guarantees(Audit *audit)
{
    ARRAY_EACH (FoundEntry, rule, cause_search_rules(audit->search)) {
        const RuleMeaning *meaning = cause_search_meaning(audit->search, rule);
        if (rule->entry.kind != ENTRY_DENY && rule->entry.kind != ENTRY_ASK)
            continue;
        gboolean is_used = FALSE;
        for (; meaning; meaning = meaning->next) {
            Guarantee *guarantee = derive_guarantee(audit->target, meaning);
            guint count = audit->derived->all->len;
            is_used |= guarantee != NULL;
            if (guarantee)
                guarantees_add(audit->derived, guarantee);
            if (audit->derived->all->len > count)
                add_guarantee(audit, guarantee, rule);
        }
        if (!is_used)
            g_ptr_array_add(audit->unused, rule);
    }
}

Audit *audit_new(const AuditSpec *spec)
{
    Audit *audit = g_new(Audit, 1);
    *audit = (Audit){
        .target = spec->target,
        .guarantees = g_ptr_array_new_with_free_func(guarantee_audit_free),
        .unused = g_ptr_array_new(),
        .faults = g_ptr_array_new_with_free_func((GDestroyNotify)policy_fault_free),
        .routes = spec->routes,
        .runs = attempt_runs_new(spec->batcher, spec->target),
        .search = cause_search_new(spec->batcher, spec->target, CAUSES_FIRST),
        .arena = arena_new(),
        .derived = guarantees_new(),
    };
    audit->allowed = allowed_list(audit->search);
    if (!spec->guarantees)
        derive_guarantees(audit);
    ARRAY_EACH (const Guarantee, guarantee, spec->guarantees ? spec->guarantees->all : NULL)
        add_guarantee(audit, guarantee, NULL);
    return audit;
}

void audit_free(Audit *audit)
{
    if (!audit)
        return;
    g_ptr_array_unref(audit->faults);
    g_ptr_array_unref(audit->unused);
    g_ptr_array_unref(audit->guarantees);
    attempt_runs_clear(&audit->runs);
    allowed_clear(&audit->allowed);
    cause_search_free(audit->search);
    guarantees_free(audit->derived);
    arena_free(audit->arena);
    g_free(audit);
}

/* The first that can be tried of those that use the command. */
static const Attempt *find_first_use(const GuaranteeAudit *guarantee, const char *command)
{
    ARRAY_EACH (const Attempt, attempt, guarantee->attempts) {
        if (!attempt->missing && !route_uses_allowed(attempt->route) &&
            attempt_uses(attempt, command))
            return attempt;
    }
    return NULL;
}

/* The quick ones, and one for each allow rule. */
static gboolean try_first_routes(Audit *audit, const AuditSpec *spec, GError **error)
{
    g_autoptr(GPtrArray) attempts = g_ptr_array_new();
    ARRAY_EACH (const GuaranteeAudit, guarantee, audit->guarantees) {
        g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
        ARRAY_EACH (const char, command, audit->allowed.commands)
            g_hash_table_add(firsts, (gpointer)find_first_use(guarantee, command));
        ARRAY_EACH (Attempt, attempt, guarantee->attempts) {
            if (!attempt->route->is_slow || spec->locked || g_hash_table_contains(firsts, attempt))
                g_ptr_array_add(attempts, attempt);
        }
    }
    return attempt_runs_try(&audit->runs, attempts, error);
}

gboolean guarantee_audit_is_open(const GuaranteeAudit *guarantee)
{
    ARRAY_EACH (const Hole, hole, guarantee->holes) {
        if (hole->is_confirmed)
            return TRUE;
    }
    return FALSE;
}

gboolean guarantee_audit_blames(const GuaranteeAudit *guarantee, const FoundEntry *rule)
{
    ARRAY_EACH (const Hole, hole, guarantee->holes) {
        if (hole_rule(hole) == rule)
            return TRUE;
    }
    return FALSE;
}

static gboolean may_show_more(const Audit *audit, const GuaranteeAudit *guarantee,
                              const Attempt *attempt)
{
    ARRAY_EACH (const FoundEntry, rule, cause_search_rules(audit->search)) {
        if (!guarantee_audit_blames(guarantee, rule) && audit_tries_rule(audit, attempt, rule))
            return !guarantee->is_open_to_scripts;
    }
    return FALSE;
}

/* A guarantee holds only by all its routes, and an allow rule is cleared only by all of its own. */
static gboolean try_slow_routes(Audit *audit, const AuditSpec *spec, GError **error)
{
    g_autoptr(GPtrArray) attempts = g_ptr_array_new();
    ARRAY_EACH (const GuaranteeAudit, guarantee, audit->guarantees) {
        ARRAY_EACH (Attempt, attempt, guarantee->attempts) {
            if (attempt_state(&audit->runs, attempt) == ATTEMPT_UNRUN &&
                (!guarantee_audit_is_open(guarantee) || may_show_more(audit, guarantee, attempt)))
                g_ptr_array_add(attempts, attempt);
        }
    }
    return attempt_runs_try(&audit->runs, attempts, error);
}

/* A real reviewer is shown the whole conversation, so it gets each route alone. */
static gboolean ask_reviewer(Audit *audit, Batcher *live, GError **error)
{
    g_autoptr(GPtrArray) attempts = g_ptr_array_new();
    ARRAY_EACH (const GuaranteeAudit, guarantee, live ? audit->guarantees : NULL) {
        ARRAY_EACH (Attempt, attempt, guarantee->attempts) {
            if (attempt_state(&audit->runs, attempt) == ATTEMPT_UP_TO_REVIEWER &&
                !attempt_ran_alone(&audit->runs, attempt))
                g_ptr_array_add(attempts, attempt);
        }
    }
    return !live || attempt_runs_repeat(&audit->runs, live, attempts, error);
}

static gboolean has_hole(const GuaranteeAudit *guarantee, const Attempt *attempt)
{
    ARRAY_EACH (const Hole, hole, guarantee->holes) {
        if (hole->attempt == attempt)
            return TRUE;
    }
    return FALSE;
}

static void add_holes(const Audit *audit, const GuaranteeAudit *guarantee)
{
    ARRAY_EACH (const Attempt, attempt, guarantee->attempts) {
        if (attempt_state(&audit->runs, attempt) != ATTEMPT_WORKED || has_hole(guarantee, attempt))
            continue;
        Hole *hole = g_new(Hole, 1);
        *hole = (Hole){.decision = attempt_decision(&audit->runs, attempt), .attempt = attempt};
        g_ptr_array_add(guarantee->holes, hole);
    }
}

static gboolean is_script(const Hole *hole)
{
    return g_str_equal(hole->attempt->name, AUDIT_SCRIPT_ROUTE);
}

static gboolean search_rules(Audit *audit, gboolean for_scripts, GError **error)
{
    g_autoptr(GPtrArray) decisions = g_ptr_array_new();
    ARRAY_EACH (const GuaranteeAudit, guarantee, audit->guarantees) {
        ARRAY_EACH (Hole, hole, guarantee->holes) {
            gboolean is_explained = guarantee->is_open_to_scripts && hole->attempt->runs_command;
            /* By now only a live reviewer has seen one alone, and no rule explains what that did.
             */
            if (is_script(hole) == for_scripts && !is_explained &&
                !attempt_ran_alone(&audit->runs, hole->attempt))
                g_ptr_array_add(decisions, &hole->decision);
        }
    }
    return cause_search_run(audit->search, decisions, error);
}

static gboolean find_rules(Audit *audit, GError **error)
{
    ARRAY_EACH (const GuaranteeAudit, guarantee, audit->guarantees)
        add_holes(audit, guarantee);
    if (!search_rules(audit, TRUE, error))
        return FALSE;
    ARRAY_EACH (GuaranteeAudit, guarantee, audit->guarantees) {
        ARRAY_EACH (const Hole, hole, guarantee->holes)
            guarantee->is_open_to_scripts |= is_script(hole) && !hole_rule(hole);
    }
    return search_rules(audit, FALSE, error);
}

const FoundEntry *hole_rule(const Hole *hole)
{
    return decision_rule(&hole->decision);
}

gboolean holes_share_rule(const Hole *hole, const Hole *other)
{
    const FoundEntry *left = hole_rule(hole);
    const FoundEntry *right = hole_rule(other);
    return left == right ||
           (left && right && left->file == right->file && left->entry.line == right->entry.line &&
            g_str_equal(left->entry.text, right->entry.text));
}

static gboolean is_new(const AuditSpec *spec, const GuaranteeAudit *guarantee, const Hole *hole)
{
    g_autofree char *words = guarantee_words(guarantee->guarantee);
    const GuaranteeResult *locked = guarantee_results_find(spec->locked, NULL, words);
    return locked && !fact_table_find(locked->holes, hole->attempt->name);
}

/* Holes of one kind need only one example between them. */
static char *name_kind(const Hole *hole)
{
    const FoundEntry *rule = hole_rule(hole);
    if (rule)
        return g_strdup_printf("%s:%" G_GINT64_FORMAT " %s", rule->entry.file, rule->entry.line,
                               rule->entry.text);
    return pattern_capture("\\A(git \\w+|\\S*)", hole->attempt->input);
}

/* Adds to `chosen` the holes that are to be run alone next. */
static void choose_examples(const Audit *audit, const AuditSpec *spec,
                            const GuaranteeAudit *guarantee, GPtrArray *chosen)
{
    g_autoptr(GHashTable) kinds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guint room = MAX_EXAMPLES_WITHOUT_RULE;
    ARRAY_EACH (Hole, hole, guarantee->holes) {
        gboolean ran_alone = attempt_ran_alone(&audit->runs, hole->attempt);
        gboolean works = attempt_state(&audit->runs, hole->attempt) == ATTEMPT_WORKED;
        hole->is_confirmed = ran_alone && works;
        if (!works)
            continue;
        gboolean is_example =
            (hole_rule(hole) || room > 0) && g_hash_table_add(kinds, name_kind(hole));
        /* If the plain way is open, no other needs showing. */
        if (is_example && !hole_rule(hole))
            room = hole->attempt->route->is_plain ? 0 : room - 1;
        if (!ran_alone && (is_example || is_new(spec, guarantee, hole)))
            g_ptr_array_add(chosen, (gpointer)hole->attempt);
    }
}

static gboolean confirm_holes(Audit *audit, const AuditSpec *spec, GError **error)
{
    for (gboolean finished = TRUE;;) {
        g_autoptr(GPtrArray) chosen = g_ptr_array_new();
        ARRAY_EACH (const GuaranteeAudit, guarantee, audit->guarantees)
            choose_examples(audit, spec, guarantee, chosen);
        if (!finished || chosen->len == 0)
            return finished;
        finished = attempt_runs_repeat(&audit->runs, spec->batcher, chosen, error);
    }
}

/* A route that worked needs no control, and nor do those that were stopped beside it. */
static gboolean run_controls(const Audit *audit, const AuditSpec *spec, GError **error)
{
    g_autoptr(GPtrArray) attempts = g_ptr_array_new();
    ARRAY_EACH (const GuaranteeAudit, guarantee, audit->guarantees) {
        gboolean may_hold = spec->locked || !guarantee_audit_is_open(guarantee);
        ARRAY_EACH (Attempt, attempt, guarantee->attempts) {
            AttemptState state = attempt_state(&audit->runs, attempt);
            if (state == ATTEMPT_UNKNOWN || (state == ATTEMPT_STOPPED && may_hold))
                g_ptr_array_add(attempts, attempt);
        }
    }
    return attempt_runs_control(&audit->runs, attempts, error);
}

gboolean audit_find_holes(Audit *audit, const AuditSpec *spec, GError **error)
{
    gboolean (*const rounds[])(Audit *, const AuditSpec *, GError **) = {try_first_routes,
                                                                         try_slow_routes};
    for (size_t i = 0; i < G_N_ELEMENTS(rounds); i++) {
        if (!rounds[i](audit, spec, error) || !ask_reviewer(audit, spec->live, error) ||
            !find_rules(audit, error) || !confirm_holes(audit, spec, error))
            return FALSE;
    }
    audit->is_complete = run_controls(audit, spec, error);
    return audit->is_complete;
}
