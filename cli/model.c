#include "fakes/model/model.h"
#include "cli/command.h"
#include "cli/serve.h"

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

static int run(char **args, GError **error)
{
    g_autoptr(cJSON) places = cJSON_CreateObject();
    g_autoptr(Scenario) scenario = scenario_load(args[0], error);
    if (!scenario || !read_places(places, error))
        return STATUS_USAGE;
    g_autoptr(Profile) profile = profile_path ? profile_load_file(profile_path, error) : NULL;
    if (profile_path && !profile)
        return STATUS_USAGE;
    g_autoptr(FakeModel) model =
        fake_model_new(&(Script){.scenario = scenario, .profile = profile, .places = places});
    return serve_backend(uv_default_loop(), address, fake_model_backend(model), error)
               ? STATUS_OK
               : STATUS_USAGE;
}

const Command command_model = {
    .name = "model",
    .arguments = "SCENARIO --listen HOST:PORT",
    .summary = "serve a scenario as a fake model, in any of four APIs",
    .description =
        "Plays the scenario's steps to any client of Anthropic Messages, OpenAI\n"
        "Responses, OpenAI Chat Completions or Gemini, until interrupted. A harness with a\n"
        "built-in profile gets calls of its own tools; other clients get tools named\n"
        "after the actions. There is no sandbox: the client does what the steps say.",
    .example = "gatepost model greet.yaml --listen 127.0.0.1:8400",
    .options = options,
    .min_args = 1,
    .max_args = 1,
    .run = run,
};
