package shell

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"slices"
	"strings"

	"antlion/internal/sim/effect"
)

const (
	// deflateSize and inflateSize are the memory of a compressor and a decompressor.
	deflateSize = 1 << 20
	inflateSize = 64 << 10
	tarRecord   = 10240
)

func (p *process) deflated(data []byte) []byte {
	p.Budget.Alloc(deflateSize)
	p.Budget.Step(2 * len(data))
	out := &output{budget: p.Budget}
	w := gzip.NewWriter(out)
	w.OS = 3             // Unix
	_, _ = w.Write(data) // an output never fails
	w.Close()
	return out.data
}

func (p *process) inflated(data []byte) ([]byte, error) {
	p.Budget.Alloc(inflateSize)
	p.Budget.Step(8 * len(data))
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, errors.New("not in gzip format")
	}
	out := &output{budget: p.Budget}
	if _, err := io.Copy(out, r); err != nil {
		return nil, errors.New("unexpected end of file")
	}
	return out.data, nil
}

func runGzip(p *process) {
	o, _ := p.getopt("d|decompress c|stdout k|keep f|force q|quiet n 1|2|3|4|5|6|7|8|9")
	expand, piped, keep := p.name != "gzip" || o.has("d"), p.name == "zcat" || o.has("c"), o.has("k")
	p.name = p.worded("gzip", p.name)
	p.eachInput(o.operands, func(name string, data []byte) {
		var err error
		target := name + ".gz"
		if expand {
			target = strings.TrimSuffix(name, ".gz")
			data, err = p.inflated(data)
		} else {
			data = p.deflated(data)
		}
		switch {
		case err != nil && name == "-":
			p.fail("stdin: %v", err)
		case err != nil:
			p.fail("%s: %v", name, err)
		case piped || name == "-":
			p.stdout.add(data)
		case target == name:
			p.failWith(2, "%s: unknown suffix -- ignored", name)
		default:
			if err = p.writeFile(target, data); err == nil && !keep {
				err = p.unlinkNode(inode{name: name})
			}
			if err != nil {
				p.fail("%s: %v", target, err)
			}
		}
	})
}

// runTar reports the files that would be packed or unpacked. Its archives hold nothing.
func runTar(p *process) {
	if len(p.args) > 0 && !strings.HasPrefix(p.args[0], "-") {
		p.args = slices.Concat([]string{"-" + strings.ReplaceAll(p.args[0], "f", "") + strings.Repeat("f", min(1, strings.Count(p.args[0], "f")))}, p.args[1:])
	}
	o, ok := p.getopt("c|create x|extract t|list z|gzip j J p v|verbose f|file= C|directory= strip-components= exclude=")
	archive := cmp.Or(o.value("f"), "-")
	var err error
	switch {
	case !ok:
	case o.has("c"):
		data := p.packed(o)
		if p.sh.exploring() {
			data = []byte(mark(p.name))
		}
		err = p.writeFile(map[bool]string{true: "/dev/stdout", false: archive}[archive == "-"], data)
	case o.has("x", "t"):
		var data []byte
		data, err = p.readFile(archive)
		p.sh.usesReplies(string(data), "")
	default:
		p.misused(2, "You must specify one of the '-Acdtrux', '--delete' or '--test-label' options")
	}
	if err != nil && p.Host.BusyBox {
		p.cannot("open", archive, err)
	} else if err != nil {
		p.failWith(2, "%s: Cannot open: %v\ntar: Error is not recoverable: exiting now", archive, err)
	}
}

func (p *process) packed(o options) []byte {
	folder, verbose := o.value("C"), o.has("v")
	for _, name := range o.operands {
		if folder != "" && !strings.HasPrefix(name, "/") {
			name = childPath(p.lookup(folder), name)
		}
		root, err := p.statPath(name, false)
		if err != nil {
			p.failWith(2, "%s: Cannot stat: %v", name, err)
			continue
		}
		p.walkTree(root, 0, treeWalk{enter: func(n inode, _ int) bool {
			if n.Mode.IsDir() {
				n.name = childPath(n.name, "")
			} else {
				p.causeAt(effect.ReadFile, n.name)
			}
			if verbose {
				p.println(n.name)
			}
			return true
		}})
	}
	if o.has("z") {
		return p.deflated(make([]byte, tarRecord))
	}
	return make([]byte, tarRecord)
}

var runUnzip = withOperands("o n q j l d= P=", 1, func(p *process, o options) {
	if _, err := p.readFile(o.operands[0]); err != nil {
		p.failWith(9, " cannot find or open %s, %[1]s.zip or %[1]s.ZIP.", o.operands[0])
		return
	}
	if !o.has("q") {
		p.print("Archive:  ", o.operands[0], "\n")
	}
	if o.has("d") {
		p.cannot("create extraction directory", o.value("d"), p.makeParents(o.value("d")))
	}
})
