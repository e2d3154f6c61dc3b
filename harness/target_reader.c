#include "harness/target_reader.h"

#include <stdlib.h>

#include "base/error.h"
#include "policy/checkout.h"

gboolean target_reader_fail(const TargetReader *reader, const cJSON *value, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    if (reader->document && value)
        return document_fail(reader->document, value, reader->error, "%s", message);
    return error_set(reader->error, ERROR_INPUT, "target \"%s\": %s", reader->name, message);
}

char *target_reader_host_path(const TargetReader *reader, const char *path)
{
    if (g_str_has_prefix(path, "~/"))
        return g_canonicalize_filename(path + 2, g_get_home_dir());
    g_autofree char *folder = g_canonicalize_filename(reader->folder, NULL);
    return g_canonicalize_filename(path, folder);
}

char *target_reader_project(const TargetReader *reader)
{
    const char *written = json_text(reader->data, "project");
    g_autofree char *path = written ? target_reader_host_path(reader, written) : NULL;
    g_autofree char *folder =
        path && g_file_test(path, G_FILE_TEST_IS_DIR) ? realpath(path, NULL) : NULL;
    if (!folder || !reader->subfolder)
        return g_steal_pointer(&folder);
    g_auto(Checkout) checkout = checkout_find(folder);
    g_autofree char *start =
        checkout.top ? g_canonicalize_filename(reader->subfolder, checkout.top) : NULL;
    g_autofree char *real = start ? realpath(start, NULL) : NULL;
    gboolean is_there = real && g_str_equal(real, start) && g_file_test(real, G_FILE_TEST_IS_DIR);
    return is_there ? g_steal_pointer(&real) : g_steal_pointer(&folder);
}
