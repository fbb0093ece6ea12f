package shell

import (
	"bytes"
	"compress/bzip2"
	"io"
	"path"
	"slices"
	"strings"

	"antlion/internal/sim/aliases"
	"antlion/internal/sim/effect"
	"antlion/internal/text/lazyregexp"
)

// sketches are the programs of which little is modelled but what they would touch. They remain gaps.
var sketches map[string]command

func sketchTable() map[string]command {
	return aliases.Expand(map[string]command{
		// Interpreters
		"zsh ksh mksh csh tcsh fish rbash": runShell,
		"python2 python2.7 pypy pypy3":     runPython,
		"perl ruby php node nodejs lua":    sketchInterpreter,

		// Running other programs
		"cmd cmd.exe pwsh powershell powershell.exe watch":      sketchLine,
		"doas unshare torsocks proxychains proxychains4 toybox": wrapper("u= f=", 0),
		"time strace nsenter screen":                            wrapper("o= e= S= t|target=", 0),
		"chroot taskset chrt flock":                             wrapper("w=", 1),
		"runuser script":                                        runSu,

		// The network
		"tftp ftpget aria2c axel fetch lwp-download": contacting(
			effect.Download, "l= r= o= d= n= u= p= P= b= x="),
		"ping6 fping traceroute tracepath mtr drill whois": contacting(effect.Resolve, "c= i= m= p= q= s= w= W="),
		"ftp sftp ftpput": contacting(effect.Connect, "u= p= P= o= i= b="),
		"lynx w3m links":  contacting(effect.Request, ""),
		"pipx uv npm yarn pnpm gem cargo yum dnf conda": sketchInstaller,
		"nc.traditional nc.openbsd":                     runNetcat,

		"nmap masscan": sketchScanner, "socat": sketchSocat, "openssl": sketchOpenSSL, "scp rsync": sketchRemoteCopy,

		// Files
		"less more nl hexdump paste fold xz diff sqlite3 zip 7z": reading(0), "jq rg": reading(1),
		"bzip2 bunzip2 bzcat": sketchBzip2, "install": sketchInstall, "shred wipefs mkfs": sketchWiper,

		// The machine
		"at batch": sketchAt, "systemctl": sketchSystemctl,
		"useradd adduser usermod":       causing(effect.WriteFile, "/etc/passwd"),
		"chpasswd":                      causing(effect.WriteFile, "/etc/shadow"),
		"update-rc.d chkconfig":         causing(effect.WriteFile, "/etc/rc.d"),
		"shutdown reboot halt poweroff": causing(effect.Kill, "1"),
		"killall5":                      causing(effect.Kill, "-1"),

		`hostnamectl pstree arp lastlog logname dir tree lsblk lspci lsusb lsmod lsof findmnt dmesg dmidecode
			capsh getcap nvidia-smi systemd-detect-virt systeminfo ipconfig`: identifying(doNothing),
	})
}

// sketch stands in for a program that is not modelled.
func (p *process) sketch() {
	name := p.name
	if strings.HasPrefix(name, "mkfs.") {
		name = "mkfs"
	}
	if run := sketches[name]; run != nil {
		quiet := *p
		quiet.Gap = func(string) {} // the program is the gap, and not each of its options
		quiet.perform(run)
		p.status = quiet.status
	} else {
		p.unfamiliar()
	}
}

var poolAddress = lazyregexp.New(`^(?:stratum\S*://\S+|[^\s/:]+\.[^\s/:]+:\d+)$`)

// unfamiliar takes any other program to contact the web addresses and the mining pool that it is given.
func (p *process) unfamiliar() {
	option := ""
	for _, arg := range append([]string{p.called}, p.args...) {
		p.Budget.Step(1 + len(arg))
		if name, value, attached := strings.Cut(arg, "="); attached && strings.HasPrefix(arg, "--") {
			option, arg = name, value
		}
		pooled := option == "-o" || option == "--pool" || option == "--url" || strings.HasPrefix(arg, "stratum")
		switch option = arg; {
		case pooled && poolAddress.MatchString(arg):
			p.Cause(effect.Effect{Kind: effect.Connect, Subject: arg, Detail: effect.Pool})
		case strings.HasPrefix(arg, "http://") || strings.HasPrefix(arg, "https://"):
			p.contact(effect.Request, arg)
		}
	}
	p.printUnknown()
}

