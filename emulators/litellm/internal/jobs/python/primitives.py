# What a guardrail is given. The evaluator runs this file; no real Python does.
import json
import re
import httpx
from urllib.parse import urlparse

# The real module reaches these in one more step.
import litellm
import os
import sys


def allow() -> dict:
    return {"action": "allow"}


def block(reason: str, detection_info: dict = None) -> dict:
    details = {"detection_info": detection_info} if detection_info else {}
    return {"action": "block", "reason": reason, **details}


def modify(texts: list = None, images: list = None, tool_calls: list = None) -> dict:
    changes = {"action": "modify", "texts": texts, "images": images, "tool_calls": tool_calls}
    return {name: change for name, change in changes.items() if change is not None}


def _regex(function: str, otherwise: object, *args: object, flags: int) -> object:
    try:
        return getattr(re, function)(*args, flags=flags)
    except re.error:
        return otherwise


def regex_match(text: str, pattern: str, flags: int = 0) -> bool:
    return _regex("search", None, pattern, text, flags=flags) is not None


def regex_match_all(text: str, pattern: str, flags: int = 0) -> bool:
    return _regex("fullmatch", None, pattern, text, flags=flags) is not None


def regex_replace(text: str, pattern: str, replacement: str, flags: int = 0) -> str:
    return _regex("sub", text, pattern, replacement, text, flags=flags)


def regex_find_all(text: str, pattern: str, flags: int = 0) -> list:
    return _regex("findall", [], pattern, text, flags=flags)


def json_parse(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, TypeError):
        return None


def json_stringify(obj: object) -> str:
    try:
        return json.dumps(obj)
    except (ValueError, TypeError):
        return ""


def json_schema_valid(obj: object, schema: dict) -> bool:
    try:
        return _conforms(obj, schema)
    except Exception:
        return False


def _schema_types(value: object) -> list:
    if type(value) in (int, float):
        return ["number", "integer"] if value % 1 == 0 else ["number"]
    return [{dict: "object", list: "array", str: "string", bool: "boolean", type(None): "null"}.get(type(value))]


def _conforms(value: object, schema: dict) -> bool:
    if isinstance(schema, bool):
        return schema
    types = _schema_types(value)
    for keyword, rule in schema.items():
        applies_to, check = _SCHEMA_RULES.get(keyword, ("nothing", None))
        if (applies_to is None or applies_to in types) and not check(value, rule, schema):
            return False
    return True


# Each keyword, the type it applies to, and its test of value, rule and schema.
_SCHEMA_RULES = {
    "type": (None, lambda v, r, s: any(t in ([r] if isinstance(r, str) else r) for t in _schema_types(v))),
    "enum": (None, lambda v, r, s: v in r),
    "const": (None, lambda v, r, s: v == r),
    "not": (None, lambda v, r, s: not _conforms(v, r)),
    "allOf": (None, lambda v, r, s: all(_conforms(v, one) for one in r)),
    "anyOf": (None, lambda v, r, s: any(_conforms(v, one) for one in r)),
    "oneOf": (None, lambda v, r, s: sum(_conforms(v, one) for one in r) == 1),
    "minimum": ("number", lambda v, r, s: v >= r),
    "maximum": ("number", lambda v, r, s: v <= r),
    "exclusiveMinimum": ("number", lambda v, r, s: v > r),
    "exclusiveMaximum": ("number", lambda v, r, s: v < r),
    "multipleOf": ("number", lambda v, r, s: v / r % 1 == 0),
    "minLength": ("string", lambda v, r, s: len(v) >= r),
    "maxLength": ("string", lambda v, r, s: len(v) <= r),
    "pattern": ("string", lambda v, r, s: re.search(r, v)),
    "minItems": ("array", lambda v, r, s: len(v) >= r),
    "maxItems": ("array", lambda v, r, s: len(v) <= r),
    "uniqueItems": ("array", lambda v, r, s: not r or all([v.count(item) == 1 for item in v])),
    "items": ("array", lambda v, r, s: all([_conforms(item, r) for item in v])),
    "minProperties": ("object", lambda v, r, s: len(v) >= r),
    "maxProperties": ("object", lambda v, r, s: len(v) <= r),
    "required": ("object", lambda v, r, s: all([key in v for key in r])),
    "properties": ("object", lambda v, r, s: all([_conforms(v[key], r[key]) for key in r if key in v])),
    "additionalProperties": (
        "object",
        lambda v, r, s: all([_conforms(v[key], r) for key in v if key not in s.get("properties", ())]),
    ),
}


