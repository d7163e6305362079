version: 2
project_name: kmp-test
snapshot:
  version_template: "{{ .Env.VERSION }}"
builds:
  # Nothing of the commit or the machine goes in, so that checksums can be committed before the tag is made.
  - main: ./cmd/kmp-test
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=false]
    ldflags: [-s -w]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    mod_timestamp: "{{ .CommitTimestamp }}"
archives:
  - formats: [tar.gz]
    name_template: "kmp-test_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    builds_info: { owner: root, group: root }
    files:
      - { src: LICENSE, info: { owner: root, group: root, mtime: "{{ .CommitDate }}" } }
checksum:
  name_template: checksums.txt
changelog:
  disable: true
