// Moving the map by mouse, touch and keys.

/**
 * @typedef {import('./viewport.js').Point} Point
 * @typedef {import('./viewport.js').Place} Place
 * @typedef {object} Drawing What is done with a drag that does not pan.
 * @property {() => boolean} isActive
 * @property {(from: Place, to: Place) => void} sketch
 * @property {() => void} finish
 * @property {() => void} cancel
 */

const KEY_PIXELS = 96

/** A press that moves less than this is a tap, and draws nothing. */
const LEAST_DRAG_PIXELS = 4

/** How far the wheel turns to double the scale: in pixels, lines or pages. A touchpad's pinch turns it less. */
const WHEEL_TURNS = [300, 9, 1]
const PINCH_TURN = 70

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }
/** @type {Record<string, number>} */
const ZOOMS = { '+': 1, '=': 1, '-': -1, _: -1 }

/** @type {(event: MouseEvent) => Point} */
const pointOf = event => ({ x: event.offsetX, y: event.offsetY })

/**
 * The middle of one or two fingers, and the distance between them.
 * @param {Iterable<Point>} fingers
 */
function grip ([a, b = a]) {
  return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, span: Math.hypot(a.x - b.x, a.y - b.y) }
}

/**
 * Whether a key is meant for the map, and not for a box that is being typed in or for the browser.
 * @param {KeyboardEvent} event
 */
export function isForMap (event) {
  const isTyping = event.target instanceof HTMLInputElement && event.target.type !== 'radio'
  return !(isTyping || event.ctrlKey || event.metaKey || event.altKey)
}

/**
 * @param {HTMLElement} map
 * @param {import('./viewport.js').Viewport} viewport
 * @param {Drawing} drawing
 * @param {(place: Place) => void} onHover
 */
export function listen (map, viewport, drawing, onHover) {
  /** @type {Map<number, Point>} */
  const fingers = new Map()
  /** @type {Place | null} */
  let drawnFrom = null
  let isDrawing = false

  map.addEventListener('pointerdown', event => {
    if (event.button === 2) return
    map.setPointerCapture(event.pointerId)
    fingers.set(event.pointerId, pointOf(event))
    const place = viewport.placeAt(pointOf(event))
    if (isDrawing) drawing.cancel()
    isDrawing = false
    drawnFrom = fingers.size === 1 && event.button === 0 && drawing.isActive() ? place : null
    onHover(place)
  })
  map.addEventListener('pointermove', event => {
    const place = viewport.placeAt(pointOf(event))
    if (drawnFrom) {
      isDrawing ||= Math.hypot(place.x - drawnFrom.x, place.z - drawnFrom.z) >= LEAST_DRAG_PIXELS * viewport.scale
      if (isDrawing) drawing.sketch(drawnFrom, place)
    }
    if (drawnFrom || !fingers.has(event.pointerId)) return onHover(place)
    const before = grip(fingers.values())
    const after = grip(fingers.set(event.pointerId, pointOf(event)).values())
    viewport.pan(before.x - after.x, before.y - after.y)
    if (before.span && after.span) viewport.zoomTo(viewport.scale * before.span / after.span, after)
  })
  for (const type of /** @type {const} */ (['pointerup', 'pointercancel'])) {
    map.addEventListener(type, event => {
      fingers.delete(event.pointerId)
      if (isDrawing) drawing[type === 'pointerup' ? 'finish' : 'cancel']()
      isDrawing = false
      drawnFrom = null
    })
  }
  map.addEventListener('dblclick', event => viewport.zoomIn(event.shiftKey ? -1 : 1, pointOf(event)))
  map.addEventListener('wheel', event => {
    event.preventDefault()
    const turn = event.ctrlKey ? PINCH_TURN : WHEEL_TURNS[event.deltaMode]
    viewport.zoomTo(viewport.scale * 2 ** (event.deltaY / turn), pointOf(event))
  }, { passive: false })
  let cameByTab = false
  document.addEventListener('pointerdown', () => { cameByTab = false })
  document.addEventListener('keydown', event => {
    cameByTab ||= event.key === 'Tab'
    if (!isForMap(event)) return
    if (event.key in ZOOMS) viewport.zoomIn(ZOOMS[event.key])
    // Arrows also move among radio buttons, for those who came to them by keyboard.
    if (event.key in ARROWS && !(event.target instanceof HTMLInputElement && cameByTab)) {
      event.preventDefault()
      viewport.pan(ARROWS[event.key][0] * KEY_PIXELS, ARROWS[event.key][1] * KEY_PIXELS)
    }
  })
}
