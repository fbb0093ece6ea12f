package shell

import (
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"antlion/internal/sim/host"
)

const maxModeLength = 64

var (
	modeClasses = map[rune]uint32{'u': 0o4700, 'g': 0o2070, 'o': 0o1007, 'a': 0o7777}
	modeRights  = map[rune]uint32{'r': 0o444, 'w': 0o222, 'x': 0o111, 'X': 0o111, 's': 0o6000, 't': 0o1000}
)

// changedMode applies an octal or symbolic mode to bits.
func changedMode(text string, bits uint32, folder bool) (uint32, bool) {
	if len(text) > maxModeLength {
		return 0, false
	}
	if n, err := strconv.ParseUint(text, 8, 12); err == nil {
		return uint32(n), true
	}
	for clause := range strings.SplitSeq(text, ",") {
		var who uint32
		var operator rune
		for _, c := range clause {
			switch right := modeRights[c]; {
			case operator == 0 && modeClasses[c] != 0:
				who |= modeClasses[c]
			case strings.ContainsRune("+-=", c):
				if operator = c; who == 0 {
					who = 0o7755 // all that the umask allows
				}
				if c == '=' {
					bits &^= who
				}
			case operator == 0 || right == 0:
				return 0, false
			case c == 'X' && !folder && bits&0o111 == 0:
			case operator == '-':
				bits &^= who & right
			default:
				bits |= who & right
			}
		}
		if operator == 0 {
			return 0, false
		}
	}
	return bits, true
}

// changeEach applies change to the files, and says that it was "changing what" if it fails.
func (p *process) changeEach(o options, what string, change func(inode) error) {
	recursive := o.has("R")
	for _, name := range o.operands[1:] {
		root, err := p.statPath(name, true)
		if err != nil {
			p.fail("%s: %v", p.worded("cannot access '"+name+"'", name), err)
			continue
		}
		p.walkTree(root, 0, treeWalk{enter: func(n inode, _ int) bool {
			if n.isLink() {
				return false
			}
			if err := change(n); err != nil {
				p.fail("%s: %v", p.worded("changing "+what+" of '"+n.name+"'", n.name), err)
			}
			return recursive
		}})
	}
}

func runChmod(p *process) {
	// A mode such as -x is not an option, and means the same with a class before it.
	p.args = slices.Clone(p.args)
	for i, arg := range p.args {
		if _, ok := changedMode(arg, 0, false); ok && arg[0] == '-' && arg != "--" {
			p.args[i] = "a" + arg
			break
		}
	}
	o, ok := p.getoptOperands("R|recursive f|silent|quiet", 2)
	if !ok {
		return
	}
	if _, ok := changedMode(o.operands[0], 0, false); !ok {
		p.misused(1, p.worded("invalid mode: '", "invalid mode '")+o.operands[0]+"'")
		return
	}
	p.changeEach(o, "permissions", func(n inode) error {
		bits, _ := changedMode(o.operands[0], octalMode(n.Mode), n.Mode.IsDir())
		return p.Host.Chmod(p.lookup(n.name), fs.FileMode(bits))
	})
}

// runChown succeeds where the real one would, but leaves the owner as it was.
var runChown = withOperands("R|recursive f|silent|quiet h", 2, func(p *process, o options) {
	owner, _, _ := strings.Cut(o.operands[0], ":")
	user := p.Host.User
	p.changeEach(o, "ownership", func(n inode) error {
		if user.UID == 0 || n.UID == user.UID && (owner == user.Name || owner == strconv.Itoa(user.UID)) {
			return nil
		}
		return host.ErrNotPermitted
	})
})

func runChattr(p *process) {
	for _, name := range p.args {
		if name == "" || strings.ContainsAny(name[:1], "+-=") {
			continue
		}
		if _, err := p.statPath(name, true); err != nil {
			p.fail("%v while trying to stat %s", err, name)
		} else if p.Host.User.UID != 0 {
			p.fail("%v while setting flags on %s", host.ErrNotPermitted, name)
		}
	}
}
