import { chmodSync } from "node:fs"
import { join } from "node:path"
import { commitAll, write } from "./scratch.ts"

/* Small projects, installed as their tools install them. Each has a change that makes `add` subtract. */

function run(root, ...command) {
  const done = Bun.spawnSync(command, { cwd: root })
  if (!done.success) throw new Error(done.stderr.toString())
  return done.stdout.toString().trim()
}

export const PROJECTS = {
  "a JavaScript monorepo": {
    needs: "npm",
    file: "packages/math/index.js",
    text: "exports.add = (a, b) => a + b\n",
    script: "npm test --silent --workspace app",
    install(root) {
      write(root, {
        ".gitignore": "node_modules\n",
        "package.json": { workspaces: ["packages/*"] },
        "packages/math/package.json": { name: "@own/math", version: "1.0.0" },
        "packages/app/package.json": {
          name: "app",
          scripts: { test: "node test.js" },
          dependencies: { "@own/math": "1.0.0" },
        },
        "packages/app/test.js": 'require("same")(require("@own/math").add(2, 1), 3)',
      })
      run(root, "npm", "install", "--offline", "--no-audit")
      write(root, { "packages/app/node_modules/same/index.js": 'module.exports = require("node:assert").equal' })
    },
  },
  "a Python project with an editable install": {
    needs: "python3",
    file: "src/sums/__init__.py",
    text: "def add(a, b):\n    return a + b\n",
    script: "cd /tmp && check-sums",
    install(root) {
      run(root, "python3", "-m", "venv", "--without-pip", ".venv")
      const python = join(root, ".venv/bin/python")
      const packages = run(root, python, "-c", "import site; print(site.getsitepackages()[0])")
      write(packages, { "__editable__.sums-1.0.pth": `${root}/src\n` })
      write(root, {
        ".gitignore": ".venv\n",
        ".venv/bin/check-sums": `#!${python}\nimport sums\nassert sums.add(2, 1) == 3\n`,
      })
      chmodSync(join(root, ".venv/bin/check-sums"), 0o755)
    },
  },
  "a Rust project": {
    needs: "cargo",
    file: "src/lib.rs",
    text: "pub fn add(a: i32, b: i32) -> i32 {\n    return a + b;\n}\n\n#[test]\nfn adds() {\n    assert_eq!(add(2, 1), 3);\n}\n",
    script: "cargo test --quiet --lib",
    install(root) {
      write(root, {
        ".gitignore": "target\n",
        "Cargo.toml": '[package]\nname = "sums"\nversion = "1.0.0"\nedition = "2021"\n',
      })
      run(root, "cargo", "test", "--offline", "--lib")
    },
  },
}

export function setUpBug(root, { file, text, install }) {
  write(root, { [file]: text })
  install(root)
  commitAll(root)
  write(root, { [file]: text.replace("a + b", "a - b") })
}
