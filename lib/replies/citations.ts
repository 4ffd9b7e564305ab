export interface Cited {
  path: string
  from: number
  to: number
}

/** "src/a.ts:12", "a.ts:12-20" or "a.ts#L12". What follows "//" or "@" is an address. */
const CITATION =
  /(?<![\p{L}\p{N}_./\\@:~-])((?:[\p{L}\p{N}_./\\@$+-]|\[[\w.]{1,40}\]){1,300})(?::|#L)(\d{1,7})(?:[-–]L?(\d{1,7}))?(?![\p{L}\p{N}]|\.\d)/gu
const HAS_EXTENSION = /\.[a-z][a-z\d]{0,9}$/i
const KNOWN_NAME = /(?:^|\/)(?:Makefile|Dockerfile|Gemfile|Rakefile|Jenkinsfile)$/
/** "db.example.com:5432" is a port. */
const HOST = /^[^/]+\.(?:com|org|net|io|dev|app|co|ai|cloud|local|internal|svc|lan|test|example)$/i
/** Chinese puts no space before a path. */
const LEADING_PROSE = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]+(?=[A-Za-z])/u

/** Each `file:line` in a reply, once. */
export function citedIn(reply: string): Cited[] {
  const found = reply.matchAll(CITATION).flatMap(([, given = "", from, to]) => {
    const path = given.replace(LEADING_PROSE, "").replaceAll("\\", "/").replace(/^\.\//, "")
    const isFile = (HAS_EXTENSION.test(path) || KNOWN_NAME.test(path)) && !HOST.test(path) && !/\w@/.test(path)
    return isFile ? [{ path, from: Number(from), to: Math.max(Number(from), Number(to ?? from)) }] : []
  })
  return [...new Map(found.map((cited) => [`${cited.path}:${cited.from}-${cited.to}`, cited])).values()]
}
