version: "2"
linters:
  default: standard
  enable: [errorlint, nilerr, wastedassign]
  settings:
    staticcheck:
      checks: [all, -QF*, -ST1000, -ST1003, -ST1020, -ST1021, -ST1022]
      dot-import-whitelist: # avo's generators read as assembly this way
        - github.com/mmcloughlin/avo/build
        - github.com/mmcloughlin/avo/operand
