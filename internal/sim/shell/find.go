package shell

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"antlion/internal/sim/host"
)

type findTest func(inode) bool

// A finder parses find's expression into tests, and holds what they set.
type finder struct {
	*process
	rest                 []string
	minDepth, maxDepth   int
	acts, pruned, ending bool
	// names are the patterns that it looks for.
	names []string
	// last is what to do after the walk.
	last []func()
}

func runFind(p *process) {
	f := &finder{process: p, rest: p.args, maxDepth: math.MaxInt}
	_ = f.accept("-L", "-H", "-P")
	var roots []string
	for len(f.rest) > 0 && !strings.HasPrefix(f.rest[0], "-") && f.rest[0] != "!" && f.rest[0] != "(" {
		roots = append(roots, f.take(""))
	}
	test := f.either()
	if len(f.rest) > 0 && p.status == 0 {
		p.fail("you have too many ')'")
	}
	if p.status != 0 {
		return
	}
	denied := func(name string, err error) { p.fail("%s: %v", p.worded("'"+name+"'", name), err) }
	for _, name := range operandsOr(roots, ".") {
		root, err := p.statPath(name, false)
		if err != nil {
			denied(name, err)
			continue
		}
		p.causeSearch(name, strings.Join(f.names, " "))
		p.walkTree(root, 0, treeWalk{denied: denied, enter: func(n inode, depth int) bool {
			if f.pruned = false; !f.ending && depth >= f.minDepth && test(n) && !f.acts {
				p.println(n.name)
			}
			return depth < f.maxDepth && !f.pruned && !f.ending
		}})
	}
	for _, finish := range f.last {
		finish()
	}
}

func (f *finder) accept(words ...string) bool {
	found := len(f.rest) > 0 && slices.Contains(words, f.rest[0])
	if found {
		f.rest = f.rest[1:]
	}
	return found
}

// take returns the next word, which the one named by after needs.
func (f *finder) take(after string) string {
	if f.Budget.Step(4); len(f.rest) == 0 {
		f.fail("missing argument to `%s'", after)
		return ""
	}
	word := f.rest[0]
	f.rest = f.rest[1:]
	return word
}

func (f *finder) either() findTest {
	tests := []findTest{f.all()}
	for f.accept("-o", "-or") {
		tests = append(tests, f.all())
	}
	return func(n inode) bool { return slices.ContainsFunc(tests, func(t findTest) bool { return t(n) }) }
}

func (f *finder) all() findTest {
	var tests []findTest
	for f.status == 0 && len(f.rest) > 0 && !slices.Contains([]string{"-o", "-or", ")"}, f.rest[0]) {
		if !f.accept("-a", "-and") {
			tests = append(tests, f.primary())
		}
	}
	return func(n inode) bool {
		f.Budget.Step(1 + len(tests))
		return !slices.ContainsFunc(tests, func(t findTest) bool { return !t(n) })
	}
}

func (f *finder) primary() findTest {
	defer f.Budget.Leave(f.Budget.Enter())
	switch word := f.take("!"); word {
	case "!", "-not":
		test := f.primary()
		return func(n inode) bool { f.Budget.Step(1); return !test(n) }
	case "(":
		test := f.either()
		if !f.accept(")") {
			f.fail("invalid expression; I was expecting to find a ')' somewhere but did not see one.")
		}
		return test
	case "-name", "-iname":
		f.names = append(f.names, f.take(word))
		match := f.compileWildcard(f.names[len(f.names)-1], word == "-iname")
		return func(n inode) bool { return match(path.Base(n.name)) }
	case "-path", "-ipath", "-wholename":
		match := f.compileWildcard(f.take(word), word == "-ipath")
		return func(n inode) bool { return match(n.name) }
	case "-type":
		letters := strings.ReplaceAll(f.take(word), "f", "-")
		return func(n inode) bool {
			f.Budget.Scan(len(letters))
			letter, _ := fileKind(n.Mode)
			return strings.IndexByte(letters, letter) >= 0
		}
	case "-user", "-uid":
		want, name := f.take(word), f.accountNames("/etc/passwd")
		return func(n inode) bool { return want == name(n.UID) || want == strconv.Itoa(n.UID) }
	case "-group", "-gid":
		want, name := f.take(word), f.accountNames("/etc/group")
		return func(n inode) bool { return want == name(n.GID) || want == strconv.Itoa(n.GID) }
	case "-readable", "-writable", "-executable":
		want := map[byte]host.Permission{'r': host.Read, 'w': host.Write, 'e': host.Execute}[word[1]]
		return func(n inode) bool { return f.Host.Access(f.lookup(n.name), want) == nil }
	case "-perm":
		return permissionTest(f.take(word))
	case "-size", "-mtime", "-mmin":
		return f.amountTest(word, f.take(word))
	case "-empty":
		return func(n inode) bool {
			names, err := f.folderNames(n.name)
			return err == nil && len(names) == 0 || n.Mode.IsRegular() && f.sizeOf(n) == 0
		}
	default:
		return f.action(word)
	}
}

