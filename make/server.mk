# The TLS tests make their own certificate.
TEST_PACKAGES += openssl
