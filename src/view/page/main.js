// Joins the map, the tools and the panel, and keeps the view in the address.

import { find, onSubmit, tell } from './dom.js'
import { listen } from './gestures.js'
import { listenToKeys } from './keys.js'
import { Legend } from './legend.js'
import { Marks } from './marks.js'
import { Panel } from './panel.js'
import { SeedBox } from './seed.js'
import { follow, latestOnly } from './server.js'
import { Tiles } from './tiles.js'
import { Tools } from './tools.js'
import { Viewport, blockAt, clamp } from './viewport.js'

const LAYERS = ['relief', 'biomes', 'field']

/** Browsers limit how often an address may change. */
const ADDRESS_DELAY_MS = 200

/** How much of the window's shorter side a saved world's area takes at first, at the most. */
const AREA_SHARE = 0.8

/** @type {HTMLCanvasElement} */
const map = find('map')
/** @type {HTMLInputElement[]} */
const [goBox, yBox] = [find('go'), find('y')]
const viewport = new Viewport()
const [tools, legend, marks] = [new Tools(viewport), new Legend(viewport), new Marks(viewport)]
const panel = new Panel(field => change({ layer: 'field', field }), goTo)
const seed = new SeedBox(() => change())
const askPlace = latestOnly()

/** What the user has chosen. Whatever is empty or not in the world takes its default. */
const chosen = { layer: 'relief', field: '', y: '' }
/** @type {import('./server.js').Status | null} */
let status = null
/** @type {Tiles | null} */
let tiles = null
/** Whether the address said where to look. */
let isPlaced = false
let isLost = false
let addressTimer = 0

/** @param {Partial<typeof chosen>} changes */
async function change (changes = {}) {
  Object.assign(chosen, changes)
  keepAddress()
  if (!status?.world) return clear()
  const { world, ramp } = status
  const about = aboutNow()
  const field = [chosen.field, 'height', 'density'].find(name => world.fields.includes(name)) ?? ''
  const y = clamp(Math.round(numberOr(chosen.y, world.seaLevel)), ...world.heights)
  panel.show(about, world, { layer: chosen.layer, field, y })
  showTools()
  if (chosen.layer !== 'field') {
    legend.hide()
    return tiles?.show({ ...about, layer: chosen.layer })
  }
  const range = await legend.fit({ ...about, field, y }, ramp)
  if (range) tiles?.show({ ...about, layer: 'field', field, y, low: range[0], high: range[1] })
}

/** Leaves nothing of an earlier server's world. */
function clear () {
  panel.clear()
  legend.hide()
  showTools()
  tiles?.show(null)
}

function showTools () {
  tools.show(status?.world ? { about: aboutNow(), world: status.world, hasMistake: status.error !== null } : null)
}

/** @returns {import('./server.js').About} */
function aboutNow () {
  return { world: status?.world?.number ?? 0, seed: seed.value }
}

/** @type {(text: string | null, otherwise: number) => number} */
function numberOr (text, otherwise) {
  return text?.trim() && Number.isFinite(Number(text)) ? Number(text) : otherwise
}

/**
 * Goes to `spawn`, a biome, or a position as a game shows it, whose height is ignored.
 * @param {string} text
 */
async function goTo (text) {
  const name = text.trim().normalize()
  const same = (/** @type {string} */ it) => it.toLowerCase() === name.toLowerCase().replaceAll(/\s/g, '_')
  const names = status?.world?.biomes.map(biome => biome.name) ?? []
  const biome = names.includes(name) ? name : names.find(same)
  const search = (biome || same('spawn')) && { ...aboutNow(), ...blockAt(viewport), ...(biome && { biome }) }
  tell(search ? 'Searching…' : '')
  const answer = await (search ? askPlace('locate', search) : askPlace('place', { text })).catch(error => ({ error: error.message }))
  if (!answer) return
  if (!answer.found) return tell(answer.error ?? `Found no ${biome ?? 'dry ground'} within 131,072 blocks`)
  tell('')
  marks.pin = blockAt(answer.found)
  viewport.moveTo(marks.pin)
  panel.hover(marks.pin)
  map.focus()
}

