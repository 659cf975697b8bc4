"""Stated limits into constraints in the data's own units, each with a certain direction."""

from dataclasses import replace
from typing import cast

from qwright.suites.grammar.context import Context, about
from qwright.suites.grammar.doubts import SAY_WHICH, Stated, check_limit
from qwright.suites.grammar.phrases import exactly
from qwright.suites.grammar.sentences import Chain
from qwright.suites.grammar.statements import MIRRORED, Aside, Goal, Limit, Quantity, Said
from qwright.suites.grammar.tokens import SENTENCE_ENDS
from qwright.suites.requirement import COUNT, Comparison, Condition, Constraint, Term
from qwright.suites.suite import SECONDS
from qwright.suites.totals import is_counted, total_of

# How far back in its sentence a clause can colour a limit.
_CLAUSES_IN_VIEW = 30
_TAKEN_BACK = "takes something back. Write only what holds now."


def read_limits(
    chain: Chain, terms: list[Term], context: Context
) -> tuple[list[Constraint], list[Condition]]:
    """The limits on totals and on single tests, with corrections applied."""
    rules: list[tuple[Said, Constraint | Condition]] = []
    correction: Said | None = None
    for position, said in enumerate(chain):
        if said.statement == Aside("correction"):
            if correction is None and not isinstance(chain[position - 1].statement, Limit | Goal):
                raise context.ask(said, _TAKEN_BACK)
            correction = correction or said
        elif isinstance(said.statement, Limit):
            limit = said.statement
            if correction and rules and context.parser.parse("measure", said.start):
                limit = _corrected(cast(Limit, rules[-1][0].statement), limit)
            with about(said):
                stated = _in_its_sentence(limit, chain, position, context)
            stated = replace(stated, earlier=()) if correction else stated
            _add(rules, said, _rule(stated, terms, context), correction, context)
            correction = None
        elif correction:
            break
    if correction:
        raise context.ask(correction, _TAKEN_BACK)
    return (
        [rule for _, rule in rules if isinstance(rule, Constraint)],
        [rule for _, rule in rules if isinstance(rule, Condition)],
    )


def _corrected(old: Limit, new: Limit) -> Limit:
    """In "cut 30 s, sorry, 40 s" only the amount changes."""
    return replace(old, amount=new.amount) if new.op == "pick" else new


def _add(
    rules: list[tuple[Said, Constraint | Condition]],
    said: Said,
    rule: Constraint | Condition,
    correction: Said | None,
    context: Context,
) -> None:
    rival = next((old for old in rules if _compete(old[1], rule)), None)
    if correction:
        if rival is None or rival is not rules[-1]:
            raise context.ask(correction, _TAKEN_BACK)
        context.notes.append(f"{context.quote(said)} replaces {context.quote(rules.pop()[0])}.")
    elif rival and rival[1] != rule:
        other = context.quote(rival[0])
        raise context.ask(said, f"and {other} both limit {rule.of}. Which one holds?")
    elif rival:
        return
    rules.append((said, rule))


def _compete(old: Constraint | Condition, new: Constraint | Condition) -> bool:
    def kind(rule: Constraint | Condition) -> tuple[object, ...]:
        return type(rule), rule.of, rule.op[0], isinstance(rule, Constraint) and rule.relative

    return kind(old) == kind(new)


def _in_its_sentence(limit: Limit, chain: Chain, position: int, context: Context) -> Stated:
    said = chain[position]
    # What is lost can be listed over several lines, so there only a full stop ends the sentence.
    last = chain[position - 1].statement
    listing = isinstance(last, Limit) and last.removed and limit.op in (last.op, "pick")
    opening = context.opening(said.start, frozenset(".") if listing else SENTENCE_ENDS)
    near = chain[max(position - _CLAUSES_IN_VIEW, 0) : position]
    rules = (other for other in near if not isinstance(other.statement, Aside))
    earlier = tuple(other for other in rules if opening < other.end <= said.start)
    joint = context.words(earlier[-1].end if earlier else opening, said.start)
    return Stated(limit, said, _name(limit, said, context), earlier, joint, chain, position)


def _name(limit: Limit, said: Said, context: Context) -> str:
    amount, quantities = limit.amount, context.quantities
    if amount.unit in (None, "%", "share"):
        return context.name(cast(Quantity, amount.of))
    fitting = quantities.times if amount.unit == "s" else quantities.with_unit(amount.unit)
    if amount.of is None:
        return quantities.resolve(Quantity(fitting, context.quote(said).strip('"')))
    if (name := context.name(amount.of)) not in fitting:
        raise context.ask(
            said, f"has a unit that {name} is not known to have. Give a plain number."
        )
    return name


