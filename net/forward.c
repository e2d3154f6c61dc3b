#include "net/forward.h"

gboolean http_forward_opens(const char *const *hosts, const char *url)
{
    int port = 0;
    g_autofree char *host = http_split_origin(url, &port);
    for (; *hosts; hosts++) {
        gboolean closed = **hosts == '!';
        const char *written = *hosts + closed;
        gboolean bare = g_hostname_is_ip_address(written);
        g_autofree char *pattern = bare ? g_ascii_strdown(written, -1) : http_host_of(written);
        int only_port = bare ? 0 : http_port_of(written);
        if (g_pattern_match_simple(pattern, host) && (!only_port || only_port == port))
            return !closed;
    }
    return FALSE;
}
