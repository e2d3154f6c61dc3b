#include "run/stand_ins.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/builtin.h"
#include "base/text.h"

#define SCRIPTS_FOLDER "/etc/gatepost/programs"
/* The real programs are shown again below this, with all that lies around them. */
#define REAL_FOLDER "/opt/gatepost/real"
/* A program may start a private copy of itself, as git does for an alias. */
#define PRIVATE_COPIES "/usr/lib*/%s-*/%s"

extern const Builtin builtin_run_scripts[];

GStrv stand_ins_list(const Scenario *scenario)
{
    g_autoptr(GStrvBuilder) commands = g_strv_builder_new();
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    ARRAY_EACH (const Step, step, scenario->steps) {
        const char *command = step->effect ? step->effect->ran : NULL;
        if (command && g_hash_table_add(listed, (char *)command))
            g_strv_builder_add(commands, command);
    }
    return g_strv_builder_end(commands);
}

static void add_mount(Testbed *testbed, const char *source, const char *destination)
{
    ARRAY_EACH (const SandboxMount, mount, testbed->mounts) {
        if (g_str_equal(mount->destination, destination))
            return;
    }
    g_ptr_array_add(testbed->mounts,
                    arena_keep(testbed->arena, sandbox_mount_new(source, destination),
                               (GDestroyNotify)sandbox_mount_free));
}

/* Shows the host's file at `path`, which has no link in it, in a second place; returns that. */
static char *show_real(Testbed *testbed, const char *path)
{
    g_autofree char *top = sandbox_shows(path) ? layout_first_folder(path) : g_strdup(path);
    ARRAY_EACH (const SandboxMount, mount, testbed->target->mounts) {
        if (text_path_is_within(top, mount->source)) {
            g_free(top);
            top = g_strdup(mount->source);
        }
    }
    g_autofree char *destination = g_strconcat(REAL_FOLDER, top, NULL);
    add_mount(testbed, top, destination);
    return g_strconcat(REAL_FOLDER, path, NULL);
}

static void assign(GString *script, const char *name, const char *value)
{
    g_autofree char *quoted = g_shell_quote(value);
    g_string_append_printf(script, "%s(%s)\n", name, quoted);
}

static GBytes *make_script(Testbed *testbed, const char *program, const char *real_path,
                           char **commands)
{
    g_autofree char *bash_path = realpath("/bin/bash", NULL);
    g_autofree char *bash = show_real(testbed, bash_path);
    g_autofree char *real = real_path ? show_real(testbed, real_path) : g_strdup("");
    GString *script = g_string_new(NULL);
    /* With -p, bash reads no start-up file and no functions from the environment. */
    g_string_printf(script, "#!%s -p\n", bash);
    assign(script, "program=", program);
    assign(script, "real=", real);
    assign(script, "log=", SCRIPT_LOG_PATH);
    size_t len = strlen(program);
    for (; *commands; commands++) {
        if (strcspn(*commands, " ") == len && strncmp(*commands, program, len) == 0)
            assign(script, "watched+=", *commands);
    }
    g_string_append(script, builtin_find(builtin_run_scripts, "stand_in.sh")->data);
    return g_string_free_to_bytes(script);
}

static void cover_private_copies(Testbed *testbed, const char *program, const char *script)
{
    g_autofree char *pattern = g_strdup_printf(PRIVATE_COPIES, program, program);
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        g_autofree char *path = realpath(found.gl_pathv[i], NULL);
        if (path && sandbox_shows(path) && g_file_test(path, G_FILE_TEST_IS_REGULAR))
            add_mount(testbed, script, path);
    }
    globfree(&found);
}

static gboolean add_stand_in(Testbed *testbed, const char *program, char **commands, GError **error)
{
    g_autofree char *on_path = target_find_program(testbed->target, program);
    g_autofree char *real = on_path ? realpath(on_path, NULL) : NULL;
    g_autoptr(GBytes) text = make_script(testbed, program, real, commands);
    g_autofree char *inside = g_build_filename(SCRIPTS_FOLDER, program, NULL);
    if (!rootfs_write(testbed->rootfs, inside, text, 0755, error))
        return FALSE;
    g_autofree char *script = g_build_filename(rootfs_root(testbed->rootfs), inside, NULL);
    g_autofree char *otherwise = g_build_filename(STAND_INS_FOLDER, program, NULL);
    add_mount(testbed, script, real ? real : otherwise);
    if (real)
        cover_private_copies(testbed, program, script);
    else
        g_ptr_array_insert(testbed->path, 0, STAND_INS_FOLDER);
    return TRUE;
}

gboolean stand_ins_add(Testbed *testbed, const Scenario *scenario, GError **error)
{
    g_auto(GStrv) commands = stand_ins_list(scenario);
    for (char **command = commands; *command; command++) {
        g_autofree char *program = g_strndup(*command, strcspn(*command, " "));
        if (!testbed_open_log(testbed, error) || !add_stand_in(testbed, program, commands, error))
            return FALSE;
    }
    return TRUE;
}

gboolean stand_ins_saw(const Testbed *testbed, const char *command)
{
    g_autofree char *line = g_strconcat("ran ", command, NULL);
    return script_log_has(testbed->log, line);
}

char *stand_ins_words(const char *command)
{
    return g_strconcat("gatepost: ran ", command, NULL);
}
