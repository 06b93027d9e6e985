import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["src/**"], languageOptions: { globals: globals.browser } },
  // Tests run in Node, and hand functions to the page.
  {
    files: ["tests/**", "tools/**"],
    languageOptions: { globals: { ...globals.node, ...globals.browser, view: "readonly" } },
  },
];
