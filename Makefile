# A thin layer over CMake.

.PHONY: all
all:
	cmake -S . -B build -G Ninja
	cmake --build build

include $(wildcard make/*.mk)
