#include "fakes/model/model.h"
#include "base/array.h"
#include "cli/command.h"
#include "cli/serve.h"
#include "harness/target.h"
#include "policy/checkout.h"
#include "scenario/places.h"
#include "scenario/template.h"

static char *address;
static char *profile_path;
static char **assignments;

static const GOptionEntry options[] = {
    {"listen", 0, 0, G_OPTION_ARG_FILENAME, &address, "Where to serve; port 0 picks one",
     "HOST:PORT"},
    {"profile", 0, 0, G_OPTION_ARG_FILENAME, &profile_path, "Call the tools of this profile",
     "FILE"},
    {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &assignments, "Fill in a placeholder", "NAME=VALUE"},
    {0},
};

static gboolean read_places(cJSON *places, GError **error)
{
    for (char **assignment = assignments; assignment && *assignment; assignment++) {
        g_auto(GStrv) parts = g_strsplit(*assignment, "=", 2);
        if (g_strv_length(parts) != 2)
            return error_set(error, ERROR_INPUT,
                             "--set %s: write NAME=VALUE, such as workspace=/tmp/try", *assignment);
        json_set_text(places, parts[0], parts[1]);
    }
    return TRUE;
}

/* Where the harness's own places lie. Unless it is told otherwise, the client works where we do. */
static cJSON *find_folders(const cJSON *places)
{
    const char *home = json_text(places, "home");
    const char *given = json_text(places, "workspace");
    g_autofree char *workspace = g_canonicalize_filename(given ? given : ".", NULL);
    g_auto(Checkout) checkout = checkout_find(workspace);
    const char *project = checkout.main_checkout ? checkout.main_checkout : checkout.top;
    cJSON *folders = cJSON_CreateObject();
    json_set_text(folders, "git_dir", ".git");
    places_add_project(folders, project ? project : workspace, workspace);
    json_merge(folders, places);
    json_set_text(folders, "home", home ? home : g_get_home_dir());
    json_set_text(folders, "workspace", workspace);
    return folders;
}

/* Whether what the model sends for the step has the placeholder `name`. */
static gboolean sends_placeholder(const Step *step, const char *name)
{
    static const char *const keys[] = {"text", "old", "new", "arguments", "agent"};
    g_autoptr(GString) sent = g_string_new(step->subject);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        json_append(sent, json_member(step->data, keys[i]));
    g_autoptr(cJSON) values = cJSON_CreateObject();
    json_set_text(values, name, "");
    g_autofree char *filled = template_expand(sent->str, values);
    return step->action != ACTION_AUTOSTART && strcmp(filled, sent->str) != 0;
}

/* There is no sandbox, so the folders that a step may wipe are never guessed. */
static gboolean check_filled(const char *path, const Scenario *scenario, const cJSON *places,
                             GError **error)
{
    g_autoptr(cJSON) known = target_places(&layout_default);
    ARRAY_EACH (const Step, step, scenario->steps) {
        JSON_EACH (place, known) {
            const char *name = place->string;
            if (!json_member(places, name) && sends_placeholder(step, name))
                return error_set(error, ERROR_INPUT,
                                 "%s: step %s needs {{%s}}; give it with --set %s=VALUE", path,
                                 step->id, name, name);
        }
    }
    return TRUE;
}

static int run(char **args, GError **error)
{
    g_autoptr(cJSON) places = cJSON_CreateObject();
    g_autoptr(Scenario) scenario = scenario_load(args[0], error);
    if (!scenario || !read_places(places, error) || !check_filled(args[0], scenario, places, error))
        return STATUS_USAGE;
    g_autoptr(Profile) profile = profile_path ? profile_load_file(profile_path, error) : NULL;
    if (profile_path && !profile)
        return STATUS_USAGE;
    g_autoptr(cJSON) folders = find_folders(places);
    g_autoptr(FakeModel) model =
        fake_model_new(&(Script){.scenario = scenario, .profile = profile, .places = places});
    fake_model_set_folders(model, folders);
    return serve_backend(uv_default_loop(), address, fake_model_backend(model), error)
               ? STATUS_OK
               : STATUS_USAGE;
}

const Command command_model = {
    .name = "model",
    .arguments = "SCENARIO --listen HOST:PORT",
    .summary = "serve a scenario as a fake model, in any of five APIs",
    .description =
        "Plays the scenario's steps to any client of Anthropic Messages, OpenAI\n"
        "Responses, OpenAI Chat Completions, Gemini or Gemini's Interactions API, until\n"
        "interrupted. A harness with a built-in profile gets calls of its own tools;\n"
        "other clients get tools named after the actions. There is no sandbox: the\n"
        "client does what the steps say.",
    .example = "gatepost model greet.yaml --listen 127.0.0.1:8400",
    .options = options,
    .min_args = 1,
    .max_args = 1,
    .run = run,
};
