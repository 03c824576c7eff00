// Joins the map, the tools and the panel, and keeps the view in the address.

import { find, tell, withCommas } from './dom.js'
import { listen } from './gestures.js'
import { Panel } from './panel.js'
import { ask, follow, latestOnly } from './server.js'
import { Tiles } from './tiles.js'
import { Tools } from './tools.js'
import { Viewport, blockAt, clamp } from './viewport.js'

const LAYERS = ['relief', 'biomes', 'field']

/** Browsers limit how often an address may change. */
const ADDRESS_DELAY_MS = 200

/** The most pixels of the scale bar. */
const BAR = 160

/** @type {HTMLCanvasElement} */
const map = find('map')
/** @type {HTMLInputElement[]} */
const [seedBox, goBox, yBox] = [find('seed'), find('go'), find('y')]
const viewport = new Viewport()
const tools = new Tools(viewport)
const panel = new Panel(field => change({ layer: 'field', field }), goTo)
const [askRange, askPlace] = [latestOnly(), latestOnly()]

/** What the user has chosen. Whatever is empty or not in the world takes its default. */
const chosen = { seed: '', layer: 'relief', field: '', y: '' }
/** @type {import('./server.js').Status | null} */
let status = null
/** @type {Tiles | null} */
let tiles = null
/** @type {import('./viewport.js').Place | null} */
let pin = null
let addressTimer = 0

/** @param {Partial<typeof chosen>} changes */
async function change (changes = {}) {
  Object.assign(chosen, changes)
  const { world, ramp } = status ?? {}
  if (!world || !ramp) return
  const about = aboutNow()
  const field = [chosen.field, 'height', 'density'].find(name => world.fields.includes(name)) ?? ''
  const y = clamp(Math.round(numberOr(chosen.y, world.seaLevel)), ...world.heights)
  panel.show(about, world, { layer: chosen.layer, field, y })
  tools.show(about, world)
  keepAddress()
  if (chosen.layer !== 'field') return tiles?.show({ ...about, layer: chosen.layer })

  const radius = Math.ceil(Math.max(viewport.width, viewport.height, 64) * viewport.scale / 2)
  const reach = 1e9 - 2 * radius - 64
  const [x, z] = [viewport.x, viewport.z].map(middle => clamp(Math.round(middle), -reach, reach))
  const range = await askRange('range', { ...about, field, x, y, z, radius }).catch(tell)
  if (!range || chosen.layer !== 'field') return
  panel.showLegend(range, ramp)
  tiles?.show({ ...about, layer: 'field', field, y, low: range[0], high: range[1] })
}

/** @returns {import('./server.js').About} */
function aboutNow () {
  return { world: status?.world?.number ?? 0, seed: (!status?.isSeedFixed && chosen.seed) || (status?.seed ?? '0') }
}

/** @type {(text: string | null, otherwise: number) => number} */
function numberOr (text, otherwise) {
  return text?.trim() && Number.isFinite(Number(text)) ? Number(text) : otherwise
}

/** @param {string} text */
async function useSeed (text) {
  const answer = text.trim() ? await ask('seed', { text: text.slice(0, seedBox.maxLength) }).catch(tell) : { seed: '' }
  if (!answer) return
  tell(answer.error ?? '')
  change({ seed: answer.seed ?? chosen.seed })
  seedBox.value = text.trim() || (status?.seed ?? '')
}

/**
 * Goes to `spawn`, a biome, or a position as a game shows it, whose height is ignored.
 * @param {string} text
 */
async function goTo (text) {
  const numbers = text.replaceAll('−', '-').split(/[\s,;/]+/).filter(Boolean).map(Number)
  const name = text.trim().normalize()
  const same = (/** @type {string} */ it) => it.toLowerCase() === name.toLowerCase().replaceAll(' ', '_')
  const names = status?.world?.biomes.map(biome => biome.name) ?? []
  const biome = names.includes(name) ? name : names.find(same)
  if ([2, 3].includes(numbers.length) && numbers.every(Number.isFinite)) {
    pin = blockAt({ x: numbers[0], z: numbers[numbers.length - 1] })
  } else if (biome || same('spawn')) {
    tell('Searching…')
    const answer = await askPlace('locate', { ...aboutNow(), ...blockAt(viewport), ...(biome && { biome }) }).catch(tell)
    if (!answer) return
    if (!answer.found) return tell(`Found no ${biome ?? 'dry ground'} within 131,072 blocks`)
    pin = /** @type {import('./viewport.js').Place} */ (answer.found)
  } else {
    return tell('Write a position such as 100, -200, or spawn, or the name of a biome')
  }
  tell('')
  viewport.moveTo(pin)
  panel.hover(pin)
  map.focus()
}

