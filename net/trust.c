/* Each runtime has its own variable, and the proxy connects on behalf of any of them. */
#include "net/trust.h"

#include <curl/curl.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

char *trust_certificates(void)
{
    const char *const paths[] = {
        curl_version_info(CURLVERSION_NOW)->cainfo,
        g_getenv("SSL_CERT_FILE"),
        g_getenv("CURL_CA_BUNDLE"),
        g_getenv("REQUESTS_CA_BUNDLE"),
        g_getenv("NODE_EXTRA_CA_CERTS"),
    };
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GString *all = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autofree char *text = NULL;
        if (!paths[i] || !g_hash_table_add(seen, (gpointer)paths[i]) ||
            !g_file_get_contents(paths[i], &text, NULL, NULL))
            continue;
        size_t skipped = g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
        g_string_append_c(g_string_append(all, text + skipped), '\n');
    }
    return g_string_free(all, FALSE);
}
