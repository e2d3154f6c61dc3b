#include "trace/store.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/error.h"

#define MAX_LABEL_LEN 60

char *trace_store_home(void)
{
    return g_build_filename(g_get_user_data_dir(), "gatepost", NULL);
}

char *trace_store_traces(void)
{
    g_autofree char *home = trace_store_home();
    return g_build_filename(home, "traces", NULL);
}

/* The random part keeps apart recorders that start in the same second. */
static char *new_name(const char *label, const char *suffix, GError **error)
{
    g_autofree char *folder = trace_store_traces();
    if (g_mkdir_with_parents(folder, 0700) != 0) {
        error_set_errno(error, ERROR_RUN, "cannot create %s", folder);
        return NULL;
    }
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *stamp = g_date_time_format(now, "%Y%m%d-%H%M%S");
    g_autofree char *word = g_strndup(label, MAX_LABEL_LEN);
    g_strcanon(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._", '-');
    return g_strdup_printf("%s/%s-%s-%06x%s", folder, stamp, word, g_random_int() & 0xffffff,
                           suffix);
}

char *trace_store_new_path(const char *label, GError **error)
{
    return new_name(label, TRACE_SUFFIX, error);
}

char *trace_store_new_folder(const char *label, GError **error)
{
    g_autofree char *path = new_name(label, "", error);
    if (path && mkdir(path, 0700) != 0) {
        error_set_errno(error, ERROR_RUN, "cannot create %s", path);
        return NULL;
    }
    return g_steal_pointer(&path);
}
