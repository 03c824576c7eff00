// What is drawn on the map: a line for a slice, a direction for a render, or an area for its commands.

import { choose, find, make, tell, withCommas } from './dom.js'
import { isForMap } from './gestures.js'
import { latestOnly } from './server.js'
import { blockAt, clamp } from './viewport.js'

/**
 * @typedef {import('./viewport.js').Place} Place
 * @typedef {import('./server.js').World} World
 * @typedef {{ title: string, command: string, size: string | null, refusal: string | null }} Command
 * @typedef {object} Tool
 * @property {string} title
 * @property {(from: Place, to: Place) => Place[]} outline
 * @property {(from: Place, to: Place) => Record<string, number>} query
 * @property {(answer: any, query: Record<string, number>, world: World) => [string, ...Node[]]} present A note, and
 *   the body.
 */

const CHUNK = 16

/** Half of a render's field of view. */
const HALF_VIEW = 37.5 * Math.PI / 180

/** @type {(from: Place, to: Place) => number} Radians clockwise from north. */
const headingOf = (from, to) => Math.atan2(to.x - from.x, from.z - to.z)

/**
 * The whole chunks of a square that is dragged out from one corner.
 * @type {(from: Place, to: Place) => Place & { radius: number }}
 */
function squareOf (from, to) {
  const radius = Math.max(1, Math.round(Math.max(Math.abs(to.x - from.x), Math.abs(to.z - from.z)) / CHUNK)) * CHUNK / 2
  /** @type {(axis: 'x' | 'z') => number} */
  const middle = axis => Math.round(from[axis] / CHUNK) * CHUNK + (to[axis] < from[axis] ? -radius : radius)
  return { x: middle('x'), z: middle('z'), radius }
}

/** @type {(png: Blob, className: string, alt: string) => HTMLImageElement} */
function picture (png, className, alt) {
  const src = URL.createObjectURL(png)
  return make('img', { src, className, alt, onload: () => URL.revokeObjectURL(src) })
}

/** @param {Command} command */
function commandRow ({ title, command, size, refusal }) {
  const copy = make('button', { type: 'button', hidden: refusal !== null }, 'Copy')
  copy.onclick = () => navigator.clipboard.writeText(command).then(() => copy.replaceChildren('Copied'), tell)
  const heading = make('div', {}, title, make('small', {}, size ? `about ${size}` : 'not as it is'))
  return make('div', { className: 'command' }, heading, make('code', {}, refusal ?? command), copy)
}

/** @type {Record<string, Tool>} Each is named as its question is. */
const TOOLS = {
  slice: {
    title: 'Slice',
    outline: (from, to) => [from, to],
    query: (from, to) => ({ ...from, toX: to.x, toZ: to.z }),
    present (png, { x, z, toX, toZ }, { heights: [floor, ceiling] }) {
      const image = picture(png, 'slice', 'A cut through the world')
      image.onpointermove = ({ offsetX, offsetY }) => {
        const [along, down] = [offsetX / image.width, offsetY / image.height].map(share => clamp(share, 0, 0.9999))
        const y = ceiling - Math.floor(down * (ceiling - floor + 1))
        image.title = `${Math.round(x + (toX - x) * along)}, ${y}, ${Math.round(z + (toZ - z) * along)}`
      }
      const length = withCommas(Math.round(Math.hypot(toX - x, toZ - z)))
      return [`${x}, ${z} to ${toX}, ${toZ} · ${length} blocks long · y ${floor} to ${ceiling}`, image]
    }
  },
  render: {
    title: 'Render',
    outline (from, to) {
      const reach = Math.hypot(to.x - from.x, to.z - from.z)
      const edges = [-1, -0.5, 0, 0.5, 1].map(side => headingOf(from, to) + side * HALF_VIEW)
      return [from, ...edges.map(angle => ({ x: from.x + reach * Math.sin(angle), z: from.z - reach * Math.cos(angle) }))]
    },
    query: (from, to) => ({ ...from, heading: Math.round(headingOf(from, to) * 180 / Math.PI) }),
    present: (png, { x, z, heading }) => [`--from ${x},${z} --heading ${heading}`, picture(png, 'render', 'The view')]
  },
  area: {
    title: 'Area',
    outline (from, to) {
      const { x, z, radius } = squareOf(from, to)
      return [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(([dx, dz]) => ({ x: x + dx * radius, z: z + dz * radius }))
    },
    query: squareOf,
    present ({ chunks, commands }, { radius }) {
      const side = withCommas(2 * radius)
      return [`${side} by ${side} blocks · ${withCommas(chunks)} chunks`, ...commands.map(commandRow)]
    }
  }
}

/** @type {Record<string, string>} */
const KEYS = { p: 'pan', s: 'slice', r: 'render', a: 'area' }

export class Tools {
  #chosen = 'pan'
  /** @type {{ tool: string, from: Place, to: Place } | null} */
  #drawn = null
  /** @type {{ about: import('./server.js').About, world: World } | null} */
  #subject = null
  #ask = latestOnly()
  #viewport

  /** @param {import('./viewport.js').Viewport} viewport */
  constructor (viewport) {
    this.#viewport = viewport
    viewport.addEventListener('move', () => this.#outline())
    find('tools').onchange = event => { this.#chosen = /** @type {HTMLInputElement} */ (event.target).value }
    find('close').onclick = () => this.cancel()
    document.addEventListener('keydown', event => {
      if (event.key === 'Escape') this.cancel()
      if (isForMap(event) && event.key in KEYS) choose('tool', this.#chosen = KEYS[event.key])
    })
  }

  /**
   * Shows the result again for another world or seed.
   * @param {import('./server.js').About} about
   * @param {World} world
   */
  show (about, world) {
    const isNew = JSON.stringify(about) !== JSON.stringify(this.#subject?.about)
    this.#subject = { about, world }
    if (isNew) this.finish()
  }

  isActive () {
    return this.#chosen in TOOLS
  }

  /** @type {(from: Place, to: Place) => void} */
  sketch (from, to) {
    if (this.isActive()) this.#drawn = { tool: this.#chosen, from: blockAt(from), to: blockAt(to) }
    this.#outline()
  }

  cancel () {
    this.#ask()
    this.#drawn = null
    find('result').hidden = true
    this.#outline()
  }

  async finish () {
    const [drawn, subject, result] = [this.#drawn, this.#subject, find('result')]
    if (!drawn || !subject) return
    const tool = TOOLS[drawn.tool]
    const query = tool.query(drawn.from, drawn.to)
    if (result.hidden || find('result-title').textContent !== tool.title) find('result-body').replaceChildren()
    find('result-title').textContent = tool.title
    find('result-note').textContent = 'Working…'
    result.hidden = false
    result.ariaBusy = 'true'
    const answer = await this.#ask(drawn.tool, { ...subject.about, ...query }).catch(error => error)
    if (!answer) return
    const [note, ...body] = answer instanceof Error ? [answer.message] : tool.present(answer, query, subject.world)
    find('result-note').textContent = note
    find('result-body').replaceChildren(...body)
    result.ariaBusy = 'false'
  }

  #outline () {
    const places = this.#drawn ? TOOLS[this.#drawn.tool].outline(this.#drawn.from, this.#drawn.to) : []
    const points = places.map(place => this.#viewport.pointOf(place)).map(({ x, y }) => `${x} ${y}`)
    find('shape').setAttribute('d', points.length ? `M${points.join('L')}z` : '')
  }
}
