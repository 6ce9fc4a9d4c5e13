# Copy this file to .github/workflows/, and keep your input in case/. The first job has no references, so it
# makes them: commit the files of its artifact "references" to case/. To accept a change, delete them and do so again.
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
          ref: main # the code to test: your fork, or a pinned commit if only your input changes
          path: mdsync
          fetch-depth: 0 # for the trusted commit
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
      - name: Make the references that are missing
        run: |
          mkdir -p references
          git -C mdsync rev-parse HEAD >trusted-commit
          for file in run.json predicted.json trusted-commit; do
            if [ ! -f "case/$file" ]; then
              echo "::warning::case/$file is missing, so this job is its own reference: commit its artifact's $file"
              cp "$file" references/
              cp "$file" case/
            fi
          done
      - name: Hold results and traffic
        run: mdsync check case/run.json run.json --tol 1e-8 --abstol 1e-8 --traffic --junit run.xml
      # A prediction sees more copies, messages and operations, and cannot see a slower kernel.
      - name: Hold the predicted speed
        if: ${{ !cancelled() }}
        run: mdsync check case/predicted.json predicted.json --traffic --junit predicted.xml
      # Runners differ, so the trusted commit is timed on this one. Make the run last a second or more.
      - name: Time the trusted commit and this one
        if: ${{ !cancelled() }}
        run: |
          mkdir -p trusted
          git -C mdsync archive "$(cat case/trusted-commit)" | tar -x -C trusted
          go -C trusted build -buildvcs=false -o mdsync ./cmd/mdsync
          trusted/mdsync run case/in.lmp --var cells="${CELLS:-32}" --device cpu --threads 1 --json before.json
          mdsync run case/in.lmp --var cells="${CELLS:-32}" --device cpu --threads 1 --json after.json
      - name: Hold the measured speed
        if: ${{ !cancelled() }}
        run: mdsync check before.json after.json --slowdown 1.5 --junit timed.xml
      - uses: actions/upload-artifact@v5
        if: ${{ !cancelled() }}
        with:
          name: references
          path: references/
          if-no-files-found: ignore
      - uses: actions/upload-artifact@v5
        if: ${{ !cancelled() }}
        with:
          name: results
          path: |
            *.json
            *.xml
