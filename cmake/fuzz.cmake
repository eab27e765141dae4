set_source_files_properties(tests/unit/support/sample.c tests/fuzz/authorization_fuzzer.c PROPERTIES
                            COMPILE_DEFINITIONS SCRIPT_FOLDER="${PROJECT_SOURCE_DIR}/tests/fuzz")

# Each tests/fuzz/*_fuzzer.c is one libFuzzer program. Only make/soak.mk's clang build links them.
add_library(fuzz_support STATIC EXCLUDE_FROM_ALL tests/fuzz/fuzz.c tests/unit/support/sample.c)
target_include_directories(fuzz_support PUBLIC tests/unit)
target_link_libraries(fuzz_support PUBLIC stator_server)

add_custom_target(fuzzers)
file(GLOB fuzzers CONFIGURE_DEPENDS tests/fuzz/*_fuzzer.c)
foreach(source IN LISTS fuzzers)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE fuzz_support -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endforeach()
