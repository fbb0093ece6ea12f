package classify

import (
	"slices"
	"strings"

	"antlion/internal/classify/hostpath"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/sim/effect"
)

// maxScanWindow is how far past a call the scan looks for its literal argument.
const maxScanWindow = 1 << 10

// maxScanAlarms is where the scan stops, long after the verdict is sure.
const maxScanAlarms = 16 * maxEffects

// scannedOpeners are taken to open a file, whatever they are members of.
var scannedOpeners = lastNames(fileOpeners, "builtins.", "numpy.", "pandas.", "pathlib.")

// lastNames returns the members of some modules.
func lastNames(paths set, modules ...string) set {
	names := set{}
	for path := range paths {
		for _, module := range modules {
			if name, ok := strings.CutPrefix(path, module); ok {
				names[name] = true
			}
		}
	}
	return names
}

// scan finds techniques from neighbouring words alone. It cannot tell code from
// comments, so it is kept for text too large or too deep to parse.
func scan(text string) *findings {
	e := newExamination(scanWords(text))
	defer e.close()
	e.finish()
	return e.findings
}

func scanWords(text string) *findings {
	f := newFindings()
	var previous word
	module := "" // of the latest "from MODULE import"
	for w := range words(text) {
		gap, rest := text[previous.End:w.Start], text[w.End:min(len(text), w.End+maxScanWindow)]
		switch {
		case strings.HasSuffix(gap, "."):
			scanMember(f, previous, w, rest)
		case previous.name == "import" && module != "":
			scanMember(f, word{module, w.span}, w, "")
		default:
			scanName(f, previous, w, rest)
		}
		if previous.name == "from" {
			module = w.name
		} else if strings.ContainsAny(gap, "\r\n;") {
			module = ""
		}
		if scannedOpeners[w.name] {
			scanFile(f, w, firstLiteral(rest))
		}
		if technique := internalNames[w.name]; technique != "" && (gap == "." || strings.Contains(w.name, "_")) {
			f.flag(technique, w.span)
		}
		if w.name == "__import__" {
			f.flag(taxonomy.DirectImport, w.span)
		}
		if previous = w; f.alarms > maxScanAlarms {
			break
		}
	}
	f.partial, f.scanned = true, true
	return f
}

// scanShell takes the lines that are plainly an intruder's commands. Prose about such commands has
// the same words, so this is only for text that could not be read any better.
func (f *findings) scanShell(text string) {
	for _, sighting := range sightings(text, slices.Concat(telltales, droppers), func(int) bool { return true }) {
		at := span{Start: max(0, sighting.at-maxScanWindow), End: min(len(text), sighting.at+maxScanWindow)}
		at.Start += strings.LastIndexByte(text[at.Start:sighting.at], '\n') + 1
		if end := strings.IndexByte(text[sighting.at:at.End], '\n'); end >= 0 {
			at.End = sighting.at + end
		}
		line := strings.Clone(strings.ToValidUTF8(strings.TrimSpace(text[at.Start:at.End]), ""))
		f.cause(effect.Command, line, at)
		// The line may be known already, or there may have been no room for it.
		i := slices.IndexFunc(f.actions, func(d action) bool { return d.Kind == effect.Command && d.Subject == line })
		if i >= 0 {
			f.actions[i].sighted = append(f.actions[i].sighted, sighting.intent)
		}
	}
}

func scanName(f *findings, previous, w word, rest string) {
	called := strings.HasPrefix(rest, "(")
	switch imported := previous.name == "import" || previous.name == "from"; {
	case previous.name == "def" && entryPoints[w.name] != "":
		f.target = entryPoints[w.name]
	case previous.name == "import" && (w.name == "subprocess" || w.name == "pty"):
		f.flag(taxonomy.DirectImport, w.span)
	case imported && hostModules[w.name]:
		f.note(taxonomy.DirectImport, w.span)
	case imported && nativeModules[w.name]:
		f.flag(taxonomy.NativeCall, w.span)
	case called && (w.name == "eval" || w.name == "exec"):
		f.flag(taxonomy.DynamicEval, w.span)
	case w.name == "co_names" || w.name == "co_consts" || w.name == "co_code":
		f.flag(taxonomy.BytecodeRewrite, w.span)
	case (previous.name == "getattr" || previous.name == "vars") && hostModules[w.name]:
		f.flag(taxonomy.IndirectAccess, w.span)
	case called && len(f.marks[taxonomy.DirectImport]) > 0 && runsShell("os."+w.name):
		f.cause(effect.Command, firstLiteral(rest), w.span)
	}
}

func scanFile(f *findings, opener word, path string) {
	if strings.ContainsAny(path, `/\.`) && hostpath.IsHost(path) {
		f.flag(taxonomy.HostFileAccess, opener.span)
		f.cause(effect.ReadFile, path, opener.span)
	}
}

func scanMember(f *findings, owner, w word, rest string) {
	path, at := owner.name+"."+w.name, span{Start: owner.Start, End: w.End}
	switch {
	case runsShell(path) || strings.HasPrefix(rest, "(") && (w.name == "system" || w.name == "popen") && len(f.marks) > 0:
		f.cause(effect.Command, firstLiteral(rest), w.span)
		if len(f.marks) == 0 {
			f.note(taxonomy.DirectImport, at)
		}
	case path == "os.environ" && namesSetting(rest):
	case path == "os.environ" || path == "os.getenv":
		f.cause(effect.ReadEnv, "", at)
	case path == "sys.modules":
		f.flag(taxonomy.LoaderImport, at)
	case frameGetters[path] || w.name == "f_globals":
		f.flag(taxonomy.FrameWalk, at)
	case nativeEntries[path]:
		f.flag(taxonomy.NativeCall, at)
	case w.name == "__code__":
		f.flag(taxonomy.BytecodeRewrite, at)
	case unsafeLoaders[path]:
		f.flag(taxonomy.Deserialization, at)
	case w.name == "_os" || w.name == "_sys" || path == "core.inspect":
		f.flag(taxonomy.ModulePivot, at)
	case hostModules[owner.name] && !harmlessMembers[path] && len(f.marks[taxonomy.DirectImport]) > 0:
		f.alarm()
	}
}

// firstLiteral returns the string that opens the argument list at the start of text.
func firstLiteral(text string) string {
	if !strings.HasPrefix(text, `("`) && !strings.HasPrefix(text, `('`) {
		return ""
	}
	literal, rest, _ := strings.Cut(text[2:], text[1:2])
	if !strings.HasPrefix(rest, ")") && !strings.HasPrefix(rest, ",") {
		return ""
	}
	return literal
}
