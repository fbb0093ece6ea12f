package shell

import (
	"io/fs"
	"path"
	"strings"

	"antlion/internal/sim/effect"
	"antlion/internal/sim/host"
)

const (
	// listSteps is the price of reading a folder, which looks through all that the visitor changed.
	listSteps = 200
	blockSize = 4096
)

// An inode is a file, with the name that it was reached by.
type inode struct {
	host.File
	name string
}

func (n inode) isLink() bool { return n.Mode&fs.ModeSymlink != 0 }

// statPath describes a file, or with follow what a link leads to.
func (p *process) statPath(name string, follow bool) (inode, error) {
	stat := p.Host.Lstat
	if follow {
		stat = p.Host.Stat
	}
	f, err := stat(p.lookup(name))
	if err != nil && p.sh.exploring() { // the real host may have it
		if f, err = (host.File{Mode: 0o644}), nil; strings.HasSuffix(name, "/") || path.Ext(name) == ".d" {
			f.Mode = fs.ModeDir | 0o755
		}
	}
	return inode{f, name}, err
}

func (p *process) leadsToFolder(name string) bool {
	n, err := p.statPath(name, true)
	return err == nil && n.Mode.IsDir()
}

func (p *process) folderNames(name string) ([]string, error) {
	p.Budget.Step(listSteps)
	names, err := p.Host.ReadDir(p.lookup(name))
	p.Budget.Step(4 * len(names))
	return names, err
}

// childPath joins without cleaning, as the tools do.
func childPath(folder, name string) string { return strings.TrimSuffix(folder, "/") + "/" + name }

// A treeWalk visits a tree in order of name, and does not follow links. Only enter is required.
type treeWalk struct {
	// enter says whether to go into a folder.
	enter  func(n inode, depth int) bool
	leave  func(n inode, depth int)
	denied func(name string, err error)
}

func (p *process) walkTree(n inode, depth int, w treeWalk) {
	defer p.Budget.Leave(p.Budget.Enter())
	if w.enter(n, depth) && n.Mode.IsDir() {
		names, err := p.folderNames(n.name)
		if err != nil && w.denied != nil {
			w.denied(n.name, err)
		}
		for _, name := range names {
			if child, err := p.statPath(childPath(n.name, name), false); err == nil {
				p.walkTree(child, depth+1, w)
			}
		}
	}
	if w.leave != nil {
		w.leave(n, depth)
	}
}

// causeAt reports an effect on a file, by its absolute path.
func (p *process) causeAt(kind effect.Kind, name string) { p.cause(kind, p.Host.Shown(p.lookup(name))) }

// causeSearch reports a look through a folder for a name or a text.
func (p *process) causeSearch(folder, wanted string) {
	p.Cause(effect.Effect{Kind: effect.ListFolder, Subject: p.Host.Shown(p.lookup(folder)), Detail: wanted})
}

// worded returns the GNU or the BusyBox wording, as the host has.
func (p *process) worded(gnu, busyBox string) string {
	if p.Host.BusyBox {
		return busyBox
	}
	return gnu
}

// cannot fails with "cannot VERB 'NAME': reason", if there is an error, and reports whether there is.
func (p *process) cannot(verb, name string, err error) bool {
	if err != nil {
		p.fail("%s %s '%s': %v", p.worded("cannot", "can't"), verb, name, err)
	}
	return err != nil
}

// misused fails with a complaint about the command line.
func (p *process) misused(status int, message string) {
	p.failWith(status, "%s", message)
	if !p.Host.BusyBox {
		p.stderr.WriteString("Try '" + p.name + " --help' for more information.\n")
	}
}

func operandsOr(names []string, fallback string) []string {
	if len(names) == 0 {
		return []string{fallback}
	}
	return names
}

// makeParents is mkdir -p.
func (p *process) makeParents(name string) error {
	if p.leadsToFolder(name) {
		return nil
	}
	if len(name) > host.MaxPath {
		return host.ErrNameTooLong
	}
	defer p.Budget.Leave(p.Budget.Enter())
	if parent := path.Dir(path.Clean(name)); parent != "." && parent != "/" {
		if err := p.makeParents(parent); err != nil {
			return err
		}
	}
	return p.Host.Mkdir(p.lookup(name), fs.ModePerm)
}
