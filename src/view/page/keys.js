// Moving the map and using its tools by keyboard. The middle of the map is then the pointer.

import { tell } from './dom.js'

/** How many pixels an arrow pans, and how many with Shift. */
const PIXELS = /** @type {[number, number]} */ ([96, 8])

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }
/** @type {Record<string, number>} */
const ZOOMS = { '+': 1, '=': 1, '-': -1, _: -1 }
/** @type {Record<string, string>} */
const TOOLS = { p: 'pan', s: 'slice', r: 'render', a: 'area' }

/**
 * Whether a key is meant for the map, and not for a box that is being typed in or for the browser.
 * @param {KeyboardEvent} event
 */
function isForMap (event) {
  const isTyping = event.target instanceof HTMLInputElement && event.target.type !== 'radio'
  return !(isTyping || event.ctrlKey || event.metaKey || event.altKey)
}

/**
 * If the key is an arrow, this takes it, and calls `move` with one of two `steps`. The second is for Shift.
 * @type {(event: KeyboardEvent, steps: [number, number], move: (right: number, down: number) => void) => void}
 */
export function onArrow (event, steps, move) {
  if (!(event.key in ARROWS)) return
  event.preventDefault()
  event.stopPropagation()
  const [right, down] = ARROWS[event.key].map(way => way * steps[Number(event.shiftKey)])
  move(right, down)
}

/**
 * @param {HTMLElement} map
 * @param {import('./viewport.js').Viewport} viewport
 * @param {import('./tools.js').Tools} tools
 * @param {(place: import('./viewport.js').Place) => void} onHover
 */
export function listenToKeys (map, viewport, tools, onHover) {
  /** @type {import('./viewport.js').Place | null} */
  let drawnFrom = null
  let cameByTab = false
  /** @param {boolean} isOn */
  const showMiddle = isOn => map.parentElement?.classList.toggle('by-keys', isOn)

  function pointAtMiddle () {
    showMiddle(true)
    onHover(viewport)
    if (drawnFrom) tools.sketch(drawnFrom, viewport)
  }

  /** Enter starts a drawing, and Enter again ends it. */
  function draw () {
    if (drawnFrom) tools.finish()
    else tools.cancel()
    drawnFrom = drawnFrom ? null : { x: viewport.x, z: viewport.z }
    tell(drawnFrom ? 'Move with the arrow keys, and press Enter again' : '')
    map.focus()
    pointAtMiddle()
  }

  function stopDrawing () {
    if (drawnFrom) tell('')
    drawnFrom = null
  }

  map.addEventListener('pointermove', () => showMiddle(drawnFrom !== null))
  document.addEventListener('pointerdown', () => {
    cameByTab = false
    stopDrawing()
  })
  document.addEventListener('keydown', event => {
    const { key, target } = event
    cameByTab ||= key === 'Tab'
    if (key === 'Escape') {
      stopDrawing()
      tools.cancel()
    }
    if (!isForMap(event)) return
    if (key.toLowerCase() in TOOLS) {
      stopDrawing()
      tools.choose(TOOLS[key.toLowerCase()])
    } else if (key === 'Enter' && tools.isActive() && !(target instanceof HTMLButtonElement)) {
      draw()
    } else if (key in ZOOMS) {
      viewport.zoomIn(ZOOMS[key])
      pointAtMiddle()
    } else if (!(target instanceof HTMLInputElement && cameByTab)) {
      // Arrows also move among radio buttons, for those who came to them by keyboard.
      onArrow(event, PIXELS, (right, down) => {
        viewport.pan(right, down)
        pointAtMiddle()
      })
    }
  })
}
