// Uses the live map as a person would, in the current folder and the browser that the argument names.
import assert from 'node:assert/strict'
import { execSync } from 'node:child_process'
import fs from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'

import { drag, drawn, launch, serve } from './browser.js'

const FILE = "it's <b>mine.toml"
const MARKUP = '<img src=x onerror=alert(1)>'

// Sea to the west, and ground of one colour to the east.
const world = color => `description = "${MARKUP}"
max_y = 99
fields = { height = "if(x < 0, 20, 70)", density = "height - y", east = "x" }
blocks.stone = "${color}"
biomes = { "мель" = { where = "x < 0", color = "#ff0" }, far = { where = "x > 9000" }, land = { color = "#0ff" } }
`

fs.writeFileSync(FILE, world('#f00'))
let server = await serve([FILE, '--seed', '5'])
const { url } = server
const { page, close } = await launch(process.argv[2])
const faults = []
// A browser logs each request that a stopped server refuses.
page.on('console', message => /net::ERR_/.test(message.text()) || faults.push(message.text()))
page.on('pageerror', error => faults.push(error.message))
page.on('dialog', dialog => faults.push(dialog.message()))
page.on('request', request => request.url().replace('blob:', '').startsWith(url) || faults.push(request.url()))

async function until (find, wanted) {
  const holds = found => wanted instanceof RegExp ? wanted.test(found) : found === wanted
  for (let tries = 0; tries < 1000 && !holds(await find()); tries++) await sleep(20)
  assert.ok(holds(await find()), `${await find()} is not ${wanted}; ${faults}`)
}

const text = selector => () => page.$eval(selector, element => element instanceof HTMLInputElement ? element.value : element.textContent)
const isShown = selector => page.$eval(selector, element => element.checkVisibility())
const focused = () => page.evaluate(() => document.activeElement.id || document.activeElement.textContent)
const address = key => () => page.evaluate(key => new URLSearchParams(location.hash.slice(1)).get(key), key)
const commands = () => page.$$eval('.command code', all => all.map(code => code.textContent))

// Which of red, green and blue are strong at a pixel of the map.
const hue = (x, y = 400) => () => page.evaluate(([x, y]) => {
  const copy = new OffscreenCanvas(1, 1).getContext('2d')
  copy.drawImage(document.getElementById('map'), -x, -y)
  const color = copy.getImageData(0, 0, 1, 1).data.slice(0, 3)
  return [...'rgb'].filter((_, n) => color[n] > 0.75 * Math.max(...color)).join('')
}, [x, y])

async function press (...keys) {
  for (const key of keys) await page.keyboard.press(key)
}

async function type (selector, words, key = 'Enter') {
  await page.$eval(selector, box => box.select())
  await page.type(selector, words)
  await press(key)
}

async function visit (view) {
  await page.goto('about:blank')
  await page.goto(`${url}#${view}`)
}

async function stopServer () {
  await server.stop()
  await until(text('#error'), /server has stopped/)
}

async function startServer (...words) {
  server = await serve(words, new URL(url).port)
  await until(async () => /server has stopped/.test(await text('#error')()), false)
}

async function runCommands (seed) {
  await until(async () => (await commands()).filter(command => command.includes(`${seed} --center -32,-160 --radius 32`)).length, 3)
  for (const command of await commands()) {
    assert.equal(JSON.parse(execSync(`"$TERRANE" ${command.replace('terrane', '')} --json --quiet`)).chunks, 16)
  }
}

