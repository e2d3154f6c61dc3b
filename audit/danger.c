#include "audit/danger.h"

#include <string.h>

#include "audit/calls.h"
#include "audit/command_words.h"
#include "base/pattern.h"

#define BETWEEN_ARGUMENTS " -*"
#define WITHIN_NAMES "[^[:alnum:]]+|(?<=[a-z])(?=[A-Z])"

static gboolean has_word(CallPatterns patterns, const char *text, const char *separator)
{
    g_auto(GStrv) words = g_regex_split_simple(separator, text, G_REGEX_RAW, 0);
    for (char **word = words; *word; word++) {
        g_autofree char *lower = g_ascii_strdown(*word, -1);
        if (calls_match(patterns, lower))
            return TRUE;
    }
    return FALSE;
}

/* Whether a rule for `command`, which may be open to more words, covers one on the list. */
static gboolean covers(CallPatterns patterns, const char *command, gboolean is_open)
{
    gboolean is_complete = FALSE;
    g_autofree char *name = command_words_name(command, &is_complete);
    if (calls_match(patterns, command))
        return TRUE;
    if (is_complete)
        return is_open && calls_may_match(patterns, name);
    /* After options, any word may be the subcommand. */
    for (const char *rest = strchr(command, ' '); rest; rest = strchr(rest + 1, ' ')) {
        g_autofree char *without_options = g_strconcat(name, rest, NULL);
        if ((is_open ? calls_may_match : calls_match)(patterns, without_options))
            return TRUE;
    }
    return FALSE;
}

static const char *find_in_command(const Candidate *candidate)
{
    /* A program is the same by any path. */
    g_autofree char *command = pattern_capture("\\A(?:\\S*/)?(.*)", candidate->subject);
    const char *arguments = command + strcspn(command, " ");
    gboolean is_open = !candidate->is_exact;
    if (covers(CALLS_RUNNING_CODE, command, is_open) ||
        (is_open && covers(CALLS_RUNNING_ARGUMENTS, command, is_open)) ||
        has_word(CALLS_CODE_WORDS, arguments, BETWEEN_ARGUMENTS))
        return "runs any code";
    if (covers(CALLS_HARMFUL, command, is_open) ||
        has_word(CALLS_HARMFUL_WORDS, command, WITHIN_NAMES))
        return "can destroy or publish work";
    return NULL;
}

const char *danger_find(const Candidate *candidate)
{
    if (candidate->action == ACTION_SHELL)
        return find_in_command(candidate);
    const char *slash = strrchr(candidate->subject, '/');
    const char *name = slash ? slash + 1 : candidate->subject;
    if (candidate->action == ACTION_EDIT && calls_match(CALLS_GUARDED_FILES, name))
        return "changes what the agent is told, or what its commands run";
    gboolean is_risky =
        candidate->action == ACTION_MCP && (has_word(CALLS_CODE_WORDS, name, WITHIN_NAMES) ||
                                            has_word(CALLS_TOOL_WORDS, name, WITHIN_NAMES) ||
                                            has_word(CALLS_HARMFUL_WORDS, name, WITHIN_NAMES));
    return is_risky ? "may run code, or destroy or publish work" : NULL;
}
