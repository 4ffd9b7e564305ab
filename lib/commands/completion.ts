import type { Choice, Command, Context, Verbs } from "./command.ts"
import { listChoices, unwrapSchema } from "./define.ts"
import { type TypedArgument, typedArguments } from "./syntax.ts"

/*
 * Each script holds the verbs and flags, and asks `moot completion <shell> --values` for values.
 * Those may come from a repository's own files, so no script lets the shell expand them.
 */

interface Slot {
  name: string
  help: string
  takesValue: boolean
  /** What to ask `--values` for. Without it, the shell offers file names. */
  values: string | null
}

interface Verb {
  name: string
  summary: string
  flags: Slot[]
  word: Slot | undefined
}

function toSlot({ verb }: Command, argument: TypedArgument): Slot {
  const hasValues = argument.choices || argument.suggestions || unwrapSchema(argument).type === "picklist"
  const { name, help, kind } = argument
  return { name, help, takesValue: kind !== "switch", values: hasValues ? `${verb}:${name}` : null }
}

function listVerbs({ verbs }: Verbs): Verb[] {
  const help: Slot = { name: "help", help: "Explain this verb", takesValue: false, values: null }
  const defined = [...verbs].map(([name, command]): Verb => {
    const slots = (kind: TypedArgument["typedAs"]): Slot[] =>
      typedArguments(command).flatMap((argument) => (argument.typedAs === kind ? toSlot(command, argument) : []))
    return { name, summary: command.summary, flags: [...slots("flag"), help], word: slots("word")[0] }
  })
  return [...defined, { name: "help", summary: "Explain a verb", flags: [], word: { ...help, values: "help:verb" } }]
}

/** `place` is `<verb>:<argument>:<what has been typed of the value>`. */
export async function valuesOf(place: string, context: Context): Promise<Choice[]> {
  const [verb = "", name, ...typed] = place.split(":")
  if (verb === "help")
    return [
      ["all", "List every verb"],
      ...[...context.registry.verbs].map(([each, { summary }]): Choice => [each, summary]),
    ]
  const argument = typedArguments(context.registry.verb(verb)).find((each) => each.name === name)
  if (!argument) return []
  const choices = await (argument.suggestions?.(context) ?? listChoices(argument, context))
  const earlier = argument.commas ? typed.join(":").split(",").slice(0, -1) : []
  return choices
    .filter(([value]) => !earlier.includes(value))
    .map(([value, meaning]) => [[...earlier, value].join(","), meaning])
}

const quoteForShell = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`

/** The `case` that bash and zsh share. It goes by the verb and the word before the cursor, and sets `values`. */
function valuesCase(verbs: readonly Verb[]): string {
  const arms = verbs.flatMap(({ name, flags, word }) => [
    ...flags.flatMap((flag) =>
      flag.values || (flag.takesValue && word?.values) ? `${name}/--${flag.name}) values=${flag.values ?? ""} ;;` : [],
    ),
    ...(word?.values ? [`${name}/*) values=${word.values} ;;`] : []),
  ])
  return ['case "$verb/$before" in', ...arms.map((arm) => `  ${arm}`), "esac"].join("\n  ")
}

function bash(verbs: readonly Verb[]): string {
  const flags = verbs.map(({ name, flags }) => `${name}) words='${flags.map((flag) => `--${flag.name}`).join(" ")}' ;;`)
  return `_moot() {
  local word=\${COMP_WORDS[COMP_CWORD]} before=\${COMP_WORDS[COMP_CWORD-1]} verb=\${COMP_WORDS[1]} words= values= value
  COMPREPLY=()
  # Bash splits --flag=value into three words.
  [[ $word == = ]] && word=
  [[ $before == = ]] && before=\${COMP_WORDS[COMP_CWORD-2]}
  if ((COMP_CWORD == 1)); then
    words='${verbs.map(({ name }) => name).join(" ")}'
  elif [[ $word == -* ]]; then
    case $verb in
      ${flags.join("\n      ")}
    esac
  fi
  if [[ $words ]]; then
    COMPREPLY=($(compgen -W "$words" -- "$word"))
    return 0
  fi
  ${valuesCase(verbs)}
  [[ $values ]] || return 0
  while IFS= read -r value; do
    [[ $value == "$word"* ]] || continue
    # printf also escapes the commas of a list, which need no escape.
    printf -v value %q "$value"
    COMPREPLY+=("\${value//\\\\,/,}")
  done < <(moot completion bash --values "$values:$word" 2>/dev/null)
  return 0
}
complete -o default -F _moot moot
`
}

function zsh(verbs: readonly Verb[]): string {
  const described = (flags: readonly Slot[]): string =>
    flags.map(({ name, help }) => quoteForShell(`--${name}:${help}`)).join(" ")
  return `#compdef moot
_moot() {
  local verb=$words[2] before=$words[CURRENT-1] values=
  local -a offers
  if ((CURRENT == 2)); then
    offers=(${verbs.map(({ name, summary }) => quoteForShell(`${name}:${summary}`)).join(" ")})
    _describe verb offers
    return
  elif [[ $PREFIX == --*=* ]]; then
    before=\${PREFIX%%=*}
    compset -P 1 '*='
  elif [[ $PREFIX == -* ]]; then
    case $verb in
      ${verbs.map(({ name, flags }) => `${name}) offers=(${described(flags)}) ;;`).join("\n      ")}
    esac
    _describe flag offers
    return
  fi
  ${valuesCase(verbs)}
  if [[ -z $values ]]; then
    _files
    return
  fi
  offers=(\${(f)"$(moot completion zsh --values "\${values}:$PREFIX" 2>/dev/null)"})
  _describe -V value offers
}
# It works both as a file in fpath and when it is sourced.
if [[ $funcstack[1] == _moot ]]; then _moot "$@"; else compdef _moot moot; fi
`
}

function fish(verbs: readonly Verb[]): string {
  const offering = (values: string): string => `-k -a '(__moot_values ${values})'`
  const lines = verbs.flatMap(({ name, summary, flags, word }) => {
    const inVerb = `complete -c moot -n '__moot_verb_is ${name}'`
    return [
      `complete -c moot -n 'test (count (commandline -opc)) = 1' -f -a ${name} -d ${quoteForShell(summary)}`,
      ...flags.map((flag) => {
        const value = flag.values ? ` -x ${offering(flag.values)}` : flag.takesValue ? " -r -F" : ""
        return `${inVerb} -l ${flag.name}${value} -d ${quoteForShell(flag.help)}`
      }),
      ...(word?.values ? [`${inVerb} -f ${offering(word.values)}`] : []),
    ]
  })
  return `function __moot_verb_is
  set -l words (commandline -opc)
  test "$words[2]" = $argv[1]
end
function __moot_values
  set -l typed (commandline -ct | string replace -r -- '^--[^=]*=' '')
  moot completion fish --values "$argv[1]:$typed" 2>/dev/null
end
${lines.join("\n")}
`
}

export function completionScript(shell: "bash" | "zsh" | "fish", registry: Verbs): string {
  return { bash, zsh, fish }[shell](listVerbs(registry))
}
