# The archives of a release. Try it with: goreleaser release --snapshot --clean
version: 2
project_name: mdsync
dist: build/release

builds:
  - main: ./cmd/mdsync
    env: [CGO_ENABLED=0] # the default build, which loads OpenCL at run time
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s, -w]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - wrap_in_directory: true
    files: [README.md, CHANGELOG.md, CITATION.cff, docs/*, examples/*.lmp, examples/stall-recording/**/*]
    format_overrides:
      - goos: windows
        formats: [zip]

changelog:
  disable: true # CHANGELOG.md is written for users
