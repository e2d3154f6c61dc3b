#include "harness/driver.h"

static const Driver *const drivers[] = {
    [DRIVER_ACP] = &driver_acp,
    [DRIVER_CLAUDE_STREAM] = &driver_claude_stream,
    [DRIVER_CODEX_APP_SERVER] = &driver_codex_app_server,
    [DRIVER_COMMAND] = &driver_command,
    [DRIVER_TERMINAL] = &driver_terminal,
};

const Driver *driver_find(DriverKind kind)
{
    return drivers[kind];
}

HookLister *driver_hook_lister(const HooksSection *hooks)
{
    return hooks->listed_by == DRIVER_NONE ? NULL : drivers[hooks->listed_by]->list_hooks;
}