func permissionTest(text string) findTest {
	want, _ := changedMode(strings.TrimLeft(text, "-/"), 0, false)
	return func(n inode) bool {
		switch bits := octalMode(n.Mode); {
		case strings.HasPrefix(text, "-"):
			return bits&want == want
		case strings.HasPrefix(text, "/"):
			return bits&want != 0
		default:
			return bits == want
		}
	}
}

func (f *finder) amountTest(word, text string) findTest {
	number := strings.Trim(text, "+-cbkMG")
	want, ok := parseCount(number)
	if !ok {
		f.fail("invalid argument `%s' to `%s'", text, word)
		return nil
	}
	unit := max(1, countUnits[cmp.Or(strings.TrimLeft(text, "+-0123456789"), "b")])
	order := map[byte]int{'+': 1, '-': -1}[text[0]]
	return func(n inode) bool {
		amount := int(f.Host.Now.Read().Sub(n.Modified) / time.Minute)
		switch word {
		case "-size":
			amount = (f.sizeOf(n) + unit - 1) / unit
		case "-mtime":
			amount /= 24 * 60
		}
		return cmp.Compare(amount, want) == order
	}
}

// action parses the words that are always true.
func (f *finder) action(word string) findTest {
	act := func(inode) {}
	switch word {
	case "-maxdepth":
		f.maxDepth, _ = parseCount(f.take(word))
	case "-mindepth":
		f.minDepth, _ = parseCount(f.take(word))
	case "-xdev", "-mount", "-true":
	case "-prune":
		act = func(inode) { f.pruned = true }
	case "-quit":
		f.acts, act = true, func(inode) { f.ending = true }
	case "-print":
		f.acts, act = true, func(n inode) { f.println(n.name) }
	case "-print0":
		f.acts, act = true, func(n inode) { f.print(n.name, "\x00") }
	case "-ls":
		f.acts, act = true, func(n inode) { f.run("ls", "-ldi", n.name) }
	case "-delete":
		f.acts, act = true, func(n inode) {
			f.last = slices.Insert(f.last, 0, func() { f.cannot("delete", n.name, f.unlinkNode(n)) })
		}
	case "-exec":
		f.acts = true
		return f.execTest()
	default:
		if !strings.HasPrefix(word, "-") {
			f.fail("paths must precede expression: `%s'", word)
			break
		}
		if f.gap(word); len(f.rest) > 0 && !strings.ContainsAny(f.rest[0][:min(1, len(f.rest[0]))], "-!()") {
			f.take(word)
		}
	}
	return func(n inode) bool { act(n); return true }
}

func (f *finder) execTest() findTest {
	end := slices.IndexFunc(f.rest, func(word string) bool { return word == ";" || word == "+" })
	if end < 1 || f.rest[end] == "+" && end < 2 {
		f.fail("missing argument to `-exec'")
		return nil
	}
	argv, together := f.rest[:end], f.rest[end] == "+"
	if f.rest = f.rest[end+1:]; together {
		var names []string
		f.last = append(f.last, func() {
			if len(names) > 0 && f.run(slices.Concat(argv[:end-1], names)...) != 0 {
				f.status = 1
			}
		})
		return func(n inode) bool { f.Budget.Alloc(lineSize + len(n.name)); names = append(names, n.name); return true }
	}
	return func(n inode) bool {
		filled := make([]string, len(argv))
		for i, word := range argv {
			f.Budget.Alloc(lineSize + len(word) + strings.Count(word, "{}")*len(n.name))
			filled[i] = strings.ReplaceAll(word, "{}", n.name)
		}
		return f.run(filled...) == 0
	}
}
