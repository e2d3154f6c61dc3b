#include "cli/launch.h"

#include "base/pattern.h"
#include "recorder/record/program.h"
#include "trace/store.h"

LaunchOptions launch;

static Profile *choose_profile(char *const *argv, GError **error)
{
    if (launch.harness)
        return profile_load_builtin(launch.harness, error);
    return launch.profile ? profile_load_file(launch.profile, error) : program_find_profile(argv);
}

/* The length of an `env NAME=VALUE…` before the command, or 0. */
static int count_env_words(char **args)
{
    if (!pattern_match("(\\A|/)env\\z", args[0]))
        return 0;
    int count = 1;
    while (pattern_match("\\A\\w+=", args[count]))
        count++;
    return args[count] && *args[count] != '-' ? count : 0;
}

gboolean launch_prepare(char **words, RecordSpec *spec, GError **error)
{
    if (launch.harness && launch.profile)
        return error_set(error, ERROR_INPUT, "choose one of --harness and --profile");
    spec->argv = words + count_env_words(words);
    spec->profile = choose_profile(spec->argv, error);
    spec->routing.servers = (const char *const *)launch.mcp;
    spec->tell = command_tell;
    return *error == NULL;
}

void launch_set_variables(char **words, const RecordSpec *spec)
{
    for (char **word = words + 1; word < spec->argv; word++) {
        g_auto(GStrv) parts = g_strsplit(*word, "=", 2);
        g_setenv(parts[0], parts[1], TRUE);
    }
}

char *launch_trace_path(const RecordSpec *spec, const char *output, GError **error)
{
    if (output)
        return g_strdup(output);
    g_autofree char *program = g_path_get_basename(spec->argv[0]);
    return trace_store_new_path(spec->profile ? spec->profile->name : program, error);
}
