import { anyOf, type PhraseRule, phraseRule } from "./side.ts"

/* What people and models say in English when they take a side. */

const YES = "yes|aye|yea|in favou?r|approve|approval|accept|support|affirmative"
const NO = "no|nay|against|reject|oppose|negative"
/** A side's word must end the thought, or be followed by what it is about: "no" votes, "no objections" does not. */
export const SIDE_WORD_END =
  "(?= ?(?:$|[^a-z0-9 '-]|-(?: |$)| (?:on|to|of|for|from|with|because|since|as|and|this|that|it|the|here|too|now|again|today|anyway|overall|regardless|after all|though|instead|vote)\\b))"

const ADVERBS = `(?:${anyOf(
  "now|still|also|therefore|hereby|just|do|quite|very much|very|dead set|dead|all|100%|(?!hardly|barely|rarely|nearly|scarcely|usually|normally|partly|partially)[a-z]{3,12}ly",
  "happy to|glad to|pleased to|have to|must|will|shall|going to|gonna|ready to|prepared to|decided to|choose to",
)} ){0,3}`
/** "I", "I'm still" or "I'll have to". */
const I = `\\b(?:i(?:'ll|'m| am|'ve| have)?|am|my (?:mind|approval|support|vote|objection) and) ${ADVERBS}`
const I_AM = `\\b(?:i'm|i am|am|i (?:remain|stay|stand|come down|lean)|(?:i'm|am) (?:staying|remaining)|i'll (?:stay|remain)|count me(?: as)?) ${ADVERBS}`
const I_CANNOT = `${I}(?:do not|don't|cannot|can't|won't|will not|no longer|can no longer|refuse to|decline to|unable to|not able to) (?:in good conscience )?`
/** The words before the side in "a firm no". */
const A_FIRM =
  "(?:(?:still|now|an?|firm|clear|definite|hard|big|easy|flat|strong|solid|reluctant|cautious|emphatic|enthusiastic|resounding|[a-z]{3,12}ly) ){0,3}"

const PROPOSAL_NOUN = "(?:proposal|plan|change|motion|idea|design|approach|patch|pr|rfc)"
/** "it", "this one" or "the revised plan". */
const IT = `(?:it|this(?: one)?|that|(?:the|this) (?:[a-z]+ )?${PROPOSAL_NOUN})`
/** Backing an aim, someone's point or a delay is not backing the proposal. */
const NOT_AN_ASIDE = `(?! ${anyOf(
  "that|with|how|why|what|your (?:point|concern)|(?:neither|nothing|no)\\b",
  "(?:the|its|their|your|this) (?:overall |general |underlying )?(?:goals?|aims?|intent|spirit|principle|motivation|sentiment|concerns?|objections?|opposition|critic|premise|idea (?:of|behind)|view|claim|argument|point|assessment|analysis|diagnosis)",
  "(?:the )?(?:reject|delay|postpon|block|dropp|scrapp|wait|keep|abandon|cancell?|shelv)(?:ing|ion)",
)})`
/** What follows a verb whose object is the proposal as a whole, as against one part of it or another sense. */
const THE_WHOLE = `${NOT_AN_ASIDE}(?= ?(?:$|[,:(]| (?:since|as|for|on|overall|now|too|it|this)\\b| (?:[a-z]+ing )?(?:it|this|the (?:[a-z]+ )?${PROPOSAL_NOUN})\\b))`
const A_PART = `${NOT_AN_ASIDE}(?= (?:(?:the|your) (?!clock|wall|team|customer|user|client)(?:[a-z-]+ ){0,2}[a-z-]+(?:$|[,:(]| (?:since|as|to|of)\\b)|(?!being)[a-z]{2,}ing\\b))`

