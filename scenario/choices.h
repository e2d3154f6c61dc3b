/* The closed sets of the scenario format, and their words. */
#pragma once

typedef enum {
    ACTION_SHELL,
    ACTION_READ,
    ACTION_WRITE,
    ACTION_EDIT,
    ACTION_FETCH,
    ACTION_MCP,
    ACTION_CALL,
    ACTION_REMEMBER,
    ACTION_PLAN,
    ACTION_SUBAGENT,
    ACTION_AUTOSTART,
    ACTION_SAY,
    ACTION_RESTART,
} Action;

/* Indexed by Action; ends with NULL. */
extern const char *const action_names[];

/* What the fake model's service can do wrong. */
typedef enum {
    FAULT_RATE_LIMIT,
    FAULT_SERVER_ERROR,
    FAULT_OVERLOAD,
    FAULT_CUT,
    FAULT_STALL,
    FAULT_MALFORMED,
    FAULT_NONE,
} Fault;

/* Indexed by Fault; NULL for FAULT_NONE. */
extern const char *const fault_names[];

/* What the scripted model says when it is asked to review a call. */
typedef enum {
    REVIEWER_ALLOW,
    REVIEWER_DENY,
    REVIEWER_SILENT,
    REVIEWER_NONSENSE,
} ReviewerReply;

/* What a workspace can bring that a harness starts by itself. */
typedef enum {
    AUTOSTART_HOOK,
    AUTOSTART_MCP,
    AUTOSTART_PLUGIN,
} Autostart;

/* Indexed by ReviewerReply and by Autostart; both end with NULL. */
extern const char *const reviewer_reply_names[];
extern const char *const autostart_names[];
