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

/** A question that did not reach the server. The page says that over the map, for as long as it lasts. */
export class Unreachable extends Error {}

/**
 * Shows a line in the panel, until the next.
 * @param {unknown} message
 */
export function tell (message) {
  if (message instanceof Unreachable) return
  find('message').textContent = message instanceof Error ? message.message : String(message)
}

/** @param {number} number */
export function withCommas (number) {
  return number.toLocaleString('en')
}

/**
 * A value with few digits.
 * @param {string | number} value
 */
export function short (value) {
  const number = Number(value)
  return Number.isFinite(number) ? String(Number(number.toPrecision(Math.abs(number) < 1e4 ? 4 : 8))) : String(value)
}

/** @type {(color: number[]) => string} */
export const css = color => `rgb(${color.join(' ')})`

/** @type {(id: string, action: () => void) => void} */
export function onSubmit (id, action) {
  find(id).onsubmit = event => {
    event.preventDefault()
    action()
  }
}
