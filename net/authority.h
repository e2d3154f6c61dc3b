/* A certificate authority for one run. Its key exists only in this process's memory. */
#pragma once

#include <glib.h>
#include <openssl/types.h>

typedef struct Authority Authority;

Authority *authority_new(void);
void authority_free(Authority *authority);

/* Its certificate as PEM, for clients to trust. Free with g_free. */
char *authority_certificate(const Authority *authority);

/* Has each later certificate name this host too. */
void authority_add_host(Authority *authority, const char *host);

/* The server's side of a TLS session with a certificate for `host`, which is a name or an IP
 * address. NULL if it is neither. The session may outlive the authority. */
SSL *authority_impersonate(Authority *authority, const char *host);
