package stdlib

import (
	"iter"
	"strings"
	"unicode/utf8"

	"antlion/internal/lists"
	"antlion/internal/sim/python"
	"antlion/internal/sim/regex"
)

var (
	reError     = python.NewType("re.PatternError", python.ExceptionType)
	patternType = python.NewType("re.Pattern", python.ObjectType)
)

// A rePattern is a compiled pattern.
type rePattern struct {
	source     python.Value
	flags      int
	binary     bool
	translated string
	names      []string // of the groups, from 0
	programs   map[string]regex.Program
}

func (*rePattern) Type() *python.Type { return patternType }

// reOperations are both functions of the module and methods of a pattern. A
// function takes the pattern before these parameters, and flags after them.
var reOperations = map[string]struct {
	params []string
	run    func(s *reSubject, args []python.Value) python.Value
}{
	"search":    {[]string{"string"}, func(s *reSubject, _ []python.Value) python.Value { return s.first(`(?s:.*?)`, "") }},
	"match":     {[]string{"string"}, func(s *reSubject, _ []python.Value) python.Value { return s.first("", "") }},
	"fullmatch": {[]string{"string"}, func(s *reSubject, _ []python.Value) python.Value { return s.first("", `\z`) }},
	"findall":   {[]string{"string"}, (*reSubject).findAll},
	"finditer":  {[]string{"string"}, (*reSubject).findIter},
	"split":     {[]string{"string", "maxsplit?"}, (*reSubject).split},
	"sub":       {[]string{"repl", "string", "count?"}, func(s *reSubject, args []python.Value) python.Value { return s.substitute(args).Items[0] }},
	"subn":      {[]string{"repl", "string", "count?"}, func(s *reSubject, args []python.Value) python.Value { return s.substitute(args) }},
}

func fillRe(_ *python.Interp, m *python.Module) {
	m.Functions(reFunctions)
	m.Set("error", reError)
	m.Classes(reError, patternType, matchType)
	m.Set("NOFLAG", python.Int(0))
	for _, flag := range reFlags {
		m.Set(flag.short, python.Int(flag.bit))
		m.Set(flag.long, python.Int(flag.bit))
	}
}

// reFunctions is filled by defineRe, with the methods of the same names.
var reFunctions = python.Natives{
	"escape": reEscape, "purge": func(*python.Interp, python.Call) python.Value { return nil },
}

func defineRe() {
	methods := python.Natives{"__repr__": patternRepr}
	reFunctions["compile"] = func(in *python.Interp, c python.Call) python.Value {
		args := in.Bind(c, "pattern", "flags?")
		return compilePattern(in, args[0], in.IntOr(args[1], 0))
	}
	for name, op := range reOperations {
		subject := strings.Count(op.params[0], "repl")
		functionParams := append(append([]string{"pattern"}, op.params...), "flags?")
		reFunctions[name] = func(in *python.Interp, c python.Call) python.Value {
			args := in.Bind(c, functionParams...)
			return op.run(compilePattern(in, args[0], in.IntOr(args[len(args)-1], 0)).on(in, args[1+subject]), args[1:])
		}
		methods[name] = func(in *python.Interp, c python.Call) python.Value {
			if len(op.params) > 1 {
				args := in.Bind(c, op.params...)
				return op.run(c.Self.(*rePattern).on(in, args[subject]), args)
			}
			args := in.Bind(c, "string", "pos?", "endpos?")
			s := c.Self.(*rePattern).on(in, args[0])
			s.text = s.text[:s.byteOffset(in.IntOr(args[2], len(s.text)))]
			s.start = s.byteOffset(in.IntOr(args[1], 0))
			return op.run(s, args)
		}
	}
	patternType.Methods(methods).Getters(python.Getters{
		"pattern": func(_ *python.Interp, self python.Value) python.Value { return self.(*rePattern).source },
		"flags":   func(_ *python.Interp, self python.Value) python.Value { return python.Int(self.(*rePattern).flags) },
		"groups": func(_ *python.Interp, self python.Value) python.Value {
			return python.Int(len(self.(*rePattern).names) - 1)
		},
		"groupindex": func(in *python.Interp, self python.Value) python.Value {
			return self.(*rePattern).byName(in, func(group int) python.Value { return python.Int(group) })
		},
	})
}

