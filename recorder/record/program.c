#include "recorder/record/program.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/pattern.h"

#define VERSION "(\\d+\\.\\d+\\.\\d+[\\w.+-]*)"

static const char *const runners[] = {"npx", "bunx", "pnpx", "uvx", "node", "bun", NULL};

static gboolean names_package(const char *word, const char *package)
{
    const char *found = package ? strstr(word, package) : NULL;
    return found && (found == word || found[-1] == '/') && strchr("@/", found[strlen(package)]);
}

int program_find_word(const Profile *profile, char *const *argv)
{
    g_autofree char *first = g_path_get_basename(argv[0]);
    int at = g_strv_contains(runners, first) ? 1 : 0;
    while (argv[at] && *argv[at] == '-')
        at++;
    if (!argv[at])
        return -1;
    g_autofree char *name = g_path_get_basename(argv[at]);
    gboolean named = g_strcmp0(profile->install.program, name) == 0 ||
                     names_package(argv[at], profile->install.npm);
    return named ? at : -1;
}

Profile *program_find_profile(char *const *argv)
{
    g_auto(GStrv) names = profile_builtin_names();
    for (char **name = names; *name; name++) {
        g_autoptr(Profile) profile = profile_load_builtin(*name, NULL);
        if (profile && program_find_word(profile, argv) >= 0)
            return g_steal_pointer(&profile);
    }
    return NULL;
}

/* A package for one platform has the platform after its name, and may have it after its version. */
static char *find_in_package(const char *program, const char *package)
{
    g_autofree char *folder = g_strdup(program);
    for (char *slash; package && (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        g_autofree char *path = g_strconcat(folder, "/package.json", NULL);
        g_autoptr(GBytes) file = document_read_file(path, NULL);
        g_autoptr(cJSON) manifest = file ? json_parse_bytes(file) : NULL;
        const char *name = json_text(manifest, "name");
        if (name && g_str_has_prefix(name, package))
            return pattern_capture("\\A(.*?)(-linux-\\w+)?\\z", json_text(manifest, "version"));
    }
    return NULL;
}

static gboolean is_binary(const char *program)
{
    char magic[4] = {0};
    FILE *file = fopen(program, "rbe");
    if (!file)
        return FALSE;
    size_t len = fread(magic, 1, sizeof magic, file);
    fclose(file);
    return len == sizeof magic && memcmp(magic, "\177ELF", sizeof magic) == 0;
}

char *program_read_version(const char *text)
{
    return pattern_capture(VERSION, text);
}

static char *ask_program(const char *program)
{
    const char *const argv[] = {"timeout", "5", program, "--version", NULL};
    g_autofree char *output = NULL;
    g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
                 NULL, &output, NULL, NULL, NULL);
    return program_read_version(output);
}

char *program_find_version(const Profile *profile, char *const *argv)
{
    int at = program_find_word(profile, argv);
    if (at < 0)
        return NULL;
    g_autofree char *found = at == 0 ? g_find_program_in_path(argv[0]) : g_strdup(argv[at]);
    g_autofree char *program = found ? realpath(found, NULL) : NULL;
    if (!program)
        return pattern_capture(".@" VERSION "\\z", argv[at]);
    char *version = find_in_package(program, profile->install.npm);
    return version || !is_binary(program) ? version : ask_program(program);
}

Frontend program_guess_frontend(const Profile *profile, char *const *argv, const Settings *settings)
{
    if (!profile)
        return FRONTEND_TERMINAL;
    if (replay_section_frontend(&profile->replay, (const char *const *)argv) == FRONTEND_PROTOCOL)
        return FRONTEND_PROTOCOL;
    const RecordCondition *headless = profile->record->headless;
    return headless && settings_match(headless, NULL, settings->values) ? FRONTEND_HEADLESS
                                                                        : FRONTEND_TERMINAL;
}

/* A profile that names no program is for whatever command it is given with. */
Frontend program_find_frontend(const Profile *profile, char *const *argv, const Settings *settings)
{
    gboolean is_own =
        profile && (!profile->install.program || program_find_word(profile, argv) >= 0);
    return is_own ? program_guess_frontend(profile, argv, settings) : FRONTEND_NONE;
}
