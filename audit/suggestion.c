#include "audit/suggestion.h"

#include "base/array.h"
#include "harness/target_policy.h"

void suggestion_free(Suggestion *suggestion)
{
    candidate_free(suggestion->candidate);
    g_free(suggestion->opens);
    g_free(suggestion->route);
    g_free(suggestion);
}

const Target *suggestion_add_all(const Target *target, const GPtrArray *suggestions, Arena *arena)
{
    ARRAY_EACH (const Suggestion, suggestion, suggestions) {
        const Edit *edit = &suggestion->edit;
        target = target_with(target, edit->path, edit->added, edit->side, arena);
    }
    return target;
}
