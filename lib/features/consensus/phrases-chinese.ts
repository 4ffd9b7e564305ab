import { anyOf, type PhraseRule, phraseRule } from "./side.ts"

/* What people and models say in Chinese when they take a side. The text is simplified, with narrow punctuation. */

const FOR = "(?:赞成|同意|支持|赞同)"
const APPROVES = anyOf(FOR, "认可|认同|批准|接受|附议|力挺|拥护")
const REJECTS = anyOf(
  "反对|否决|驳回|否定(?=态度|意见)",
  `(?:不|不能|无法|没法|不会|不予|不再|难以|恕难|恕不|很难|不太|绝不|决不|不敢)${anyOf(APPROVES, "苟同|答应|看好")}`,
)

const PROPOSAL_NOUN = "(?:方案|提案|提议|计划|建议|改动|变更|修改|做法|设计|决定|议案|议题|动议|决议|想法| ?pr| ?rfc)"
const THIS_PROPOSAL = `(?:这[个项份次一种样]?|该项?|此项?|本次?|你的|上述|当前|新)的?[一-鿿]{0,4}?${PROPOSAL_NOUN}`
const PROCEED = "(?:合并|合入|通过|上线|发布|推进|采纳|采用|实施|执行|批准|立项)"
/** The proposal as a whole: "这个方案", "合并该改动" or "上线". */
export const CHINESE_PROPOSAL = anyOf(`${PROCEED}?(?:${THIS_PROPOSAL}|${PROPOSAL_NOUN})`, PROCEED, "这[么样]做|它")

const ADVERB = anyOf(
  "第一个|一[百万]个|其实|应该是|想想|想了想|个人|这次|这一?轮|本轮|现在|现|目前|如今|最终|最后|还是|仍然?|仍旧|依然|依旧|继续|维持|因此|所以|也|就|都|将|会|要|已经?",
  "决定|选择|明确|坚决|坚定|坚持|果断|正式|郑重|完全|全力|强烈|非常|十分|绝对|当然|肯定|一定|实在|确实|真的|总体上?|整体上?",
  "表示|只能|只好|必须|愿意|倾向于?|是|持|予以|举双手|双手|举手|百分之?百|毫不犹豫地?|毫无保留地?|无条件|这边|这里|转而|改为",
  `对此|(?:对于?|给|为)?${THIS_PROPOSAL}`,
)
const ADVERBS = `${ADVERB}{0,5}`
/** "我", "本人最终还是" or "我对该提案表示". */
const I = `(?:我方?|本人)${ADVERBS}`
/** The start of a part of a sentence, where Chinese leaves the subject out. */
const START = "(?:^|[,:]) ?(?:那就?|那么|故|综上)?"
const I_OR_START = `(?:我方?|本人|${START})${ADVERBS}`
/** The end of a part of a sentence, after any particle. */
const END = "(?:[的了吧啦啊]|意见|态度|立场){0,2} ?(?=$|[,:(])"
/** Backing an aim, someone's point or a delay is not backing the proposal. */
const NOT_AN_ASIDE = `(?!${anyOf(
  "[不的过了者方派票与或和/、你您他她]|还是|否决|拒绝|驳回|反对|放弃|取消|撤[回销]|推迟|延期|暂缓|搁置|保留|维持|先|再",
  "[^,]{0,14}(?:看法|观点|意见|说法|担忧|顾虑|目标|初衷|方向|理由|原因|判断|分析|这一?点|说的|的是|部分)",
)})`

const FORMER_SIDE = "(?:[从由](?:原来的|之前的)?(?:赞成|同意|支持|反对|中立|弃权|不同意)票?)?"
const MY_VOTE = "(?:投票|表决|票|一票|选择|决定|立场|意见|态度|结论|答案)"
/** "改为", "我把投票从赞成改成" or "我的立场由反对转为". */
const I_CHANGE_TO = `${I_OR_START}(?:[把将]?我?的?${MY_VOTE})?${ADVERBS}${FORMER_SIDE}(?:改为|改成|改投|转为|转投|转向|转而|变为|变成|更正为|调整为|修改为|更改为)了?`
/** "我的最终意见是". */
const MY_VOTE_IS = `(?:(?:我|本人)(?:的|这)?|${START}(?=最终|结论))(?:最终|最后)?的?${MY_VOTE}(?:仍然?|还|依然|现在)?(?:是|为|投给):? ?`

const ballots = (words: string): string[] => [
  `${I_OR_START}投(?:了|出|下|上)?一?[票张]?(?:${words})票?(?:${END}|给${THIS_PROPOSAL})`,
  `${anyOf(MY_VOTE_IS, I_CHANGE_TO)}(?:${words})票?${CHINESE_PROPOSAL}?${END}`,
  `后(?:改[为投成]|转[为投而])(?:${words})票?${END}`,
]

