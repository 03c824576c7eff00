// Questions to the server.

import { Unreachable } from './dom.js'

/**
 * @typedef {Record<string, string | number>} Query
 * @typedef {{ world: number, seed: string }} About Which reading of the world file a question is about.
 * @typedef {{ name: string, color: number[] }} Biome
 * @typedef {object} World
 * @property {number} number
 * @property {string} description
 * @property {[number, number]} heights
 * @property {number} seaLevel
 * @property {string[]} fields
 * @property {string[]} solidFields Those that depend on y.
 * @property {Biome[]} biomes
 * @typedef {{ side: number, lastLevel: number, limit: number }} Tiling
 * @typedef {{ shape: string, x: number, z: number, radius: number }} Area
 * @typedef {object} Status
 * @property {number} number
 * @property {string} name
 * @property {string} seed
 * @property {string | null} seedText How the command line wrote the seed, unless it drew one.
 * @property {Area[]} areas Those of a saved world, largest first.
 * @property {boolean} isSeedFixed A saved world has only its own.
 * @property {World | null} world The last that was read well.
 * @property {string | null} error
 * @property {Tiling} tiling
 * @property {number[][]} ramp
 */

const RECONNECT_MS = 1000

/**
 * Gives a picture as a blob, other answers as parsed, and null if the world has changed or the question was given up.
 * @param {string} path
 * @param {Query} query
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function ask (path, query, signal) {
  try {
    const words = new URLSearchParams(Object.entries(query).map(([key, value]) => [key, String(value)]))
    const response = await fetch(`${path}?${words}`, { signal })
    if (!response.ok) throw new Error(await response.text())
    if (response.status === 204) return null
    return await (response.headers.get('content-type') === 'image/png' ? response.blob() : response.json())
  } catch (error) {
    if (signal?.aborted) return null
    // That is how `fetch` tells of a connection that failed.
    throw error instanceof TypeError ? new Unreachable('The server has stopped') : error
  }
}

/**
 * Makes an `ask` of which each call gives up the one before. A call without a path only does that.
 * @returns {(path?: string, query?: Query) => Promise<any>}
 */
export function latestOnly () {
  let controller = new AbortController()
  return async (path, query = {}) => {
    controller.abort()
    controller = new AbortController()
    return path && ask(path, query, controller.signal)
  }
}

/**
 * Reports each new status, for ever. A browser has few connections to one server, so a hidden tab holds none.
 * @param {(status: Status) => void} onStatus
 * @param {() => void} onLost
 */
export async function follow (onStatus, onLost) {
  /** @type {Query} */
  let query = {}
  let controller = new AbortController()
  document.addEventListener('visibilitychange', () => controller.abort())
  for (;;) {
    controller = new AbortController()
    if (document.hidden && query.after) {
      await new Promise(resolve => controller.signal.addEventListener('abort', resolve))
      continue
    }
    const status = await ask('status', query, controller.signal).catch(() => {
      query = {}
      onLost()
      return new Promise(resolve => setTimeout(resolve, RECONNECT_MS))
    })
    if (status) {
      query = { after: status.number }
      onStatus(status)
    }
  }
}
