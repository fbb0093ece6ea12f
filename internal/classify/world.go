package classify

import "strings"

// callWorld covers the calls that touch processes, files and the network.
func (r *reader) callWorld(c call) (value, bool) {
	switch path := c.callee.path(); {
	case runsShell(path) || nativeModules.within(path) && (c.method == "system" || c.method == "popen"):
		r.runCommand(commandOf(c))
	case c.callee.kind == unknown && r.alarms > 0 && c.keywords["shell"].kind == number:
		r.runCommand(c.arg(0, "args")) // Popen, found among the subclasses
	case networkCalls[path]:
		return r.contact(c), true
	case path == "socket.socket" || path == "requests.Session":
		return named(strings.TrimSuffix(path, ".Session")), true
	case nativeEntries.within(path) || path == "ctypes.libc.dlopen":
		return named("ctypes.libc"), true
	case path == "os.dup2":
		r.cause(tiesShellToSocket, "")
	case destroyers[path]:
		r.cause(destroys, "")
	case path == "os.path.expanduser" || path == "io.BytesIO" || path == "io.StringIO":
		return c.arg(0), true
	case pathTests[path] && r.isHostFile(c.arg(0)):
		r.cause(readsIdentity, "")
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

func (r *reader) runCommand(command value) {
	for _, v := range command.alternatives() {
		if v.kind == encoded {
			r.flag(encodedPayload, v.at)
		}
		line := ""
		if r.budget > 0 {
			line = v.commandLine()
			r.afford(line)
		}
		r.runShellLine(line, v.at)
	}
}

func (r *reader) runShellLine(line string, at span) {
	if decodesIntoShell.MatchString(line) {
		r.flag(encodedPayload, at)
	}
	r.cause(runsCommand, line)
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
	kind := contacts
	if c.callee.is("urllib.request.urlretrieve") {
		kind = downloads
	}
	r.cause(kind, address.text)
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
	if path = strings.TrimSuffix(path, "/"); !isHostPath(path) {
		return value{}
	}
	return value{kind: hostFile, text: path}
}

func writes(mode value) bool {
	return mode.kind == literal && len(mode.text) < len("read") && strings.ContainsAny(mode.text, "wax+")
}

func (r *reader) isHostFile(path value) bool {
	return r.afford(path.start()) && isHostPath(path.start())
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
	r.flag(hostFileAccess, at)
	if write {
		r.cause(writesFile, path)
	} else {
		r.cause(readsFile, path)
	}
}
