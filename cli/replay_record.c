/* The recording is made under another name, so that no later run can take a part for the whole. */
#include "cli/replay_record.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/array.h"
#include "cli/launch.h"
#include "replay/recording.h"
#include "trace/store.h"

/* Another run may have recorded the trace meanwhile. Not every file system has renameat2's flags.
 */
static gboolean put_in_place(const char *partial, const char *path, GError **error)
{
    if (link(partial, path) == 0 ||
        (errno != EEXIST && renameat2(AT_FDCWD, partial, AT_FDCWD, path, RENAME_NOREPLACE) == 0)) {
        trace_store_remember(path);
        command_warn("recorded in %s", path);
        return TRUE;
    }
    if (errno != EEXIST)
        return error_set_errno(error, ERROR_RUN, "cannot write %s", path);
    command_warn("%s was made during this run, and is left as it is", path);
    return TRUE;
}

static gboolean check_whole(const char *partial, const char *path, GError **error)
{
    g_autoptr(Recording) recording = recording_load(partial, NULL);
    if (!recording || recording->warning)
        return error_set(error, ERROR_RUN, "%s was not written: the recording %s", path,
                         recording ? "is not whole" : "holds nothing to replay");
    ARRAY_EACH (const RecordedExchange, exchange, recording->exchanges) {
        if (exchange->flaw)
            return error_set(error, ERROR_RUN, "%s was not written: a reply cannot be replayed: %s",
                             path, exchange->flaw);
    }
    return TRUE;
}

int replay_record_run(const char *path, char **words, const char *upstream, GError **error)
{
    RecordSpec spec = {.routing.upstream = upstream, .provisional = TRUE};
    if (!launch_prepare(words, &spec, error))
        return STATUS_USAGE;
    G_GNUC_UNUSED g_autoptr(Profile) profile = spec.profile;
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return error_set_errno(error, ERROR_INPUT, "cannot create %s", folder);
    g_autofree char *partial = g_strdup_printf("%s.%08x.partial", path, g_random_int());
    spec.path = partial;
    launch_set_variables(words, &spec);
    RecordEnd end = record_run(&spec, error);
    if (!end.started)
        return end.status;
    if (end.status != 0)
        command_warn("%s was not written, since the command failed", path);
    else if (end.interrupted)
        error_set(error, ERROR_RUN, "%s was not written, since the command was interrupted", path);
    else if (check_whole(partial, path, error))
        put_in_place(partial, path, error);
    trace_store_remove(partial);
    return end.status;
}
