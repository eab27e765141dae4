# The console's tests drive the system's Chromium, or the browser that CHROMIUM names.

.PHONY: test-console

$(VENV)/installed-console: tests/console/requirements.txt $(VENV)/installed
	$(pip_install)

test-console: all $(VENV)/installed-console
	@command -v "$${CHROMIUM:-chromium}" >/dev/null || scripts/need chromium
	$(PYTEST) --quiet tests/console
