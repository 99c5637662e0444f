import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    rules: {
      // The type checker knows the browser's names.
      "no-undef": "off",
      "no-shadow": "error",
      eqeqeq: "error",
      "prefer-const": "error",
      "max-lines-per-function": ["error", 90],
      "no-restricted-syntax": [
        "error",
        {
          selector: "AssignmentExpression[left.property.name=/^(inner|outer)HTML$/]",
          message: "Text goes in as text nodes.",
        },
      ],
    },
  },
];