function keepAddress () {
  clearTimeout(addressTimer)
  addressTimer = setTimeout(() => {
    const place = { x: viewport.x.toFixed(0), z: viewport.z.toFixed(0), scale: String(Number(viewport.scale.toPrecision(4))) }
    const entries = Object.entries({ ...place, ...chosen, seed: seed.text })
    if (status) history.replaceState(null, '', `#${new URLSearchParams(entries.filter(entry => entry[1]))}`)
  }, ADDRESS_DELAY_MS)
}

async function readAddress () {
  const words = new URLSearchParams(location.hash.slice(1))
  const [layer, field, y, seedText] = ['layer', 'field', 'y', 'seed'].map(key => words.get(key) ?? '')
  Object.assign(chosen, { layer: LAYERS.includes(layer) ? layer : LAYERS[0], field, y })
  isPlaced = words.has('x') || words.has('z')
  const center = { x: numberOr(words.get('x'), 0), z: numberOr(words.get('z'), 0) }
  viewport.moveTo(center, numberOr(words.get('scale'), viewport.scale))
  await seed.use(seedText)
}

/** @type {(drawn: number, wanted: number) => void} */
function showProgress (drawn, wanted) {
  Object.assign(find('progress'), { max: Math.max(wanted, 1), value: drawn, hidden: drawn === wanted })
  Object.assign(map.dataset, { world: aboutNow().world, drawn, wanted })
}

/** @param {string | null} text */
function showError (text) {
  Object.assign(find('error'), { textContent: text, hidden: text === null })
}

/** @param {import('./server.js').Area} area */
function lookAt (area) {
  const scale = 2 * area.radius / (AREA_SHARE * Math.min(viewport.width, viewport.height))
  viewport.moveTo(area, 2 ** Math.ceil(Math.log2(scale)))
}

/** @param {import('./server.js').Status} latest */
function onStatus (latest) {
  const [earlier, wasLost] = [status, isLost]
  status = latest
  isLost = false
  tiles ??= new Tiles(map, viewport, latest.tiling, showProgress)
  find('name').textContent = latest.name.split(/[/\\]/).findLast(Boolean) ?? ''
  document.title = `${find('name').textContent} – Terrane`
  if (tiles.retry() || wasLost) tell('')
  showError(latest.error)
  seed.follow(latest)
  marks.areas = latest.areas
  marks.draw()
  if (latest.areas.length && (earlier ? earlier.name !== latest.name : !isPlaced)) lookAt(latest.areas[0])
  if (wasLost || latest.world?.number !== earlier?.world?.number) change()
  else showTools()
  if (wasLost) tools.finish()
}

function onLost () {
  isLost = true
  showError('The server has stopped. Run `terrane view` again, and this page goes on.')
}

function measure () {
  Object.assign(viewport, { width: map.clientWidth, height: map.clientHeight }).moveTo(viewport)
}

onSubmit('go-form', () => goTo(goBox.value))
find('spawn').onclick = () => goTo('spawn')
find('layers').onchange = event => change({ layer: /** @type {HTMLInputElement} */ (event.target).value })
find('legend').onclick = () => change()
find('zoom-in').onclick = () => viewport.zoomIn(1)
find('zoom-out').onclick = () => viewport.zoomIn(-1)
yBox.onchange = () => change({ y: yBox.value })
viewport.addEventListener('move', keepAddress)
addEventListener('hashchange', readAddress)
new ResizeObserver(measure).observe(map)
listen(map, viewport, tools, place => panel.hover(place))
listenToKeys(map, viewport, tools, place => panel.hover(place))
measure()
await readAddress()
follow(onStatus, onLost)
