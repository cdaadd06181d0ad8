import { defineConfig } from "vitest/config";
import { LongestFirst } from "./test/support/longest-first.mts";

const MINUTE = 60_000;

export default defineConfig({
  test: {
    // The default leaves a core idle, which on two cores means one file at a time.
    maxWorkers: "100%",
    globalSetup: "test/support/private-home.ts",
    sequence: { sequencer: LongestFirst },
    projects: [
      {
        test: {
          name: "quick",
          include: ["test/**/*.test.{ts,tsx}"],
          exclude: ["**/*.slow.test.ts", "**/*.e2e.test.ts"],
          testTimeout: MINUTE,
          // Loading the engine afresh for each file takes nearly as long as the tests do.
          isolate: false,
          unstubEnvs: true,
        },
      },
      {
        test: { name: "engine", include: ["test/**/*.slow.test.ts"], testTimeout: 6 * MINUTE, hookTimeout: 6 * MINUTE },
      },
      {
        test: {
          name: "editor",
          include: ["test/**/*.e2e.test.ts"],
          testTimeout: 6 * MINUTE,
          hookTimeout: 6 * MINUTE,
        },
      },
    ],
  },
});
