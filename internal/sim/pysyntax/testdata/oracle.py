"""Say what CPython 3.13 makes of source texts, as one JSON line each. Nothing is run, only compiled.

    python3.13 oracle.py snippets > snippets.jsonl    the texts of snippets.txt
    python3.13 oracle.py stdlib                       every file of the standard library
    python3.13 oracle.py mutants                      library statements with one token damaged
"""

import ast
import io
import itertools
import json
import random
import struct
import sys
import sysconfig
import textwrap
import tokenize
import warnings
from collections.abc import Iterator
from pathlib import Path

MUTANTS = 20_000
# Node types that the Go tree folds into one, with the field that tells them apart.
FOLDED = {
    "AsyncFunctionDef": ("FunctionDef", "async", 1),
    "AsyncFor": ("For", "async", 1),
    "AsyncWith": ("With", "async", 1),
    "TryStar": ("Try", "star", 1),
    "TypeVar": ("TypeParam", "kind", 0),
    "TypeVarTuple": ("TypeParam", "kind", 1),
    "ParamSpec": ("TypeParam", "kind", 2),
    "Expr": ("ExprStmt", "", 0),
}
OPERATORS = (ast.boolop, ast.operator, ast.unaryop, ast.cmpop)
CONTEXTS = {ast.Load: "", ast.Store: "1", ast.Del: "2"}
INSERTIONS = "( ) [ ] { } , : = . * ** ; ' \" if else for in not as lambda x 1 := @ - \n".split(" ")


def constant(value: object) -> str:
    match value:
        case None | bool():
            return str(value)
        case int():
            return f"{value:#x}"
        case float():
            return "f" + struct.pack(">d", value).hex()
        case complex():
            return "j" + struct.pack(">d", value.imag).hex()
        case str():
            return "s" + value.encode("utf-8", "surrogatepass").hex()
        case bytes():
            return "b" + value.hex()
    return "..."


def dump(node: object, starts: list[int]) -> str:
    """Write a tree as (type start:end field=value ...), fields sorted and empty ones left out."""
    if isinstance(node, list):
        return "[" + " ".join([dump(item, starts) or "-" for item in node]) + "]" if node else ""
    if not isinstance(node, ast.AST):
        return str(node) if node and node != -1 else ""
    if isinstance(node, OPERATORS):
        return type(node).__name__
    if isinstance(node, ast.expr_context):
        return CONTEXTS[type(node)]
    name, flag, flagged = FOLDED.get(type(node).__name__, (type(node).__name__, "", 0))
    if isinstance(node, (ast.Constant, ast.MatchSingleton)):
        fields = {"value": constant(node.value)}
    else:
        fields = {k.removeprefix("is_").replace("_", ""): dump(v, starts) for k, v in ast.iter_fields(node)}
    fields[flag] = dump(flagged, starts)
    head = name.lower().replace("_", "")
    if hasattr(node, "lineno"):
        head += f" {starts[node.lineno - 1] + node.col_offset}:{starts[node.end_lineno - 1] + node.end_col_offset}"
    return "(" + head + "".join([f" {k}={v}" for k, v in sorted(fields.items()) if v]) + ")"


def verdict(name: str, source: str) -> dict[str, object]:
    result: dict[str, object] = {"name": name, "source": source} if name else {"source": source}
    try:
        tree = ast.parse(source)
        result["tree"] = dump(tree, [0, *itertools.accumulate(map(len, source.encode().splitlines(True)))])
        compile(tree, "<string>", "exec", dont_inherit=True)
    except SyntaxError as error:
        result["error"] = {"kind": type(error).__name__, "msg": error.msg, "line": error.lineno, "column": error.offset}
    return result


def snippets() -> Iterator[tuple[str, str]]:
    """One text a line, with visible stand-ins for white space."""
    for line in Path(__file__).with_name("snippets.txt").read_text("utf-8").splitlines():
        yield "", line.translate(str.maketrans("⏎␍⇥␌", "\n\r\t\f"))


def stdlib() -> Iterator[tuple[str, str]]:
    root = Path(sysconfig.get_path("stdlib"))
    for path in sorted(root.rglob("*.py")):
        if "site-packages" not in path.parts:
            try:
                with tokenize.open(path) as file:
                    yield str(path.relative_to(root)), file.read()
            except (SyntaxError, UnicodeDecodeError):
                continue  # CPython's own tests of bad encodings


def mutants() -> Iterator[tuple[str, str]]:
    rng = random.Random(1)
    statements = []
    for path in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))[::3]:
        source = path.read_text("utf-8")
        lines = source.split("\n")
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.stmt) and node.end_lineno - node.lineno < 8:
                statements.append(textwrap.dedent("\n".join(lines[node.lineno - 1 : node.end_lineno])) + "\n")
    for source in rng.choices(statements, k=MUTANTS):
        try:
            token = rng.choice([t for t in tokenize.generate_tokens(io.StringIO(source).readline) if t.string])
        except (SyntaxError, tokenize.TokenError):
            continue
        starts = [0, *itertools.accumulate(len(line) + 1 for line in source.split("\n"))]
        start = starts[token.start[0] - 1] + token.start[1]
        before, after, extra = source[:start], source[start + len(token.string) :], rng.choice(INSERTIONS) + " "
        yield "", rng.choice([before + after, before + extra + after, before + extra + source[start:], before])


def main() -> None:
    if sys.version_info[:2] != (3, 13):
        sys.exit(f"need Python 3.13, not {sys.version}")
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(10_000)
    for name, source in {"snippets": snippets, "stdlib": stdlib, "mutants": mutants}[sys.argv[1]]():
        print(json.dumps(verdict(name, source)))


if __name__ == "__main__":
    main()
