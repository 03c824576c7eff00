// Opens `terrane view` in Chromium. `TERRANE` names the binary.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import readline from 'node:readline'

import { chromium } from 'playwright-core'

export async function open (words, options = {}) {
  const server = spawn(process.env.TERRANE, ['view', ...words, '--port', '0', '--json', '--quiet'], { stdio: ['ignore', 'pipe', 'inherit'] })
  process.on('exit', () => server.kill())
  const { url } = JSON.parse(await once(readline.createInterface(server.stdout), 'line'))
  const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim()
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu'] })
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options })
  const close = async () => {
    await browser.close()
    server.kill()
  }
  return { url, page, close }
}

// Waits until every tile in view is drawn, for another reading of the world file than `old`, and returns that reading.
export async function drawn (page, old = '') {
  const isDrawn = old => {
    const { world, drawn, wanted } = document.getElementById('map').dataset
    return world !== old && drawn > 0 && drawn === wanted && world
  }
  return (await page.waitForFunction(isDrawn, old)).jsonValue()
}

export async function drag (page, from, to) {
  await page.mouse.move(...from)
  await page.mouse.down()
  await page.mouse.move(...to, { steps: 3 })
  await page.mouse.up()
}
