"""Write what CPython 3.13 prints for each program in the .txt files named, or in all of them.

A file holds programs, each opened by a line "=== name". This script rewrites the
part after each "--- output" line. The programs really run, so they must be harmless.
"""

import contextlib
import io
import pathlib
import re
import sys
import warnings


def output_of(source: str) -> str:
    printed: io.StringIO = io.StringIO()
    with contextlib.redirect_stdout(printed), warnings.catch_warnings(action="ignore"):
        try:
            exec(compile(source, "<test>", "exec"), {"__name__": "__main__"})
        except BaseException as error:
            print(f"!{type(error).__name__}: {error}")
    return printed.getvalue().removesuffix("\n") + "\n"


def regenerate(path: pathlib.Path) -> None:
    parts: list[str] = re.split(r"^(=== .*\n)", path.read_text(encoding="utf-8"), flags=re.M)
    text: str = parts[0]
    for title, body in zip(parts[1::2], parts[2::2]):
        source: str = body.partition("--- output\n")[0].rstrip("\n") + "\n"
        text += f"{title}{source}--- output\n{output_of(source)}"
    path.write_text(text, encoding="utf-8")


def main() -> None:
    if sys.version_info[:2] != (3, 13):
        sys.exit("run this with CPython 3.13")
    for path in [pathlib.Path(name) for name in sys.argv[1:]] or pathlib.Path(__file__).parent.glob("*.txt"):
        regenerate(path)


if __name__ == "__main__":
    main()
