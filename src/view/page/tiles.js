// Fetches and draws the tiles in view. An old tile stays up until its successor comes.

import { tell } from './dom.js'
import { ask } from './server.js'
import { clamp } from './viewport.js'

/**
 * @typedef {import('./server.js').Query} Query
 * @typedef {{ level: number, x: number, z: number }} Spot A tile's place, in tiles of its level.
 * @typedef {Spot & { bitmap: ImageBitmap | null, look: Query, hasFailed: boolean }} Tile
 */

/** A browser opens six connections to a server. One waits for news, and one is left for other questions. */
const MOST_REQUESTS = 4
const MOST_TILES = 1500

/** A tile may be shrunk by this share of a level before a coarser one is used. */
const SHRINKING = 0.05

/** @type {(spot: Spot) => string} */
const keyOf = ({ level, x, z }) => `${level}/${x}/${z}`

export class Tiles {
  /** @type {Map<string, Tile>} The least recently wanted come first. */
  #tiles = new Map()
  /** @type {Map<string, AbortController>} */
  #requests = new Map()
  /** @type {Spot[]} The nearest to the middle come first. */
  #wanted = []
  /** @type {Query | null} The world, seed and layer. */
  #look = null
  #isDrawDue = false
  #context
  #viewport
  #tiling
  #onProgress

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {import('./viewport.js').Viewport} viewport
   * @param {import('./server.js').Tiling} tiling
   * @param {(drawn: number, wanted: number) => void} onProgress
   */
  constructor (canvas, viewport, tiling, onProgress) {
    this.#context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'))
    this.#viewport = viewport
    this.#tiling = tiling
    this.#onProgress = onProgress
    viewport.addEventListener('move', () => this.#follow())
  }

  /** @param {Query | null} look None clears the map. */
  show (look) {
    if (JSON.stringify(look) === JSON.stringify(this.#look)) return
    this.#look = look
    this.#requests.forEach(request => request.abort())
    this.#requests.clear()
    if (!look) {
      this.#tiles.forEach(tile => tile.bitmap?.close())
      this.#tiles.clear()
      this.#onProgress(0, 0)
    }
    this.#follow()
  }

  /** Asks again for the tiles that could not be had, and says whether there were any. */
  retry () {
    const failed = [...this.#tiles.values()].filter(tile => tile.hasFailed)
    for (const tile of failed) Object.assign(tile, { look: {}, hasFailed: false })
    this.#requestMore()
    return failed.length > 0
  }

  /** Wants the tiles in view, and gives up the others. */
  #follow () {
    const { side, lastLevel, limit } = this.#tiling
    const { x, z, width, height, scale } = this.#viewport
    const level = clamp(Math.ceil(Math.log2(scale) - SHRINKING), 0, lastLevel)
    const blocks = side * 2 ** level
    /** @type {(middle: number, pixels: number) => number[]} */
    const span = (middle, pixels) => {
      const first = Math.max(Math.floor((middle - pixels * scale / 2) / blocks), -Math.floor(limit / blocks))
      const end = Math.min(Math.ceil((middle + pixels * scale / 2) / blocks), Math.floor(limit / blocks))
      return Array.from({ length: end - first }, (_, n) => first + n)
    }
    /** @type {(spot: Spot) => number} */
    const distance = spot => Math.hypot((spot.x + 0.5) * blocks - x, (spot.z + 0.5) * blocks - z)
    this.#wanted = span(z, height).flatMap(z => span(x, width).map(x => ({ level, x, z })))
    this.#wanted.sort((a, b) => distance(a) - distance(b))

    const keys = new Set(this.#wanted.map(keyOf))
    for (const [key, request] of this.#requests) {
      if (!keys.has(key) && this.#requests.delete(key)) request.abort()
    }
    for (const key of keys) {
      const tile = this.#tiles.get(key)
      if (tile && this.#tiles.delete(key)) this.#tiles.set(key, tile)
    }
    this.#requestMore()
    if (!this.#isDrawDue) requestAnimationFrame(() => this.#drawAll())
    this.#isDrawDue = true
  }

  #requestMore () {
    const look = this.#look
    if (!look) return
    const missing = this.#wanted.filter(spot => this.#tiles.get(keyOf(spot))?.look !== look)
    this.#onProgress(this.#wanted.length - missing.length, this.#wanted.length)
    for (const spot of missing) {
      if (this.#requests.size < MOST_REQUESTS && !this.#requests.has(keyOf(spot))) this.#request(spot, look)
    }
    for (const [key, tile] of this.#tiles) {
      const isOutdated = tile.look !== look && missing.length === 0
      if (isOutdated || this.#tiles.size > MOST_TILES + this.#wanted.length) {
        this.#tiles.delete(key)
        tile.bitmap?.close()
      }
    }
  }

  /** @type {(spot: Spot, look: Query) => Promise<void>} */
  async #request (spot, look) {
    const [key, request] = [keyOf(spot), new AbortController()]
    this.#requests.set(key, request)
    const png = await ask('tile', { ...look, ...spot }, request.signal).catch(tell)
    const bitmap = png && await createImageBitmap(png)
    // Without a picture the world has changed, and news of that is on its way.
    if (request.signal.aborted || png === null) return
    const old = this.#tiles.get(key)?.bitmap ?? null
    const tile = { ...spot, look, bitmap: bitmap ?? old, hasFailed: !bitmap }
    if (bitmap) old?.close()
    this.#requests.delete(key)
    this.#tiles.set(key, tile)
    this.#draw(tile)
    this.#requestMore()
  }

  /** Tiles of other levels and looks fill in for those that are missing. The best are drawn last. */
  #drawAll () {
    this.#isDrawDue = false
    const { canvas } = this.#context
    canvas.width = Math.round(this.#viewport.width * devicePixelRatio)
    canvas.height = Math.round(this.#viewport.height * devicePixelRatio)
    const found = this.#wanted.flatMap(spot => this.#tiles.get(keyOf(spot)) ?? [])
    const tiles = found.length === this.#wanted.length ? found : [...this.#tiles.values()]
    /** @type {(tile: Tile) => number} */
    const flaw = tile => Math.abs(tile.level - this.#wanted[0]?.level) + (tile.look === this.#look ? 0 : 0.5)
    tiles.sort((a, b) => flaw(b) - flaw(a)).forEach(tile => this.#draw(tile))
  }

  /** @param {Tile} tile */
  #draw ({ level, x, z, bitmap }) {
    const [blocks, { canvas }] = [this.#tiling.side * 2 ** level, this.#context]
    // Neighbours share edges at whole pixels, so that no seam shows.
    const [[left, top], [right, bottom]] = [0, 1].map(n => {
      const corner = this.#viewport.pointOf({ x: (x + n) * blocks, z: (z + n) * blocks })
      return [corner.x, corner.y].map(pixels => Math.round(pixels * devicePixelRatio))
    })
    if (!bitmap || right < 0 || bottom < 0 || left > canvas.width || top > canvas.height) return
    this.#context.imageSmoothingEnabled = level > 0 || this.#viewport.scale > 0.5
    this.#context.drawImage(bitmap, left, top, right - left, bottom - top)
  }
}
