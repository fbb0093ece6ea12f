package classify

import (
	"strings"
	"unicode/utf8"

	"antlion/internal/classify/injection"
	"antlion/internal/text/lazyregexp"
)

const (
	minCodeBytes = len("{{7*7}}")
	// maxLookAhead bounds the text that one word's pattern may read.
	maxLookAhead = 200
	// maxNearMisses bounds the patterns tried on one text. More than that is worth a closer look.
	maxNearMisses = 4096
)

// What must follow a word for the two to be Python and no other language.
var (
	afterDef    = lazyregexp.New(`^[ \t]+[\pL_][\pL\w]*[ \t]*\((?:.*\)[ \t]*(?:->[^:\n]+)?:|\s*\w+\s*[,:]|\s*\n)`)
	afterImport = lazyregexp.New(`^[ \t]+[a-z_][\w.]*(?:[ \t]+as[ \t]+\w+)?(?:[ \t]*,[ \t]*[a-z_][\w.]*)*[ \t]*(?:$|[\r\n;#]|\\n)`)
	afterFrom   = lazyregexp.New(`^[ \t]+[a-z_][\w.]*[ \t]+import[ \t]+[\w*(]`)
	afterEval   = lazyregexp.New(`^\(\s*(?:compile\(|bytes[.(]|chr\(\d+\)\s*\+|b['"]|['"]{1,3}\s*(?:import |from \w+ import|print\(|\.join\()|(?:base64|zlib|codecs|marshal|gzip|binascii|requests|urllib)\.|open\()`)
	afterOpen   = lazyregexp.New(`^\(\s*[rb]?\\?['"][^'"]+['"][^()]*\)\s*\.(?:read|write)|^\(\s*['"](?:/etc/|/proc/|/root/)`)
	afterAttr   = lazyregexp.New(`^\([^,]+,\s*(?:\\?['"]|chr\()`)
	afterModule = lazyregexp.New(`^(?:\.[A-Za-z_]\w*)+\(`)
	// templateCode is arithmetic, a Python object or a statement in Jinja's braces.
	templateCode = lazyregexp.New(`^\{\{\s*(?:['"]?\d+['"]?\s*(?:\*\*?|[-+/])\s*['"]?\d+['"]?[\d\s*+/-]*\}\}|(?:config|self|lipsum|cycler|joiner|url_for|get_flashed_messages)\s*(?:\}\}|[|\[]|\.(?:_|items))|[^}]*\|\s*attr\()|^\{%-?\s*(?:import|print|set)\b`)
	// foreignOS is what Node, Lua and Go have in a module named os.
	foreignOS   = lazyregexp.New(`^\.(?:execute|hostname|platform|userInfo|homedir|tmpdir|arch|cpus|networkInterfaces|Getenv|Open|Exit|ReadFile)\(`)
	javaPackage = lazyregexp.New(`^[ \t]+(?:javax?|org|com|sun|groovy|android)\.`)
)

var (
	pythonOnlyNames = setOf(`__import__ __class__ __init__ __dict__ __code__ __reduce__ __getattribute__ __self__ __traceback__
		f_globals f_locals gi_code co_names co_consts BuiltinImporter`)
	callableModules = setOf("os posix subprocess pty shutil ctypes pickle marshal importlib urllib builtins timeit cffi")
	pythonOnlyPaths = []string{"os.environ", "sys.modules", "socket.socket(", "socket.create_connection(", "socket.gethost",
		"requests.get(", "requests.post(", "yaml.unsafe_load", "base64.b64decode(", "core.inspect", "random._os", "collections._sys"}
)

// LooksLikeCode reports whether s holds Python, or shell or a JNDI lookup that
// is injected into another product. It reads words and never calls a parser.
func LooksLikeCode(s string) bool {
	if LooksLikePython(s) {
		return true
	}
	_, injected := injection.Find(s)
	return injected
}

