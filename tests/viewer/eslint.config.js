import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
  { ignores: ["**/generated/"] },
  js.configs.recommended,
  ...typescript.configs.recommended.map((config) => ({ ...config, files: ["**/*.{ts,tsx}"] })),
  // Tests run in Node, and hand functions to the page.
  {
    files: ["tests/**", "tools/**"],
    languageOptions: { globals: { ...globals.node, ...globals.browser, view: "readonly" } },
  },
];
