/* Each direction has a thread that copies with blocking calls, so back-pressure is the pipes' own
 * and our standard streams may be of any type. A line is queued before its last byte is passed on,
 * so no answer can be queued before its question. */
#include "recorder/tap/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"

#define READ_BYTES (64 << 10)

static const int passed_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

typedef struct Relay Relay;

typedef struct {
    Relay *relay;
    JsonRpcPeer sender;
    int from_fd;
    int to_fd;
    GString *line; /* the line so far; NULL once it is too long */
    GThread *thread;
} Pump;

typedef struct {
    JsonRpcPeer sender;
    GString *text; /* NULL if it was not kept */
} Line;

struct Relay {
    RelayWatcher *watcher;
    uv_process_t process;
    uv_signal_t signals[G_N_ELEMENTS(passed_signals)];
    uv_async_t wake;
    GAsyncQueue *lines;
    gint queued_bytes; /* atomic */
    int ended_fds[2];  /* a pipe that is closed when the command ends */
    Pump pumps[2];     /* by sender */
    int status;
};

static void queue_line(Pump *pump)
{
    Relay *relay = pump->relay;
    Line *line = g_new0(Line, 1);
    line->sender = pump->sender;
    if (pump->line && g_atomic_int_get(&relay->queued_bytes) < RELAY_MAX_BYTES) {
        g_atomic_int_add(&relay->queued_bytes, (gint)pump->line->len);
        line->text = g_steal_pointer(&pump->line);
    }
    pump->line = pump->line ? g_string_truncate(pump->line, 0) : g_string_new(NULL);
    g_async_queue_push(relay->lines, line);
    uv_async_send(&relay->wake);
}

static void split_lines(Pump *pump, const char *data, size_t len)
{
    for (const char *end = data + len; data < end;) {
        const char *newline = memchr(data, '\n', end - data);
        size_t part = (newline ? newline : end) - data;
        if (pump->line && pump->line->len + part > RELAY_MAX_BYTES)
            g_string_free(g_steal_pointer(&pump->line), TRUE);
        if (pump->line)
            g_string_append_len(pump->line, data, part);
        if (newline)
            queue_line(pump);
        data += part + (newline != NULL);
    }
}

/* Once the command has ended, what it wrote is still passed on, but nothing else is waited for: a
 * process that it left behind may hold the pipes for ever. */
static gboolean await(const Pump *pump, int fd, short event)
{
    gboolean outbound = pump->sender == JSONRPC_SERVER;
    struct pollfd fds[] = {{fd, event, 0}, {pump->relay->ended_fds[0], POLLIN, 0}};
    while (poll(fds, outbound && event == POLLOUT ? 1 : 2, -1) < 0) {
        if (errno != EINTR)
            return FALSE;
    }
    return fds[0].revents && (outbound || !fds[1].revents);
}

static gboolean may_retry(ssize_t result)
{
    return result < 0 && (errno == EINTR || errno == EAGAIN);
}

static gboolean pass_on(const Pump *pump, const char *data, size_t len)
{
    while (len > 0) {
        ssize_t written = write(pump->to_fd, data, len);
        if (may_retry(written) && await(pump, pump->to_fd, POLLOUT))
            continue;
        if (written < 0)
            return FALSE;
        data += written;
        len -= written;
    }
    return TRUE;
}

static gpointer run_pump(gpointer data)
{
    Pump *pump = data;
    g_autofree char *buffer = g_malloc(READ_BYTES);
    while (await(pump, pump->from_fd, POLLIN)) {
        ssize_t len = read(pump->from_fd, buffer, READ_BYTES);
        if (may_retry(len))
            continue;
        if (len <= 0)
            break;
        split_lines(pump, buffer, len);
        if (!pass_on(pump, buffer, len))
            break;
    }
    if (!pump->line || pump->line->len > 0)
        queue_line(pump);
    g_string_free(pump->line, TRUE);
    close(pump->from_fd);
    close(pump->to_fd);
    return NULL;
}

static void show_lines(uv_async_t *wake)
{
    Relay *relay = wake->data;
    for (Line *line; (line = g_async_queue_try_pop(relay->lines)); g_free(line)) {
        g_autoptr(GString) text = line->text;
        size_t len = text ? text->len : 0;
        relay->watcher->line(relay->watcher, line->sender, text ? text->str : NULL, len);
        g_atomic_int_add(&relay->queued_bytes, -(gint)len);
    }
}

