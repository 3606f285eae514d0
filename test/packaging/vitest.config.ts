import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/packaging/*.test.ts"],
    globalSetup: "test/packaging/support/setup.ts",
    maxWorkers: 2,
    testTimeout: 240_000,
    hookTimeout: 240_000,
  },
});