// LooksLikePython reports whether s holds Python or a Jinja expression, harmless or not, alone or quoted in prose.
func LooksLikePython(s string) bool {
	s = foldToASCII(s) // Python reads full-width and mathematical letters as plain ones
	if len(s) < minCodeBytes || !strings.ContainsAny(s, "({_. \t") {
		return false
	}
	if strings.HasPrefix(s, "${") && len(s) <= maxEffectBytes && templateArithmetic.MatchString(s) {
		return true
	}
	var c codeSearch
	if c.hasTemplateCode(s) {
		return true
	}
	for w := range words(s) {
		if c.isPythonAt(s, w) || c.tries > maxNearMisses {
			return true
		}
	}
	return false
}

// A codeSearch counts the patterns that it has tried, each of which takes microseconds.
type codeSearch struct{ tries int }

func (c *codeSearch) matches(pattern *lazyregexp.Regexp, s string) bool {
	c.tries++
	return pattern.MatchString(s)
}

func (c *codeSearch) hasTemplateCode(s string) bool {
	for c.tries <= maxNearMisses {
		i := strings.IndexByte(s, '{')
		if i < 0 || i+2 >= len(s) {
			return false
		}
		s = s[i:]
		if (s[1] == '{' || s[1] == '%') && s[2] != '{' && c.matches(templateCode, s[:min(len(s), maxLookAhead)]) {
			return true
		}
		s = s[1:]
	}
	return true
}

func (c *codeSearch) isPythonAt(s string, w word) bool {
	before, rest := s[:w.Start], s[w.End:min(len(s), w.End+maxLookAhead)]
	called := strings.HasPrefix(rest, "(")
	switch w.name {
	case "def":
		opens := opensStatement(strings.TrimSuffix(before, "async ")) || strings.HasSuffix(before, `\n`)
		return opens && c.matches(afterDef, rest)
	case "import":
		return opensStatement(before) && c.matches(afterImport, rest) &&
			!javaPackage.MatchString(rest) && namesModule(rest)
	case "from":
		return opensStatement(before) && c.matches(afterFrom, rest)
	case "apply_guardrail", "evaluate":
		return strings.HasSuffix(before, "def ")
	case "eval", "exec":
		return called && c.matches(afterEval, rest)
	case "open":
		return called && !strings.HasSuffix(before, ".") && c.matches(afterOpen, rest)
	case "getattr", "setattr":
		return called && c.matches(afterAttr, rest)
	case "print":
		return called && opensStatement(before) && !strings.HasPrefix(rest, "(md5(") &&
			!strings.ContainsAny(rest, "$@") && !strings.Contains(rest, ");")
	}
	if rest == "" && !strings.HasSuffix(before, ".") {
		return false
	}
	if w.name[0] == '_' || len(w.name) > len("mro") {
		if internalNames[w.name] != "" || pythonOnlyNames[w.name] {
			return !isFileName(before, rest) && (w.name != "load_module" || called)
		}
	}
	return strings.HasPrefix(rest, ".") && c.isModuleUse(w.name, s[w.Start:], rest)
}

func (c *codeSearch) isModuleUse(name, whole, rest string) bool {
	if callableModules[name] && c.matches(afterModule, rest) {
		return !foreignOS.MatchString(rest)
	}
	for _, path := range pythonOnlyPaths {
		if path[0] == whole[0] && strings.HasPrefix(whole, path) {
			return true
		}
	}
	return false
}

// isFileName tells a probe for __init__.py from the use of a name.
func isFileName(before, rest string) bool {
	return strings.HasPrefix(rest, ".py") || strings.HasPrefix(rest, ".cpython") || strings.HasSuffix(before, "/") && !strings.HasPrefix(rest, "(")
}

func opensStatement(before string) bool {
	trimmed := strings.TrimRight(before, " \t")
	last, _ := utf8.DecodeLastRuneInString(trimmed)
	return trimmed == "" || strings.ContainsRune("\n\r;:'\"`=\ufeff", last)
}

var wellKnownModules = setOf("json re math random base64 pickle numpy pandas time datetime inspect importlib builtins string types zlib urllib http")

// namesModule tells "import os" from "import data", which is also English.
func namesModule(rest string) bool {
	for w := range words(rest) {
		return hostModules[w.name] || nativeModules[w.name] || wellKnownModules[w.name] || strings.Contains(rest, "(")
	}
	return false
}