static void on_signal(uv_signal_t *handle, int number)
{
    Relay *relay = handle->data;
    if (relay->status < 0)
        uv_process_kill(&relay->process, number);
}

static void on_ended(uv_process_t *process, int64_t status, int signal_number)
{
    Relay *relay = process->data;
    relay->status = signal_number ? 128 + signal_number : (int)status;
}

/* Moves a standard stream to a descriptor that a pump may close, so that the other end sees it. */
static int take_stream(int fd)
{
    int taken = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(nothing, fd);
    close(nothing);
    return taken;
}

static void start_pump(Relay *relay, JsonRpcPeer sender, int from_fd, int to_fd)
{
    Pump *pump = &relay->pumps[sender];
    *pump = (Pump){relay, sender, from_fd, to_fd, g_string_new(NULL), NULL};
    pump->thread = g_thread_new("relay", run_pump, pump);
}

static gboolean start(Relay *relay, uv_loop_t *loop, char **command, GError **error)
{
    int input[2];
    int output[2];
    if (uv_pipe(input, 0, UV_NONBLOCK_PIPE) || uv_pipe(output, 0, 0) ||
        uv_pipe(relay->ended_fds, 0, 0))
        return error_set_errno(error, ERROR_RUN, "cannot make a pipe");
    uv_stdio_container_t streams[] = {
        {UV_INHERIT_FD, {.fd = input[0]}},
        {UV_INHERIT_FD, {.fd = output[1]}},
        {UV_INHERIT_FD, {.fd = STDERR_FILENO}},
    };
    uv_process_options_t options = {
        .exit_cb = on_ended,
        .file = command[0],
        .args = command,
        .stdio = streams,
        .stdio_count = G_N_ELEMENTS(streams),
    };
    int failure = uv_spawn(loop, &relay->process, &options);
    close(input[0]);
    close(output[1]);
    if (failure)
        return error_set(error, ERROR_INPUT, "cannot run \"%s\": %s", command[0],
                         uv_strerror(failure));
    start_pump(relay, JSONRPC_CLIENT, take_stream(STDIN_FILENO), input[1]);
    start_pump(relay, JSONRPC_SERVER, output[0], take_stream(STDOUT_FILENO));
    return TRUE;
}

static void run_to_end(Relay *relay, uv_loop_t *loop)
{
    while (relay->status < 0)
        uv_run(loop, UV_RUN_ONCE);
    /* A client that has stopped reading holds up the last output, and must be able to end us. */
    for (size_t i = 0; i < G_N_ELEMENTS(passed_signals); i++)
        uv_signal_stop(&relay->signals[i]);
    close(relay->ended_fds[1]);
    for (size_t i = 0; i < G_N_ELEMENTS(relay->pumps); i++)
        g_thread_join(relay->pumps[i].thread);
    close(relay->ended_fds[0]);
    show_lines(&relay->wake);
}

int relay_run(uv_loop_t *loop, char **command, RelayWatcher *watcher, GError **error)
{
    g_autoptr(GAsyncQueue) lines = g_async_queue_new();
    Relay relay = {.watcher = watcher, .lines = lines, .status = -1};
    relay.process.data = relay.wake.data = &relay;
    signal(SIGPIPE, SIG_IGN);
    uv_async_init(loop, &relay.wake, show_lines);
    for (size_t i = 0; i < G_N_ELEMENTS(passed_signals); i++) {
        relay.signals[i].data = &relay;
        uv_signal_init(loop, &relay.signals[i]);
        uv_signal_start(&relay.signals[i], on_signal, passed_signals[i]);
    }
    if (start(&relay, loop, command, error))
        run_to_end(&relay, loop);
    for (size_t i = 0; i < G_N_ELEMENTS(passed_signals); i++)
        uv_close((uv_handle_t *)&relay.signals[i], NULL);
    uv_close((uv_handle_t *)&relay.wake, NULL);
    if (relay.process.loop)
        uv_close((uv_handle_t *)&relay.process, NULL);
    uv_run(loop, UV_RUN_NOWAIT);
    return relay.status;
}
