/* Each runtime has its own variable, and the proxy connects on behalf of any of them. */
#include "net/trust.h"

#include <curl/curl.h>
#include <openssl/err.h>
#include <openssl/x509_vfy.h>
#include <string.h>

#include "base/array.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The paths are borrowed. */
static GPtrArray *list_files(void)
{
    const char *const paths[] = {
        curl_version_info(CURLVERSION_NOW)->cainfo,
        g_getenv("SSL_CERT_FILE"),
        g_getenv("CURL_CA_BUNDLE"),
        g_getenv("REQUESTS_CA_BUNDLE"),
        g_getenv("NODE_EXTRA_CA_CERTS"),
    };
    GPtrArray *files = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        if (paths[i] && !g_ptr_array_find_with_equal_func(files, paths[i], g_str_equal, NULL))
            g_ptr_array_add(files, (gpointer)paths[i]);
    }
    return files;
}

char *trust_certificates(void)
{
    g_autoptr(GPtrArray) files = list_files();
    GString *all = g_string_new(NULL);
    ARRAY_EACH (const char, path, files) {
        g_autofree char *text = NULL;
        if (!g_file_get_contents(path, &text, NULL, NULL))
            continue;
        size_t skipped = g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
        g_string_append_c(g_string_append(all, text + skipped), '\n');
    }
    return g_string_free(all, FALSE);
}

X509_STORE *trust_store_new(void)
{
    g_autoptr(GPtrArray) files = list_files();
    X509_STORE *store = X509_STORE_new();
    ARRAY_EACH (const char, path, files)
        X509_STORE_load_file(store, path);
    if (g_getenv("SSL_CERT_DIR"))
        X509_STORE_load_path(store, g_getenv("SSL_CERT_DIR"));
    /* As in curl, a trusted intermediate is enough. */
    X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
    ERR_clear_error();
    return store;
}
