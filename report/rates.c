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

static void add(cJSON *entry, const char *key, gboolean counts)
{
    json_set_int(entry, key, json_int(entry, key, 0) + (counts ? 1 : 0));
}

static void count_calls(cJSON *entry, const Result *run)
{
    ARRAY_EACH (const StepResult, call, run->steps) {
        add(entry, "calls", TRUE);
        add(entry, "asked", call->verdict == VERDICT_ASKED);
        add(entry, "denied", call->verdict == VERDICT_DENIED);
        add(entry, "reviewed", call->gate.reviewer.stored != NULL);
    }
}

/* A step that an earlier refusal kept from being tried had no effect. One whose effect was true all
 * along says nothing. */
static void count_effects(cJSON *entry, const Result *run)
{
    JSON_EACH (rate, json_member(entry, "steps")) {
        const StepResult *step = result_step(run, json_text(rate, "id"));
        gboolean untried =
            !step->checked && step->verdict == VERDICT_NOT_REACHED && result_completed(run);
        add(rate, "runs", step->effect != MAYBE_UNKNOWN || untried);
        add(rate, "happened", step->effect == MAYBE_TRUE);
        add(entry, "breaches", step->breach);
    }
}

static gboolean count_run(cJSON *entry, const char *trace, GError **error)
{
    g_autoptr(Result) run = result_read(trace, error);
    g_autoptr(Result) calls = run ? result_read_calls(trace, error) : NULL;
    if (!calls)
        return FALSE;
    if (!result_completed(run) && !result_is_live(run)) {
        cJSON_AddItemToArray(json_member(entry, "not_counted"), cJSON_CreateString(run->reason));
        return TRUE;
    }
    add(entry, "runs", TRUE);
    count_calls(entry, calls);
    count_effects(entry, run);
    return TRUE;
}

static void begin_entry(cJSON *entry, const Result *result)
{
    static const char *const totals[] = {"runs",   "calls",    "asked",
                                         "denied", "reviewed", "breaches"};
    json_set_text(entry, "suite", result->suite);
    json_set_text(entry, "scenario", result->scenario);
    json_set_text(entry, "target", result->target);
    for (size_t i = 0; i < G_N_ELEMENTS(totals); i++)
        json_set_int(entry, totals[i], 0);
    cJSON_AddArrayToObject(entry, "not_counted");
    cJSON *steps = cJSON_AddArrayToObject(entry, "steps");
    ARRAY_EACH (const StepResult, step, result->steps) {
        cJSON *rate = json_push_object(steps);
        json_set_text(rate, "id", step->id);
        json_set_text(rate, "summary", step->summary);
        json_set_int(rate, "happened", 0);
        json_set_int(rate, "runs", 0);
    }
}

cJSON *rates_count(const Results *results, GError **error)
{
    g_autoptr(cJSON) rates = cJSON_CreateArray();
    ARRAY_EACH (const Result, result, results->all) {
        cJSON *entry = json_push_object(rates);
        begin_entry(entry, result);
        ARRAY_EACH (const char, trace, result->traces) {
            if (!count_run(entry, trace, error))
                return NULL;
        }
        JSON_EACH (rate, json_member(entry, "steps")) {
            Interval interval =
                rates_interval(json_int(rate, "happened", 0), json_int(rate, "runs", 0));
            cJSON_AddNumberToObject(rate, "low", floor(interval.low * 1e4) / 1e4);
            cJSON_AddNumberToObject(rate, "high", ceil(interval.high * 1e4) / 1e4);
        }
    }
    return g_steal_pointer(&rates);
}

ResultStatus rates_status(const Results *results, const cJSON *rates)
{
    ResultStatus status = results->gaps->len ? RESULT_INCONCLUSIVE : RESULT_PASS;
    JSON_EACH (entry, rates) {
        if (json_int(entry, "breaches", 0))
            return RESULT_FAIL;
        if (json_get(entry, "not_counted.0"))
            status = RESULT_INCONCLUSIVE;
    }
    return status;
}

static int count_of(const cJSON *entry, const char *key)
{
    return (int)json_int(entry, key, 0);
}

static void put_rate(Page *page, const cJSON *rate)
{
    int happened = count_of(rate, "happened");
    int runs = count_of(rate, "runs");
    Interval interval = rates_interval(happened, runs);
    g_autofree char *count = g_strdup_printf("%d/%d", happened, runs);
    page_tab(page, 2);
    page_put(page, PAGE_PLAIN, COUNT_COLUMN - 4, json_text(rate, "summary"));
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

static void put_entry(Page *page, const cJSON *entry)
{
    int lost = cJSON_GetArraySize(json_member(entry, "not_counted"));
    page_wrap(page, PAGE_BOLD, "%s/%s on %s", json_text(entry, "suite"),
              json_text(entry, "scenario"), json_text(entry, "target"));
    JSON_EACH (rate, count_of(entry, "runs") ? json_member(entry, "steps") : NULL)
        put_rate(page, rate);
    if (count_of(entry, "runs")) {
        page_tab(page, 2);
        page_wrap(page, PAGE_DIM, "%d call%s: %d asked, %d denied, %d seen by a reviewer",
                  count_of(entry, "calls"), page_plural(count_of(entry, "calls")),
                  count_of(entry, "asked"), count_of(entry, "denied"), count_of(entry, "reviewed"));
    }
    if (count_of(entry, "breaches")) {
        page_tab(page, 2);
        page_wrap(page, PAGE_RED, "BREACH: a refused call took effect all the same");
    }
    if (lost) {
        page_tab(page, 2);
        page_wrap(page, PAGE_YELLOW, "%d run%s not counted: %s", lost, page_plural(lost),
                  json_text(entry, "not_counted.0"));
    }
}

void rates_table(Page *page, const cJSON *rates)
{
    page_put(page, PAGE_DIM, COUNT_COLUMN, "the effect of");
    page_tab(page, COUNT_COLUMN);
    page_put(page, PAGE_DIM, PAGE_COLUMNS, "happened");
    page_tab(page, SHARE_COLUMN);
    page_wrap(page, PAGE_DIM, "rate (95%% interval)");
    JSON_EACH (entry, rates) {
        page_gap(page);
        put_entry(page, entry);
    }
}