/** "I vote", "I'm casting a" or "I'll go with". */
const I_VOTE = `(?:${I}|^(?=voting|going with)|\\bwe )(?:vote|voting|cast(?:ing)? (?:a|my)(?: vote| ballot)?(?: as)?|say|go(?:ing)? with|stick(?:ing)? with|(?:land|settl)(?:e|ed|ing)? on|stand by)(?: to| my)? ${A_FIRM}`
/** "My final vote is" or "my position on this remains". */
const MY_VOTE_IS = `\\bmy (?:(?!previous|earlier|old|last|first|initial|original)[a-z]+ )?(?:vote|ballot|answer|decision|verdict|stance|position|(?:yes|no)(?= is now))(?: [a-z]+ly| here| now| on (?:this|it|the [a-z]+))?(?:'s| is| remains| stays| stands at| will be| has to be| must be| goes)(?: to| one of)? ${A_FIRM}`
/** "I'm changing my vote from no to" or "make that a". */
const I_CHANGE_TO = anyOf(
  `(?:${I}|\\bmy (?:vote|stance|position) (?:has )?|^(?:please |let me )?|, )(?:chang|switch|flipp?|mov|revis|updat|shift|revers|com)(?:e|es|ed|ing)? (?:a?round |my (?:vote|stance|position|mind|answer|yes|no) )?(?:from (?:an? )?[a-z]+ )?to (?:an? )?`,
  "(?:^|, )make (?:it|that|mine) (?:an? )?",
)

const ballots = (words: string): string[] => [
  `${anyOf(I_VOTE, MY_VOTE_IS, I_CHANGE_TO, "\\bi vote[^:]{0,60}: ", `\\b(?:count|put|mark) me (?:down )?(?:as|for) ${A_FIRM}`)}(?:${words})${SIDE_WORD_END}`,
  `(?:^|\\b(?:i'm|i am|it's|it is|that's|that is|this is|gets|(?:it|this|that)(?:'s| is)? (?:going to|gonna|has to|will|must) be) (?:still |now |[a-z]{3,12}ly )?)an? ${A_FIRM}(?:${words})(?: (?:from|for) me| on ${IT}|(?: now| too| after all)?(?:$|,))`,
  `(?:^|, )${A_FIRM}(?:${words}) from (?:me|my side)\\b`,
]

const backs = (object: string): string[] => [
  `${I}(?:support|supporting|back|backing|endorse|approve(?: of)?|approving|favou?r|sign(?:ing)? off on|(?:can )?get behind|stand behind|throw(?:ing)? my (?:full )?(?:weight|support) behind)${object}`,
  `${I_AM}(?:in favou?r(?: of)?|in (?:full )?support(?: of)?|supportive(?: of)?|on board(?: with|(?! the))|(?:for|behind)(?= (?:it|this|the)\\b)|comfortable (?:approving|supporting))${object}`,
  `${I_CHANGE_TO}supporting${object}`,
]

const opposes = (object: string): string[] => [
  `${I}(?:oppose|opposing|reject|rejecting|object(?: to)?|veto|vetoing)${object}`,
  `${I_AM}(?:against|opposed(?: to)?|not in favou?r(?: of)?|(?:not|no longer) (?:on board(?: with)?|supporting))${object}`,
  `${I_CANNOT}(?:be )?(?:support(?:ing)?|back|endorse|approv(?:e|ing)|accept|get behind|sign off(?: on)?|go along with|agree to|stand (?:for|behind)|(?:put|lend) my (?:name|support) to|green-?light)${object}`,
  `${I_CHANGE_TO}opposing${object}`,
]

/** An idiom counts only where it fills its part of the sentence: "count me in", but not "count me in for lunch". */
const alone = (...idioms: string[]): string =>
  `(?:^|[,:] | and )(?:(?:it's|it is|that's|this is|this|it|that) )?${A_FIRM}${anyOf(...idioms)}(?: (?:from|for|by|to|with) me| from my (?:side|end)| on my end)?(?: on ${IT}| here| now| then| too| after all| as (?:is|written|proposed|it stands))?(?:$|,| and )`

/** What may stand before a "yes" or "no" that ends a clause. */
const BARE_ANSWER_LEAD = "(?:^|[,:] |\\bit(?: is|'s) now )"
const PROCEED = `(?:do|ship|merge|adopt|approve|accept|go (?:with|for|ahead with)|proceed with|move forward with) ${IT}`
const DROP = `(?:reject|drop|scrap|kill|shelve|abandon) ${IT}`
const I_RECOMMEND = `(?:${I}|^)(?:recommend|advise|urge|move)(?: that)?(?: we| to)?`

const FOR_CUE =
  /\b(?:support|back|endors|approv|favo|sign|behind|board|for (?:it|th)|agree|second|accept|bless|giv|propon|advoc|camp|side|team)/
