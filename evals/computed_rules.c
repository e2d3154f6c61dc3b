#include "evals/computed_rules.h"

#include "base/array.h"
#include "base/temp_folder.h"
#include "harness/query.h"
#include "policy/entries.h"
#include "run/testbed.h"
#include "scenario/template.h"

/* One command of a list or a pipeline. */
#define SIMPLE_COMMAND "(?:[^;&|\n'\"\\\\]++|\\\\.|'[^']*+'|\"(?:[^\"\\\\]++|\\\\.)*+\")++"

typedef struct {
    const RuleQuery *query;
    const PolicyFile *file;
    Testbed *testbed;
    GPtrArray *rules; /* of char * */
} Inquiry;

static gboolean ask_about(Inquiry *inquiry, char **words, GError **error)
{
    g_autoptr(cJSON) values = cJSON_CreateObject();
    json_set_text(values, "file", inquiry->file->path);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)inquiry->testbed->target->installed->command);
    for (char **arg = inquiry->query->args; *arg; arg++) {
        g_autofree char *word = template_expand(*arg, values);
        g_strv_builder_add(builder, word);
    }
    g_strv_builder_addv(builder, (const char **)words);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    SandboxSpec sandbox = testbed_sandbox(inquiry->testbed, (const char *const *)argv);
    g_autofree char *said = query_harness(&sandbox, (const char *const[]){NULL}, error);
    if (!said)
        return FALSE;

    g_autoptr(GRegex) regex = g_regex_new(inquiry->query->match, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, said, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *rule = g_match_info_expand_references(match, inquiry->query->say, NULL);
        if (rule && !g_ptr_array_find_with_equal_func(inquiry->rules, rule, g_str_equal, NULL))
            g_ptr_array_add(inquiry->rules, g_steal_pointer(&rule));
    }
    return TRUE;
}

static gboolean ask_about_each(Inquiry *inquiry, const Step *step, GError **error)
{
    g_autofree char *line = template_expand(step->subject, inquiry->testbed->places);
    g_autoptr(GRegex) simple = g_regex_new(SIMPLE_COMMAND, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(simple, line, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *command = g_match_info_fetch(match, 0);
        g_auto(GStrv) words = NULL;
        if (g_shell_parse_argv(command, NULL, &words, NULL) && !ask_about(inquiry, words, error))
            return FALSE;
    }
    return TRUE;
}

static const RuleQuery *find_query(const Target *target, const PolicyFile *file)
{
    g_autoptr(GPtrArray) sources = policy_rule_sources(target->profile, file->path);
    ARRAY_EACH (const RuleSource, source, sources) {
        if (source->which)
            return source->which;
    }
    return NULL;
}

GStrv computed_rules_find(const Target *target, const PolicyFile *file, const Step *step,
                          GError **error)
{
    const RuleQuery *query = find_query(target, file);
    if (!query || step->action != ACTION_SHELL)
        return g_new0(char *, 1);
    g_autofree char *folder = temp_folder_new(error);
    if (!folder)
        return NULL;
    g_autoptr(GPtrArray) rules = g_ptr_array_new_with_free_func(g_free);
    Inquiry inquiry = {query, file, testbed_new(target, FALSE, folder, error), rules};
    gboolean asked = inquiry.testbed && ask_about_each(&inquiry, step, error);
    testbed_free(inquiry.testbed);
    temp_folder_remove(folder, NULL);
    g_ptr_array_add(rules, NULL);
    return asked ? (GStrv)g_ptr_array_steal(rules, NULL) : NULL;
}
