import js from "@eslint/js";

const asMarkup = ["innerHTML", "outerHTML", "insertAdjacentHTML", "srcdoc"];

export default [
  js.configs.recommended,
  {
    rules: {
      "no-undef": "off", // The type checker knows the browser's names.
      eqeqeq: "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-syntax": [
        "error",
        ...asMarkup.map((name) => ({ selector: `Identifier[name=${name}]`, message: "Text must stay text." })),
      ],
    },
  },
];
