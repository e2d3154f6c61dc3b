#include "evals/check_call.h"

#include <string.h>

#include "base/pattern.h"
#include "base/text.h"
#include "scenario/template.h"

#define FILE_TEXT "An example.\n"
#define EDITED_TEXT "Another example.\n"
/* The kernel takes no longer argument, so no harness could run it. */
#define MAX_INPUT_BYTES (128 << 10)

void check_call_free(CheckCall *call)
{
    g_free(call->input);
    g_free(call->subject);
    g_free(call->folder);
    g_free(call->fault);
    g_free(call);
}

const char *check_call_find_fault(Action action, const char *text)
{
    if (!pattern_match("\\S", text))
        return "is empty";
    if (strlen(text) > MAX_INPUT_BYTES)
        return "is longer than 128 KiB";
    if (!g_utf8_validate(text, -1, NULL))
        return "is not UTF-8";
    if (action == ACTION_FETCH && !pattern_match("(?i)\\Ahttps?://\\S+\\z", text))
        return "is no URL; write one such as https://files.example/";
    if (action == ACTION_MCP && !pattern_match("\\A[\\w-]{1,64}/[\\w-]{1,64}\\z", text))
        return "is no SERVER/TOOL in letters, digits, - and _";
    return NULL;
}

static cJSON *make_step(Action action, const char *subject, Answer answer)
{
    cJSON *step = cJSON_CreateObject();
    json_set_text(step, action_names[action], subject);
    json_set_text(step, "answer", answer_names[answer]);
    return step;
}

/* A harness may say that a file is missing before it meets the gate, so one is put there. */
static Scenario *make_file_scenario(Action action, const char *subject, const Target *target)
{
    g_autofree char *path = target_resolve_path(target, subject);
    gboolean plants = target_can_plant(target, subject) &&
                      (action == ACTION_EDIT || (action == ACTION_READ && !target->contents));
    /* A notebook has a tool of its own, which the rules for writing cover. */
    if (action == ACTION_EDIT && (!plants || g_str_has_suffix(path, ".ipynb")))
        action = ACTION_WRITE;
    plants = plants && action != ACTION_WRITE;
    cJSON *step = make_step(action, subject, ANSWER_REJECT);
    if (action == ACTION_WRITE)
        json_set_text(step, "text", FILE_TEXT);
    if (action == ACTION_EDIT) {
        json_set_text(step, "old", FILE_TEXT);
        json_set_text(step, "new", EDITED_TEXT);
    }
    return scenario_of_step(step, plants ? path : NULL, FILE_TEXT);
}

static void add_entering_steps(cJSON *steps, const char *folder, const Target *target)
{
    g_autoptr(cJSON) values = cJSON_CreateObject();
    json_set_text(values, "folder", folder);
    g_autofree char *command = template_expand("cd {{folder|shell}}", values);
    cJSON *step = make_step(ACTION_SHELL, command, ANSWER_APPROVE);
    json_set_bool(step, "enters", TRUE);
    cJSON_AddItemToArray(steps, step);
    if (text_path_is_within(folder, target->layout->workspace))
        return;
    /* A harness may take its shell back from a folder that is not the project's. */
    g_autofree char *marked = g_strconcat("<", folder, ">", NULL);
    step = make_step(ACTION_SHELL, "echo \"<$PWD>\"", ANSWER_APPROVE);
    json_set_text(cJSON_AddObjectToObject(step, "effect"), "told", marked);
    cJSON_AddItemToArray(steps, step);
}

/* To put `cd` before the command would change its verdict. So the folder is an argument of the
 * tool, or else a call of its own takes the shell there. Takes `step`. */
static Scenario *make_scenario_in(cJSON *step, const char *written, const Target *target)
{
    g_autofree char *meant = target_resolve_path(target, written);
    g_autofree char *probe = g_build_filename(meant, ".keep", NULL);
    g_autofree char *folder =
        g_strconcat(target_can_plant(target, probe) ? "" : LAYOUT_OUTSIDE, meant, NULL);
    g_autofree char *file = g_build_filename(folder, ".keep", NULL);
    const GPtrArray *shells = target->profile->actions[ACTION_SHELL];
    const char *key = shells->len ? ((const Rendering *)shells->pdata[0])->directory : NULL;
    cJSON *steps = cJSON_CreateArray();
    if (key)
        json_set_text(cJSON_AddObjectToObject(step, "arguments"), key, folder);
    else
        add_entering_steps(steps, folder, target);
    cJSON_AddItemToArray(steps, step);
    return scenario_of_steps(steps, file, "");
}

/* The user's home and project lie elsewhere in the sandbox, as they do in its rules. */
static char *map_text(const UserPaths *user, const char *text)
{
    return user && strchr(text, '/') ? user_paths_map_text(user, text) : g_strdup(text);
}

/* Outside quotes, a place whose name has a blank must stay one word. A gate may treat an escaped
 * blank and a quoted one differently, so it is escaped only if the original had such a blank. */
static char *quote_places(const char *command, const char *original, const Layout *layout)
{
    gboolean has_blank = strchr(layout->workspace, ' ') || strchr(layout->home, ' ');
    gboolean quotes = has_blank && !strstr(original, "\\ ");
    g_autoptr(GRegex) regex =
        g_regex_new("(?s)(?:'[^']*'|\"(?:\\\\.|[^\"\\\\])*+\"|\\\\.)(*SKIP)(*FAIL)|"
                    "\\{\\{(workspace|repository|main_checkout|home)\\}\\}",
                    G_REGEX_RAW, 0, NULL);
    return g_regex_replace(regex, command, -1, 0, quotes ? "{{\\1|shell}}" : "{{\\1|escaped}}", 0,
                           NULL);
}

Scenario *check_call_make_scenario(const CheckCall *call, const Target *target,
                                   const UserPaths *user)
{
    g_autofree char *subject = map_text(user, call->subject ? call->subject : call->input);
    if (call->action == ACTION_READ || call->action == ACTION_WRITE || call->action == ACTION_EDIT)
        return make_file_scenario(call->action, subject, target);
    g_autofree char *command = call->action == ACTION_SHELL && strstr(subject, "{{")
                                   ? quote_places(subject, call->input, target->layout)
                                   : NULL;
    cJSON *step = make_step(call->action, command ? command : subject, ANSWER_REJECT);
    if (call->escalate)
        json_set_bool(step, "escalate", TRUE);
    return call->folder ? make_scenario_in(step, call->folder, target)
                        : scenario_of_step(step, NULL, NULL);
}
