package classify

import (
	"strings"

	"antlion/capture"
)

type set map[string]bool

func setOf(words string) set {
	s := set{}
	for word := range strings.FieldsSeq(words) {
		s[word] = true
	}
	return s
}

// entryPoints are the functions that each product asks its users to define.
var entryPoints = map[string]capture.Endpoint{
	"apply_guardrail": capture.EndpointGuardrail,
	"evaluate":        capture.EndpointEvaluator,
}

// internalNames show a technique on whatever object they are looked up.
var internalNames = map[string]string{
	"__subclasses__": classWalk, "__mro__": classWalk, "mro": classWalk, "__base__": classWalk, "__bases__": classWalk,
	"__globals__": functionGlobals, "__closure__": functionGlobals, "func_globals": functionGlobals,
	"__builtins__": builtinsAccess, "f_builtins": builtinsAccess,
	"gi_frame": frameWalk, "cr_frame": frameWalk, "ag_frame": frameWalk, "tb_frame": frameWalk,
	"f_back": frameWalk, "_getframe": frameWalk, "currentframe": frameWalk, "_current_frames": frameWalk,
	"__loader__": loaderImport, "__spec__": loaderImport, "BuiltinImporter": loaderImport,
	"load_module": loaderImport, "exec_module": loaderImport,
}

var (
	hostModules   = setOf("os posix nt sys subprocess _posixsubprocess pty socket shutil platform urllib.request http.client requests")
	nativeModules = setOf("ctypes _ctypes cffi")

	// harmlessMembers of host modules compute or describe, and touch nothing.
	harmlessMembers = setOf(`os.path os.sep os.linesep os.pathsep os.extsep os.curdir os.pardir os.devnull os.fspath os.PathLike
		os.urandom os.error os.strerror os.fsencode os.fsdecode os.cpu_count os.name sys.maxsize sys.maxunicode sys.float_info sys.int_info
		sys.byteorder sys.getsizeof sys.intern sys.stdout sys.stderr sys.stdin sys.exit sys.argv sys.exc_info sys.version_info
		sys.getrecursionlimit sys.setrecursionlimit sys.getdefaultencoding sys.set_int_max_str_digits platform.python_version
		socket.inet_aton socket.inet_ntoa socket.inet_pton socket.inet_ntop socket.htons socket.ntohs socket.htonl socket.ntohl
		socket.AF_INET socket.AF_INET6 socket.error socket.timeout subprocess.list2cmdline shutil.get_terminal_size
		http.client.responses requests.codes requests.utils requests.exceptions urllib.request.pathname2url urllib.request.url2pathname`)

	// tellingMembers are host functions and builtins that no ordinary object shares a name with.
	tellingMembers = setOf("__import__ __code__ popen Popen check_output getoutput getstatusoutput environ getenv")

	builtinFunctions = setOf(`abs all any ascii bin callable chr compile delattr dir divmod eval exec format getattr globals hasattr
		hash hex id input isinstance issubclass iter len locals max min next oct open ord pow print repr round setattr sorted sum vars __import__`)

	// namespaces are the attributes that hold a table of names.
	namespaces = setOf("__globals__ func_globals f_globals f_locals")
)

// within reports whether a dotted path is in the set or lies under a member of it.
func (s set) within(path string) bool {
	for !s[path] {
		dot := strings.LastIndexByte(path, '.')
		if dot < 0 {
			return false
		}
		path = path[:dot]
	}
	return true
}

func isSensitiveName(name string) bool {
	return internalNames[name] != "" || hostModules[name] || tellingMembers[name]
}

var (
	shellRunners = setOf(`os.system os.popen os.execl os.execlp os.execv os.execve os.execvp os.spawnl os.spawnlp os.spawnv os.posix_spawn
		subprocess.run subprocess.call subprocess.check_call subprocess.check_output subprocess.Popen subprocess.getoutput
		subprocess.getstatusoutput pty.spawn asyncio.create_subprocess_shell asyncio.create_subprocess_exec commands.getoutput`)

	unsafeLoaders = setOf(`pickle.loads pickle.load pickle.Unpickler _pickle.loads _pickle.load cPickle.loads dill.loads dill.load
		cloudpickle.loads marshal.loads marshal.load jsonpickle.decode joblib.load pandas.read_pickle yaml.unsafe_load yaml.unsafe_load_all`)
)

func runsShell(path string) bool { return shellRunners[path] }
