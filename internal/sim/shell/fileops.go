package shell

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"strings"

	"antlion/internal/sim/effect"
	"antlion/internal/sim/host"
	"antlion/internal/sim/varying"
)

var runMkdir = withOperands("p|parents m|mode=", 1, func(p *process, o options) {
	create := func(name string) error { return p.Host.Mkdir(name, fs.ModePerm) }
	if o.has("p") {
		create = p.makeParents
	}
	mode, given := changedMode(o.value("m"), 0o777, true)
	for _, name := range o.operands {
		if p.causeAt(effect.WriteFile, name); !p.cannot("create directory", name, create(name)) && given {
			p.cannot("set permissions of", name, p.Host.Chmod(name, fs.FileMode(mode)))
		}
	}
})

var runRmdir = withOperands("", 1, func(p *process, o options) {
	for _, name := range o.operands {
		p.Budget.Step(listSteps)
		p.causeAt(effect.DeleteFile, name)
		if err := p.Host.Rmdir(name); err != nil {
			p.fail("%s'%s': %v", p.worded("failed to remove ", ""), name, err)
		}
	}
})

// unlinkNode removes a file or an empty folder, and reports it.
func (p *process) unlinkNode(n inode) error {
	p.causeAt(effect.DeleteFile, n.name)
	return p.unlinkQuietly(n)
}

func (p *process) unlinkQuietly(n inode) error {
	if n.Mode.IsDir() {
		p.Budget.Step(listSteps)
		return p.Host.Rmdir(p.lookup(n.name))
	}
	return p.Host.Remove(p.lookup(n.name))
}

func (p *process) removeTree(root inode) {
	p.walkTree(root, 0, treeWalk{
		enter: func(inode, int) bool { return true },
		leave: func(n inode, _ int) {
			if err := p.unlinkQuietly(n); !errors.Is(err, host.ErrNotEmpty) {
				p.cannot("remove", n.name, err)
			}
		},
	})
}

func runRm(p *process) {
	o, ok := p.getopt("r|R|recursive f|force no-preserve-root")
	force, recursive, guarded := o.has("f"), o.has("r"), !o.has("no-preserve-root") && !p.Host.BusyBox
	if !ok {
		return
	}
	if len(o.operands) == 0 && !force {
		p.misused(1, "missing operand")
	}
	for _, name := range o.operands {
		// Loaders clear away their own files before they fetch them, which harms nothing.
		if _, err := p.Host.Lstat(p.lookup(name)); err == nil || path.IsAbs(name) || name == "*" {
			p.causeAt(effect.DeleteFile, name)
		}
		switch n, err := p.statPath(name, false); {
		case force && errors.Is(err, host.ErrNotExist), p.cannot("remove", name, err):
		case n.Mode.IsDir() && !recursive && p.Host.BusyBox:
			p.fail("'%s' is a directory", name)
		case n.Mode.IsDir() && !recursive:
			p.cannot("remove", name, host.ErrIsDir)
		case path.Base(name) == "." || path.Base(name) == "..":
			p.fail("refusing to remove '.' or '..' directory: skipping '%s'", name)
		case p.Host.Abs(name) == "/" && guarded:
			p.fail("it is dangerous to operate recursively on '/'")
			p.fail("use --no-preserve-root to override this failsafe")
		default:
			p.removeTree(n)
		}
	}
}

// eachTarget pairs each operand but the last with where it goes.
func (p *process) eachTarget(operands []string, use func(from, to string)) {
	sources, target := operands[:len(operands)-1], operands[len(operands)-1]
	into := p.leadsToFolder(target)
	if len(sources) > 1 && !into {
		p.fail("target '%s' is not a directory", target)
		return
	}
	for _, from := range sources {
		if into {
			use(from, childPath(p.lookup(target), path.Base(from)))
		} else {
			use(from, target)
		}
	}
}

var runCopy = withOperands("r|R|recursive|a|archive f|force p|preserve n|no-clobber", 2, func(p *process, o options) {
	moving, keep := p.name == "mv", o.has("n")
	recursive := moving || o.has("r")
	p.eachTarget(o.operands, func(from, to string) {
		n, err := p.statPath(from, !recursive)
		_, absent := p.statPath(to, false)
		switch {
		case p.cannot("stat", from, err), keep && absent == nil:
		case p.Host.Abs(from) == p.Host.Abs(to):
			p.fail("'%s' and '%s' are the same file", from, to)
		case n.Mode.IsDir() && !recursive:
			p.fail("%somitting directory '%s'", p.worded("-r not specified; ", ""), from)
		case n.Mode.IsDir() && strings.HasPrefix(p.Host.Abs(to), childPath(p.Host.Abs(from), "")):
			p.fail("cannot copy a directory, '%s', into itself, '%s'", from, to)
		case moving && !n.Mode.IsDir():
			p.causeMove(from)
			p.causeAt(effect.WriteFile, to)
			p.cannot("move", from+"' to '"+to, p.Host.Rename(from, to))
		default:
			p.walkTree(n, 0, treeWalk{enter: func(n inode, _ int) bool {
				return p.copyNode(n, path.Join(to, strings.TrimPrefix(n.name, from)))
			}})
			if moving && p.status == 0 {
				p.causeMove(from)
				p.removeTree(n)
			}
		}
	})
})

