/** Holds at most `capacity` entries, and drops the least recently used to make room. */
export class Cache {
  #entries = new Map();
  #capacity;

  constructor({ capacity }) {
    this.#capacity = capacity;
  }

  get size() {
    return this.#entries.size;
  }

  has(key) {
    return this.#entries.has(key);
  }

  get(key) {
    if (!this.has(key)) return undefined;
    const entry = this.#entries.get(key);
    // A Map keeps the order of insertion, so the least recently used entry comes first.
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    return entry.value;
  }

  set(key, value) {
    this.#entries.delete(key);
    this.#entries.set(key, { value });
    if (this.size > this.#capacity) {
      this.#entries.delete(this.#entries.keys().next().value);
    }
  }
}
