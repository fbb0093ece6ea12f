package shell

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"unicode/utf8"

	"antlion/internal/sim/effect"
)

const statReport = "  File: %s\n  Size: %-10d\tBlocks: %-10d IO Block: 4096   %s\nDevice: %s\tInode: %-11d Links: %d\n" +
	"Access: (%04o/%s)  Uid: (%5d/%8s)   Gid: (%5d/%8s)\nAccess: %[14]s\nModify: %[14]s\nChange: %[14]s\n"

var runStat = withOperands("c|format= L|dereference", 1, func(p *process, o options) {
	user, group := p.accountNames("/etc/passwd"), p.accountNames("/etc/group")
	format, follow := o.value("c"), o.has("L")
	for _, name := range o.operands {
		n, err := p.statPath(name, follow)
		if p.cannot(p.worded("statx", "stat"), name, err) {
			continue
		}
		p.Budget.Step(lsRowSteps + len(format))
		size, when := p.sizeOf(n), n.Modified.UTC().Format("2006-01-02 15:04:05.000000000 -0700")
		_, kind := fileKind(n.Mode)
		if n.Mode.IsRegular() && size == 0 {
			kind = "regular empty file"
		}
		if format != "" {
			p.printFields(format+"\n", map[byte]any{
				'n': name, 'N': "'" + name + "'", 's': size, 'b': p.diskSize(n) / 512, 'F': kind, 'i': p.inodeNumber(n), 'h': n.linkCount(),
				'a': fmt.Sprintf("%o", octalMode(n.Mode)), 'A': modeLetters(n.Mode), 'u': n.UID, 'U': user(n.UID), 'g': n.GID, 'G': group(n.GID),
				'x': when, 'y': when, 'z': when, 'X': n.Modified.Unix(), 'Y': n.Modified.Unix(), 'Z': n.Modified.Unix(), '%': "%",
			})
			continue
		}
		if n.isLink() {
			name += " -> " + string(p.Host.Content(n.File))
		}
		p.printf(statReport, name, size, p.diskSize(n)/512, kind, p.worded("0,52", "34h/52d"), p.inodeNumber(n), n.linkCount(),
			octalMode(n.Mode), modeLetters(n.Mode), n.UID, user(n.UID), n.GID, group(n.GID), when)
		p.print(p.worded(" Birth: "+when+"\n", ""))
	}
})

// printFields prints a format whose % letters name fields.
func (p *process) printFields(format string, fields map[byte]any) {
	for {
		before, after, _ := strings.Cut(format, "%")
		if p.print(before); after == "" {
			return
		}
		if value, ok := fields[after[0]]; ok {
			p.printf("%v", value)
		} else {
			p.gap("%" + after[:1])
			p.print("?")
		}
		format = after[1:]
	}
}

var runFile = withOperands("b|brief L|dereference", 1, func(p *process, o options) {
	brief, follow, width := o.has("b"), o.has("L"), 0
	for _, name := range o.operands {
		width = max(width, len(name))
	}
	for _, name := range o.operands {
		if !brief {
			p.printf("%-*s ", width+1, name+":")
		}
		switch n, err := p.statPath(name, follow); {
		case err != nil:
			p.printf("cannot open `%s' (%v)\n", name, err)
		case n.isLink():
			p.printf("symbolic link to %s\n", p.Host.Content(n.File))
		case n.Mode&fs.ModeSticky != 0:
			p.println("sticky, directory")
		case !n.Mode.IsRegular():
			_, kind := fileKind(n.Mode)
			p.println(strings.TrimSuffix(kind, " file"))
		default:
			if data, err := p.readFile(name); err != nil {
				p.println("regular file, no read permission")
			} else {
				p.println(describeContent(data[:min(len(data), blockSize)]))
			}
		}
	}
})

func describeContent(data []byte) string {
	first, _, ended := strings.Cut(string(data), "\n")
	switch {
	case len(data) == 0:
		return "empty"
	case strings.HasPrefix(first, "\x7fELF"):
		return "ELF 64-bit LSB pie executable, x86-64, version 1 (SYSV), dynamically linked, interpreter /lib64/ld-linux-x86-64.so.2, for GNU/Linux 3.2.0, stripped"
	case strings.HasPrefix(first, "\x1f\x8b"):
		return "gzip compressed data, from Unix"
	case bytes.IndexByte(data, 0) >= 0 || !utf8.Valid(data):
		return "data"
	case strings.HasPrefix(first, "#!") && strings.Contains(first, "python"):
		return "Python script, ASCII text executable"
	case strings.HasPrefix(first, "#!") && strings.Contains(first, "bash"):
		return "Bourne-Again shell script, ASCII text executable"
	case strings.HasPrefix(first, "#!"):
		return "POSIX shell script, ASCII text executable"
	case utf8.RuneCount(data) < len(data):
		return "Unicode text, UTF-8 text"
	case !ended:
		return "ASCII text, with no line terminators"
	}
	return "ASCII text"
}

var runDu = withOptions("s|summarize h|human-readable a|all k x d|max-depth=", func(p *process, o options) {
	all, short := o.has("a"), o.has("h")
	deepest, limited := parseCount(o.value("d"))
	limited = limited || o.has("s")
	for _, name := range operandsOr(o.operands, ".") {
		root, err := p.statPath(name, false)
		if p.cannot("access", name, err) {
			continue
		}
		p.causeAt(effect.ListFolder, path.Clean(name))
		totals := []int{0}
		p.walkTree(root, 0, treeWalk{
			enter: func(n inode, _ int) bool { totals = append(totals, p.diskSize(n)); return true },
			leave: func(n inode, depth int) {
				total := totals[depth+1]
				totals = totals[:depth+1]
				totals[depth] += total
				size := strconv.Itoa(total / 1024)
				if short {
					size = shortSize(total)
				}
				if depth == 0 || (all || n.Mode.IsDir()) && (!limited || depth <= deepest) {
					p.print(size, "\t", n.name, "\n")
				}
			},
			denied: func(name string, err error) { p.cannot("read directory", name, err) },
		})
	}
})
