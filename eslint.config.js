import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target", "bench/target", "fuzz/target"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": ["error", { destructuring: "all" }] } },
  { files: ["client/page/**", "client/tests/**"], languageOptions: { globals: globals.browser } },
  { files: ["bench/**", "client/tests/**"], languageOptions: { globals: globals.node } },
];
