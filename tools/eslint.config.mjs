import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
    js.configs.recommended,
    // tsc knows which names are defined, in Node and in a browser alike.
    { rules: { "no-undef": "off" } },
    {
        files: ["**/*.ts"],
        extends: [typescript.configs.recommendedTypeChecked],
        languageOptions: { parserOptions: { projectService: true } },
    },
);
