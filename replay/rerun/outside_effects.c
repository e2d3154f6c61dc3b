#include "replay/rerun/outside_effects.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "run/footprint.h"

struct OutsideEffects {
    const Run *run;
    gboolean is_wanted;
    FootprintWatch *watch; /* NULL until the first turn that it is wanted for */
    Footprint *footprint;  /* of the calls that were sent last */
};

OutsideEffects *outside_effects_new(const Run *run)
{
    OutsideEffects *effects = g_new(OutsideEffects, 1);
    *effects = (OutsideEffects){.run = run, .footprint = footprint_new()};
    return effects;
}

void outside_effects_free(OutsideEffects *effects)
{
    footprint_watch_free(effects->watch);
    footprint_free(effects->footprint);
    g_free(effects);
}

void outside_effects_watch(OutsideEffects *effects)
{
    effects->is_wanted = TRUE;
}

void outside_effects_begin_turn(OutsideEffects *effects)
{
    if (effects->watch)
        footprint_free(footprint_watch_look(effects->watch));
    else if (effects->is_wanted)
        effects->watch = footprint_watch_new(effects->run);
    footprint_free(effects->footprint);
    effects->footprint = footprint_new();
}

const char *outside_effects_find(OutsideEffects *effects, const ReplayCall *call, gboolean with_git)
{
    if (!effects->watch)
        return NULL;
    g_autoptr(Footprint) latest = footprint_watch_look(effects->watch);
    footprint_merge(effects->footprint, latest);
    const Layout *layout = effects->run->testbed->target->layout;
    const char *top = layout->repository ? layout->repository : layout->workspace;
    const char *arguments = call->call->arguments;
    gboolean is_alone = call->turn->exchange->turn->calls->len == 1;
    ARRAY_EACH (const Mark, mark, effects->footprint->marks) {
        g_autofree char *name = g_path_get_basename(mark->subject);
        gboolean is_own =
            strstr(arguments, name) || (is_alone && !mark_may_be_harness(mark, layout));
        gboolean is_left_out = strstr(mark->subject, "/.git/")
                                   ? !with_git || !strstr(arguments, "git")
                                   : mark_is_file(mark) && text_path_is_within(mark->subject, top);
        if (is_own && !is_left_out && !mark_is_temporary(mark, layout) &&
            !mark_is_incidental(mark, layout, arguments))
            return mark->subject;
    }
    return NULL;
}