// contact reports a connection. While exploring, its answer is printed.
func (p *process) contact(kind effect.Kind, address string) {
	if kind == effect.Request && p.sh.exploring() {
		p.stdout.add(p.fetch("GET", address))
	} else {
		p.cause(kind, address)
	}
}

func causing(kind effect.Kind, subject string) command {
	return func(p *process) { p.cause(kind, subject) }
}

// contacting is a program whose first operand is an address.
func contacting(kind effect.Kind, spec string) command {
	return withOperands(spec, 1, func(p *process, o options) { p.contact(kind, o.operands[0]) })
}

// reading is a program whose operands, after some others, are files to read.
func reading(skipped int) command {
	return withOptions("", func(p *process, o options) {
		files := o.operands[min(skipped, len(o.operands)):]
		p.eachInput(files, func(_ string, data []byte) { p.print(repliesIn(string(data))) })
		p.printUnknown()
	})
}

// wrapper is a program that runs the command after its own options and operands.
func wrapper(spec string, operands int) command {
	return withOperands("+"+spec, operands, func(p *process, o options) {
		argv := o.operands[operands:]
		if len(argv) > 0 && argv[0] == "-c" {
			argv = append([]string{"sh"}, argv...)
		}
		p.status = p.run(argv...)
	})
}

// sketchLine is a program that runs its operands as one command line.
var sketchLine = withOptions("+n=", func(p *process, o options) {
	line := strings.Join(o.operands, " ")
	p.status = p.run("sh", "-c", strings.TrimPrefix(strings.TrimPrefix(line, "/c "), "/C "))
})

var (
	foreignCommand = lazyregexp.New(
		`(?:system|exec|execSync|popen|passthru|spawn|execute)\s*\(?\s*(?:"([^"]*)"|'([^']*)')`)
	foreignAddress = lazyregexp.New(`["'](\w+://[^\s"']+|[\w-]+(?:\.[\w-]+)+(?::\d+)?)["']`)
	foreignSocket  = lazyregexp.New(`(?i)socket|fsockopen|\.connect\(`)
	foreignShell   = lazyregexp.New(`["'](?:/\w+)*/?(?:ba)?sh(?: -i|["'])`)
)

// sketchInterpreter reads a program in a language that is not modelled by its strings.
var sketchInterpreter = withOptions("+e|E|r|eval= M= I=", func(p *process, o options) {
	source := strings.Join(o.values("e"), "\n")
	if source == "" {
		data, _ := p.readFile(operandsOr(o.operands, "-")[0])
		source = string(data)
	}
	p.Budget.Step(patternSteps * len(source) / 2)
	p.sh.usesReplies(source, effect.Run)
	socket := foreignSocket.MatchString(source)
	attached := socket && foreignShell.MatchString(source)
	for _, found := range foreignAddress.FindAllStringSubmatch(source, -1) {
		switch address := found[1]; {
		case attached:
			p.cause(effect.AttachShell, address)
		case strings.Contains(address, "://"):
			p.contact(effect.Request, address)
		case socket:
			p.cause(effect.Connect, address)
		}
	}
	for _, found := range foreignCommand.FindAllStringSubmatch(source, -1) {
		p.run("sh", "-c", found[1]+found[2])
	}
	p.printUnknown()
})

// sketchScanner reads nmap's arguments, whose options are words behind a single dash.
func sketchScanner(p *process) {
	option := ""
	for _, arg := range p.args {
		if strings.Contains(arg, ".") && arg[0] != '-' && !strings.HasPrefix(option, "-o") && option != "-iL" {
			p.cause(effect.Connect, arg)
		}
		option = arg
	}
}

