// Package world holds the Python modules that would touch the machine or the
// network. They act on a [host.Host] instead, and report each call as an effect.
// [Library] joins them with all the other modules.
//
// Whatever would come from the network is opaque, and remembers its address. On
// a placeholder host so is whatever the code did not put there itself, and no
// file operation fails, since the real machine might have allowed it.
package world

import (
	"path"
	"slices"
	"strings"

	"antlion/internal/sim/aliases"
	"antlion/internal/sim/host"
	"antlion/internal/sim/python"
	"antlion/internal/sim/python/reflection"
	"antlion/internal/sim/python/stdlib"
)

// A Machine is what the modules act on.
type Machine struct {
	Host *host.Host
	// Shell answers a command line. If it is nil, a command's output is opaque.
	Shell func(command string, stdin []byte) (stdout, stderr []byte, status int)
}

// Library returns a [python.Config.Library].
func Library(machine Machine) func(*python.Interp, string) *python.Module {
	return func(in *python.Interp, name string) *python.Module {
		w, begun := in.LibraryState.(*world)
		if !begun {
			w = newWorld(in, machine)
			in.LibraryState = w
		}
		m := w.load(name)
		if m != nil {
			w.offerSubmodules(m)
			reflection.Link(in, m)
			return m
		}
		return w.loadWritten(name)
	}
}

// loadWritten runs a module that the visitor has put in the working folder or on sys.path, if there is one.
func (w *world) loadWritten(name string) *python.Module {
	if !w.Host.Changed() {
		return nil
	}
	folders := []string{"."}
	if list, ok := w.FindAttr(w.FindModule("sys"), "path").(*python.List); ok {
		for _, folder := range list.Items[:min(len(list.Items), maxModuleFolders)] {
			folders = append(folders, w.TextOrMark(folder))
		}
	}
	for _, folder := range folders {
		w.Budget.Step(len(folder) + len(name))
		file := path.Join(folder, strings.ReplaceAll(name, ".", "/")+".py")
		if source, written := w.Host.Written(file); written {
			m := python.NewModule(name)
			w.Modules.SetName(name, m) // first, since it may import itself
			w.Run(w.CodeOf(w.NewBytes(source), file, "import", false), m.Dict, nil)
			return m
		}
	}
	return nil
}

const maxModuleFolders = 16

// modules fill the modules of this package.
var modules = aliases.Expand(map[string]func(*world, *python.Module){
	"asyncio asyncio.subprocess": (*world).fillAsyncio, "cffi": (*world).fillCFFI,
	"concurrent.futures": (*world).fillFutures, "ctypes _ctypes": (*world).fillCTypes,
	"ctypes.util": (*world).fillCTypesUtil, "fileinput": (*world).fillFileinput,
	"ftplib": protocolModule(21, "FTP", "FTP_TLS"), "getpass": (*world).fillGetpass, "glob": (*world).fillGlob,
	"grp": (*world).fillGrp, "http.client": (*world).fillHTTPClient, "importlib.metadata": (*world).fillMetadata,
	"io _io": (*world).fillIO, "linecache": (*world).fillLinecache, "numpy": (*world).fillNumPy,
	"numpy.ctypeslib": (*world).fillCTypesLib, "numpy.linalg": (*world).fillLinalg, "os": osModule("os"),
	"os.path posixpath genericpath": (*world).fillOSPath, "pandas": (*world).fillPandas,
	"pathlib": (*world).fillPathlib, "platform": (*world).fillPlatform, "posix": osModule("posix"),
	"pty": (*world).fillPTY, "pwd": (*world).fillPwd, "requests httpx urllib3 aiohttp": (*world).fillHTTPPackage,
	"shutil": (*world).fillShutil, "signal": (*world).fillSignal, "smtplib": protocolModule(25, "SMTP", "SMTP_SSL"),
	"socket _socket": (*world).fillSocket, "ssl": (*world).fillSSL, "subprocess": (*world).fillSubprocess,
	"telnetlib": protocolModule(23, "Telnet"), "tempfile": (*world).fillTempfile, "_thread": (*world).fillThread,
	"threading multiprocessing multiprocessing.pool multiprocessing.dummy": (*world).fillThreading,
	"urllib.request": (*world).fillURLLib, "uuid": (*world).fillUUID,
})

// nativeModules are those whose functions are mostly written in C.
var nativeModules = strings.Fields("os posix io _io _socket _thread _ctypes grp pwd signal")

func (w *world) load(name string) *python.Module {
	if fill := modules[name]; fill != nil {
		m := python.NewModule(name)
		m.Python = !slices.Contains(nativeModules, name)
		fill(w, m)
		return m
	}
	if m := stdlib.Load(w.Interp, name); m != nil {
		return m
	}
	if m := reflection.Load(w.Interp, name); m != nil {
		return m
	}
	if top, _, _ := strings.Cut(name, "."); installed[top] && len(name) <= maxModuleName {
		return python.NewModule(name)
	}
	return nil
}

// offerSubmodules lets "from urllib import request" find what is modelled.
func (w *world) offerSubmodules(m *python.Module) {
	earlier := m.Dict.Missing
	m.Dict.Missing = func(key string) value {
		if earlier != nil {
			if v := earlier(key); v != nil {
				return v
			}
		}
		if len(key) > maxModuleName {
			return nil
		}
		if name := m.Name + "." + key; modules[name] != nil || name == "urllib.parse" {
			return w.FindModule(name)
		}
		return nil
	}
}
