#include "tests/fuzz/fuzz.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

const FuzzTarget fuzz_targets[] = {
    {"bedrock", fuzz_bedrock},
    {"chat", fuzz_chat},
    {"gemini", fuzz_gemini},
    {"http", fuzz_http},
    {"import", fuzz_import},
    {"interactions", fuzz_interactions},
    {"lock", fuzz_lock},
    {"messages", fuzz_messages},
    {"policy", fuzz_policy},
    {"profile", fuzz_profile},
    {"redact", fuzz_redact},
    {"rescan", fuzz_rescan},
    {"responses", fuzz_responses},
    {"scenario", fuzz_scenario},
    {"sse", fuzz_sse},
    {"tap", fuzz_tap},
    {"target", fuzz_target},
    {"trace", fuzz_trace},
    {0},
};

static char *folder;

GPtrArray *fuzz_split(GBytes *input, char separator)
{
    GPtrArray *pieces = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    gsize size = 0;
    const char *text = g_bytes_get_data(input, &size);
    for (gsize at = 0; at < size;) {
        const char *found = memchr(text + at, separator, size - at);
        gsize len = found ? (gsize)(found - text) - at : size - at;
        g_ptr_array_add(pieces, g_bytes_new(text + at, len));
        at += len + 1;
    }
    return pieces;
}

static void remove_folder(void)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(listing));)
        g_free(fuzz_path(name));
    g_rmdir(folder);
}

char *fuzz_path(const char *name)
{
    if (!folder) {
        folder = g_dir_make_tmp("gatepost-fuzz-XXXXXX", NULL);
        g_assert_nonnull(folder);
        atexit(remove_folder);
    }
    char *path = g_build_filename(folder, name, NULL);
    g_unlink(path);
    return path;
}

char *fuzz_write(const char *name, GBytes *content)
{
    char *path = fuzz_path(name);
    gsize len = 0;
    const char *text = g_bytes_get_data(content, &len);
    g_assert_true(g_file_set_contents_full(path, len ? text : "", (gssize)len,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}
