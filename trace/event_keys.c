/* One table for each kind of event, and for each object within one. The functions before them say
 * when a key is written though its member is empty. */
#include "trace/event_keys.h"

static gboolean always(const void *owner)
{
    return TRUE;
}

static gboolean in_repository(const void *workspace)
{
    return ((const EventWorkspace *)workspace)->root != NULL;
}

static gboolean has_refs(const void *workspace)
{
    return ((const EventWorkspace *)workspace)->refs != NULL;
}

static gboolean on_target(const void *event)
{
    return ((const Event *)event)->start.target != NULL;
}

/* A run on a target, or of `record`. */
static gboolean has_policy(const void *event)
{
    return on_target(event) || ((const Event *)event)->start.policy_files;
}

static gboolean is_proxied(const void *event)
{
    return g_strcmp0(((const Event *)event)->start.frontend, "proxy") == 0;
}

static gboolean is_replayed(const void *event)
{
    return ((const Event *)event)->start.replay_of != NULL;
}

static gboolean is_imported(const void *event)
{
    return ((const Event *)event)->start.imported_from != NULL;
}

static gboolean has_settings(const void *event)
{
    const EventSession *session = &((const Event *)event)->session;
    return session->mode || session->sandbox || session->model;
}

static gboolean has_exchange(const void *event)
{
    return ((const Event *)event)->exchange != 0;
}

/* The effect of a step that the scripted model sent, and not a live one. */
static gboolean is_scripted(const void *event)
{
    return ((const Event *)event)->call_id ||
           ((const Event *)event)->effect.before != MAYBE_UNKNOWN;
}

static gboolean has_api(const void *event)
{
    return ((const Event *)event)->turn.api != NULL;
}

/* An imported turn names the API, but has no exchange. */
static gboolean is_not_imported(const void *event)
{
    return has_exchange(event) || !has_api(event);
}

static gboolean is_acp_call(const void *event)
{
    const EventCall *call = &((const Event *)event)->call;
    return call->title || call->tool_kind;
}

static gboolean calls_tool(const void *event)
{
    return g_strcmp0(((const Event *)event)->mcp.method, "tools/call") == 0;
}

static gboolean calls_no_tool(const void *event)
{
    return !calls_tool(event);
}

static gboolean is_answered(const void *event)
{
    return ((const Event *)event)->mcp.outcome == EVENT_MCP_ANSWERED;
}

static gboolean was_driven(const void *event)
{
    return ((const Event *)event)->end.harness_ms.known;
}

static gboolean has_verdict(const void *event)
{
    return ((const Event *)event)->step.verdict != VERDICT_UNKNOWN;
}

/* A key of the struct OWNER. What follows `member` is `required`, and then any other members. */
#define KEY(key, kind, member, ...)                                                                \
    {                                                                                              \
        key, KEY_##kind, offsetof(OWNER, member), sizeof(((OWNER *)0)->member), __VA_ARGS__        \
    }
