/* tls.h: the little that we need from GnuTLS ourselves. */
#pragma once
#include "base/scope.h"

#include <microhttpd.h>

#define TLS_PRIORITIES "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"

/* Reads two PEM files, and checks that the key is the certificate's. */
MUST_USE bool tls_read_files(Scope *scope, const char *certificate_path, const char *key_path,
                             Slice *certificate, Slice *key);

bool tls_handshake_awaits_client(struct MHD_Connection *http);
