# Programs on SDKs and tools that need toolchains of their own. Go and Maven are used if they are
# on the PATH. OpenTofu, its AWS provider and a missing Go come from conda-forge, by micromamba.

CLIENTS := $(abspath build/clients)
# From 1.21 on, Go fetches the newer toolchain that a module asks for. Debian 12 has 1.19.
SYSTEM_GO := $(shell go version 2>/dev/null | grep -qE 'go1\.(2[1-9]|[3-9][0-9])' && command -v go)
GO := $(or $(SYSTEM_GO),$(CLIENTS)/go/bin/go)
CAN_GET_GO := $(or $(SYSTEM_GO),$(shell command -v micromamba))

.PHONY: test-clients

test-clients: all venv node-modules $(addprefix $(CLIENTS)/,go-client java/classpath tofu/bin/tofu)
	$(PYTEST) --quiet --numprocesses 2 --dist worksteal tests/clients

$(CLIENTS)/go/bin/go:
	$(call conda_install,$(CLIENTS)/go,go-nocgo=1.26)

$(CLIENTS)/tofu/bin/tofu:
	$(call conda_install,$(CLIENTS)/tofu,opentofu=1.11.5 terraform-provider-aws=6.46.0)

$(CLIENTS)/go-client: $(wildcard tests/clients/go/*) | $(GO)
	cd tests/clients/go && CGO_ENABLED=0 $(GO) build -buildvcs=false -o $@

$(CLIENTS)/java/classpath: tests/clients/java/pom.xml
	@command -v mvn >/dev/null && command -v javac >/dev/null || scripts/need default-jdk-headless maven
	mvn --batch-mode --quiet --file $< dependency:build-classpath -Dmdep.outputFile=$@
	@touch $@
