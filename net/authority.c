/* The extensions here are the ones that strict clients (Python 3.13, rustls, Go) insist on. */
#include "net/authority.h"

#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <string.h>

#define DAY_SECONDS (24L * 60 * 60)
/* A proxy may run for years, but clients refuse a host's certificate that lasts so long. */
#define AUTHORITY_DAYS 3650
#define HOST_DAYS 365
#define MAX_HOST_BYTES 253

G_DEFINE_AUTOPTR_CLEANUP_FUNC(X509, X509_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(X509_EXTENSION, X509_EXTENSION_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIO, BIO_free)

struct Authority {
    EVP_PKEY *key;
    X509 *certificate;
    EVP_PKEY *host_key; /* shared by every host's certificate */
    SSL_CTX *context;
    GString *more_names; /* each after a comma */
};

typedef struct {
    int nid; /* 0 ends a table */
    const char *value;
} Extension;

/* With sound arguments, OpenSSL fails here only for lack of memory or entropy. */
static void must(gboolean succeeded)
{
    if (!succeeded)
        g_error("OpenSSL could not make a certificate");
}

/* Self-signed while the authority has no certificate yet. */
static X509 *issue(const Authority *authority, const char *name, EVP_PKEY *key,
                   const Extension *extensions)
{
    X509 *certificate = X509_new();
    must(certificate != NULL);
    X509 *issuer = authority->certificate ? authority->certificate : certificate;
    long days = authority->certificate ? HOST_DAYS : AUTHORITY_DAYS;
    guint64 serial = (guint64)g_random_int() << 31 | g_random_int() | 1;
    must(X509_set_version(certificate, X509_VERSION_3) &&
         ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), serial) &&
         X509_gmtime_adj(X509_getm_notBefore(certificate), -DAY_SECONDS) &&
         X509_gmtime_adj(X509_getm_notAfter(certificate), days * DAY_SECONDS) &&
         X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_ASC,
                                    (const unsigned char *)name, -1, -1, 0) &&
         X509_set_issuer_name(certificate, X509_get_subject_name(issuer)) &&
         X509_set_pubkey(certificate, key));

    X509V3_CTX context = {0};
    X509V3_set_ctx(&context, issuer, certificate, NULL, NULL, 0);
    for (const Extension *row = extensions; row->nid; row++) {
        g_autoptr(X509_EXTENSION) extension =
            X509V3_EXT_conf_nid(NULL, &context, row->nid, row->value);
        must(extension && X509_add_ext(certificate, extension, -1));
    }
    must(X509_sign(certificate, authority->key, EVP_sha256()));
    return certificate;
}

Authority *authority_new(void)
{
    static const Extension extensions[] = {
        {NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
        {NID_key_usage, "critical,keyCertSign"},
        {NID_subject_key_identifier, "hash"},
        {0},
    };
    Authority *authority = g_new0(Authority, 1);
    authority->more_names = g_string_new(NULL);
    authority->key = EVP_EC_gen("P-256");
    authority->host_key = EVP_EC_gen("P-256");
    authority->context = SSL_CTX_new(TLS_server_method());
    must(authority->key && authority->host_key && authority->context);
    /* Clients find an issuer by name, and one recording may run inside another. */
    g_autofree char *name = g_strdup_printf("Gatepost recording %08x", g_random_int());
    authority->certificate = issue(authority, name, authority->key, extensions);
    return authority;
}

void authority_free(Authority *authority)
{
    if (!authority)
        return;
    SSL_CTX_free(authority->context);
    X509_free(authority->certificate);
    EVP_PKEY_free(authority->host_key);
    EVP_PKEY_free(authority->key);
    g_string_free(authority->more_names, TRUE);
    g_free(authority);
}

char *authority_certificate(const Authority *authority)
{
    g_autoptr(BIO) memory = BIO_new(BIO_s_mem());
    must(memory && PEM_write_bio_X509(memory, authority->certificate));
    char *text;
    size_t len = BIO_get_mem_data(memory, &text);
    return g_strndup(text, len);
}

static char *alternative_name(const char *host)
{
    size_t len = strlen(host);
    if (g_hostname_is_ip_address(host) && !strchr(host, '%'))
        return g_strconcat("IP:", host, NULL);
    if (len == 0 || len > MAX_HOST_BYTES || strspn(host, G_CSET_a_2_z G_CSET_DIGITS "-._") != len)
        return NULL;
    return g_strconcat("DNS:", host, NULL);
}

void authority_add_host(Authority *authority, const char *host)
{
    g_autofree char *lower = g_ascii_strdown(host, -1);
    g_autofree char *name = alternative_name(lower);
    if (name)
        g_string_append_printf(authority->more_names, ",%s", name);
}

SSL *authority_impersonate(Authority *authority, const char *host)
{
    g_autofree char *name = alternative_name(host);
    if (!name)
        return NULL;
    g_autofree char *names = g_strconcat(name, authority->more_names->str, NULL);
    const Extension extensions[] = {
        {NID_basic_constraints, "critical,CA:FALSE"},
        {NID_key_usage, "critical,digitalSignature"},
        {NID_ext_key_usage, "serverAuth"},
        {NID_authority_key_identifier, "keyid"},
        {NID_subject_alt_name, names},
        {0},
    };
    g_autoptr(X509) certificate = issue(authority, "Gatepost", authority->host_key, extensions);
    SSL *tls = SSL_new(authority->context);
    must(tls && SSL_use_certificate(tls, certificate) &&
         SSL_use_PrivateKey(tls, authority->host_key));
    return tls;
}
