"""Whether a document can hold a translation's tags in the order in which they stand."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from nmt_keras_ol.formats.documents.pieces import LINK, Role, partners
from nmt_keras_ol.formats.documents.tags import Tag, codes_in


class Edge(NamedTuple):
    """A tag that stands alone, or one end of a pair."""

    tag: Tag
    closes: bool = False


Token = str | Edge
_Labels = Mapping[Edge, str]


class _Around(NamedTuple):
    """The innermost pair of each kind that lies round a tag."""

    pair: Tag | None = None  # Other than formatting
    sealed: Tag | None = None
    link: Tag | None = None
    look: Tag | None = None  # One that is only a style of characters


def fault_in(tokens: Sequence[Token], source: Sequence[Token], labels: _Labels) -> str | None:
    """What a person is told, if the file cannot have these tags where they stand."""
    return next(_faults(tokens, source, labels), None)


def is_break(token: Token) -> bool:
    return isinstance(token, Edge) and token.tag.role is Role.BREAK


def _faults(tokens: Sequence[Token], source: Sequence[Token], labels: _Labels) -> Iterator[str]:
    """Each is looked for only if there is none before it."""
    ours, theirs = (
        Counter(t for t in side if isinstance(t, Edge) and not t.tag.is_formatting)
        for side in (tokens, source)
    )
    for fault, edges in (("Missing", theirs - ours), ("Repeated", ours - theirs)):
        if edges:
            yield f"{fault}: {' '.join(labels[edge] for edge in edges)}"
    found, wanted = _places(tokens), _places(source)
    if found is None or wanted is None:
        yield "A tag ends before it starts, never ends, or crosses another pair"
        return
    in_source = dict(wanted)
    names = {edge.tag: label for edge, label in labels.items() if not edge.closes}
    # Half of a pair leaves a span open, into which another link must not move.
    is_strict = any(_is_half_a_pair(tag) for tag in in_source)
    for tag, place in found:
        yield from _faults_of_nesting(tag, place, in_source[tag], names, is_strict)
    orders = _orders(found, is_strict)
    for key, tags in _orders(wanted, is_strict).items():
        if orders[key] != tags:
            yield f"These must keep their order: {' '.join(names[tag] for tag in tags)}"
    for link in _empty_links(tokens) - _empty_links(source):
        yield f"The link {names[link]} has no text"
    if _empty_lines(tokens) > _empty_lines(source):
        yield "Each line needs some words"


def _faults_of_nesting(
    tag: Tag, place: _Around, old: _Around, names: Mapping[Tag, str], is_strict: bool
) -> Iterator[str]:
    moves = []
    if not tag.is_formatting:
        moves.append((place.sealed, old.sealed))
        if is_strict or None in _keys(tag):
            moves.append((place.pair, old.pair))
    if place.link and _holds_a_link(tag):
        moves.append((place.link, old.link))
    if place.look and tag.style:  # Characters have one style, and the inner would undo the outer.
        moves.append((place.look, old.look))
    for new, former in moves:
        if new is not former and former:
            yield f"{names[tag]} must stay inside {names[former]}"
        elif new is not former and new:
            yield f"{names[tag]} cannot stand inside {names[new]}"


def _places(tokens: Sequence[Token]) -> list[tuple[Tag, _Around]] | None:
    """None if pairs cross."""
    found: list[tuple[Tag, _Around]] = []
    opened: list[tuple[Tag, _Around]] = []  # Each with what lies round its contents
    for token in tokens:
        if isinstance(token, str):
            continue
        tag, around = token.tag, opened[-1][1] if opened else _Around()
        if token.closes:
            if not opened or opened.pop()[0] is not tag:
                return None
            continue
        found.append((tag, around))
        if tag.role is Role.OPEN:
            inside = _Around(
                around.pair if tag.is_formatting else tag,
                tag if any(code.is_sealed for code in codes_in(tag)) else around.sealed,
                tag if _holds_a_link(tag) else around.link,
                around.look if tag.opening else tag,
            )
            opened.append((tag, inside))
    return None if opened else found


def _keys(tag: Tag) -> set[Hashable]:
    """Tags that share one keep their order. None is that of all that must stay in place."""
    if tag.role is Role.BREAK:
        return {None}
    keys = {code.key for code in codes_in(tag) if code.role is Role.MARK}
    return keys if tag.role is Role.MARK else keys - {None}


def _orders(places: Sequence[tuple[Tag, _Around]], is_strict: bool) -> dict[Hashable, list[Tag]]:
    orders = defaultdict(list)
    for tag in (tag for tag, _ in places if not tag.is_formatting):
        for key in {None} if is_strict else _keys(tag):
            orders[key].append(tag)
    return orders


def _holds_a_link(tag: Tag) -> bool:
    return tag.name == LINK or any(code.name == LINK for code in codes_in(tag))


def _is_half_a_pair(tag: Tag) -> bool:
    codes = codes_in(tag)
    return sum(code.role in (Role.OPEN, Role.CLOSE) for code in codes) > len(partners(codes))


def _empty_links(tokens: Sequence[Token]) -> set[Tag]:
    empty, unfilled = set[Tag](), set[Tag]()
    for token in tokens:
        if token.strip() if isinstance(token, str) else token.tag.role is Role.WORD:
            unfilled.clear()
        elif isinstance(token, Edge) and token.tag.name == LINK:
            if token.tag in unfilled:
                empty.add(token.tag)
            elif not token.closes:
                unfilled.add(token.tag)
    return empty


def _empty_lines(tokens: Sequence[Token]) -> int:
    text = "".join("\n" if is_break(t) else t if isinstance(t, str) else "" for t in tokens)
    lines = text.split("\n")
    return sum(not any(map(str.isalnum, line)) for line in lines) if len(lines) > 1 else 0
