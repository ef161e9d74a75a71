"""Finds messages that a translator could not translate. Each rule yields the nodes that break it."""

import ast
import re
from collections import defaultdict

# Each gettext function, and where its messages stand among its arguments.
GETTEXT = {
    "_": slice(1),
    "gettext": slice(1),
    "gettext_lazy": slice(1),
    "gettext_noop": slice(1),
    "ngettext": slice(2),
    "ngettext_lazy": slice(2),
    "pgettext": slice(1, 2),
    "pgettext_lazy": slice(1, 2),
    "npgettext": slice(1, 3),
}
# Exceptions whose text is shown, and where it stands. Their subclasses are found in the source.
SHOWN_ERRORS = {"Refusal": [0], "ValidationError": [0], "CheckFailed": [0, 1]}
# Other calls that show a text, and where it stands.
SHOWN_BY = {"add_error": [1], "undefined": [0], "progress": [1]}
TEXT_KEYWORDS = {"message", "detail", "error", "why", "text", "mend"}
PLACEHOLDER = re.compile(r"%(\(\w+\))?[-+#0]*\d*(?:\.\d+)?[sdifgr]|\{(\w*)(?:[:!][^{}]*)?\}")
WORD = re.compile(r"[^\W\d_]{2}")
MARKUP = re.compile(r"<[^>]*>|&\w+;")


def name_of(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


def is_gettext(node):
    return isinstance(node, ast.Call) and name_of(node.func) in GETTEXT


def is_text(node):
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def shown_errors(trees):
    """Each one's name, and where its texts stand among its arguments."""
    classes = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    found = dict(SHOWN_ERRORS)
    while more := {
        one.name: _text_places(one) if _initialiser(one) else found[name_of(base)]
        for one in classes
        for base in one.bases
        if name_of(base) in found and one.name not in found
    }:
        found |= more
    return found


def _initialiser(error):
    return next((one for one in error.body if getattr(one, "name", "") == "__init__"), None)


def _text_places(error):
    return [at for at, one in enumerate(_initialiser(error).args.args[1:]) if one.arg in TEXT_KEYWORDS]


class Module:
    def __init__(self, tree, errors):
        self.errors, self.nodes, self.scope_of = errors, [], {}
        self.assigned = defaultdict(list)
        self._read(tree, None)

    def _read(self, node, scope):
        self.nodes.append(node)
        self.scope_of[node] = scope
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.NamedExpr) and node.value:
            for target in getattr(node, "targets", None) or [node.target]:
                if isinstance(target, ast.Name):
                    self.assigned[scope, target.id].append(node.value)
        for child in ast.iter_child_nodes(node):
            self._read(child, node if isinstance(node, ast.FunctionDef) else scope)

    def parts(self, node, seen=()):
        """The literals and gettext calls that an expression's text is made of, through variables too."""
        if is_text(node) or is_gettext(node):
            yield node
        elif node not in seen:
            for source in self._sources(node):
                yield from self.parts(source, (*seen, node))

    def _sources(self, node):
        match node:
            case ast.Name(id=name):
                return self.assigned.get((self.scope_of[node], name)) or self.assigned.get((None, name), [])
            case ast.BinOp(op=ast.Mod()):
                return [node.left]
            case ast.BinOp():
                return [node.left, node.right]
            case ast.IfExp():
                return [node.body, node.orelse]
            case ast.JoinedStr() | ast.BoolOp() | ast.Dict():
                return node.values
            case ast.List() | ast.Tuple():
                return node.elts
            case ast.ListComp() | ast.GeneratorExp():
                return [node.elt]
            case ast.FormattedValue() | ast.DictComp() | ast.Subscript() | ast.Starred():
                return [node.value]
            case ast.Call(func=ast.Attribute(attr="format" | "join" | "lower" | "capitalize" | "strip")):
                return [node.func.value, *(node.args if node.func.attr == "join" else [])]
            case ast.Call(func=ast.Name(id="str")):
                return node.args
        return []

    def has_words(self, node):
        literals = (part.value for part in self.parts(node) if is_text(part))
        return any(WORD.search(MARKUP.sub("", PLACEHOLDER.sub("", text))) for text in literals)

    def is_translated(self, node):
        return any(map(is_gettext, self.parts(node)))

    def shown_arguments(self):
        for node in self.nodes:
            if isinstance(node, ast.ClassDef) and node.name in self.errors:
                calls = (one for one in ast.walk(node) if isinstance(one, ast.Call))
                yield from (one.args[0] for one in calls if name_of(one.func) == "__init__" and one.args)
            elif isinstance(node, ast.Call) and (places := self._places_shown_by(node.func)):
                yield from (one for at, one in enumerate(node.args) if at in places)
                yield from (one.value for one in node.keywords if one.arg in TEXT_KEYWORDS)

    def _places_shown_by(self, function):
        name = name_of(function)
        if isinstance(function, ast.Attribute) and name_of(function.value) == "messages":
            return [2] if name == "add_message" else [1]
        return self.errors.get(name) or SHOWN_BY.get(name)

    def messages(self):
        for call in filter(is_gettext, self.nodes):
            yield from call.args[GETTEXT[name_of(call.func)]]


def shown_without_gettext(module):
    return filter(module.has_words, module.shown_arguments())


def built_inside_gettext(module):
    for message in module.messages():
        formatted = isinstance(message, ast.Call) and name_of(message.func) in ("format", "join")
        # xgettext lists neither branch of a condition reliably.
        chosen = isinstance(message, ast.IfExp) and (is_text(message.body) or is_text(message.orelse))
        if formatted or chosen or isinstance(message, ast.JoinedStr | ast.BinOp):
            yield message


def unnamed_placeholders(module):
    """Another language may need them in another order."""
    for message in filter(is_text, module.messages()):
        names = [any(one) for one in PLACEHOLDER.findall(message.value.replace("%%", ""))]
        if len(names) > 1 and not all(names):
            yield message


def joined_to_untranslated_words(module):
    for node in module.nodes:
        joins = isinstance(node, ast.JoinedStr) or (
            isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add)
        )
        if joins and module.is_translated(node) and module.has_words(node):
            yield node


def starts_in_mid_sentence(module):
    return (one for one in filter(is_text, module.messages()) if one.value.startswith((" ", ",", ";")))


RULES = [
    shown_without_gettext,
    built_inside_gettext,
    unnamed_placeholders,
    joined_to_untranslated_words,
    starts_in_mid_sentence,
]
