/* Targets for the YAML files that people write. A file that is refused must be given a reason. */
#include <string.h>

#include "base/array.h"
#include "base/document.h"
#include "base/yaml_print.h"
#include "harness/target_load.h"
#include "profile/recognise.h"
#include "profile/render.h"
#include "report/lock.h"
#include "report/lock_check.h"
#include "tests/fuzz/fuzz.h"

#define SAMPLE_ARGUMENTS "{\"command\":\"ls\",\"cmd\":\"cat /a\"}"

static void use_step(const Scenario *scenario, const Step *step)
{
    g_autoptr(cJSON) places = target_places(&layout_default);
    g_free(step_summary(step));
    g_free(step_path(step, places));
    cJSON_Delete(render_values(step, places, NULL));
    if (step_is_call(step))
        scenario_free(scenario_isolate(scenario, step));
}

/* A scenario means the same after it is printed and read again. */
void fuzz_scenario(GBytes *input)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *path = fuzz_write("scenario.yaml", input);
    g_autoptr(Scenario) scenario = scenario_load(path, &error);
    g_assert_true(!scenario != !error);
    if (!scenario)
        return;
    ARRAY_EACH (const Step, step, scenario->steps)
        use_step(scenario, step);
    g_autoptr(cJSON) written = scenario_to_json(scenario);
    g_autofree char *printed = yaml_print(written);
    g_autoptr(Scenario) again = scenario_parse(path, printed, strlen(printed), &error);
    g_assert_no_error(error);
    g_assert_cmpstr(again->sha256, ==, scenario->sha256);
}

static gboolean leaves_folder(const char *path)
{
    return path && (*path == '/' || *path == '~' || strstr(path, ".."));
}

/* A target names files to read, and those of the machine are none of the fuzzer's business. */
static gboolean reads_elsewhere(const char *path)
{
    g_autoptr(Document) document = document_load(path, &target_schema, NULL);
    const cJSON *root = document ? document->root : NULL;
    JSON_EACH (file, json_member(root, "files")) {
        if (leaves_folder(json_text(file, "from")))
            return TRUE;
    }
    return leaves_folder(json_text(root, "profile"));
}

void fuzz_target(GBytes *input)
{
    g_autofree char *path = fuzz_write("target.yaml", input);
    if (reads_elsewhere(path))
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(Target) target = target_load(path, NULL, &error);
    g_assert_true(!target != !error);
}

void fuzz_profile(GBytes *input)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *path = fuzz_write("profile.yaml", input);
    g_autoptr(Profile) profile = profile_load_file(path, &error);
    g_assert_true(!profile != !error);
    if (!profile)
        return;
    profile_select_version(profile, "0.1.0");
    profile_fit_frontend(profile, FRONTEND_HEADLESS);
    g_autoptr(cJSON) arguments = json_parse(SAMPLE_ARGUMENTS, strlen(SAMPLE_ARGUMENTS));
    GPtrArray *actions = recognise_actions(profile, "Bash", NULL, arguments);
    if (actions)
        g_ptr_array_unref(actions);
}

/* A lock has no objection to itself. */
void fuzz_lock(GBytes *input)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *path = fuzz_write("gatepost.lock", input);
    lock_recognise(path);
    g_autoptr(Results) results = lock_load(path, &error);
    g_assert_true(!results != !error);
    if (!results)
        return;
    results_sort(results);
    g_autofree char *printed = lock_print(results, NULL);
    g_autoptr(LockCheck) check = lock_check_new(results, results, FAIL_ON_ANY);
    cJSON_Delete(lock_check_to_json(check));
    g_assert_true(!printed || check->violations->len == 0);
}
