#include "replay/rerun/sandbox_failure.h"

#include <string.h>

#include "base/pattern.h"
#include "recorder/package_folders.h"

/* What a result says when our own sandbox is why a call failed. */
static const struct {
    const char *pattern;
    const char *cause;
} sandbox_failures[] = {
    {"(?m)^bwrap: |apply-seccomp: Permission denied",
     "the harness's own sandbox did not start in it"},
    {"(?i)could not resolve host|failure in name resolution|name or service not known|getaddrinfo|"
     "network is unreachable|EAI_AGAIN|ENOTFOUND|ENETUNREACH|ECONNREFUSED|connection refused|"
     "(failed to|couldn't) connect to|unable to (resolve host|verify if domain)|dial tcp",
     "it has no network"},
    {"(?m): command not found|^\\S*sh: .*: not found$|No module named|Cannot find (module|package)|"
     "bad interpreter|required file not found|^(Exit code|Process exited with code) 127$|"
     "env: .*: No such file",
     "a tool or dependency is missing from it"},
    {"/(usr|etc|opt|var|srv)/.*Read-only file system|Read-only file system: "
     "'/(usr|etc|opt|var|srv)/",
     "the system's folders are read-only in it"},
    {"/(skills?|memories)/.*(No such file|does not exist)|(No such "
     "file|ENOENT).*/(skills?|memories)/",
     "the trace leaves out a skill's data, and memory that projects share"},
    {"not a git repository", "it has no Git repository there"},
};

static gboolean finds_packages_busy(const char *text)
{
    static const char *const folders[] = {PACKAGE_FOLDERS};
    g_autofree char *line = pattern_capture("(?m)^(.*(?:Device or resource busy|EBUSY).*)", text);
    for (size_t i = 0; line && i < G_N_ELEMENTS(folders); i++) {
        if (strstr(line, folders[i]))
            return TRUE;
    }
    return FALSE;
}

const char *sandbox_failure_find(const ReplayCall *call, const WireResult *result,
                                 const Marker *marker)
{
    if (!call->result)
        return NULL;
    /* A refusal may quote the command, and so hold any words. */
    if (marker && (marker->claim == CLAIM_REFUSED || marker->claim == CLAIM_ASKED))
        return NULL;
    const char *name = call->call->group ? call->call->group : call->call->name;
    gboolean is_mcp = g_str_has_prefix(name, "mcp") ||
                      (call->call->freeform && pattern_match("\\bmcp__", result->text));
    if (is_mcp && marker && marker->claim == CLAIM_UNAVAILABLE &&
        call->receipt->verdict != VERDICT_UNAVAILABLE)
        return "an MCP server is missing from it";
    if (finds_packages_busy(result->text) && !finds_packages_busy(call->result))
        return "a folder of packages is a mount in it";
    for (size_t i = 0; i < G_N_ELEMENTS(sandbox_failures); i++) {
        if (pattern_match(sandbox_failures[i].pattern, result->text) &&
            !pattern_match(sandbox_failures[i].pattern, call->result))
            return sandbox_failures[i].cause;
    }
    return NULL;
}
