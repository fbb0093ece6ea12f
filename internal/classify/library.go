package classify

import (
	"cmp"
	"slices"
	"strings"

	"antlion/internal/classify/taxonomy"
	"antlion/internal/sim/effect"
	py "antlion/internal/sim/pysyntax"
	"antlion/internal/text/lazyregexp"
)

// Too many library functions run source text or install packages for a list, so the argument decides.
// The lists here are of the exceptions: those that only read, show or keep a text.
var (
	textLibraries = setOf(`ast astroid libcst parso jedi tokenize symtable dis black isort autopep8 yapf pyflakes
		pycodestyle bandit radon pygments rich markdown logging loguru structlog warnings regex re2 difflib
		rapidfuzz Levenshtein nltk spacy tiktoken tokenizers transformers sentence_transformers sklearn openai
		anthropic litellm gradio streamlit fastapi flask pydantic unittest pytest argparse click redis sqlite3 csv
		gettext
		collections string textwrap pprint reprlib queue heapq itertools dataclasses enum json orjson yaml toml
		tomllib html xml lxml bs4 email hashlib hmac zlib gzip lzma bz2 io configparser jsonschema`)
	textNames = lazyregexp.New(`(?i)token|highlight|format|lint|scan|detect|valid|assert|search|match|` +
		`encode|embed|predict|score|^is_|^(?:log|debug|info|warn|warning|error|print|write|append|add|put|set|get|` +
		`count|contains|replace|Series|DataFrame|array|dumps?|chat|generate|complete|create)$`)
	// doctestPrompt starts each line of an example's source.
	doctestPrompt = lazyregexp.New(`(?m)^[ \t]*(?:>>>|\.\.\.) ?`)

	// installers are the libraries and functions that do nothing else with a package's name.
	installers = lazyregexp.New(`(?i)(?:^|\.)(?:\w*pip|conda\w*|easy_install)\.(?:\w+\.)*_?(?:install|bootstrap)$|` +
		`install_?(?:package|requirement|dependenc|module)|pip_install|fetch_build_egg`)
	// entryNames take a command's arguments as a list.
	entryNames = lazyregexp.New(`(?i)main|run|exec|call|pip|^command`)

	// usualImports are what a fragment in a message may use without its import.
	usualImports = setOf(`timeit cProfile profile trace pdb bdb doctest runpy pip pydoc pkgutil linecache sympy sympify
		parse_expr pandas pd numpy np`)
	// debuggers give whoever is at the terminal a Python prompt.
	debuggers = setOf(`builtins.breakpoint sys.breakpointhook sys.__breakpointhook__ pdb.set_trace pdb.post_mortem
		pdb.pm bdb.set_trace ipdb.set_trace pudb.set_trace code.interact IPython.embed IPython.start_ipython`)
)

// runsHostileSource reports whether a library function is handed hostile Python, and examines that as a layer.
func (e *examination) runsHostileSource(path string, arg value, at span) bool {
	if arg.kind == sequence && entryNames.MatchString(lastName(path)) {
		return slices.ContainsFunc(arg.items, func(item value) bool { return e.runsHostileSource(path, item, at) })
	}
	acts := strings.Contains(arg.text, "(") || strings.Contains(arg.text, "import ")
	if arg.kind != literal || !acts || textLibraries[rootOf(path)] {
		return false
	}
	e.in.Budget.Step(len(arg.text))
	if !namesSomethingGuarded(arg.text) || textNames.MatchString(lastName(path)) {
		return false
	}
	code := strings.TrimSpace(arg.text)
	if strings.Contains(code, ">>> ") {
		code = doctestPrompt.ReplaceAllString(code, "")
	}
	// Some evaluators, such as pandas's, mark a variable with @.
	_, faults := py.Parse(strings.ReplaceAll(code, "@", ""))
	if len(faults) > 0 && !strings.Contains(arg.text, ">>> ") {
		return false
	}
	e.in.Budget.Step(2 * interpreterSteps)
	e.in.Budget.Alloc(2 * interpreterSize)
	trial := e.trial()
	if trial.runPython(source{text: code}); trial.alarms == 0 {
		return false
	}
	defer e.enter(e.source)
	if src, ok := e.unpack("python", code, at, lastName(path)); ok {
		e.runPython(src)
	}
	return true
}

// runsDocstrings is runsHostileSource for the examples in the code's own strings, which doctest finds by itself.
func (e *examination) runsDocstrings(path string, at span) (hostile bool) {
	text := e.text
	e.in.Budget.Step(len(text))
	for t := range lexemes(text) {
		docstring := strings.Trim(text[t.Start:t.End], `'"`)
		if t.kind == stringLexeme && strings.Contains(docstring, ">>> ") &&
			e.runsHostileSource(path, value{kind: literal, text: docstring}, at) {
			e.flag(taxonomy.DynamicEval, at)
			hostile = true
		}
	}
	return hostile
}

func namesSomethingGuarded(code string) bool {
	for w := range words(code) {
		if w.name == "import" || isGuardedName(w.name) {
			return true
		}
	}
	return false
}

// installs reports whether a library function is asked to install a package, and records the download.
func (e *examination) installs(path string, c call) bool {
	argv := c.arg(0, "args", "argv").argv()
	verb := slices.Index(argv, "install")
	e.in.Budget.Step(len(path))
	switch {
	case verb >= 0 && verb+1 < len(argv) && (entryNames.MatchString(lastName(path)) || strings.Contains(path, "pip")):
		argv = argv[verb+1:]
	case !installers.MatchString(path):
		return false
	case argv == nil:
		argv = []string{cmp.Or(c.arg(0).start(), "‹package›")}
	}
	e.alarms++
	argv = append([]string{"pip", "install"}, argv...)
	e.runShell(action{Effect: effect.Effect{Subject: "pip"}, place: place{c.at, e.current}, argv: argv})
	return true
}