def _rule(stated: Stated, terms: list[Term], context: Context) -> Constraint | Condition:
    limit, name, suite = stated.limit, stated.name, context.quantities.suite
    value, relative = _value(stated, context)
    op = _direction(stated, relative, terms, context)
    check_limit(stated, op, None if relative else value, context)
    if limit.each:
        return Condition(of=name, op=op, value=value)
    if limit.removed:
        whole = 1.0 if relative else total_of(suite, name, suite.ids)
        op, value = MIRRORED[op], float(exactly(whole) - exactly(value))
        if not relative:
            context.notes.append(f"{context.quote(stated.said)} is counted from today's total.")
    if is_counted(suite, name) and not relative and op in ("<", ">"):
        op, value = ("<=", value - 1) if op == "<" else (">=", value + 1)
    return Constraint(of=name, op=op, value=value, relative=relative)


def _value(stated: Stated, context: Context) -> tuple[float, bool]:
    """The amount in the column's own unit, or as a share, and whether it is a share."""
    amount, name, quantities = stated.limit.amount, stated.name, context.quantities
    counted = is_counted(quantities.suite, name)
    if stated.limit.each and (counted or amount.unit == "share"):
        raise context.ask(stated.said, "limits single tests, which takes a column and a number.")
    if amount.unit == "s":
        return float(exactly(amount.value) / exactly(SECONDS[quantities.units[name] or "s"])), False
    if amount.unit == "%" and stated.limit.each:
        if not quantities.is_rate(name) or quantities.suite.column(name).max() > 1:
            raise context.ask(stated.said, f"is a percentage of what? Give {name} as a number.")
        return amount.value, False
    if amount.unit == "%" and quantities.is_rate(name) and not stated.limit.removed:
        raise context.ask(
            stated.said,
            f"could be a value of {name} or a share of the suite's total. Write "
            f'"{amount.value:.0%} of the total {name}", or a plain number for the sum.',
        )
    if counted and amount.unit is None:
        as_a_score = cast(Quantity, amount.of).said.lower().endswith(("coverage", "score"))
        if not amount.value.is_integer() or (as_a_score and amount.value <= 100):
            raise context.ask(stated.said, 'is no clear count. Write as in "90 lines" or "90%".')
    return amount.value, amount.unit in ("%", "share")


def _direction(stated: Stated, relative: bool, terms: list[Term], context: Context) -> Comparison:
    limit, said = stated.limit, stated.said
    if limit.op in MIRRORED:
        return limit.op
    op = _usual_direction(stated, relative, terms, context)
    before = stated.earlier[-1].statement if stated.earlier else None
    bare = bool(context.parser.parse("measure", said.start))
    if bare and isinstance(before, Limit) and before.op in MIRRORED and not before.each:
        # In "at most 10 minutes and 20 tests", the bound reaches the second amount too.
        carried = before.op
        if stated.joint == ["and"] and (op in (None, "==") or op[0] == carried[0]):
            op = carried
        elif stated.joint == ["and"] or (op == "==" and carried != op):
            op = None
    if op is None:
        raise context.ask(said, f"does not say which way it limits {stated.name}. {SAY_WHICH}")
    if stated.name == COUNT and not limit.removed:
        meaning = {"<": "an upper limit", ">": "a lower limit", "=": "an exact number"}[op[0]]
        context.notes.append(f"{context.quote(said)} is read as {meaning}.")
    return op


def _usual_direction(
    stated: Stated, relative: bool, terms: list[Term], context: Context
) -> Comparison | None:
    """The direction that an amount has without "at most" or "at least", if it has a clear one."""
    verb, name, quantities = stated.limit.op, stated.name, context.quantities
    cost = quantities.is_cost(name)
    if stated.limit.removed:
        if verb == "cut":
            return ">=" if cost and (relative or name != COUNT) else None
        return None if cost else "<="
    if cost and relative and stated.limit.amount.value == 1:
        return None
    if name == COUNT:
        more_is_better = all(term.sense == "max" for term in terms)
        allowed = {"can", "may"} & set(context.words(stated.said.start, stated.said.end))
        if allowed or (more_is_better and (relative or verb == "with")):
            return "<="
        return None if relative else "=="
    if cost:
        return "<="
    wanted = quantities.is_gain(name) and (relative or is_counted(quantities.suite, name))
    return ">=" if wanted or verb == "keep" else None
