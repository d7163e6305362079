.PHONY: test quick lint e2e ship fuzz bench generate

# Everything that CI runs. It installs what it needs.
test: lint
	scripts/offline.sh go test -tags e2e -count=1 -timeout 30m ./...

# The everyday tier: needs only Go and git.
quick:
	go test ./...

lint:
	scripts/lint.sh

# Only the tests on real Gradle and act. To run some: make e2e RUN=TestShop
e2e:
	scripts/offline.sh go test -tags e2e -count=1 -timeout 30m -v -run '$(RUN)' ./e2e

# A dry run of the release and of each way to install it, and the table of Gradle and Kotlin versions.
ship:
	KMP_RIG_SHIP=1 scripts/offline.sh go test -tags e2e,ship -count=1 -timeout 30m -v -run '$(or $(RUN),TestShip)' ./e2e

# To run longer: make fuzz TIME=5m
fuzz:
	scripts/fuzz.sh $(TIME)

# To run some: make bench ONLY=merge
bench:
	scripts/offline.sh go run ./internal/bench $(ONLY)

generate:
	go generate ./...
