/* The certificate authorities that the user trusts: the system's, and those in the files that
 * SSL_CERT_FILE, CURL_CA_BUNDLE, REQUESTS_CA_BUNDLE and NODE_EXTRA_CA_CERTS name. A file that
 * cannot be read is passed over, as Node does. */
#pragma once

#include <openssl/types.h>

/* As PEM. Free with g_free. */
char *trust_certificates(void);
/* As a store, which also looks in SSL_CERT_DIR. */
X509_STORE *trust_store_new(void);
