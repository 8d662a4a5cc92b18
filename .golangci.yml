version: "2"
run:
  build-tags: [e2e, bench]
linters:
  default: standard
  disable: [govet] # make vet runs it
  enable: [bodyclose, copyloopvar, depguard, errorlint, intrange, misspell, nolintlint, revive, unconvert, usetesting]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        scorer:
          files: ["**/scorer/**", "!$test"]
          deny:
            - {pkg: github.com/foresail-dev/foresail/trainer, desc: scorer imports nothing above it}
            - {pkg: github.com/foresail-dev/foresail/artifacts, desc: scorer imports nothing above it}
            - {pkg: github.com/foresail-dev/foresail/pipelines, desc: scorer imports nothing above it}
            - {pkg: github.com/foresail-dev/foresail/scheduler-plugin, desc: scorer imports nothing above it}
            - {pkg: k8s.io, desc: scorer knows nothing of Kubernetes}
            - {pkg: os$, desc: scorer does no I/O}
            - {pkg: net, desc: scorer does no I/O}
        trainer-and-artifacts:
          files: ["**/trainer/**", "**/artifacts/**", "!$test"]
          deny:
            - {pkg: github.com/foresail-dev/foresail/pipelines, desc: only scorer may be imported here}
            - {pkg: github.com/foresail-dev/foresail/scheduler-plugin, desc: only scorer may be imported here}
            - {pkg: k8s.io, desc: Kubernetes belongs in scheduler-plugin}
        no-artifacts:
          files: ["**/trainer/**", "!$test"]
          deny:
            - {pkg: github.com/foresail-dev/foresail/artifacts, desc: the trainer stores nothing}
        no-trainer:
          files: ["**/artifacts/**", "**/scheduler-plugin/**", "**/cmd/foresail-*/**", "!$test"]
          deny:
            - {pkg: github.com/foresail-dev/foresail/trainer, desc: the cluster binaries do not link Gorgonia}
        no-gorgonia:
          files: ["!**/trainer/**"]
          deny:
            - {pkg: gorgonia.org, desc: Gorgonia lives in trainer}
        no-client:
          files: ["**/pipelines/**", "**/cmd/foresail/**", "!$test"]
          deny:
            - {pkg: k8s.io/client-go, desc: the command line has no Kubernetes client}
            - {pkg: sigs.k8s.io/controller-runtime, desc: the command line has no Kubernetes client}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
