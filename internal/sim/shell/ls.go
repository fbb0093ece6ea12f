package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"antlion/internal/sim/effect"
)

const lsRowSteps = 40

// A listing is one run of ls.
type listing struct {
	*process
	options
	user, group   func(int) string
	long, started bool
}

// An lsRow is a file and what to call it.
type lsRow struct {
	inode
	label string
}

func runLs(p *process) {
	o, ok := p.getopt("l a|all A|almost-all h|human-readable d|directory 1 R|recursive t S r|reverse F|classify p n L i|inode color")
	if !ok {
		return
	}
	l := &listing{process: p, options: p.distinct(o), long: o.has("l", "n"), user: strconv.Itoa, group: strconv.Itoa}
	if l.long && !o.has("n") {
		l.user, l.group = p.accountNames("/etc/passwd"), p.accountNames("/etc/group")
	}
	var files, folders []lsRow
	for _, name := range operandsOr(o.operands, ".") {
		n, err := p.statPath(name, l.has("L") || !l.long && !l.has("d", "F") && p.leadsToFolder(name))
		switch {
		case err != nil && p.Host.BusyBox:
			p.fail("%s: %v", name, err)
		case err != nil:
			p.failWith(2, "cannot access '%s': %v", name, err)
		case n.Mode.IsDir() && !l.has("d"):
			folders = append(folders, lsRow{n, name})
		default:
			p.causeAt(effect.ListFolder, name)
			files = append(files, lsRow{n, name})
		}
	}
	l.printRows(l.sorted(files))
	l.started = len(files) > 0
	for _, folder := range l.sorted(folders) {
		p.causeAt(effect.ListFolder, folder.name)
		l.printFolder(folder.name, len(o.operands) > 1 || l.has("R"))
	}
}

// distinct drops repeated flags and pays for the rest, for a tool that consults them on every line.
func (p *process) distinct(o options) options {
	var given []option
	for _, g := range o.given {
		if p.Budget.Step(len(given) * len(given)); !slices.Contains(given, g) {
			given = append(given, g)
		}
	}
	return options{given, o.operands}
}

func (l *listing) sorted(rows []lsRow) []lsRow {
	byTime, bySize := l.has("t"), l.has("S")
	slices.SortFunc(rows, func(a, b lsRow) int {
		l.Budget.Step(1)
		order := 0
		if bySize {
			order = l.sizeOf(b.inode) - l.sizeOf(a.inode)
		} else if byTime {
			order = b.Modified.Compare(a.Modified)
		}
		return cmp.Or(order, strings.Compare(a.label, b.label))
	})
	if l.has("r") {
		slices.Reverse(rows)
	}
	return rows
}

func (l *listing) printFolder(folder string, titled bool) {
	defer l.Budget.Leave(l.Budget.Enter())
	names, err := l.folderNames(folder)
	if l.cannot(l.worded("open directory", "open"), folder, err) {
		if !l.Host.BusyBox {
			l.status = 2
		}
		return
	}
	if l.started {
		l.print("\n")
	}
	if l.started = true; titled {
		l.print(folder, ":\n")
	}
	if l.has("a") {
		names = append(names, ".", "..")
	}
	var rows []lsRow
	total := 0
	for _, name := range names {
		if n, err := l.statPath(childPath(folder, name), false); err == nil && (name[0] != '.' || l.has("a", "A")) {
			rows, total = append(rows, lsRow{n, name}), total+l.diskSize(n)
		}
	}
	if l.long && l.has("h") {
		l.print("total ", shortSize(total), "\n")
	} else if l.long {
		l.printf("total %d\n", total/1024)
	}
	l.printRows(l.sorted(rows))
	for _, row := range rows {
		if l.has("R") && row.Mode.IsDir() && row.label != "." && row.label != ".." {
			l.printFolder(row.name, true)
		}
	}
}

func (l *listing) printRows(rows []lsRow) {
	var userWidth, groupWidth, sizeWidth int
	linkWidth := 1
	if l.Host.BusyBox {
		linkWidth, userWidth, groupWidth, sizeWidth = 4, 8, 8, 9
	}
	for _, row := range rows {
		if l.long {
			l.Budget.Step(lsRowSteps)
			userWidth, groupWidth = max(userWidth, len(l.user(row.UID))), max(groupWidth, len(l.group(row.GID)))
			sizeWidth = max(sizeWidth, len(l.size(row)))
		}
	}
	for _, row := range rows {
		if l.has("i") {
			l.printf("%d ", l.inodeNumber(row.inode))
		}
		if l.long {
			layout := "Jan _2 15:04"
			if row.Modified.Before(l.Host.Now.Read().AddDate(0, -6, 0)) {
				layout = "Jan _2  2006"
			}
			l.printf("%s %*d %-*s %-*s %*s %s ", modeLetters(row.Mode), linkWidth, row.linkCount(), userWidth, l.user(row.UID),
				groupWidth, l.group(row.GID), sizeWidth, l.size(row), row.Modified.UTC().Format(layout))
		}
		l.print(row.label, l.suffix(row), "\n")
	}
}

// deviceNumbers are the major and minor numbers that ls shows in place of a size.
var deviceNumbers = map[string]string{
	"/dev/null": "1, 3", "/dev/zero": "1, 5", "/dev/full": "1, 7", "/dev/random": "1, 8", "/dev/urandom": "1, 9", "/dev/tty": "5, 0",
}

func (l *listing) size(row lsRow) string {
	if numbers, ok := deviceNumbers[l.Host.Abs(row.name)]; ok {
		return numbers
	}
	if l.has("h") {
		return shortSize(l.sizeOf(row.inode))
	}
	return strconv.Itoa(l.sizeOf(row.inode))
}

func (l *listing) suffix(row lsRow) string {
	switch {
	case row.isLink() && l.long:
		return " -> " + string(l.Host.Content(row.File))
	case row.Mode.IsDir() && l.has("F", "p"):
		return "/"
	case row.isLink() && l.has("F"):
		return "@"
	case row.Mode&0o111 != 0 && l.has("F"):
		return "*"
	}
	return ""
}
