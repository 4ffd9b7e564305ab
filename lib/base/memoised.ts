/** Calls `compute` once for each key. */
export function memoised<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const values = new Map<Key, Value>()
  return (key) => {
    if (!values.has(key)) values.set(key, compute(key))
    return values.get(key) as Value
  }
}

export const once = <Value>(compute: () => Value): (() => Value) => memoised<void, Value>(compute)
