/* A stream reads even while its owner is busy, since that is the only way to see the peer leave. */
#include "net/stream.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#define READ_BYTES (256 << 10)
#define FLUSH_BYTES (64 << 10)
#define CONGESTED_BYTES (256 << 10)
#define MAX_BACKLOG_BYTES (256 << 10)
#define KEEPALIVE_SECONDS 60
/* Closing with input unread resets the connection, which can destroy a refusal on its way. */
#define LINGER_MS 5000

typedef enum {
    STREAM_OPEN,
    STREAM_FINISHING,
    STREAM_CLOSED,
} StreamState;

struct Stream {
    uv_tcp_t tcp;
    uv_idle_t soon;
    uv_timer_t linger;
    uv_shutdown_t shutdown;
    int handles;
    StreamState state;
    const StreamEvents *events;
    void *owner;
    SSL *tls;
    GString *output;
    GString *backlog; /* input that the owner has not taken */
    gboolean offer_due;
    gboolean congested;
    gboolean broken; /* a write failed */
    gboolean read_all;
    gboolean sent_all;
};

typedef struct {
    uv_write_t request;
    char bytes[];
} Write;

static void on_soon(uv_idle_t *soon);
static void on_read(uv_stream_t *tcp, ssize_t len, const uv_buf_t *buffer);
static void decrypt(Stream *stream, const char *data, size_t len);

static uv_stream_t *socket_of(Stream *stream)
{
    return (uv_stream_t *)&stream->tcp;
}

static void wake_soon(Stream *stream)
{
    if (stream->state != STREAM_CLOSED)
        uv_idle_start(&stream->soon, on_soon);
}

/* Closing */

static void on_handle_closed(uv_handle_t *handle)
{
    Stream *stream = handle->data;
    if (--stream->handles > 0)
        return;
    stream->events->freed(stream->owner);
    SSL_free(stream->tls);
    g_string_free(stream->output, TRUE);
    g_string_free(stream->backlog, TRUE);
    g_free(stream);
}

void stream_close(Stream *stream)
{
    if (stream->state == STREAM_CLOSED)
        return;
    stream_flush(stream);
    stream->state = STREAM_CLOSED;
    uv_close((uv_handle_t *)&stream->tcp, on_handle_closed);
    uv_close((uv_handle_t *)&stream->soon, on_handle_closed);
    uv_close((uv_handle_t *)&stream->linger, on_handle_closed);
}

static void close_and_notify(Stream *stream, void (*close_it)(Stream *))
{
    gboolean was_open = stream->state == STREAM_OPEN;
    close_it(stream);
    if (was_open)
        stream->events->left(stream->owner);
}

static void on_lingered(uv_timer_t *linger)
{
    stream_close(linger->data);
}

static void on_shut_down(uv_shutdown_t *request, int status)
{
    Stream *stream = request->handle->data;
    stream->sent_all = TRUE;
    if (status < 0 || stream->read_all)
        stream_close(stream);
    else if (stream->state != STREAM_CLOSED)
        uv_timer_start(&stream->linger, on_lingered, LINGER_MS, 0);
}

/* Writing */

static void on_written(uv_write_t *request, int status)
{
    Stream *stream = request->handle->data;
    g_free(request);
    if (status < 0) {
        close_and_notify(stream, stream_close);
    } else if (stream->congested && stream->tcp.write_queue_size == 0) {
        stream->congested = FALSE;
        if (stream->state == STREAM_OPEN)
            stream->events->drained(stream->owner);
    }
}

static void transmit(Stream *stream, char *data, size_t len)
{
    if (len == 0 || stream->broken)
        return;
    uv_buf_t buffer = uv_buf_init(data, len);
    int tried = uv_try_write(socket_of(stream), &buffer, 1);
    size_t sent = MAX(tried, 0);
    if (sent == len)
        return;

    Write *write = g_malloc(sizeof *write + len - sent);
    buffer = uv_buf_init(memcpy(write->bytes, data + sent, len - sent), len - sent);
    if (uv_write(&write->request, socket_of(stream), &buffer, 1, on_written) < 0) {
        g_free(write);
        stream->broken = TRUE;
        wake_soon(stream);
    }
}

static void transmit_records(Stream *stream)
{
    char *records;
    size_t len = BIO_get_mem_data(SSL_get_wbio(stream->tls), &records);
    transmit(stream, records, len);
    (void)BIO_reset(SSL_get_wbio(stream->tls));
}

GString *stream_output(Stream *stream)
{
    return stream->output;
}

void stream_flush(Stream *stream)
{
    GString *output = stream->output;
    if (stream->state == STREAM_OPEN && output->len > 0) {
        if (stream->tls) {
            SSL_write(stream->tls, output->str, output->len);
            transmit_records(stream);
        } else {
            transmit(stream, output->str, output->len);
        }
    }
    g_string_truncate(output, 0);
}

gboolean stream_send(Stream *stream)
{
    if (stream->output->len >= FLUSH_BYTES)
        stream_flush(stream);
    else
        wake_soon(stream);
    if (stream->tcp.write_queue_size > CONGESTED_BYTES)
        stream->congested = TRUE;
    return !stream->congested;
}

