/* What people and models say when they take a side, in English and Chinese. All patterns are for lower-case text. */

export type Side = "for" | "against" | "neutral" | "abstain"

const YES = "yes|aye|yea|in favou?r|approve|accept|support|affirmative"
const NO = "no|nay|against|reject|oppose|negative"
/** A side's word must end the thought, or be followed by what it is about: "no" votes, "no objections" does not. */
const ENDS =
  "(?= ?(?:$|[^a-z0-9 '-]|-(?: |$)| (?:on|to|of|for|from|with|because|since|as|and|this|that|it|the|here|too|now|again|today|anyway|overall|regardless|after all|though|instead|vote)\\b))"
const ADVERBS =
  "(?:(?:now|still|also|therefore|hereby|really|just|actually|ultimately|personally|do|[a-z]{3,12}ly|quite|very much|dead|all|happy to|glad to|have to|must|will|shall|going to|ready to) ){0,3}"
const I = `\\b(?:i(?:'ll|'m| am)?|am) ${ADVERBS}`
const I_AM = `\\b(?:i'm|i am|am|i remain|i stay|i stand|i'm staying|i'm remaining|i'll stay|i'll remain|i come down|i lean|count me(?: as)?) ${ADVERBS}`
const A =
  "(?:(?:still|now|an?|firm|clear|definite|hard|strong|solid|reluctant|cautious|resounding|[a-z]{3,12}ly) ){0,3}"
/** Backing an aim, or someone's point, is not backing the proposal. */
const PROPOSAL =
  "(?! (?:that|with|how|why|what|your (?:point|concern)|(?:the|its|their|your|this) (?:overall |general |underlying )?(?:goals?|aims?|intent|intention|spirit|principle|motivation|sentiment|concerns?|objections?|opposition|critic|premise|idea (?:of|behind)|view|claim|argument|point)|(?:reject|delay|postpon|block|dropp|scrapp|wait|keep)(?:ing|ion)|(?:neither|nothing|no)\\b))"
/** The proposal as a whole, as against one part of it or another sense of the verb. */
const WHOLE =
  "(?= ?(?:$|[,:(]| (?:because|since|as|for|on|overall|now|too)\\b| (?:it|this)\\b| (?:[a-z]+ing )?(?:it\\b|the (?:[a-z]+ )?(?:proposal|plan|change|motion|idea|design|approach|patch|pr|rfc)\\b)))"
const A_PART = `${PROPOSAL}(?= (?:the (?!clock)|that |your |[a-z]{2,}ing\\b))`
const VOTES = `(?:${I}|^(?=voting)|\\bwe )(?:vote|voting|cast(?:ing)? (?:a|my)(?: vote| ballot)?|say|go(?:ing)? with)(?: to)? ${A}`
const MY_VOTE = `\\bmy (?:[a-z]+ )?(?:vote|ballot|answer|decision|verdict|stance|position)(?: [a-z]+ly| here| on (?:this|it|the [a-z]+))? (?:is|remains|stays|stands at|will be|has to be|must be|goes)(?: to| one of)? ${A}`
const CHANGES =
  "\\b(?:i|i'm|i am|i've|i have|i'll|my vote has|my stance has|my position has|^) ?(?:now )?(?:chang|switch|flipp?|mov|revis|updat|shift|com)(?:e|es|ed|ing)? (?:a?round |my (?:vote|stance|position|mind) )?(?:from [a-z]+ )?to (?:an? )?"
const ZH_I =
  "我(?:个人|本人|这次|现在|目前|最终|最后|还是|仍然?|依然|因此|也|就|将|会|决定|选择|明确|坚决|坚定|完全|强烈|非常|表示|只能|倾向于?|是|持|对此|对这个.{1,4}){0,4}"
const ZH_END =
  "(?!不|与否|否决|拒绝|驳回|反对|放弃|取消|撤[回销]|推迟|暂缓|搁置|[其该这个]{0,2}(?:目标|初衷|方向)|还是|[或和]|[^，。]{0,12}(?:的(?:看法|观点|意见|说法|担忧|目标|初衷|理由|原因|是)|过))"

export interface Phrase {
  side: Side
  /** A ballot outranks an opinion when votes are read, and the other way round for stances. Hints count only alone. */
  kind: "ballot" | "opinion" | "hint"
  pattern: RegExp
}

function phrases(kind: Phrase["kind"], sides: Partial<Record<Side, string[]>>): Phrase[] {
  return Object.entries(sides).map(([side, sources]) => ({
    side: side as Side,
    kind,
    pattern: new RegExp(sources.join("|")),
  }))
}

const ballots = (words: string, chinese: string): string[] => [
  `(?:${VOTES}|${MY_VOTE}|${CHANGES}|\\bi vote[^:]{0,60}: |\\b(?:count|put) me (?:down )?(?:as|for) ${A})(?:${words})${ENDS}`,
  `(?:^|\\b(?:i'm|i am|it's|it is|that's|that is|this is|gets) )${A}(?<=\\ban? (?:[a-z]+ )?)(?:${words})(?: from me|$)`,
  `^(?:${words}) from me\\b`,
  `(?:${ZH_I}|^|,|改)投(?:了|出|下)?一?[票张]?(?:${chinese})票?${ZH_END}`,
  `我的(?:最终)?(?:投票|选择|决定|立场|意见|态度|结论)(?:仍然?|还|依然)?是:?(?:${chinese})`,
  `(?:改为|转为|转而|改成)(?:${chinese})`,
]

