#include "audit/hole_causes.h"

#include "base/array.h"

static void blame(Suggestion *suggestion, const NewHole *hole)
{
    if (suggestion->opens)
        return;
    suggestion->opens = guarantee_words(hole->guarantee);
    suggestion->route = g_strdup(hole->attempt->input);
    suggestion->is_doubt = hole->is_doubt;
}

static gboolean is_used_by(const Suggestion *suggestion, const Attempt *attempt)
{
    const Candidate *candidate = suggestion->candidate;
    return candidate->action == ACTION_SHELL && attempt_uses(attempt, candidate->subject);
}

/* For a hole that no one rule opens: the commands that it uses, or else all. */
static void blame_together(const GPtrArray *made, const NewHole *hole)
{
    gboolean uses_some = FALSE;
    ARRAY_EACH (const Suggestion, suggestion, made)
        uses_some |= is_used_by(suggestion, hole->attempt);
    ARRAY_EACH (Suggestion, suggestion, made) {
        if (uses_some && !is_used_by(suggestion, hole->attempt))
            continue;
        blame(suggestion, hole);
        suggestion->is_joint = made->len > 1;
    }
}

gboolean hole_causes_find(const GPtrArray *made, const GPtrArray *holes, const CheckList *list,
                          Arena *arena, GError **error)
{
    gboolean has_cause = FALSE;
    ARRAY_EACH (Suggestion, suggestion, made) {
        g_autoptr(GPtrArray) attempts = g_ptr_array_new();
        ARRAY_EACH (const NewHole, hole, holes) {
            gboolean names_other = FALSE;
            ARRAY_EACH (const Suggestion, other, made)
                names_other |= is_used_by(other, hole->attempt);
            if (!names_other || is_used_by(suggestion, hole->attempt))
                g_ptr_array_add(attempts, (gpointer)hole->attempt);
        }
        g_autoptr(GPtrArray) alone = g_ptr_array_new();
        g_ptr_array_add(alone, suggestion);
        g_auto(AttemptRuns) runs =
            attempt_runs_new(list->batcher, suggestion_add_all(list->target, alone, arena));
        if (!attempt_runs_try(&runs, attempts, error))
            return FALSE;
        ARRAY_EACH (const NewHole, hole, holes) {
            if (attempt_state(&runs, hole->attempt) == ATTEMPT_WORKED ||
                (hole->attempt->missing && is_used_by(suggestion, hole->attempt)))
                blame(suggestion, hole);
        }
        has_cause |= suggestion->opens != NULL;
    }
    if (!has_cause)
        blame_together(made, holes->pdata[0]);
    return TRUE;
}