/** A word with no subject counts only where it fills its part of the sentence: "通过", but not "通过日志". */
const alone = (...idioms: string[]): string => `${START}(?:我觉得|我认为|我看|我)?${ADVERBS}${anyOf(...idioms)}${END}`

export const CHINESE_PHRASES: PhraseRule[] = [
  phraseRule("ballot", "abstain", /弃权|不投|表态|参与|撤|收回/, [
    `${anyOf(I_OR_START, I_CHANGE_TO)}(?:先|暂时?)?(?:投?弃权票?|不投票|不表态|不参与(?:投票|表决))${END}`,
    `${I_OR_START}(?:撤回|收回|撤销)[^,]{0,8}(?:票|赞成|同意|支持|立场)${END}`,
  ]),
  phraseRule("ballot", "for", /赞|同意|支持|通过/, ballots(`${FOR}|通过`)),
  phraseRule("ballot", "against", /反对|否决|不(?:赞|同意|支持|通过)/, ballots(`反对|否决|不${FOR}|不通过`)),
  phraseRule("opinion", "neutral", /中立|也/, [
    `${anyOf(I_OR_START, I_CHANGE_TO, MY_VOTE_IS)}(?:暂时?)?(?:保持)?中立${END}`,
    `${I_OR_START}既?(?:不|谈不上)(?:${FOR}|反对),?也(?:不|谈不上)(?:${FOR}|反对)`,
  ]),
  phraseRule("opinion", "for", /赞|同|支持|认可|批准|接受|附议|力挺|拥护|站/, [
    `${I}${APPROVES}${CHINESE_PROPOSAL}?${END}`,
    `${I}站在?(?:支持|赞成|正)(?:方|的?一[方边])|${I}的?(?:坚定的?)?(?:支持|赞成|拥护)[者派]${END}`,
  ]),
  phraseRule("opinion", "against", /[反否驳拒不难]|[无没]法/, [
    `${I}(?:${REJECTS}|拒绝)${CHINESE_PROPOSAL}?${END}`,
    `${I}站在?(?:反对|反)(?:方|的?一[方边])|${I}的?(?:坚定的?)?反对[者派]${END}`,
  ]),
  phraseRule("hint", "neutral", /站|偏向|倾向|可否/, [alone("不站队|两边都不站|不偏向任何一方|没有明显倾向|不置可否")]),
  phraseRule("hint", "for", /./, [
    `${I}${FOR}${NOT_AN_ASIDE}[^,的]{0,24}(?:$|,)`,
    alone(
      `${anyOf(FOR, "批准|附议|认可")}票?${CHINESE_PROPOSAL}?|(?:准予|准许)?通过(?!了)|准了|放行|${FOR} ?\\+1`,
      "(?:没有?|[毫并]?无)(?:任何|什么|其他)?(?:异议|意见|反对意见)",
      "(?:没有?|找不到|想不出|看不出)(?:任何|什么)?(?:理由(?:反对|拒绝)|(?:反对|拒绝)的理由)",
      `(?:可以|建议|应该|应当|值得)(?:直接|予以)?${PROCEED}(?:${THIS_PROPOSAL})?`,
      `就?[这那]么(?:办|定|干)|就?[按照](?:这个|${THIS_PROPOSAL})(?:来|办|做|执行|推进)|算我一[票个]|加我?一票|开绿灯|正合我意|何乐而?不为`,
    ),
    `${I}(?:觉得|认为|看)(?:${THIS_PROPOSAL})?(?:可行|可以|行|没问题)${END}`,
  ]),
  phraseRule("hint", "against", /不|反对|否|驳|拒|[无没]|难|打回|免谈/, [
    `${I}${REJECTS}${NOT_AN_ASIDE}[^,的]{0,24}(?:$|,)`,
    alone(
      `${REJECTS}票?${CHINESE_PROPOSAL}?|不予?通过|不批|一票否决|打回(?:重做)?|免谈|没门儿?|万万不可|(?:绝对|坚决)不[行可]以?`,
      `(?:建议|应[当该]?)(?:直接|予以)?(?:否决|驳回|拒绝)(?:${THIS_PROPOSAL})?`,
      `(?:不建议|不应[当该]?|不能|不可以|不宜|不予)${PROCEED}(?:${THIS_PROPOSAL})?`,
    ),
    `${I}(?:不(?:认为|觉得)(?:${THIS_PROPOSAL})?(?:应该?|可以|能)${PROCEED}|没有?理由${APPROVES}${CHINESE_PROPOSAL}?)${END}`,
    `${I}(?:觉得|认为|看)(?:${THIS_PROPOSAL})?(?:不可行|不行|行不通)${END}|${THIS_PROPOSAL}(?:根本|完全)?(?:行不通|不可行|不可取)${END}`,
  ]),
]
