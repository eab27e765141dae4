# Turns each file of console/ into a row of the table in src/server/console.c.
function(embed_console)
  set(type.html "text/html; charset=utf-8")
  set(type.css "text/css; charset=utf-8")
  set(type.js "text/javascript; charset=utf-8")
  set(type.svg "image/svg+xml")

  file(GLOB paths CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
       console/*.html console/*.css console/*.js console/*.svg)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${paths})

  set(rows "")
  foreach(path IN LISTS paths)
    cmake_path(GET path EXTENSION LAST_ONLY extension)
    file(READ ${path} digits HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${digits}")
    string(APPEND rows "{\"/${path}\", \"${type${extension}}\", SLICE_INIT(\"${bytes}\")},\n")
  endforeach()

  set(folder ${PROJECT_BINARY_DIR}/generated)
  file(GENERATE OUTPUT ${folder}/console_files.inc CONTENT "${rows}")
  set_source_files_properties(src/server/console.c PROPERTIES INCLUDE_DIRECTORIES ${folder})
endfunction()

embed_console()
