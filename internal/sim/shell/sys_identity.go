package shell

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"antlion/internal/lists"
	"antlion/internal/sim/effect"
	"antlion/internal/sim/host"
)

func runWhoami(p *process) { p.println(p.Host.User.Name) }

func runArch(p *process) { p.println(p.Host.Kernel.Machine) }

// identifying marks a command that tells a visitor who or where they are.
func identifying(run command) command {
	return func(p *process) {
		if p.cause(effect.Identify, p.name); p.sh.exploring() && !p.asksPlatform() {
			p.printUnknown()
		} else {
			run(p)
		}
	}
}

// asksPlatform reports whether a command asks only for the system and processor, which nearly all hosts share.
func (p *process) asksPlatform() bool {
	return p.name == "arch" || p.name == "uname" && !slices.ContainsFunc(p.args, func(arg string) bool {
		return strings.Trim(arg, "-sm") != "" && arg != "--machine"
	})
}

// systemTable returns the fields of each line of a file such as /etc/passwd that has enough of them.
func (p *process) systemTable(name, separator string, fields int) (rows [][]string) {
	data, _ := p.Host.ReadFile(p.lookup(name))
	for _, line := range p.splitLines(data) {
		p.Budget.AllocEach(fields, lineSize)
		if row := strings.SplitN(line, separator, fields); len(row) == fields {
			rows = append(rows, row)
		}
	}
	return rows
}

// An identity is a user and their groups, the primary one first.
type identity struct {
	name   string
	uid    int
	groups []host.Group
}

// identityOf returns the named user's identity, or the process's own if there is no name.
func (p *process) identityOf(names []string) (identity, bool) {
	own := p.Host.User
	if len(names) == 0 || names[0] == own.Name {
		return identity{own.Name, own.UID, p.Host.System.Groups}, true
	}
	for _, account := range p.systemTable("/etc/passwd", ":", 7) {
		if account[0] == names[0] || account[2] == names[0] {
			uid, _ := strconv.Atoi(account[2])
			return identity{account[0], uid, p.groupsOf(account[0], account[3])}, true
		}
	}
	p.fail(p.worded("'%s': no such user", "unknown user %s"), names[0])
	return identity{}, false
}

func (p *process) groupsOf(user, primary string) []host.Group {
	gid, _ := strconv.Atoi(primary)
	groups := []host.Group{{Name: primary, GID: gid}}
	for _, row := range p.systemTable("/etc/group", ":", 4) {
		if gid, _ := strconv.Atoi(row[2]); row[2] == primary {
			groups[0].Name = row[0]
		} else if strings.Contains(","+row[3]+",", ","+user+",") {
			groups = append(groups, host.Group{Name: row[0], GID: gid})
		}
	}
	return groups
}

func joinGroups(groups []host.Group, format, separator string) string {
	texts := lists.Map(groups, func(g host.Group) string { return fmt.Sprintf(format, g.GID, g.Name) })
	return strings.Join(texts, separator)
}

func runID(p *process) {
	o, _ := p.getopt("u|user g|group G|groups n|name r|real a")
	who, ok := p.identityOf(o.operands)
	format := "%[1]d"
	if o.has("n") {
		format = "%[2]s"
	}
	switch {
	case !ok:
	case o.has("u"):
		p.printf(format+"\n", who.uid, who.name)
	case o.has("g"):
		p.println(joinGroups(who.groups[:1], format, ""))
	case o.has("G"):
		p.println(joinGroups(who.groups, format, " "))
	case o.has("n", "r"):
		p.fail("cannot print only names or real IDs in default format")
	default:
		p.printf("uid=%d(%s) gid=%s groups=%s\n", who.uid, who.name, joinGroups(who.groups[:1], "%d(%s)", ""), joinGroups(who.groups, "%d(%s)", ","))
	}
}

func runGroups(p *process) {
	who, ok := p.identityOf(p.args)
	if !ok {
		return
	}
	if len(p.args) > 0 && !p.Host.BusyBox {
		p.print(who.name, " : ")
	}
	p.println(joinGroups(who.groups, "%[2]s", " "))
}

func runUname(p *process) {
	o, _ := p.getopt("a|all s|kernel-name n|nodename r|kernel-release v|kernel-version m|machine p|processor i|hardware-platform o|operating-system")
	if len(o.operands) > 0 {
		p.fail("extra operand '%s'\nTry 'uname --help' for more information.", o.operands[0])
		return
	}
	const unknown = "unknown"
	k, system := p.Host.Kernel, p.worded("GNU/Linux", "Linux")
	var parts []string
	for _, part := range []option{
		{"s", k.System}, {"n", p.Host.Name}, {"r", k.Release}, {"v", k.Version}, {"m", k.Machine}, {"p", unknown}, {"i", unknown}, {"o", system},
	} {
		if o.has("a") && part.value != unknown || !o.has("a") && o.has(part.name) {
			parts = append(parts, part.value)
		}
	}
	p.println(strings.Join(operandsOr(parts, k.System), " "))
}

