.PHONY: test quick lint fetch kotlin-lane java-lane e2e differential record ship fuzz bench generate

E2E = go test -tags e2e -count=1 -timeout 30m
JOURNEYS = go test -count=1 -timeout 30m -parallel 1 ./journeys
# One lane leaves a core idle for a third of the time. Tests that share the shop's daemon,
# the copies of mutate or the machine's devices are in the same lane, by their names.
# The other names are of tests that share nothing, and even the lanes out.
KOTLIN_LANE = Shop|Mutate|Device|Fork|Page|Thousand|Limit

# Everything that CI runs. It installs what it needs.
test:
	scripts/install-tools.sh linters
	$(MAKE) -j2 lint fetch
	scripts/offline.sh $(MAKE) -j2 kotlin-lane java-lane

fetch:
	scripts/fetch.sh

kotlin-lane:
	go test -count=1 ./...
	$(E2E) -run '$(KOTLIN_LANE)' ./e2e

java-lane:
	$(E2E) -skip '$(KOTLIN_LANE)' ./e2e
	KMP_TEST_GRADLE=live $(JOURNEYS)
	$(E2E) -run TestFewSeeds ./e2e/differential

# The everyday tier: needs only Go and git.
quick:
	go test ./...

lint:
	scripts/lint.sh

# Only the tests on real Gradle and act. To run some: make e2e RUN=TestShop
e2e:
	scripts/offline.sh $(E2E) -v -run '$(RUN)' ./e2e

# Compares kmp-test with plain Gradle on generated builds. To replay one edit: make differential SEED=7 EDIT=3
differential:
	scripts/offline.sh $(E2E) -timeout 0 -v -run TestManyEdits ./e2e/differential \
		-edits $(or $(EDITS),20) -seed $(or $(SEED),1) -edit $(or $(EDIT),0)

# Runs journeys on the real Gradle, and saves what it did for the quick tier. For some: make record RUN=retry
record:
	KMP_TEST_GRADLE=record scripts/offline.sh $(JOURNEYS) -run 'TestJourneys/$(RUN)'

# A dry run of the release and of each way to install it, and the table of Gradle and Kotlin versions.
ship:
	KMP_RIG_SHIP=1 scripts/offline.sh go test -tags e2e,ship -count=1 -timeout 30m -v -run '$(or $(RUN),TestShip)' ./e2e

# To run longer: make fuzz TIME=5m
fuzz:
	scripts/fuzz.sh $(TIME)

# To run some: make bench ONLY=merge. ONLY=replay needs the network, and lists its variables when REPO is missing.
bench:
	$(if $(filter replay,$(ONLY)),,scripts/offline.sh) go run ./internal/dev/bench $(ONLY)

generate:
	go generate ./...