var reFlags = []struct {
	short, long string
	bit         int
}{
	{"I", "IGNORECASE", reIgnoreCase}, {"M", "MULTILINE", reMultiline}, {"S", "DOTALL", reDotAll},
	{"U", "UNICODE", reUnicode}, {"X", "VERBOSE", reVerbose}, {"A", "ASCII", reASCII},
}

// Regex calls a function of the re module, such as "search" or "sub", whatever
// the code has done to that module. ok is false if the pattern is bad.
func Regex(in *python.Interp, function string, args ...python.Value) (result python.Value, ok bool) {
	const moduleSteps = 100
	in.Budget.Step(moduleSteps)
	bad := in.Catch(reError, func() { result = in.CallMethod(Load(in, "re"), function, args...) })
	return result, !bad
}

func patternRepr(in *python.Interp, c python.Call) python.Value {
	p, flags := c.Self.(*rePattern), ""
	for _, flag := range reFlags {
		if p.flags&flag.bit != 0 && flag.bit != reUnicode {
			flags += "|re." + flag.long
		}
	}
	return in.NewStr("re.compile(" + in.Repr(p.source) + strings.Replace(flags, "|", ", ", 1) + ")")
}

// textOrData returns the content of a str or bytes.
func textOrData(in *python.Interp, v python.Value) (text string, binary, ok bool) {
	switch v := in.Known(v).(type) {
	case *python.Str:
		return v.Text, false, true
	case *python.Bytes:
		in.Budget.Alloc(len(v.Data))
		return string(v.Data), true, true
	}
	return "", false, false
}

func strOrBytes(in *python.Interp, text string, binary bool) python.Value {
	if binary {
		return in.NewBytes([]byte(text))
	}
	return in.NewStr(text)
}

func compilePattern(in *python.Interp, source python.Value, flags int) *rePattern {
	if p, ok := source.(*rePattern); ok {
		return p
	}
	text, binary, ok := textOrData(in, source)
	if !ok {
		in.Raise(python.TypeError, "first argument must be string or compiled pattern")
	}
	cache, key := moduleCache(in, "re"), python.Const(littleEndian(flags, 2)+source.Type().Name+":"+text)
	if p, ok := cache.Get(in, key).(*rePattern); ok {
		return p
	}
	p := &rePattern{source: source, binary: binary, programs: map[string]regex.Program{}}
	if binary {
		p.translated, p.flags = translatePattern(in, in.Decode([]byte(text), "latin-1", ""), flags|reASCII)
		p.flags &^= reASCII
	} else if p.translated, p.flags = translatePattern(in, text, flags); p.flags&reASCII == 0 {
		p.flags |= reUnicode
	}
	p.names = compileProgram(in, p.translated).SubexpNames()
	cache.Set(in, key, p)
	return p
}

func (p *rePattern) byName(in *python.Interp, value func(group int) python.Value) python.Value {
	dict := in.NewDict()
	in.Budget.Step(len(p.names))
	for group, name := range p.names {
		if name != "" {
			dict.Set(in, python.Const(name), value(group))
		}
	}
	return dict
}

// A reSubject is a text being searched. Its offsets are in bytes.
type reSubject struct {
	*rePattern
	in    *python.Interp
	value python.Value
	text  string
	start int
}

func (p *rePattern) on(in *python.Interp, v python.Value) *reSubject {
	text, binary, ok := textOrData(in, v)
	switch {
	case !ok:
		in.Raise(python.TypeError, "expected string or bytes-like object, got '%s'", v.Type().Name)
	case binary && !p.binary:
		in.Raise(python.TypeError, "cannot use a string pattern on a bytes-like object")
	case p.binary && !binary:
		in.Raise(python.TypeError, "cannot use a bytes pattern on a string-like object")
	}
	return &reSubject{rePattern: p, in: in, value: v, text: text}
}

func (s *reSubject) byteOffset(characters int) (at int) {
	if characters >= len(s.text) {
		return len(s.text)
	}
	for s.in.Budget.Scan(bytewiseCost * max(0, characters)); characters > 0 && at < len(s.text); characters-- {
		_, size := firstCharacter(s.text[at:], s.binary)
		at += size
	}
	return at
}

func (s *reSubject) characterOffset(at int) python.Int {
	if s.binary || at < 0 {
		return python.Int(at)
	}
	s.in.Budget.Scan(bytewiseCost * at)
	count := 0
	for i := range at {
		if utf8.RuneStart(s.text[i]) {
			count++
		}
	}
	return python.Int(count)
}

