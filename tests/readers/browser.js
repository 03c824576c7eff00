// Runs `terrane view`, and drives Chromium or Firefox. `TERRANE` names the binary.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import readline from 'node:readline'

import puppeteer from 'puppeteer-core'

const BROWSERS = {
  chromium: { program: 'chromium', browser: 'chrome', args: ['--disable-gpu', '--no-sandbox'] },
  firefox: { program: 'firefox-esr', browser: 'firefox' }
}

export async function serve (words, port = '0') {
  const server = spawn(process.env.TERRANE, ['view', ...words, '--port', port, '--json', '--quiet'], { stdio: ['ignore', 'pipe', 'inherit'] })
  const kill = () => server.kill()
  process.on('exit', kill)
  const { url } = JSON.parse(await once(readline.createInterface(server.stdout), 'line'))
  const stop = async () => {
    process.off('exit', kill)
    kill()
    await once(server, 'exit')
  }
  return { url, stop }
}

export async function launch (name) {
  const { program, ...options } = BROWSERS[name]
  const executablePath = execFileSync('sh', ['-c', `command -v ${program}`], { encoding: 'utf8' }).trim()
  const browser = await puppeteer.launch({ ...options, executablePath, defaultViewport: { width: 1280, height: 800 } })
  return { page: await browser.newPage(), close: () => browser.close() }
}

// Waits until every tile in view is drawn, for another reading of the world file than `old`, and returns that reading.
export async function drawn (page, old = '') {
  const isDrawn = old => {
    const { world, drawn, wanted } = document.getElementById('map').dataset
    return world !== old && drawn > 0 && drawn === wanted && world
  }
  return (await page.waitForFunction(isDrawn, {}, old)).jsonValue()
}

export async function drag (page, from, to) {
  await page.mouse.move(...from)
  await page.mouse.down()
  await page.mouse.move(...to, { steps: 3 })
  await page.mouse.up()
}
