"""Classes of words that mean the same wherever the grammar names the class."""

from qwright.suites.grammar.parser import Rules
from qwright.suites.grammar.tokens import split


def verbs(stems: str) -> str:
    """A pattern for these regular verbs as in "keep", "keeps" and "keeping"."""
    forms = []
    for stem in stems.split():
        doubled = stem in ("run", "get", "cut", "skip", "drop", "fit", "cap", "hit", "omit", "trim")
        forms += [stem, stem + ("es" if stem.endswith(("ch", "sh", "ss", "o")) else "s")]
        forms.append(stem + stem[-1] + "ing" if doubled else stem.removesuffix("e") + "ing")
    return " | ".join(forms)


CLASSES = {
    "THE": "the | our | my | its | their | this",
    "FULL": """whole | full | entire | complete | original | current | existing | baseline | given
        | initial""",
    "SUITE": """[REGRESSION | nightly] [test] suite | (test | REGRESSION) (set | run | pack)
        | REGRESSION testing
        | testsuite | ci [run] | pipeline""",
    "FULL_SUITE": """[THE] [FULL] SUITE | [THE | a] FULL (run | set)
        | [running] all [[of] THE] TESTS""",
    "TESTS": "tests | test cases | testcases | cases",
    "TEST": "test | test case | testcase",
    "SUBSET": """[test] (subset | set | selection | suite) [of [THE] TESTS | of FULL_SUITE]
        | TESTS | run""",
    "SELECTION": """
        [THE] [selected | chosen | remaining | reduced | resulting | new | whole | final]
            (SUBSET | SUITE)
        | [THE] (nightly | pr) [run | build | job] | [test] execution | testing | it all
        | THE TESTS (we | i | you) (run | keep | pick | select | choose)
        | it | they | we | i | you | what ('s | is) left | what remains | the rest | the whole thing
        | everything | all of it | (what | whatever) (we | you) (run | keep | pick | select)""",
    "TOTAL": "total | summed | combined | overall | cumulative | aggregate | accumulated",
    "IN_TOTAL": "[in] total | altogether | overall | combined | in all | all told | together",
    "TODAY": "currently | already | now | today",
    "FIRMLY": "must | should | shall | (has | have | needs | need | got | ought) to",
    "MUST": "FIRMLY | can | may | will",
    "STILL": "still | only | always | together | collectively",
    "NOT": """[do | does | must | should | shall | can | may | will | to] (not | never) [ever | to]
        | (is | are) not allowed to | [i | we] (do not | never) want to""",
    "MINIMIZE": verbs("minimize reduce decrease lower cut shrink shorten"),
    "MAXIMIZE": verbs("maximize increase") + " | max out",
    "PRESERVE": verbs("keep retain preserve maintain"),
    "KEEP": verbs(
        "hold cover reach achieve hit catch kill detect capture guarantee ensure give yield carry "
        "exercise provide deliver attain"
    )
    + " | PRESERVE | (give | gives | giving | gets) (me | us) | get to"
    + " | (account | accounting) for",
    "PICK": verbs("select pick choose run execute find get include take contain")
    + " | identify | determine | build | create | produce | generate | return | consist of "
    + " | (give | get | find | show | tell) (me | us)",
    "SPEND": verbs("use spend") + " | spare | afford | allow",
    "LAST": verbs("take run execute finish complete last fit stay remain go come")
    + " | be [done | finished | completed | kept] | cost | costs | costing"
    + " | (run | runs | running) for",
    "FALL": verbs("drop fall decrease decline shrink")
    + " | go down | be (reduced | cut | lowered)",
    "LIMIT": verbs("limit cap restrict"),
    "CUT": verbs("cut reduce shrink shorten lower decrease trim bring get"),
    "REMOVE": verbs("drop remove cut skip save trim shave eliminate discard delete prune")
    + " | get rid of | (throw | leave | cut) out | throw away",
    "LOSE": verbs("lose sacrifice miss") + " | give up | giving up",
    "SKIP": verbs("skip exclude omit avoid ignore disable deselect")
    + " | (leave | leaving | filter) out",
    "POSSIBLE": """possible | achievable | attainable | feasible | it can (be | get)
        | (you | we | i) [possibly] can [get | find | manage | reach | achieve]""",
    "BUDGET": """[hard | strict | upper | total | ci]
        (budget | limit | cap | ceiling | allowance | deadline | timebox | window | slot)
        | upper bound""",
    "CHOSEN": """run | selected | chosen | picked | included | kept | executed | retained
        | in [there] | (in | part of | among | one of) (THE [selected] (SUBSET | SUITE) | them)""",
    "GONE": "skipped | excluded | dropped | removed | omitted | ignored | left out",
    "FINE": "ok | fine | acceptable | allowed | tolerable",
    "WANT": "(i | we) ['d | would | just | only | also] (want | need | like | require)",
    "HAVE": "has | have | having",
    "IS": "is [now | only] | are | of | ':' | '='",
    "END": "'.' | ';' | '\\n' | '¶'",
}

