/* The one list of the files that hold secrets, by their names, as patterns of .gitignore. */

export const SECRET_FILES = {
  /** Lines of NAME=value. */
  variables: ["*.env", "*.env.*", "*.env~*", ".env-*", ".env_*", ".envrc", ".dev.vars*"],
  key: [
    "id_rsa*",
    "id_dsa*",
    "id_ecdsa*",
    "id_ed25519*",
    "*.pem",
    "*.key",
    "*.p12",
    "*.pfx",
    "*.ppk",
    "*.jks",
    "*.keystore",
  ],
  login: [".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials"],
  folder: [".ssh", ".aws", ".kube", ".gnupg"],
  /** Projects also commit files of these names, so seats may read one that git does not ignore. */
  store: [
    ...["*.tfstate*", "*.tfvars"],
    ...["secrets", "credentials"].flatMap((name) => ["json", "yaml", "yml", "toml"].map((type) => `${name}.${type}`)),
  ],
}
export type SecretKind = keyof typeof SECRET_FILES

const MATCHERS = Object.entries(SECRET_FILES).map(([kind, patterns]) => ({
  kind: kind as SecretKind,
  pattern: new RegExp(`^(?:${patterns.map((glob) => glob.split("*").map(RegExp.escape).join(".*")).join("|")})$`, "is"),
}))

/** `name` is that of one file or folder. */
export function secretKindOf(name: string): SecretKind | undefined {
  return /^id_.*\.pub$/i.test(name) ? undefined : MATCHERS.find(({ pattern }) => pattern.test(name))?.kind
}

/** It holds placeholders, which also stand in the docs and the tests. */
export const isTemplateName = (name: string): boolean => /[._-](?:example|sample|template|dist|defaults)\b/i.test(name)
