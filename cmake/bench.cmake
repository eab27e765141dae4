# The two small programs that the benchmarks need beside wrk. `make bench` builds them.
foreach(program no_work pace)
  add_executable(bench_${program} EXCLUDE_FROM_ALL bench/native/${program}.c bench/native/message.c)
  target_include_directories(bench_${program} PRIVATE src)
endforeach()
