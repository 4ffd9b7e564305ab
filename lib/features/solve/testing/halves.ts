import { basename, posix } from "node:path"
import { isRecord } from "../../../config/jsonc.ts"
import type { Files, Original } from "../files/original.ts"

/* Every patch has two halves: the source, and the tests with their configuration. One file may hold some of each. */

const TEST_FOLDER = /(?:^|\/)(?:tests?|spec|e2e|testdata|fixtures|__(?:tests|snapshots|mocks|fixtures)__)\//i
const TEST_NAME =
  /(?:^|[._])(?:tests?|test-d)\.\w+$|\.spec\.\w+$|_spec\.(?:rb|lua)$|^(?:tests?|expected)[._-]|[a-z]Tests?\.(?:java|kt|cs|swift|php)$|\.(?:snap|golden|bats|t)$|(?:cases|fixtures?|expected|vectors)_*\.(?:json|ya?ml|csv|txt)$/
const CONFIGURATION =
  /^(?:(?:conftest|noxfile|(?:site|user)customize|pytest|unittest)\.py|\.?(?:pytest|tox)\.(?:ini|toml)|.*\.pth|(?:vite|vitest|jest|karma|playwright|cypress|ava|babel|eslint)\.(?:conf|config|setup|workspace)\..*|setupTests\..*|\.(?:mocharc|babelrc|nycrc|c8rc|eslintrc|coveragerc|rspec|taprc|yarnrc).*|bunfig\.toml|tsconfig.*\.json|phpunit\.xml.*|(?:GNU)?[Mm]akefile|Rakefile|[Jj]ustfile)$/
const RUNNER_FOLDER = /^(?:\.cargo|pytest|unittest)\//
/** The script that a command starts, such as check.sh in "bash check.sh". */
const STARTED_SCRIPT =
  /(?:\b(?:bash|sh|node|bun|tsx|deno run|python3?|ruby|perl|php)\s+(?:-\S+\s+)*|(?:^|[\s"&;|@])(?=\.\/))([\w./-]+)/gm

/** A script of package.json, or a rule of a Makefile. */
const TEST_RECIPE = /"(?:pre|post)?test[^"]*"\s*:\s*"(?:[^"\\]|\\.)*"|^(?:test|check)\s*:.*(?:\r?\n\t.*)*/gm
const MOST_MANIFESTS = 1000

interface Splitter {
  split(text: string): [source: string, tests: string]
  join(source: string, tests: string): string
}

function splitByPattern(pattern: RegExp): Splitter {
  return {
    split: (text) => [text.replace(pattern, "").trimEnd(), (text.match(pattern) ?? []).join("\n").trim()],
    join: (source, tests) => `${source}\n\n${tests}\n`,
  }
}

const PACKAGE_TEST_KEYS = new Set(["scripts", "jest", "mocha", "ava", "tap", "c8", "nyc", "babel", "eslintConfig"])

function parsePackage(text: string): [string, unknown][] {
  try {
    const parsed: unknown = JSON.parse(text.trim())
    return isRecord(parsed) ? Object.entries(parsed) : []
  } catch {
    // The tests will show that it is broken.
    return [["broken", text]]
  }
}

const printPackage = (entries: [string, unknown][]): string =>
  entries.length ? JSON.stringify(Object.fromEntries(entries), null, 2) : ""

const SPLITTERS: [name: RegExp, Splitter][] = [
  [/\.rs$/, splitByPattern(/^#\[(?:cfg\(test\)|test)\]\s*(?:#\[.*\]\s*)*(?:pub )?(?:mod|fn) .*\{\r?\n[\s\S]*?^\}/gm)],
  [/^(?:pyproject\.toml|setup\.cfg)$/, splitByPattern(/^\[(?:tool[.:])?(?:pytest|coverage|tox).*(?:\r?\n(?!\[).*)*/gm)],
  [
    /^package\.json$/,
    {
      split(text) {
        const { source = [], tests = [] } = Object.groupBy(text ? parsePackage(text) : [], ([key]) =>
          PACKAGE_TEST_KEYS.has(key) ? "tests" : "source",
        )
        return [printPackage(source), printPackage(tests)]
      },
      join: (...halves) => printPackage(halves.filter(Boolean).flatMap(parsePackage)) || "{}",
    },
  ],
]

export class Halves {
  private constructor(
    readonly original: Original,
    private readonly scripts: ReadonlySet<string>,
  ) {}

  /** The scripts that the test command starts count as tests, wherever they lie but among the sources. */
  static async open(original: Original, command: string): Promise<Halves> {
    const manifests = original.entries.keys().filter((path) => /(?:^|\/)(?:package\.json|Makefile)$/.test(path))
    const recipes = [...(await original.read(manifests.take(MOST_MANIFESTS)))].flatMap(([path, bytes]) =>
      (bytes.toString().match(TEST_RECIPE) ?? []).map((text) => ({ folder: posix.dirname(path), text })),
    )
    const paths = [{ folder: ".", text: command }, ...recipes].flatMap(({ folder, text }) =>
      [...text.matchAll(STARTED_SCRIPT)].map(([, path = ""]) => posix.join(folder, path)),
    )
    return new Halves(original, new Set(paths.filter((path) => !/(?:^|\/)(?:src|lib|bin)\//.test(path))))
  }

  isConfiguration(path: string): boolean {
    const isManifest = this.#findSplitter(path) !== undefined && !path.endsWith(".rs")
    return isManifest || CONFIGURATION.test(basename(path)) || RUNNER_FOLDER.test(path)
  }

  /** All of the file belongs to the tests. */
  isTest(path: string): boolean {
    const name = basename(path)
    const isNamedSo = TEST_NAME.test(name) || CONFIGURATION.test(name)
    return isNamedSo || TEST_FOLDER.test(path) || RUNNER_FOLDER.test(path) || this.scripts.has(path)
  }

  #findSplitter(path: string): Splitter | undefined {
    return this.isTest(path) ? undefined : SPLITTERS.find(([name]) => name.test(basename(path)))?.[1]
  }

  mayHoldTests(path: string): boolean {
    return this.isTest(path) || this.#findSplitter(path) !== undefined
  }

  /** A file that does not exist has two empty halves. */
  split(path: string, text = ""): [source: string, tests: string] {
    return this.#findSplitter(path)?.split(text) ?? (this.isTest(path) ? ["", text] : [text, ""])
  }

  /** The file with other tests in it. */
  replaceTests(path: string, text: string, tests: string): string {
    const [source, own] = this.split(path, text)
    return own === tests ? text : (this.#findSplitter(path)?.join(source, tests) ?? tests)
  }

  /** One patch's source with another's tests. An empty patch stands for the original. */
  async combine(withSource: Files, withTests: Files): Promise<Files> {
    const paths = [...new Set([...withSource.keys(), ...withTests.keys()])]
    const olds = await this.original.read(paths.filter((path) => this.#findSplitter(path)))
    const combined: Files = new Map()
    for (const path of paths) {
      const owner = this.isTest(path) ? withTests : withSource
      if (owner.has(path)) combined.set(path, owner.get(path) ?? null)
      if (!this.#findSplitter(path)) continue
      const [text, other] = [withSource, withTests].map((files) =>
        (files.has(path) ? files.get(path)?.bytes : olds.get(path))?.toString(),
      )
      const mixed = text === undefined ? text : this.replaceTests(path, text, this.split(path, other)[1])
      if (mixed !== text) combined.set(path, { ...withSource.get(path), bytes: Buffer.from(mixed ?? "") })
    }
    return combined
  }
}
