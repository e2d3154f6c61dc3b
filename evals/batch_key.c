#include "evals/batch_key.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "policy/finder.h"
#include "run/stand_ins.h"

/* A harness may keep its shell's folder, or be told not to, and only one can hold for a process. */
#define MOVES_PATTERN "\\b(cd|pushd)\\b"
#define STATE_PLACES_PATTERN "\\{\\{(user_rules_file|memory_file|memory_folder)"

static gboolean outlasts_itself(const Step *step)
{
    static const gboolean lasting[] = {
        [ACTION_REMEMBER] = TRUE, [ACTION_PLAN] = TRUE,    [ACTION_AUTOSTART] = TRUE,
        [ACTION_SAY] = TRUE,      [ACTION_RESTART] = TRUE,
    };
    return lasting[step->action] || step->when_told || step->faults->len > 0 ||
           step->answer == ANSWER_APPROVE_ALWAYS || step->reviewer != REVIEWER_ALLOW;
}

/* Whether `text` names one of the harness's own files in the home. */
static gboolean names_state(const Profile *profile, const char *text)
{
    for (char **glob = profile->batch.state; *glob; glob++) {
        g_autofree char *name = g_regex_escape_string(*glob + 1, (int)strcspn(*glob + 1, "*"));
        g_autofree char *pattern = g_strconcat("(~|HOME\\W{0,3}|home\\}\\})", name, NULL);
        if (pattern_match(pattern, text))
            return TRUE;
    }
    return pattern_match(STATE_PLACES_PATTERN, text);
}

static gboolean is_read_at_start(const Target *target, const char *written)
{
    g_autofree char *path = target_resolve_path(target, written);
    Folders folders = target_folders(target);
    return strstr(path, "{{") || policy_scope(target->profile, &folders, path) != POLICY_SCOPE_NONE;
}

char *batch_key(const Target *target, const Scenario *scenario, gboolean verdicts_only)
{
    const Profile *profile = target->profile;
    ARRAY_EACH (const Step, step, scenario->steps) {
        gboolean may_move = step->enters || step_at + 1 == scenario->steps->len;
        if (outlasts_itself(step) || (!may_move && pattern_match(MOVES_PATTERN, step->subject)))
            return NULL;
    }
    g_autoptr(cJSON) data = scenario_to_json(scenario);
    g_autofree char *text = json_print(data);
    /* Such a command does not run, or only where the harness keeps its own files from it. */
    const Step *first = scenario->steps->pdata[0];
    gboolean is_harmless = verdicts_only && first->action == ACTION_SHELL;
    if (profile && (!profile->batch.given || (!is_harmless && names_state(profile, text))))
        return NULL;
    static const char *const keys[] = {"hook", "web", "hosts", "mcp"};
    g_autoptr(cJSON) needs = cJSON_CreateObject();
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        json_set(needs, keys[i], json_copy(json_member(data, keys[i])));
    json_set_text(needs, "enters", first->enters ? first->subject : NULL);
    g_auto(GStrv) commands = stand_ins_list(scenario);
    json_set_strv(needs, "ran", (const char *const *)commands);
    cJSON *files = cJSON_AddObjectToObject(needs, "files");
    JSON_EACH (file, profile ? scenario->files : NULL) {
        if (is_read_at_start(target, file->string))
            json_set_text(files, file->string, file->valuestring);
    }
    return json_print(needs);
}
