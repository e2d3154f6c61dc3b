/* The certificate authorities that the user trusts. */
#pragma once

#include <glib.h>

/* As PEM: the system's, and those in the files that SSL_CERT_FILE, CURL_CA_BUNDLE,
 * REQUESTS_CA_BUNDLE and NODE_EXTRA_CA_CERTS name. Files that cannot be read are passed over, as
 * Node does. Free with g_free. */
char *trust_certificates(void);
