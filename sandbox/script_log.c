#include "sandbox/script_log.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

/* What a pipe holds. Reading no more at once keeps a script that writes for ever from holding us.
 */
#define READ_BYTES (64 << 10)

struct ScriptLog {
    int fd;
    GString *text; /* starts with a line break */
};

ScriptLog *script_log_new(const Rootfs *rootfs, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(SCRIPT_LOG_PATH);
    if (!rootfs_make_folder(rootfs, folder, error))
        return NULL;
    /* Nothing in a sandbox can change /etc, so no link is on the way. */
    g_autofree char *path = g_build_filename(rootfs_root(rootfs), SCRIPT_LOG_PATH, NULL);
    int fd = mkfifo(path, 0600) == 0 ? open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;
    ScriptLog *log = g_new(ScriptLog, 1);
    *log = (ScriptLog){fd, g_string_new("\n")};
    if (fd >= 0 && rootfs_give(fd))
        return log;
    error_set_errno(error, ERROR_RUN, "cannot make a named pipe in the sandbox");
    script_log_free(log);
    return NULL;
}

void script_log_free(ScriptLog *log)
{
    if (!log)
        return;
    if (log->fd >= 0)
        close(log->fd);
    g_string_free(log->text, TRUE);
    g_free(log);
}

static void read_lines(ScriptLog *log)
{
    char buffer[READ_BYTES];
    ssize_t len = read(log->fd, buffer, sizeof buffer);
    g_string_append_len(log->text, buffer, MAX(len, 0));
}

gboolean script_log_has(ScriptLog *log, const char *line)
{
    if (!log)
        return FALSE;
    read_lines(log);
    g_autofree char *whole = g_strconcat("\n", line, "\n", NULL);
    return memmem(log->text->str, log->text->len, whole, strlen(whole)) != NULL;
}

void script_log_clear(ScriptLog *log)
{
    if (!log)
        return;
    read_lines(log);
    g_string_truncate(log->text, 1);
}