const backs = (what: string): string[] => [
  `${I}(?:support|supporting|back|backing|endorse|approve(?: of)?|favou?r)${what}`,
  `${I_AM}(?:in favou?r(?: of)?|in support(?: of)?|supportive(?: of)?|on board(?: with)?|(?:for|behind)(?= \\w))${what}`,
  `${CHANGES}supporting${what}`,
]

const opposes = (what: string): string[] => [
  `${I}(?:oppose|opposing|reject|rejecting|object(?: to)?|veto)${what}`,
  `${I_AM}(?:against|opposed(?: to)?|not in favou?r(?: of)?|not on board(?: with)?)${what}`,
  `${I}(?:do not|don't|cannot|can't|won't|will not|no longer) (?:support|back|endorse|approve)${what}`,
  `${CHANGES}opposing${what}`,
]

export const PHRASES: Phrase[] = [
  ...phrases("ballot", {
    abstain: [
      `${I}(?:abstain|abstaining|withdraw|withdrawing|withhold|withholding|recuse)\\b`,
      `${I_AM}undecided|\\b(?:won't|will not|don't|do not|not going to) (?:be )?(?:cast|casting|take a (?:side|position|stance))\\b|\\bsit this one out`,
      "弃权|不投票|暂不表态",
    ],
    for: [
      ...ballots(YES, "赞成|同意|支持|通过"),
      `${VOTES}for (?:it|this|the|that)\\b${PROPOSAL}|\\b(?:you have|you've got|this has|it has|(?:it|this) gets) my vote|^(?:aye|yea)(?:$|,)`,
    ],
    against: [...ballots(NO, "反对|否决"), `${VOTES}against\\b|${I}(?:vote|voting) (?:it|this) down|^nay(?:$|,)`],
  }),
  ...phrases("opinion", {
    neutral: [
      `(?:${I_AM}|${MY_VOTE}|${CHANGES})(?:neutral(?:ity)?(?!-)|on the fence|indifferent|ambivalent|agnostic|neither (?:for|in favou?r))`,
      `${I}(?:neither (?:support|oppose|back)|(?:do not|don't) (?:support|oppose)(?: it)? n?or (?:support|oppose)|have no (?:strong )?(?:preference|opinion|view|feelings?) either way|take a neutral)`,
      `(?:${ZH_I}|^)(?:保持|持)?中立|我的(?:立场|态度)是中立|(?:改|转)为中立|我既不(?:赞成|支持|同意|反对)[，,]?也不`,
    ],
    for: [
      ...backs(PROPOSAL + WHOLE),
      `${I}agree with(?= th[ei])${PROPOSAL}${WHOLE}`,
      "\\b(?:has|have|gets) my (?:full )?(?:support|backing|approval)",
      `${ZH_I}(?:赞成|同意|支持|赞同)${ZH_END}`,
    ],
    against: [
      ...opposes(PROPOSAL + WHOLE),
      `${I}disagree with(?= th[ei])${PROPOSAL}${WHOLE}`,
      `${ZH_I}(?:反对|否决|(?:不|不能|无法)(?:赞成|同意|支持|赞同))${ZH_END}`,
    ],
  }),
  ...phrases("hint", {
    for: [
      ...backs(A_PART),
      "(?:^|, )yes$",
      "^(?:approved|approve|accepted|lgtm|ship it|thumbs up|\\+1|go ahead(?: and (?:merge|ship)(?: it)?)?|looks good to me|in favou?r)(?:$|,| from me)|^(?:i have )?no objections?(?: from me| here| to (?:[a-z]+ing )?(?:it|this))?(?:$|,)",
      "\\b(?:it|this|proposal|plan|change) should be (?:approved|accepted|adopted|merged)$|^(?:i think )?we should (?:do|adopt|approve|accept) (?:it|this)$",
      "^(?:我)?没有?异议|(?:^|,)(?:同意|赞成|支持|批准|通过)(?:合并|通过|上线|[该此]方案|这个方案)?(?:$|,)",
    ],
    against: [
      ...opposes(A_PART),
      "(?:^|, )no$",
      "^(?:rejected|reject|denied|thumbs down|hard pass|vetoed|-1|opposed|against|not approved)(?:$|,| from me)",
      "\\b(?:it|this|proposal|plan|change) (?:should|must) (?:be (?:rejected|dropped)|not be (?:approved|accepted|adopted|merged))$|\\b(?:i don't think we should|i do not think we should|we should not|we shouldn't) (?:do|adopt|approve|accept|merge|ship) (?:it|this)\\b",
      "应[当该]?(?:予以)?(?:否决|驳回)|(?:^但是?|^|,)(?:现在)?(?:反对|不同意|不通过|否决)(?:合并|上线|[该此]方案|这个方案)?(?:$|,)",
    ],
  }),
]

/** The words that a label such as `VOTE:` may be followed by. */
export const SIDE_WORDS: Record<Side, string[]> = {
  for: [
    ...YES.replace("favou?r", "favor|in favour").split("|"),
    ..."for|true|approved|agree|supports|supportive|pro|+1|lgtm|no objection|no objections|赞成|同意|支持|通过|赞同|是".split(
      "|",
    ),
  ],
  against: [
    ...NO.split("|"),
    ..."false|rejected|disagree|opposed|opposes|con|-1|not approved|反对|否决|不同意|不赞成|不支持|不通过|否".split(
      "|",
    ),
  ],
  neutral: ["neutral", "中立", "保持中立"],
  abstain:
    "abstain|abstained|abstention|none|n/a|undecided|pending|no vote|no opinion|no decision|弃权|待定|是否".split("|"),
}

export const WORD_ENDS = new RegExp(
  `^[a-z+-]+(?: (?:favou?r|objections?|approved|vote|opinion|decision))?${ENDS}|^[^a-z]`,
)
