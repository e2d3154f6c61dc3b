/* The command's descendants are recognised by a resource limit, which they inherit and keep where
 * they leave the session or write over their environment. Linux has not applied this one since 2.4.
 */
#include "recorder/record/leftovers.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <unistd.h>

#include "net/server.h"
#include "net/upstream.h"

/* A harness's helpers end a moment after it. */
#define GRACE_MS 300
#define GRACE_STEP_MS 20
#define CHECK_INTERVAL_MS 2000
#define MARK_LIMIT RLIMIT_LOCKS

typedef struct {
    HttpBackend front;
    HttpBackend *upstream;
} PassThrough;

rlim_t leftovers_new_mark(void)
{
    return (rlim_t)G_MAXINT32 / 2 + (rlim_t)g_random_int_range(0, G_MAXINT32 / 2);
}

void leftovers_take_mark(rlim_t mark)
{
    struct rlimit limit = {0};
    getrlimit(MARK_LIMIT, &limit);
    limit.rlim_cur = mark;
    setrlimit(MARK_LIMIT, &limit);
}

GArray *leftovers_list(rlim_t mark)
{
    GArray *pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
    glob_t found = {0};
    glob("/proc/[0-9]*", GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        pid_t pid = (pid_t)g_ascii_strtoll(found.gl_pathv[i] + strlen("/proc/"), NULL, 10);
        struct rlimit limit = {0};
        if (prlimit(pid, MARK_LIMIT, NULL, &limit) != 0 || limit.rlim_cur != mark)
            continue;
        /* A process that has ended, but is not yet reaped, has no program. */
        g_autofree char *program = g_strconcat(found.gl_pathv[i], "/exe", NULL);
        if (access(program, F_OK) == 0 || errno != ENOENT)
            g_array_append_val(pids, pid);
    }
    globfree(&found);
    return pids;
}

static gboolean any_left(rlim_t mark)
{
    g_autoptr(GArray) pids = leftovers_list(mark);
    return pids->len > 0;
}

static HttpCall *pass_on(HttpBackend *front, HttpRequest *request, HttpReply *reply)
{
    HttpBackend *upstream = ((PassThrough *)front)->upstream;
    if (!request->origin && g_str_has_prefix(request->target, "/gatepost/"))
        return http_reply_error(reply, 410, "the recording has ended");
    return upstream->open(upstream, request, reply);
}

static void on_tick(uv_timer_t *timer)
{
    if (!any_left(*(const rlim_t *)timer->data))
        uv_stop(timer->loop);
}

/* Whoever waits for the end of this program's output must not wait for the leftovers too. So the
 * descriptors that it inherited go, which are those that stay open across an exec. */
static void detach(void)
{
    setsid();
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    int null_fd = open("/dev/null", O_RDWR | O_CLOEXEC);
    g_autoptr(GDir) listing = g_dir_open("/proc/self/fd", 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        int fd = (int)g_ascii_strtoll(name, NULL, 10);
        if (fd <= STDERR_FILENO || fcntl(fd, F_GETFD) == 0)
            dup2(null_fd, fd);
    }
}

static void serve_until_none(const LeftoversProxy *proxy)
{
    uv_loop_t loop;
    uv_loop_init(&loop);
    Upstream *upstream = upstream_new(&loop, proxy->network, proxy->upstream, TRUE, NULL);
    PassThrough pass_through = {.front.open = pass_on, .upstream = upstream_backend(upstream)};
    const HttpForward forward = {.hosts = (const char *const[]){NULL},
                                 .own_url = proxy->url,
                                 .others = pass_through.upstream};
    HttpServer *server = http_server_new(&loop, proxy->listener_fd, &pass_through.front);
    http_server_forward(server, &forward);
    if (network_has_login(proxy->network))
        http_server_keep_to_user(server);
    uv_timer_t timer = {.data = (void *)&proxy->mark};
    uv_timer_init(&loop, &timer);
    uv_timer_start(&timer, on_tick, CHECK_INTERVAL_MS, CHECK_INTERVAL_MS);
    uv_run(&loop, UV_RUN_DEFAULT);
}

gboolean leftovers_serve(const LeftoversProxy *proxy, Invocation *invocation)
{
    for (int waited_ms = 0; waited_ms < GRACE_MS; waited_ms += GRACE_STEP_MS) {
        if (!any_left(proxy->mark))
            return FALSE;
        g_usleep(GRACE_STEP_MS * G_TIME_SPAN_MILLISECOND);
    }
    pid_t pid = fork();
    if (pid == 0) {
        detach();
        serve_until_none(proxy);
        invocation_free(invocation);
        _exit(0);
    }
    if (pid > 0)
        invocation_keep_files(invocation);
    return pid > 0;
}
