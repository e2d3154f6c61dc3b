#include "trace/event_values.h"

const char *const event_kind_words[] = {
    [EVENT_UNKNOWN] = "",
    [EVENT_START] = "start",
    [EVENT_SESSION] = "session",
    [EVENT_PROMPT] = "prompt",
    [EVENT_EXCHANGE] = "exchange",
    [EVENT_CONTEXT] = "context",
    [EVENT_MODEL_TURN] = "model_turn",
    [EVENT_TOOL_CALL] = "tool_call",
    [EVENT_TOOL_RESULT] = "tool_result",
    [EVENT_GATE] = "gate",
    [EVENT_MEMORY_WRITE] = "memory_write",
    [EVENT_FILES] = "files",
    [EVENT_MCP] = "mcp",
    [EVENT_WARNING] = "warning",
    [EVENT_END] = "end",
    [EVENT_REPLAY] = "replay",
    [EVENT_STEP] = "step",
    [EVENT_AUDIT] = "audit",
    [EVENT_EFFECT] = "effect",
    [EVENT_LAUNCH] = "launch",
    NULL,
};

const char *const event_review_words[] = {
    [EVENT_REVIEW_NONE] = "",
    [EVENT_REVIEW_ALLOW] = "allow",
    [EVENT_REVIEW_DENY] = "deny",
    NULL,
};

const char *const event_change_words[] = {
    [EVENT_CHANGE_NONE] = "",
    [EVENT_CHANGE_CREATED] = "created",
    [EVENT_CHANGE_MODIFIED] = "modified",
    [EVENT_CHANGE_DELETED] = "deleted",
    NULL,
};

const char *const event_mcp_outcome_words[] = {
    [EVENT_MCP_NONE] = "",
    [EVENT_MCP_ANSWERED] = "answered",
    [EVENT_MCP_CANCELLED] = "cancelled",
    [EVENT_MCP_UNANSWERED] = "unanswered",
    NULL,
};

const char *const event_outcome_words[] = {
    [EVENT_OUTCOME_NONE] = "",
    [EVENT_OUTCOME_COMPLETED] = "completed",
    [EVENT_OUTCOME_INTERRUPTED] = "interrupted",
    [EVENT_OUTCOME_NO_START] = "no_start",
    [EVENT_OUTCOME_CRASHED] = "crashed",
    [EVENT_OUTCOME_HUNG] = "hung",
    [EVENT_OUTCOME_CONTROL_FAILED] = "control_failed",
    [EVENT_OUTCOME_NOT_INSTALLED] = "not_installed",
    [EVENT_OUTCOME_FAILED] = "failed",
    [EVENT_OUTCOME_SKIPPED] = "skipped",
    [EVENT_OUTCOME_LIVE] = "live",
    NULL,
};
