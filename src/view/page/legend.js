// The legend of a field's colours.

import { css, find, short, tell } from './dom.js'
import { latestOnly } from './server.js'
import { LIMIT, clamp } from './viewport.js'

/** How long the map must rest before the values in view are looked at again. */
const REST_MS = 250

/** Samples differ a little from one view to the next. Less than this share of the range is no news. */
const TOLERANCE = 0.02

export class Legend {
  /** @type {{ query: import('./server.js').Query, range: number[] } | null} */
  #shown = null
  #timer = 0
  #askToFit = latestOnly()
  #askToCheck = latestOnly()
  #viewport

  /** @param {import('./viewport.js').Viewport} viewport */
  constructor (viewport) {
    this.#viewport = viewport
    viewport.addEventListener('move', () => {
      clearTimeout(this.#timer)
      this.#timer = setTimeout(() => this.#check(), REST_MS)
    })
  }

  hide () {
    this.#askToFit()
    this.#askToCheck()
    this.#shown = null
    find('legend').hidden = true
  }

  /**
   * Fits the colours to the values in view, and gives their range.
   * @param {import('./server.js').Query} query The world, seed, field and y.
   * @param {number[][]} ramp
   * @returns {Promise<number[] | undefined>}
   */
  async fit (query, ramp) {
    this.#askToCheck()
    const range = await this.#askToFit('range', { ...query, ...this.#view() }).catch(tell)
    if (!range) return
    this.#shown = { query, range }
    find('shown').textContent = String(query.field)
    find('ramp').style.background = `linear-gradient(to right, ${ramp.map(css)})`
    find('legend').hidden = false
    this.#label(range, range)
    return range
  }

  async #check () {
    const shown = this.#shown
    const inView = shown && await this.#askToCheck('range', { ...shown.query, ...this.#view() }).catch(tell)
    if (shown && inView) this.#label(shown.range, inView)
  }

  /** @type {(range: number[], inView: number[]) => void} */
  #label ([low, high], [least, most]) {
    const slack = TOLERANCE * (high - low)
    const [isBelow, isAbove] = [least < low - slack, most > high + slack]
    find('low').textContent = `${isBelow ? '≤ ' : ''}${short(low)}`
    find('high').textContent = `${isAbove ? '≥ ' : ''}${short(high)}`
    find('beyond').textContent = isBelow || isAbove ? `In view: ${short(least)} to ${short(most)}. Press to fit` : ''
  }

  /** The square around what is in view. */
  #view () {
    const { width, height, scale, x, z } = this.#viewport
    const radius = Math.ceil(Math.max(width, height, 64) * scale / 2)
    const reach = LIMIT - 2 * radius - 64
    return { x: clamp(Math.round(x), -reach, reach), z: clamp(Math.round(z), -reach, reach), radius }
  }
}
