package command

import (
	"path"
	"slices"
	"strings"

	"antlion/internal/classify/hostpath"
	"antlion/internal/classify/taxonomy"
)

var (
	reconPrograms = setOf(`id whoami uname hostname hostnamectl pwd ps top pstree pgrep ifconfig ip netstat ss route arp
		uptime lscpu nproc groups who w last lastlog users logname df du free ls dir tree lsblk lspci lsusb lsmod lsof mount
		findmnt arch lsb_release getent getconf dmesg dmidecode capsh getcap nvidia-smi systemd-detect-virt systeminfo ipconfig`)
	wreckers = setOf("killall killall5 pkill shutdown reboot halt poweroff mkfs wipefs shred stress stress-ng")
	// readers print or pack the files they are given. Those in searchers take a pattern or script first.
	readers   = setOf("head tail less more tac nl strings od hexdump sort uniq cut wc paste fold tar zip 7z xz diff file stat readlink sqlite3 md5sum sha256sum")
	searchers = setOf("grep egrep fgrep rg awk gawk sed jq")
	silent    = setOf("true false : sleep chmod chown chattr mkdir mkfifo mknod test [ exit unset wait disown")
)

// local handles the programs that stay on the host.
func (r *reader) local(c call) text {
	o := usage{}.parse(c.args)
	switch name, _, _ := strings.Cut(c.name, "."); {
	case silent[name]:
		return text{}
	case name == "printenv" || name == "set" && len(c.args) == 0 || name == "getent" && slices.Contains(c.args, "shadow"):
		return r.notes(taxonomy.CredentialTheft)
	case reconPrograms[name]:
		return r.notes(taxonomy.HostRecon)
	case wreckers[name]:
		return r.notes(taxonomy.DenialOfService)
	case name == "tar" && r.origin(c.stdin.s).from != nil:
		r.writeFile("archive", c.stdin, false)
	case readers[name]:
		return r.derived(r.input(o.operands, text{}).s + c.stdin.s)
	case searchers[name]:
		r.searchFiles(c)
	default:
		r.administer(c, o)
	}
	return r.derived(c.stdin.s)
}

func (r *reader) searchFiles(c call) {
	o := usage{short: "efFABCm"}.parse(c.args)
	files := o.operands
	if !o.has("e", "f") {
		files = rest(files)
	}
	if _, after, ok := strings.Cut(first(o.operands), `system("`); ok {
		command, _, _ := strings.Cut(after, `")`)
		r.shell(c.text(command), text{})
	}
	switch {
	case c.name == "sed" && o.has("i", "in-place"):
		for _, name := range files {
			r.writeFile(name, text{}, true)
		}
	case o.has("r", "R") && containsAny(strings.ToLower(first(o.operands)), "key", "token", "secret", "passw", "sk-"):
		r.intents[taxonomy.CredentialTheft] = true
	default:
		r.input(files, text{})
	}
}

func (r *reader) administer(c call, o options) {
	switch verb := first(o.operands); c.name {
	case "cd":
		r.directory = r.resolve(verb)
	case "read":
		r.variables[verb] = text{strings.TrimSuffix(c.stdin.s, "\n"), c.stdin.steps}
	case "cp", "mv", "install", "ln":
		if last := len(o.operands) - 1; last > 0 {
			r.writeFile(o.operands[last], r.copied(o.operands[last-1]), false)
		}
	case "dd":
		r.dd(c)
	case "find":
		r.find(c)
	case "rm":
		r.remove(o)
	case "kill":
		if !o.has("0", "l") {
			r.intents[taxonomy.DenialOfService] = true
		}
	case "crontab":
		r.crontab(c)
	case "at", "batch":
		r.writeFile("/var/spool/cron/atjobs", c.stdin, false)
	case "useradd", "adduser", "usermod", "chpasswd", "update-rc.d", "chkconfig":
		r.intents[taxonomy.Persistence] = true
	case "systemctl":
		switch verb {
		case "enable":
			r.intents[taxonomy.Persistence] = true
		case "stop", "kill", "poweroff", "reboot", "halt":
			r.intents[taxonomy.DenialOfService] = true
		}
	default:
		r.unfamiliar(c)
	}
}

// copied reads a file to be copied, which is a look at the host only for secrets and accounts.
func (r *reader) copied(name string) text {
	if hostpath.IsSecret(name) || strings.HasPrefix(name, "/etc/") {
		return r.readFile(name)
	}
	return r.files[r.resolve(name)]
}

func (r *reader) dd(c call) {
	content := c.stdin
	for _, arg := range c.args {
		if name, ok := strings.CutPrefix(arg, "if="); ok {
			content = r.readFile(name)
		} else if name, ok := strings.CutPrefix(arg, "of="); ok {
			r.writeFile(name, content, false)
		}
	}
	endless := slices.Contains(c.args, "if=/dev/zero") || slices.Contains(c.args, "if=/dev/urandom")
	if endless && !slices.ContainsFunc(c.args, func(arg string) bool { return strings.HasPrefix(arg, "count=") }) {
		r.intents[taxonomy.DenialOfService] = true
	}
}

