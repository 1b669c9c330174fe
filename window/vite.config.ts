import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";
import { firstLoad } from "./first-load";

export default defineConfig({
  plugins: [react(), firstLoad()],
  build: {
    outDir: "../src/lookout/web/static",
    emptyOutDir: true,
    // The page's policy allows no data: fonts.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    chunkSizeWarningLimit: 900,
    reportCompressedSize: false,
    rollupOptions: {
      onwarn(warning, warn) {
        if (!warning.id?.includes("node_modules")) warn(warning);
      },
    },
  },
});
