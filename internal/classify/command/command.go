// Package command says what a shell command line would do. Read follows the
// line's syntax tree with made-up variables, files and pipes: it computes what
// decoders would print, and notes what every other program would touch. Nothing
// is run, opened or resolved.
package command

import (
	"slices"
	"strings"

	"antlion/capture"
	"antlion/internal/classify/indicator"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/sim/shsyntax"
)

// A Reading is what a command line would do.
type Reading struct {
	Intents    []string // sorted
	Indicators []string // sorted: what it would contact, and the wallets and SSH keys in it
	// Commands are what it decodes and hands to a shell, outermost first, and never the line itself.
	// Python is the source that it would run. Via has only the decodings, so it is empty for plain text.
	Commands, Python []capture.Layer
	Partial          bool // a limit was reached, or some text did not parse and was only scanned
	// Effort is the share of its limits that the reading used, from 0 to 1.
	Effort float64
}

// Read says what line would do. A part of line written ‹like.this› stands for
// text that the caller could not compute, and is never part of an indicator.
func Read(line string) Reading {
	r := newReader()
	if len(line) > maxLine {
		line, r.Partial = line[:maxLine/2]+"\n"+line[len(line)-maxLine/2:], true
	}
	r.script(text{s: line}, text{})
	return r.reading()
}

// ReadArgs is Read for an argument list that no shell splits or expands.
func ReadArgs(args []string) Reading {
	r := newReader()
	for i, arg := range args {
		if i == maxWords || !r.spend(&r.bytes, 4*len(arg)) {
			return Read(strings.Join(args, " "))
		}
	}
	r.search(strings.Join(args, " "))
	r.run(call{}.with(args))
	return r.reading()
}

func newReader() *reader {
	return &reader{
		intents: set{}, indicators: set{}, searched: set{},
		variables: map[string]text{}, files: map[string]text{}, functions: map[string]function{},
		steps: maxSteps, bytes: maxBytes, tokens: maxTokens, scans: maxScans,
	}
}

func (r *reader) reading() Reading {
	for _, c := range r.contacts {
		// A reverse shell's own connection is not a callback as well.
		if c.intent != taxonomy.Callback || !c.socket || !r.intents[taxonomy.ReverseShell] {
			r.intents[c.intent] = true
		}
	}
	r.Intents, r.Indicators = r.intents.sorted(), r.indicators.sorted()
	r.Effort = 1 - min(float64(r.steps)/maxSteps, float64(r.bytes)/maxBytes,
		float64(r.tokens)/maxTokens, float64(r.scans)/maxScans)
	if r.Partial {
		r.Effort = 1
	}
	return r.Reading
}

const (
	maxLine     = 512 << 10 // of a longer line, the two ends are read
	maxSteps    = 20_000    // statements and word parts followed on the tree
	maxTokens   = 2 * shsyntax.MaxTokens
	maxScans    = 64_000    // distinct commands read by the linear scan
	maxBytes    = 2 << 20   // all text computed, parsed or passed to a program
	maxDecoded  = 256 << 10 // what one decompression or format may give
	maxDepth    = 16        // shells, functions and wrappers inside one another
	maxWords    = 1024      // arguments of one scanned command
	maxLayers   = 64
	maxUnknowns = 4096
	maxLoop     = 16 // items of a for loop that are followed
)

// A reader is the make-believe shell. One set of variables serves all its
// subshells, and it takes every branch.
type reader struct {
	Reading
	intents, indicators set
	searched            set
	contacts            []*contact
	unknowns            []unknown

	variables map[string]text
	files     map[string]text // by cleaned name; "&3" is a descriptor
	functions map[string]function
	arguments []string // $0, $1, ...
	directory string
	source    string // what the tree being followed was parsed from

	steps, bytes, tokens, scans, depth int
	exhausted                          bool // a budget ran out, so part of the tree was skipped
}

// spend takes n from a budget, and reports whether there was enough.
func (r *reader) spend(budget *int, n int) bool {
	if *budget < n {
		r.Partial, r.exhausted = true, true
		return false
	}
	*budget -= n
	return true
}

// nested calls f one level deeper, unless that is too deep.
func (r *reader) nested(f func() text) text {
	if r.depth == maxDepth {
		r.Partial = true
		return text{}
	}
	r.depth++
	defer func() { r.depth-- }()
	return f()
}

// script follows shell source and returns what it would print.
func (r *reader) script(source, stdin text) text {
	if source.s == "" || !r.spend(&r.bytes, len(source.s)) {
		return text{}
	}
	r.search(source.s)
	lines := strings.ReplaceAll(source.s, "\r\n", "\n")
	return r.nested(func() text {
		if r.spend(&r.tokens, shsyntax.Tokens(lines)) {
			if file, err := shsyntax.Parse(lines); err == nil {
				outer := r.source
				r.source = lines
				out := r.statements(file.Stmts, stdin)
				r.source = outer
				if !r.exhausted || r.depth > 1 {
					return out
				}
			}
		}
		r.scan(lines)
		return text{}
	})
}

// search notes what a text shows wherever in it that stands.
func (r *reader) search(s string) {
	if r.searched[s] {
		return
	}
	r.searched[s] = true
	for _, intent := range Telltales(s, func(n int) bool { return r.spend(&r.bytes, n) }) {
		r.intents[intent] = true
	}
	for _, value := range indicator.FindCredentials(s) {
		r.indicate(value)
	}
}

func (r *reader) indicate(value string) {
	if len(r.indicators) < indicator.MaxFound {
		r.indicators[value] = true
	} else if !r.indicators[value] {
		r.Partial = true
	}
}

func (r *reader) addLayer(layers *[]capture.Layer, kind string, source text) {
	if strings.TrimSpace(withoutUnknowns(source.s)) == "" {
		return
	}
	shown := strings.TrimRight(r.show(source.s), "\r\n")
	if len(*layers) == maxLayers {
		r.Partial = true
	} else if !slices.ContainsFunc(*layers, func(l capture.Layer) bool { return l.Text == shown }) {
		*layers = append(*layers, capture.Layer{Kind: kind, Via: source.steps, Text: shown})
	}
}
