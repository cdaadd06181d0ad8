# Copy this to .github/workflows/faultline.yml, and set the repository variable FAULTLINE_PACKAGE to
# the URL of a tarball from `npm pack`, or to a git URL such as git+https://HOST/faultline.git#COMMIT.
name: Faultline

on:
  pull_request:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  actions: read
  contents: read
  security-events: write

env:
  FAULTLINE_MODEL: none
  # Empty except on a pull request.
  BASE: ${{ github.event.pull_request.base.sha }}

jobs:
  faultline:
    strategy:
      fail-fast: false
      matrix:
        # Keep fuzz for software, verify for Verilog, and replay for both.
        task: [replay, fuzz, verify]
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          # --changed needs the history.
          fetch-depth: 0
          persist-credentials: false

      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false

      - name: Keep the simulators between runs
        uses: actions/cache@v4
        with:
          path: ~/.cache/faultline
          key: faultline-tools-${{ runner.os }}-${{ runner.arch }}-${{ matrix.task }}

      - name: Install Faultline
        env:
          PACKAGE: ${{ vars.FAULTLINE_PACKAGE }}
        # A global install from a git URL cannot build it, so it gets a folder of its own.
        run: |
          npm install --prefix "$RUNNER_TEMP/faultline" "${PACKAGE:?Set the repository variable FAULTLINE_PACKAGE.}"
          echo "$RUNNER_TEMP/faultline/node_modules/.bin" >> "$GITHUB_PATH"

      # Here: install your project's own dependencies, and generate its compile_commands.json if it needs one.

      - name: Install its tools
        # Ubuntu's AppArmor rules deny bubblewrap its namespaces. The runner is thrown away after the job.
        run: |
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          faultline doctor --install

      - name: Replay the saved findings
        if: matrix.task == 'replay'
        run: faultline replay --sarif reports/faultline.sarif --junit reports/faultline.xml

      - name: Restore the corpus
        if: matrix.task == 'fuzz'
        uses: actions/cache/restore@v4
        with:
          path: .faultline/corpus
          key: faultline-corpus-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: faultline-corpus-

      - name: Fuzz what changed
        if: matrix.task == 'fuzz' && github.event_name == 'pull_request'
        run: faultline fuzz --changed "$BASE" --time 120 --sarif reports/faultline.sarif --junit reports/faultline.xml

      - name: Fuzz everything
        if: matrix.task == 'fuzz' && github.event_name != 'pull_request'
        run: faultline fuzz . --time 1800 --keep-going --sarif reports/faultline.sarif --junit reports/faultline.xml

      - name: Save the corpus
        if: ${{ !cancelled() && matrix.task == 'fuzz' && github.event_name != 'pull_request' }}
        uses: actions/cache/save@v4
        with:
          path: .faultline/corpus
          key: faultline-corpus-${{ github.run_id }}-${{ github.run_attempt }}

      - name: Verify what changed
        if: matrix.task == 'verify' && github.event_name == 'pull_request'
        run: faultline verify --changed "$BASE" --sarif reports/faultline.sarif --junit reports/faultline.xml

      - name: Verify every module
        if: matrix.task == 'verify' && github.event_name != 'pull_request'
        run: faultline verify . --all --sarif reports/faultline.sarif --junit reports/faultline.xml

      - name: Show the findings in code scanning
        if: ${{ !cancelled() && hashFiles('reports/faultline.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: reports/faultline.sarif
          category: faultline-${{ matrix.task }}

      - name: Keep the reports and the evidence
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: faultline-${{ matrix.task }}
          include-hidden-files: true
          path: |
            reports
            .faultline/findings
