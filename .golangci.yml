version: "2"

run:
  build-tags: [e2e, ship]

formatters:
  enable: [gofmt, goimports]

linters:
  enable: [bodyclose, depguard, errorlint, exhaustive, forbidigo, gocritic, misspell, nilerr, nilnil, nolintlint, revive, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [revive, staticcheck]
        path: _test\.go$
        text: dot.import
      # Only the entry points and the test rig take hold of the process.
      - linters: [forbidigo]
        path: ^(cmd|e2e|internal/(cli|bench|generate|testkit))/|_test\.go$
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    forbidigo:
      forbid:
        - pattern: ^os\.(Exit|Getenv|LookupEnv|Environ|Stdin|Stdout|Stderr)$
        - pattern: ^fmt\.Print
    depguard:
      rules:
        public:
          files: ["**/annotate/*.go", "**/matrix/*.go", "!$test"]
          deny:
            - { pkg: github.com/kmp-test-action/kmp-test-action/internal, desc: the public packages stand alone }
        below-the-steps:
          files:
            - "**/internal/{plan,run,merge,publish}/*.go"
            - "**/internal/{choose,gradle,jdk,device,git,github,actions,ci,release,proc,workspace}/*.go"
            - "**/internal/{planfile,shardfile,project,result,junit,coverage,gate,history,envelope,render,impact,redact,store,xmlscan,screenshot,events,outline,report,risk,scores}/*.go"
            - "!**/internal/bench/**"
            - "!$test"
          deny:
            - { pkg: github.com/kmp-test-action/kmp-test-action/internal/plan$, desc: only the pipeline imports a step }
            - { pkg: github.com/kmp-test-action/kmp-test-action/internal/run, desc: only the pipeline imports a step }
            - { pkg: github.com/kmp-test-action/kmp-test-action/internal/merge, desc: only the pipeline imports a step }
            - { pkg: github.com/kmp-test-action/kmp-test-action/internal/publish, desc: only the pipeline imports a step }
            - { pkg: github.com/kmp-test-action/kmp-test-action/internal/pipeline, desc: imports point down }
            - { pkg: github.com/kmp-test-action/kmp-test-action/internal/options, desc: imports point down }
            - { pkg: github.com/kmp-test-action/kmp-test-action/internal/cli, desc: imports point down }
        core:
          files:
            - "**/internal/{planfile,shardfile,project,result,junit,coverage,gate,history,envelope,render,impact,redact,store,xmlscan,screenshot,events,outline,report,risk,scores}/*.go"
            - "!$test"
          deny:
            - { pkg: os/exec, desc: processes belong to the adapters }
            - { pkg: net/http, desc: the network belongs to the adapters }
            - { pkg: github.com/kmp-test-action/kmp-test-action/internal/gradle, desc: imports point down }
            - { pkg: github.com/kmp-test-action/kmp-test-action/internal/device, desc: imports point down }
            - { pkg: github.com/kmp-test-action/kmp-test-action/internal/git, desc: imports point down }
            - { pkg: github.com/kmp-test-action/kmp-test-action/internal/actions, desc: imports point down }
            - { pkg: github.com/kmp-test-action/kmp-test-action/internal/proc, desc: imports point down }
            - { pkg: github.com/kmp-test-action/kmp-test-action/internal/workspace, desc: imports point down }
