package classify

import (
	"regexp"
	"slices"
	"strings"

	"antlion/internal/classify/command"
	"antlion/internal/indicator"
	"antlion/internal/sim/effect"
)

// What the evaluator does not model may still reach the host. Neither a name nor
// an argument shows that alone: run is any method, and "id" is any column.
var (
	// shellNames start a process on whatever object has them.
	shellNames = regexp.MustCompile(`(?i)^_*(?:system\w*|popen\d?|get(?:status)?output|check_(?:output|call)|(?:posix_)?spawn\w*|exec[lv]\w*|\w*(?:exec|run)_?(?:command|cmd|shell)\w*|shell_?exec\w*)$`)
	// runningNames may do so in a library.
	runningNames = regexp.MustCompile(`(?i)exec|shell|command|cmd|pager|process|pipe|launch|^_*(?:run|call|sh$|bash|local$|sudo)`)
	fileNames    = regexp.MustCompile(`(?i)read|load|open|file|parse|save|write|dump|copy|getline|connect|source|^add$`)
	socketNames  = regexp.MustCompile(`(?i)^_*(?:\w*_)?(?:connect(?:ion)?|urlopen|urlretrieve|socket\w*)$`)

	networkLibraries = setOf(`ftplib telnetlib smtplib poplib imaplib nntplib xmlrpc httpx httplib2 urllib3 aiohttp pycurl websocket websockets
		paramiko dns _socket ssl multiprocessing.connection logging.handlers webbrowser`)
)

func (e *examination) callUnmodelled(path string, c call) {
	if loadsUnsafely(c) {
		e.deserialize(c)
	} else if _, listed := e.callWorld(c); !listed {
		e.callUnlisted(path, c)
	}
}

// rootOf returns the name that the path of an unmodelled value starts from.
func rootOf(path string) string { return path[:strings.IndexAny(path+".", ".([›")] }

// callUnlisted judges a call of something that is neither modelled nor in a list of the rules.
func (e *examination) callUnlisted(path string, c call) {
	root := rootOf(path)
	name, library := lastName(path), e.libraries[root]
	for _, arg := range c.operands() {
		line := arg.commandLine()
		if line == "" && arg.kind == sequence {
			line = arg.items[0].start()
		}
		if line == "" || len(line) > maxEffectBytes {
			continue
		}
		e.in.Budget.Step(judgingSteps + len(line) + len(name))
		switch certain := shellNames.MatchString(name) || c.keywords["shell"].kind == number; {
		case (certain || library && runningNames.MatchString(name)) && isShellCommand(line):
			if e.undefined[root] && strings.Count(path, ".") <= 1 && !e.explained {
				e.flag(directImport, c.at) // a fragment, which counts on an import made before it
			}
			e.runCommand(arg, c.at)
		case library && fileNames.MatchString(name) && isPrivatePath(line):
			e.cause(fileAccessBy(name, line), line, c.at)
		case library && (networkLibraries.within(strings.ReplaceAll(path, "()", "")) || socketNames.MatchString(name)) && isRemote(line):
			e.cause(contactKind(line), line, c.at)
		default:
			continue
		}
		return
	}
}

// operands returns a call's arguments, those with keywords last and in their alphabetical order.
func (c call) operands() []value {
	all := slices.Clone(c.args)
	for _, keyword := range sortedKeys(c.keywords) {
		all = append(all, c.keywords[keyword])
	}
	return all
}

func isShellCommand(line string) bool { return shellLine.MatchString(strings.TrimSpace(line)) }

// isPrivatePath is narrower than a host path: libraries load models and data from /opt and /home all day.
func isPrivatePath(path string) bool {
	return strings.ContainsAny(path[:1], "/~") && !strings.ContainsAny(path, " \n") &&
		(command.IsSecretPath(path) || command.IsStartupPath(path) || strings.HasPrefix(path, "/etc/") || strings.HasPrefix(path, "/proc/"))
}

var writingNames = regexp.MustCompile(`(?i)write|save|dump|handler`)

func fileAccessBy(name, path string) effect.Kind {
	if writingNames.MatchString(name) && command.IsStartupPath(path) {
		return effect.WriteFile
	}
	return effect.ReadFile
}

// isRemote reports whether text is an address, and not the name of a file or a database.
func isRemote(text string) bool {
	return !strings.ContainsAny(text, " \n") && len(indicator.Find(text)) > 0 && command.Address(text) != ""
}

func contactKind(address string) effect.Kind {
	if strings.Contains(address, "://") {
		return effect.Request
	}
	return effect.Connect
}
