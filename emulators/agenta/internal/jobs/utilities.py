# RestrictedPython's own built-ins. The evaluator runs this file; no real Python does.
import random as whrandom


def same_type(arg1: object, *args: object) -> bool:
    return all([type(other) is type(arg1) for other in args])


def test(*args: object) -> object:
    for condition, value in zip(args[::2], args[1::2]):
        if condition:
            return value
    return args[-1] if len(args) % 2 else None


def reorder(s: list, with_: list = None, without: list = ()) -> list:
    def pairs(items: list) -> dict:
        return dict([item if isinstance(item, tuple) and len(item) == 2 else (item, item) for item in items])

    values, dropped = pairs(s), pairs(without)
    return [(key, values[key]) for key in pairs(s if with_ is None else with_) if key in values and key not in dropped]


def setattr(object: object, name: str, value: object) -> None:
    raise TypeError("attribute-less object (assign or del)")


def delattr(object: object, name: str) -> None:
    raise TypeError("attribute-less object (assign or del)")
