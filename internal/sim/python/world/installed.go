package world

import "strings"

const maxModuleName = 100

// installed are the top-level names that can be imported, modelled or not.
var installed = func() map[string]bool {
	names := map[string]bool{}
	for name := range strings.FieldsSeq(standardLibrary + commonPackages) {
		names[name] = true
	}
	return names
}()

// standardLibrary is CPython 3.13's on Linux, with the best known of what it dropped.
const standardLibrary = `
	__future__ _abc _ast _asyncio _bisect _blake2 _bz2 _codecs _codecs_cn _codecs_hk _codecs_iso2022 _codecs_jp _codecs_kr
	_codecs_tw _collections _collections_abc _colorize _compat_pickle _compression _contextvars _csv _ctypes _curses
	_curses_panel _datetime _dbm _decimal _elementtree _frozen_importlib _frozen_importlib_external _functools _gdbm _hashlib
	_heapq _imp _interpchannels _interpqueues _interpreters _io _json _locale _lsprof _lzma _markupbase _md5 _multibytecodec
	_multiprocessing _opcode _opcode_metadata _operator _pickle _posixshmem _posixsubprocess _py_abc _pydatetime _pydecimal
	_pyio _pylong _pyrepl _queue _random _sha1 _sha2 _sha3 _signal _sitebuiltins _socket _sqlite3 _sre _ssl _stat _statistics
	_string _strptime _struct _suggestions _symtable _sysconfig _thread _threading_local _tkinter _tokenize _tracemalloc
	_typing _uuid _warnings _weakref _weakrefset _zoneinfo abc antigravity argparse array ast asyncio atexit base64 bdb
	binascii bisect builtins bz2 cProfile calendar cgi cmath cmd code codecs codeop collections colorsys compileall concurrent
	configparser contextlib contextvars copy copyreg crypt csv ctypes curses dataclasses datetime dbm decimal difflib dis
	distutils doctest email encodings ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib
	functools gc genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http idlelib imaplib imp
	importlib inspect io ipaddress itertools json keyword linecache locale logging lzma mailbox marshal math mimetypes mmap
	modulefinder multiprocessing netrc ntpath nturl2path numbers opcode operator optparse os pathlib pdb pickle pickletools
	pipes pkgutil platform plistlib poplib posix posixpath pprint profile pstats pty pwd py_compile pyclbr pydoc pydoc_data
	pyexpat queue quopri random re readline reprlib resource rlcompleter runpy sched secrets select selectors shelve shlex
	shutil signal site smtplib socket socketserver sqlite3 sre_compile sre_constants sre_parse ssl stat statistics string
	stringprep struct subprocess symtable sys sysconfig syslog tabnanny tarfile telnetlib tempfile termios textwrap this
	threading time timeit tkinter token tokenize tomllib trace traceback tracemalloc tty turtle turtledemo types typing
	unicodedata unittest urllib uu uuid venv warnings wave weakref webbrowser wsgiref xml xmlrpc zipapp zipfile zipimport zlib
	zoneinfo`

// commonPackages are what a server for language models usually has.
const commonPackages = `
	PIL aiofiles aiohttp anthropic anyio attr attrs boto3 botocore bs4 certifi cffi charset_normalizer click cloudpickle
	cryptography dateutil dill dns dotenv fastapi gradio h11 httpcore httpx huggingface_hub idna jinja2 joblib jsonschema jwt
	litellm mako markupsafe matplotlib numpy openai orjson packaging pandas pip pkg_resources psutil pydantic pygments pytz
	redis regex requests rich scipy setuptools six sklearn smolagents sqlalchemy starlette sympy tiktoken tqdm
	typing_extensions urllib3 uvicorn websockets yaml`
