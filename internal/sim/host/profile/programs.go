package profile

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"strings"
	"sync"

	"antlion/internal/sim/host"
	"antlion/internal/sim/python"
)

// The programs, by the package that brings them.
const (
	// coreBin is what Debian 11 still keeps in /bin.
	coreBin = `cat chgrp chmod chown cp date dd df dmesg echo egrep false fgrep grep gunzip gzip hostname ln login ls mkdir mknod mktemp
		more mount mountpoint mv pidof pwd readlink rm rmdir run-parts sed sleep stty su sync tar touch true umount uname zcat`
	coreUsrBin = `[ arch awk base32 base64 basename chattr chroot cksum clear cmp comm cut diff dirname du env expand expr factor find
		flock fold getopt groups head hostid id install ionice last link logger logname lsattr md5sum mkfifo nice nl nohup nproc nsenter od passwd
		paste printenv printf realpath renice rev seq setsid sha1sum sha256sum sha512sum shred shuf sort split stat sum tac tail
		taskset tee test timeout tr truncate tsort tty unexpand uniq unlink unshare wc which who whoami xargs yes`
	glibcPrograms  = `getconf getent iconv ldd locale`
	debianPrograms = `apt apt-cache apt-get b2sum chage chsh csplit dircolors dpkg dpkg-query fmt join lscpu mawk numfmt openssl perl pr
		script sha224sum sha384sum stdbuf tput users`
	procpsPrograms  = `free pgrep pkill pmap top uptime vmstat w watch`
	busyBoxPrograms = `ash bc bunzip2 bzip2 crond crontab free hexdump ifconfig ip kill killall less lsof nc netstat nslookup pgrep ping
		pkill ps route strings top unzip uptime vi watch wget xxd`
)

const smallestProgram, largestProgram = 30 << 10, 150 << 10

// machineCode is the start of every program: an ELF header, then noise.
var machineCode = sync.OnceValue(func() []byte {
	code := make([]byte, largestProgram)
	_, _ = rand.NewChaCha8([32]byte{}).Read(code) // never fails
	copy(code, "\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x03\x00\x3e\x00\x01\x00\x00\x00")
	return code
})

// Programs adds executables, given with spaces between.
func (b *Builder) Programs(folder, names string) {
	for name := range strings.FieldsSeq(names) {
		size := smallestProgram + int(crc32.ChecksumIEEE([]byte(name)))%(largestProgram-smallestProgram)&^7
		b.add(folder+"/"+name, host.File{Mode: 0o755, Data: machineCode()[:size]})
	}
}

// standardModules are the files of the standard library that code is likely to look for.
const standardModules = `__future__ abc argparse ast asyncio base64 bisect calendar codecs collections concurrent configparser contextlib
	copy csv ctypes dataclasses datetime decimal difflib dis email encodings enum fnmatch fractions ftplib functools genericpath
	getpass glob gzip hashlib heapq hmac html http importlib inspect io ipaddress json linecache locale logging multiprocessing
	operator os pathlib pickle pkgutil platform posixpath pprint pty queue random re runpy secrets shlex shutil signal site socket
	sqlite3 ssl stat statistics string struct subprocess tarfile tempfile textwrap threading timeit token tokenize traceback types
	typing unittest urllib uuid warnings weakref xml zipfile`

// InstallPython adds the interpreter under prefix, and packages given as name==version.
func (b *Builder) InstallPython(prefix string, minor int, packages string) {
	b.minor = minor
	name, bin := fmt.Sprintf("python3.%d", minor), prefix+"/bin"
	b.System.Python = host.Python{Prefix: prefix, Executable: bin + "/" + name}
	b.Programs(bin, name+" pip pip3")
	b.Link(bin+"/python3", name)
	b.Link(bin+"/python", "python3")

	library := prefix + "/lib/" + name
	b.System.Library = library
	b.Folders(0o755, library+"/lib-dynload")
	for module := range strings.FieldsSeq(standardModules) {
		file := module + ".py"
		if python.IsStandardPackage(module, minor) {
			file = module + "/__init__.py"
		}
		b.File(library+"/"+file, 0o644, fmt.Sprintf("\"\"\"The %s module.\"\"\"\n\nimport sys\n", module))
	}
	for requirement := range strings.FieldsSeq(packages) {
		project, version, _ := strings.Cut(requirement, "==")
		site := library + "/site-packages/"
		b.File(site+importName(project)+"/__init__.py", 0o644, fmt.Sprintf("__version__ = %q\n", version))
		b.File(site+project+"-"+version+".dist-info/METADATA", 0o644, "Metadata-Version: 2.1\nName: "+project+"\n"+
			"Version: "+version+"\n")
	}
}

func importName(project string) string {
	switch project {
	case "PyYAML":
		return "yaml"
	case "pillow":
		return "PIL"
	case "python_dotenv":
		return "dotenv"
	}
	return project
}

// Launcher adds the script that pip writes for a package's command.
func (b *Builder) Launcher(name, module, function string) string {
	at := b.System.Python.Prefix + "/bin/" + name
	b.File(at, 0o755, fmt.Sprintf("#!%s\nimport sys\nfrom %s import %s\nif __name__ == '__main__':\n"+
		"    sys.exit(%[3]s())\n",
		b.System.Python.Executable, module, function))
	return at
}
