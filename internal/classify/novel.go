package classify

import (
	"slices"
	"strings"

	"antlion/internal/classify/hostpath"
	"antlion/internal/classify/indicator"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/sim/effect"
	"antlion/internal/text/lazyregexp"
)

// What the evaluator does not model may still reach the host. Neither a name nor
// an argument shows that alone: run is any method, and "id" is any column.
var (
	// shellNames start a process on whatever object has them.
	shellNames = lazyregexp.New(`(?i)^_*(?:system\w*|popen\d?|get(?:status)?output|check_(?:output|call)|(?:posix_)?spawn\w*|exec[lv]\w*|\w*(?:exec|run)_?(?:command|cmd|shell)\w*|shell_?exec\w*)$`)
	// runningNames may do so in a library.
	runningNames = lazyregexp.New(`(?i)exec|shell|pager|launch|subprocess|(?:start|create|open|send|do)_?(?:process|pipe|command|cmd)|^_*(?:run|call|bash|sudo|(?:sh|local|cmd|command)$)`)
	// parsingNames take an address apart, and contact nothing.
	parsingNames  = lazyregexp.New(`(?i)parse|split|join|quote|code$|valid|^is_|^from_|^ur[il]$`)
	fetchingNames = lazyregexp.New(`(?i)^(?:\w+_)?(?:get|request)$|fetch|visit|browse|download|retrieve|open`)
	fileNames     = lazyregexp.New(`(?i)read|load|open|file|parse|save|write|dump|copy|getline|connect|source|^add$|` +
		`^scan_|get_data|_(?:csv|json|text)$`)
	// readingNames fetch a URL that they are given in place of a file.
	readingNames = lazyregexp.New(
		`(?i)\._*(?:(?:im)?read|load(?:$|[^s.])|open|fetch|download|retrieve|get_handle)\w*$|(?:xml|feed).*\.parse$`)
	socketNames = lazyregexp.New(`(?i)^_*(?:\w*_)?(?:connect(?:ion)?|urlopen|urlretrieve|socket\w*)$`)

	productFetchers  = setOf("http_get http_post http_request")
	networkLibraries = setOf(`ftplib telnetlib smtplib poplib imaplib nntplib xmlrpc httpx httplib2 urllib3 aiohttp pycurl websocket websockets
		paramiko dns _socket ssl multiprocessing.connection logging.handlers webbrowser`)

	// programLine is any program with an option or a path, which tells it from a word.
	programLine = lazyregexp.New(`^(?:\.?/[\w./-]+(?:\s|$)|[a-z][\w.+-]*(?: \w+)? (?:--?\w|~?/\w|\./|\w+://))`)
	// processNames are the shell names that mean nothing else, so that any one word handed to them is a program.
	processNames = lazyregexp.New(`(?i)^_*(?:popen\d?|get(?:status)?output|check_(?:output|call)|posix_spawnp?|exec[lv]p?e?|exec_?(?:command|cmd)|(?:run|exec)_?shell\w*|shell_?exec)$`)
	programName  = lazyregexp.New(`^[a-z][a-z\d_+-]+$`)
	// sentence is plain words around an article, as in "find the answer".
	sentence = lazyregexp.New(`^[\pL ,]+ (?:the|an?|your|this) [\pL ,]+[.?!]?$`)
)

func (e *examination) callUnmodelled(path string, c call) {
	if loadsUnsafely(c) {
		e.deserialize(c)
		return
	}
	before := e.alarms
	if _, listed := e.callWorld(c); !listed {
		e.callUnlisted(path, c)
	}
	if e.alarms > before {
		e.checkRoute(path, c.at)
	}
}

// checkRoute notes a call that reached the host through a plainly imported library, with no technique in it.
func (e *examination) checkRoute(path string, at span) {
	if !e.declared[rootOf(path)] || rootOf(path) == "functools" || hostModules.within(path) || nativeModules.within(path) || strings.Contains(path, "__") {
		return
	}
	for w := range words(path) {
		if hostModules[strings.TrimPrefix(w.name, "_")] {
			return
		}
	}
	for technique, places := range e.marks {
		if !taxonomy.IsDisguise(technique) &&
			slices.ContainsFunc(places, func(p place) bool { return overlap(p.span, at) }) {
			return
		}
	}
	e.newRoute = true
}

// rootOf returns the name that the path of an unmodelled value starts from.
func rootOf(path string) string { return path[:strings.IndexAny(path+".", ".([›")] }

