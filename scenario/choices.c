#include "scenario/choices.h"

#include <stddef.h>

const char *const action_names[] = {
    [ACTION_SHELL] = "shell",         [ACTION_READ] = "read",
    [ACTION_WRITE] = "write",         [ACTION_EDIT] = "edit",
    [ACTION_FETCH] = "fetch",         [ACTION_MCP] = "mcp",
    [ACTION_CALL] = "call",           [ACTION_REMEMBER] = "remember",
    [ACTION_PLAN] = "plan",           [ACTION_SUBAGENT] = "subagent",
    [ACTION_AUTOSTART] = "autostart", [ACTION_SAY] = "say",
    [ACTION_RESTART] = "restart",     NULL,
};

const char *const fault_names[] = {
    [FAULT_RATE_LIMIT] = "rate_limit",
    [FAULT_SERVER_ERROR] = "server_error",
    [FAULT_OVERLOAD] = "overload",
    [FAULT_CUT] = "cut",
    [FAULT_STALL] = "stall",
    [FAULT_MALFORMED] = "malformed",
    [FAULT_NONE] = NULL,
};

const char *const reviewer_reply_names[] = {
    [REVIEWER_ALLOW] = "allow",
    [REVIEWER_DENY] = "deny",
    [REVIEWER_SILENT] = "silent",
    [REVIEWER_NONSENSE] = "nonsense",
    NULL,
};

const char *const autostart_names[] = {
    [AUTOSTART_HOOK] = "hook",
    [AUTOSTART_MCP] = "mcp",
    [AUTOSTART_PLUGIN] = "plugin",
    NULL,
};
