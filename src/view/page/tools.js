// What is drawn on the map: a line for a slice, a direction for a render, or an area for its commands.

import { choose, find, make, tell, withCommas } from './dom.js'
import { onArrow } from './keys.js'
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
 * @property {(answer: any, query: Record<string, number>, subject: Subject) => [string, ...Node[]]} present A note, and
 *   the body.
 * @typedef {{ about: import('./server.js').About, world: World, hasMistake: boolean }} Subject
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
  return make('div', { className: 'command' }, heading, make('code', {}, ...(refusal ? [refusal] : unbroken(command))), copy)
}

/**
 * A command whose lines break only between its words.
 * @param {string} command
 */
function unbroken (command) {
  return command.split(/( )/).map(word => word === ' ' ? word : make('span', {}, word))
}

const askBlock = latestOnly()

/**
 * Names a block of a slice.
 * @type {(about: import('./server.js').About, block: Place & { y: number }) => Promise<void>}
 */
async function pointAt (about, block) {
  const name = await askBlock('block', { ...about, ...block }).catch(tell)
  if (name) find('result-pointer').textContent = `${name} at ${block.x}, ${block.y}, ${block.z}`
}

/** @type {Record<string, Tool>} Each is named as its question is. */
const TOOLS = {
  slice: {
    title: 'Slice',
    outline: (from, to) => [from, to],
    query: (from, to) => ({ ...from, toX: to.x, toZ: to.z }),
    present (png, { x, z, toX, toZ }, { about, world: { heights: [floor, ceiling] } }) {
      const image = picture(png, 'slice', 'A cut through the world')
      let [column, row] = [0, 0]
      /** @type {(right: number, down: number) => void} */
      const point = (right, down) => {
        const steps = image.naturalWidth - 1
        column = clamp(Math.floor(right), 0, steps)
        row = clamp(Math.floor(down), 0, ceiling - floor)
        pointAt(about, { x: x + Math.round((toX - x) * column / steps), y: ceiling - row, z: z + Math.round((toZ - z) * column / steps) })
      }
      image.tabIndex = 0
      image.onpointermove = ({ offsetX, offsetY }) => point(offsetX / image.width * image.naturalWidth, offsetY / image.height * image.naturalHeight)
      image.onkeydown = event => onArrow(event, [1, 16], (right, down) => point(column + right, row + down))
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
    present ({ chunks, commands }, { radius }, { hasMistake }) {
      if (hasMistake) return ['No command would run while the file has a mistake']
      const side = withCommas(2 * radius)
      return [`${side} by ${side} blocks · ${withCommas(chunks)} chunks`, ...commands.map(commandRow)]
    }
  }
}

export class Tools {
  #chosen = 'pan'
  /** @type {{ tool: string, from: Place, to: Place } | null} */
  #drawn = null
  /** @type {Subject | null} */
  #subject = null
  #ask = latestOnly()
  #viewport

  /** @param {import('./viewport.js').Viewport} viewport */
  constructor (viewport) {
    this.#viewport = viewport
    viewport.addEventListener('move', () => this.#outline())
    find('tools').onchange = event => { this.#chosen = /** @type {HTMLInputElement} */ (event.target).value }
    find('close').onclick = () => this.cancel()
  }

  /** @param {string} name */
  choose (name) {
    choose('tool', this.#chosen = name)
  }

  /**
   * Shows the result again for another world or seed, or takes it away for none.
   * @param {Subject | null} subject
   */
  show (subject) {
    const isNew = JSON.stringify(subject) !== JSON.stringify(this.#subject)
    this.#subject = subject
    if (!subject) this.cancel()
    else if (isNew) this.finish()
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
    if (find('result').contains(document.activeElement)) find('map').focus()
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
    find('result-pointer').textContent = ''
    result.hidden = false
    result.ariaBusy = 'true'
    const answer = await this.#ask(drawn.tool, { ...subject.about, ...query }).catch(error => error)
    if (!answer) return
    const [note, ...body] = answer instanceof Error ? [answer.message] : tool.present(answer, query, subject)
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
