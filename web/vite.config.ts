import { defineConfig } from "vite";
import { manual, offline, onlyWoff2 } from "./build/plugins.ts";

export default defineConfig({
  base: "./",
  plugins: [manual(), onlyWoff2(), offline()],
  // The page's security policy allows no data: addresses.
  build: {
    target: "es2022",
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1000,
    rolldownOptions: { checks: { pluginTimings: false } },
  },
});
