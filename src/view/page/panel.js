// The panel's lists, and what is under the pointer.

import { choose, css, find, make, short, tell } from './dom.js'
import { ask } from './server.js'
import { blockAt } from './viewport.js'

/**
 * @typedef {import('./server.js').World} World
 * @typedef {import('./viewport.js').Place} Place
 * @typedef {{ layer: string, field: string, y: number }} Choice
 * @typedef {{ height: number | null, block: string | null, biome: string, values: string[] }} Probe
 */

export class Panel {
  /** @type {Place | null} */
  #place = null
  /** @type {import('./server.js').Query | null} */
  #query = null
  /** @type {HTMLElement[]} For each field, where its value goes. */
  #values = []
  /** @type {Map<string, HTMLElement>} */
  #biomes = new Map()
  #isAsking = false
  #onField
  #onBiome

  /**
   * @param {(name: string) => void} onField
   * @param {(name: string) => void} onBiome
   */
  constructor (onField, onBiome) {
    this.#onField = onField
    this.#onBiome = onBiome
  }

  /**
   * @param {import('./server.js').About} about
   * @param {World} world
   * @param {Choice} choice
   */
  show (about, world, { layer, field, y }) {
    this.#query = { ...about, y }
    this.#values = world.fields.map(() => make('small', {}))
    this.#biomes = new Map(world.biomes.map(({ name, color }) => {
      const swatch = make('i', {})
      swatch.style.background = css(color)
      return [name, make('button', { title: 'Go there', onclick: () => this.#onBiome(name) }, swatch, make('span', {}, name))]
    }))
    const fields = world.fields.map((name, n) => {
      const label = make('span', {}, name, make('small', {}, world.solidFields.includes(name) ? ' 3D' : ''))
      const ariaPressed = String(layer === 'field' && name === field)
      return make('button', { ariaPressed, title: 'Show it', onclick: () => this.#onField(name) }, label, this.#values[n])
    })
    choose('layer', layer)
    find('description').textContent = world.description
    const focused = [...find('list').children].findIndex(row => row === document.activeElement)
    const rows = layer === 'biomes' ? [...this.#biomes.values()] : fields
    find('list').replaceChildren(...rows)
    rows[focused]?.focus()
    find('places').replaceChildren(...['spawn', ...this.#biomes.keys()].map(value => make('option', { value })))
    find('level').hidden = layer === 'biomes'
    Object.assign(find('y'), { min: world.heights[0], max: world.heights[1], value: y })
    this.#probe()
  }

  /** For when there is no world to show. */
  clear () {
    this.#query = null
    for (const id of ['description', 'list', 'places']) find(id).replaceChildren()
    for (const id of ['ground', 'biome']) find(id).textContent = '–'
  }

  /** @param {Place} place */
  hover (place) {
    this.#place = blockAt(place)
    find('position').textContent = `${this.#place.x}, ${this.#place.z}`
    this.#probe()
  }

  /** One question is out at a time, and the next is about wherever the pointer has come to. */
  async #probe () {
    const [place, query] = [this.#place, this.#query]
    if (this.#isAsking || !place || !query) return
    this.#isAsking = true
    /** @type {Probe | null | void} */
    const found = await ask('probe', { ...query, ...place }).catch(tell)
    this.#isAsking = false
    if (found && query === this.#query) {
      find('ground').textContent = found.height === null ? 'none' : `${found.block} at y ${found.height}`
      find('biome').textContent = found.biome
      this.#biomes.forEach((row, name) => { row.ariaPressed = String(name === found.biome) })
      this.#values.forEach((cell, n) => { cell.textContent = short(found.values[n]) })
    }
    if (place !== this.#place || query !== this.#query) this.#probe()
  }
}
