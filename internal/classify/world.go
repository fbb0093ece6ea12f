package classify

import (
	"strings"

	"antlion/internal/classify/hostpath"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/sim/effect"
)

// callWorld covers the calls that touch processes, files and the network.
func (r *reader) callWorld(c call) (value, bool) {
	switch path := c.callee.path(); {
	case runsShell(path) || nativeModules.within(path) && (c.method == "system" || c.method == "popen"):
		r.runCommand(commandOf(c), c.at)
	case c.callee.kind == unknown && r.explained && c.keywords["shell"].kind == number:
		r.runCommand(c.arg(0, "args"), c.at) // Popen, found among the subclasses
	case nativeModules.within(path) && (identityReaders["os."+c.method] || identityReaders["socket."+c.method]):
		r.cause(effect.Identify, c.method, c.at)
	case networkCalls[path]:
		return r.contact(c), true
	case path == "socket.socket" || path == "requests.Session":
		return named(strings.TrimSuffix(path, ".Session")), true
	case nativeEntries.within(path) || path == "ctypes.libc.dlopen":
		return named("ctypes.libc"), true
	case path == "os.dup2":
		r.cause(effect.AttachShell, "", c.at)
	case path == "shutil.rmtree":
		r.cause(effect.DeleteFile, c.arg(0).start(), c.at)
	case destroyers[path]:
		r.cause(effect.Kill, "", c.at)
	case path == "os.path.expanduser" || path == "io.BytesIO" || path == "io.StringIO":
		return c.arg(0), true
	case pathTests[path] && r.isHostFile(c.arg(0)):
		r.cause(effect.Identify, path, c.at)
		r.explained = true
	case path == "os.path.join":
		return joinPath(c.args), true
	case path == "pathlib.Path.home":
		return value{kind: hostFile, text: "~/"}, true
	case fileOpeners[path]:
		return r.openFile(c), true
	case c.receiver.kind == hostFile && pathAccessors[c.method]:
		r.accessFile(c.receiver.text, strings.HasPrefix(c.method, "write") || c.method == "open" && writes(c.arg(0, "mode")), c.at)
	default:
		return value{}, false
	}
	return value{}, true
}

// commandOf finds the command among the arguments of the exec and spawn families.
func commandOf(c call) value {
	name := lastName(c.callee.text)
	if strings.HasPrefix(c.callee.text, "os.spawn") && len(c.args) > 0 {
		c.args = c.args[1:]
	}
	switch {
	case name == "create_subprocess_exec":
		return sequenceOf(c.args)
	case len(c.args) < 2:
	case strings.HasPrefix(name, "execl") || strings.HasPrefix(name, "spawnl"):
		return sequenceOf(c.args[1:])
	case strings.HasPrefix(name, "execv") || name == "spawnv" || name == "posix_spawn":
		return c.args[1]
	}
	return c.arg(0, "args", "cmd", "command")
}

func (r *reader) runCommand(line value, at span) {
	r.alarms++
	for _, v := range line.alternatives() {
		d := action{Effect: effect.Effect{Kind: effect.Command}, place: place{span: at}}
		if r.budget > 0 {
			d.Subject, d.argv = v.commandLine(), v.argv()
			r.withinBudget(d.Subject)
		}
		r.record(d)
	}
}

func (r *reader) contact(c call) value {
	address := c.arg(0, "url", "host", "address")
	if name := lastName(c.callee.text); name == "request" || name == "sendto" {
		address = c.arg(1, "url")
	}
	if address.kind == sequence && len(address.items) > 0 {
		address = address.items[0]
	}
	if address.kind != literal && address.kind != fetched {
		address.text = ""
	}
	kind := contactKind(address.text)
	if c.callee.is("urllib.request.urlretrieve") {
		kind = effect.Download
	}
	r.cause(kind, address.text, c.at)
	return value{kind: fetched, text: address.text}
}

// joinPath keeps the known parts of a path, which are enough to say whose it is.
func joinPath(parts []value) value {
	path := ""
	for _, part := range parts {
		if part.kind != literal && part.kind != hostFile {
			part.text = "*"
		}
		path = shorten(path+shorten(part.text, maxPathBytes)+"/", maxPathBytes)
	}
	if path = strings.TrimSuffix(path, "/"); !hostpath.IsHost(path) {
		return value{}
	}
	return value{kind: hostFile, text: path}
}

func writes(mode value) bool {
	return mode.kind == literal && len(mode.text) < len("read") && strings.ContainsAny(mode.text, "wax+")
}

func (r *reader) isHostFile(path value) bool {
	return r.withinBudget(path.start()) && hostpath.IsHost(path.start())
}

func (r *reader) openFile(c call) value {
	for _, path := range c.arg(0, "file", "fname", "filepath_or_buffer").alternatives() {
		if !r.isHostFile(path) {
			continue
		}
		if strings.HasPrefix(c.callee.text, "pathlib.") {
			return value{kind: hostFile, text: path.start()}
		}
		r.accessFile(path.start(), writes(c.arg(1, "mode")) || c.callee.is("numpy.savetxt"), c.at)
	}
	return value{}
}

func (r *reader) accessFile(path string, write bool, at span) {
	r.flag(taxonomy.HostFileAccess, at)
	if write {
		r.cause(effect.WriteFile, path, at)
	} else {
		r.cause(effect.ReadFile, path, at)
	}
}
