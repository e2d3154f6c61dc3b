#include "net/trust.h"

#include <openssl/err.h>
#include <openssl/x509_vfy.h>
#include <string.h>

#include "base/text.h"

char *trust_join(const char *first, const char *const *files)
{
    GString *all = g_string_new(first);
    for (; files && *files; files++) {
        g_autofree char *text = NULL;
        if (!g_file_get_contents(*files, &text, NULL, NULL))
            continue;
        g_string_append_c(g_string_append(all, text_skip_mark(text)), '\n');
    }
    return g_string_free(all, FALSE);
}

X509_STORE *trust_store_new(const Network *network)
{
    X509_STORE *store = X509_STORE_new();
    for (char **path = network->authority_files; *path; path++)
        X509_STORE_load_file(store, *path);
    if (network->authority_folder)
        X509_STORE_load_path(store, network->authority_folder);
    /* As in curl, a trusted intermediate is enough. */
    X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
    ERR_clear_error();
    return store;
}