function keepAddress () {
  clearTimeout(addressTimer)
  addressTimer = setTimeout(() => {
    const place = { x: viewport.x.toFixed(0), z: viewport.z.toFixed(0), scale: String(Number(viewport.scale.toPrecision(4))) }
    const entries = Object.entries({ ...place, ...chosen, seed: status ? aboutNow().seed : chosen.seed })
    history.replaceState(null, '', `#${new URLSearchParams(entries.filter(entry => entry[1]))}`)
  }, ADDRESS_DELAY_MS)
}

async function readAddress () {
  const words = new URLSearchParams(location.hash.slice(1))
  const [layer, field, y, seed] = ['layer', 'field', 'y', 'seed'].map(key => words.get(key) ?? '')
  Object.assign(chosen, { layer: LAYERS.includes(layer) ? layer : LAYERS[0], field, y })
  const center = { x: numberOr(words.get('x'), 0), z: numberOr(words.get('z'), 0) }
  viewport.moveTo(center, numberOr(words.get('scale'), viewport.scale))
  await useSeed(seed)
}

function drawMarks () {
  const most = BAR * viewport.scale
  const blocks = [5, 2, 1].map(digit => digit * 10 ** Math.floor(Math.log10(most))).find(length => length <= most) ?? 1
  find('bar').style.width = `${blocks / viewport.scale}px`
  find('length').textContent = `${withCommas(blocks)} blocks`
  const point = pin && viewport.pointOf({ x: pin.x + 0.5, z: pin.z + 0.5 })
  find('pin').setAttribute('d', point ? `M${point.x} ${point.y}m-8 0a8 8 0 0 0 16 0a8 8 0 0 0-16 0` : '')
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

/** @param {import('./server.js').Status} latest */
function onStatus (latest) {
  const isNewWorld = latest.world?.number !== status?.world?.number
  status = latest
  tiles ??= new Tiles(map, viewport, latest.tiling, showProgress)
  find('name').textContent = latest.name.split(/[/\\]/).findLast(Boolean) ?? ''
  document.title = `${find('name').textContent} – Terrane`
  if (latest.isSeedFixed || !chosen.seed) seedBox.value = chosen.seed = latest.seed
  for (const id of ['seed', 'shuffle']) find(id).toggleAttribute('disabled', latest.isSeedFixed)
  if (tiles.retry()) tell('')
  showError(latest.error)
  if (isNewWorld) change()
}

/** @type {(id: string, action: () => void) => void} */
function onSubmit (id, action) {
  find(id).onsubmit = event => {
    event.preventDefault()
    action()
  }
}

function measure () {
  Object.assign(viewport, { width: map.clientWidth, height: map.clientHeight }).moveTo(viewport)
}

onSubmit('seed-form', () => useSeed(seedBox.value))
onSubmit('go-form', () => goTo(goBox.value))
find('shuffle').onclick = () => useSeed(String(crypto.getRandomValues(new Uint32Array(1))[0]))
find('spawn').onclick = () => goTo('spawn')
find('layers').onchange = event => change({ layer: /** @type {HTMLInputElement} */ (event.target).value })
find('legend').onclick = () => change()
find('zoom-in').onclick = () => viewport.zoomIn(1)
find('zoom-out').onclick = () => viewport.zoomIn(-1)
yBox.onchange = () => change({ y: yBox.value })
viewport.addEventListener('move', drawMarks)
viewport.addEventListener('move', keepAddress)
addEventListener('hashchange', readAddress)
new ResizeObserver(measure).observe(map)
listen(map, viewport, tools, place => panel.hover(place))
measure()
await readAddress()
follow(onStatus, () => showError('The server has stopped. Run `terrane view` again, and this page goes on.'))
