"""The pieces of a sentence as a tree with as few tags as its formatting allows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import regex

from nmt_keras_ol.formats.documents.pieces import LINK, Code, Piece, Prose, Role, Style, partners

_DEEPEST = 40  # A pair that lies deeper is two marks.
_REST_OF_WORD = regex.compile(r"[\p{Latin}\p{Greek}\p{Cyrillic}\d]+")
_PLAINNESS = {"g": 2, "u": 1}  # The plain words of a link are underlined.
_ATOMS = (Role.WORD, Role.MARK, Role.BREAK)


@dataclass(eq=False)
class Tag:
    """A node of a sentence's tree. With the role OPEN it is a pair, and has children."""

    role: Role
    opening: list[Piece] = field(default_factory=list)
    closing: list[Piece] = field(default_factory=list)
    children: list["Prose | Tag"] = field(default_factory=list)
    name: str = "x"
    style: Style | None = None  # Of the text that is directly inside

    @property
    def is_formatting(self) -> bool:
        """It may be left out or repeated."""
        return self.role is Role.OPEN and not self.opening and self.name != LINK


Node = Prose | Tag


def tree_of(pieces: Sequence[Piece]) -> Tag:
    """The root holds what encloses the whole sentence, so that needs no tag."""
    partner, stack, ends = partners(pieces), [Tag(Role.OPEN)], [-1]
    for place, piece in enumerate(pieces):
        if isinstance(piece, Prose):
            _add(stack[-1], piece)
        elif piece.role is Role.SPACE:
            _add(stack[-1], Prose(" "))
        elif piece.role is Role.LOOSE:
            stack[0].opening.append(piece)
        elif piece.role is Role.OPEN and place in partner and len(stack) < _DEEPEST:
            stack.append(Tag(Role.OPEN, [piece], name=piece.name))
            ends.append(partner[place])
        elif place == ends[-1]:
            pair, _ = stack.pop(), ends.pop()
            pair.closing.append(piece)
            for node in _finished(pair):
                _add(stack[-1], node)
        else:
            _add(stack[-1], Tag(piece.role if piece.role in _ATOMS else Role.MARK, [piece]))
    return _simplified(stack[0])


def _add(parent: Tag, node: Node) -> None:
    """Neighbours that need not part become one."""
    nodes = parent.children
    last = nodes[-1] if nodes else None
    if isinstance(node, Tag):
        if isinstance(last, Tag) and (role := _joint_role(last.role, node.role)):
            last.role = role
            last.opening += node.opening
        else:
            nodes.append(node)
    elif isinstance(last, Prose) and last.style == node.style:
        nodes[-1] = Prose(last.text + node.text, last.style)
    elif _is_in_a_word(nodes) and (rest := _REST_OF_WORD.match(node.text)):
        mark = nodes.pop()  # A model would read two words where it stands.
        _add(parent, Prose(rest[0], node.style))
        nodes += [mark, Prose(node.text[rest.end() :], node.style)]
    else:
        nodes.append(node)


def _joint_role(first: Role, second: Role) -> Role | None:
    if Role.OPEN in (first, second) or {first, second} == {Role.WORD, Role.BREAK}:
        return None
    return second if first is Role.MARK else first


def _is_in_a_word(nodes: Sequence[Node]) -> bool:
    match nodes[-2:]:
        case [Prose(text), Tag(Role.MARK)]:
            return bool(_REST_OF_WORD.match(text[-1:]))
    return False


def _finished(pair: Tag) -> list[Node]:
    """A pair round no text, such as a link round a picture, stands alone."""
    tags = [node for node in pair.children if isinstance(node, Tag)]
    texts = [node.text for node in pair.children if isinstance(node, Prose)]
    if "".join(texts).strip() or any(tag.role is Role.OPEN for tag in tags):
        return [_simplified(pair)]
    inner = [piece for tag in tags for piece in tag.opening]
    role = Role.WORD if any(tag.role is Role.WORD for tag in tags) else Role.MARK
    atom = Tag(role, pair.opening + inner + pair.closing)
    return [atom, Prose(" ")] if any(texts) else [atom]


def _simplified(pair: Tag) -> Tag:
    nodes = [node for node in pair.children if isinstance(node, Tag) or node.text]
    if isinstance(first := nodes[0], Tag) and first.role is Role.MARK:
        pair.opening += first.opening
        del nodes[0]
    if isinstance(last := nodes[-1], Tag) and last.role is Role.MARK:
        pair.closing[:0] = last.opening
        del nodes[-1]
    match nodes:
        case [Tag(Role.OPEN) as only]:
            only.opening[:0] = pair.opening
            only.closing += pair.closing
            only.name = pair.name if pair.name == LINK else only.name
            return only
    pair.style = _usual_style([node for node in nodes if isinstance(node, Prose)])
    pair.children = _with_formatting_tags(nodes, pair.style)
    return pair


def _usual_style(texts: Sequence[Prose]) -> Style | None:
    """The most common one without emphasis: words that lose their tags should look plain."""
    lengths: Counter[Style] = Counter()
    for text, style, _ in texts:
        if style:
            lengths[style] += len(text.strip())
    return max(
        lengths, key=lambda s: (lengths[s] > 0, _PLAINNESS.get(s.name, 0), lengths[s]), default=None
    )


def _with_formatting_tags(nodes: Sequence[Node], usual: Style | None) -> list[Node]:
    """Spaces and lone tags between two texts of one style go inside its tag."""
    result: list[Node] = []
    waiting: list[Node] = []
    current: Tag | None = None
    for node in nodes:
        is_pair = isinstance(node, Tag) and node.role is Role.OPEN
        if not is_pair and (isinstance(node, Tag) or not node.text.strip()):
            waiting.append(node)
        elif isinstance(node, Tag) or node.style is None or node.style == usual:
            result += [*waiting, node]
            waiting, current = [], None
        else:
            before, words, after = node.text.partition(node.text.strip())
            waiting.append(Prose(before))
            if current is None or current.style != node.style:
                current = Tag(Role.OPEN, name=node.style.name, style=node.style)
                result += [*waiting, current]
                waiting = []
            current.children += [*waiting, Prose(words)]
            waiting = [Prose(after)]
    return result + waiting


def codes_in(tag: Tag) -> list[Code]:
    return [piece for piece in tag.opening + tag.closing if isinstance(piece, Code)]
