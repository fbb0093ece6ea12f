package shell

import (
	"cmp"
	"path"
	"strings"
)

func runReadlink(p *process) {
	o, _ := p.getoptOperands("f|canonicalize|m e|canonicalize-existing n|no-newline", 1)
	read, existing, end := p.Host.Readlink, o.has("e"), "\n"
	if o.has("f", "e") {
		read = p.Host.Resolve
	}
	if o.has("n") {
		end = ""
	}
	for _, name := range o.operands {
		target, err := read(p.lookup(name))
		if _, absent := p.statPath(name, true); err != nil || existing && absent != nil {
			p.status = 1
		} else {
			p.print(target, end)
		}
	}
}

func runRealpath(p *process) {
	o, _ := p.getoptOperands("", 1)
	for _, name := range o.operands {
		if target, err := p.Host.Resolve(p.lookup(name)); err != nil {
			p.fail("%s: %v", name, err)
		} else {
			p.println(target)
		}
	}
}

var runBasename = withOperands("+a|multiple s|suffix=", 1, func(p *process, o options) {
	names, suffix := o.operands, o.value("s")
	if len(names) > 1 && !o.has("a", "s") {
		names, suffix = names[:1], names[1]
	}
	for _, name := range names {
		if name != "" {
			name = cmp.Or(strings.TrimSuffix(path.Base(name), suffix), path.Base(name))
		}
		p.println(name)
	}
})

func runDirname(p *process) {
	o, _ := p.getoptOperands("", 1)
	for _, name := range o.operands {
		folder, _ := path.Split(strings.TrimRight(name, "/"))
		if folder = strings.TrimRight(folder, "/"); folder == "" && path.IsAbs(name) {
			folder = "/"
		}
		p.println(cmp.Or(folder, "."))
	}
}