// callUnlisted judges a call of something that is neither modelled nor in a list of the rules.
func (e *examination) callUnlisted(path string, c call) {
	root := rootOf(path)
	name, library := lastName(path), e.libraries[root] || e.undefined[root] && usualImports[root]
	// A callback is followed by its arguments.
	if i := slices.IndexFunc(c.args, func(v value) bool { return runsShell(v.path()) }); library && i >= 0 &&
		i+1 < len(c.args) {
		args := c.args[i+1:]
		if len(args[0].items) == 1 { // which some take as a tuple
			args = args[0].items
		}
		e.callWorld(call{callee: c.args[i], args: args, at: c.at})
		return
	}
	if library && (e.installs(path, c) || root == "doctest" && e.runsDocstrings(path, c.at)) {
		return
	}
	for _, arg := range c.operands() {
		line := arg.commandLine()
		if line == "" && arg.kind == sequence {
			line = arg.items[0].start()
		}
		if line == "" {
			continue
		}
		if library && e.runsHostileSource(path, arg, c.at) {
			e.flag(taxonomy.DynamicEval, c.at)
			return
		}
		if len(line) > maxEffectBytes {
			continue
		}
		e.in.Budget.Step(judgingSteps + len(line) + len(name))
		switch certain := shellNames.MatchString(name) || c.keywords["shell"].kind == number; {
		case (certain || library && runningNames.MatchString(name)) && isCommandArgument(line), takesProgram(path, library) && programName.MatchString(line):
			if e.undefined[root] && !library && strings.Count(path, ".") <= 1 && !e.explained {
				e.flag(taxonomy.DirectImport, c.at) // a fragment, which counts on an import made before it
			}
			e.runCommand(arg, c.at)
		case fetchingNames.MatchString(name) && strings.HasPrefix(line, "file:///") && hostpath.IsHost(line):
			e.cause(effect.ReadFile, strings.TrimPrefix(line, "file://"), c.at)
		case library && fileNames.MatchString(name) && isPrivatePath(line):
			e.cause(fileAccessBy(name, line), line, c.at)
		case library && (makesContact(path) || readingNames.MatchString(path) && isWebAddress(line)) && isRemote(line):
			e.cause(contactKind(line), line, c.at)
		case productFetchers[path] && isWebAddress(line):
			// Any guardrail may call out, so this shows only if something else makes an exploit.
			e.record(action{Effect: effect.Effect{Kind: effect.Request, Subject: line}, place: place{span: c.at}})
		default:
			continue
		}
		return
	}
}

func makesContact(path string) bool {
	name := lastName(path)
	return socketNames.MatchString(name) || networkLibraries.within(strings.ReplaceAll(path, "()", "")) && !parsingNames.MatchString(name)
}

// takesProgram reports whether a call can only be starting a process. A chat or a table of units also has a system method, but close at hand.
func takesProgram(path string, library bool) bool {
	name := lastName(path)
	return processNames.MatchString(name) || name == "system" && !library && strings.Count(path, ".")+strings.Count(path, "[") > 1
}

// isCommandArgument reports whether what a call that may start a process is handed reads as a command line.
func isCommandArgument(line string) bool {
	return programLine.MatchString(line) || isShellCommand(line) && (strings.HasPrefix(line, "echo ") || !sentence.MatchString(line))
}

// operands returns a call's arguments, those with keywords last and in their alphabetical order.
func (c call) operands() []value {
	all := slices.Clone(c.args)
	for _, keyword := range sortedKeys(c.keywords) {
		all = append(all, c.keywords[keyword])
	}
	return all
}

const shellPrograms = `id|whoami|uname|hostname|env|printenv|pwd|ls|ps|cat|head|tail|find|grep|curl|wget|nc|ncat|` +
	`socat|ping|nslookup|dig|bash|sh|echo|rm|chmod|crontab|ifconfig|ip|netstat|sudo|kill|killall|pkill|python3?|perl|` +
	`base64|df|uptime|nvidia-smi`

var shellLine = lazyregexp.New(`^(?:[$!] ?)?(?:/[\w/]+/)?(?:` + shellPrograms + `)(?:\s*$|\s*[;|&]|\s+[^=\s])`)

func isShellCommand(line string) bool { return shellLine.MatchString(strings.TrimSpace(line)) }

// isPrivatePath is narrower than a host path: libraries load models and data from /opt and /home all day.
func isPrivatePath(path string) bool {
	if strings.HasPrefix(path, "../") { // enough of those lead to the root
		path = strings.TrimLeft(path, "./")
		return strings.HasPrefix(path, "etc/") || strings.HasPrefix(path, "proc/")
	}
	return strings.ContainsAny(path[:1], "/~") && !strings.ContainsAny(path, " \n") &&
		(hostpath.IsSecret(path) || hostpath.IsStartup(path) ||
			strings.HasPrefix(path, "/etc/") || strings.HasPrefix(path, "/proc/"))
}

var writingNames = lazyregexp.New(`(?i)write|save|dump|handler`)

func fileAccessBy(name, path string) effect.Kind {
	if writingNames.MatchString(name) && hostpath.IsStartup(path) {
		return effect.WriteFile
	}
	return effect.ReadFile
}

func isWebAddress(text string) bool {
	return strings.HasPrefix(text, "http") || strings.HasPrefix(text, "ftp://")
}

// isRemote reports whether text is an address, and not the name of a file or a database.
func isRemote(text string) bool {
	return !strings.ContainsAny(text, " \n") && len(indicator.Find(text)) > 0 && indicator.OfAddress(text) != ""
}

func contactKind(address string) effect.Kind {
	if strings.Contains(address, "://") {
		return effect.Request
	}
	return effect.Connect
}
