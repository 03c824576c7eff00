// Times the live map from a save of `overworld` to its first tile and to its last, in a window of 1280 by 800.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'

import { drawn, launch, serve } from '../tests/readers/browser.js'

const SAVES = 5

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'terrane-view-'))
const [file, text] = [path.join(folder, 'w.toml'), execFileSync(process.env.TERRANE, ['presets', 'overworld'], { encoding: 'utf8' })]
fs.writeFileSync(file, text)
const { url, stop } = await serve([file, '--seed', '2', '--device', 'cpu'])
const { page, close } = await launch('chromium')

// Gives the times at which the next reading of the file has one tile, and all.
function watch (old) {
  const [map, times] = [document.getElementById('map'), []]
  window.times = new Promise(resolve => new MutationObserver(() => {
    const { world, drawn, wanted } = map.dataset
    if (world === old || drawn === '0') return
    times[0] ??= Date.now()
    if (drawn === wanted) resolve([times[0], Date.now()])
  }).observe(map, { attributes: true }))
}

let saves = 0
for (const scale of [0.25, 1, 2, 8, 64, 1024]) {
  await page.goto('about:blank')
  await page.goto(`${url}#x=-800&z=4500&scale=${scale}`)
  const runs = []
  while (runs.length < SAVES) {
    await page.evaluate(watch, await drawn(page))
    const saved = Date.now()
    fs.writeFileSync(file, text.replace('wavelength = 300,', `wavelength = ${301 + saves++},`))
    runs.push((await page.evaluate(() => window.times)).map(time => time - saved))
  }
  const [first, all] = [0, 1].map(n => runs.map(run => run[n]).sort((a, b) => a - b))
  const figures = times => `${times[SAVES >> 1]} ms (at most ${times.at(-1)})`
  console.log(`${scale} blocks a pixel: the first tile after ${figures(first)}, and all after ${figures(all)}`)
}
await close()
await stop()
fs.rmSync(folder, { recursive: true })
