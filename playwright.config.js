import { defineConfig } from "@playwright/test";

import { chromium } from "./tests/support/fixtures.js";

const port = Number(process.env.CPOL_TEST_PORT ?? 8137);

export default defineConfig({
  testDir: "tests/browser",
  testMatch: "*.spec.js",
  forbidOnly: Boolean(process.env.CI),
  fullyParallel: true,
  workers: 2,
  timeout: 240_000,
  expect: { timeout: 40_000 },
  reporter: "list",
  use: { baseURL: `http://127.0.0.1:${port}`, viewport: { width: 1360, height: 900 }, actionTimeout: 40_000, launchOptions: chromium },
  webServer: { command: `node tests/support/server.js ${port}`, port },
});
