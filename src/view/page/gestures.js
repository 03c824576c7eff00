// Moving the map by mouse and touch.

/**
 * @typedef {import('./viewport.js').Point} Point
 * @typedef {import('./viewport.js').Place} Place
 * @typedef {object} Drawing What is done with a drag that does not pan.
 * @property {() => boolean} isActive
 * @property {(from: Place, to: Place) => void} sketch
 * @property {() => void} finish
 * @property {() => void} cancel
 */

/** A press that moves less than this is a tap, and draws nothing. */
const LEAST_DRAG_PIXELS = 4

/** How far the wheel turns to double the scale: in pixels, lines or pages. A touchpad's pinch turns it less. */
const WHEEL_TURNS = [300, 9, 1]
const PINCH_TURN = 70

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
}