func (p *process) causeMove(from string) {
	p.Cause(effect.Effect{Kind: effect.DeleteFile, Subject: p.Host.Abs(p.lookup(from)), Detail: effect.Moved})
}

func (p *process) copyNode(n inode, to string) bool {
	switch {
	case n.Mode.IsDir():
		return p.leadsToFolder(to) || !p.cannot("create directory", to, p.Host.Mkdir(to, n.Mode))
	case n.isLink():
		return !p.cannot("create symbolic link", to, p.Host.Symlink(string(p.Host.Content(n.File)), p.lookup(to)))
	}
	data, err := p.readFile(n.name)
	_, absent := p.statPath(to, true)
	if p.cannot("open", n.name, err) || p.cannot(p.worded("create regular file", "create"), to, p.writeFile(to, data)) {
		return false
	}
	return absent == nil || p.Host.Chmod(to, n.Mode&^0o022) == nil
}

// runLn makes a hard link as a copy.
var runLn = withOperands("s|symbolic f|force n", 1, func(p *process, o options) {
	if len(o.operands) == 1 {
		o.operands = append(o.operands, ".")
	}
	force, symbolic := o.has("f"), o.has("s")
	p.eachTarget(o.operands, func(from, to string) {
		if force {
			_ = p.Host.Remove(p.lookup(to)) // if it stays, making the link fails
		}
		_, absent := p.statPath(to, false)
		switch n, err := p.statPath(from, false); {
		case symbolic:
			p.causeAt(effect.WriteFile, to)
			if err := p.Host.Symlink(from, to); err != nil {
				p.fail("%s: %v", p.worded("failed to create symbolic link '"+to+"'", to), err)
			}
		case err != nil:
			p.fail("failed to access '%s': %v", from, err)
		case n.Mode.IsDir():
			p.fail("%s: hard link not allowed for directory", from)
		case absent == nil:
			p.fail("failed to create hard link '%s': %v", to, host.ErrExist)
		default:
			p.copyNode(n, to)
		}
	})
})

var runTouch = withOperands("a m c|no-create r|reference= d|date= t=", 1, func(p *process, o options) {
	if reference, err := p.statPath(o.value("r"), true); err == nil {
		p.Host.Now = varying.At(nil, reference.Modified)
	}
	create := !o.has("c")
	for _, name := range o.operands {
		if n, err := p.statPath(name, true); n.Mode.IsDir() || err != nil && !create {
			continue
		}
		if err := p.appendFile(name, nil); err != nil {
			p.fail("%s: %v", p.worded("cannot touch '"+name+"'", name), err)
		}
	}
})

var runMktemp = withOptions("d|directory u|dry-run q|quiet t p|tmpdir=", func(p *process, o options) {
	template := p.lookup(operandsOr(o.operands, p.worded("tmp.XXXXXXXXXX", "tmp.XXXXXX"))[0])
	end := strings.LastIndex(template, "XXX") + 3
	if end < 3 {
		p.fail("too few X's in template '%s'", template)
		return
	}
	start, suffix := len(strings.TrimRight(template[:end], "X")), len(template)-end
	length := end - start
	if len(o.operands) == 0 || o.has("t", "p") {
		folder, _ := p.Host.Getenv("TMPDIR")
		template = childPath(cmp.Or(o.value("p"), folder, "/tmp"), template)
	}
	name := p.unusedName(template, len(template)-suffix-length, length)
	var err error
	switch {
	case o.has("u"):
	case o.has("d"):
		err = p.Host.Mkdir(name, 0o700)
	default:
		err = cmp.Or(p.writeFile(name, nil), p.Host.Chmod(name, 0o600))
	}
	if err != nil {
		p.fail("failed to create file via template '%s': %v", template, err)
		return
	}
	p.println(name)
})

// unusedName fills a stretch of template with letters, until no file has that name.
func (p *process) unusedName(template string, start, length int) string {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	for name := []byte(template); ; {
		for i, c := range p.noise(string(name), length) {
			name[start+i] = letters[int(c)%len(letters)]
		}
		if _, err := p.Host.Lstat(p.lookup(string(name))); err != nil {
			return string(name)
		}
	}
}
