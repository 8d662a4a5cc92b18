# build, demo, test and vet need only Go. The other targets fetch their tools
# with test/fetch.sh, once, into a cache that all checkouts share.

export CGO_ENABLED := 0

BINARIES := bin/foresail bin/foresail-scaler bin/foresail-scheduler

# kube-scheduler learns its own version only from the linker.
KUBERNETES = $(shell go list -m -f '{{.Version}}' k8s.io/kubernetes)
KUBERNETES_VERSION = -X k8s.io/component-base/version.gitVersion=$(KUBERNETES)
bin/foresail-scheduler: LDFLAGS = $(KUBERNETES_VERSION)

# make e2e RUN=TestMainJob E2E=./test/e2e/mainjob
RUN ?= .
E2E ?= ./test/e2e/...

.PHONY: build $(BINARIES) generate verify demo test vet lint e2e

build: $(BINARIES)

$(BINARIES): bin/%:
	go build -ldflags '-s -w $(LDFLAGS)' -o $@ ./cmd/$*

GENERATOR = go tool -modfile test/tools/controller-gen/go.mod controller-gen object crd:allowDangerousTypes=true paths=./$(API)
API = scheduler-plugin/api/v1alpha1
KEDA = scheduler-plugin/keda/externalscaler

generate:
	$(GENERATOR) output:crd:dir=deploy/crd
	go run -C test/tools/protogen . '$(CURDIR)/$(KEDA)/externalscaler.proto'

# Generates beside the checkout's files, and compares. Go passes over a folder that starts with _.
verify:
	$(GENERATOR) output:dir=bin/_generated
	diff -u $(API)/zz_generated.deepcopy.go bin/_generated
	diff -u deploy/crd/foresail.dev_predictivescalers.yaml bin/_generated
	mkdir -p bin/_generated/keda && cp $(KEDA)/*.proto bin/_generated/keda
	go run -C test/tools/protogen . '$(CURDIR)/bin/_generated/keda/externalscaler.proto'
	diff -ru $(KEDA) bin/_generated/keda

demo: bin/foresail
	bin/foresail demo

# Vetting has its own target: here it would analyse all of Kubernetes before the first test.
test:
	go test -vet=off ./...
	go test -C test/upstream/vpa -mod=mod -vet=off ./...

# The modules that hold Go code.
MODULES = . test/upstream/vpa test/tools/protogen

vet:
	for module in $(MODULES); do go vet -C $$module -tags e2e,bench ./... || exit; done

lint:
	linter=$$(test/fetch.sh golangci-lint) && for module in $(MODULES); do (cd $$module && "$$linter" run ./...) || exit; done

# Each package starts servers of its own, so they take turns. Its cases mostly wait, so they do not.
e2e: build
	FORESAIL_BIN='$(CURDIR)/bin' go test -vet=off -tags e2e -count=1 -p 1 -parallel 64 -timeout 30m -run '$(RUN)' $(E2E)

# make fuzz FUZZTIME=10m RUN=FuzzRead
FUZZTIME ?= 1m
.PHONY: fuzz
fuzz:
	test/fuzz/run '$(FUZZTIME)' '$(RUN)'

# make image IMAGE=registry.example.com/foresail:0.1.0, then buildah manifest push --all with that name.
IMAGE ?= foresail:0.1.0
ARCHITECTURES ?= amd64 arm64
.PHONY: image image-programs
image: image-programs
	-buildah manifest rm '$(IMAGE)' 2>/dev/null
	buildah build --manifest '$(IMAGE)' $(ARCHITECTURES:%=--platform linux/%) --file deploy/Dockerfile bin/image

image-programs:
	for arch in $(ARCHITECTURES); do \
		GOOS=linux GOARCH=$$arch go build -ldflags '-s -w $(KUBERNETES_VERSION)' -o bin/image/$$arch/ $(BINARIES:bin/%=./cmd/%) || exit; \
	done

# make bench-placement PLACEMENT='-seeds 1 -rounds 0' is quicker.
.PHONY: bench-placement
bench-placement:
	go run -tags bench ./test/bench/placement $(PLACEMENT)

# make bench-fleet FLEET='-small 20 -large 200' is quicker.
.PHONY: bench-fleet
bench-fleet:
	go run ./test/bench/fleet $(FLEET)

# make bench-train TRAIN='boost_x svr_x' runs only those cases.
.PHONY: bench-train
bench-train:
	go run ./test/bench/train $(TRAIN)

# make bench-scaler SCALER='-scalers 200 -for 1m' is quicker.
.PHONY: bench-scaler
bench-scaler:
	go run -tags bench ./test/bench/scaler $(SCALER)

# The numeric tests under qemu-aarch64, which must be on PATH, and models trained here forecasting there.
.PHONY: test-arm64
test-arm64:
	mkdir -p bin && go run ./test/portable/write >bin/record.cbor
	FORESAIL_RECORD='$(CURDIR)/bin/record.cbor' GOARCH=arm64 go test -vet=off -count=1 -exec qemu-aarch64 \
		./test/portable ./scorer/kernels ./trainer/trees ./trainer/arima ./trainer/svr

# make bench-papers PAPERS='zhu bali' runs only those experiments.
.PHONY: bench-papers
bench-papers: bin/foresail
	test/bench/papers.sh bin/foresail $(PAPERS)

.PHONY: bench-policies
bench-policies: bin/foresail
	test/bench/policies/run bin/foresail "$${FORESAIL_SHARED:-../shared}/traces"

.PHONY: bench-traces
bench-traces: bin/foresail
	test/bench/traces.sh bin/foresail "$${FORESAIL_SHARED:-../shared}/traces"

.PHONY: bench-commands
bench-commands: bin/foresail
	test/bench/commands.sh bin/foresail
