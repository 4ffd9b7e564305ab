export function followupHint({ id }: { id: string }): string {
  return `Ask the same seats more: \`moot followup --run ${id} <question>\``
}
