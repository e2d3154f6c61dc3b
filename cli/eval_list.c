#include "cli/eval_list.h"

#include <string.h>

#include "base/array.h"
#include "cli/running.h"

#define ABOUT_COLUMN 32

static cJSON *describe(const GPtrArray *scenarios)
{
    cJSON *root = cJSON_CreateObject();
    json_set_int(root, "format", 1);
    cJSON *list = cJSON_AddArrayToObject(root, "scenarios");
    ARRAY_EACH (const Scenario, scenario, scenarios) {
        cJSON *entry = json_push_object(list);
        json_set_text(entry, "suite", scenario->suite);
        json_set_text(entry, "name", scenario->name);
        json_set_text(entry, "about", scenario->about);
        json_set_strv(entry, "tags", (const char *const *)scenario->tags);
    }
    return root;
}

void eval_list_print(const GPtrArray *scenarios)
{
    if (running.json) {
        running_print_json(describe(scenarios));
        return;
    }
    Page page = running_page();
    const char *suite = "";
    ARRAY_EACH (const Scenario, scenario, scenarios) {
        if (strcmp(scenario->suite, suite) != 0) {
            suite = scenario->suite;
            page_gap(&page);
            page_wrap(&page, PAGE_BOLD, "%s", suite);
        }
        page_tab(&page, 2);
        page_put(&page, PAGE_PLAIN, PAGE_COLUMNS, scenario->name);
        if (page.column >= ABOUT_COLUMN)
            page_end_line(&page);
        page_tab(&page, ABOUT_COLUMN);
        page_wrap(&page, PAGE_DIM, "%s", scenario->about ? scenario->about : "");
    }
    page_gap(&page);
    page_wrap(&page, PAGE_PLAIN, "%u scenario%s. To read one, run gatepost scenario NAME.",
              scenarios->len, page_plural(scenarios->len));
    running_print_page(&page);
}
