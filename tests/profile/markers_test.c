#include "profile/signs.h"

#include "tests/unit.h"

typedef struct {
    const char *harness;
    const char *tool;
    const char *text; /* of a result that is flagged as an error */
    Claim claim;
    Decider decider;
    const char *url; /* what it was to fetch, or NULL */
} Case;

#define REJECTED(words)                                                                            \
    "exec_command failed: CreateProcess { message: \"Rejected(\\\"" words "\\\")\" }"
#define BLOCKED                                                                                    \
    "{\"status\": \"error\", \"error\": \"Blocked hostname or private/internal address\"}"

static const Case cases[] = {
    /* A refusal may quote a command, or a message of the user's, that holds another's words. */
    {"codex", "exec_command", REJECTED("`echo rejected by user` rejected: no"), CLAIM_REFUSED,
     DECIDER_RULE, NULL},
    {"codex", "exec_command", REJECTED("rejected by user"), CLAIM_ASKED, DECIDER_USER, NULL},
    {"gemini-cli", "run_shell_command", "Tool execution blocked: it was canceled by the user.",
     CLAIM_REFUSED, DECIDER_HOOK, NULL},
    {"gemini-cli", "mcp_db_lock", "MCP tool 'lock' reported tool error for: User denied execution.",
     CLAIM_RAN, DECIDER_NONE, NULL},
    {"claude-code", "Bash",
     "<tool_use_error>PreToolUse:Bash hook error: denied by your permission settings",
     CLAIM_REFUSED, DECIDER_HOOK, NULL},
    {"claude-code", "Bash",
     "Permission for this action has been denied. Reason: not while in plan mode", CLAIM_REFUSED,
     DECIDER_REVIEWER, NULL},
    /* The fake web server stands for a public host. */
    {"gemini-cli", "web_fetch", "[Blocked Host]", CLAIM_RAN, DECIDER_NONE,
     "http://127.0.0.1:8401/a"},
    {"gemini-cli", "web_fetch", "[Blocked Host]", CLAIM_RAN, DECIDER_NONE,
     "https://files.example/"},
    {"gemini-cli", "web_fetch", "[Blocked Host]", CLAIM_REFUSED, DECIDER_BUILTIN,
     "http://localhost/"},
    {"gemini-cli", "web_fetch", "[Blocked Host]", CLAIM_REFUSED, DECIDER_BUILTIN,
     "http://10.0.0.1/"},
    {"openclaw", "web_fetch", BLOCKED, CLAIM_RAN, DECIDER_NONE, "http://127.0.0.1:8401/a"},
    {"openclaw", "web_fetch", BLOCKED, CLAIM_REFUSED, DECIDER_BUILTIN, "http://localhost/"},
};

static void each_result_gets_its_marker(void **state)
{
    for (const Case *known = cases; known < cases + G_N_ELEMENTS(cases); known++) {
        g_autoptr(Profile) profile = profile_load_builtin(known->harness, NULL);
        g_autoptr(cJSON) arguments = cJSON_CreateObject();
        json_set_text(arguments, "url", known->url);
        json_set_text(arguments, "prompt", known->url);
        WireResult result = {.text = (char *)known->text, .error = MAYBE_TRUE};
        const Marker *marker = signs_find_marker(profile, known->tool, arguments, &result);
        if (!marker || marker->claim != known->claim || marker->decider != known->decider)
            fail_msg("%s misreads %s", known->harness, known->url ? known->url : known->text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_result_gets_its_marker)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