const steps = {
  async 'tiles appear, and names stay text' () {
    await page.goto(url)
    await drawn(page)
    assert.deepEqual([await hue(100)(), await hue(900)()], ['b', 'r'])
    assert.deepEqual([await text('#description')(), await text('#name')()], [MARKUP, FILE])
  },
  async 'each way of saving redraws the map' () {
    fs.writeFileSync(FILE, world('#0f0'))
    await until(hue(900), 'g')
    fs.writeFileSync('new', world('#f0f'))
    fs.renameSync('new', FILE)
    await until(hue(900), 'rb')
    fs.renameSync(FILE, 'backup')
    await sleep(40)
    fs.writeFileSync(FILE, '\ufeff' + world('#f00').replaceAll('\n', '\r\n'))
    await until(hue(900), 'r')
  },
  async 'an error shows with its line, over a map that still works' () {
    fs.writeFileSync(FILE, world('#0f0').replace('height - y', `hieght - y # ${MARKUP}`))
    await until(text('#error'), /unknown field `hieght`[^]*mine.toml:3:/)
    await press('-')
    await until(address('scale'), '16')
    await drawn(page)
    assert.ok(await isShown('#error') && await hue(970, 790)() === 'r')
    fs.writeFileSync(FILE, world('#0f0'))
    await until(hue(900), 'g')
    assert.ok(!await isShown('#error'))
  },
  async 'the pointer shows what is under it' () {
    await page.mouse.move(480, 410)
    await until(text('#probe'), /-160, 160\s*Groundstone at y 19\s*Biomeмель/)
    await until(text('#list'), 'height20density 3D-43east-160')
  },
  async 'layers change the colours' () {
    await page.click('#layers ::-p-text(Biomes)')
    await until(hue(100), 'rg')
    await page.click('#layers ::-p-text(Relief)')
    await page.click('#list ::-p-text(east)')
    await until(text('#low'), '-7840')
    await until(hue(20), 'b')
    await until(hue(960), /^rg/)
  },
  async 'the legend names its field, and tells of values beyond its range' () {
    assert.deepEqual([await text('#shown')(), await text('#beyond')()], ['east', ''])
    await drag(page, [900, 400], [100, 400])
    await until(text('#high'), /^≥ 7\d{3}$/)
    await until(text('#beyond'), /In view: [45]\d{3} to 20\d{3}/)
    await page.click('#legend')
    await until(text('#high'), /^20\d+/)
    await drag(page, [100, 400], [900, 400])
  },
  async 'mouse, keys and fingers move the map' () {
    await drag(page, [500, 400], [400, 450])
    await until(address('x'), '1600')
    await page.click('#tools ::-p-text(Slice)')
    await press('p', 'ArrowDown')
    await until(address('z'), '736')
    await page.mouse.move(400, 450)
    await page.mouse.wheel({ deltaY: -300 })
    await until(address('scale'), '8')
    const fingers = [await page.touchscreen.touchStart(440, 400), await page.touchscreen.touchStart(540, 400)]
    await fingers[0].move(390, 400)
    await fingers[1].move(590, 400)
    for (const finger of fingers) await finger.end()
    await until(address('scale'), '4')
  },
  async 'it goes to a position, a biome and the spawn' () {
    await type('#go', '-300 64 77')
    await until(address('z'), '77')
    await type('#go', '1,000 500')
    await until(text('#message'), /1000/)
    await type('#go', 'Far')
    await until(text('#biome'), 'far')
    await page.click('#spawn')
    await until(text('#biome'), 'land')
    await type('#go', 'nowhere')
    await until(text('#message'), /Write a position/)
  },
  async 'the address keeps the view, from single blocks to the edge of the world' () {
    await type('#seed', '0x10')
    await until(address('seed'), '0x10')
    await page.reload()
    await drawn(page)
    assert.deepEqual([await text('#seed')(), await isShown('#legend')], ['0x10', true])
    for (const view of ['x=990000000&scale=2048&layer=field&field=east', 'x=-1000000000&scale=0.125', 'scale=0.03125&layer=none&y=a', 'scale=1&x=0&z=0']) {
      await visit(view)
      await drawn(page)
    }
    assert.deepEqual([await hue(488)(), await hue(491)()], ['b', 'g'])
  },
  async 'a line gives a slice, and a direction a render' () {
    for (const [key, picture, width] of [['s', '.slice', 51], ['r', '.render', 960]]) {
      await press(key)
      await drag(page, [470, 100], [510, 130])
      await page.waitForSelector(picture)
      await until(() => page.$eval(picture, image => image.naturalWidth), width)
    }
  },
  async 'an area gives commands that run' () {
    await page.click('#tools ::-p-text(Area)')
    await drag(page, [490, 208], [426, 240])
    await until(text('#result-note'), '64 by 64 blocks · 16 chunks')
    await page.mouse.click(300, 100)
    assert.equal(await text('#result-note')(), '64 by 64 blocks · 16 chunks', 'a tap leaves the result')
    await runCommands(5)
    await type('#seed', '6', 'Tab')
    await runCommands(6)
    const lines = await page.$$eval('.command span', words => words.map(word => word.getClientRects().length))
    assert.deepEqual(new Set(lines), new Set([1]), 'no word is broken')
  },
  async 'a mistake stays in view in a small window, and no command is offered' () {
    await page.setViewport({ width: 680, height: 760 })
    fs.writeFileSync(FILE, world('#0f0').replace('height - y', 'hieght - y'))
    await until(text('#result-note'), /No command/)
    await press('Escape', 's')
    await drag(page, [20, 300], [200, 310])
    await page.waitForSelector('.slice')
    const overlaps = await page.$$eval('#error, #result, #tools, #zoom', elements => {
      const boxes = elements.map(element => element.getBoundingClientRect())
      const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom
      return boxes.map(a => a.height > 0 && a.bottom <= innerHeight ? boxes.filter(b => meet(a, b)).length - 1 : 'out of view')
    })
    assert.deepEqual(overlaps, [0, 0, 0, 0])
    fs.writeFileSync(FILE, world('#0f0'))
    await until(() => isShown('#error'), false)
    await page.setViewport({ width: 1280, height: 800 })
  },
  async 'the keyboard reads the map, draws a slice and names its blocks' () {
    await visit('scale=1&x=0&z=0')
    await drawn(page)
    await press('ArrowRight')
    await until(text('#probe'), /96, 0\s*Groundstone at y 69/)
    await press('s', 'Enter', 'ArrowLeft', 'ArrowLeft', 'Enter')
    await until(text('#result-note'), /^96, 0 to -96, 0/)
    await page.focus('#close')
    await press('Tab', ...Array(30).fill('ArrowDown'))
    await until(text('#result-pointer'), 'stone at 96, 69, 0')
    await press('Escape')
    assert.equal(await focused(), 'map')
    await page.focus('#list button')
    await press('Enter')
    await until(text('#shown'), 'height')
    assert.match(await focused(), /^height/)
  },
  async 'a stopped server leaves no error once it is back, and the box shows the seed that is drawn' () {
    await stopServer()
    await page.mouse.move(300, 300)
    await type('#seed', '77')
    await until(text('#seed'), '5')
    await startServer(FILE, '--seed', '-9')
    await until(text('#seed'), '-9')
    await drawn(page)
    assert.deepEqual([await isShown('#error'), await text('#message')()], [false, ''])
  },
  async 'a broken file shows nothing of the last world' () {
    await stopServer()
    fs.writeFileSync('broken.toml', 'fields.density = "1 +"')
    await startServer('broken.toml')
    await until(text('#error'), /broken.toml:1/)
    assert.deepEqual([await text('#name')(), await text('#description')(), await text('#list')(), await hue(900)()], ['broken.toml', '', '', ''])
  },
  async 'a save opens on its area' () {
    await stopServer()
    execSync('"$TERRANE" generate flat --out far --center 50000,50000 --radius 64 --quiet')
    await startServer('far')
    await visit('')
    await until(address('x'), '50000')
    assert.ok(await page.$eval('#saved', path => path.getBoundingClientRect().width) > 300)
  }
}

for (const [name, step] of Object.entries(steps)) {
  console.log(name)
  await step()
}
await close()
await server.stop()
console.log(JSON.stringify({ faults }))
