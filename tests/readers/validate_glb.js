// Prints what Khronos's validator finds in a binary glTF file, as JSON.
import { readFileSync } from 'node:fs'
import validator from 'gltf-validator'

const { issues, info } = await validator.validateBytes(new Uint8Array(readFileSync(process.argv[2])))
const faults = issues.messages.filter(message => message.severity <= 1)
console.log(JSON.stringify({ faults, triangles: info.totalTriangleCount }))
