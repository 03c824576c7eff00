// What is drawn over the map: the scale bar, a saved world's areas, the place that was gone to, and the middle.

import { find, withCommas } from './dom.js'

/** The most pixels of the scale bar. */
const BAR = 160

const PIN_RADIUS = 8

/** @type {(middle: import('./viewport.js').Point, radius: number) => string} */
const circle = ({ x, y }, radius) => `M${x - radius} ${y}a${radius} ${radius} 0 0 0 ${2 * radius} 0a${radius} ${radius} 0 0 0 ${-2 * radius} 0`

/** @type {typeof circle} */
const square = ({ x, y }, radius) => `M${x - radius} ${y - radius}h${2 * radius}v${2 * radius}h${-2 * radius}z`

export class Marks {
  /** @type {import('./viewport.js').Place | null} */
  pin = null
  /** @type {import('./server.js').Area[]} */
  areas = []
  #viewport

  /** @param {import('./viewport.js').Viewport} viewport */
  constructor (viewport) {
    this.#viewport = viewport
    viewport.addEventListener('move', () => this.draw())
  }

  draw () {
    const viewport = this.#viewport
    const most = BAR * viewport.scale
    const blocks = [5, 2, 1].map(digit => digit * 10 ** Math.floor(Math.log10(most))).find(length => length <= most) ?? 1
    find('bar').style.width = `${blocks / viewport.scale}px`
    find('length').textContent = `${withCommas(blocks)} blocks`
    const pin = this.pin && viewport.pointOf({ x: this.pin.x + 0.5, z: this.pin.z + 0.5 })
    find('pin').setAttribute('d', pin ? circle(pin, PIN_RADIUS) : '')
    const outlines = this.areas.map(area => (area.shape === 'circle' ? circle : square)(viewport.pointOf(area), area.radius / viewport.scale))
    find('saved').setAttribute('d', outlines.join(''))
    find('middle').setAttribute('d', `M${viewport.width / 2} ${viewport.height / 2}m-7 0h14m-7 -7v14`)
  }
}
