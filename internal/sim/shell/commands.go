package shell

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base32"
	"encoding/base64"
	"maps"

	"antlion/internal/sim/aliases"
)

var (
	// commands are the programs. One exists on a host only if the host has a file of that name on its PATH.
	commands map[string]command
	// builtins run with the shell's own host.
	builtins map[string]command
)

// The tables are filled here because commands such as sh and eval refer back to them.
func init() {
	commands = aliases.Expand(map[string]command{
		// Files
		"ls": runLs, "stat": runStat, "file": runFile, "du": runDu, "find": runFind, "mkdir": runMkdir,
		"rmdir": runRmdir, "rm": runRm, "cp mv": runCopy, "ln": runLn, "touch": runTouch, "mktemp": runMktemp,
		"chmod": runChmod, "chown chgrp": runChown, "chattr": runChattr, "readlink": runReadlink,
		"realpath": runRealpath, "basename": runBasename, "dirname": runDirname, "gzip gunzip zcat": runGzip,
		"tar": runTar, "unzip": runUnzip,

		// Text
		"cat": runCat, "tee": runTee, "dd": runDd, "head tail": runHeadTail, "wc": runWc, "sort": runSort,
		"uniq": runUniq, "rev": runRev, "tac": runTac, "strings": runStrings, "cut": runCut, "tr": runTr,
		"grep egrep fgrep": runGrep, "sed": runSed, "awk mawk gawk": runAwk, "seq": runSeq, "yes": runYes,
		"expr": runExpr,

		// Encodings and hashes
		"base64": baseCommand(base64.StdEncoding.EncodeToString, base64.RawStdEncoding.DecodeString),
		"base32": baseCommand(base32.StdEncoding.EncodeToString, rawBase32.DecodeString),
		"md5sum": sumCommand(md5.New), "sha1sum": sumCommand(sha1.New), "sha256sum": sumCommand(sha256.New),
		"sha512sum": sumCommand(sha512.New), "xxd": runXxd, "od": runOd,

		// Running other programs
		"sh bash dash ash": runShell, "python python3": runPython, "nohup": launcher("+"),
		"setsid": launcher("+f|fork w|wait c|ctty"), "nice ionice": launcher("+n|adjustment= c="),
		"stdbuf": launcher("+i= o= e="), "sudo": runSudo, "su": runSu, "timeout": runTimeout, "sleep": runSleep,
		"xargs": runXargs, "which": runWhich, "busybox": runBusyBox, "pkill killall": runKill, "crontab": runCrontab,

		// The network
		"curl": runCurl, "wget": runWget, "nc ncat netcat telnet": runNetcat, "ping": runPing,
		"nslookup dig host": runLookup, "ssh": runSSH, "git": runGit, "pip pip3": runPip,
		"apt apt-get apk": runPackageManager,

		// The machine
		"id": identifying(runID), "whoami": identifying(runWhoami), "groups": identifying(runGroups),
		"uname": identifying(runUname), "arch": identifying(runArch), "hostname": identifying(runHostname),
		"lsb_release": identifying(runLSBRelease), "getent": runGetent, "getconf": runGetconf, "env": runEnv,
		"printenv": runPrintenv, "date": runDate, "ps": identifying(runPs), "top": identifying(runTop),
		"pgrep": runPgrep, "ifconfig": identifying(runIfconfig), "ip": identifying(runIP),
		"route": identifying((*process).printRouteTable), "netstat": identifying(runNetstat), "ss": identifying(runSs),
		"nproc": identifying(runNproc), "lscpu": identifying(runLscpu), "free": identifying(runFree),
		"df": identifying(runDf), "mount": identifying(runMount), "uptime": identifying(runUptime),
		"w": identifying(runW), "last": identifying(runLast),
		"who users": identifying(doNothing), // nobody logs in to a container
	})
	builtins = aliases.Expand(map[string]command{
		"cd": builtinCd, "exit return": builtinExit, "break continue": builtinBreak, "shift": builtinShift,
		"set": builtinSet, "unset": builtinUnset, "export local readonly": builtinDeclare, "eval": builtinEval,
		". source": builtinSource, "exec": builtinExec, "read": builtinRead, "type": builtinType,
		"command builtin": builtinCommand, "trap": builtinTrap, "umask": builtinUmask, "ulimit": builtinUlimit,
		// There is no terminal, no history, and no job that is still running.
		": wait history jobs disown hash alias unalias shopt": doNothing,
	})
	both := aliases.Expand(map[string]command{
		"true": doNothing, "false": builtinFalse, "pwd": identifying(builtinPwd), "test [": builtinTest,
		"echo": builtinEcho, "printf": builtinPrintf, "kill": runKill,
	})
	sketches = sketchTable()
	maps.Copy(commands, both)
	maps.Copy(builtins, both)
}

func doNothing(*process) {}