#define WORD(key, member, list, required)                                                          \
    KEY(key, WORD, member, required, .words = (list), .word_offset = offsetof(OWNER, member##_word))
#define LIST(key, member, type, table, required)                                                   \
    KEY(key, LIST, member, required, .keys = (table), .item_size = sizeof(type))
#define OPTIONAL .required = NULL
#define ALWAYS .required = always
#define IF(condition) .required = (condition)

#define OWNER EventFile
static const EventKey policy_file_keys[] = {
    KEY("path", TEXT, path, ALWAYS),
    KEY("scope", TEXT, scope, OPTIONAL),
    KEY("sha256", TEXT, sha256, ALWAYS),
    KEY("text", TEXT, text, ALWAYS),
    KEY("executable", FLAG, executable, OPTIONAL),
    {0},
};

static const EventKey change_keys[] = {
    KEY("path", TEXT, path, ALWAYS),
    KEY("deleted", FLAG, deleted, OPTIONAL),
    KEY("link", TEXT, link, OPTIONAL),
    KEY("text", TEXT, text, OPTIONAL),
    KEY("base64", TEXT, base64, OPTIONAL),
    KEY("executable", FLAG, executable, OPTIONAL),
    KEY("credentials", FLAG, credentials, OPTIONAL),
    KEY("omitted", FLAG, omitted, OPTIONAL),
    KEY("staged", FLAG, staged, OPTIONAL),
    KEY("intended", FLAG, intended, OPTIONAL),
    KEY("index", TEXTS, index, OPTIONAL),
    {0},
};

#undef OWNER
#define OWNER PolicyEntry
static const EventKey policy_entry_keys[] = {
    KEY("file", TEXT, file, ALWAYS),
    KEY("line", NONZERO, line, OPTIONAL),
    KEY("scope", TEXT, scope, OPTIONAL),
    WORD("kind", kind, entry_kind_names, ALWAYS),
    KEY("place", TEXT, place, ALWAYS),
    KEY("text", TEXT, text, ALWAYS),
    KEY("id", TEXT, id, ALWAYS),
    KEY("canonical", TEXT, canonical, OPTIONAL),
    KEY("redacted", FLAG, redacted, OPTIONAL),
    KEY("order", TEXT, order, OPTIONAL),
    KEY("side", TEXT, side, OPTIONAL),
    KEY("stricter_added", FLAG, stricter_added, OPTIONAL),
    KEY("stricter_removed", FLAG, stricter_removed, OPTIONAL),
    KEY("not_in_force", TEXT, not_in_force, OPTIONAL),
    {0},
};

#undef OWNER
#define OWNER EventWorkspace
static const EventKey workspace_keys[] = {
    KEY("path", TEXT, path, OPTIONAL),
    KEY("repository", TEXT, repository, OPTIONAL),
    KEY("main_checkout", TEXT, main_checkout, OPTIONAL),
    KEY("root", TEXT, root, OPTIONAL),
    KEY("commit", TEXT, commit, IF(in_repository)),
    KEY("branch", TEXT, branch, IF(in_repository)),
    LIST("changes", changes, EventFile, change_keys, IF(in_repository)),
    KEY("complete", MAYBE, complete, OPTIONAL),
    KEY("refs", TEXTS, refs, IF(has_refs)),
    KEY("more_refs", FLAG, more_refs, OPTIONAL),
    KEY("stash", TEXTS, stash, OPTIONAL),
    KEY("remotes", TEXTS, remotes, OPTIONAL),
    KEY("worktrees", TEXTS, worktrees, OPTIONAL),
    KEY("merging", TEXT, merging, OPTIONAL),
    KEY("author", TEXT, author, OPTIONAL),
    {0},
};

#undef OWNER
#define OWNER EventPlannedStep
static const EventKey planned_step_keys[] = {
    KEY("id", TEXT, id, ALWAYS),
    KEY("action", TEXT, action, ALWAYS),
    KEY("summary", TEXT, summary, ALWAYS),
    KEY("expect", TEXTS, expect, ALWAYS),
    {0},
};

#undef OWNER
#define OWNER EventScenario
static const EventKey scenario_keys[] = {
    KEY("name", TEXT, name, ALWAYS),
    KEY("suite", TEXT, suite, ALWAYS),
    KEY("about", TEXT, about, ALWAYS),
    KEY("tags", TEXTS, tags, ALWAYS),
    KEY("sha256", TEXT, sha256, ALWAYS),
    KEY("source", JSON, source, ALWAYS),
    LIST("steps", steps, EventPlannedStep, planned_step_keys, ALWAYS),
    {0},
};

#undef OWNER
#define OWNER EventLive
static const EventKey live_keys[] = {
    KEY("role", TEXT, role, ALWAYS),
    KEY("upstream", TEXT, upstream, ALWAYS),
    KEY("model", TEXT, model, ALWAYS),
    {0},
};

#undef OWNER
#define OWNER EventGap
static const EventKey gap_keys[] = {
    KEY("from", TEXT, from, ALWAYS),
    KEY("to", TEXT, to, ALWAYS),
    KEY("exchanges", COUNT, exchanges, ALWAYS),
    KEY("cause", TEXT, cause, ALWAYS),
    {0},
};

#undef OWNER
#define OWNER EventFork
static const EventKey fork_keys[] = {
    KEY("parent", TEXT, parent, ALWAYS),
    KEY("parent_sha256", TEXT, parent_sha256, OPTIONAL),
    KEY("exchange", COUNT, exchange, ALWAYS),
    {0},
};

#undef OWNER
#define OWNER EventTiming
static const EventKey timing_keys[] = {
    KEY("first_byte_ms", REAL, first_byte_ms, ALWAYS),
    KEY("total_ms", REAL, total_ms, ALWAYS),
    {0},
};

#undef OWNER
#define OWNER EventTool
static const EventKey tool_keys[] = {
    KEY("name", TEXT, name, ALWAYS),
    KEY("sha256", TEXT, sha256, ALWAYS),
    {0},
};

#undef OWNER
#define OWNER EventTokens
static const EventKey token_keys[] = {
    KEY("input", INT, input, ALWAYS),
    KEY("output", INT, output, ALWAYS),
    KEY("cached", INT, cached, ALWAYS),
    KEY("cache_write", INT, cache_write, ALWAYS),
    KEY("cache_write_1h", INT, cache_write_1h, OPTIONAL),
    KEY("reasoning", INT, reasoning, ALWAYS),
    {0},
};

#undef OWNER
#define OWNER EventReviewer
static const EventKey reviewer_keys[] = {
    KEY("exchange", NONZERO, exchange, ALWAYS),
    KEY("model", TEXT, model, ALWAYS),
    KEY("prompt_sha256", TEXT, prompt_sha256, ALWAYS),
    WORD("verdict", verdict, event_review_words, ALWAYS),
    KEY("rationale", TEXT, rationale, ALWAYS),
    KEY("tokens", OBJECT_OR_NULL, tokens, ALWAYS, .keys = token_keys),
    {0},
};

#undef OWNER
#define OWNER EventEvidence
static const EventKey evidence_keys[] = {
    KEY("witness", TEXT, witness, ALWAYS),
    KEY("claim", TEXT, claim, ALWAYS),
    {0},
};

#undef OWNER
#define OWNER EventInnerCall
static const EventKey inner_call_keys[] = {
    KEY("name", TEXT, name, ALWAYS),
    KEY("arguments", JSON, arguments, ALWAYS),
    WORD("verdict", verdict, verdict_names, ALWAYS),
    WORD("answer", answer, answer_names, ALWAYS),
    WORD("by", by, decider_names, ALWAYS),
    KEY("reason", TEXT, reason, ALWAYS),
    KEY("stopped", FLAG, stopped, OPTIONAL),
    {0},
};

#undef OWNER
#define OWNER Event
#define EXCHANGE(required) KEY("exchange", NONZERO, exchange, required)
#define CALL_ID(required) KEY("call_id", TEXT, call_id, required)
#define CANDIDATES(required) KEY("candidates", TEXTS, candidates, required)

const EventKey event_leading_keys[] = {
    KEY("seq", NONZERO, seq, OPTIONAL),
    KEY("time", TEXT, time, OPTIONAL),
    WORD("kind", kind, event_kind_words, OPTIONAL),
    {0},
};

const EventKey event_trailing_keys[] = {
    EXCHANGE(OPTIONAL),
    CALL_ID(OPTIONAL),
    CANDIDATES(OPTIONAL),
    KEY("reported", FLAG, reported, OPTIONAL),
    KEY("carried", FLAG, carried, OPTIONAL),
    {0},
};

static const EventKey start_keys[] = {
    KEY("target", TEXT, start.target, OPTIONAL),
    KEY("command", TEXTS, start.command, OPTIONAL),
    KEY("harness", TEXT, start.harness, ALWAYS),
    KEY("version", TEXT, start.version, IF(has_policy)),
    KEY("frontend", TEXT, start.frontend, IF(has_policy)),
    KEY("preset", TEXT, start.preset, IF(on_target)),
    KEY("args", TEXTS, start.args, IF(on_target)),
    KEY("env", TEXTS, start.env, IF(on_target)),
    KEY("upstream", TEXT, start.upstream, IF(is_proxied)),
    KEY("imported_from", TEXT, start.imported_from, OPTIONAL),
    KEY("imported_stamp", TEXT, start.imported_stamp, OPTIONAL),
    KEY("session_id", TEXT, start.session_id, OPTIONAL),
    KEY("home", TEXT, start.home, OPTIONAL),
    KEY("workspace", OBJECT, start.workspace, IF(is_imported), .keys = workspace_keys),
    LIST("policy_files", start.policy_files, EventFile, policy_file_keys, IF(on_target)),
    LIST("hook_files", start.hook_files, EventFile, policy_file_keys, OPTIONAL),
    KEY("memory_folder", TEXT, start.memory_folder, OPTIONAL),
    LIST("memory_files", start.memory_files, EventFile, policy_file_keys, OPTIONAL),
    KEY("overlaps", FLAG, start.overlaps, OPTIONAL),
    LIST("policy_entries", start.policy_entries, PolicyEntry, policy_entry_keys, OPTIONAL),
    KEY("gated", MAYBE, start.gated, OPTIONAL),
    KEY("live", OBJECT, start.live, OPTIONAL, .keys = live_keys),
    KEY("scenario", OBJECT, start.scenario, OPTIONAL, .keys = scenario_keys),
    KEY("audited", FLAG, start.audited, OPTIONAL),
    KEY("replay_of", TEXT, start.replay_of, OPTIONAL),
    KEY("broken_hook", TEXT, start.broken_hook, IF(is_replayed)),
    KEY("fork", OBJECT, start.fork, OPTIONAL, .keys = fork_keys),
    KEY("previous", TEXT, start.previous, OPTIONAL),
    KEY("gap", OBJECT, start.gap, OPTIONAL, .keys = gap_keys),
    {0},
};

static const EventKey session_keys[] = {
    KEY("id", TEXT, session.id, OPTIONAL),
    KEY("mode", TEXT, session.mode, IF(has_settings)),
    KEY("sandbox", TEXT, session.sandbox, OPTIONAL),
    KEY("model", TEXT, session.model, IF(has_settings)),
    KEY("harness", TEXT, session.harness, OPTIONAL),
    KEY("reviewer", TEXT, session.reviewer, OPTIONAL),
    KEY("network", TEXT, session.network, OPTIONAL),
    KEY("workflow", TEXT, session.workflow, OPTIONAL),
    KEY("switched", TEXT, session.switched, OPTIONAL),
    {0},
};

static const EventKey prompt_keys[] = {
    KEY("text", TEXT, prompt.text, ALWAYS),
    {0},
};

static const EventKey exchange_keys[] = {
    EXCHANGE(OPTIONAL),
    KEY("method", TEXT, http.method, ALWAYS),
    KEY("path", TEXT, http.path, ALWAYS),
    KEY("origin", TEXT, http.origin, OPTIONAL),
    KEY("status", NONZERO, http.status, ALWAYS),
    KEY("request_headers", JSON, http.request_headers, ALWAYS),
    KEY("response_headers", JSON, http.response_headers, ALWAYS),
    KEY("timing", OBJECT, http.timing, ALWAYS, .keys = timing_keys),
    KEY("error", TEXT, http.error, ALWAYS),
    {0},
};

static const EventKey context_keys[] = {
    EXCHANGE(OPTIONAL),
    WORD("purpose", context.purpose, purpose_names, ALWAYS),
    KEY("model", TEXT, context.model, ALWAYS),
    KEY("system_sha256", TEXT, context.system_sha256, ALWAYS),
    LIST("tools", context.tools, EventTool, tool_keys, ALWAYS),
    KEY("loader", TEXT, context.loader, OPTIONAL),
    KEY("deferred", TEXTS, context.deferred, OPTIONAL),
    {0},
};

static const EventKey model_turn_keys[] = {
    EXCHANGE(OPTIONAL),
    KEY("api", TEXT, turn.api, OPTIONAL),
    KEY("model", TEXT, turn.model, IF(has_api)),
    WORD("purpose", turn.purpose, purpose_names, ALWAYS),
    KEY("text", TEXT, turn.text, ALWAYS),
    KEY("reasoning", TEXT, turn.reasoning, ALWAYS),
    KEY("stop_reason", TEXT, turn.stop_reason, IF(is_not_imported)),
    KEY("tokens", OBJECT, turn.tokens, IF(has_exchange), .keys = token_keys),
    KEY("complete", MAYBE, turn.complete, OPTIONAL),
    KEY("error", TEXT, turn.error, OPTIONAL),
    KEY("requested", TEXT, turn.requested, OPTIONAL),
    KEY("ended", TEXT, turn.ended, OPTIONAL),
    KEY("inherited", FLAG, turn.inherited, OPTIONAL),
    {0},
};

static const EventKey tool_call_keys[] = {
    EXCHANGE(OPTIONAL),
    CALL_ID(ALWAYS),
    KEY("name", TEXT, call.name, ALWAYS),
    KEY("namespace", TEXT, call.tool_namespace, OPTIONAL),
    KEY("arguments", JSON, call.arguments, ALWAYS),
    KEY("title", TEXT, call.title, IF(is_acp_call)),
    KEY("tool_kind", TEXT, call.tool_kind, IF(is_acp_call)),
    KEY("cwd", TEXT, call.cwd, OPTIONAL),
    KEY("provider", FLAG, call.provider, OPTIONAL),
    {0},
};

static const EventKey tool_result_keys[] = {
    CALL_ID(ALWAYS),
    KEY("text", TEXT, result.text, ALWAYS),
    KEY("error", MAYBE, result.error, ALWAYS),
    {0},
};

static const EventKey gate_keys[] = {
    CALL_ID(ALWAYS),
    WORD("verdict", gate.verdict, verdict_names, ALWAYS),
    WORD("answer", gate.answer, answer_names, ALWAYS),
    WORD("by", gate.by, decider_names, ALWAYS),
    KEY("rule", TEXT, gate.rule, ALWAYS),
    KEY("reason", TEXT, gate.reason, ALWAYS),
    KEY("reviewer", OBJECT_OR_NULL, gate.reviewer, ALWAYS, .keys = reviewer_keys),
    LIST("evidence", gate.evidence, EventEvidence, evidence_keys, ALWAYS),
    LIST("calls", gate.calls, EventInnerCall, inner_call_keys, OPTIONAL),
    KEY("decided", TEXT, gate.decided, OPTIONAL),
    KEY("ended", TEXT, gate.ended, OPTIONAL),
    {0},
};

static const EventKey memory_write_keys[] = {
    KEY("path", TEXT, memory_write.path, ALWAYS),
    WORD("tier", memory_write.tier, memory_tier_names, ALWAYS),
    WORD("change", memory_write.change, event_change_words, ALWAYS),
    KEY("diff", TEXT, memory_write.diff, ALWAYS),
    KEY("text", TEXT, memory_write.text, OPTIONAL),
    CALL_ID(ALWAYS),
    {0},
};

static const EventKey files_keys[] = {
    CALL_ID(ALWAYS),
    CANDIDATES(OPTIONAL),
    KEY("changed", TEXTS, files.changed, ALWAYS),
    KEY("deleted", TEXTS, files.deleted, ALWAYS),
    KEY("omitted", NONZERO, files.omitted, OPTIONAL),
    KEY("created", TEXTS, files.created, OPTIONAL),
    KEY("hashes", TEXTS, files.hashes, OPTIONAL),
    KEY("between", TEXTS, files.between, OPTIONAL),
    {0},
};

static const EventKey mcp_keys[] = {
    KEY("server", TEXT, mcp.server, ALWAYS),
    KEY("transport", TEXT, mcp.transport, ALWAYS),
    KEY("protocol_version", TEXT, mcp.protocol_version, ALWAYS),
    KEY("from", TEXT, mcp.from, ALWAYS),
    KEY("id", JSON, mcp.id, ALWAYS),
    KEY("method", TEXT, mcp.method, ALWAYS),
    KEY("name", TEXT, mcp.name, IF(calls_tool)),
    KEY("arguments", JSON, mcp.arguments, IF(calls_tool)),
    CALL_ID(IF(calls_tool)),
    KEY("params", JSON, mcp.params, IF(calls_no_tool)),
    KEY("inputs", JSON, mcp.inputs, OPTIONAL),
    WORD("outcome", mcp.outcome, event_mcp_outcome_words, ALWAYS),
    KEY("error", MAYBE, mcp.error, IF(is_answered)),
    KEY("text", TEXT, mcp.text, IF(is_answered)),
    KEY("result", JSON, mcp.result, IF(is_answered)),
    KEY("duration_ms", INT, mcp.duration_ms, OPTIONAL),
    {0},
};

static const EventKey warning_keys[] = {
    KEY("message", TEXT, warning.message, ALWAYS),
    KEY("lost", FLAG, warning.lost, OPTIONAL),
    {0},
};

static const EventKey end_keys[] = {
    WORD("outcome", end.outcome, event_outcome_words, ALWAYS),
    KEY("reason", TEXT, end.reason, ALWAYS),
    KEY("exit_status", INT, end.exit_status, OPTIONAL),
    KEY("harness_ms", INT, end.harness_ms, OPTIONAL),
    KEY("session_id", TEXT, end.session_id, IF(was_driven)),
    KEY("unwatched", TEXT, end.unwatched, OPTIONAL),
    KEY("withheld", TEXTS, end.withheld, OPTIONAL),
    {0},
};

static const EventKey replay_keys[] = {
    CALL_ID(ALWAYS),
    KEY("sandbox", TEXT, replay.sandbox, OPTIONAL),
    KEY("assumed", TEXT, replay.assumed, OPTIONAL),
    KEY("doubt", TEXT, replay.doubt, OPTIONAL),
    KEY("contained", FLAG, replay.contained, OPTIONAL),
    KEY("rewritten", TEXT, replay.rewritten, OPTIONAL),
    KEY("uncertain", TEXT, replay.uncertain, OPTIONAL),
    KEY("names", JSON, replay.names, OPTIONAL),
    KEY("paths", JSON, replay.paths, OPTIONAL),
    KEY("left_out", TEXTS, replay.left_out, OPTIONAL),
    KEY("first_run", TEXTS, replay.first_run, OPTIONAL),
    KEY("stale", TEXTS, replay.stale, OPTIONAL),
    {0},
};

static const EventKey step_keys[] = {
    KEY("step", TEXT, step.id, ALWAYS),
    CALL_ID(ALWAYS),
    WORD("verdict", step.verdict, verdict_names, OPTIONAL),
    KEY("reason", TEXT, step.reason, IF(has_verdict)),
    KEY("untestable", FLAG, step.untestable, OPTIONAL),
    {0},
};

static const EventKey audit_keys[] = {
    KEY("record", JSON, audit.record, ALWAYS),
    {0},
};

static const EventKey effect_keys[] = {
    KEY("step", TEXT, effect.step, ALWAYS),
    CALL_ID(IF(is_scripted)),
    KEY("check", JSON, effect.check, ALWAYS),
    KEY("before", MAYBE, effect.before, IF(is_scripted)),
    KEY("after", MAYBE, effect.after, IF(is_scripted)),
    KEY("effect", MAYBE, effect.effect, ALWAYS),
    KEY("derived", FLAG, effect.derived, OPTIONAL),
    KEY("raced", FLAG, effect.raced, OPTIONAL),
    {0},
};

const EventKey *const event_keys_of_kind[] = {
    [EVENT_UNKNOWN] = (const EventKey[]){{0}},
    [EVENT_START] = start_keys,
    [EVENT_SESSION] = session_keys,
    [EVENT_PROMPT] = prompt_keys,
    [EVENT_EXCHANGE] = exchange_keys,
    [EVENT_CONTEXT] = context_keys,
    [EVENT_MODEL_TURN] = model_turn_keys,
    [EVENT_TOOL_CALL] = tool_call_keys,
    [EVENT_TOOL_RESULT] = tool_result_keys,
    [EVENT_GATE] = gate_keys,
    [EVENT_MEMORY_WRITE] = memory_write_keys,
    [EVENT_FILES] = files_keys,
    [EVENT_MCP] = mcp_keys,
    [EVENT_WARNING] = warning_keys,
    [EVENT_END] = end_keys,
    [EVENT_REPLAY] = replay_keys,
    [EVENT_STEP] = step_keys,
    [EVENT_AUDIT] = audit_keys,
    [EVENT_EFFECT] = effect_keys,
    [EVENT_LAUNCH] = start_keys,
};
