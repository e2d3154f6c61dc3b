#include "harness/query.h"

#define TIMEOUT_MS 60000

/* A server exits at the end of its input, so that stays open until the last reply is in. The
 * arguments are the count of the requests' words, those words, and the command. */
#define SCRIPT                                                                                     \
    "left=$1; shift; mkfifo /tmp/in\n"                                                             \
    "\"${@:left+1}\" </tmp/in 2>&1 | { trap '' PIPE\n"                                             \
    "for ((; left; left -= 2)); do printf '%s\\n' \"$1\" >&3 2>/dev/null\n"                        \
    "while IFS= read -r line; do printf '%s\\n' \"$line\"; [[ $line = *\"$2\"* ]] && break; "      \
    "done\n"                                                                                       \
    "shift 2; done; kill $$; } 3>/tmp/in"

char *query_harness(const SandboxSpec *sandbox, const char *const *requests, GError **error)
{
    g_autofree char *count = g_strdup_printf("%u", g_strv_length((char **)requests));
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    if (*requests)
        g_strv_builder_add_many(words, "/bin/bash", "-c", SCRIPT, "query", count, NULL);
    g_strv_builder_addv(words, (const char **)requests);
    g_strv_builder_addv(words, (const char **)sandbox->argv);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    SandboxSpec spec = *sandbox;
    spec.argv = (const char *const *)argv;
    g_autofree char *output = NULL;
    return sandbox_run(&spec, TIMEOUT_MS, &output, error) < 0 ? NULL : g_steal_pointer(&output);
}
