#include "harness/driver.h"

#include "base/text.h"

const char *const frontend_names[] = {"protocol", "headless", "terminal", NULL};

const char *const driver_names[] = {"claude-stream", "codex-app-server", NULL};

static const Driver *const drivers[] = {&driver_claude_stream, &driver_codex_app_server};

G_STATIC_ASSERT(G_N_ELEMENTS(drivers) + 1 == G_N_ELEMENTS(driver_names));

const Driver *driver_find(const char *name)
{
    return drivers[text_index(driver_names, name)];
}
