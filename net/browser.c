#include "net/browser.h"

#include <string.h>

/* Whoever owns a name in the DNS can point it at loopback, which makes their page same-origin. */
static gboolean could_be_rebound(const char *authority)
{
    g_autofree char *host = http_host_of(authority);
    return !g_hostname_is_ip_address(host) && strcmp(host, "localhost") != 0 &&
           !g_str_has_suffix(host, ".localhost");
}

const char *browser_refusal(const HttpRequest *request, gboolean loopback)
{
    if (http_headers_get(request->headers, "Origin"))
        return "requests from web pages are refused, and this one has an Origin header";

    /* Sec-Fetch-Mode proves nothing: Node's fetch sends it. Electron's sends a site of "none". */
    const char *site = http_headers_get(request->headers, "Sec-Fetch-Site");
    if (site && strcmp(site, "none") != 0)
        return "requests from web pages are refused, and this one has a Sec-Fetch-Site header";

    const char *host = http_headers_get(request->headers, "Host");
    if (loopback && host && could_be_rebound(host))
        return "on loopback, the Host header must be localhost or an IP address";
    return NULL;
}
