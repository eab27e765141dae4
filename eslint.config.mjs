import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build/", "bindings/node/types/"] },
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" } },
  { ignores: ["console/**"], languageOptions: { globals: globals.node } },
  { files: ["console/**"], languageOptions: { globals: globals.browser } },
];
