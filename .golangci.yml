version: "2"

run:
  build-tags: [e2e, ship]

formatters:
  enable: [gofmt, goimports, golines]
  settings:
    golines: { max-len: 120, tab-len: 4, shorten-comments: false, reformat-tags: false }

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
        path: ^(cmd|e2e|journeys|internal/(cli|dev))/|_test\.go$
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    forbidigo:
      forbid:
        - pattern: ^os\.(Exit|Getenv|LookupEnv|Environ|Stdin|Stdout|Stderr)$
        - pattern: ^fmt\.Print
    # Each group of packages lists the groups that it may import. ARCHITECTURE.md has the picture.
    depguard:
      rules:
        public:
          files: ["**/annotate/*.go", "**/matrix/*.go", "!$test"]
          list-mode: lax
          allow:
            - &base github.com/kmp-test-action/kmp-test-action/internal/base
            - github.com/kmp-test-action/kmp-test-action/internal/parse/outline$
          deny: [&others { pkg: github.com/kmp-test-action/kmp-test-action/internal, desc: this group may not import that one }]
        base:
          files: ["**/internal/base/**/*.go", "!$test"]
          list-mode: lax
          allow:
            - *base
          deny: [*others]
        model:
          files: ["**/internal/model/**/*.go", "!$test"]
          list-mode: lax
          allow:
            - *base
            - &model github.com/kmp-test-action/kmp-test-action/internal/model
          deny: [*others]
        parse:
          files: ["**/internal/parse/**/*.go", "!$test"]
          list-mode: lax
          allow:
            - *base
            - *model
            - &parse github.com/kmp-test-action/kmp-test-action/internal/parse
          deny: [*others]
        format:
          files: ["**/internal/format/**/*.go", "!$test"]
          list-mode: lax
          allow:
            - *base
            - *model
            - *parse
            - &format github.com/kmp-test-action/kmp-test-action/internal/format
          deny: [*others]
        view:
          files: ["**/internal/view/**/*.go", "!$test"]
          list-mode: lax
          allow:
            - *base
            - *model
            - *parse
            - *format
            - &view github.com/kmp-test-action/kmp-test-action/internal/view
          deny: [*others]
        system:
          files: ["**/internal/system/**/*.go", "!$test"]
          list-mode: lax
          allow:
            - *base
            - *model
            - *parse
            - *format
            - &system github.com/kmp-test-action/kmp-test-action/internal/system
          deny: [*others]
        rules:
          files: ["**/internal/rules/**/*.go", "!$test"]
          list-mode: lax
          allow:
            - *base
            - *model
            - *parse
            - *format
            - &workspace github.com/kmp-test-action/kmp-test-action/internal/system/workspace$
            - &rules github.com/kmp-test-action/kmp-test-action/internal/rules
          deny: [*others]
        step:
          files: ["**/internal/step/**/*.go", "!$test"]
          list-mode: lax
          allow:
            - *base
            - *model
            - *parse
            - *format
            - *view
            - *system
            - *rules
            - github.com/kmp-test-action/kmp-test-action/internal/step/plan/
            - github.com/kmp-test-action/kmp-test-action/internal/step/run/
            - github.com/kmp-test-action/kmp-test-action/internal/step/merge/
          deny: [*others]
        command:
          files: ["**/internal/command/**/*.go", "!$test"]
          list-mode: lax
          allow:
            - *base
            - *model
            - *parse
            - *format
            - *view
            - *system
            - *rules
            - &step github.com/kmp-test-action/kmp-test-action/internal/step
            - &command github.com/kmp-test-action/kmp-test-action/internal/command
          deny: [*others]
        pure:
          files: ["**/internal/{base,model,parse,format,view,rules}/**/*.go", "!$test"]
          deny:
            - { pkg: os/exec, desc: processes belong to the system group }
            - { pkg: net/http, desc: the network belongs to the system group }
