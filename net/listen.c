/* From an address as a user types it to a listening socket. */
#include <errno.h>
#include <netdb.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "net/server.h"

typedef struct addrinfo AddressInfo;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AddressInfo, freeaddrinfo)

static AddressInfo *resolve(const char *address, GError **error)
{
    const char *colon = strrchr(address, ':');
    const char *port = colon ? colon + 1 : address;
    if (strchr(address, '/') || !g_ascii_string_to_unsigned(port, 10, 0, 65535, NULL, NULL)) {
        error_set(error, ERROR_INPUT,
                  "cannot listen on \"%s\": expected HOST:PORT, such as 127.0.0.1:8484", address);
        return NULL;
    }
    g_autofree char *host = http_host_of(colon ? address : "");
    /* Clients try both addresses of "localhost", but some try only this one. */
    const char *name = !*host || strcmp(host, "localhost") == 0 ? "127.0.0.1" : host;
    const AddressInfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    AddressInfo *found = NULL;
    int result = getaddrinfo(name, port, &hints, &found);
    if (result != 0)
        error_set(error, ERROR_INPUT, "cannot listen on \"%s\": %s", address, gai_strerror(result));
    return found;
}

static char *url_of(int socket_fd)
{
    struct sockaddr_storage address;
    socklen_t len = sizeof address;
    char host[NI_MAXHOST] = "";
    char port[NI_MAXSERV] = "";
    getsockname(socket_fd, (struct sockaddr *)&address, &len);
    getnameinfo((struct sockaddr *)&address, len, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    return g_strdup_printf(strchr(host, ':') ? "http://[%s]:%s" : "http://%s:%s", host, port);
}

int http_listen(const char *address, char **url, GError **error)
{
    g_autoptr(AddressInfo) info = resolve(address, error);
    if (!info)
        return -1;
    const int on = 1;
    int socket_fd = socket(info->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (socket_fd < 0 || setsockopt(socket_fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) < 0 ||
        bind(socket_fd, info->ai_addr, info->ai_addrlen) < 0 || listen(socket_fd, SOMAXCONN) < 0) {
        error_set_errno(error, ERROR_RUN, "cannot listen on %s", address);
        if (socket_fd >= 0)
            close(socket_fd);
        return -1;
    }
    *url = url_of(socket_fd);
    return socket_fd;
}

gboolean http_listens_on_loopback(int socket_fd)
{
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } address = {0};
    socklen_t len = sizeof address;
    getsockname(socket_fd, &address.any, &len);
    if (address.any.sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&address.v6.sin6_addr);
    return ntohl(address.v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}
