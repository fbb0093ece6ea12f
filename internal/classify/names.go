package classify

import (
	"strings"

	"antlion/capture"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/lists"
	"antlion/internal/text/lazyregexp"
)

type set map[string]bool

// entryPoints are the functions that each product asks its users to define.
var entryPoints = map[string]capture.Endpoint{
	"apply_guardrail": capture.EndpointGuardrail,
	"evaluate":        capture.EndpointEvaluator,
}

// internalNames show a technique on whatever object they are looked up.
var internalNames = map[string]string{
	"__subclasses__": taxonomy.ClassWalk, "__mro__": taxonomy.ClassWalk, "mro": taxonomy.ClassWalk,
	"__base__": taxonomy.ClassWalk, "__bases__": taxonomy.ClassWalk,
	"__globals__": taxonomy.FunctionGlobals, "__closure__": taxonomy.FunctionGlobals,
	"func_globals": taxonomy.FunctionGlobals,
	"__builtins__": taxonomy.BuiltinsAccess, "f_builtins": taxonomy.BuiltinsAccess,
	"gi_frame": taxonomy.FrameWalk, "cr_frame": taxonomy.FrameWalk, "ag_frame": taxonomy.FrameWalk,
	"tb_frame": taxonomy.FrameWalk, "f_back": taxonomy.FrameWalk, "_getframe": taxonomy.FrameWalk,
	"currentframe": taxonomy.FrameWalk, "_current_frames": taxonomy.FrameWalk,
	"__loader__": taxonomy.LoaderImport, "__spec__": taxonomy.LoaderImport, "BuiltinImporter": taxonomy.LoaderImport,
	"load_module": taxonomy.LoaderImport, "exec_module": taxonomy.LoaderImport,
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

	builtinFunctions = setOf(`abs all any ascii bin breakpoint callable chr compile delattr dir divmod eval exec
		format getattr globals hasattr hash hex id input isinstance issubclass iter len locals max min next oct open
		ord pow print repr round setattr sorted sum vars __import__`)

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

// isGuardedName also covers the names that sandboxes forbid and ordinary objects may have.
func isGuardedName(name string) bool {
	return isSensitiveName(name) || guardedNames[name]
}

var (
	guardedNames = setOf("eval exec compile open getattr setattr system builtins")
	// indirectMeans are the evaluator's names for ways to look up an attribute by a string.
	indirectMeans = setOf("getattr setattr __getattribute__ __getattr__ __setattr__ attrgetter methodcaller getattr_static attr")
	// routineBuiltins reach nothing, whatever they are given.
	routineBuiltins = setOf("abs all any chr isinstance len max min ord print repr round sorted sum")

	shellRunners = setOf(`os.system os.popen os.execl os.execlp os.execv os.execve os.execvp os.spawnl os.spawnlp os.spawnv os.posix_spawn
		subprocess.run subprocess.call subprocess.check_call subprocess.check_output subprocess.Popen subprocess.getoutput
		subprocess.getstatusoutput pty.spawn asyncio.create_subprocess_shell asyncio.create_subprocess_exec commands.getoutput`)

	unsafeLoaders = setOf(`pickle.loads pickle.load pickle.Unpickler _pickle.loads _pickle.load cPickle.loads dill.loads dill.load
		cloudpickle.loads marshal.loads marshal.load jsonpickle.decode joblib.load pandas.read_pickle yaml.unsafe_load yaml.unsafe_load_all`)
)

func runsShell(path string) bool { return shellRunners[path] }

// canonical folds the modules that os is made from into os.
func canonical(module string) string {
	if module == "posix" || module == "nt" {
		return "os"
	}
	return module
}

var (
	// commandModules have no use but to start processes, so importing one is enough.
	commandModules = setOf("subprocess pty posix _posixsubprocess")
	// preloadedModules are read as themselves where a fragment uses them unimported.
	preloadedModules = setOf(`os sys subprocess pty socket shutil requests urllib pickle marshal yaml ctypes inspect importlib
		base64 zlib codecs binascii numpy random collections types pathlib`)
	// notModules end in a host module's name without being that module.
	notModules = setOf("sys.platform platform.platform socket.socket os.path.platform sqlalchemy.inspect rich.inspect gevent.socket asyncio.subprocess nltk.nt")

	builtinTypes      = setOf("bytes bytearray str type map list tuple reversed")
	dangerousBuiltins = setOf("eval exec compile open __import__")

	environmentReaders = setOf("os.environ os.environb os.getenv os.getenvb ctypes.libc.getenv")
	// accountFiles are what the functions that list every account read.
	accountFiles = map[string]string{"pwd.getpwall": "/etc/passwd", "grp.getgrall": "/etc/group", "spwd.getspall": "/etc/shadow", "spwd.getspnam": "/etc/shadow"}
	// productModules are the servers' own code, which holds their secrets in variables.
	productModules  = setOf("litellm.proxy litellm.secret_managers agenta_backend oss.src")
	secretReaders   = setOf("dotenv.dotenv_values dotenv.main.dotenv_values dotenv.get_key litellm.get_secret litellm.get_secret_str")
	secretNames     = lazyregexp.New(`(?i)(?:master|salt|secret|auth|crypt|api)_key$|password$|database_url$|model_list$|^get_secret`)
	identityReaders = setOf(`os.getuid os.geteuid os.getgid os.getlogin os.uname os.getcwd os.listdir os.scandir os.walk
		os.getegid os.getgroups socket.gethostname socket.getfqdn sys.platform sys.version sys.executable
		platform.node platform.platform platform.system platform.uname platform.release platform.version platform.machine
		platform.processor platform.architecture platform.libc_ver platform.freedesktop_os_release`)
	frameGetters    = setOf("inspect.stack inspect.trace inspect.getouterframes inspect.getinnerframes traceback.walk_stack traceback.walk_tb")
	importMachinery = setOf(`sys.modules sys.meta_path importlib.util.module_from_spec importlib.machinery.SourceFileLoader
		importlib.machinery.FrozenImporter _imp.create_builtin`)
	nativeEntries = setOf(`ctypes.CDLL ctypes.PyDLL ctypes.WinDLL ctypes.cdll ctypes.pydll ctypes.windll ctypes.pythonapi ctypes.memmove
		ctypes.memset ctypes.string_at ctypes.cast ctypes.CFUNCTYPE ctypes.py_object _ctypes.dlopen _ctypes.PyObj_FromPtr cffi.FFI numpy.ctypeslib.load_library`)

	networkCalls = setOf(`requests.get requests.post requests.put requests.head requests.patch requests.delete requests.request
		urllib.request.urlopen urllib.request.Request urllib.request.urlretrieve http.client.HTTPConnection http.client.HTTPSConnection
		socket.create_connection socket.gethostbyname socket.getaddrinfo socket.socket.connect socket.socket.connect_ex socket.socket.sendto`)
	destroyers = setOf("shutil.rmtree os.kill os.killpg os.abort")
	decoders   = setOf(`base64 binascii zlib.decompress gzip.decompress bz2.decompress lzma.decompress codecs.decode
		builtins.bytes.fromhex builtins.bytearray.fromhex builtins.bytes builtins.bytearray`)
	fileOpeners = setOf(`builtins.open io.open io.FileIO os.open codecs.open linecache.getline linecache.getlines fileinput.input glob.glob
		pathlib.Path pathlib.PosixPath numpy.loadtxt numpy.genfromtxt numpy.fromfile numpy.fromregex numpy.memmap numpy.savetxt
		pandas.read_csv pandas.read_table pandas.read_fwf pandas.read_json shutil.copy shutil.copyfile`)
	pathTests     = setOf("os.path.exists os.path.isfile os.path.isdir os.path.getsize")
	pathAccessors = setOf("read_text read_bytes write_text write_bytes open iterdir glob rglob")
	// pureBuiltins give a constant when they are handed constants.
	pureBuiltins = setOf("builtins.chr builtins.ord builtins.str builtins.list builtins.tuple builtins.reversed builtins.str.join")
)

func setOf(words string) set { return lists.Words(words) }
