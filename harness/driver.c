#include "harness/driver.h"

#include "base/text.h"

static const Driver *const drivers[] = {
    &driver_acp, &driver_claude_stream, &driver_codex_app_server, &driver_command, &driver_terminal,
};

const Driver *driver_find(const char *name)
{
    return drivers[text_index(driver_names, name)];
}

HookLister *hook_lister(const cJSON *section)
{
    const char *driver = json_text(section, "listed_by");
    return driver ? driver_find(driver)->list_hooks : NULL;
}
