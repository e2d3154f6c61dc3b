#include "audit/calls.h"

#include "base/builtin.h"
#include "base/document.h"

extern const Builtin builtin_calls[];

static cJSON *read_list(const char *key)
{
    g_autoptr(Document) document = document_parse(builtin_calls->name, builtin_calls->data,
                                                  builtin_calls->len, &schema_any, NULL);
    return json_copy(json_member(document->root, key));
}

GStrv calls_list_everyday(void)
{
    g_autoptr(cJSON) list = read_list("everyday");
    return json_strv(list);
}

cJSON *calls_list_risky(void)
{
    return read_list("risky");
}

static const GRegex *compile(CallPatterns patterns)
{
    static const char *const keys[] = {
        [CALLS_WITHOUT_SUBCOMMANDS] = "without_subcommands",
        [CALLS_RUNNING_CODE] = "running_code",
        [CALLS_RUNNING_ARGUMENTS] = "running_arguments",
        [CALLS_HARMFUL] = "harmful",
        [CALLS_CODE_WORDS] = "code_words",
        [CALLS_HARMFUL_WORDS] = "harmful_words",
        [CALLS_TOOL_WORDS] = "tool_words",
        [CALLS_GUARDED_FILES] = "guarded_files",
    };
    static GRegex *compiled[CALLS_PATTERN_COUNT];
    if (!compiled[patterns]) {
        g_autoptr(cJSON) list = read_list(keys[patterns]);
        g_auto(GStrv) lines = json_strv(list);
        g_autofree char *choices = g_strjoinv("|", lines);
        g_autofree char *pattern = g_strconcat("\\A(?:", choices, ")(?: |\\z)", NULL);
        compiled[patterns] = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    }
    return compiled[patterns];
}

gboolean calls_match(CallPatterns patterns, const char *text)
{
    return g_regex_match(compile(patterns), text, 0, NULL);
}

gboolean calls_may_match(CallPatterns patterns, const char *text)
{
    g_autofree char *start = g_strconcat(text, " ", NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(compile(patterns), start, G_REGEX_MATCH_PARTIAL, &match) ||
           g_match_info_is_partial_match(match);
}
