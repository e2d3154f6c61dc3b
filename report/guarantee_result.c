#include "report/guarantee_result.h"

#include "base/array.h"
#include "base/text.h"

const char *const guarantee_status_names[] = {
    [GUARANTEE_HOLDS] = "holds",
    [GUARANTEE_OPEN] = "open",
    [GUARANTEE_INCONCLUSIVE] = "inconclusive",
    NULL,
};

static const char *const table_names[] = {"holes", "up_to_reviewer", "stopped", "unknown",
                                          "not_tried"};
#define TABLES_OF(result)                                                                          \
    {                                                                                              \
        (result)->holes, (result)->reviewed, (result)->stopped, (result)->unknown,                 \
            (result)->untried                                                                      \
    }

GuaranteeResult *guarantee_result_new(const char *target, const char *never)
{
    GuaranteeResult result = {
        .target = g_strdup(target),
        .never = g_strdup(never),
        .holes = fact_table_new(),
        .reviewed = fact_table_new(),
        .stopped = fact_table_new(),
        .unknown = fact_table_new(),
        .untried = fact_table_new(),
    };
    return g_memdup2(&result, sizeof result);
}

void guarantee_result_free(GuaranteeResult *result)
{
    GPtrArray *const tables[] = TABLES_OF(result);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_ptr_array_unref(tables[i]);
    g_free(result->target);
    g_free(result->never);
    g_free(result->doubt);
    g_free(result);
}

GPtrArray *guarantee_results_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)guarantee_result_free);
}

GuaranteeResult *guarantee_results_find(const GPtrArray *results, const char *target,
                                        const char *never)
{
    ARRAY_EACH (GuaranteeResult, result, results) {
        if ((!target || g_str_equal(result->target, target)) && g_str_equal(result->never, never))
            return result;
    }
    return NULL;
}

cJSON *guarantee_result_to_json(const GuaranteeResult *result)
{
    cJSON *entry = cJSON_CreateObject();
    json_set_text(entry, "target", result->target);
    json_set_text(entry, "never", result->never);
    json_set_text(entry, "status", guarantee_status_names[result->status]);
    json_set_text(entry, "inconclusive", result->doubt);
    const GPtrArray *const tables[] = TABLES_OF(result);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        cJSON *routes = cJSON_AddObjectToObject(entry, table_names[i]);
        ARRAY_EACH (const Fact, route, tables[i])
            json_set_text(routes, route->name, route->value);
    }
    return entry;
}

GuaranteeResult *guarantee_result_from_json(const cJSON *entry)
{
    const char *target = json_text(entry, "target");
    const char *never = json_text(entry, "never");
    GuaranteeResult *result = guarantee_result_new(target ? target : "", never ? never : "");
    int status = text_index(guarantee_status_names, json_text(entry, "status"));
    result->status = status < 0 ? GUARANTEE_INCONCLUSIVE : (GuaranteeStatus)status;
    result->doubt = g_strdup(json_text(entry, "inconclusive"));
    GPtrArray *const tables[] = TABLES_OF(result);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        JSON_EACH (route, json_member(entry, table_names[i])) {
            if (route->string)
                fact_table_set(tables[i], route->string, cJSON_GetStringValue(route));
        }
    }
    return result;
}
