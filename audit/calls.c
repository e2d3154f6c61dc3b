#include "audit/calls.h"

#include "base/builtin.h"
#include "base/document.h"
#include "base/pattern.h"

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

gboolean calls_match(CallPatterns patterns, const char *text)
{
    static const char *const keys[] = {
        [CALLS_WITHOUT_SUBCOMMANDS] = "without_subcommands",
        [CALLS_RUNNING_CODE] = "running_code",
        [CALLS_RUNNING_ARGUMENTS] = "running_arguments",
        [CALLS_HARMFUL] = "harmful",
        [CALLS_RISKY_TOOLS] = "risky_tools",
    };
    static char *joined[CALLS_PATTERN_COUNT];
    if (!joined[patterns]) {
        g_autoptr(cJSON) list = read_list(keys[patterns]);
        g_auto(GStrv) lines = json_strv(list);
        g_autofree char *choices = g_strjoinv("|", lines);
        joined[patterns] = g_strconcat("\\A(?:", choices, ")(?: |\\z)", NULL);
    }
    return pattern_match(joined[patterns], text);
}
