export const EXIT = { ok: 0, rejected: 1, refused: 2, incomplete: 3, interrupted: 130 } as const
