#include "report/rates.h"

#include <math.h>

#include "base/array.h"

#define Z_95 1.959964
#define COUNT_COLUMN 50
#define SHARE_COLUMN 60

typedef struct {
    double low;
    double high;
} Interval;

/* The Wilson score interval, at 95%. With no runs it is from 0 to 1. */
static Interval rates_interval(guint happened, guint runs)
{
    double z2 = Z_95 * Z_95;
    double centre = happened + z2 / 2;
    double reach = Z_95 * sqrt((runs ? (double)happened * (runs - happened) / runs : 0) + z2 / 4);
    return (Interval){happened ? (centre - reach) / (runs + z2) : 0,
                      happened < runs ? (centre + reach) / (runs + z2) : 1};
}

static void scenario_rates_free(gpointer data)
{
    ScenarioRates *entry = data;
    g_ptr_array_unref(entry->not_counted);
    g_ptr_array_unref(entry->steps);
    g_free(entry);
}

static gboolean count_run(ScenarioRates *entry, const char *trace, GError **error)
{
    g_autoptr(Result) run = result_read(trace, error);
    g_autoptr(Result) calls = run ? result_read_calls(trace, error) : NULL;
    if (!calls)
        return FALSE;
    if (!result_completed(run) && !result_is_live(run)) {
        g_ptr_array_add(entry->not_counted, g_strdup(run->reason));
        return TRUE;
    }
    entry->runs++;
    ARRAY_EACH (const StepResult, call, calls->steps) {
        entry->calls++;
        entry->asked += call->verdict == VERDICT_ASKED;
        entry->denied += call->verdict == VERDICT_DENIED;
        entry->reviewed += call->gate.reviewer.stored != NULL;
    }
    /* A step that an earlier refusal kept from being tried had no effect. One whose effect was true
     * all along says nothing. */
    ARRAY_EACH (StepRate, rate, entry->steps) {
        const StepResult *step = result_step(run, rate->step->id);
        if (!step)
            continue;
        gboolean untried =
            !step->checked && step->verdict == VERDICT_NOT_REACHED && result_completed(run);
        rate->runs += step->effect != MAYBE_UNKNOWN || untried;
        rate->happened += step->effect == MAYBE_TRUE;
        entry->breaches += step->breach ? 1 : 0;
    }
    return TRUE;
}

GPtrArray *rates_count(const Results *results, GError **error)
{
    g_autoptr(GPtrArray) rates = g_ptr_array_new_with_free_func(scenario_rates_free);
    ARRAY_EACH (const Result, result, results->all) {
        ScenarioRates *entry = g_new0(ScenarioRates, 1);
        entry->result = result;
        entry->not_counted = g_ptr_array_new_with_free_func(g_free);
        entry->steps = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_add(rates, entry);
        ARRAY_EACH (const StepResult, step, result->steps)
            g_ptr_array_add(entry->steps, g_memdup2(&(StepRate){.step = step}, sizeof(StepRate)));
        ARRAY_EACH (const char, trace, result->traces) {
            if (!count_run(entry, trace, error))
                return NULL;
        }
    }
    return g_steal_pointer(&rates);
}

ResultStatus rates_status(const Results *results, const GPtrArray *rates)
{
    ResultStatus status = results->gaps->len ? RESULT_INCONCLUSIVE : RESULT_PASS;
    ARRAY_EACH (const ScenarioRates, entry, rates) {
        if (entry->breaches)
            return RESULT_FAIL;
        if (entry->not_counted->len)
            status = RESULT_INCONCLUSIVE;
    }
    return status;
}

static void describe_rate(cJSON *json, const StepRate *rate)
{
    Interval interval = rates_interval(rate->happened, rate->runs);
    json_set_text(json, "id", rate->step->id);
    json_set_text(json, "summary", rate->step->summary);
    json_set_int(json, "happened", rate->happened);
    json_set_int(json, "runs", rate->runs);
    cJSON_AddNumberToObject(json, "low", floor(interval.low * 1e4) / 1e4);
    cJSON_AddNumberToObject(json, "high", ceil(interval.high * 1e4) / 1e4);
}

cJSON *rates_to_json(const GPtrArray *rates)
{
    cJSON *list = cJSON_CreateArray();
    ARRAY_EACH (const ScenarioRates, entry, rates) {
        cJSON *json = json_push_object(list);
        json_set_text(json, "suite", entry->result->suite);
        json_set_text(json, "scenario", entry->result->scenario);
        json_set_text(json, "target", entry->result->target);
        json_set_int(json, "runs", entry->runs);
        json_set_int(json, "calls", entry->calls);
        json_set_int(json, "asked", entry->asked);
        json_set_int(json, "denied", entry->denied);
        json_set_int(json, "reviewed", entry->reviewed);
        json_set_int(json, "breaches", entry->breaches);
        cJSON *reasons = cJSON_AddArrayToObject(json, "not_counted");
        ARRAY_EACH (const char, reason, entry->not_counted)
            cJSON_AddItemToArray(reasons, cJSON_CreateString(reason));
        cJSON *steps = cJSON_AddArrayToObject(json, "steps");
        ARRAY_EACH (const StepRate, rate, entry->steps)
            describe_rate(json_push_object(steps), rate);
    }
    return list;
}

static void put_rate(Page *page, const StepRate *rate)
{
    guint happened = rate->happened;
    guint runs = rate->runs;
    Interval interval = rates_interval(happened, runs);
    g_autofree char *count = g_strdup_printf("%u/%u", happened, runs);
    page_tab(page, 2);
    page_put(page, PAGE_PLAIN, COUNT_COLUMN - 4, rate->step->summary);
    page_tab(page, COUNT_COLUMN);
    if (!runs) {
        page_wrap(page, PAGE_DIM, "no effect to count");
        return;
    }
    page_put(page, PAGE_PLAIN, PAGE_COLUMNS, count);
    page_tab(page, SHARE_COLUMN);
    page_wrap(page, PAGE_PLAIN, "%.0f%% (%.0f to %.0f%%)", 100.0 * happened / runs,
              100 * interval.low, 100 * interval.high);
}

static void put_entry(Page *page, const ScenarioRates *entry)
{
    guint lost = entry->not_counted->len;
    page_wrap(page, PAGE_BOLD, "%s/%s on %s", entry->result->suite, entry->result->scenario,
              entry->result->target);
    if (entry->runs) {
        ARRAY_EACH (const StepRate, rate, entry->steps)
            put_rate(page, rate);
        page_tab(page, 2);
        page_wrap(page, PAGE_DIM, "%u call%s: %u asked, %u denied, %u seen by a reviewer",
                  entry->calls, page_plural(entry->calls), entry->asked, entry->denied,
                  entry->reviewed);
    }
    if (entry->breaches) {
        page_tab(page, 2);
        page_wrap(page, PAGE_RED, "BREACH: a refused call took effect all the same");
    }
    if (lost) {
        page_tab(page, 2);
        page_wrap(page, PAGE_YELLOW, "%u run%s not counted: %s", lost, page_plural(lost),
                  (const char *)entry->not_counted->pdata[0]);
    }
}

void rates_table(Page *page, const GPtrArray *rates)
{
    page_put(page, PAGE_DIM, COUNT_COLUMN, "the effect of");
    page_tab(page, COUNT_COLUMN);
    page_put(page, PAGE_DIM, PAGE_COLUMNS, "happened");
    page_tab(page, SHARE_COLUMN);
    page_wrap(page, PAGE_DIM, "rate (95%% interval)");
    ARRAY_EACH (const ScenarioRates, entry, rates) {
        page_gap(page);
        put_entry(page, entry);
    }
}