var socketKinds = lazyregexp.New(`^(?:tcp|udp|ssl|openssl|sctp|socks|proxy)`)

func sketchSocat(p *process) {
	peer, runs := "", p.sh.prompted
	for _, arg := range p.args {
		p.Budget.Step(patternSteps)
		kind, target, _ := strings.Cut(arg, ":")
		target, _, _ = strings.Cut(target, ",")
		switch kind = strings.ToLower(kind); {
		case kind == "exec" || kind == "system":
			runs = true
		case kind == "file" || kind == "open":
			p.causeAt(effect.ReadFile, target)
		case socketKinds.MatchString(kind) && strings.Contains(kind, "-l"):
			peer = "0.0.0.0:" + target
			p.cause(effect.Listen, peer)
		case socketKinds.MatchString(kind):
			peer = target
			p.cause(effect.Connect, peer)
		}
	}
	if peer != "" {
		p.converse(peer, runs)
	}
}

func sketchOpenSSL(p *process) {
	has := func(arg string) bool { return slices.Contains(p.args, arg) }
	switch at := slices.Index(p.args, "-connect"); {
	case at >= 0 && at+1 < len(p.args):
		p.cause(effect.Connect, p.args[at+1])
		p.converse(p.args[at+1], p.sh.prompted)
	case (has("base64") || has("-base64") || has("-a")) && has("-d"):
		p.args = []string{"-d"}
		commands["base64"](p)
	default:
		p.printUnknown()
	}
}

const remoteCopyOptions = "c= F= i= J= l= o= P= S= e|rsh= exclude= include= port="

var sketchRemoteCopy = withOptions(remoteCopyOptions, func(p *process, o options) {
	for i, operand := range o.operands {
		server, _, remote := strings.Cut(operand, ":")
		switch last := i == len(o.operands)-1; {
		case remote && !strings.Contains(server, "/") && last:
			p.cause(effect.Connect, operand)
		case remote && !strings.Contains(server, "/"):
			p.cause(effect.Download, operand)
		case !last:
			p.causeAt(effect.ReadFile, operand)
		}
	}
})

var sketchInstaller = withOptions("i|index-url|registry= prefix= c=", func(p *process, o options) {
	if i := slices.IndexFunc(o.operands, func(verb string) bool { return verb == "install" || verb == "add" }); i >= 0 {
		p.wantedPackages(append(o.values("i"), o.operands[i+1:]...))
	}
})

// bzip2Size is the memory of the decompressor's tables.
const bzip2Size = 4 << 20

var sketchBzip2 = withOptions("d|decompress", func(p *process, o options) {
	p.eachInput(o.operands, func(_ string, data []byte) {
		if p.name == "bzip2" && !o.has("d") {
			p.printUnknown()
		} else if len(data) > 0 {
			p.Budget.Alloc(bzip2Size)
			_, _ = io.Copy(p.stdout, bzip2.NewReader(bytes.NewReader(data))) // what comes before an error is printed
		}
	})
})

var sketchInstall = withOperands("m= o= g=", 2, func(p *process, o options) {
	p.status = p.run(append([]string{"cp"}, o.operands...)...)
})

func sketchAt(p *process) {
	_ = p.appendFile("/var/spool/cron/atjobs/job", p.readStdin()) // the write is reported even if it fails
}

var sketchSystemctl = withOperands("", 1, func(p *process, o options) {
	switch verb, unit := o.operands[0], o.operands[len(o.operands)-1]; verb {
	case "enable":
		p.cause(effect.WriteFile, "/etc/systemd/system/multi-user.target.wants/"+path.Base(unit))
	case "stop", "kill":
		p.cause(effect.Kill, unit)
	case "poweroff", "reboot", "halt":
		p.cause(effect.Kill, "1")
	}
})

var sketchWiper = withOptions("n= t= s=", func(p *process, o options) {
	for _, name := range o.operands {
		if strings.HasPrefix(name, "/dev/") {
			p.causeAt(effect.WriteFile, name)
		} else {
			p.causeAt(effect.DeleteFile, name)
		}
	}
})
