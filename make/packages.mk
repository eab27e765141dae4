# `make install` takes PREFIX and DESTDIR. The packages are left in build/packages.

PREFIX := /usr/local
PACKAGES := build/packages

.PHONY: install packages deb wheel npm-package test-packages

install: all
	cmake --install build --component system --prefix $(PREFIX)

packages: deb wheel npm-package

deb: all
	@scripts/need dpkg-dev file
	cpack --config build/CPackConfig.cmake

wheel: build-packages venv
	$(PYTHON) -m pip wheel --quiet --no-deps --wheel-dir $(PACKAGES) .

npm-package: build-packages node-modules
	mkdir -p $(PACKAGES)
	npm pack --silent --pack-destination $(PACKAGES)

test-packages: packages
	@scripts/need git
	$(PYTEST) --quiet tests/packages