/* Reading */

static void lend_buffer(uv_handle_t *tcp, size_t suggested, uv_buf_t *buffer)
{
    static _Thread_local char bytes[READ_BYTES];
    *buffer = uv_buf_init(bytes, sizeof bytes);
}

static void keep_reading(Stream *stream)
{
    if (stream->state == STREAM_OPEN && stream->backlog->len > MAX_BACKLOG_BYTES)
        uv_read_stop(socket_of(stream));
    else if (stream->state != STREAM_CLOSED && !stream->read_all)
        uv_read_start(socket_of(stream), lend_buffer, on_read);
}

static void deliver_data(Stream *stream, const char *data, size_t len)
{
    const SSL *tls = stream->tls;
    size_t taken = stream->backlog->len == 0;
    while (taken > 0 && len > 0 && stream->state == STREAM_OPEN && stream->tls == tls) {
        taken = stream->events->data(stream->owner, data, len);
        data += taken;
        len -= taken;
    }
    if (len == 0 || stream->state != STREAM_OPEN)
        return;
    if (stream->tls != tls)
        decrypt(stream, data, len);
    else
        g_string_append_len(stream->backlog, data, len);
}

static void decrypt(Stream *stream, const char *data, size_t len)
{
    BIO_write(SSL_get_rbio(stream->tls), data, len);
    while (stream->state == STREAM_OPEN) {
        char plain[SSL3_RT_MAX_PLAIN_LENGTH];
        ERR_clear_error();
        int plain_len = SSL_read(stream->tls, plain, sizeof plain);
        gboolean ended =
            plain_len <= 0 && SSL_get_error(stream->tls, plain_len) != SSL_ERROR_WANT_READ;
        transmit_records(stream);
        if (ended)
            close_and_notify(stream, stream_finish);
        if (plain_len <= 0)
            return;
        deliver_data(stream, plain, plain_len);
    }
}

static void on_read(uv_stream_t *tcp, ssize_t len, const uv_buf_t *buffer)
{
    Stream *stream = tcp->data;
    if (len < 0) {
        stream->read_all = TRUE;
        close_and_notify(stream, len == UV_EOF && !stream->sent_all ? stream_finish : stream_close);
        return;
    }
    if (stream->state != STREAM_OPEN)
        return;
    if (stream->tls)
        decrypt(stream, buffer->base, len);
    else
        deliver_data(stream, buffer->base, len);
    keep_reading(stream);
}

static void on_soon(uv_idle_t *soon)
{
    Stream *stream = soon->data;
    uv_idle_stop(soon);
    stream_flush(stream);
    if (stream->broken) {
        close_and_notify(stream, stream_close);
    } else if (stream->offer_due) {
        stream->offer_due = FALSE;
        g_autoptr(GString) waiting = stream->backlog;
        stream->backlog = g_string_new(NULL);
        deliver_data(stream, waiting->str, waiting->len);
        keep_reading(stream);
    }
}

void stream_offer_again(Stream *stream)
{
    if (stream->backlog->len == 0)
        return;
    stream->offer_due = TRUE;
    wake_soon(stream);
}

/* The stream as a whole */

Stream *stream_accept(uv_stream_t *listener, const StreamEvents *events, void *owner)
{
    Stream *stream = g_new0(Stream, 1);
    stream->events = events;
    stream->owner = owner;
    stream->output = g_string_new(NULL);
    stream->backlog = g_string_new(NULL);
    uv_tcp_init(listener->loop, &stream->tcp);
    uv_idle_init(listener->loop, &stream->soon);
    uv_timer_init(listener->loop, &stream->linger);
    stream->tcp.data = stream->soon.data = stream->linger.data = stream;
    stream->handles = 3;

    if (uv_accept(listener, socket_of(stream)) < 0) {
        stream_close(stream);
        return stream;
    }
    uv_tcp_nodelay(&stream->tcp, TRUE);
    uv_tcp_keepalive(&stream->tcp, TRUE, KEEPALIVE_SECONDS);
    keep_reading(stream);
    return stream;
}

int stream_socket(const Stream *stream)
{
    uv_os_fd_t fd = -1;
    uv_fileno((const uv_handle_t *)&stream->tcp, &fd);
    return fd;
}

void stream_start_tls(Stream *stream, SSL *tls)
{
    stream_flush(stream);
    SSL_set_bio(tls, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    SSL_set_accept_state(tls);
    stream->tls = tls;
}

gboolean stream_has_tls(const Stream *stream)
{
    return stream->tls != NULL;
}

void stream_finish(Stream *stream)
{
    if (stream->state != STREAM_OPEN)
        return;
    stream_flush(stream);
    if (stream->tls && SSL_is_init_finished(stream->tls)) {
        SSL_shutdown(stream->tls);
        transmit_records(stream);
    }
    stream->state = STREAM_FINISHING;
    if (uv_shutdown(&stream->shutdown, socket_of(stream), on_shut_down) < 0)
        stream_close(stream);
    keep_reading(stream);
}
