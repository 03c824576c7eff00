// Which part of the world is in view.

/**
 * @typedef {{ x: number, z: number }} Place In blocks.
 * @typedef {{ x: number, y: number }} Point In pixels from the map's top left.
 */

/** The least and most blocks to a pixel. */
const CLOSEST = 1 / 32
const FURTHEST = 2048

export const LIMIT = 1e9

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high)

/** @type {(place: Place) => Place} */
export const blockAt = ({ x, z }) => ({ x: clamp(Math.floor(x), -LIMIT, LIMIT), z: clamp(Math.floor(z), -LIMIT, LIMIT) })

export class Viewport extends EventTarget {
  x = 0
  z = 0
  /** Blocks to a pixel. */
  scale = 8
  width = 0
  height = 0

  /**
   * @param {Place} center
   * @param {number} scale
   */
  moveTo ({ x, z }, scale = this.scale) {
    this.x = clamp(x, -LIMIT, LIMIT)
    this.z = clamp(z, -LIMIT, LIMIT)
    this.scale = clamp(scale, CLOSEST, FURTHEST)
    this.dispatchEvent(new Event('move'))
  }

  /** @type {(right: number, down: number) => void} */
  pan (right, down) {
    this.moveTo({ x: this.x + right * this.scale, z: this.z + down * this.scale })
  }

  /**
   * Changes the scale, and keeps what is at a point there.
   * @param {number} scale
   * @param {Point} point
   */
  zoomTo (scale, point = { x: this.width / 2, y: this.height / 2 }) {
    const [fixed, ratio] = [this.placeAt(point), clamp(scale, CLOSEST, FURTHEST) / this.scale]
    this.moveTo({ x: fixed.x + (this.x - fixed.x) * ratio, z: fixed.z + (this.z - fixed.z) * ratio }, scale)
  }

  /**
   * Zooms in or out to a power of two, at which tiles are sharp.
   * @param {number} steps
   * @param {Point} [point]
   */
  zoomIn (steps, point) {
    this.zoomTo(2 ** (Math.round(Math.log2(this.scale)) - steps), point)
  }

  /** @type {(point: Point) => Place} */
  placeAt ({ x, y }) {
    return { x: this.x + (x - this.width / 2) * this.scale, z: this.z + (y - this.height / 2) * this.scale }
  }

  /** @type {(place: Place) => Point} */
  pointOf ({ x, z }) {
    return { x: (x - this.x) / this.scale + this.width / 2, y: (z - this.z) / this.scale + this.height / 2 }
  }
}
