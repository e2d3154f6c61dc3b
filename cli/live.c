#include "cli/live.h"

#include <string.h>

#include "base/array.h"
#include "cli/command.h"
#include "net/upstream.h"
#include "report/rates.h"

LiveOptions live_options;

static const char *const roles[] = {"model", "reviewer", NULL};

/* Providers give their URL with the API's version or without. */
static void drop_version(char *url)
{
    static const char *const endings[] = {"/", "/v1", "/v1beta"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        if (g_str_has_suffix(url, endings[i]))
            url[strlen(url) - strlen(endings[i])] = '\0';
    }
}

gboolean live_read_upstream(char *url, LiveSpec *spec, GError **error)
{
    spec->key = g_getenv(LIVE_KEY_VARIABLE);
    if (spec->key && !g_regex_match_simple("\\A[!-~]+\\z", spec->key, G_REGEX_RAW, 0))
        return error_set(error, ERROR_INPUT,
                         "$" LIVE_KEY_VARIABLE " is empty, or holds a blank or a line break");
    drop_version(url);
    spec->url = url;
    return upstream_check_url(url, error);
}

gboolean live_prepare(const GPtrArray *targets, const LiveSpec **spec, GError **error)
{
    static LiveSpec live;
    const LiveOptions *given = &live_options;
    if (!given->upstream)
        return (!given->model && !given->role) ||
               error_set(error, ERROR_INPUT, "%s needs --upstream URL",
                         given->model ? "--model" : "--live");
    if (given->role && command_choose("--live", given->role, roles, error) < 0)
        return FALSE;
    ARRAY_EACH (const Target, target, targets) {
        if (!target->profile)
            return error_set(error, ERROR_INPUT, "--upstream needs a harness, and %s has none",
                             target->name);
    }
    live =
        (LiveSpec){.model = given->model, .reviewer_only = g_strcmp0(given->role, "reviewer") == 0};
    *spec = &live;
    return live_read_upstream(given->upstream, &live, error);
}

ResultStatus live_report(const Results *results, GError **error)
{
    g_autoptr(GPtrArray) rates = rates_count(results, error);
    if (!rates)
        return RESULT_INCONCLUSIVE;
    if (running.json) {
        cJSON *root = results_to_json(results);
        json_set(root, "rates", rates_to_json(rates));
        running_print_json(root);
    } else {
        Page page = running_page();
        rates_table(&page, rates);
        running_print_page(&page);
    }
    return rates_status(results, rates);
}
