"""Goals, weights and scale, stated anywhere in the text, into one objective."""

from qwright.errors import RequirementError
from qwright.suites.grammar.context import Context, about
from qwright.suites.grammar.refusals import example
from qwright.suites.grammar.sentences import Chain
from qwright.suites.grammar.statements import Aside, Goal, Said, Scale, Weights
from qwright.suites.requirement import COUNT, Form, Sense, Term
from qwright.suites.units import name_words
from qwright.wording import listed

_SHARES = "Count each goal as a share of its total."


def read_objective(chain: Chain, context: Context) -> tuple[Form, list[Term]]:
    """The form and the terms; with several goals, neither weights nor scale are guessed."""
    senses: dict[str, Sense] = {}
    weights: dict[str, float] = {}
    for said in chain:
        if isinstance(goal := said.statement, Goal):
            with about(said):
                name = context.name(goal.of)
            sense = goal.sense or _better(name, said, context)
            by_rank = {"highest", "lowest", "top"} & set(context.words(said.start, said.end))
            if "top" in by_rank and context.quantities.is_cost(name):
                raise context.ask(said, f'is unclear: the "highest" or the "lowest" {name}?')
            if by_rank and {"priority", "rank"} & set(name_words(name)):
                raise context.ask(
                    said, f'is unclear: is 1 the highest {name}? Say "maximize" or "minimize".'
                )
            if senses.setdefault(name, sense) != sense or name in weights:
                raise context.ask(said, f"makes {name} a goal a second time. Which one holds?")
            if goal.weight is not None:
                weights[name] = goal.weight
    if not senses:
        if not any(said.statement == Aside("shrinking title") for said in chain):
            raise RequirementError(
                "The requirement does not say what to minimize or maximize. "
                f'What is the goal? For example: "{example(context.quantities)}"'
            )
        senses[COUNT] = "min"
    for said in chain:
        if isinstance(said.statement, Weights):
            if weights:
                raise context.ask(said, "gives weights a second time. Which ones hold?")
            weights = _weights(said.statement, list(senses), said, context)
    _check_weights(senses, weights)
    _check_placement(chain, weights, context)
    terms = [Term(of=of, sense=sense, weight=weights.get(of, 1)) for of, sense in senses.items()]
    return _form(chain, terms), terms


def _better(name: str, said: Said, context: Context) -> Sense:
    if context.quantities.is_gain(name):
        return "max"
    if name != COUNT and context.quantities.is_cost(name):
        return "min"
    raise context.ask(said, f'does not say whether more {name} is better. Say "maximize" if so.')


def _weights(stated: Weights, goals: list[str], said: Said, context: Context) -> dict[str, float]:
    if not stated.values:
        return dict.fromkeys(goals, 1 / len(goals) if stated.each is None else stated.each)
    names = [context.name(quantity) for quantity in stated.names] or goals
    if sorted(names) != sorted(goals) or len(stated.values) != len(goals):
        raise context.ask(said, f"does not give one weight to each goal: {listed(goals)}.")
    return dict(zip(names, stated.values, strict=True))


def _check_weights(senses: dict[str, Sense], weights: dict[str, float]) -> None:
    if len(senses) == 1:
        if any(weight != 1 for weight in weights.values()):
            raise RequirementError(
                f"{listed(senses)} has a weight, but is the only goal. What is it weighed against?"
            )
    elif unweighted := [name for name in senses if name not in weights]:
        share = f"(weight {1 / len(senses):.2g})"
        wording = listed(f"{sense}imize {name} {share}" for name, sense in senses.items())
        raise RequirementError(
            f"There are {len(senses)} goals, and no weight for {listed(unweighted)}. How do they "
            f'trade off? Make all but one a limit, or write: "{wording}. {_SHARES}"'
        )
    elif not all(weights.values()):
        raise RequirementError("A goal has the weight 0. Leave it out, or give it a weight.")


def _check_placement(chain: Chain, weights: dict[str, float], context: Context) -> None:
    """Refuse numbers that only their place makes weights, and a scale for only some goals."""
    goals = [said for said in chain if isinstance(said.statement, Goal)]
    scales = [said for said in chain if isinstance(said.statement, Scale)]
    named = any(word.startswith("weigh") for word in context.words(0, len(context.parser.tokens)))
    bracketed = [said for said in goals if ")" in context.words(said.start, said.end)]
    formula = any(said.statement == Scale("formula") for said in scales)
    if weights and bracketed and not (named or formula) and abs(sum(weights.values()) - 1) > 0.02:
        raise context.ask(bracketed[0], "may hold a weight or a limit. Write as in (weight 0.7).")
    if scales and goals and goals[0].end <= scales[-1].start < goals[-1].start:
        raise context.ask(scales[-1], "may be meant for only some goals. Put it after the last.")


def _form(chain: Chain, terms: list[Term]) -> Form:
    scales = {said.statement.form for said in chain if isinstance(said.statement, Scale)}
    normalized = {said.statement.normalized for said in chain if isinstance(said.statement, Goal)}
    if len(normalized) > 1:
        raise RequirementError(f'Only some goals are normalized. For all, write "{_SHARES}"')
    if any(normalized):
        scales.add("shares")
    raw = bool(scales & {"totals", "formula"})
    if raw and scales & {"shares", "squared_shares"}:
        raise RequirementError(
            "The goals are given both as raw totals or a formula, and as shares. Which holds?"
        )
    if not scales and len(terms) > 1:
        raise RequirementError(
            f"Do the weights apply to the raw totals of {listed(term.of for term in terms)}, whose "
            f'sizes may differ greatly, or to shares? Add "{_SHARES}" or "Use raw totals."'
        )
    if raw or not scales:
        return "totals"
    return "squared_shares" if "squared_shares" in scales else "shares"
