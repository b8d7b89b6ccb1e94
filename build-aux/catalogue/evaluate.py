# SPDX-License-Identifier: GPL-2.0-or-later
"""Works out every value that an argument may have: as a name, as flags, or as zero or not.

Control flow is ignored. Whatever is assigned to a variable anywhere is a possible value, so a
doubt can be needless but is not missed.
"""

import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from .ctext import MARK, STRING, File, Function, calls, fields, split, until
from .facts import ALL, NONE, Bit, Facts, combine
from .tree import Tree

SLAB_FLAGS = {
    "SLAB_CONSISTENCY_CHECKS": Bit.CHECKS, "SLAB_RED_ZONE": Bit.RED_ZONE,
    "SLAB_POISON": Bit.POISON, "SLAB_STORE_USER": Bit.STORE_USER, "SLAB_TRACE": Bit.TRACE,
    "SLAB_FAILSLAB": Bit.FAILSLAB, "SLAB_HWCACHE_ALIGN": Bit.HWCACHE_ALIGN,
    "SLAB_RECLAIM_ACCOUNT": Bit.RECLAIM, "SLAB_TEMPORARY": Bit.RECLAIM, "SLAB_CACHE_DMA": Bit.DMA,
    "SLAB_CACHE_DMA32": Bit.DMA32, "SLAB_ACCOUNT": Bit.ACCOUNT, "SLAB_TYPESAFE_BY_RCU": Bit.RCU,
    "SLAB_NO_MERGE": Bit.NO_MERGE, "SLAB_NOLEAKTRACE": Bit.NOLEAKTRACE,
    "SLAB_NO_USER_FLAGS": Bit.NO_USER_FLAGS,
    # These bear on neither merging nor layout. A flag not listed makes the whole word a guess.
    "SLAB_PANIC": NONE, "SLAB_MEM_SPREAD": NONE, "SLAB_DEBUG_OBJECTS": NONE,
    "SLAB_SKIP_KFENCE": NONE,
}
ZEROS = ("0", "0U", "0UL", "NULL", "false")
# The position of the format among the arguments.
PRINTERS = {"sprintf": 1, "snprintf": 2, "scnprintf": 2, "kasprintf": 1, "devm_kasprintf": 2}
MAX_DEPTH = 8  # of variables assigned from variables; also ends cycles

_CONVERSION = re.compile(r"%[-#0-9.]*[lhz]*([a-zA-Z])")
_VARIABLE = re.compile(r"\w+(\s*(\.|->)\s*\w+)*")


class NeedsCaller(Exception):
    """The value is a parameter of the function, so only its callers can tell."""


@dataclass(frozen=True)
class Scope:
    tree: Tree
    file: File
    function: Function | None = None
    # Values fixed from outside: of parameters by a caller, of "pointer->field" by an instance.
    bound: Mapping[str, list["Expression"]] = field(default_factory=dict)

    def at_file_level(self, file: File) -> "Scope":
        return Scope(self.tree, file)


@dataclass(frozen=True)
class Expression:
    text: str
    scope: Scope

    def part(self, text: str) -> "Expression":
        return Expression(text, self.scope)


def unwrap(text: str) -> str:
    """Drops casts, `!!` and enclosing parentheses."""
    text = re.sub(r"^!!|^\((const |unsigned |slab_flags_t|char|void)[\w\s*]*\)", "", text.strip())
    if text.startswith("(") and len(until(text, 1)) == len(text) - 2:
        return unwrap(text[1:-1])
    return text.strip()


def _writes(text: str, target: str) -> list[str]:
    """What `text` stores in anything that matches `target`. Printing counts as kasprintf()."""
    found = []
    for match in re.finditer(rf"{target}\s*(?:\[[^]]*\]\s*)*(?:__\w+\s*)?(\||&)?=(?!=)", text):
        value = until(text, match.end(), ",;").strip()
        found.append({None: value, "|": f"0 ? 0 : {value}", "&": "?"}[match[1]])
    for use, arguments in calls(text, "sprintf|snprintf|scnprintf|str[sl]?cpy"):
        if re.search(rf"{target}(\[.*\])?$", arguments[0]):
            printed = arguments[PRINTERS[use[1]]:] if use[1] in PRINTERS else arguments[1:2]
            found.append(f"kasprintf(0, {', '.join(printed)})")
    return found


def _stored(variable: str, scope: Scope) -> list[Expression]:
    """What a variable, member or macro may hold, from the narrowest scope that sets it."""
    if variable in scope.bound:
        return scope.bound[variable]
    name = re.split(r"\.|->", variable)[-1]
    is_member = name != variable
    target = rf"(?:\.|->){name}" if is_member else rf"(?<![\w.>]){name}"
    if scope.function:
        if variable in scope.function.parameters:
            raise NeedsCaller
        local = _writes(scope.function.body, target)
        declaration = rf"^\s*(?!return)\w+[ \t*]+([^;=()\n]*[ \t*,])?{name}\s*(\[.*\])?[\w, *]*;"
        if local or not is_member and re.search(declaration, scope.function.body, re.M):
            return [Expression(text, scope) for text in local]

    def in_files(files: list[File]) -> list[Expression]:
        return [Expression(text, scope.at_file_level(file)) for file in files
                for text in file.macros.get(variable) or _writes(file.text, target)]

    if is_member:
        # A short member name belongs to too many other structs to be looked for elsewhere.
        return in_files([scope.file]) or in_files(
            scope.tree.files_with(name) if name.count("_") > 1 else [])
    return in_files([scope.file]) or [
        Expression(text, scope.at_file_level(header)) for header in scope.tree.headers(scope.file)
        for text in header.macros.get(variable, [])]


