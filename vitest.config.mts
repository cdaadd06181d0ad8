import { defineConfig } from "vitest/config";

const MINUTE = 60_000;

export default defineConfig({
  test: {
    // The default leaves a core idle, which on two cores means one file at a time.
    maxWorkers: "100%",
    globalSetup: "test/support/private-home.ts",
    projects: [
      {
        test: {
          name: "quick",
          include: ["test/**/*.test.{ts,tsx}"],
          exclude: ["**/*.slow.test.ts", "**/*.e2e.test.ts"],
          testTimeout: MINUTE,
        },
      },
      {
        test: { name: "engine", include: ["test/**/*.slow.test.ts"], testTimeout: 6 * MINUTE, hookTimeout: 6 * MINUTE },
      },
      {
        test: {
          name: "editor",
          include: ["test/**/*.e2e.test.ts"],
          fileParallelism: false,
          testTimeout: 6 * MINUTE,
          hookTimeout: 6 * MINUTE,
        },
      },
    ],
  },
});
