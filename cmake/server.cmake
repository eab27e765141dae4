# libmicrohttpd loads GnuTLS anyway. We call it to check certificates and to follow handshakes.
if(TARGET stator_server)
  target_link_libraries(stator_server PUBLIC gnutls)
endif()
