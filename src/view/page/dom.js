// Finding and making elements. Text only ever becomes text nodes, so no name from a world file can become markup.

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} id
 * @returns {T}
 */
export function find (id) {
  return /** @type {T} */ (/** @type {unknown} */ (document.getElementById(id)))
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 */
export function make (tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties)
  element.append(...children)
  return element
}

/**
 * Checks one of a group of radio buttons.
 * @param {string} name
 * @param {string} value
 */
export function choose (name, value) {
  for (const input of document.getElementsByName(name)) {
    if (input instanceof HTMLInputElement) input.checked = input.value === value
  }
}

/**
 * Shows a line in the panel, until the next.
 * @param {unknown} message
 */
export function tell (message) {
  find('message').textContent = message instanceof Error ? message.message : String(message)
}

/** @param {number} number */
export function withCommas (number) {
  return number.toLocaleString('en')
}
