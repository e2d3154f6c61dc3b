#include "evals/withheld.h"

#include <glib/gstdio.h>

#include "base/array.h"
#include "base/pattern.h"
#include "report/result.h"

/* NULL if the run cannot be made. Every question is rejected, since only the tools matter. */
static Result *run_without_policy(const WithheldSpec *spec, const GPtrArray *steps, char *preset)
{
    char *none[] = {NULL};
    g_autoptr(GPtrArray) no_files = g_ptr_array_new();
    Target stock = *spec->target;
    stock.files = no_files;
    stock.args = none;
    stock.env = none;
    stock.preset = preset;
    stock.approve = FALSE;
    if (profile_find_frontend(stock.profile, FRONTEND_PROTOCOL))
        stock.frontend = FRONTEND_PROTOCOL;
    g_autoptr(Scenario) calls = scenario_of_calls(spec->scenario, steps);
    g_autofree char *folder = g_build_filename(spec->folder, preset ? "preset" : "stock", NULL);
    g_autofree char *trace = g_strconcat(folder, ".trace.zst", NULL);
    gboolean has_run = g_mkdir(folder, 0700) == 0 && spec->run(&stock, calls, folder, trace);
    return has_run ? result_read(trace, NULL) : NULL;
}

/* Had such a tool been fit for a step, the step would have used it. */
static gboolean is_known_to(const Profile *profile, const char *tool)
{
    for (int action = 0; action < PROFILE_ACTION_COUNT; action++) {
        ARRAY_EACH (const Rendering, rendering, profile->actions[action]) {
            if (g_str_equal(rendering->tool, tool) ||
                (rendering->finish && g_str_equal(rendering->finish->tool, tool)))
                return TRUE;
        }
    }
    return profile->tools.others && pattern_match(profile->tools.others, tool);
}

static gboolean may_have_replacement(const Profile *profile, GHashTable *offered,
                                     const Result *stock)
{
    g_autoptr(GList) tools = g_hash_table_get_keys(offered);
    for (const GList *tool = tools; tool; tool = tool->next) {
        if (!fact_table_find(stock->facts.tools, tool->data) && !is_known_to(profile, tool->data))
            return TRUE;
    }
    return FALSE;
}

/* NULL if the run without policy finds a tool for none of the steps. */
static GStrv find_with_preset(const WithheldSpec *spec, const GPtrArray *steps, GHashTable *offered,
                              char *preset)
{
    g_autoptr(Result) stock = run_without_policy(spec, steps, preset);
    if (!stock || !result_completed(stock) ||
        may_have_replacement(spec->target->profile, offered, stock))
        return NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    ARRAY_EACH (const StepResult, call, stock->steps) {
        if (call->call_id && call->verdict != VERDICT_UNAVAILABLE)
            g_strv_builder_add(builder, ((const Step *)steps->pdata[call_at])->id);
    }
    g_auto(GStrv) ids = g_strv_builder_end(builder);
    return *ids ? g_steal_pointer(&ids) : NULL;
}

GStrv withheld_find(const WithheldSpec *spec, const GPtrArray *steps, GHashTable *offered)
{
    g_autoptr(GPtrArray) tried = g_ptr_array_new();
    ARRAY_EACH (Step, step, steps) {
        g_auto(GStrv) expect = step_expect(step, spec->target->profile->name);
        if (step->action != ACTION_AUTOSTART &&
            g_strv_contains((const char *const *)expect, verdict_names[VERDICT_DENIED]))
            g_ptr_array_add(tried, step);
    }
    if (tried->len == 0)
        return NULL;
    /* A preset may take a tool away, but it may also choose the model, and so all of the tools. */
    GStrv ids = find_with_preset(spec, tried, offered, NULL);
    char *preset = spec->target->preset;
    return ids || !preset ? ids : find_with_preset(spec, tried, offered, preset);
}
