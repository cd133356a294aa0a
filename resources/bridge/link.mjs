// The stream from this host to the app, and the calls that wait for the app's reply.
import { randomUUID } from 'node:crypto'

const WATCH_MS = 1000
// A request's signal stops working once the request is garbage, so it is held for as long as we answer it.
const answering = new Set()

/** A response of JSON lines: whatever `work` sends, then `{value}` or `{error}`. The signal says that the reader left. */
export function jsonLines(request, work) {
  answering.add(request)
  const left = new AbortController()
  const signal = AbortSignal.any([request.signal, left.signal])
  const body = new ReadableStream({
    start(stream) {
      const send = (line) => {
        if (!signal.aborted) stream.enqueue(Buffer.from(`${JSON.stringify(line, wellFormed)}\n`))
      }
      work(send, signal)
        .then((value) => send({ value: value ?? null }))
        .catch((error) => send({ error: { code: String(error?.code ?? ''), message: String(error?.message ?? error) } }))
        .then(() => left.signal.aborted || stream.close())
        .finally(() => answering.delete(request))
    },
    cancel: () => left.abort(),
  })
  // These two keep the host from compressing, and so holding back, the lines.
  return new Response(body, { headers: { 'content-type': 'text/event-stream', 'cache-control': 'no-transform' } })
}

// Tool output that was cut through an emoji is not valid Unicode, and a strict reader would refuse the whole line.
const wellFormed = (_key, value) => (typeof value === 'string' ? value.toWellFormed() : value)

export class Link {
  #offline
  #app
  #calls = new Map()

  constructor(offline) {
    this.#offline = { text: offline, failed: true }
  }

  get isOpen() {
    return Boolean(this.#app)
  }

  /** A busy host can miss that a socket has closed. Whether the link is that of a process that has left it. */
  isStale(newcomer) {
    if (!this.#app?.pid) return false
    try {
      return this.#app.pid === newcomer || !process.kill(this.#app.pid, 0)
    } catch (error) {
      return error.code === 'ESRCH'
    }
  }

  /** For as long as something depends on the app, checks that its process is there. Returns the way to stop. */
  watch(onGone) {
    const timer = setInterval(() => {
      if (this.isStale()) this.close()
      if (!this.isOpen) onGone?.()
    }, WATCH_MS)
    return () => clearInterval(timer)
  }

  /** Resolves when either side has gone. */
  open(send, signal, pid) {
    if (this.#app) throw new Error('another Paoding Desktop is linked to this host')
    const { promise, resolve } = Promise.withResolvers()
    const app = (this.#app = { send, pid, end: resolve })
    const leave = () => this.#app === app && this.close()
    if (signal.aborted) leave()
    else signal.addEventListener('abort', leave)
    return promise
  }

  close() {
    this.#app?.end()
    this.#app = undefined
    for (const settle of this.#calls.values()) settle()
  }

  send(message) {
    this.#app?.send(message)
  }

  /** `cutShort` is what to say if the app leaves after it got the call. */
  call(message, signal, cutShort = this.#offline.text) {
    if (!this.#app) return this.#offline
    const id = randomUUID()
    return new Promise((resolve) => {
      const unwatch = this.watch()
      const settle = (reply = { text: cutShort, failed: true }) => {
        unwatch()
        this.#calls.delete(id)
        signal.removeEventListener('abort', cancel)
        resolve(reply)
      }
      const cancel = () => {
        this.send({ kind: 'cancel', id })
        settle({ text: 'Cancelled.', failed: true })
      }
      this.#calls.set(id, settle)
      signal.addEventListener('abort', cancel)
      this.send({ ...message, id })
    })
  }

  reply(id, reply) {
    this.#calls.get(id)?.(reply)
  }
}
