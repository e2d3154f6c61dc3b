#include "run/plugin_check.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"
#include "run/misses.h"

#define CODE_PATTERN "\\.[cm]?[jt]s\\z"
#define STARTS_PATTERN "child_process|\\bBun\\.(spawn|which)|\\$`|\\bpi\\.exec\\("

/* The text of a file that may start a program, or NULL. */
static char *read_starter(const PolicyFile *file)
{
    g_autofree char *text =
        pattern_match(CODE_PATTERN, file->path) ? text_copy_bytes(file->content) : NULL;
    return pattern_match(STARTS_PATTERN, text) ? g_steal_pointer(&text) : NULL;
}

/* The first file that may start a program, and that has `word` unless that is NULL. */
static const PolicyFile *find_starter(const Target *target, const char *word)
{
    ARRAY_EACH (const PolicyFile, file, target->files) {
        g_autofree char *text = read_starter(file);
        if (text && (!word || strstr(text, word)))
            return file;
    }
    return NULL;
}

gboolean plugin_check_is_needed(const Target *target)
{
    return target->profile && !target->profile->hooks.given && target->check_hooks &&
           target->frontend != FRONTEND_TERMINAL && find_starter(target, NULL);
}

gboolean plugin_check_call(const Testbed *testbed, gboolean was_refused, GError **error)
{
    g_autoptr(GPtrArray) misses =
        plugin_check_is_needed(testbed->target) ? misses_list(testbed) : NULL;
    ARRAY_EACH (const Miss, miss, misses) {
        /* The harness looks for programs too, so only one that a plugin names counts. */
        g_autofree char *name = g_path_get_basename(miss->name);
        const PolicyFile *plugin = miss->is_program && (was_refused || miss->on_host)
                                       ? find_starter(testbed->target, name)
                                       : NULL;
        g_autofree char *lack = plugin ? miss_describe(miss) : NULL;
        if (lack)
            return error_set(error, ERROR_RUN,
                             "the plugin %s cannot run in the sandbox: it may need %s",
                             plugin->path, lack);
    }
    return TRUE;
}