RULES = Rules()
for _name, _pattern in CLASSES.items():
    RULES.word_class(_name, _pattern)

OCCASIONS = split("nightly pr pull merge commit release")
# Words that only the user can turn into a rule, and what to ask about them.
QUESTIONS = {
    "average avg mean median percentile per ratio": (
        "Limits and goals are on totals or on each test, not on averages or ratios."
    ),
    "or either unless except if when whenever whichever otherwise else besides": (
        "Alternatives, exceptions and conditions are not read: state the one rule that holds."
    ),
    "then first second secondly secondary primarily tie ties tiebreak prefer prioritize": (
        "Goals are not ranked: make one goal a limit, or give each a weight."
    ),
    "about around roughly approximately approx ~ ish ideally preferably maybe nearly almost": (
        "A limit is firm: which number is it?"
    ),
    "too much enough reasonable reasonably good decent acceptable important balance some several": (
        "How much, and of what?"
    ),
    "optional twice before after": "Say it as a limit, or as tests that always or never run.",
}

# What the grammar does not read, and a requirement file can say.
IN_THE_FILE = {
    r"\b(shards?|split|workers?|in parallel|wall)\b": (
        "Shards are `shards: N`, and wall time is a limit on the time with `per: shard`."
    ),
    r"\b(order|ordered|sort|sorted|earliest)\b(?! to)|\b(run|go|come) first\b": (
        "An order is `order: {by: COLUMN}`, highest first."
    ),
    r"\b(depends?|prerequisite|needs? \S+ (to run )?first)\b": (
        "That one test needs another is `dependencies: [{test: ID, needs: ID}]`."
    ),
    r"\b(changed?|changes|affected|touched|edited|diff)\b": (
        "The tests that run some code are `include: [{covers: PATH}]`, also as PATH:60-110; the "
        "best of them within a budget are the goal `{of: change, sense: max}`."
    ),
    r"\b(each|every|per) (test |source )?(file|module|folder|package|group|class|marker)\b": (
        "A limit for each group has `per: file`, or folder, marker or a column's name."
    ),
    r"\btwice\b|\bby at least \w+ tests\b": "Coverage by several tests is a limit with `times: N`.",
    r"\b(lines|branches|coverage) (in|of|under|for) \S*(/|\.py)": (
        "Coverage of a part of the code is a goal or a limit with `under: PATH`."
    ),
    r"\b(fails?|failing) (more|less)\b": "A limit on each test's own value goes under `each_test`.",
}

# Words that give an order or pick tests out, and so have no place in a title or a remark.
DIRECTIVE_WORDS = frozenset(
    split("""must should shall always never only also too but unless except if when whenever until
        or
    instead actually skip skipped exclude excluded include included drop dropped omit avoid keep
    select selected pick choose remove run prefer all every everything anything each any others
    other rest both together before after first last with without same like similar most least
    more less fewer half minimize maximize max min limit budget mandatory required optional
    please ensure make use so then parallel concurrent concurrently shard shards sharded
    sharding""")
)
# In a reason, these wish for something or bring in further tests, where it should only describe.
WISH_WORDS = frozenset(
    split("""and as plus + likewise tests to be can could may would no want wants needed essential
    banned allowed forbidden off alone twice ideally maybe ones exceed exceeding""")
)
# In a title, these say that a part of the suite is meant, or some tests of a kind.
PART_WORDS = frozenset(
    split("""module modules component components package packages feature features folder directory
    file files class area subsystem layer team tag tagged marked changed changes modified new newest
    old recent recently latest failing failed broken flaky stable slow slowest fast fastest quick
    short long critical important high low priority risky smoke unit integration ui security
    performance manual automated windows linux macos no not non that which and in on under over
    p0 p1 p2 p3 different distinct diverse diversity speed coverage full best passing expensive
    independent top bottom start end beginning middle random""")
)
# Real words that lie one slip away from a word of the grammar, and are never repaired into it.
EVERYDAY_WORDS = frozenset(
    split("""form expect lest filed files fist lies lens liens cove coven cont conts secondly
        minuet sill
    till sate quite sums trail causes cause uses exact rater timed tested coverall convert
    failed faulty flaky slower slowest lose loose lower lowers minus mute mutate stated wile bellow
    ever lager larges chose coast posts sped spent tanks thee tree retrain covert built filler""")
).union(DIRECTIVE_WORDS, PART_WORDS, *(words.split() for words in QUESTIONS))