// find matches before, the pattern and after, at an offset. It starts a
// character early, so that ^ and \b see what precedes.
func (s *reSubject) find(at int, before, after string) *reMatch {
	if at > 0 {
		for at--; at > 0 && !s.binary && !utf8.RuneStart(s.text[at]); {
			at--
		}
		before = `(?s:.)` + before
	}
	// Go's $ does not match before a last newline, so there it is made to match before any.
	lines := strings.HasSuffix(s.text, "\n")
	key := before + " " + after
	if lines {
		key += "\n"
	}
	program, compiled := s.programs[key]
	if !compiled {
		expression := s.translated
		if lines {
			expression = strings.ReplaceAll(expression, reEndMark, `(?m:$)`)
		}
		program = compileProgram(s.in, `\A`+before+"("+expression+")"+after)
		s.programs[key] = program
	}
	s.in.Budget.Step(4 * program.Steps)
	spans := program.FindReaderSubmatchIndex(&meteredReader{s.in, s.text[at:], s.binary, program.Steps})
	if spans == nil {
		return nil
	}
	s.in.Budget.Alloc(python.ObjectSize + 8*len(spans))
	for i := range spans {
		if spans[i] >= 0 {
			spans[i] += at
		}
	}
	return &reMatch{s, spans[2:]}
}

func (s *reSubject) first(before, after string) python.Value {
	if m := s.find(s.start, before, after); m != nil {
		return m
	}
	return python.None
}

// matches yields at most limit matches, or all if that is zero.
func (s *reSubject) matches(limit int) iter.Seq[*reMatch] {
	return func(yield func(*reMatch) bool) {
		for at, count := s.start, 0; at <= len(s.text) && (limit == 0 || count < limit); count++ {
			m := s.find(at, `(?s:.*?)`, "")
			if m == nil || !yield(m) {
				return
			}
			if at = m.spans[1]; at == m.spans[0] {
				_, size := firstCharacter(s.text[at:], s.binary)
				at += size
			}
		}
	}
}

func (s *reSubject) findAll([]python.Value) python.Value {
	var found []python.Value
	empty := strOrBytes(s.in, "", s.binary)
	for m := range s.matches(0) {
		if len(s.names) <= 2 {
			found = append(found, m.group(len(s.names)-1, empty))
		} else {
			found = append(found, s.in.NewTuple(m.groups(empty)...))
		}
	}
	return s.in.NewList(found...)
}

func (s *reSubject) findIter([]python.Value) python.Value {
	found := lists.MapSeq(s.matches(0), func(m *reMatch) python.Value { return m })
	return s.in.Iter(s.in.NewList(found...))
}

func (s *reSubject) split(args []python.Value) python.Value {
	var parts []python.Value
	at := 0
	for m := range s.matches(s.in.IntOr(args[1], 0)) {
		parts = append(append(parts, strOrBytes(s.in, s.text[at:m.spans[0]], s.binary)), m.groups(python.None)...)
		at = m.spans[1]
	}
	return s.in.NewList(append(parts, strOrBytes(s.in, s.text[at:], s.binary))...)
}

func (s *reSubject) substitute(args []python.Value) *python.Tuple {
	var out strings.Builder
	at, count := 0, 0
	for m := range s.matches(s.in.IntOr(args[2], 0)) {
		var replacement string
		if python.Callable(args[0]) {
			replacement, _, _ = textOrData(s.in, s.in.Call(args[0], m))
		} else {
			replacement = m.expand(args[0])
		}
		s.in.Budget.Alloc(6 * (m.spans[0] - at + len(replacement))) // the builder grows by a quarter at a time
		out.WriteString(s.text[at:m.spans[0]] + replacement)
		at, count = m.spans[1], count+1
	}
	return s.in.NewTuple(strOrBytes(s.in, out.String()+s.text[at:], s.binary), python.Int(count))
}

func reEscape(in *python.Interp, c python.Call) python.Value {
	text, binary, _ := textOrData(in, in.Bind(c, "pattern")[0])
	in.Budget.Step(len(text) / 4)
	var escaped []byte
	for _, b := range []byte(text) {
		if strings.IndexByte("()[]{}?*+-|^$\\.&~# \t\n\r\v\f", b) >= 0 {
			escaped = append(escaped, '\\')
		}
		escaped = append(escaped, b)
	}
	return strOrBytes(in, string(escaped), binary)
}
