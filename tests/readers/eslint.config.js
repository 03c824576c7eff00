// For all JavaScript outside the examples. Run it from the project's root.
import js from '@eslint/js'
import globals from 'globals'

export default [js.configs.recommended, { languageOptions: { globals: { ...globals.node, ...globals.browser } } }]
