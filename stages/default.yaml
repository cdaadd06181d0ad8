# The built-in verification flow. A stage file of your own with a `stage` list replaces this list.
# On a rerun every gate is checked again. A stage goes back to the model if its gate fails, or what it `rests_on` changed.
mission:
  name: "Verify {DUT}"

stage:
  - name: plan
    desc: Plan the verification
    task:
      - Study the specification and the ports.
      - >-
        Write {OUT}/plan.md with three short sections: "Scope" (what the design must do), "Risks" (limits, events in the
        same cycle, priorities, reset, anything that the specification leaves open) and "Strategy" (how each risk will
        be tested).
    attach: ["{SPEC}"]
    output_files: ["{OUT}/plan.md"]
    rests_on: []
    checker:
      - clss: DocumentChecker
        args: { file: "{OUT}/plan.md", sections: [Scope, Risks, Strategy] }

  - name: interface
    desc: Understand the interface
    task:
      - >-
        Write {OUT}/interface.md. Name every port and say what it means, when it is sampled or valid, and whether an
        output is combinational or registered. End with the input combinations that are illegal, if there are any.
    output_files: ["{OUT}/interface.md"]
    rests_on: []
    checker:
      - clss: DocumentChecker
        args: { file: "{OUT}/interface.md", every_port: true }

  - name: checkpoints
    desc: List functions and checkpoints
    task:
      - Write {OUT}/checkpoints.md, covering every statement of the specification and every risk in your plan.
      - Cite the statements by their ids.
    guide: [guides/checkpoints.md]
    output_files: ["{OUT}/checkpoints.md"]
    rests_on: ["{SPEC}"]
    checker:
      - clss: CheckpointListChecker

  - name: environment
    desc: Build the environment
    task:
      - >-
        Write {OUT}/env.py with what the tests will share: a function of `tb` for each kind of transaction, and one that
        picks legal random inputs. Clocks and resets are already generated.
      - >-
        These functions only drive and tick. Later tests add a scoreboard that checks every clock edge by itself,
        whichever function ran it.
      - Write {OUT}/test_smoke.py with one short test that uses env.py and checks the outputs after reset.
    guide: [guides/testbench.md]
    output_files: ["{OUT}/env.py", "{OUT}/test_smoke.py"]
    rests_on: []
    checker:
      - clss: TestRulesChecker
      - clss: UnityTestChecker
        args: { simulated: true }

  - name: reference_model
    desc: Write the reference model
    hide_rtl: true
    task:
      - Write {OUT}/reference_model.py from the specification, following its wording statement by statement.
    guide: [guides/reference-model.md]
    attach: ["{SPEC}"]
    output_files: ["{OUT}/reference_model.py"]
    rests_on: ["{SPEC}"]
    checker:
      - clss: ReferenceModelChecker

  - name: coverage_model
    desc: Write the coverage model
    task:
      - Write {OUT}/coverage_model.py with one condition for each checkpoint in {OUT}/checkpoints.md.
    guide: [guides/coverage-model.md]
    attach: ["{OUT}/checkpoints.md"]
    output_files: ["{OUT}/coverage_model.py"]
    rests_on: ["{OUT}/checkpoints.md"]
    checker:
      - clss: TestRulesChecker
      - clss: CoverageModelChecker

  - name: directed_tests
    desc: Write directed tests
    task:
      - >-
        Write {OUT}/test_directed.py: short tests that each steer the design into one or two checkpoints and check what
        it does there. This stage passes with one hit in each function, but a later one needs every checkpoint.
    guide: &test_guides [guides/testbench.md, guides/directed-tests.md, guides/bugs.md]
    templates: [templates/scoreboard.py]
    attach: ["{OUT}/reference_model.py", "{OUT}/scoreboard.py"]
    output_files: ["{OUT}/test_directed.py"]
    rests_on: ["{SPEC}"]
    checker:
      - clss: TestRulesChecker
      - clss: UnityTestChecker
        args: { test_files: ["{OUT}/**/test_*.py"] }
      - clss: CheckpointHitChecker
        args: { each: function }

  - name: random_tests
    desc: Write constrained-random tests
    task:
      - >-
        Write {OUT}/test_random.py: a few hundred to a few thousand cycles of legal random inputs, checked against the
        reference model in every cycle. Use Python's `random` and do not seed it: Complete runs three seeds.
      - >-
        Change the bias from phase to phase (mostly filling, mostly emptying, back to back, rare resets), so that the
        design reaches its limits.
      - >-
        A test that fails on any one of the seeds has failed. If the design is at fault, cite the test as usual: it is
        run again with the seed that failed, and may pass on the others.
      - >-
        If a recorded bug stops a test early, cite that test in the bug's record too, and add a second test that steers
        round the bug, so that the rest of the design is still exercised.
    guide: *test_guides
    output_files: ["{OUT}/test_random.py"]
    rests_on: []
    checker:
      - clss: TestRulesChecker
      - clss: UnityTestChecker
        args: { simulated: true, seeds: [1, 2, 3] }

  - name: coverage_closure
    desc: Close coverage and kill mutants
    check_first: true
    task:
      - >-
        Complete measures coverage, and then plants faults in the design to see whether the tests notice them.
        A refusal lists the holes or the faults that survived; add tests to {OUT}/test_closure.py that deal with them.
        While a recorded bug stands, only coverage is judged.
    guide: *test_guides
    rests_on: []
    checker:
      - clss: TestRulesChecker
      - clss: UnityTestChecker
        args: { test_files: ["{OUT}/**/test_*.py"] }
      - clss: CheckpointHitChecker
      - clss: LineCoverageChecker
      - clss: MutationChecker

  - name: report
    desc: Analyse bugs and report
    task:
      - >-
        For each record in {OUT}/bugs.md, if there is one, make sure that Location is the line at fault and that Cause
        explains it. Merge records that share a cause.
      - >-
        Write {OUT}/summary.md with two short sections: "Result" and "Not verified" (what the tests leave open, and what
        the specification does not say). Leave out test counts, coverage and mutants, which are reported for you.
    guide: [guides/bugs.md]
    attach: ["{OUT}/bugs.md"]
    output_files: ["{OUT}/summary.md"]
    rests_on: ["{SPEC}", "{OUT}/bugs.md"]
    checker:
      - clss: DocumentChecker
        args: { file: "{OUT}/summary.md", sections: [Result, Not verified] }
      - clss: TestRulesChecker
      - clss: UnityTestChecker
        args: { test_files: ["{OUT}/**/test_*.py"] }
      # The model, the tests and the records may all have changed since the other seeds were run.
      - clss: UnityTestChecker
        args: { test_files: ["{OUT}/test_random.py"], simulated: true, seeds: [2, 3] }
      - clss: ReferenceModelChecker
      - clss: BugRecordChecker
      - clss: CheckpointHitChecker
      - clss: LineCoverageChecker
      - clss: MutationChecker
