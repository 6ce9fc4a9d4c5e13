# Copy this file to .github/workflows/, and keep your input in case/. The references there,
# run.json and predicted.json, are the files of those names from a job that you trust.
name: regression
on: [push, pull_request]
permissions:
  contents: read
jobs:
  regression:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/checkout@v5
        with:
          repository: mdsync/mdsync
          ref: main # pin a commit here, so that only your own changes move the results
          path: mdsync
      - uses: actions/setup-go@v6
        with:
          go-version-file: mdsync/go.mod
          cache-dependency-path: mdsync/go.sum
      - name: Install
        run: go -C mdsync install -buildvcs ./cmd/mdsync
      # The plain Go kernels give the same bits on every runner of one architecture.
      - name: Run
        run: |
          mdsync run case/in.lmp --device cpu --precision double --simd go --ranks 2 --json run.json
          mdsync predict case/in.lmp --machine h100 --ranks 8 --atoms 1000000 --json predicted.json
      - name: Hold results and traffic
        run: mdsync check case/run.json run.json --tol 1e-8 --abstol 1e-8 --traffic --junit run.xml
      - name: Hold the predicted speed
        if: ${{ !cancelled() }}
        run: mdsync check case/predicted.json predicted.json --traffic --junit predicted.xml
      - uses: actions/upload-artifact@v5
        if: ${{ !cancelled() }}
        with:
          name: results
          path: |
            *.json
            *.xml
