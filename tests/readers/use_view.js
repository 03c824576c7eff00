// Uses the live map as a person would, in the current folder.
import assert from 'node:assert/strict'
import { execSync } from 'node:child_process'
import fs from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'

import { drag, drawn, open } from './browser.js'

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
const { url, page, close } = await open([FILE, '--seed', '5'], { hasTouch: true })
const faults = []
page.on('console', message => faults.push(message.text()))
page.on('pageerror', error => faults.push(error.message))
page.on('dialog', dialog => faults.push(dialog.message()))
page.on('request', request => request.url().replace('blob:', '').startsWith(url) || faults.push(request.url()))

async function until (find, wanted) {
  const holds = found => wanted instanceof RegExp ? wanted.test(found) : found === wanted
  for (let tries = 0; tries < 1000 && !holds(await find()); tries++) await sleep(20)
  assert.ok(holds(await find()), `${await find()} is not ${wanted}; ${faults}`)
}

const text = selector => () => page.textContent(selector)
const address = key => () => new URLSearchParams(new URL(page.url()).hash.slice(1)).get(key)

// Which of red, green and blue are strong at a pixel of the map.
const hue = (x, y = 400) => () => page.evaluate(([x, y]) => {
  const copy = new OffscreenCanvas(1, 1).getContext('2d')
  copy.drawImage(document.getElementById('map'), -x, -y)
  const color = copy.getImageData(0, 0, 1, 1).data.slice(0, 3)
  return [...'rgb'].filter((_, n) => color[n] > 0.75 * Math.max(...color)).join('')
}, [x, y])

async function type (selector, words) {
  await page.fill(selector, words)
  await page.press(selector, 'Enter')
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
    await page.keyboard.press('-')
    await until(address('scale'), '16')
    await drawn(page)
    assert.ok(await page.isVisible('#error') && await hue(970, 790)() === 'r')
    fs.writeFileSync(FILE, world('#0f0'))
    await until(hue(900), 'g')
    assert.ok(await page.isHidden('#error'))
  },
  async 'the pointer shows what is under it' () {
    await page.mouse.move(480, 410)
    await until(text('#probe'), /-160, 160\s*Groundstone at y 19\s*Biomeмель/)
    await until(text('#list'), 'height20density 3D-43east-160')
  },
  async 'layers change the colours' () {
    await page.click('#layers >> text=Biomes')
    await until(hue(100), 'rg')
    await page.click('#layers >> text=Relief')
    await page.click('#list >> text=east')
    await until(text('#low'), '-7840')
    await until(hue(20), 'b')
    await until(hue(960), /^rg/)
  },
  async 'mouse, keys and fingers move the map' () {
    await drag(page, [500, 400], [400, 450])
    await until(address('x'), '1600')
    await page.click('#tools >> text=Slice')
    await page.keyboard.press('p')
    await page.keyboard.press('ArrowDown')
    await until(address('z'), '736')
    await page.mouse.move(400, 450)
    await page.mouse.wheel(0, -300)
    await until(address('scale'), '8')
    const touch = await page.context().newCDPSession(page)
    for (const [type, xs] of [['touchStart', [440, 540]], ['touchMove', [390, 590]], ['touchEnd', []]]) {
      await touch.send('Input.dispatchTouchEvent', { type, touchPoints: xs.map((x, id) => ({ x, y: 400, id })) })
    }
    await until(address('scale'), '4')
  },
  async 'it goes to a position, a biome and the spawn' () {
    await type('#go', '-300 64 77')
    await until(address('z'), '77')
    await type('#go', 'Far')
    await until(text('#biome'), 'far')
    await page.click('#spawn')
    await until(text('#biome'), 'land')
    await type('#go', 'nowhere')
    await until(text('#message'), /Write a position/)
  },
  async 'the address keeps the view, from single blocks to the edge of the world' () {
    await type('#seed', '0x10')
    await until(address('seed'), '16')
    await page.reload()
    await drawn(page)
    assert.deepEqual([await page.inputValue('#seed'), await page.isVisible('#legend')], ['16', true])
    for (const view of ['x=990000000&scale=2048&layer=field&field=east', 'x=-1000000000&scale=0.125', 'scale=0.03125&layer=none&y=a', 'scale=1&x=0&z=0']) {
      await page.goto('about:blank')
      await page.goto(`${url}#${view}`)
      await drawn(page)
    }
    assert.deepEqual([await hue(488)(), await hue(491)()], ['b', 'g'])
  },
  async 'a line gives a slice, and a direction a render' () {
    for (const [key, picture, width] of [['s', '.slice', 51], ['r', '.render', 960]]) {
      await page.keyboard.press(key)
      await drag(page, [470, 100], [510, 130])
      await page.waitForSelector(picture)
      await until(() => page.$eval(picture, image => image.naturalWidth), width)
    }
  },
  async 'an area gives commands that run' () {
    await page.click('#tools >> text=Area')
    await drag(page, [490, 208], [426, 240])
    await until(text('#result-note'), '64 by 64 blocks · 16 chunks')
    await page.mouse.click(300, 100)
    assert.equal(await text('#result-note')(), '64 by 64 blocks · 16 chunks', 'a tap leaves the result')
    const commands = await page.locator('.command code').allTextContents()
    assert.equal(commands.length, 3)
    for (const command of commands) {
      assert.match(command, /--seed 5 --center -32,-160 --radius 32/)
      assert.equal(JSON.parse(execSync(`"$TERRANE" ${command.replace('terrane', '')} --json --quiet`)).chunks, 16)
    }
  }
}

for (const [name, step] of Object.entries(steps)) {
  console.log(name)
  await step()
}
await close()
console.log(JSON.stringify({ faults }))
