#include "server/tls.h"

#include <errno.h>
#include <gnutls/gnutls.h>

static bool read_file(Scope *scope, const char *path, Slice *text)
{
    gnutls_datum_t contents;
    if (gnutls_load_file(path, &contents) < 0) {
        return invalid(scope, "cannot read %s: %s", path, strerror(errno));
    }
    bool copied = scope_copy(scope, (Slice){(const char *)contents.data, contents.size}, text);
    gnutls_free(contents.data);
    return copied;
}

static int try_pair(Slice certificate, Slice key)
{
    gnutls_certificate_credentials_t pair;
    int result = gnutls_certificate_allocate_credentials(&pair);
    if (result < 0) {
        return result;
    }
    result = gnutls_certificate_set_x509_key_mem(
        pair, &(gnutls_datum_t){(unsigned char *)certificate.data, (unsigned)certificate.length},
        &(gnutls_datum_t){(unsigned char *)key.data, (unsigned)key.length}, GNUTLS_X509_FMT_PEM);
    gnutls_certificate_free_credentials(pair);
    return result;
}

bool tls_read_files(Scope *scope, const char *certificate_path, const char *key_path,
                    Slice *certificate, Slice *key)
{
    TRY(read_file(scope, certificate_path, certificate) && read_file(scope, key_path, key));
    int result = try_pair(*certificate, *key);
    return result >= 0 ||
           invalid(scope, "%s and %s must be a certificate and its unencrypted key, in PEM: %s",
                   certificate_path, key_path, gnutls_strerror(result));
}

bool tls_handshake_awaits_client(struct MHD_Connection *http)
{
    gnutls_session_t session =
        MHD_get_connection_info(http, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session;
    /* A session has no description until its handshake is over. */
    char *description = gnutls_session_get_desc(session);
    bool over = description != NULL;
    gnutls_free(description);
    return !over && gnutls_record_get_direction(session) == 0;
}