def alternatives(expression: Expression, depth: int = 0) -> Iterator[Expression]:
    """Follows variables, macros, tables and ?: until only literals, calls and operators remain."""
    text = unwrap(expression.text)
    variable = re.sub(r"\[[^]]*\]|\s", "", text)
    options: list[Expression] = []
    if depth > MAX_DEPTH or text in SLAB_FLAGS or text in ZEROS or text[:1].isdigit():
        pass
    elif len(branches := split(text, "?")) == 2 and branches[0]:
        options = [expression.part(branch) for branch in split(branches[1], ":")]
    elif text.startswith("{"):
        options = [expression.part(item) for item in fields(until(text, 1)).get("", [])]
    elif _VARIABLE.fullmatch(variable):
        options = _stored(variable, expression.scope)
    if not options:
        yield expression.part(text)
    for option in options:
        yield from alternatives(option, depth + 1)


def _printed(arguments: list[Expression]) -> set[str]:
    """The names that a format makes. Strings are filled in only if a caller or table fixed them."""
    results = set()
    for template in names(arguments[0]):
        values = iter(arguments[1:])
        choices: list[set[str]] = []
        for index, piece in enumerate(_CONVERSION.split(template)):
            value = next(values, None) if index % 2 else None
            if index % 2 == 0:
                choices.append({piece})
            elif piece == "s" and value and value.text in value.scope.bound:
                choices.append(names(value) or {"*"})
            else:
                choices.append({"#" if piece in "diu" else "*"})
        results |= {"".join(parts) for parts in itertools.product(*choices)}
    return results


def _spelled(leaf: Expression) -> set[str]:
    for use, arguments in calls(leaf.text, "kasprintf|devm_kasprintf"):
        return _printed([leaf.part(text) for text in arguments[PRINTERS[use[1]]:]])
    words = re.findall(rf"{STRING}|__stringify\(\w+\)|\w+|\S", leaf.text)
    if not any(word.startswith('"') for word in words):
        return set()
    choices = []
    for word in words:
        if word.startswith('"'):
            choices.append({word[1:-1]})
        elif word.startswith("__stringify"):
            number = re.search(r"\((\d+)\)", word)
            choices.append({number[1] if number else "#"})
        else:
            choices.append((names(leaf.part(word)) or {"*"}) if word.isidentifier() else set())
    return {"".join(parts) for parts in itertools.product(*choices)}


def names(expression: Expression) -> set[str]:
    """The names and name patterns that an expression may give; empty if that cannot be told."""
    return {name for leaf in alternatives(expression) for name in _spelled(leaf)}


def either(left: Facts, right: Facts) -> Facts:
    """C's `left | right`: a bit that is surely set on one side is surely set."""
    surely = left.flags & left.on_record | right.flags & right.on_record
    return Facts(left.flags | right.flags, (left.likely | right.likely) & ~surely)


def _flag_word(leaf: Expression, depth: int) -> Facts:
    if leaf.text in ZEROS or leaf.text in SLAB_FLAGS:
        return Facts(SLAB_FLAGS.get(leaf.text, NONE))
    terms = split(leaf.text, "|")
    if len(terms) == 1 or depth > MAX_DEPTH:
        return Facts(likely=ALL)
    result = Facts()
    for term in terms:
        result = either(result, flags(leaf.part(term), depth + 1))
    return result


def flags(expression: Expression, depth: int = 0) -> Facts:
    """The bits of a slab_flags_t. Those that are not the same on every path are only likely."""
    if MARK.search(expression.text):
        return Facts(flags(expression.part(MARK.sub("", expression.text)), depth).flags, ALL)
    return combine(_flag_word(leaf, depth) for leaf in alternatives(expression))


def presence(expression: Expression, bit: Bit) -> Facts:
    """`bit` if the argument is not zero, as for a constructor or the size of a usercopy window."""
    def of_leaf(leaf: Expression) -> Facts:
        if leaf.text in ZEROS:
            return Facts()
        body = leaf.scope.function.body if leaf.scope.function else ""
        # A member or local that nothing visibly sets is filled in at run time.
        opaque = MARK.search(leaf.text) or _VARIABLE.fullmatch(leaf.text) and (
            not leaf.text.isidentifier() and not leaf.text.isdigit()
            or re.search(rf"&{leaf.text}\b.*\b{leaf.text}\b", body, re.S))
        return Facts(bit, bit if opaque else NONE)

    return combine(map(of_leaf, alternatives(expression)))