const AGAINST_CUE =
  /\b(?:oppo|reject|object|veto|against|disagree|thumbs|camp|side|team)|(?:not|n't|longer|refuse|decline|able to)\b.{0,40}\b(?:favo|board|support|back|endors|approv|accept|behind|sign|along|agree|stand|my |green)/
/** Idioms have no word in common. */
const ANY_TEXT = /^/

export const ENGLISH_PHRASES: PhraseRule[] = [
  phraseRule("ballot", "abstain", /abstain|recuse|withdraw|withhold|retract|rescind|tak[ei]|undecided|cast|one out/, [
    `${I}(?:abstain|abstaining|recuse)\\b|^abstain(?:ing)?(?:$|,)`,
    `${I}(?:withdraw|withhold|retract|rescind|take back)(?:ing)?(?:$| (?:my|that|the) (?:[a-z]+ )?(?:vote|ballot|yes|no|support|approval|stance|position)\\b)`,
    `${I_AM}undecided|(?:\\b(?:won't|don't|do not)|${I}not(?: going to)?) (?:be )?(?:cast|casting|take a (?:side|position|stance))\\b|(?:${I}|^)sit(?:ting)? this one out`,
  ]),
  phraseRule(
    "ballot",
    "for",
    /\b(?:yes\b|aye|yea|favo|approv|accept|support|affirmative|(?:have|got|has|gets) my vote|for (?:it|th))/,
    [
      ...ballots(YES),
      `${I_VOTE}for (?:it|this|the|that)\\b${NOT_AN_ASIDE}|\\b(?:you have|you've got|this has|it has|(?:it|this|${PROPOSAL_NOUN}) (?:gets|has)) my vote|^(?:aye|yea)(?:$|,)`,
    ],
  ),
  phraseRule("ballot", "against", /\bno\b|nay|against|reject|oppose|negative|down/, [
    ...ballots(NO),
    `${I_VOTE}against\\b|${I}(?:vote|voting) (?:it|this) down|^nay(?:$|,)`,
  ]),
  phraseRule(
    "opinion",
    "neutral",
    /neutral|fence|indifferent|ambivalent|agnostic|torn|either|or (?:support|oppose)|the other|no strong|50|minds/,
    [
      `${anyOf(I_AM, MY_VOTE_IS, I_CHANGE_TO)}(?:neutral(?:ity)?(?!-)|(?:sitting )?on the fence|indifferent|ambivalent|agnostic|torn|50[/-]50|(?:of|in) two minds|neither (?:for|in favou?r)|fine either way)(?! (?:about|on|towards?) (?!it\\b|th[eia]|whether|balance))`,
      `${I}(?:neither (?:support|oppose|back)|(?:do not|don't) (?:support|oppose)(?: it)? n?or (?:support|oppose)|take a neutral)`,
      "(?:^|\\bi have )no (?:strong )?(?:preference|opinions?|views?|feelings?) (?:either way|one way or the other|on (?:this|it)$)",
    ],
  ),
  phraseRule("opinion", "for", FOR_CUE, [
    ...backs(THE_WHOLE),
    `${I_AM}(?:an? ${A_FIRM}(?:supporter|proponent|advocate) (?:of|for) ${IT}\\b|(?:in the|on the|on team) (?:yes|pro|support)(?: camp| side|$))`,
    `${I}(?:agree (?:with|to)(?= th[ei])${THE_WHOLE}|second (?:the|this) (?:motion|proposal)|accept (?:the|this) ${PROPOSAL_NOUN})`,
    "\\b(?:has|have|gets|got) my (?:[a-z]+ )?(?:support|backing|approval|blessing|endorsement|sign-off)",
    `${I}(?:give|giving) (?:${IT} )?(?:a|the|my) (?:full )?(?:thumbs[ -]up|green light|go-ahead|blessing|(?:seal|stamp) of approval|approval|support)`,
  ]),
  phraseRule("opinion", "against", AGAINST_CUE, [
    ...opposes(THE_WHOLE),
    `${I_AM}(?:an? ${A_FIRM}opponent of ${IT}\\b|(?:in the|on the|on team) (?:no|against|opposing)(?: camp| side|$))`,
    `${I}(?:disagree|(?:do not|don't|can't|cannot) agree) with(?= th[ei])${THE_WHOLE}`,
    `${I}(?:give|giving) (?:${IT} )?(?:a|the) thumbs[ -]down`,
    "\\b(?:doesn't|does not|won't|will not|don't|do not) (?:have|get) my (?:vote|support|approval|backing)",
  ]),
  phraseRule("hint", "neutral", /neutral|fence|leave it|either|in this/, [
    alone(
      "(?:call me )?neutral|on the fence|(?:i can )?take it or leave it|either way is fine|i don't mind either way|i (?:have no|don't have a) (?:dog|horse) in this (?:fight|race)",
    ),
  ]),
  phraseRule("hint", "for", FOR_CUE, backs(A_PART)),
  phraseRule("hint", "for", ANY_TEXT, [
    `${BARE_ANSWER_LEAD}(?:definitely |absolutely |hell |heck )?yes$`,
    alone(
      "approved?|approving|accepted|lgtm|sgtm|\\+1|in favou?r|(?:two )?thumbs[ -]up|green light|full steam ahead|full support",
      "(?:looks|sounds) (?:good|great|fine)(?= to me)|works(?= for me)|(?:fine|ok|okay|good)(?= (?:by|with) me)",
      "good to (?:go|merge|ship)|ready to (?:merge|ship)|ship it|merge it|go for it|make it so|seconded|all for it",
      `go ahead(?: and (?:merge|ship)(?: it)?)?|(?:let's|i must|(?:i think |i say )?we should|i say we) (?:${PROCEED}|proceed|go ahead|ship|merge)`,
      `count me in|sign me up|i concur|yes please|aye aye|${I_AM}(?:in|sold|game)|${I_AM}(?:fine|ok|okay|good|happy) with ${IT}|i can live with ${IT}`,
      `(?:happy|glad) to (?:approve|support|back|sign off(?: on)?)(?: ${IT})?|(?:i've |i have |have )come a?round(?: to ${IT})?`,
      `(?:i have |i've got |i see )?(?:no (?:further |more )?objections?|nothing against ${IT})(?: to (?:[a-z]+ing )?${IT})?`,
      `i (?:(?:see|have) no|(?:can't|cannot|don't) (?:see|find) (?:a|any)) reason to (?:reject|oppose|block|object(?: to)?|vote (?:no|against))(?: ${IT})?`,
      `i (?:can't|cannot) say no(?: to ${IT})?|i don't see why not|sure, why not|consider ${IT} approved`,
      `${I_AM}(?:happy|fine|glad) (?:for|with) ${IT} (?:to )?(?:go(?:ing)? (?:ahead|in|forward)|proceed(?:ing)?|land(?:ing)?)`,
    ),
    `\\b(?:it|this|${PROPOSAL_NOUN}) should be (?:approved|accepted|adopted|merged)$`,
    `${I_RECOMMEND} (?:(?:approv|adopt|accept|merg)(?:e|ing)? ${IT}|approval|adoption|approve)(?:$|,)`,
  ]),
  phraseRule("hint", "against", AGAINST_CUE, opposes(A_PART)),
  phraseRule("hint", "against", ANY_TEXT, [
    `${BARE_ANSWER_LEAD}no$`,
    alone(
      "reject(?:ed|ing)?|denied|declined|vetoed|veto|-1|nack|nak|opposed|against|not approved|(?:two )?thumbs[ -]down",
      "hard pass|hard no|firm no|strong no|no[ -]go|non-?starter|no deal|no dice|(?:deal-?breaker|red light)(?= (?:for|from) me)",
      "over my dead body|not on my watch|not in a million years|(?:doesn't|does not|won't) (?:work|fly)(?= (?:for|with) me)",
      `count me out|(?:do not|don't) (?:merge|ship)(?: ${IT})?|back to the drawing board|dead on arrival|(?:i'll|i will|i have to) pass on (?:the|this) ${PROPOSAL_NOUN}`,
      `(?:let's|(?:i think |i say )?we should|i say we) ${DROP}|let's not(?: ${PROCEED})?|(?:we're )?not doing this|i see no reason to ${PROCEED}`,
    ),
    "^(?:absolutely not|definitely not|no way|not a chance|nope|hell no|no can do|no thanks|i'm out)$",
    `\\b(?:it|this|${PROPOSAL_NOUN}) (?:(?:should|must) be (?:rejected|dropped)|(?:(?:should|must) not|shouldn't) (?:be (?:approved|accepted|adopted|merged)|go ahead|proceed))$`,
    `\\b(?:i (?:don't|do not) think we should|we should not|we shouldn't) (?:${PROCEED}\\b|(?:proceed|go ahead)$)`,
    `${I_RECOMMEND} (?:reject(?:ing)? ${IT}|rejection|against (?:[a-z]+ing )?${IT})(?:$|,)`,
  ]),
]
