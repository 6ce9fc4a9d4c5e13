version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, lll, nilerr, wastedassign]
  settings:
    staticcheck:
      checks: [all, -QF*, -ST1000, -ST1003, -ST1020, -ST1021, -ST1022]
      dot-import-whitelist: # avo's generators read as assembly this way
        - github.com/mmcloughlin/avo/build
        - github.com/mmcloughlin/avo/operand
    lll:
      line-length: 120
      tab-width: 4
    # The layers of docs/architecture.md. Each may import what it lists of this module, and any library.
    # The commands, in internal/tools, cmd and the root, may import anything, and so may tests.
    depguard:
      rules:
        vocabulary:
          list-mode: lax
          files:
            - ${base-path}/md/**
            - ${base-path}/inputs/**
            - ${base-path}/internal/text/**
            - ${base-path}/internal/fault/**
            - "!$test"
          allow:
            - github.com/mdsync/mdsync/md
            - github.com/mdsync/mdsync/inputs
            - github.com/mdsync/mdsync/internal/text
            - github.com/mdsync/mdsync/internal/fault
          deny:
            - pkg: github.com/mdsync/mdsync
              desc: it is in a later layer
        observers:
          list-mode: lax
          files:
            - ${base-path}/thermo/**
            - ${base-path}/dump/**
            - "!$test"
          allow:
            - github.com/mdsync/mdsync/md
            - github.com/mdsync/mdsync/inputs
            - github.com/mdsync/mdsync/internal/text
            - github.com/mdsync/mdsync/internal/fault
          deny:
            - pkg: github.com/mdsync/mdsync
              desc: it is in a later layer
        engine:
          list-mode: lax
          files:
            - ${base-path}/internal/engine/**
            - "!$test"
          allow:
            - github.com/mdsync/mdsync/md
            - github.com/mdsync/mdsync/inputs
            - github.com/mdsync/mdsync/internal/text
            - github.com/mdsync/mdsync/internal/fault
            - github.com/mdsync/mdsync/internal/engine
          deny:
            - pkg: github.com/mdsync/mdsync
              desc: it is in a later layer
        tracker:
          list-mode: lax
          files:
            - ${base-path}/gpu/*.go
            - "!$test"
          allow:
            - github.com/mdsync/mdsync/md
            - github.com/mdsync/mdsync/inputs
            - github.com/mdsync/mdsync/internal/text
            - github.com/mdsync/mdsync/internal/fault
            - github.com/mdsync/mdsync/internal/engine
          deny:
            - pkg: github.com/mdsync/mdsync
              desc: it is in a later layer
        devices:
          list-mode: lax
          files:
            - ${base-path}/gpu/internal/**
            - "!$test"
          allow:
            - github.com/mdsync/mdsync/md
            - github.com/mdsync/mdsync/inputs
            - github.com/mdsync/mdsync/internal/text
            - github.com/mdsync/mdsync/internal/fault
            - github.com/mdsync/mdsync/internal/engine
            - github.com/mdsync/mdsync/gpu/internal
          deny:
            - pkg: github.com/mdsync/mdsync
              desc: it is in a later layer
        backend:
          list-mode: lax
          files:
            - ${base-path}/gpu/backend/**
            - "!$test"
          allow:
            - github.com/mdsync/mdsync/md
            - github.com/mdsync/mdsync/inputs
            - github.com/mdsync/mdsync/internal/text
            - github.com/mdsync/mdsync/internal/fault
            - github.com/mdsync/mdsync/internal/engine
            - github.com/mdsync/mdsync/gpu
          deny:
            - pkg: github.com/mdsync/mdsync
              desc: it is in a later layer
        styles:
          list-mode: lax
          files:
            - ${base-path}/internal/style/**
            - ${base-path}/integrator/**
            - "!$test"
          allow:
            - github.com/mdsync/mdsync/md
            - github.com/mdsync/mdsync/inputs
            - github.com/mdsync/mdsync/internal/text
            - github.com/mdsync/mdsync/internal/fault
            - github.com/mdsync/mdsync/internal/engine
            - github.com/mdsync/mdsync/thermo
            - github.com/mdsync/mdsync/dump
            - github.com/mdsync/mdsync/gpu$
            - github.com/mdsync/mdsync/internal/style
          deny:
            - pkg: github.com/mdsync/mdsync
              desc: it is in a later layer
        input:
          list-mode: lax
          files:
            - ${base-path}/internal/input/**
            - "!$test"
          allow:
            - github.com/mdsync/mdsync/md
            - github.com/mdsync/mdsync/inputs
            - github.com/mdsync/mdsync/internal/text
            - github.com/mdsync/mdsync/internal/fault
            - github.com/mdsync/mdsync/internal/engine
            - github.com/mdsync/mdsync/thermo
            - github.com/mdsync/mdsync/dump
            - github.com/mdsync/mdsync/internal/style
            - github.com/mdsync/mdsync/internal/input
          deny:
            - pkg: github.com/mdsync/mdsync
              desc: it is in a later layer
        plan:
          list-mode: lax
          files:
            - ${base-path}/internal/job/plan/**
            - ${base-path}/internal/job/files/**
            - "!$test"
          allow:
            - github.com/mdsync/mdsync/md
            - github.com/mdsync/mdsync/inputs
            - github.com/mdsync/mdsync/internal/text
            - github.com/mdsync/mdsync/internal/fault
            - github.com/mdsync/mdsync/internal/engine
            - github.com/mdsync/mdsync/thermo
            - github.com/mdsync/mdsync/dump
            - github.com/mdsync/mdsync/internal/style
            - github.com/mdsync/mdsync/internal/input
            - github.com/mdsync/mdsync/internal/job/plan
          deny:
            - pkg: github.com/mdsync/mdsync
              desc: it is in a later layer
        job:
          list-mode: lax
          files:
            - ${base-path}/internal/job/**
            - "!$test"
          allow:
            - github.com/mdsync/mdsync/md
            - github.com/mdsync/mdsync/inputs
            - github.com/mdsync/mdsync/internal/text
            - github.com/mdsync/mdsync/internal/fault
            - github.com/mdsync/mdsync/internal/engine
            - github.com/mdsync/mdsync/thermo
            - github.com/mdsync/mdsync/dump
            - github.com/mdsync/mdsync/gpu
            - github.com/mdsync/mdsync/integrator
            - github.com/mdsync/mdsync/examples$
            - github.com/mdsync/mdsync/internal/style
            - github.com/mdsync/mdsync/internal/input
            - github.com/mdsync/mdsync/internal/job
          deny:
            - pkg: github.com/mdsync/mdsync
              desc: it is in a later layer
        # This is a rule of its own, since depguard overlooks a denied prefix that has a longer one beside it.
        no-virtual-device:
          list-mode: lax
          files:
            - ${base-path}/gpu/*.go
            - ${base-path}/integrator/**
            - ${base-path}/internal/style/**
            - ${base-path}/internal/input/**
            - ${base-path}/internal/job/plan/**
            - ${base-path}/internal/job/files/**
            - "!$test"
          deny:
            - pkg: github.com/mdsync/mdsync/internal/engine/virtual
              desc: it is a device
