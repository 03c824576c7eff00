// Prints src/games/minecraft/blocks.txt.

import minecraftData from 'minecraft-data'

const HEADER = `# The blocks of Minecraft Java 1.21.1, from PrismarineJS's minecraft-data (MIT licence). tests/readers/list_blocks.js
# prints this file. A line that is not indented says whether a player collides with the blocks under it, the light that
# they give, and each of their properties with its values, of which the first is the default.`

function properties (block) {
  let rest = block.defaultState - block.minStateId
  return block.states.toReversed().map(({ name, values = ['true', 'false'] }) => {
    const usual = values[rest % values.length]
    rest = Math.floor(rest / values.length)
    return `${name}=${[usual, ...values.filter((value) => value !== usual)]}`
  }).toReversed()
}

const groups = new Map()
for (const block of minecraftData('1.21.1').blocksArray) {
  const facts = [block.boundingBox === 'empty' ? 'passable' : 'solid', block.emitLight, ...properties(block)].join(' ')
  groups.set(facts, [...groups.get(facts) ?? [], block.name])
}
console.log(HEADER)
for (const [facts, names] of groups) {
  console.log(`${facts}\n${names.join(' ').replace(/(.{1,118})(?: |$)/g, '  $1\n').trimEnd()}`)
}