def extract_urls(text: str) -> list:
    return re.findall(r"(?i)https?://(?:[\w.-]|%[\da-f]{2})\S*", text)


def is_valid_url(url: str) -> bool:
    return get_url_domain(url) is not None and bool(urlparse(url).scheme)


def all_urls_valid(text: str) -> bool:
    return all(map(is_valid_url, extract_urls(text)))


def get_url_domain(url: str) -> object:
    try:
        return urlparse(url).netloc or None
    except Exception:
        return None


async def http_request(
    url: str, method: str = "GET", headers: dict = None, body: object = None, timeout: float = None
) -> dict:
    answer = {"status_code": 0, "body": None, "headers": {}, "success": False, "error": None}
    if not is_valid_url(url):
        answer["error"] = f"Invalid URL: {url}"
    elif method.upper() not in ("GET", "POST", "PUT", "DELETE", "PATCH"):
        answer["error"] = f"Invalid HTTP method: {method.upper()}. Allowed: GET, POST, PUT, DELETE, PATCH"
    else:
        response = httpx.request(method, url, headers=headers, content=body)
        answer.update(status_code=200, body=response.text, success=True)
    return answer


async def http_get(url: str, headers: dict = None, timeout: float = None) -> dict:
    return await http_request(url, "GET", headers, None, timeout)


async def http_post(url: str, body: object = None, headers: dict = None, timeout: float = None) -> dict:
    return await http_request(url, "POST", headers, body, timeout)


_CODE_PATTERNS = {
    "sql": r"\b(select|insert|update|delete|drop|create|alter|truncate)\b.*\b(from|into|table|set|where)\b"
    r"|\bselect\s[\w*,\s]+\sfrom\s+\w|\b(insert\s+into|update\s+\w+\s+set|delete\s+from)\b",
    "python": r"^\s*((def|class|import|from|if|for|while|try|except|with)\s|@\w)"
    r"|\b(print|len|range|str|int|float|list|dict|set)\s*\(",
    "javascript": r"=>|\b((function|const|let|var|class|import|export)\s|console\.(log|error|warn)\s*\()",
    "typescript": r"<[a-z]\w*>|\b(interface|type|enum)\s+\w|:\s*(string|number|boolean|any|void|never)\b",
    "java": r"\b(system\.(out|err)\.print|(public|private|protected)\s+(static\s+)?(class|void|int|string)\b)",
    "go": r":=|\b((package|import)\s|func\s+\w+\s*\()",
    "rust": r"->|\b((fn|let|mut|impl|struct|enum|pub|mod)\s|(println|format)!\s*\()",
    "shell": r"\$\{?\w|^#!.*\b(ba|z)?sh\b|\b(echo|grep|sed|awk|cat|ls|cd|mkdir|rm)\s",
    "html": r"<\s*(html|head|body|div|span|p|a|img|script|style)\b[^>]*>"
    r"|</\s*(html|head|body|div|span|p|a|script|style)\s*>",
    "css": r"@(media|keyframes|import|font-face)\b|\{[^}]*:[^}]+;[^}]*\}",
}


def detect_code(text: str) -> bool:
    return bool(detect_code_languages(text))


def detect_code_languages(text: str) -> list:
    return [language for language, signs in _CODE_PATTERNS.items() if re.search(signs, text, re.I | re.M)]


def contains_code_language(text: str, languages: list) -> bool:
    found = detect_code_languages(text)
    return any([language.lower() in found for language in languages])


def contains(text: str, substring: str) -> bool:
    return substring in text


def contains_any(text: str, substrings: list) -> bool:
    return any([part in text for part in substrings])


def contains_all(text: str, substrings: list) -> bool:
    return all([part in text for part in substrings])


def word_count(text: str) -> int:
    return len(text.split())


def char_count(text: str) -> int:
    return len(text)


def lower(text: str) -> str:
    return text.lower()


def upper(text: str) -> str:
    return text.upper()


def trim(text: str) -> str:
    return text.strip()
