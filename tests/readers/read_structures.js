// Prints the blocks at y = 10 near the origin, with their entities, from the Minecraft save in `save` and from `box.schem`.

import fs from 'node:fs'

import nbt from 'prismarine-nbt'
import anvil from 'prismarine-provider-anvil'
import schematics from 'prismarine-schematic'
import { Vec3 } from 'vec3'

const VERSION = '1.21.1'

/** `entities` are pairs of a position and the entity there. */
function describe (blockAt, entities) {
  const found = {}
  for (let n = 0; n < 15; n++) {
    const [x, z] = [n % 5, Math.floor(n / 5)]
    const block = blockAt(x, z)
    const entity = entities.find(([at]) => at[0] === x && at[2] === z)?.[1]
    found[`${x},${z}`] = { name: block.name, properties: block.getProperties(), entity }
  }
  return found
}

const regions = new (anvil.Anvil(VERSION))('save/region')
const [chunk, raw] = [await regions.load(0, 0), nbt.simplify(await regions.loadRaw(0, 0))]
await regions.close()
const save = describe(
  (x, z) => chunk.getBlock(new Vec3(x, 10, z)),
  raw.block_entities.map(({ x, y, z, ...rest }) => [[x, y, z], rest])
)

const bytes = fs.readFileSync('box.schem')
const box = await schematics.Schematic.read(bytes, VERSION)
const schematic = describe(
  (x, z) => box.getBlock(box.start().offset(x, 0, z)),
  nbt.simplify((await nbt.parse(bytes)).parsed).BlockEntities.map(({ Pos, Id, ...rest }) => [Pos, { id: Id, ...rest }])
)
console.log(JSON.stringify({ save, schematic }))
