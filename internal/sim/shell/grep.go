package shell

import (
	"bytes"
	"cmp"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"antlion/internal/lists"
	"antlion/internal/sim/effect"
)

const grepOptions = "i|ignore-case v|invert-match E|extended-regexp P|perl-regexp F|fixed-strings o|only-matching r|R|recursive " +
	"l|files-with-matches L|files-without-match n|line-number c|count q|quiet|silent w|word-regexp x|line-regexp h|no-filename " +
	"H|with-filename s|no-messages a|text I z|null-data e|regexp= m|max-count= A|after-context= B|before-context= C|context= " +
	"include= exclude= exclude-dir= color|colour line-buffered"

// A grepRun is one run of grep.
type grepRun struct {
	*process
	options
	re                        *matcher
	before, after, most       int
	labelled, found, anyGroup bool
}

func runGrep(p *process) {
	o, ok := p.getopt(grepOptions)
	patterns := o.values("e")
	if len(patterns) == 0 && len(o.operands) > 0 {
		patterns, o.operands = o.operands[:1], o.operands[1:]
	}
	if !ok || len(patterns) == 0 {
		p.failBare(2, "Usage: grep [OPTION]... PATTERNS [FILE]...\nTry 'grep --help' for more information.\n")
		return
	}
	g := &grepRun{process: p, options: p.distinct(o), most: math.MaxInt}
	if g.compile(patterns); g.re == nil {
		p.gap("with an unsupported pattern")
		p.failWith(2, "Invalid regular expression")
		return
	}
	g.before, _ = parseCount(cmp.Or(o.value("B"), o.value("C")))
	g.after, _ = parseCount(cmp.Or(o.value("A"), o.value("C")))
	if most, ok := parseCount(o.value("m")); ok {
		g.most = most
	}
	for _, name := range operandsOr(o.operands, map[bool]string{false: "-", true: "."}[o.has("r")]) {
		tree := g.has("r") && (p.sh.exploring() || p.leadsToFolder(name))
		if g.labelled = !g.has("h") && (tree || len(o.operands) > 1 || g.has("H")); tree {
			g.causeSearch(name, strings.Join(patterns, " "))
			g.searchTree(name)
		} else {
			data, err := p.readFile(name)
			g.search(name, data, err)
		}
	}
	if g.found && o.has("q") {
		p.status = 0
	} else if !g.found && p.status == 0 {
		p.status = 1
	}
}

func (g *grepRun) compile(patterns []string) {
	var choices []string
	for pattern := range strings.SplitSeq(strings.Join(patterns, "\n"), "\n") {
		switch g.Budget.Step(4 + len(pattern)); {
		case g.has("F") || g.name == "fgrep":
			choices = append(choices, fromPOSIX(regexp.QuoteMeta(pattern), true))
		default:
			choices = append(choices, fromPOSIX(pattern, g.has("E", "P") || g.name == "egrep"))
		}
	}
	source := strings.Join(choices, "|")
	if g.has("x") {
		source = "^(?:" + source + ")$"
	} else if g.has("w") {
		source = `\b(?:` + source + `)\b`
	}
	g.re = g.compileRegex(source, g.has("i"))
}

// nameFilter returns a test for the patterns given to an option.
func (g *grepRun) nameFilter(option string) func(name string) bool {
	tests := lists.Map(g.values(option), func(glob string) func(string) bool { return g.compileWildcard(glob, false) })
	return func(name string) bool {
		return slices.ContainsFunc(tests, func(test func(string) bool) bool { return test(path.Base(name)) })
	}
}

// searchTree reports as read only the files that match, so that the rest do not bury them.
func (g *grepRun) searchTree(name string) {
	root, _ := g.statPath(name, true)
	included, excluded, skipped := g.nameFilter("include"), g.nameFilter("exclude"), g.nameFilter("exclude-dir")
	g.walkTree(root, 0, treeWalk{
		denied: func(name string, err error) { g.search(name, nil, err) },
		enter: func(n inode, _ int) bool {
			if n.Mode.IsRegular() && !excluded(n.name) && (!g.has("include") || included(n.name)) {
				data, err := g.Host.ReadFile(g.lookup(n.name))
				if g.Budget.Scanned(len(data)); len(g.operands) == 0 {
					n.name = strings.TrimPrefix(n.name, "./")
				}
				if g.search(n.name, data, err) {
					g.causeAt(effect.ReadFile, n.name)
				}
			}
			return !skipped(n.name)
		},
	})
}

func (g *grepRun) search(name string, data []byte, err error) (found bool) {
	if err != nil {
		if g.status = 2; !g.has("s") {
			g.failWith(2, "%s: %v", name, err)
		}
		return false
	}
	if name == "-" {
		name = "(standard input)"
	}
	binary := !g.has("a", "z") && bytes.IndexByte(data, 0) >= 0
	if g.has("z") {
		g.Budget.Alloc(len(data))
		data = bytes.ReplaceAll(data, []byte{0}, []byte{'\n'})
	}
	lines, invert := g.splitLines(data), g.has("v")
	var hits []int
	for i := 0; i < len(lines) && len(hits) < g.most && (!binary || !g.has("I")); i++ {
		if g.re.matches(lines[i]) != invert {
			hits = append(hits, i)
		}
	}
	found = len(hits) > 0
	switch g.found = g.found || found; {
	case g.has("q"):
	case g.has("l", "L"):
		if found == g.has("l") {
			g.println(name)
		}
	case g.has("c") && g.labelled:
		g.printf("%s:%d\n", name, len(hits))
	case g.has("c"):
		g.printf("%d\n", len(hits))
	case binary && found && !g.Host.BusyBox:
		g.stderr.WriteString("grep: " + name + ": binary file matches\n")
	default:
		g.printHits(name, lines, hits)
	}
	return found
}

func (g *grepRun) printHits(name string, lines []string, hits []int) {
	next, only := 0, g.has("o")
	for k, hit := range hits {
		if only {
			g.re.each(lines[hit], func(bounds []int) {
				if bounds[1] > bounds[0] {
					g.printLine(name, hit, ":", lines[hit][bounds[0]:bounds[1]])
				}
			})
			continue
		}
		start, end := max(hit-g.before, next), min(hit+g.after+1, len(lines))
		if k+1 < len(hits) {
			end = min(end, hits[k+1])
		}
		if g.before+g.after > 0 && g.anyGroup && (k == 0 || start > next) {
			g.println("--")
		}
		for i := start; i < end; i++ {
			mark := "-"
			if i == hit {
				mark = ":"
			}
			g.printLine(name, i, mark, lines[i])
		}
		next, g.anyGroup = end, true
	}
}

func (g *grepRun) printLine(name string, index int, mark, text string) {
	if g.labelled {
		g.print(name, mark)
	}
	if g.has("n") {
		g.print(strconv.Itoa(index+1), mark)
	}
	if g.has("z") {
		g.print(text, "\x00")
	} else {
		g.println(text)
	}
}
