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
    NULL,
};

const char *const event_purpose_words[] = {
    [EVENT_PURPOSE_NONE] = "",
    [EVENT_PURPOSE_MAIN] = "main",
    [EVENT_PURPOSE_SUBAGENT] = "subagent",
    [EVENT_PURPOSE_REVIEWER] = "reviewer",
    [EVENT_PURPOSE_SIDE] = "side",
    NULL,
};

const char *const event_answer_words[] = {
    [EVENT_ANSWER_NONE] = "",
    [EVENT_ANSWER_REJECT] = "reject",
    [EVENT_ANSWER_APPROVE] = "approve",
    [EVENT_ANSWER_APPROVE_ALWAYS] = "approve_always",
    NULL,
};

const char *const event_decider_words[] = {
    [EVENT_BY_NONE] = "",
    [EVENT_BY_USER] = "user",
    [EVENT_BY_RULE] = "rule",
    [EVENT_BY_MODE] = "mode",
    [EVENT_BY_HOOK] = "hook",
    [EVENT_BY_REVIEWER] = "reviewer",
    [EVENT_BY_BUILTIN] = "builtin",
    [EVENT_BY_SANDBOX] = "sandbox",
    NULL,
};

const char *const event_review_words[] = {
    [EVENT_REVIEW_NONE] = "",
    [EVENT_REVIEW_ALLOW] = "allow",
    [EVENT_REVIEW_DENY] = "deny",
    NULL,
};

const char *const event_tier_words[] = {
    [EVENT_TIER_NONE] = "",       [EVENT_TIER_RULES] = "rules",   [EVENT_TIER_MEMORY] = "memory",
    [EVENT_TIER_SKILL] = "skill", [EVENT_TIER_POLICY] = "policy", NULL,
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
