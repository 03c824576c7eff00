// The seed's box, which shows the seed that is drawn, as it was typed.

import { find, onSubmit, tell } from './dom.js'
import { latestOnly } from './server.js'

export class SeedBox {
  /** The seed that is drawn: as the server takes it, and as it was typed. Both are empty until there is one. */
  value = ''
  text = ''
  /** @type {import('./server.js').Status | null} */
  #status = null
  /** @type {HTMLInputElement} */
  #box = find('seed')
  #ask = latestOnly()
  #onChange

  /** @param {() => void} onChange */
  constructor (onChange) {
    this.#onChange = onChange
    onSubmit('seed-form', () => this.use(this.#box.value))
    this.#box.onchange = () => this.use(this.#box.value)
    find('shuffle').onclick = () => this.use(String(crypto.getRandomValues(new Uint32Array(1))[0]))
  }

  /**
   * Changes to a seed as it was typed, or to the server's for none.
   * @param {string} typed
   */
  async use (typed) {
    const text = typed.trim().slice(0, this.#box.maxLength)
    if (!text || this.#status?.isSeedFixed) return this.#useServers()
    const answer = await this.#ask('seed', { text }).catch(error => ({ error: error.message }))
    if (!answer) return
    tell(answer.error ? `The seed is still ${this.text}: ${answer.error}` : '')
    if (answer.error) this.#box.value = this.text
    else this.#set(answer.seed, text)
  }

  /**
   * Follows a server that was started with another seed. If it only drew one, the page keeps its own.
   * @param {import('./server.js').Status} status
   */
  follow (status) {
    const hasChanged = this.#status !== null && this.#status.seed !== status.seed
    this.#status = status
    for (const id of ['seed', 'shuffle']) find(id).toggleAttribute('disabled', status.isSeedFixed)
    if (!this.value || (status.isSeedFixed && this.value !== status.seed) || (hasChanged && status.seedText !== null)) {
      this.#useServers()
    } else if (hasChanged && this.value !== status.seed) {
      tell(`This page keeps its seed. Empty the box for the server's, ${status.seed}`)
    }
  }

  #useServers () {
    if (this.#status) this.#set(this.#status.seed, this.#status.seedText ?? this.#status.seed)
  }

  /** @type {(value: string, text: string) => void} */
  #set (value, text) {
    this.value = value
    this.text = this.#box.value = text
    this.#onChange()
  }
}