func (r *reader) find(c call) {
	end := slices.Index(c.args, "-exec")
	if end >= 0 {
		r.nested(func() text { return r.run(c.shifted(end + 1)) })
	}
	switch {
	case slices.ContainsFunc(c.args, func(arg string) bool { return hostpath.IsSecret(strings.TrimRight(arg, "*")) }):
		r.intents[taxonomy.CredentialTheft] = true
	case slices.Contains(c.args, "-delete") && hostpath.IsSystem(first(c.args)):
		r.intents[taxonomy.DenialOfService] = true
	case end < 0:
		r.intents[taxonomy.HostRecon] = true
	}
}

func (r *reader) remove(o options) {
	for _, name := range o.operands {
		name = r.resolve(strings.TrimSuffix(name, "*"))
		precious := hostpath.IsSystem(name) && !strings.Contains(name, "/tmp") || name == "." || strings.HasPrefix(name, "/data")
		if precious && o.has("r", "R", "recursive") {
			r.intents[taxonomy.DenialOfService] = true
		}
	}
}

func (r *reader) crontab(c call) {
	switch o := (usage{short: "u"}).parse(c.args); {
	case !o.has("l", "r"):
		r.writeFile("/var/spool/cron/root", r.program(first(o.operands), c.stdin), false)
	case o.has("l") && !strings.Contains(r.source, "| crontab") && !strings.Contains(r.source, "|crontab"):
		r.intents[taxonomy.HostRecon] = true
	}
}

// resolve gives a file one name, however the line spells it.
func (r *reader) resolve(name string) string {
	const longestPath = 1024
	if len(name) > longestPath {
		return name[:longestPath]
	}
	if name = r.show(name); r.directory == "" || hasAnyPrefix(name, "/", "~", "$", "&") {
		return path.Clean(name)
	}
	name = path.Join(r.directory, name)
	return name[:min(len(name), longestPath)]
}

// pathCost is what looking a name up in the path tables counts for, in bytes.
const pathCost = 128

func (r *reader) readFile(name string) text {
	if host, ok := socketHost(name); ok {
		return r.reply(r.contact(host, true))
	}
	name = r.resolve(name)
	content, written := r.files[name]
	switch {
	case written && !hostpath.IsStartup(name):
		return content
	case !r.spend(&r.bytes, pathCost+8*len(name)):
	case hostpath.IsSecret(name) || globMatches(name, "/etc/shadow"):
		r.intents[taxonomy.CredentialTheft] = true
	case hostpath.IsSystem(name) || globMatches(name, "/etc/passwd"):
		r.intents[taxonomy.HostRecon] = true
	}
	return text{s: output}
}

func globMatches(pattern, name string) bool {
	matches, _ := path.Match(pattern, name)
	return matches
}

func (r *reader) writeFile(name string, content text, appends bool) {
	if host, ok := socketHost(name); ok {
		r.send(r.contact(host, true), content)
		return
	}
	if name = r.resolve(name); hasAnyPrefix(name, "/dev/null", "/dev/std", "&") || !r.spend(&r.bytes, pathCost+8*len(name)+len(content.s)) {
		return
	}
	if from := r.origin(content.s).from; from != nil && from.intent == taxonomy.Callback && !from.sends {
		from.intent = taxonomy.Download
	}
	if hasAnyPrefix(name, "/dev/sd", "/dev/vd", "/dev/xvd", "/dev/nvme", "/proc/sysrq-trigger") {
		r.intents[taxonomy.DenialOfService] = true
	}
	r.search(content.s)
	if hostpath.IsStartup(name) {
		r.intents[taxonomy.Persistence] = true
		r.runsLater(name, content)
	}
	var whole builder
	if appends {
		r.write(&whole, r.files[name])
	}
	r.write(&whole, content)
	r.files[name] = whole.text()
}

// runsLater follows the commands written to a start-up file.
func (r *reader) runsLater(name string, content text) {
	switch {
	case containsAny(name, "authorized_keys", "/etc/passwd", "/etc/shadow", "sudoers"):
	case strings.HasSuffix(name, ".py") || strings.HasSuffix(name, ".pth"):
		r.python(content)
	default:
		var script strings.Builder
		for line := range strings.Lines(content.s) {
			script.WriteString(scheduledCommand(line) + "\n")
		}
		r.script(text{s: script.String()}, text{})
	}
}

// scheduledCommand drops a cron schedule or a systemd key from the start of line.
func scheduledCommand(line string) string {
	line = strings.TrimSpace(line)
	if key, command, ok := strings.Cut(line, "="); ok && strings.HasPrefix(key, "ExecStart") {
		return command
	}
	if strings.HasPrefix(line, "@") {
		_, line, _ = strings.Cut(line, " ")
	} else if strings.IndexAny(line, "*0123456789") == 0 {
		for range 5 {
			_, line, _ = strings.Cut(strings.TrimSpace(line), " ")
		}
	}
	return strings.TrimPrefix(line, "root ")
}
