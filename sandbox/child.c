#include "sandbox/child.h"

#include <signal.h>
#include <unistd.h>

#define READ_BYTES (64 << 10)

struct Child {
    ChildOwner *owner;
    SandboxProcess process;
    uv_pipe_t input;
    uv_pipe_t outputs[2]; /* stdout, stderr */
    uv_poll_t exit;
    guint awaited; /* the outputs that are still open, and the exit */
    guint handles; /* not yet closed */
    guint writes;  /* under way */
    gboolean input_ended;
    char buffer[READ_BYTES];
};

typedef struct {
    uv_write_t request;
    char *data;
} Write;

static void on_closed(uv_handle_t *handle)
{
    Child *child = handle->data;
    if (--child->handles == 0)
        g_free(child);
}

static void close_handle(void *handle)
{
    if (!uv_is_closing(handle))
        uv_close(handle, on_closed);
}

static void count_down(Child *child)
{
    if (--child->awaited == 0)
        child->owner->ended(child->owner);
}

static void on_alloc(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer)
{
    Child *child = handle->data;
    *buffer = uv_buf_init(child->buffer, sizeof child->buffer);
}

static void on_read(uv_stream_t *stream, ssize_t len, const uv_buf_t *buffer)
{
    Child *child = stream->data;
    if (len > 0) {
        child->owner->output(child->owner, buffer->base, len,
                             stream == (uv_stream_t *)&child->outputs[1]);
    } else if (len < 0) {
        uv_read_stop(stream);
        count_down(child);
    }
}

static void on_exit_seen(uv_poll_t *poll, int status, int events)
{
    uv_poll_stop(poll);
    count_down(poll->data);
}

/* Returns whether there is such a descriptor. */
static gboolean open_pipe(Child *child, uv_loop_t *loop, uv_pipe_t *pipe, int fd)
{
    uv_pipe_init(loop, pipe, FALSE);
    pipe->data = child;
    child->handles++;
    return fd >= 0 && uv_pipe_open(pipe, fd) == 0;
}

Child *child_start(uv_loop_t *loop, const SandboxSpec *spec, ChildOwner *owner, GError **error)
{
    g_autofree Child *child = g_new0(Child, 1);
    if (!sandbox_start(spec, &child->process, error))
        return NULL;
    signal(SIGPIPE, SIG_IGN);
    child->owner = owner;
    open_pipe(child, loop, &child->input, child->process.input_fd);
    const int output_fds[] = {child->process.output_fd, child->process.error_fd};
    for (size_t i = 0; i < G_N_ELEMENTS(output_fds); i++) {
        if (open_pipe(child, loop, &child->outputs[i], output_fds[i]))
            child->awaited += !uv_read_start((uv_stream_t *)&child->outputs[i], on_alloc, on_read);
    }
    uv_poll_init(loop, &child->exit, child->process.exit_fd);
    uv_poll_start(&child->exit, UV_READABLE, on_exit_seen);
    child->exit.data = child;
    child->handles++;
    child->awaited++;
    return g_steal_pointer(&child);
}

int child_take_listener(Child *child, SandboxPort port)
{
    int *slot = &child->process.listener_fds[port - SANDBOX_PORT_MODEL];
    int fd = *slot;
    *slot = -1;
    return fd;
}

static void on_written(uv_write_t *request, int status)
{
    Write *write = (Write *)request;
    Child *child = request->data;
    g_free(write->data);
    g_free(write);
    if (--child->writes == 0 && child->input_ended)
        close_handle(&child->input);
}

void child_write(Child *child, const char *data, size_t len)
{
    if (child->input_ended)
        return;
    Write *write = g_new0(Write, 1);
    write->request.data = child;
    write->data = g_memdup2(data, len);
    uv_buf_t buffer = uv_buf_init(write->data, len);
    child->writes++;
    int status = uv_write(&write->request, (uv_stream_t *)&child->input, &buffer, 1, on_written);
    if (status < 0)
        on_written(&write->request, status);
}

void child_close_input(Child *child)
{
    child->input_ended = TRUE;
    if (child->writes == 0)
        close_handle(&child->input);
}

int child_stop(Child *child)
{
    close_handle(&child->input);
    close_handle(&child->outputs[0]);
    close_handle(&child->outputs[1]);
    close_handle(&child->exit);
    for (size_t i = 0; i < SANDBOX_PORT_COUNT; i++) {
        if (child->process.listener_fds[i] >= 0)
            close(child->process.listener_fds[i]);
    }
    return sandbox_stop(&child->process);
}