func runHostname(p *process) {
	o, _ := p.getopt("i|ip-address I|all-ip-addresses f|fqdn|long s|short d|domain A|all-fqdns")
	switch {
	case len(o.operands) > 0:
		p.fail("%s", p.worded("you must be root to change the host name", "sethostname: Operation not permitted"))
	case o.has("i"):
		p.println(p.Host.System.Network.Address.String())
	case o.has("I"):
		p.println(p.Host.System.Network.Address.String() + " ")
	case !o.has("d"):
		p.println(p.Host.Name)
	}
}

func runLSBRelease(p *process) {
	o, _ := p.getopt("a|all i|id d|description r|release c|codename s|short v|version")
	release := map[string]string{}
	for _, row := range p.systemTable("/etc/os-release", "=", 2) {
		release[row[0]] = strings.Trim(row[1], `"`)
	}
	if len(o.given) == 0 || o.has("a", "v") {
		p.stderr.WriteString("No LSB modules are available.\n")
	}
	distributor, _, _ := strings.Cut(release["NAME"], " ")
	for _, line := range [][3]string{
		{"i", "Distributor ID", distributor}, {"d", "Description", release["PRETTY_NAME"]},
		{"r", "Release", release["VERSION_ID"]}, {"c", "Codename", release["VERSION_CODENAME"]},
	} {
		if !o.has("a", line[0]) {
			continue
		}
		if !o.has("s") {
			p.print(line[1], ":\t")
		}
		p.println(line[2])
	}
}

// getentMissing is getent's status for a key that it cannot find.
const getentMissing = 2

func runGetent(p *process) {
	if len(p.args) == 0 {
		p.fail("wrong number of arguments")
		return
	}
	switch database, keys := p.args[0], p.args[1:]; database {
	case "passwd", "group", "shadow":
		p.getentAccounts("/etc/"+database, keys)
	case "hosts", "ahosts", "ahostsv4":
		p.getentHosts(keys)
	default:
		p.gap(database)
		p.status = getentMissing
	}
}

func (p *process) getentAccounts(file string, keys []string) {
	p.cause(effect.ReadFile, file)
	rows := p.systemTable(file, ":", 4)
	for i := 0; len(keys) == 0 && i < len(rows); i++ {
		p.println(strings.Join(rows[i], ":"))
	}
	for _, key := range keys {
		p.Budget.Step(len(rows))
		if i := slices.IndexFunc(rows, func(row []string) bool { return row[0] == key || row[2] == key }); i >= 0 {
			p.println(strings.Join(rows[i], ":"))
		} else {
			p.status = getentMissing
		}
	}
}

func (p *process) getentHosts(names []string) {
	if len(names) == 0 {
		names = []string{"localhost", p.Host.Name}
	}
	for _, name := range names {
		if address, known := p.Host.LookUp(name); known {
			p.printf("%-15s %s\n", address, name)
		} else {
			p.cause(effect.Resolve, name)
			p.status = getentMissing
		}
	}
}

func runGetconf(p *process) {
	const pageKB = 4
	if len(p.args) == 0 {
		p.failBare(2, "Usage: getconf [-v specification] variable_name [pathname]\n       getconf -a [pathname]\n")
		return
	}
	processors := strconv.Itoa(p.Host.CPUs)
	value, known := map[string]string{
		"LONG_BIT": "64", "WORD_BIT": "32", "PAGESIZE": "4096", "PAGE_SIZE": "4096", "CLK_TCK": "100", "ARG_MAX": "2097152",
		"PATH": "/bin:/usr/bin", "PATH_MAX": "4096", "NAME_MAX": "255", "OPEN_MAX": "1048576",
		"_NPROCESSORS_ONLN": processors, "_NPROCESSORS_CONF": processors,
		"_PHYS_PAGES": strconv.Itoa(p.Host.System.Memory.Total / pageKB), "GNU_LIBC_VERSION": "glibc " + p.Host.System.Libc,
	}[p.args[0]]
	if !known {
		p.gap(p.args[0])
		p.failWith(2, "Unrecognized variable `%s'", p.args[0])
		return
	}
	p.println(value)
}
